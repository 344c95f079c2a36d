"""What the log, the metrics and the trailers say of each call."""

import json

import pytest
from grpc import StatusCode
from prometheus_client.parser import text_string_to_metric_families

from plyground import Game, Unavailable, play_game
from plyground_api.v1 import plyground_pb2 as wire
from plyground_services.rpc.client import RemotePlayer
from tests.services.rpc.support import SERVING, Caller
from tests.services.web.support import request
from tests.support import library, wait_until, write

CHOOSE = "/plyground_api.v1.PlayerService/ChooseMove"
TOKEN = "the-servers-token"
KEY = "the-players-key"
KNOWN = {"authorization": f"Bearer {TOKEN}"}
ADA = """
    import os, time
    from plyground import Choice, Unavailable

    def choose_move(turn, n=0, fate="play", gate=None):
        if fate == "down":
            raise Unavailable("the model is down", retry_after=2.5)
        if fate == "leak":
            print(os.environ["MODEL_API_KEY"])
            raise ValueError(f"{os.environ['MODEL_API_KEY']} and the-servers-token")
        if fate == "cheat":
            return Choice("10", {"tokens": 7})
        while fate == "slow" and not os.path.exists(gate):
            time.sleep(0.01)
        return Choice(turn.board.legal_moves()[n], {"pid": os.getpid()})
"""


class Watched(Caller):
    def __init__(self, folder):
        library("uvicorn")
        self.gate = folder / "gate"
        super().__init__(
            *("--workers", 1, "--metrics-port", 0, "--http-port", 0, "--player", "minimax"),
            *("--player", f"ada={write(folder / 'ada.py', ADA)}:gate={self.gate}"),
            *("--allow-option", "ada.n", "--allow-option", "ada.fate"),
            *("--token-file", write(folder / "token", TOKEN)),
            env={"MODEL_API_KEY": KEY},
        )
        self.metrics_url = self.process.stdout.readline().split()[-1]
        self.url = self.process.stdout.readline().split()[-1]

    def choose(self, player, board="tictactoe", headers=KNOWN, **fields):
        asked = wire.ChooseMoveRequest(player=player, position={"board": board}, **fields)
        return self.players.ChooseMove.future(asked, 60, list(headers.items()))

    def post(self, player, headers=KNOWN):
        asked = {"player": player, "position": {"board": "tictactoe"}}
        return request(self.url, CHOOSE, asked, headers=headers)

    def line_of(self, call):
        """The log's line for a gRPC call, found by the id in its trailers."""
        name = json.dumps(dict(call.trailing_metadata())["x-request-id"])
        [line] = wait_until(lambda: [each for each in self.log().splitlines() if name in each])
        return json.loads(line)

    def samples(self):
        page = request(self.metrics_url, "/metrics").data.decode()
        return [each for family in text_string_to_metric_families(page) for each in family.samples]

    def metric(self, name, **labels):
        named = [each for each in self.samples() if each.name == f"plyground_{name}"]
        return sum(each.value for each in named if labels.items() <= each.labels.items())


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Watched(tmp_path_factory.mktemp("watched")) as started:
        wait_until(lambda: started.health() == SERVING)
        yield started


def test_a_call_is_found_in_the_log_by_its_id(server):
    headers = KNOWN | {"x-request-id": "mine-1", "x-forwarded-for": "192.0.2.7"}
    line = server.line_of(server.choose("ada", headers=headers, seed=7, game_id="g1"))
    expected = {"request_id": "mine-1", "seed": 7, "game_id": "g1", "forwarded_for": "192.0.2.7"}
    assert expected.items() <= line.items()
    drawn = server.choose("ada", random_seed=True)
    assert server.line_of(drawn)["seed"] == drawn.result().seed
    assert server.line_of(server.choose("ada", headers={}))["code"] == "UNAUTHENTICATED"
    assert server.post("nobody", headers).getheader("x-request-id") == "mine-1"


@pytest.mark.parametrize("given", ["", "two words", "x" * 129, '"quoted"'], ids=len)
def test_an_id_that_is_not_sane_is_replaced(server, given):
    headers = KNOWN | {"x-request-id": given}
    over_grpc = server.line_of(server.choose("ada", headers=headers))["request_id"]
    over_http = server.post("ada", headers).getheader("x-request-id")
    assert len({given, over_grpc, over_http}) == 3


def test_the_slow_player_and_the_queue_can_be_seen(server):
    slow = server.choose("ada:fate=slow")
    wait_until(lambda: server.metric("active_calls") == 1)
    queued = server.choose("minimax")
    wait_until(lambda: server.metric("queued_calls") == 1)
    assert server.metric("ready") == 1
    server.gate.touch()
    thought = server.line_of(slow)["think_ms"] / 1000
    waited = server.line_of(queued)["wait_ms"] / 1000
    assert server.metric("queued_calls") == 0
    assert server.metric("think_seconds_sum", player="ada", board="tictactoe") > thought - 1e-4 > 0
    assert server.metric("wait_seconds_sum", player="minimax") > waited - 1e-4 > 0


def test_a_caller_cannot_multiply_labels(server):
    for n in range(5):
        for player, board in ((f"ada:n={n}", "tictactoe:misere=true"), (f"p{n}", f"b{n}")):
            server.choose(player, board).code()
    labels = [sample.labels for sample in server.samples()]
    assert {each.get("player", "") for each in labels} <= {"", "ada", "minimax"}
    assert {each.get("board", "") for each in labels} == {"", "tictactoe"}
    assert server.metric("player_calls_total", player="", code="NOT_FOUND") >= 5


def test_no_secret_reaches_the_log(server):
    line = server.line_of(server.choose("ada:fate=leak"))
    assert "$MODEL_API_KEY and $TOKEN" in line["traceback"]
    assert server.line_of(server.choose("ada:api_key=hunter2"))["player"] == "ada:api_key=..."
    for secret in (TOKEN, KEY, "hunter2"):
        assert secret not in server.log()


def test_an_unavailable_player_crosses_both_transports(server, monkeypatch):
    monkeypatch.setenv("PLYGROUND_TOKEN", TOKEN)
    player = RemotePlayer("ada:fate=down", server.address, 60)
    with pytest.raises(Unavailable, match=r"\(request ") as raised:
        player(Game(seed=1).turn())
    player.close()
    assert raised.value.retry_after == 2.5
    answer = server.post("ada:fate=down")
    assert answer.status == 503
    assert answer.getheader("trailer-plyground-unavailable") == "2.5"


def test_the_remarks_of_a_move_that_forfeits_are_kept(server, monkeypatch):
    monkeypatch.setenv("PLYGROUND_TOKEN", TOKEN)
    record = play_game(f"ada:fate=cheat@{server.address}", "random", seed=1)
    assert record.forfeit == "illegal_move"
    assert record.last_info == {"tokens": 7}


def test_a_published_bots_options_all_go_to_one_process(server):
    answers = [server.choose(player).result() for player in ("ada:n=1", "ada:n=2", "ada")]
    assert [answer.move for answer in answers] == ["2", "3", "1"]
    assert len({answer.info_json for answer in answers}) == 1
    assert server.choose("ada:gate=x").code() is StatusCode.INVALID_ARGUMENT
