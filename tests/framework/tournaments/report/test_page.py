"""The HTML report, in a real browser."""

import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from plyground import Position, Registry, run_tournament
from plyground.drawing.picture import Picture
from plyground.storage import queries
from plyground.storage.store import Store
from plyground.tournaments.report import choosing
from plyground.tournaments.report.html import as_html
from plyground.tournaments.report.public import public_labels
from plyground.tournaments.standings import Standing, verdict
from plyground.tournaments.tally import standings_in
from tests.support import STRANGERS, bot, library, run

pytestmark = pytest.mark.slow

HOSTILE = "<img src=x onerror=alert(1)>&game=1"
LONG = "a_very_long_name_that_two_entrants_start_with_"
NAMES = "#standings td.name a"
SHAPES = """board => [...board.querySelectorAll('svg > g')]
    .map(g => g.getAttribute('transform') + g.innerHTML).sort()"""


@pytest.fixture(scope="module")
def class_file(tmp_path_factory):
    """Five entrants, one of which forfeits in two ways."""
    folder = tmp_path_factory.mktemp("class")
    bot(
        folder / "bots" / f"{HOSTILE}.py",
        """
        print('</script><script>alert(2)</script>')
        if len(turn.history) > 1:
            return 'nowhere' if turn.side else 1 / 0
        """,
    )
    bot(folder / "bots" / f"{LONG}1.py", "return turn.rng.choice(turn.board.legal_moves())")
    bot(folder / "bots" / f"{LONG}2.py", "")
    entrants = ("minimax:depth=1", "minimax:depth=2", folder / "bots")
    flags = ("--games", 6, "--seed", 1, "--opening-plies", 0)
    run("tournament", *entrants, *flags, "--out", folder / "t.db")
    return folder / "t.db"


@pytest.fixture
def show(browser):
    """Opens a tournament's page. Any error, dialog or request for another file fails the test."""
    trouble = []
    page = browser.new_page(permissions=["clipboard-read", "clipboard-write"])
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("dialog", lambda dialog: trouble.append(dialog.message) or dialog.dismiss())
    requested = []
    page.on("request", lambda request: requested.append(request.url))

    def opened(file, *, plugins=(), edit=lambda standings: standings, with_faults=False):
        with Store(Path(file)) as store:
            standings, registry = edit(standings_in(store)), Registry.load(plugins)
            html = as_html(standings, store, registry, with_faults=with_faults)
        Path("t.html").write_text(html, encoding="utf-8")
        page.goto(Path("t.html").absolute().as_uri())
        return page

    yield opened
    page.close()
    assert not trouble
    assert all("/t.html" in url for url in requested)


def stored(file):
    with Store(Path(file)) as store:
        return standings_in(store), dict(queries.current_games(store))


def game_on_show(page):
    return int(page.inner_text("#game-name").removeprefix("Game "))


def test_the_standings_name_the_winner_and_keep_names_apart_and_as_text(show, class_file):
    standings, _ = stored(class_file)
    page = show(class_file)
    assert page.locator(NAMES).all_inner_texts() == [row.label for row in standings.rows]
    assert page.inner_text("#winner") == verdict(standings)
    dots = [dot.bounding_box()["x"] for dot in page.locator("#standings circle").all()]
    assert dots == sorted(dots, reverse=True)
    assert (
        page.locator("#cross [scope=row]").all_inner_texts()
        == page.locator(NAMES).all_inner_texts()
    )
    assert page.locator("img").count() == 0


def test_ties_share_a_rank_close_ranks_are_marked_and_no_games_give_no_rank(show, class_file):
    def edit(standings):
        ranks = zip(standings.rows, (1, 2, 2, 4, 5), strict=True)
        rows = [replace(row, rank=rank, close_to_next=rank == 4) for row, rank in ranks]
        return replace(standings, rows=[*rows, Standing(label="late", player="x")])

    page = show(class_file, edit=edit)
    ranks = page.locator("#standings td.rank").all_inner_texts()
    assert ranks == ["1", "=2", "=2", "4≈", "5", "\N{EN DASH}"]
    page.locator(NAMES).last.click()
    assert page.inner_text("#own-count") == "It has not played yet."


def test_every_loss_is_two_clicks_away_even_when_no_game_fits(show, class_file, monkeypatch):
    monkeypatch.setattr(choosing, "MOST_GAMES", 0)
    standings, games = stored(class_file)
    page = show(class_file)
    assert "of the 60 games" in page.inner_text("footer")
    for place, row in enumerate(standings.rows):
        page.locator(NAMES).nth(place).click()
        assert page.locator("#opponents tbody tr").count() == 4
        beaten_by = [label for label, score in row.against.items() if score.losses]
        assert page.get_by_text("See a loss").count() == len(beaten_by)
        for rival in beaten_by:
            page.get_by_label(f"See a loss to {rival}", exact=True).dispatch_event("click")
            game = games[game_on_show(page)]
            assert game.name(game.winner) == rival
            assert game.name(1 - game.winner) == row.label
            page.go_back()
        page.go_back()


@pytest.mark.parametrize(("limit", "most"), [("MOST_GAMES", 40), ("MOST_MOVES", 250)])
def test_other_games_fill_the_page_up_to_a_limit(class_file, monkeypatch, limit, most):
    monkeypatch.setattr(choosing, limit, most)
    with Store(class_file) as store:
        games = choosing.chosen_games(standings_in(store), store).values()
    moves = sum(len(game.moves) for game in games)
    if limit == "MOST_GAMES":
        assert len(games) == most
    else:
        assert most - 9 < moves <= most


def test_an_entrant_sees_its_results_times_and_a_fault_of_each_kind(show, class_file):
    [row] = [row for row in stored(class_file)[0].rows if row.label == HOSTILE]
    page = show(class_file, with_faults=True)
    assert "This page is private" in page.inner_text("header")
    page.click("#standings .forfeits a")
    assert page.inner_text("#entrant-name") == HOSTILE
    assert "the longest took" in page.inner_text("#times")
    assert page.locator("#own-games b").all_inner_texts().count("Lost") == row.losses
    assert sorted(page.locator(".fault h3").all_inner_texts()) == [
        "12 forfeits: crash (ZeroDivisionError)",
        "12 forfeits: illegal_move",
    ]
    crash = page.locator(".fault", has_text="forfeits: crash")
    crash.locator("summary").click()
    assert "</script><script>alert(2)" in crash.inner_text()
    assert str(class_file.parent) not in page.content()

    crash.locator("button").click()
    expect(crash.locator("button")).to_have_text("Copied")
    command = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    assert "ZeroDivisionError" in run(*command[1:], cwd=class_file.parent / "bots").text
    crash.locator("a").click()
    assert f"{HOSTILE} forfeits (crash)" in page.inner_text("#status")


def test_the_page_for_the_class_has_each_kind_of_forfeit_and_its_game_but_no_details(
    show, class_file
):
    page = show(class_file)
    page.click("#standings .forfeits a")
    crash = page.locator(".fault", has_text="12 forfeits: crash")
    assert "it crashed, or could not be started" in crash.inner_text()
    expect(crash.locator("details")).to_be_hidden()
    expect(crash.locator("button")).to_be_hidden()
    expect(page.locator(".fault", has_text="12 forfeits: illegal_move")).to_be_visible()
    crash.locator("a").click()
    assert f"{HOSTILE} forfeits (crash)" in page.inner_text("#status")


def test_keys_reloading_and_back(show, class_file):
    page = show(class_file)
    page.locator("#standings a").last.focus()
    for key in ("Tab", "ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    standings, games = stored(class_file)
    first = game_on_show(page)
    assert {*games[first].players} == {standings.rows[2].label, standings.rows[3].label}

    page.locator("#pair-games li:not([aria-current]) a").first.click()
    chosen = game_on_show(page)
    moves = games[chosen].moves
    page.keyboard.press("ArrowLeft")
    page.reload()
    assert game_on_show(page) == chosen != first
    assert page.inner_text("#status").startswith(
        f"Move {len(moves) - 1} of {len(moves)}: {moves[-2]}"
    )
    page.go_back()
    expect(page.locator("#game-name")).to_have_text(f"Game {first}")
    page.go_back()
    expect(page.locator("#standings")).to_be_visible()
    page.goto(page.url + "#entrant=nobody&game=x")
    expect(page.locator("#standings")).to_be_visible()


def test_a_phone_shows_each_name_with_its_rating_and_counts(show, class_file):
    page = show(class_file)
    page.set_viewport_size({"width": 390, "height": 800})
    for cell in page.locator("#standings td:is(.name, .elo, .range, .won, .drawn, .lost)").all():
        box = cell.bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= 390
    assert page.locator("#standings td.name").first.bounding_box()["width"] > 150
    for link in (page.locator(NAMES).last, page.get_by_text("See a loss").first):
        link.click()
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_viewer_shows_the_components_own_picture_of_each_move(show):
    run_tournament(["random", "sensible"], board="checkers", games=2, seed=1, out="t.db", workers=1)
    page = show("t.db")
    page.locator("#cross a").first.click()
    game = stored("t.db")[1][game_on_show(page)]
    sides = [f"Black: {game.name(0)}", f"White: {game.name(1)}"]
    assert [text.strip() for text in page.locator("#sides li").all_inner_texts()] == sides
    assert "♛" in page.inner_text("#board")
    capture = next(ply for ply, move in enumerate(game.moves) if "x" in move)
    for ply in (len(game.moves) - 1, 0, capture):
        page.locator("#moves button").nth(ply).click()
        shown = page.locator("#board").evaluate(SHAPES)
        picture = (
            Picture(Position.load("checkers", game.moves[:ply]).board).after(game.moves[ply]).html()
        )
        page.locator("#board").evaluate("(board, html) => board.innerHTML = html", picture)
        assert shown == page.locator("#board").evaluate(SHAPES)


def test_a_board_with_no_grid_is_shown_as_text_and_a_missing_one_is_named(show, registry):
    entrants = ["random", "minimax:depth=1"]
    options = {"games": 2, "seed": 1, "clock": "60+0.5", "workers": 1}
    run_tournament(entrants, board="bonus", out="t.db", registry=registry, **options)
    page = show("t.db")
    assert "a clock of 60+0.5 s, seed 1" in page.inner_text("header")
    assert "'bonus' came from the plugin strangers.py" in page.inner_text("footer")
    page.locator("#cross a").first.click()
    assert page.locator("#opponents tbody tr").count() == 1
    show("t.db", plugins=[STRANGERS]).locator("#cross a").first.click()
    assert "stones=0" in page.inner_text("#board")
    assert page.locator("#board pre").evaluate("text => text.scrollHeight == text.clientHeight")


@pytest.fixture(scope="module")
def chess_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("chess") / "t.db"
    options = {"games": 2, "seed": 1, "opening_plies": 0, "max_plies": 160, "workers": 1}
    run_tournament(["random", "sensible"], board="chess", out=file, **options)
    return file


PLACES_AT_EACH_MOVE = """() => {
    const places = new Set(), captions = new Set();
    for (const move of document.querySelectorAll("#moves button")) {
        move.click();
        const parts = ["#next", "#moves", "#board"].map(each => document.querySelector(each));
        places.add(JSON.stringify(parts.map(part => part.getBoundingClientRect())));
        captions.add(parts[2].textContent.includes("Check."));
    }
    return [places.size, captions.size];
}"""


@pytest.mark.parametrize(("width", "height"), [(1200, 800), (390, 700), (800, 360)])
def test_nothing_moves_and_the_board_stays_in_view(show, chess_file, width, height):
    page = show(chess_file)
    page.set_viewport_size({"width": width, "height": height})
    page.locator("#cross a").first.click()
    assert page.evaluate(PLACES_AT_EACH_MOVE) == [1, 2]
    page.locator("#stage").evaluate("stage => stage.scrollIntoView()")
    for move in (page.locator("#moves button").first, page.locator("#moves button").last):
        move.click()
        expect(page.locator("#board")).to_be_in_viewport(ratio=0.99)


def test_moves_are_numbered_as_in_pgn_and_home_and_end_work(show, chess_file):
    chess = library("chess")
    page = show(chess_file)
    page.locator("#cross a").first.click()
    game = stored(chess_file)[1][game_on_show(page)]
    written = chess.Board().variation_san(map(chess.Move.from_uci, game.moves))
    assert page.locator("#moves :is(small, button)").all_inner_texts() == written.split()
    page.keyboard.press("Home")
    assert page.inner_text("#status") == "The start."
    page.keyboard.press("End")
    assert game.result() in page.inner_text("#status")


def test_the_cross_table_has_every_row_and_whole_upright_names(show):
    labels = ["山田太郎", *(f"{LONG[:30]}{number}_v1" for number in range(26))]
    entrants = [f"{label}=random" for label in labels]
    run_tournament(entrants, games=1, seed=1, out="t.db", workers=1)
    page = show("t.db")
    assert page.locator(".scroll").evaluate("box => box.scrollHeight == box.clientHeight")
    for scope in ("row", "col"):
        assert set(page.locator(f"#cross [scope={scope}]").all_inner_texts()) == set(labels)
    name = page.locator("#cross [scope=col] span", has_text="山田太郎").first
    expect(name).to_have_css("writing-mode", "vertical-rl")
    expect(name).to_have_css("rotate", "none")
    page.locator("#cross tbody").first.locator("tr").last.locator("a").first.focus()
    page.keyboard.press("ArrowDown")  # past the headings that are repeated
    expect(page.locator("#cross tbody").last.locator(":focus")).to_have_count(1)


def test_the_header_says_in_words_how_a_board_differs(show):
    run_tournament(["random", "sensible"], board="connect4:width=9", games=2, out="t.db", workers=1)
    header = show("t.db").inner_text("header")
    assert "Connect Four" in header
    assert "Played with width 9." in header
    assert "=" not in header


@pytest.fixture(scope="module")
def swiss_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("swiss")
    entrants = [bot(folder / "doejane_12345_67890_bot.py", ""), "sensible"]
    entrants += [f"r{number}=random" for number in range(9)]
    options = {"format": "swiss", "rounds": 3, "games": 3, "seed": 1, "workers": 1}
    run_tournament(entrants, out=folder / "t.db", **options)
    return folder / "t.db"


def test_a_swiss_has_points_and_rounds_that_lead_to_their_games(show, swiss_file):
    standings, games = stored(swiss_file)
    public = public_labels(standings)
    page = show(swiss_file)
    assert "67890" not in page.content()
    assert page.locator("#cross").count() == 0
    points = page.locator("#standings td[data-name=Points]").all_inner_texts()
    assert list(map(float, points)) == [row.points for row in standings.rows]

    lines = page.locator("#rounds tr")
    pairings = [pairing for pairings in standings.rounds for pairing in pairings]
    for line, (players, points) in zip(lines.all(), pairings, strict=True):
        one, score, two = line.locator("td").all_inner_texts()
        assert [one, two] == [*map(public.get, players), "a bye"][:2]
        assert tuple(map(float, score.split("\N{EN DASH}"))) == points
        if len(players) == 2:
            line.locator(".result a").click()
            assert games[game_on_show(page)].players == players
            assert page.locator("#pair-games li").count() == 3
            page.go_back()

    page.locator(NAMES).last.click()
    totals = page.locator("#own-rounds td:last-child").all_inner_texts()
    assert (len(totals), float(totals[-1])) == (3, standings.rows[-1].points)
    page.locator("#own-rounds").get_by_label("Round 3").click()
    expect(page.locator("#rounds summary").last).to_be_focused()
    expect(page.locator("#rounds summary").last).to_be_in_viewport()
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_a_large_swiss_keeps_the_leaders_games_and_names_the_rest(show, swiss_file, monkeypatch):
    monkeypatch.setattr(choosing, "MOST_MOVES_OF_ROUNDS", 27)  # three whole games, at least
    monkeypatch.setattr(choosing, "MOST_GAMES", 0)
    standings, games = stored(swiss_file)
    page = show(swiss_file)
    line = page.locator("#rounds tr:has(small)").first
    one, score, two = line.locator("td").all_inner_texts()
    public = public_labels(standings)
    assert [public[label] for label in games[int(score.split()[-1])].players] == [one, two]
    page.locator(NAMES).first.click()
    assert page.locator("#own-rounds .result a").count() == len(standings.rows[0].against)
