"""The analysis board, a second try at one's mistakes, and the list of games, in Chromium."""

import pytest

from plyground import Game
from plyground.storage.store import Store
from tests.services.web.app import awkward
from tests.services.web.app.support import click, moves
from tests.services.web.support import App

pytestmark = pytest.mark.slow


def finished(board, played, players):
    game = Game(board, players=players, people=(0, 1))
    for move in played:
        game.apply(move)
    return game.record()


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    # In game 1, O loses by playing 2; and once X has thrown the win away, again by playing 4.
    games = [finished("tictactoe", "5284937", ("Ada", "Bo"))]
    games += [finished("connect4", "1212121", ("Cy", "Di"))] * 70
    with Store(home / "scores.db", write=True) as store:
        store.add(games)
    with App(plugins=[awkward.__file__], home=home) as started:
        yield started


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def status(page, words):
    page.locator(".status", has_text=words).wait_for()


def analyse(page, board, text=""):
    page.get_by_role("link", name="Analyse").click()
    page.select_option("[name=board]", board)
    page.fill("textarea", text)
    press(page, "Analyse")


def test_a_pasted_game_outlasts_other_moves_a_reload_and_back(visit):
    page = visit()
    analyse(page, "chess", '[White "Ada"]\n\n1. f3 e5 2. g5')
    page.get_by_text("move 3 ('g5')").wait_for()
    page.fill("textarea", '[White "Ada"]\n\n1. f3 e5 2. g4 Nc6')
    press(page, "Analyse")
    assert moves(page, 4) == ["f3", "e5", "g4", "Nc6"]
    page.keyboard.press("ArrowLeft")
    page.locator(".best-lines li", has_text="W1").get_by_role("button", name="Qh4#").click()
    status(page, "Black wins (checkmate)")
    page.reload()
    assert moves(page, 4) == ["f3", "e5", "g4", "Qh4#"]
    page.get_by_role("link", name="Scores").click()
    page.wait_for_selector("table")
    page.go_back()
    press(page, "Back to the game's moves")
    page.get_by_label("Move 2...: Nc6").wait_for()
    page.locator(".branches").get_by_role("button", name="Qh4#").wait_for()

    press(page, "Play from here")
    page.go_back()
    assert page.input_value("textarea").endswith("Nc6")
    page.wait_for_selector("dialog", state="detached")
    page.go_forward()
    press(page, "Play from here")
    press(page, "Black")
    status(page, "Your move")
    assert moves(page, 3) == ["f3", "e5", "g4"]


def test_a_board_that_is_only_text(visit):
    page = visit()
    analyse(page, "numbers")
    press(page, "n7")
    page.fill("[name=move]", "n300")
    page.keyboard.press("Enter")
    assert moves(page, 2) == ["n7", "n300"]
    assert "n7 n300" in page.inner_text(".stage")
    # A step that the server misses leaves the board where it was, and still in use.
    page.route("**/analysis/step", lambda route: route.abort(), times=1)
    page.get_by_label("Start").click()
    page.locator("#toast", has_text="cannot be reached").wait_for()
    press(page, "n1")
    assert moves(page, 3) == ["n7", "n300", "n1"]


def test_a_guest_tries_the_mistakes_of_a_shared_game(app, visit):
    token = app("/games/1/share", {}).json["game"]
    page = visit(f"{app.url}/#/mistakes/{token}")
    press(page, "O: 2 errors")
    status(page, "2. 2?? was a blunder")
    click(page, "0,1")
    status(page, "the move that was played")
    press(page, "Try again")
    click(page, "2,1")
    status(page, "There is a better move than 8")
    press(page, "Try again")
    click(page, "2,2")
    status(page, "Good")
    press(page, "Next")
    status(page, "4. 4??")
    page.reload()
    press(page, "Show the answer")
    status(page, "1 was better than 4")
    press(page, "Next")
    status(page, "a better move in 1 of 2 positions. You saw the answer in 1.")
    page.get_by_role("link", name="Analyse").click()
    status(page, "X played 7. X wins")
    assert page.get_by_role("button", name="Play from here").count() == 0


def test_back_keeps_your_place_in_the_list_of_games(visit):
    page = visit()
    page.get_by_role("link", name="Games").click()
    page.select_option("[name=player]", "Bo")
    page.get_by_text("1 game.").wait_for()
    with page.expect_download() as download:
        press(page, "Download")
    assert download.value.suggested_filename.startswith("tictactoe-Ada-Bo-20")
    page.select_option("[name=player]", "Di")
    page.select_option("[name=result]", label="Lost")
    page.get_by_text("The newest 30 games.").wait_for()
    press(page, "Older games")
    link = page.locator('a[href="#/game/25"]')
    link.scroll_into_view_if_needed()
    scrolled = page.evaluate("scrollY")
    link.click()
    page.wait_for_selector(".stage")
    page.go_back()
    page.get_by_text("The newest 60 games.").wait_for()
    assert page.evaluate("scrollY") == scrolled > 1000
    assert page.evaluate("document.activeElement.hash") == "#/game/25"
    assert page.input_value("[name=result]") == "loss"
    page.fill("[name=to]", "2020-01-01")
    page.get_by_text("No finished game fits").wait_for()
