"""Whole games in Chromium."""

import re
import sys
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

from tests.services.web.app.support import begin, click, moves
from tests.services.web.support import App
from tests.support import ROOT, bot, library, run, wait_until, write

pytestmark = pytest.mark.slow

PLAIN = """
    from dataclasses import dataclass
    from plyground import Board, Outcome, hookimpl

    @dataclass(frozen=True)
    class Walk(Board):
        '''It gives only rows. <b>Walk</b> to the end.'''
        at: int = 0
        def to_move(self): return 0
        def legal_moves(self): return [step for step in "12" if self.at + int(step) < 4]
        def play(self, move): return Walk(self.at + int(move))
        def outcome(self): return Outcome(0, "<i>arrived</i>") if self.at == 3 else None
        def view(self): return {"rows": ["".join(".X"[n == self.at] for n in range(4))]}

    @hookimpl
    def register_boards(register):
        register("walk", lambda: Walk())

    @hookimpl
    def register_players(register):
        register("walker", lambda: lambda turn: turn.board.legal_moves()[0], boards=["walk"])
"""
EXAMPLES = ROOT / "plugins/examples"


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    plugins = (
        EXAMPLES / "kalah.py",
        EXAMPLES / "nim/plyground_nim.py",
        write(home / "walk.py", PLAIN),
    )
    with App(plugins=plugins, home=home) as started:
        yield started


def test_a_game_against_the_computer_with_a_hint_an_undo_a_review_and_a_second_try(visit):
    page = visit()
    page.fill("[name=level]", "10")
    page.get_by_label("Play Tic-tac-toe").click()
    click(page, "0,0")
    assert moves(page, 2) == ["1", "5"]
    page.get_by_role("button", name="Undo").click()
    moves(page, 0)
    click(page, "0,0")
    moves(page, 2)
    click(page, "0,1")
    moves(page, 4)
    page.get_by_role("button", name="Hint").click()
    page.wait_for_selector(".badges g")
    assert sorted(page.locator(".badges text").all_text_contents()) == ["D", "L2", "L2", "L2", "L2"]
    page.reload()
    click(page, "2,2")
    page.wait_for_selector(".graph .blunder")
    assert "Computer level 10 wins" in page.inner_text(".status")
    page.get_by_label("Move 5: 9 blunder").click()
    page.get_by_text("7 was better").wait_for()
    page.get_by_role("button", name="Try this move again").click()
    assert moves(page, 4) == ["1", "5", "2", "3"]
    page.get_by_role("link", name="Scores").click()
    assert page.locator("tbody tr").first.inner_text().split() == [
        "Player",
        "0",
        "1",
        "0",
        "1",
        "0",
    ]


def test_touch_the_keyboard_and_a_double_click_on_a_phone(visit):
    page = begin(visit(viewport={"width": 390, "height": 800}, has_touch=True), "Connect Four")
    page.dblclick('[data-pick="0,0"]', delay=40)
    moves(page, 1)
    page.tap('[data-pick="0,6"]')
    moves(page, 2)
    page.focus('[data-pick="0,6"]')
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Enter")
    moves(page, 3)
    page.keyboard.press("Space")
    moves(page, 4)
    page.fill("[name=move]", "9")
    page.keyboard.press("Enter")
    page.get_by_text("type a column from 1 to 7").wait_for()
    assert moves(page, 4) == ["1", "7", "6", "6"]
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_multi_jump_is_chosen_by_its_path_on_a_board_that_is_turned_round(visit):
    page = begin(visit(), "Checkers", fen="B:W6,7,14,15,32:B2")
    before = page.locator('[data-pick="0,3"]').bounding_box()["y"]
    page.get_by_role("button", name="Flip").click()
    assert page.locator('[data-pick="0,3"]').bounding_box()["y"] > before
    click(page, "0,3", "4,3")
    assert moves(page, 0) == []  # two ways lead there
    page.keyboard.press("Escape")
    click(page, "0,3", "2,5")
    assert moves(page, 1) == ["2x11x18"]


def test_only_the_games_that_the_opponent_plays_can_be_started(visit):
    page = visit()
    page.select_option("[name=opponent]", "bot:walker")
    assert page.locator("button.start:enabled").count() == 1
    assert page.get_by_text("The bot walker does not play this game.").count() > 1
    page.select_option("[name=opponent]", "computer")
    assert page.get_by_label("Play Chess").is_enabled()


def test_a_promotion_asks_which_piece(visit):
    library("chess")
    page = begin(visit(), "Chess", fen="8/P6k/7p/8/8/8/8/K7 w - - 0 1")
    click(page, "1,0", "0,0")
    page.get_by_role("button", name="a8=N").click()
    assert moves(page, 1) == ["a8=N"]


def test_plugins_boards_need_no_code_of_their_own(visit):
    page = begin(visit(), "Kalah")
    click(page, "2,3")
    assert moves(page, 1) == ["3"]
    page.get_by_role("link", name="Play", exact=True).click()
    begin(page, "Nim").locator(".choices button").last.click()
    assert moves(page, 1) == ["c5"]
    assert page.inner_text(".stage pre")
    page.get_by_role("link", name="Play", exact=True).click()
    click(begin(page, "Walk"), "0,0", "0,2")
    moves(page, 1)
    click(page, "0,2", "0,3")
    page.get_by_text("wins (<i>arrived</i>)").wait_for()


def test_a_friend_joins_by_a_link_while_another_watches(visit):
    name = "<img src=x onerror=alert(1)>"
    host = begin(visit(), "Tic-tac-toe", "friend")
    invitation = host.get_by_label("Send this link").input_value()
    host.goto(invitation)
    host.get_by_role("link", name="Back to the game").click()
    friend = visit(invitation)
    friend.get_by_label("Your name").fill(name)
    friend.get_by_role("button", name="Join").click()
    host.locator(".player", has_text=name).wait_for()
    watcher = visit(invitation)
    for ply, cell in enumerate(("0,0", "1,0", "0,1", "1,1", "0,2")):
        click((host, friend)[ply % 2], cell)
        moves(watcher, ply + 1)
        assert watcher.locator(".live").count() == 0
    for page in (host, friend, watcher):
        page.get_by_text("Player wins").wait_for()
    assert host.locator("main img").count() == 0


def test_the_browser_is_given_the_key_in_a_private_file_and_not_on_its_command_line(visit):
    script = write("browser.py", "import sys; open('opened', 'w').write(sys.argv[1])")
    with App(browser=f"{sys.executable} {script} %s") as started:
        address = wait_until(lambda: Path("opened").exists() and Path("opened").read_text())
        redirect = Path(url2pathname(urlsplit(address).path))
        assert started.key not in address
        assert redirect.stat().st_mode & 0o077 == 0
        page = visit(address)
        page.get_by_label("Play Tic-tac-toe").wait_for()
        assert page.url == f"{started.url}/#/"
        assert page.context.cookies() == []
        started.process.terminate()
        started.process.wait()
        assert not redirect.exists()


def test_a_visitor_with_no_key_is_told_where_it_is(app, visit):
    for path in ("/", "/#/games", "/#/scores", "/#/game/1", "/#key=wrong"):
        page = visit(app.url + path)
        page.get_by_text("printed in your terminal").wait_for()
        assert page.locator("nav").is_hidden()
    page.goto(app.printed)
    page.get_by_label("Play Tic-tac-toe").wait_for()
    page.goto(f"{app.url}/#key=wrong")
    page.get_by_role("link", name="Scores").click()
    page.get_by_role("heading", name="Scores").wait_for()


@pytest.mark.parametrize("from_the_list", [False, True])
def test_playing_on_after_a_loss_keeps_your_side(visit, from_the_list):
    page = visit()
    page.fill("[name=level]", "10")
    page.get_by_label("Play Tic-tac-toe").click()
    for count, cell in enumerate(("0,0", "0,1", "2,2"), 1):
        click(page, cell)
        moves(page, 2 * count)
    if from_the_list:
        page.get_by_role("link", name="Games").click()
        page.get_by_role("link", name="Review").first.click()
    page.wait_for_selector(".graph .blunder")
    page.get_by_role("button", name="Play on from here").click()
    assert moves(page, 4) == ["1", "5", "2", "3"]
    assert "X, you" in page.locator(".player", has_text="Player").inner_text()
    assert "Your move" in page.inner_text(".status")


def test_resigning_before_a_friend_has_joined_withdraws_the_game(app, visit):
    finished = app("/past").json
    host = begin(visit(), "Tic-tac-toe", "friend")
    watcher = visit(host.url)
    watcher.wait_for_selector(".stage > *")
    host.get_by_role("button", name="Resign").click()
    host.get_by_role("dialog").get_by_role("button", name="Resign").click()
    host.get_by_text("The game is withdrawn").wait_for()
    watcher.get_by_text("withdrawn or deleted").wait_for()
    assert app("/past").json == finished


def test_two_bots_are_watched_across_a_restart_of_the_server(visit):
    wait = "while len(turn.history) == 2 and not os.path.exists('go'): time.sleep(0.01)"
    published = ("--player", f"ada={bot('ada.py', wait)}")
    with App(*published) as first:
        page = visit(first.printed)
        page.select_option("[name=opponent]", "bots")
        page.select_option("[name=one]", "ada")
        page.select_option("[name=two]", "ada")
        page.get_by_label("Play Tic-tac-toe").click()
        assert moves(page, 2) == ["1", "2"]
    page.get_by_text("The connection is lost").wait_for()
    write("go", "")
    with App(*published, port=first.url.rpartition(":")[2]):
        page.locator(".status", has_text="ada (X) wins").wait_for()
        assert [move.rstrip("?!") for move in moves(page, 7)] == list("1234567")


def test_a_chess_game_and_its_review_count_whole_moves(visit):
    library("chess")
    page = begin(visit(), "Chess", fen="6k1/5ppp/8/8/7r/8/8/R3K3 b - - 0 19")
    click(page, "0,6", "0,7")
    moves(page, 1)
    click(page, "7,0", "0,0")
    page.wait_for_selector(".graph .blunder")
    rows = page.locator(".moves [data-number]").all()
    assert [row.get_attribute("data-number") for row in rows] == ["19...", "20"]
    page.get_by_label("Move 19...: Kh8 blunder").click()
    page.locator(".review p", has_text=re.compile(r"19\.\.\. Kh8\?\? \(L2\) Blunder: ")).wait_for()


def test_a_move_in_a_game_that_went_on_in_a_terminal_is_not_dropped_in_silence(visit):
    with App() as own:
        page = begin(visit(own.printed), "Tic-tac-toe")
        click(page, "0,0")
        moves(page, 1)
        run("play", "--resume", input="5\nquit\n")
        click(page, "0,1")
        page.get_by_text("The game went on elsewhere, so your move was not made.").wait_for()
        assert moves(page, 2) == ["1", "5"]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_friends_on_a_clock_take_back_draw_and_play_again(visit):
    host = visit()
    host.select_option("[name=clock]", "600+5")
    begin(host, "Tic-tac-toe", "friend")
    friend = visit(host.get_by_label("Send this link").input_value())
    press(friend, "Join the game")
    assert host.get_by_role("timer").all_inner_texts() == ["10:00", "10:00"]
    click(host, "1,1")
    click(friend, "0,0")
    host.locator(".clock.running", has_text="10:03").wait_for()
    host.reload()
    assert host.inner_text(".clock.running") != "10:05"
    press(friend, "Take back")
    host.get_by_text("Friend requests a take-back.").wait_for()
    press(host, "Accept")
    assert moves(friend, 1) == ["5"]
    press(host, "Offer a draw")
    press(friend, "Accept")
    press(friend, "Agree a draw")
    host.get_by_text("It is a draw (agreement).").wait_for()
    first_game = host.url
    press(friend, "Play again")
    host.get_by_text("Friend offers a rematch.").wait_for()
    press(host, "Play again")
    for page in (host, friend):
        page.wait_for_url(lambda url: url != first_game)
        moves(page, 0)
    click(friend, "0,0")
    assert moves(host, 1) == ["1"]


def test_an_earlier_position_takes_no_move_and_has_a_way_back(visit):
    page = begin(visit(), "Tic-tac-toe")
    click(page, "1,1")
    moves(page, 1)
    press(page, "Back")
    page.get_by_text("This is an earlier position").wait_for()
    page.fill("[name=move]", "1")
    page.keyboard.press("Enter")
    page.get_by_text("go back to the game to move").wait_for()
    press(page, "Back to the game")
    click(page, "2,2")
    assert moves(page, 2) == ["5", "9"]


def test_a_second_click_on_hint_closes_it_and_the_focus_stays(visit):
    page = begin(visit(), "Nim")
    hint = page.locator("[name=hint]")
    place = hint.bounding_box()
    hint.click()
    page.wait_for_selector(".choices .best")
    assert hint.bounding_box() == place
    assert page.evaluate("document.activeElement.name") == "hint"
    hint.click()
    assert page.locator(".choices .best").count() == 0
    page.locator(".choices button").first.dblclick(delay=150)
    page.get_by_text("Player 2 to move").wait_for()
    assert len(moves(page, 1)) == 1


def test_on_a_phone_the_board_stays_in_view_through_a_review(visit):
    page = begin(visit(viewport={"width": 360, "height": 640}, has_touch=True), "Tic-tac-toe")
    for count, cell in enumerate(("0,0", "0,1", "1,1", "0,2", "2,2"), 1):
        click(page, cell)
        moves(page, count)
    dot = page.locator(".graph .blunder").first
    dot.scroll_into_view_if_needed()
    place = dot.bounding_box()
    page.touchscreen.tap(place["x"] + 22, place["y"])
    page.locator(".review p", has_text="2??").wait_for()
    page.get_by_label("Forward").tap()
    page.locator(".review p", has_text="3. 5").wait_for()
    for selector in (".stage", ".steps", ".review p"):
        box = page.locator(selector).bounding_box()
        assert 0 <= box["y"] <= 640 - box["height"]
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_page_that_waits_for_a_friend_is_still_and_its_link_can_be_copied(visit):
    page = begin(visit(permissions=["clipboard-write"]), "Tic-tac-toe", "friend")
    sent = []
    page.on("request", lambda request: sent.append(request.url))
    page.wait_for_timeout(2000)
    assert len(sent) <= 1  # it asks for the game again once its socket is open
    page.get_by_role("button", name="Copy").first.click(delay=200)
    page.get_by_text("The link is copied").wait_for()
