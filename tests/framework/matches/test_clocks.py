"""Game clocks, and files of openings."""

import contextlib
import time
from pathlib import Path

import pytest

from plyground import SpecError, play_match, run_tournament
from plyground.core.settings import GameClock
from plyground.matches.referee import Clocks
from tests.support import Service, bot, program, run_json, write

TELLS = "told = {'remark': f'{turn.limit.clock} {turn.limit.increment}'}\n"
TELLS += "return Choice(turn.board.legal_moves()[0], told)"


def test_the_arithmetic():
    clocks = Clocks(GameClock(10, 0.5))
    clocks.charge(0, 3)
    assert clocks.limit(0).clock == 7.5
    assert clocks.limit(0).increment == 0.5
    assert clocks.limit(1).clock == 10
    clocks.charge(0, 8.4)  # into the grace
    assert clocks.limit(0).clock == 0.5
    for _ in range(1000):
        clocks.charge(1, clocks.limit(1).seconds)
    assert clocks.limit(1).clock > 0.5


@pytest.mark.parametrize("kind", ["file", "program", "remote"])
def test_every_kind_of_player_is_told_its_clock(kind):
    player = bot("ada.py", TELLS, "from plyground import Choice")
    if kind == "program":
        player = program(
            "ada", "print('move', turn['legal'][0], turn['clock'], flush=True); continue"
        )
    with (
        Service("--workers", 1, "--player", "ada=ada.py")
        if kind == "remote"
        else contextlib.nullcontext() as server
    ):
        player = f"ada@{server.address}" if server else player
        [game] = play_match(player, "random", clock="30+5", seed=1).games
    first, second = ([*map(float, info["remark"].split())] for info in game.infos[:3:2])
    assert (first[0], first[1]) == (pytest.approx(30, rel=0.05), 5)
    assert second[0] == pytest.approx(35 - game.times[0], rel=0.05)


@pytest.mark.parametrize("kind", ["function", "file", "program"])
def test_running_out_is_a_timeout(kind):
    player = {
        "function": lambda turn: time.sleep(0.15) or turn.board.legal_moves()[0],
        "file": bot("ada.py", "time.sleep(600)"),
        "program": program("ada", "time.sleep(600)"),
    }[kind]
    [game] = play_match(player, "random", clock=0.3, grace=0, board="connect4").games
    assert (game.forfeit, game.winner, "clock" in game.fault.message) == ("timeout", 1, True)
    assert kind == "function" or "--clock 0.3+0" in game.fault.reproduce


def test_a_move_may_take_longer_than_its_share_and_than_the_move_time():
    patient = bot("ada.py", "if not turn.history: time.sleep(0.3)")
    played = run_json(
        "play", patient, "random", "--clock", 600, "--move-time", 0.01, "--grace", 0, "--times"
    )
    assert (played["games"][0]["forfeit"], played["games"][0]["times"][0] >= 0.3) == (None, True)


@pytest.mark.parametrize("text", ["", "0", "1+", "nan", "60+-1", "1:30", "inf"])
def test_a_bad_clock(text):
    with pytest.raises(SpecError, match=r"60\+0.5"):
        play_match("random", "random", clock=text)


def test_openings_are_taken_in_order_by_pairs():
    Path("book.csv").write_bytes(b'\xef\xbb\xbf# a note\r\n4,4\r\n\r\n"1 2 3"\r\n77')
    games = play_match("random", "random", board="connect4", games=8, openings="book.csv").games
    starts = ["".join(game.moves[: game.opening_plies]) for game in games]
    assert starts == ["44", "44", "123", "123", "77", "77", "44", "44"]
    options = {"board": "connect4", "openings": "book.csv", "out": "t.db", "games": 2}
    run_tournament(["random", "sensible"], **options)
    assert run_json("replay", "--file", "t.db")["moves"][:2] == ["4", "4"]
    write("book.csv", "4")
    with pytest.raises(SpecError, match="`openings` has changed"):
        run_tournament(["random", "sensible"], **options)


@pytest.mark.parametrize(
    ("text", "clue"), [("5\n5 5", "line 2: move 2"), ("14253", "over"), ("#", "no openings")]
)
def test_a_bad_file_of_openings(text, clue):
    with pytest.raises(SpecError, match=clue):
        play_match("random", "random", openings=write("book", text))


def test_a_call_that_holds_the_gil_is_not_taken_for_a_suspension():
    def hog(turn):
        return sum(range(30_000_000)) and turn.board.legal_moves()[0]

    assert play_match(hog, "random", clock=0.1, grace=0).games[0].forfeit == "timeout"
