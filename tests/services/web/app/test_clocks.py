"""The clocks that the server keeps. Nothing here depends on how quick the machine is."""

import json
import signal
import time
from pathlib import Path

import pytest

from plyground.storage import saved_games
from plyground.storage.store import Store
from tests.services.web.app.support import YOU, Visitor, a_bot, following, friends, play, start
from tests.services.web.support import App
from tests.support import bot, library, run, run_json, wait_until, write

pytestmark = pytest.mark.slow

BREAKABLE = """
    import os, time
    from dataclasses import dataclass
    from plyground import Board, hookimpl

    @dataclass(frozen=True)
    class Count(Board):
        at: int = 0
        def to_move(self): return self.at % 2
        def legal_moves(self): return ["a", "b"]
        def play(self, move):
            if os.path.exists("broken"):
                time.sleep(3)
                raise OSError("broken")
            return Count(self.at + 1)
        def outcome(self): return None
        def view(self): return {"at": self.at}

    @hookimpl
    def register_boards(register):
        register("count", lambda: Count())
"""


@pytest.fixture
def app():
    with App() as started:
        yield started


def test_the_clocks_stand_until_each_person_has_moved_and_then_end_a_game_that_nobody_watches(app):
    host, friend = friends(app, clock="0.2")
    host.move("5")
    time.sleep(0.4)
    assert host.state()["clock"] == {"left": [0.2, 0.2], "isRunning": False}
    revision = friend.move("1").json["revision"]
    [stored] = wait_until(lambda: app("/past").json["games"])
    assert stored["result"] == "Bo wins: Ada ran out of time."
    assert run_json("replay")["forfeit"] == "timeout"
    assert host("/move", move="9", revision=revision).status == 409
    assert "over" in host.move("9").json["message"]
    assert host.state()["moves"] == ["5", "1"]
    assert host.state()["clock"] == {"left": [0, 0.2], "isRunning": False}


@pytest.mark.parametrize(
    ("fen", "moves", "result"),
    [
        ("kb6/8/8/8/8/8/8/K6R w", ["Rh2", "Bc7"], "It is a draw"),
        ("kn6/8/8/8/8/8/8/K6R w", ["Rh2", "Nc6"], "Bo wins"),
    ],
)
def test_time_loses_only_where_mate_is_possible(app, fen, moves, result):
    library("chess")
    both = friends(app, board=f"chess:fen={fen}", clock="0.1")
    play(both, moves)
    assert wait_until(lambda: both[0].state()["result"]).startswith(result)


def test_a_take_back_restores_each_clock_and_keeps_no_increment(app):
    host, friend = both = friends(app, clock="600+100")
    play(both, "51")
    after_a_move = host.move("9").json["clock"]["left"]
    assert 700 < after_a_move[0] < 800
    play([friend, host], "37")
    friend("/propose", kind="takeback")
    left = host.answer("takeback").json["clock"]["left"]
    assert left[0] == after_a_move[0]
    assert 650 < left[1] <= 700
    for _ in range(2):
        host("/propose", kind="takeback")
        state = friend.answer("takeback").json
    assert state["moves"] == []
    assert state["clock"] == {"left": [600, 600], "isRunning": False}


@pytest.mark.parametrize("end", ["kill", "terminate"])
def test_a_clock_outlasts_the_server_and_loses_none_of_the_time_that_it_was_down(home, end):
    def noted():
        with Store(home / "scores.db") as store:
            return saved_games.read(store, 1).turn_seconds

    with App() as first:
        host, friend = friends(first, clock="600")
        play([host, friend], "51")
        friend("/propose", kind="draw")
        wait_until(lambda: noted() > 1.5)
        getattr(first.process, end)()
        first.process.wait()
    used = noted()
    time.sleep(1)
    with App() as host.app:
        asked = time.monotonic()
        state = host.state()
        assert 600 - used - (time.monotonic() - asked) <= state["clock"]["left"][0] <= 600 - used
        assert state["clock"]["isRunning"]
        assert state["proposal"]["kind"] == "draw"
    assert "no game" in run("play", "--resume", code=2).stderr


def test_a_bot_is_told_its_clock_and_loses_when_that_is_gone():
    slow = bot("slow.py", "open('told', 'w').write(str(turn.limit.clock)); time.sleep(0.5)")
    with App("--player", f"slow={slow}") as app:
        game = start(app, a_bot("slow"), YOU, clock="0.3")
        assert wait_until(lambda: game.state()["result"]) == "Ada wins: slow forfeits (timeout)."
    assert Path("told").read_text() == "0.3"


def test_a_terminals_clock_still_binds_only_its_bot(app):
    run("play", "human", "random", "--clock", "600+1", "--seed", 1, input="5\nquit\n")
    game = Visitor(app, **app("/unfinished/1/resume", {}).json)
    clock = game.state()["clock"]
    assert clock["left"][0] is None
    assert 600 < clock["left"][1] <= 601
    assert not clock["isRunning"]


def test_a_clock_stands_while_the_board_fails():
    with App(plugins=[write("count.py", BREAKABLE)]) as app:
        game = start(app, YOU, YOU, board="count", clock="600")
        play([game], "a")
        began = time.monotonic()
        play([game], "a")
        write("broken", "")
        assert game.move("a").status == 500
        without_the_failure = time.monotonic() - began - 3
        with following(game, f"key.{app.key}") as live:  # to open it would wake it
            state = json.loads(live.recv(60))
        assert "the board failed" in state["trouble"]
        assert not state["clock"]["isRunning"]
        assert state["clock"]["left"][0] >= 600 - without_the_failure


@pytest.mark.parametrize("stall", ["suspended", "locked"])
def test_a_server_that_cannot_take_a_move_costs_the_mover_a_second_at_most(app, home, stall):
    host, friend = friends(app, clock="600")
    host.move("5")
    began = time.monotonic()
    friend.move("1")
    if stall == "suspended":
        app.process.send_signal(signal.SIGSTOP)
        time.sleep(4)
        app.process.send_signal(signal.SIGCONT)
    else:
        with Store(home / "scores.db", write=True) as store, store.transaction():
            time.sleep(4)
    left = host.state()["clock"]["left"][0]
    without_the_stall = time.monotonic() - began - 4
    assert 600 - left <= without_the_stall + 1.5  # the beat before a lock is met counts too


def test_a_second_server_on_the_same_store_learns_of_a_move_under_a_clock(app):
    host, friend = friends(app, clock="600")
    play([host, friend], "51")
    with App() as second, following(friend) as live:
        Visitor(second, host.game, host.seat).move("9")
        assert ["5", "1", "9"] in (json.loads(live.recv(60))["moves"] for _ in range(3))


def test_a_slow_board_takes_none_of_a_bots_time():
    slow = BREAKABLE.replace('raise OSError("broken")', "")
    with App(plugins=[write("count.py", slow)]) as app:
        game = start(app, YOU, a_bot("random"), board="count", clock="0.5")
        write("broken", "")
        game.move("a")
        assert wait_until(lambda: len(game.state()["moves"]) == 2)
