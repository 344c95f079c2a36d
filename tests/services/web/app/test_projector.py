"""`web --file`: a tournament, live, for a whole room to see."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from plyground import run_tournament
from tests.services.web.support import App, request
from tests.support import bot, run, start, wait_until, workers_of, write

pytestmark = pytest.mark.slow


@pytest.fixture
def app(tmp_path):
    with App("--file", tmp_path / "t.db") as started:
        yield started


@pytest.fixture
def page(app, visit):
    return visit(app.printed, viewport={"width": 1280, "height": 600})


def play(entrants=("random", "sensible"), **options):
    run_tournament(entrants, **{"out": "t.db", "seed": 1, "workers": 1} | options)


def shown(page, games):
    expect(page.locator("#progress")).to_contain_text(games, timeout=120_000)


def test_it_gives_the_keys_holder_a_report_and_gives_nobody_more(app, home, tmp_path):
    body = "print('my-' + 'output'); raise KeyError('my-source')"
    play([str(bot(tmp_path / "doejane_12345_67890_bot.py", body)), "random"], games=2)
    wait_until(lambda: b"2 of 2 games" in app("/tournament").data)
    told = app("/tournament").data.decode()
    assert "doejane" in told
    secrets = "my-source", "my-output", "KeyError", "Traceback", "12345_", "67890", tmp_path.name
    assert [secret for secret in secrets if secret in told] == []

    def sends_nothing_twice():  # the run's last write may yet bring one more report
        version = app("/tournament").json["version"]
        return app(f"/tournament?seen={version}").json["report"] is None

    wait_until(sends_nothing_twice)

    assert request(app.url, "/api/tournament").status == 403
    assert b"doejane" not in request(app.url, "/").data
    assert {app(path).status for path in ("/scores", "/past", "/games/1", "/offers")} == {404}
    assert not (home / "scores.db").exists()
    assert len(workers_of(app.process)) == 1

    write("t.db", "no store " * 100)
    answer = wait_until(lambda: app("/tournament").json["notice"] and app("/tournament"))
    assert tmp_path.name.encode() not in answer.data
    app.process.terminate()
    assert app.process.wait(60) == 0
    assert "t.db is not a Plyground store" in app.process.stderr.read()


def test_a_file_that_is_no_store_and_a_flag_for_playing_are_refused():
    write("marks.csv", "name,mark\n")
    assert "no tournament's store" in run("web", "--file", "marks.csv", "--port", 0, code=1).stderr
    assert "drop --player" in run("web", "--file", "t.db", "--sandbox", code=2).stderr


def test_the_page_asks_for_the_key_and_takes_it_off_the_screen(app, visit):
    page = visit(app.url)
    page.get_by_text("needs the key").wait_for()
    page.goto(app.printed)
    page.get_by_text("Waiting for the tournament").wait_for()
    assert page.url == f"{app.url}/"
    run("compare", "random", "sensible", "--max-games", 4, "--out", "t.db", code=1)
    shown(page, "4 of 4 games")
    assert app.key not in page.content()


def test_a_game_stays_open_at_its_move_while_a_run_goes_on(page):
    slow = bot("slow.py", "time.sleep(0 if os.path.exists('hurry') else 0.1)")
    command = "tournament", slow, "random", "--games", 200
    with start(*command, "--workers", 1, "--out", "t.db") as running:
        page.locator("#latest a").first.click()
        name = page.inner_text("#game-name")
        page.click("#start")
        page.click("#next")
        page.keyboard.press("ArrowRight")
        before = page.inner_text("#status"), page.inner_html("#board"), page.url
        write("hurry", "")
        assert running.wait(300) == 0
    shown(page, "200 of 200 games")
    assert (page.inner_text("#status"), page.inner_html("#board"), page.url) == before
    assert page.inner_text("#game-name") == name
    expect(page.locator("#next")).to_be_focused()


def test_a_game_stays_open_when_the_page_has_no_more_room_for_it(page):
    play(games=4)
    page.locator("#latest a").first.click()
    board = page.inner_html("#board")
    with closing(sqlite3.connect("t.db")) as db, db:
        db.execute("DELETE FROM games WHERE id = 4")
    shown(page, "3 of 4 games")
    page.keyboard.press("Home")
    assert page.inner_html("#board") != board
    page.keyboard.press("End")
    assert page.inner_html("#board") == board


def test_an_update_keeps_the_focus_on_its_name_and_the_cross_table_in_its_place(page):
    entrants = [f"r{number}=random" for number in range(12)]
    play(entrants, games=2)
    cell = page.locator("""#cross a[data-pair='["r3","r4"]']""")
    cell.focus()
    page.locator("#cross").evaluate("table => table.scrollIntoView()")
    top = page.locator("#cross").bounding_box()["y"]
    play([*entrants, "sensible"], games=2, update=True)
    shown(page, "156 of 156 games")
    expect(cell).to_be_focused()
    assert page.locator("#cross").bounding_box()["y"] == pytest.approx(top, abs=2)

    name = page.locator("#standings").get_by_role("link", name="r3", exact=True)
    name.focus()
    play(entrants[2:], games=2, update=True)
    shown(page, "90 of 90 games")
    expect(name).to_be_focused()


def test_a_swiss_takes_the_place_of_a_match_and_keeps_its_rounds_as_they_were_folded(page):
    run("play", "random", "sensible", "--games", 2, "--out", "t.db")
    page.locator("#latest a").first.click()
    play([f"r{number}=random" for number in range(5)], format="swiss", games=2, out="swiss.db")
    Path("swiss.db").replace("t.db")
    shown(page, "12 of 12 games")
    page.locator("#rounds summary").first.click()
    page.check("#pause")
    with closing(sqlite3.connect("t.db")) as db, db:
        db.execute("DELETE FROM games WHERE id = 12")
    with page.expect_response(lambda answer: "11 of 12" in answer.text()):
        pass
    shown(page, "12 of 12 games")
    page.uncheck("#pause")
    shown(page, "11 of 12 games")
    rounds = page.locator("#rounds details")
    assert rounds.evaluate_all("all => all.map(each => each.open)") == [False, True]
