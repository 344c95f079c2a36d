"""A server listens at once, and is SERVING only when its players and engines have loaded."""

import pytest
from grpc import StatusCode

from plyground_api.v1 import plyground_pb2 as wire
from tests.services.backend.support import DIARY, Server
from tests.services.rpc.support import NOT_SERVING, SERVING, Caller
from tests.support import run, survivors, wait_until, write

pytestmark = pytest.mark.slow

SLOW_ENGINE = (
    DIARY
    + """
class Slow(plyground.Engine):
    is_loaded = False

    def accepts(self, board):
        return board.view().get("width") == 5

    def prepare(self, board):
        if not self.is_loaded:
            note("compiling")
            wait_for("compiled")
            note("compiled")
            self.is_loaded = True

    def is_ready(self, board):
        return self.is_loaded

    def analyse(self, board, limit):
        return None

@plyground.hookimpl
def register_engines(register):
    register("slow", Slow())

@plyground.hookimpl
def register_boards(register):
    register("big", lambda: plyground.load_board("mnk:width=5,height=4,k=3"))
"""
)
MODEL = (
    DIARY
    + """
import functools

@functools.cache
def model():
    note("loading")
    wait_for("downloaded")
    with open(f"{HERE}/model") as file:
        return file.read()

class Cached:
    def prepare(self, board):
        self.model = model()

    def __call__(self, turn):
        return self.model

def factory():
    weights = model()
    return lambda turn: weights

def tuned(path: str):
    raise AssertionError("it cannot be built without its option")

@plyground.hookimpl
def register_players(register):
    register("cached", Cached)
    register("reused", factory, reuse=True)
    register("tuned", tuned)
"""
)


def test_calls_that_need_no_engine_are_answered_while_one_compiles(tmp_path):
    options = {"plugin": SLOW_ENGINE, "boards": "tictactoe big", "wait": False}
    with Server(tmp_path, "--workers", 2, **options) as server:
        wait_until(lambda: server.diary(event="compiling"))
        needy = server.ask("minimax", "big", seconds=0.01)
        assert server.ask("minimax", "big", timeout=0.3).code() is StatusCode.DEADLINE_EXCEEDED
        assert server.players.ListPlayers(wire.ListPlayersRequest(), timeout=60).players
        assert server.describe("big").result().legal_moves
        assert server.ask("minimax", moves=["1"]).result().move == "5"
        assert server.ask("minimax:depth=1", "big").result().move
        assert server.health() == NOT_SERVING
        wait_until(lambda: "loading the engine slow" in server.log())
        assert not needy.done()
        assert len(server.diary(event="compiling")) == 1

        server.let_go("compiled")
        assert needy.result().move
        wait_until(lambda: server.health() == SERVING)
        assert len(server.diary(event="compiled")) == 2


def test_a_sole_worker_that_compiles_holds_up_neither_a_move_nor_sigterm(tmp_path):
    options = {"plugin": SLOW_ENGINE, "boards": "tictactoe big", "wait": False}
    with Server(tmp_path, "--workers", 1, "--drain-seconds", 600, **options) as server:
        wait_until(lambda: server.diary(event="compiling"))
        needy = server.ask("minimax", "big")
        assert server.ask("minimax", moves=["1"]).result().move == "5"
        server.process.terminate()
        assert server.process.wait(30) == 0
        assert needy.code() is StatusCode.UNAVAILABLE
        assert not survivors()


def test_only_what_is_served_is_loaded(tmp_path):
    options = {"plugin": SLOW_ENGINE, "boards": "tictactoe big"}
    with Server(tmp_path, "--workers", 1, "--player", "random", **options) as server:
        assert server.ask("random", "big").result().move
        assert not server.diary()


@pytest.mark.parametrize("player", ["cached", "reused"])
def test_a_model_is_loaded_in_every_worker_before_serving(tmp_path, player):
    write(tmp_path / "model", "5")
    with Server(tmp_path, "--workers", 2, "--player", player, plugin=MODEL, wait=False) as server:
        wait_until(lambda: server.diary(event="loading"))
        early = server.ask(player, seconds=1)
        assert server.health() == NOT_SERVING
        wait_until(lambda: f"loading the player {player}" in server.log())
        server.let_go("downloaded")
        assert early.result().move == "5"
        wait_until(lambda: server.health() == SERVING)
        assert len(server.diary(event="loading")) == 2

        (tmp_path / "downloaded").unlink()
        for worker in server.workers():
            worker.kill()
        wait_until(lambda: len(server.diary(event="loading")) == 4)
        assert server.health() == NOT_SERVING
        server.let_go("downloaded")
        wait_until(lambda: server.health() == SERVING)
        assert server.ask(player, seconds=1).result().move == "5"
        assert len(server.diary(event="loading")) == 4


@pytest.mark.parametrize("flags", [["--player", "cached"], ["--player", "reused"], []])
def test_a_missing_model_stops_the_server(flags):
    write("downloaded", "")
    boards = "--serve-board", "tictactoe", "--serve-board", "mnk"
    plugin = write("plugin.py", MODEL)
    done = run("--plugin", plugin, "serve", "--port", 0, "--workers", 1, *boards, *flags, code=1)
    assert "could not be loaded" in done.stderr
    assert "FileNotFoundError" in done.stderr
    assert '"ready"' not in done.stderr


def test_an_installed_player_that_nobody_named_is_left_out_if_it_is_broken(tmp_path):
    site = tmp_path / "site"
    write(site / "models.py", MODEL)
    write(site / "downloaded", "")
    write(site / "models-1.dist-info/METADATA", "Name: models\nVersion: 1\n")
    write(site / "models-1.dist-info/entry_points.txt", "[plyground]\nmodels = models\n")
    with Caller("--workers", 1, env={"PYTHONPATH": str(site)}) as server:
        assert server.health() == SERVING
        listed = server.players.ListPlayers(wire.ListPlayersRequest(), timeout=60).players
        assert {"cached", "reused", "tuned"} & {each.name for each in listed} == {"tuned"}
        assert server.ask("cached").code() is StatusCode.NOT_FOUND
        assert "not served: cached could not be loaded" in server.log()
