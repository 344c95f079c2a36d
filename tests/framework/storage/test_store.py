import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from plyground import Choice, StoreError, play_game
from plyground.storage import store as store_module
from plyground.storage.queries import game_by_id
from plyground.storage.store import Store
from tests.support import ROOT, run, run_json, start, wait_until


def count(path):
    with Store(path) as store:
        return next(store.rows("SELECT count(*) FROM games"))[0]


def version_1(path):
    """A store as the first release wrote it. Every later one must open it."""
    with closing(sqlite3.connect(path)) as db:
        db.executescript((ROOT / "tests/samples/store_v1.sql").read_text(encoding="utf-8"))
    return Path(path)


def test_scores_add_up_by_player_and_board():
    match = run_json("play", "sensible", "random", "--games", 30, "--seed", 1)
    run("play", "random", "sensible", "--board", "connect4", "--seed", 1)
    run("play", "random", "sensible", "--no-save", "--seed", 1)
    scores = run_json("scores")
    assert scores["games"] == 31
    assert {
        "player": "sensible",
        "board": "tictactoe:misere=false",
        "wins": match["wins"][0],
        "losses": match["wins"][1],
        "draws": match["draws"],
        "assisted": 0,
        "set_up": 0,
        "person": False,
    } in scores["scores"]
    assert run_json("replay", 30)["moves"] == match["games"][-1]["moves"]


def test_reset_needs_a_yes():
    run("play", "random", "random", "--seed", 1)
    run("scores", "--reset", input="n\n")
    run("scores", "--reset", code=1)
    assert run_json("scores")["games"] == 1
    run("scores", "--reset", input="y\n")
    assert run_json("scores") == {"games": 0, "scores": []}


def test_reading_creates_nothing(home):
    assert "No games" in run("scores").stdout
    assert "no games" in run("replay", code=2).stderr
    assert not home.exists()


@pytest.mark.slow
def test_eight_writers_at_once_lose_nothing():
    writers = [start("play", "random", "random", "--games", 300, "--seed", 1) for _ in range(8)]
    assert [writer.communicate()[1] for writer in writers] == [""] * 8
    assert run_json("scores")["games"] == 2400


def test_a_killed_writer_leaves_a_store_that_opens(home):
    writer = start("play", "random", "random", "--games", 1_000_000, "--seed", 1)
    wait_until(lambda: count(home / "scores.db") > 100)
    writer.kill()
    writer.communicate()
    assert run_json("scores")["games"] == count(home / "scores.db") > 100


def garbage(path):
    path.write_bytes(b"not a database" * 99)


def truncated(path):
    path.write_bytes(path.read_bytes()[:5000])


def newer(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")


def foreign(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA application_id = 7")


@pytest.mark.parametrize(
    ("spoil", "word"),
    [
        (garbage, "damaged"),
        (truncated, "damaged"),
        (newer, "newer"),
        (foreign, "another program"),
        (lambda path: path.chmod(0o444), "read-only"),
    ],
)
def test_an_unusable_store_is_named_kept_and_no_obstacle(spoil, word, home):
    run("play", "random", "random", "--seed", 1)
    path = home / "scores.db"
    spoil(path)
    before = path.read_bytes()
    warning = run("play", "random", "random", "--games", 3, "--seed", 1).stderr
    assert warning.count(str(path)) == 1
    assert word in warning
    run("scores", code=0 if word == "read-only" else 1)
    assert word in run("scores", "--reset", "--yes", code=1).stderr
    assert path.read_bytes() == before


def test_a_version_1_store_opens_whole():
    report = run_json("report", version_1("old.db"))
    assert [(row["label"], row["wins"], row["forfeits"]) for row in report["standings"]] == [
        ("minimax", 2, 0),
        ("centre", 0, 2),
    ]
    assert "not a legal move" in run("replay", 1, "--file", "old.db").stdout


def test_a_migration_runs_once_on_writing_and_not_on_reading(monkeypatch):
    path = version_1("old.db")
    before = path.read_bytes()
    step = ["ALTER TABLE games ADD COLUMN note DEFAULT 'new'"]
    monkeypatch.setattr(store_module, "MIGRATIONS", [*store_module.MIGRATIONS, step])
    for writing in (False, True, True):
        with Store(path, write=writing) as store:
            assert [row["note"] for row in store.rows("SELECT note FROM games")] == ["new"] * 2
        assert (path.read_bytes() != before) == writing


def test_a_failed_migration_changes_nothing(monkeypatch):
    path = version_1("old.db")
    steps = [*store_module.MIGRATIONS, ["DELETE FROM games", "NONSENSE"]]
    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr(store_module, "MIGRATIONS", steps)
        Store(path, write=True)
    assert count(path) == 2


@pytest.mark.parametrize("missing", [1, 300, 4000, 4096])
def test_a_store_with_its_end_cut_off_is_damaged(missing):
    path = version_1("old.db")
    path.write_bytes(path.read_bytes()[:-missing])
    assert "is damaged" in run("report", path, code=1).stderr


@pytest.mark.slow
def test_times_and_infos_are_stored_listed_and_exported():
    run("play", "sensible", "random", "--from", 5, "--games", 2, "--seed", 1)
    run("play", "random", "tactician", "--seed", 1)
    first = run_json("replay", 1)
    plies = len(first["moves"])
    assert [each is None for each in first["times"]] == [True] + [False] * (plies - 1)
    assert [bool(each) for each in first["infos"]] == [n > 0 and n % 2 == 0 for n in range(plies)]
    lines = run("games", "--player", "sensible", "--json").stdout
    assert [json.loads(line) for line in lines.splitlines()] == [first, run_json("replay", 2)]
    run("games", "--player", "sensible", "--export", "out.jsonl")
    assert Path("out.jsonl").read_text() == lines
    assert "3  random against tactician" in run("games").stdout
    assert "did you mean 'sensible'" in run("games", "--player", "sensibel", code=2).stderr


def test_a_games_infos_have_a_limit():
    def wordy(turn):
        return Choice(turn.rng.choice(turn.board.legal_moves()), {"why": "x" * 7000})

    game = play_game(wordy, wordy, board="gomoku", seed=1)
    with Store(None, write=True) as store:
        store.add([game])
        stored = game_by_id(store, 1)[1]
    assert stored == game
    assert hash(stored) == hash(game)
    assert stored.infos == (*game.infos[:9], *[None] * (len(game.moves) - 9))
