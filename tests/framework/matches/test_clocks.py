"""Game clocks. No test here needs anything to be quick."""

import contextlib
import gc
import time
import timeit

import pytest

from plyground import Game, SpecError, play_game, play_match
from plyground.core.settings import GameClock, MatchSettings
from plyground.matches.referee import Clocks
from tests.support import Service, bot, program, run, run_json

TELLS = "told = {'remark': f'{turn.limit.clock} {turn.limit.increment} {turn.limit.moves_to_go}'}\n"
TELLS += "return Choice(turn.board.legal_moves()[0], told)"


@pytest.mark.parametrize(("move_time", "is_collected"), [(1, False), (10, True)])
def test_no_garbage_is_collected_in_a_quick_move(move_time, is_collected):
    collections = []

    def litters(turn):
        before = gc.get_stats()[0]["collections"]
        litter = [[] for _ in range(10_000)]
        collections.append(gc.get_stats()[0]["collections"] - before)
        del litter
        return turn.board.legal_moves()[0]

    play_game(litters, "random", move_time=move_time, seed=1)
    assert any(collections) == is_collected
    assert gc.isenabled()


def test_the_arithmetic():
    clocks = Clocks(GameClock(10, 0.5))
    clocks.charge(0, 3)
    assert clocks.limit(0).clock == 7.5
    assert clocks.limit(0).increment == 0.5
    assert clocks.limit(0).opponent_clock == 10
    assert clocks.limit(1).clock == 10
    clocks.charge(0, 8.4)  # into the grace
    assert clocks.limit(0).clock == 0.5
    for _ in range(1000):
        clocks.charge(1, clocks.limit(1).seconds)
    assert clocks.limit(1).clock > 0.5


def test_a_period_ends_with_its_last_move_and_what_is_left_is_kept():
    clocks = Clocks(GameClock.parse("40/60+0.5"))
    told = []
    for _ in range(81):
        told.append((clocks.limit(0).moves_to_go, clocks.limit(0).clock))
        clocks.charge(0, 1.5)
    assert told[:2] == [(40, 60), (39, 59)]
    assert told[39:41] == [(1, 21), (40, 80)]
    assert told[79:] == [(1, 41), (40, 100)]
    assert (clocks.limit(1).moves_to_go, clocks.limit(1).clock) == (40, 60)


@pytest.mark.parametrize("period", [1, 2, 40, 1000])
def test_to_take_ones_share_uses_a_period_well_and_never_runs_it_out(period):
    clocks = Clocks(GameClock(60, moves=period))
    assert clocks.limit(0).seconds == {1: 30, 2: 30, 40: 1.5, 1000: 1.2}[period]
    for _ in range(100):
        limit = clocks.limit(0)
        assert 0 < limit.seconds < limit.clock
        clocks.charge(0, limit.seconds)


def test_book_moves_cost_no_time_earn_none_and_are_no_part_of_a_period():
    limits = []

    def notes(turn):
        limits.append(turn.limit)
        return turn.board.legal_moves()[0]

    game = play_game(notes, notes, board="connect4", opening="4 4 3 5 7 7", clock="2/1000+500")
    assert [each.moves_to_go for each in limits[:5]] == [2, 2, 1, 1, 2]
    assert [each.clock for each in limits[:2]] == [1000, 1000]
    assert [each.clock for each in limits[2:5]] == pytest.approx([1500, 1500, 3000], abs=60)
    assert game.time_control == "2/1000+500"


def test_a_game_that_is_resumed_or_taken_back_has_the_clocks_that_its_moves_left():
    game = Game("connect4", settings=MatchSettings.from_keywords(clock="2/60+1"), people=[0])
    for move, seconds in zip("12345", [1, 10, 2, 20, 3], strict=True):
        game.apply(move, seconds)
    limit = Clocks.of(game.record(), game.settings.clock).limit(1)
    assert (limit.clock, limit.moves_to_go, limit.opponent_clock) == (92, 2, 117)
    game.undo()
    game.undo()
    limit = Clocks.of(game, game.settings.clock).limit(1)
    assert (limit.clock, limit.moves_to_go, limit.opponent_clock) == (51, 1, 60)


@pytest.mark.slow
def test_a_bots_period_goes_on_after_a_take_back_and_a_resume():
    ada = bot("ada.py", TELLS, "from plyground import Choice")
    flags = ("--board", "connect4", "--clock", "3/6000")
    run("play", "human", ada, *flags, input="7\n7\nundo\n6\nquit\n")
    run("play", "--resume", input="5\n7\nresign\n")
    game = run_json("replay")
    assert [info["remark"].split()[-1] for info in game["infos"][1::2]] == ["3", "2", "1", "3"]
    assert game["time_control"] == "3/6000"


@pytest.mark.parametrize("kind", ["file", "program", "remote"])
def test_every_kind_of_player_is_told_its_clock(kind):
    player = bot("ada.py", TELLS, "from plyground import Choice")
    if kind == "program":
        told = "turn['clock'], turn['togo']"
        player = program("ada", f"print('move', turn['legal'][0], {told}, flush=True); continue")
    with contextlib.ExitStack() as stack:
        if kind == "remote":
            flags = ("--workers", 1, "--player", "ada=ada.py", "--max-seconds", 5000)
            server = stack.enter_context(Service(*flags))
            player = f"ada@{server.address}"
        [game] = play_match(player, "random", clock="40/3000+500", seed=1).games
    first_clock, increment, first_to_go = map(float, game.infos[0]["remark"].split())
    second_clock, _, second_to_go = map(float, game.infos[2]["remark"].split())
    # A service takes the time that the call has been on its way off what it tells the bot.
    assert first_clock == pytest.approx(3000, abs=60)
    assert increment == 500
    assert (first_to_go, second_to_go) == (40, 39)
    assert second_clock == pytest.approx(3500, abs=60)


def test_a_moves_time_comes_off_its_clock():
    clocks = []

    def slow(turn):
        clocks.append(turn.limit.clock)
        time.sleep(0.01)
        return turn.board.legal_moves()[0]

    game = play_game(slow, "random", clock="3000+500", seed=1)
    assert clocks[1] == pytest.approx(3500 - game.times[0], abs=0.001)
    assert clocks[1] < 3500


def oversleep(turn):
    time.sleep(0.5)
    return turn.board.legal_moves()[0]


@pytest.mark.parametrize("kind", ["function", "file", "program"])
def test_running_out_is_a_timeout(kind):
    player = {
        "function": oversleep,
        "file": bot("ada.py", "time.sleep(600)"),
        "program": program("ada", "time.sleep(600)"),
    }[kind]
    game = play_game(player, "random", clock=0.05, grace=0, seed=1)
    assert game.forfeit == "timeout"
    assert game.winner == 1
    assert "clock" in game.fault.message
    if kind != "function":
        assert "--clock 0.05+0" in game.fault.reproduce


def test_a_move_may_take_longer_than_its_share_and_than_the_move_time():
    patient = bot("ada.py", "if not turn.history: time.sleep(0.3)")
    limits = ("--clock", 600, "--move-time", 0.01, "--grace", 0)
    [game] = run_json("play", patient, "random", *limits, "--times", "--seed", 1)["games"]
    assert game["forfeit"] is None
    assert game["times"][0] > 0.01


@pytest.mark.parametrize(
    "text", ["", "0", "1+", "nan", "60+-1", "1:30", "inf", "0/60", "/60", "40/", "1.5/60", "4/6/8"]
)
def test_a_bad_clock(text):
    with pytest.raises(SpecError, match=r"60\+0.5"):
        play_match("random", "random", clock=text)


def test_a_call_that_holds_the_gil_is_not_taken_for_a_suspension():
    numbers = 1_000_000
    while timeit.timeit(lambda: sum(range(numbers)), timer=time.process_time, number=1) < 0.3:  # noqa: B023
        numbers *= 2

    def hog(turn):
        sum(range(numbers))
        return turn.board.legal_moves()[0]

    game = play_game(hog, "random", clock=0.05, grace=0, seed=1)
    assert game.forfeit == "timeout"
    assert game.moves == ()
