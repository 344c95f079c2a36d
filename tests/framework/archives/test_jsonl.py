"""Exporting games, reading an export back, and files of other kinds."""

import json
import os
from pathlib import Path

import pytest

from plyground import SpecError, play_match, read_games
from plyground.archives.reading import export
from tests.support import run, write

GAME = {"board": "tictactoe", "players": ["a", "b"], "moves": ["5"], "finished": False}


def broken(turn):
    return "nowhere" if turn.history else "5"


@pytest.mark.parametrize("name", ["out.jsonl", "out.txt"])
def test_an_export_reads_back_whole(name, registry):
    games = play_match(broken, "sensible", games=2, seed=1).games
    games += type(games)(play_match("minimax:depth=1", "random", max_plies=3, seed=1).games)
    export(enumerate(games, 1), Path(name), registry)
    export(enumerate(read_games(name), 1), Path("again.jsonl"), registry)
    assert list(read_games(name)) == list(games)
    assert Path("again.jsonl").read_text() == Path(name).read_text()
    if os.name == "posix":
        assert Path(name).stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "line",
    [
        "[" * 100_000,
        "[]",
        json.dumps(GAME)[:-9],
        *(
            json.dumps(GAME | wrong)
            for wrong in (
                {"players": ["a"]},
                {"moves": None},
                {"moves": [5]},
                {"moves": ["0"]},
                {"winner": 2},
                {"winner": True},
                {"forfeit": "sulking"},
                {"fault": {"message": 1}},
                {"times": [float("nan")]},
                {"tags": {"Event": 1}},
                {"opening_plies": -1},
                {"board": "unheard_of"},
            )
        ),
    ],
    ids=lambda line: line[-30:],
)
def test_a_bad_line_is_named_and_the_rest_are_read(line, caplog):
    Path("in.jsonl").write_text(f"{json.dumps(GAME)}\n\n{line}\n", encoding="utf-16")
    assert [game.moves for game in read_games("in.jsonl")] == [("5",)]
    assert "in.jsonl, line 3 (game 2)" in caplog.text


def test_an_export_replaces_no_file_of_the_users_and_none_with_nothing(registry):
    games = list(enumerate(play_match("random", "random", seed=1).games, 1))
    mine = Path(write("mine.jsonl", "mine"))
    with pytest.raises(SpecError, match="--force"):
        export(games, mine, registry)
    with pytest.raises(SpecError, match="no games to export"):
        export([], mine, registry, force=True)
    assert mine.read_text() == "mine"


def test_force_replaces_the_users_file_but_never_the_input():
    file = write("in.jsonl", json.dumps(GAME))
    write("mine.jsonl", "mine")
    run("games", "--file", file, "--export", "mine.jsonl", "--force")
    assert len(list(read_games("mine.jsonl"))) == 1
    assert "being read" in run("games", "--file", file, "--export", file, "--force", code=2).stderr


@pytest.mark.parametrize(
    ("command", "clue"),
    [
        (("games", "--file"), ".jsonl, .pdn, .pgn"),
        (("replay", "--file"), ".jsonl, .pdn, .pgn"),
        (("report",), "no tournament's store"),
    ],
)
def test_a_good_file_of_another_kind_is_not_called_damaged(command, clue):
    told = run(*command, write("game.sgf", "(;GM[1]SZ[9];B[ee])"), code=1).stderr
    assert clue in told
    assert "damaged" not in told
