"""A server plays the data folder's model, and tells a caller nothing of its files."""

import json

import grpc
import pytest

from plyground_api.v1 import plyground_pb2 as wire
from tests.plugins.players.support import BOARD, random_model
from tests.services.rpc.support import Caller
from tests.support import run, wait_until, write

pytestmark = pytest.mark.slow


def test_models_are_played_within_the_limits_and_no_path_gets_in_or_out():
    def info(player):
        return json.loads(server.ask(player, BOARD, seconds=0.1).result().info_json)

    def refusal(player, board=BOARD):
        error = server.ask(player, board).exception()
        assert error.code() == grpc.StatusCode.INVALID_ARGUMENT
        return error.details()

    def scores():
        request = wire.AnalyseRequest(position={"board": BOARD}, limit={"seconds": 0.1})
        return server.analysis.Analyse(request, timeout=60).moves

    secret = random_model("secret/a.npz")
    flags = "--player", "computer", "--player", f"mine=learned:model={secret}"
    with Caller(*flags, "--workers", "1", boards="hex") as server:
        assert "model" not in info("computer")
        own = random_model()  # which needs no restart
        assert info("computer")["model"] == own.name
        assert len(scores()) == 25
        assert info("mine")["model"] == "a.npz"
        assert "secret" not in refusal("mine", "hex:size=4")
        assert "--allow-option" in refusal("mine:model=b.npz")
        own.write_text("damaged")
        assert "model" not in info("computer")
        wait_until(lambda: "a model is not being used" in server.log())
        own.unlink()
        random_model()
    with Caller("--workers", "1", boards="hex") as server:
        assert info("learned:simulations=1000000000")["out_of_time"]
        assert "thinks for 0 to" in refusal("learned:seconds=1000")
        assert refusal(f"learned:model={secret}") == refusal("learned:model=nothing.npz")
        assert "no usable file" in refusal("learned", "hex:size=3")
        assert "could not be loaded" not in server.log()
    with Caller("--workers", "1", "--allow-option", "learned.model", boards="hex") as server:
        assert refusal(f"learned:model={secret}") == refusal("learned:model=nothing.npz")
        assert "may not name a file" in refusal(f"learned:model={secret}")


def test_a_damaged_model_stops_the_server():
    player = f"mine=learned:model={write('a.npz', 'weights')}"
    done = run(
        "serve", "--port", 0, "--workers", 1, "--serve-board", "hex", "--player", player, code=2
    )
    assert "a.npz is not a model" in done.stderr
