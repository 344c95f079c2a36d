"""Saving a game as it is played, continuing it, and how it is scored."""

import signal
import sqlite3
from contextlib import closing

import pytest

from plyground import Game, play_match
from plyground.matches.recorder import Recorder
from plyground.seats.resolving import resolve
from plyground.storage import saved_games
from plyground.storage.store import Store
from tests.framework.terminal.test_terminal import Terminal, uncoloured
from tests.support import run, run_json


@pytest.mark.parametrize("fate", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.slow
def test_an_interrupted_game_goes_on_as_if_it_had_not_been(fate):
    game = (
        "play",
        "human",
        "random",
        "--board",
        "connect4:width=16",
        "--seed",
        "3",
        "--name",
        "Ada",
    )
    run(*game, input="1\n1\n1\n1\n")
    terminal = Terminal(*game)
    terminal.answer("your move", "1", "your move", "1")
    terminal.expect("your move")
    terminal.kill(fate)
    terminal.wait()
    assert run_json("scores")["games"] == 1
    run("play", "--resume", input="1\n1\n")
    whole, resumed = (run_json("replay", number) for number in (1, 2))
    for key in ("moves", "players", "seed", "set_up", "opening_plies"):
        assert resumed[key] == whole[key]
    assert resumed["players"] == ["Ada", "random"]
    assert None not in resumed["times"]
    assert "no game to continue" in run("play", "--resume", code=2).stderr


@pytest.mark.slow
def test_quit_says_how_to_continue_and_help_is_remembered():
    told = run("play", "--first", "b", "--seed", 3, input="5\nhint\nquit\n")
    assert "plyground play --resume 1" in told.stderr
    assert "computer against human, tictactoe, 3 moves" in run("games", "--unfinished").stdout
    assert "choose from 1" in run("play", "--resume", 7, code=2).stderr
    assert "only an ID" in run("play", "--resume", "--board", "gomoku", code=2).stderr
    run("play", "--resume", 1, input="resign\n")
    helped = {row["player"]: row["assisted"] for row in run_json("scores")["scores"]}
    assert helped == {"human": 1, "computer": 0}


def test_a_damaged_game_keeps_nobody_from_the_others(home):
    for _ in range(2):
        run("play", "human", "random", "--seed", 1, input="5\nquit\n")
    with closing(sqlite3.connect(home / "scores.db")) as db, db:
        db.execute("UPDATE kept_games SET game = '{}' WHERE id = 2")
    told = run("play", "--resume", input="quit\n").stderr
    assert "game 2 in" in told
    assert "--resume 1" in told


def test_a_set_up_win_is_marked_and_people_come_first():
    play_match("minimax", "random", games=5, seed=1, no_save=False)
    run("play", "--from", "1 4 2 5", "--seed", 1, input="3\n")
    lines = [line.split() for line in run("scores").stdout.splitlines() if line[:1].isalpha()]
    assert lines[1][-2:] == ["Set", "up"]
    assert lines[2] == ["human", "1", "0", "0", "1"]


def test_a_resumed_game_between_bots_is_finished_and_scored_once(home):
    with Store(home / "scores.db", write=True) as store:  # as the browser leaves one
        game = Game(moves="5", seed=1, players=("random", "sensible"))
        Recorder([resolve(spec, game.registry) for spec in game.players]).save(store, game)
    [finished] = run_json("play", "--resume")["games"]
    assert finished["moves"][0] == "5"
    assert "no game to continue" in run("play", "--resume", "--json", code=2).stderr
    assert run_json("scores")["games"] == 1


def test_a_game_that_is_ended_in_two_places_has_one_result(home, registry):
    terminal = Terminal("play", "human", "human", "--seed", "1")
    terminal.answer("(X), your move", "5")
    terminal.expect_exact("(O), your move")
    with Store(home / "scores.db", write=True) as store:  # as the browser does it
        saved = saved_games.to_resume(store, None)
        game = Game.from_record(saved.record, registry, saved.settings)
        game.resign(0)
        Recorder(saved=saved).save(store, game)
    terminal.sendline("resign")
    assert "somewhere else" in " ".join(uncoloured(terminal.finish(code=1)).split())
    assert run_json("scores")["games"] == 1
    assert run_json("replay")["winner"] == 1


def test_a_game_from_the_terminal_keeps_its_clock_and_its_times_elsewhere(home, registry):
    run("play", "human", "random", "--clock", "600+5", "--seed", 1, input="5\nquit\n")
    with Store(home / "scores.db", write=True) as store:
        saved = saved_games.to_resume(store, None)
        assert str(saved.settings.clock) == "600+5"
        game = Game.from_record(saved.record, registry, saved.settings)
        game.apply(game.legal_moves[0], seconds=1.5)
        game.resign(1)
        Recorder(saved=saved).save(store, game)
    times = run_json("replay")["times"]
    assert None not in times
    assert times[2] == 1.5
