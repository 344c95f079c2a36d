"""What the first release stored opens whole, and resumes to the table that it would have given."""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.samples.printed import differences
from tests.support import ROOT, bot, run, run_json

SAMPLES = ROOT / "tests/samples/format1"
COMMAND = ("tournament", "class", "sensible", "--seed", 3, "--opening-plies", 1, "--out", "t.db")


def restored(name, path="t.db"):
    shutil.copytree(SAMPLES / "class", "class")
    Path(path).parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as db:
        db.executescript((SAMPLES / f"{name}.sql").read_text("utf-8"))
        return db.execute("SELECT id, first, second, moves FROM games").fetchall()


def changes_from(name, now, but=None):
    released = json.loads((SAMPLES / f"{name}.json").read_text("utf-8"))
    now = dict(now)
    released.pop(but, None)
    released.pop("played", None)
    for table in (released, now):
        table["standings"] = {row["label"]: row for row in table["standings"]}
    return list(differences(released, now))


def listed(*flags):
    games = map(json.loads, run("games", "--json", *flags).stdout.splitlines())
    return [(game["id"], *game["players"], " ".join(game["moves"])) for game in games]


@pytest.mark.parametrize(
    ("name", "whole", "flags"),
    [
        ("finished", "finished", ["--games", 6]),
        ("unfinished", "finished", ["--games", 6]),
        ("gauntlet", "gauntlet", ["--games", 3, "--gauntlet"]),
    ],
)
@pytest.mark.slow
def test_a_tournament_opens_and_resumes(name, whole, flags):
    rows = restored(name)
    before = Path("t.db").read_bytes()
    assert run_json("report", "t.db")["games"] == len(rows)
    assert Path("t.db").read_bytes() == before
    resumed = run_json(*COMMAND, *flags)
    assert changes_from(whole, resumed) == []
    assert resumed["played"] == resumed["games"] - len(rows)
    assert (resumed["played"] > 0) == (name != "finished")
    assert listed("--file", "t.db")[: len(rows)] == rows


def test_it_can_be_updated():
    restored("finished")
    bot("class/cy.py", "")
    assert run_json(*COMMAND, "--games", 6, "--update")["played"] == 18


def test_scores_open_and_go_on(home):
    rows = restored("scores", home / "scores.db")
    released = json.loads((SAMPLES / "scores.json").read_text("utf-8"))
    assert list(differences(released, run_json("scores"))) == []
    game = run_json("replay", 1)
    assert game["times"] == game["infos"] == [None] * len(game["moves"])
    run("play", "minimax", "minimax", "--seed", 1)
    assert listed()[:-1] == rows
    assert run_json("scores")["games"] == released["games"] + 1


def test_a_kill_during_the_migration_loses_nothing():
    restored("unfinished")
    # With a cache this small, the half-made changes are in the file when the process dies.
    die = """if True:
        import os, pathlib, sqlite3
        from plyground.storage.store import Store
        connect = sqlite3.connect
        def fragile(*arguments, **keywords):
            db = connect(*arguments, **keywords)
            db.execute("PRAGMA cache_size = 1")
            db.set_trace_callback(lambda sql: "DROP TRIGGER" in sql and os.kill(os.getpid(), 9))
            return db
        sqlite3.connect = fragile
        Store(pathlib.Path("t.db"), write=True)
    """
    run("-c", die, command=[sys.executable], code=-9)
    assert Path("t.db-journal").exists()
    assert changes_from("finished", run_json(*COMMAND, "--games", 6)) == []
