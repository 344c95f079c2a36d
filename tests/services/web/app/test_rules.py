"""Boards' rules run apart from the server, and a move is played once however long the game."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.services.web.app.support import YOU, Visitor, a_bot, play, start
from tests.services.web.support import App, request
from tests.support import wait_until, write

pytestmark = pytest.mark.slow

NOTING = """
    import os, time
    from dataclasses import dataclass
    from plyground import Board, hookimpl

    @dataclass(frozen=True)
    class Count(Board):
        at: int = 0
        def to_move(self): return self.at % 2
        def legal_moves(self): return ["a", "b", "exit"]
        def outcome(self): return None
        def view(self): return {"at": self.at}
        def play(self, move):
            with open("plays", "a") as plays:
                print(os.getpid(), file=plays)
            while os.path.exists("wait"):
                time.sleep(0.01)
            if move == "exit":
                os._exit(3)
            return Count(self.at + 1)

    @hookimpl
    def register_boards(register):
        register("count", lambda: Count())
        register("other", lambda: Count())

    @hookimpl
    def register_players(register):
        register("first", lambda: lambda turn: "a")
"""


@pytest.fixture
def app():
    with App("--workers", 1, plugins=[write("count.py", NOTING)]) as started:
        yield started


def plays():
    """The process of each call of `play` since this was last asked."""
    noted = Path("plays")
    noted.touch()
    processes = [int(line) for line in noted.read_text().split()]
    noted.unlink()
    return processes


def test_everything_else_answers_while_a_board_is_in_its_play(app):
    slow = start(app, YOU, YOU, board="count")
    revision = slow.state()["revision"]
    write("wait", "")
    with ThreadPoolExecutor(1) as thread:
        moved = thread.submit(slow, "/move", move="a", revision=revision)
        wait_until(Path("plays").exists)
        assert request(app.url, "/").status == 200
        assert app("/offers/preview?board=connect4").json["picture"]
        assert len(app("/unfinished").json) == 1
        assert Visitor(app, slow.game).state()["moves"] == []
        assert start(app, YOU, YOU).move("5").status == 200
        assert start(app, YOU, YOU, board="other").state()["moves"] == []
        assert not moved.done()
        Path("wait").unlink()
        assert moved.result().json["moves"] == ["a"]


@pytest.mark.parametrize("plies", [4, 500])
def test_a_move_is_one_play_and_none_is_in_the_server(app, plies):
    game = start(app, YOU, YOU, board="count", moves=["a"] * plies)
    game.state()
    assert app.process.pid not in plays()
    game.move("b")
    assert len(plays()) == 1
    assert request(app.url, f"/api/games/{game.game}/frame?ply=3").json["ply"] == 3
    game("/undo", revision=game.state()["revision"])
    game("/resign")
    assert plays() == []


def test_a_bots_move_takes_as_many_plays_late_in_a_game_as_early(app):
    counts = []
    for plies in (4, 500):
        game = start(app, YOU, a_bot("first"), board="count", moves=["b"] * plies)
        for turn in (1, 2):
            plays()
            game.move("b")
            wait_until(lambda: len(game.state()["moves"]) == plies + 2 * turn)  # noqa: B023
        counts.append(len(plays()))
    assert counts[0] == counts[1] <= 5


def test_a_game_outlives_its_rules_process(app):
    game = start(app, YOU, YOU, board="count")
    play([game], "ab")
    os.kill(plays()[-1], signal.SIGKILL)
    assert game.move("a").status == 200
    assert "the board failed" in game.move("exit").json["message"]
    assert game.move("b").json["moves"] == list("abab")
