"""Following a store while it is written."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from plyground import Registry, StoreError, run_tournament
from plyground.storage.store import Store
from plyground.tournaments.report import live
from plyground.tournaments.report.live import Follower, has_begun
from tests.support import ROOT, write


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    file = tmp_path_factory.mktemp("played") / "t.db"
    run_tournament(["random", "sensible"], games=12, seed=1, workers=1, out=file)
    return file


@pytest.fixture
def look():
    """Gives the parts of the page of t.db, or None if there is no news."""
    follower = Follower("t.db", Registry.load().recipe)

    def look():
        news, _ = follower.look()
        return news and json.loads(news)

    return look


def change(statement):
    with closing(sqlite3.connect("t.db")) as db, db:
        db.execute(statement)


def restore(sample):
    with closing(sqlite3.connect("t.db")) as db:
        db.executescript((ROOT / "tests/samples" / f"{sample}.sql").read_text("utf-8"))


def test_it_waits_for_a_tournament_and_then_tells_only_what_is_new(look, played):
    assert look() is None
    assert not Path("t.db").exists()
    with Store(Path("t.db"), write=True):
        assert look() is None
    shutil.copy(played, "t.db")
    assert look()["data"]["latest"] == [12, 11, 10, 9, 8, 7, 6, 5]
    assert look() is None
    change("UPDATE games SET annulled = 1 WHERE id > 2")
    assert look()["data"]["latest"] == [2, 1]
    change("DELETE FROM games")
    assert "0 of 12 games" in look()["header"]


def test_the_run_can_write_while_the_report_is_made(look, played, monkeypatch):
    shutil.copy(played, "t.db")
    standings_in = live.standings_in

    def with_a_write_meanwhile(store, registry):
        with store.snapshot(), closing(sqlite3.connect("t.db", timeout=0)) as db, db:
            assert store.setting("tournament")
            db.execute("DELETE FROM games WHERE id = 12")
        return standings_in(store, registry)

    monkeypatch.setattr(live, "standings_in", with_a_write_meanwhile)
    assert "12 of 12 games" in look()["header"]
    assert "11 of 12 games" in look()["header"]


def test_slow_games_are_drawn_a_few_at_a_time_and_the_latest_first(played, monkeypatch):
    ticks = iter(range(10_000))
    monkeypatch.setattr("time.process_time", lambda: next(ticks))
    monkeypatch.setattr(live, "_DRAWING_SECONDS", 6)
    follower = Follower(str(played), Registry.load().recipe)
    pages = [json.loads(follower.look()[0]) for _ in range(3)]
    assert pages[0]["data"]["latest"] == [12, 11, 10, 9, 8]
    assert [len(page["data"]["games"]) for page in pages] == [5, 10, 12]
    assert ["still being drawn" in page["footer"] for page in pages] == [True, True, False]
    assert follower.look()[0] is None


@pytest.mark.parametrize(
    "sample", ["format1/download", "format1/unfinished", "format2/faults", "format2/grades"]
)
def test_an_older_store_is_shown_with_no_id_or_path_and_left_as_it_is(look, sample):
    restore(sample)
    before = Path("t.db").read_bytes()
    page = look()
    assert page["data"]["latest"]
    assert not re.search(r"1234\d_|6789\d|Traceback|\.py", json.dumps(page))
    assert Path("t.db").read_bytes() == before


def test_without_its_plugin_a_tournament_has_standings_and_says_why_it_has_no_games(look):
    restore("format2/plugin_tournament")
    page = look()
    assert page["data"]["entrants"] and not page["data"]["games"]
    assert "came from the plugin" in page["footer"]
    assert look() is None


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: restore("format2/scores"), "t.db is no tournament's store"),
        (lambda: write("t.db", "name,mark\n" * 100), "t.db is not a Plyground store"),
        (lambda: Path("t.db").mkdir(), "t.db is no tournament's store.* games.db"),
    ],
)
def test_any_other_file_is_refused_by_its_own_name(make, message):
    make()
    with pytest.raises(StoreError, match=f"^{message}"):
        has_begun(Path("t.db"), Registry.load())
