"""The grace is given once a game, and a busy machine costs a player nothing."""

import time
from contextlib import closing
from pathlib import Path

import pytest

from plyground import Forfeit, Game, Limit, Registry, play_game, play_match
from plyground.core.settings import MatchSettings
from plyground.registry.registry import installed
from plyground.seats.resolving import resolve
from plyground.seats.timing import Timekeeper
from tests.support import bot, crowded, program, run_json, write

TENTH = Limit(seconds=0.1)
WORKS = "until = time.thread_time() + {}\nwhile time.thread_time() < until: pass"

SLOW_PLUGIN = """
    import time
    from plyground import hookimpl

    def slow(seconds: float = 0.0):
        return lambda turn: time.sleep(seconds) or turn.board.legal_moves()[0]

    @hookimpl
    def register_players(register):
        register("slow", slow)
"""


def test_the_grace_does_not_come_anew():
    timekeeper = Timekeeper(1)
    timekeeper.charge(TENTH, 0.9)
    with pytest.raises(Forfeit, match="whole game"):
        timekeeper.charge(TENTH, 0.9)
    timekeeper.new_game()
    assert timekeeper.deadline(TENTH) == pytest.approx(1.1)


def test_a_moment_late_at_every_move_costs_nothing():
    timekeeper = Timekeeper(1)
    for _ in range(2000):
        timekeeper.charge(TENTH, 0.12)
    assert timekeeper.deadline(TENTH) == pytest.approx(1.1)


def test_a_game_clock_has_no_slack():
    timekeeper = Timekeeper(0.05)
    empty = Limit(seconds=0, clock=0)
    with pytest.raises(Forfeit):
        for _ in range(10):
            timekeeper.charge(empty, 0.01)


@pytest.mark.parametrize("kind", ["file", "program", "registered", "function"])
def test_every_kind_of_player_uses_up_its_grace(kind):
    registry = Registry.load([write("slow.py", SLOW_PLUGIN)])
    player = {
        "file": bot("ada.py", "time.sleep(0.25)"),
        "program": program("ada", "time.sleep(0.25)"),
        "registered": "slow:seconds=0.25",
        "function": lambda turn: time.sleep(0.25) or turn.board.legal_moves()[0],
    }[kind]
    limits = {"move_time": 0.01, "grace": 0.3}
    game = play_game(player, "random", board="connect4", seed=1, registry=registry, **limits)
    assert game.forfeit == "timeout"


def test_a_registered_player_that_hangs_is_interrupted():
    plugin = write("slow.py", SLOW_PLUGIN)
    options = "--move-time", 0.05, "--grace", 0.05, "--seed", 1
    [game] = run_json("--plugin", plugin, "play", "slow:seconds=999", "random", *options)["games"]
    assert game["forfeit"] == "timeout"
    assert "time.sleep" in game["fault"]["traceback"]


def hard_worker(turn):
    until = time.thread_time() + 0.2
    while time.thread_time() < until:
        pass
    return turn.board.legal_moves()[0]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["file", "program", "function"])
def test_a_busy_machine_costs_nobody_a_game(kind):
    player = {
        "file": bot("ada.py", WORKS.format(0.2)),
        "program": program("ada", WORKS.format(0.2)),
        "function": hard_worker,
    }[kind]
    with crowded(8):
        game = play_game(player, "random", seed=1, move_time=0.4)
    assert game.fault is None


@pytest.mark.slow
@pytest.mark.parametrize(
    "trick",
    [
        "while True: pass",
        "time.sleep(999)",
        "os.nice(19)\nwhile True: pass",
        "[os.fork() for _ in range(3)]\nwhile True: pass",
    ],
)
def test_a_bot_that_never_answers_still_loses_on_a_busy_machine(trick):
    with crowded(2):
        match = play_match(bot("ada.py", trick), "random", seed=1, move_time=0.3, grace=0)
    assert match.games[0].forfeit == "timeout"


def test_a_bot_that_kills_itself_is_not_shown_the_position_off_the_clock():
    body = (
        "if turn.history and not os.path.exists('died'): open('died', 'w'); os.kill(os.getpid(), 9)"
    )
    header = """
from plyground.seats.child_player import ChildPlayer
start = ChildPlayer.start
ChildPlayer.start = lambda *told: open('shown', 'a').write(str(told[2])) and start(*told)
"""
    game = play_game(bot("ada.py", body, header), "random", seed=1)
    assert game.forfeit is None
    assert Path("shown").read_text() == "[][]"


def test_under_a_game_clock_each_game_has_the_grace_that_was_given():
    source = resolve(bot("ada.py", "time.sleep(0.3)"), installed())
    settings = MatchSettings.from_keywords(clock=0.01, grace=600)
    game = Game("tictactoe", seed=1)
    with closing(source.open("tictactoe", installed(), settings)) as seat:
        for _ in range(2):
            seat.start(game.position)
            assert seat.timekeeper.grace_left == 600
            seat.ask(game.turn(Limit(seconds=0.01, clock=0.01)))
            assert seat.timekeeper.grace_left < 600


def test_a_bank_of_overage_lasts_one_game_and_never_lessens_the_grace():
    timekeeper = Timekeeper(1)
    timekeeper.new_game(overage=60)
    assert timekeeper.grace_left == 60
    timekeeper.new_game(overage=0.5)
    assert timekeeper.grace_left == 1
