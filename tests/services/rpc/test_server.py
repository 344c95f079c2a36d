import json
import random
import signal
import urllib.request
from pathlib import Path

import pytest
from grpc import StatusCode
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from plyground_api.v1 import plyground_pb2 as wire
from tests.services.rpc.support import NOT_SERVING, SERVING, Caller
from tests.support import (
    PLYGROUND,
    STRANGERS,
    bot,
    run,
    run_json,
    survivors,
    wait_until,
    write,
)


@pytest.fixture(scope="module")
def server():
    with Caller(
        "--workers",
        2,
        command=[*PLYGROUND, "--plugin", STRANGERS, "serve", "--port", "0"],
        boards=None,
    ) as caller:
        yield caller


@pytest.mark.parametrize(
    ("player", "board", "games"),
    [
        ("minimax", "tictactoe", 50),
        ("minimax:depth=2", "checkers", 1),
        ("sensible", "gomoku", 1),
        ("minimax", "bonus", 4),
        ("minimax:nodes=200", "connect4", 2),
    ],
)
def test_remote_games_are_the_same_as_in_process(server, player, board, games):
    common = ("random", "--board", board, "--games", games, "--seed", 1)
    local = run_json("--plugin", STRANGERS, "play", player, *common)
    proxied = {"http_proxy": "http://127.0.0.1:1", "grpc_proxy": "http://127.0.0.1:1"}
    remote = run_json(
        "--plugin", STRANGERS, "play", f"{player}@{server.address}", *common, env=proxied
    )
    assert remote["games"] == local["games"]


@pytest.mark.slow
def test_audits_and_tournaments_take_remote_players(server):
    assert (
        run_json("audit", f"sensible@{server.address}", "--from", "1 5 9", code=1)["verdict"]
        == "beatable"
    )
    entrants = (f"minimax@{server.address}", "random", "gone@127.0.0.1:1")
    flags = ("--games", 6, "--opening-plies", 0, "--seed", 1, "--forfeit-unreachable")
    best, _, gone = run_json("tournament", *entrants, *flags)["standings"]
    assert best["losses"] == 0
    assert gone["forfeit_codes"] == {"disconnect": 12}


def test_it_trusts_only_the_position(server):
    answer = server.ask(moves=["1"], legal_moves=["9"], side=0, view_json="{").result()
    assert answer.move == "5"
    assert json.loads(answer.info_json)["value"] == "draw"


def test_an_app_needs_no_rules(server):
    def describe(moves):
        return server.analysis.Describe(
            wire.DescribeRequest(position={"board": "tictactoe", "moves": moves})
        )

    live, won, drawn = describe(["b2", "1"]), describe("14253"), describe("519328467")
    assert live.position.moves == ["5", "1"]
    assert live.legal_moves == list("2346789")
    assert live.HasField("side")
    assert json.loads(live.view_json)["rows"] == ["O..", ".X.", "..."]
    assert describe([f"1. b2 {{{'long ' * 99}}} a3 *"]) == live
    assert won.outcome.HasField("winner")
    assert won.outcome.winner == 0
    assert won.legal_moves == []
    assert drawn.HasField("outcome")
    assert not drawn.outcome.HasField("winner")
    solved = server.analysis.Solve(
        wire.SolveRequest(position={"board": "tictactoe", "moves": "12"})
    )
    assert solved.value == wire.VALUE_WIN
    assert solved.plies == 5
    assert [each.move for each in solved.moves if each.value == wire.VALUE_WIN] == ["4", "5", "7"]
    listed = server.players.ListPlayers(wire.ListPlayersRequest())
    assert [each.name for each in listed.players] == [
        "computer",
        "learned",
        "mcts",
        "minimax",
        "random",
        "sensible",
        "tactician",
    ]


def test_health_and_reflection(server):
    assert server.health() == SERVING
    reflected = ProtoReflectionDescriptorDatabase(server.channel)
    assert "plyground_api.v1.AnalysisService" in reflected.get_services()
    assert (
        reflected.FindFileContainingSymbol("plyground_api.v1.PlayerService").package
        == "plyground_api.v1"
    )


@pytest.mark.parametrize(
    ("request_", "code"),
    [
        ({"player": "nobody"}, "NOT_FOUND"),
        ({"player": "human"}, "NOT_FOUND"),
        ({"board": "shogi"}, "NOT_FOUND"),
        ({"moves": "14253"}, "FAILED_PRECONDITION"),
        ({"moves": "55"}, "INVALID_ARGUMENT"),
        ({"player": ""}, "INVALID_ARGUMENT"),
        ({"player": STRANGERS}, "INVALID_ARGUMENT"),
        ({"board": STRANGERS}, "INVALID_ARGUMENT"),
        ({"player": "minimax@127.0.0.1:1"}, "INVALID_ARGUMENT"),
        ({"player": "minimax:depth=-1"}, "INVALID_ARGUMENT"),
        ({"player": "minimax:seconds=61"}, "INVALID_ARGUMENT"),
        ({"player": "tactician", "board": "gomoku"}, "INVALID_ARGUMENT"),
        ({"board": "checkers:fen=B:W21:B1"}, "INVALID_ARGUMENT"),
        ({"board": "bonus:stones=1000000"}, "INVALID_ARGUMENT"),
        ({"board": "mnk:width=900,height=900"}, "INVALID_ARGUMENT"),
        ({"seconds": 61}, "INVALID_ARGUMENT"),
        ({"seconds": float("nan")}, "INVALID_ARGUMENT"),
        ({"moves": ["1"] * 2001}, "INVALID_ARGUMENT"),
        ({"view_json": "x" * 300_000}, "RESOURCE_EXHAUSTED"),
    ],
)
def test_statuses(server, request_, code):
    assert server.ask(**request_).code().name == code


@pytest.mark.slow
def test_thousands_of_malformed_requests_get_proper_statuses(server):
    rng, workers = random.Random(1), {worker.pid for worker in server.workers()}
    words = [
        "",
        "random",
        "tictactoe",
        "mnk",
        ":",
        "=",
        ",",
        "@",
        "%",
        "k",
        "width",
        "-1",
        "0",
        "5",
        "9" * 30,
        ".py",
        "\0",
        "é",
        "\n",
        "a1",
        "²",
        "checkers",
        "fen",
        "11-15",
    ]

    def text(usual):
        return usual if rng.random() < 0.5 else "".join(rng.choices(words, k=rng.randint(0, 6)))

    codes = set()
    for _ in range(3000):
        position = {
            "board": text(rng.choice(["tictactoe", "checkers", "mnk:k=2"])),
            "moves": [text("5") for _ in range(rng.randint(0, 3))],
        }
        limit = {"seconds": rng.choice([0.001, 0.001, 0, -1, 1e308, float("inf")])}
        method, message = rng.choice(
            [
                (
                    "PlayerService/ChooseMove",
                    wire.ChooseMoveRequest(
                        player=text("random"),
                        position=position,
                        limit=limit,
                        seed=rng.getrandbits(64),
                    ),
                ),
                ("AnalysisService/Describe", wire.DescribeRequest(position=position)),
                ("AnalysisService/Solve", wire.SolveRequest(position=position, limit=limit)),
            ]
        )
        data = bytearray(message.SerializeToString())
        if rng.random() < 0.3:
            data[rng.randrange(len(data))] = rng.randrange(256)
        call = server.channel.unary_unary(f"/plyground_api.v1.{method}").future(
            bytes(data), timeout=0.5 if "Solve" in method else 30
        )
        codes.add(call.code().name)
        assert "Traceback" not in (call.details() or "")
    assert codes - {"DEADLINE_EXCEEDED"} == {"OK", "INVALID_ARGUMENT", "NOT_FOUND"}
    assert server.health() == SERVING
    assert server.ask(moves=["1"]).result().move == "5"
    assert {worker.pid for worker in server.workers()} == workers


MOODY = """
    open("thinking", "w").close()
    if turn.seed == 1: time.sleep(60)
    if turn.seed == 2: os._exit(1)
    if turn.seed == 3: raise ValueError("a secret")
    if turn.seed == 4: 10 ** 10**9
    while turn.seed == 5 and not os.path.exists("go"): time.sleep(0.01)
    if turn.seed == 7: return __import__("plyground").Choice("1", {"given": turn.limit.seconds})
    if turn.seed == 6: return "nonsense"
"""


@pytest.fixture
def moody():
    env = {"PLYGROUND_WORKERS": "1", "PLYGROUND_QUEUE": "1"}
    with Caller(
        "--player", f"moody={bot('moody.py', MOODY)}", "--metrics-port", 0, env=env
    ) as caller:
        yield caller


def thinking(server, seed):
    Path("thinking").unlink(missing_ok=True)
    call = server.ask("moody", seed=seed, seconds=60, timeout=90)
    wait_until(Path("thinking").exists)
    return call


def test_a_failing_bot_fails_only_its_own_call(moody):
    assert moody.ask("minimax").code() is StatusCode.NOT_FOUND
    for seed, code in (
        (1, "DEADLINE_EXCEEDED"),
        (2, "INTERNAL"),
        (3, "INTERNAL"),
        (4, "DEADLINE_EXCEEDED"),
        (6, "INTERNAL"),
    ):
        call = moody.ask("moody", seed=seed, seconds=0.1 if code == "DEADLINE_EXCEEDED" else 30)
        assert call.code().name == code
        assert "secret" not in call.details()
        assert moody.ask("moody").result().move == "1"
    assert len(moody.workers()) == 1

    lines = wait_until(lambda: len(moody.calls()) == 11 and moody.calls())
    assert "a secret" in lines[5]["traceback"]
    assert lines[-1].keys() == {
        "time",
        "method",
        "code",
        "peer",
        "player",
        "board",
        "plies",
        "ms",
        "wait_ms",
        "think_ms",
        "request_id",
        "seed",
    }
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    metrics = direct.open(moody.process.stdout.readline().split()[-1]).read().decode()
    assert 'plyground_calls_total{code="OK",method="ChooseMove"} 5.0' in metrics
    assert "plyground_workers_replaced 0.0" in metrics


def test_a_full_queue_refuses_and_a_cancelled_call_frees_its_worker(moody):
    [worker] = moody.workers()
    stuck = thinking(moody, seed=1)
    others = [moody.ask("moody", timeout=30) for _ in range(6)]
    wait_until(lambda: sum(call.done() for call in others) == 5)
    assert moody.health() == SERVING
    stuck.cancel()
    assert sorted(call.code().name for call in others) == ["OK"] + ["RESOURCE_EXHAUSTED"] * 5
    assert moody.workers() == [worker]


def test_a_deadline_bounds_the_time_that_a_player_is_given(moody):
    answer = moody.ask("moody", seed=7, seconds=60, timeout=30).result()
    assert 0 < json.loads(answer.info_json)["given"] < 30 * 0.95


def test_sigterm_drains_and_leaves_no_child(moody):
    call = thinking(moody, seed=5)
    moody.process.terminate()
    wait_until(lambda: moody.health() == NOT_SERVING)
    assert moody.ask("moody").code() is StatusCode.UNAVAILABLE
    write("go", "")
    assert call.result().move == "1"
    assert moody.process.wait(30) == 0
    assert not survivors()


def test_ctrl_c_stops_it_at_once(moody):
    call = thinking(moody, seed=1)
    moody.process.send_signal(signal.SIGINT)
    assert moody.process.wait(30) == 130
    assert call.code() is not StatusCode.OK
    assert not survivors()


def test_an_operator_can_lower_caps_and_allow_a_text_option():
    with Caller(
        "--workers",
        1,
        "--allow-option",
        "checkers.fen",
        "--max-squares",
        64,
        boards="checkers gomoku",
    ) as server:
        assert server.ask(board="checkers:fen=B:W26 27:B22").result().move == "22x31"
        assert "at most 64 squares" in server.ask(board="gomoku").details()


@pytest.mark.parametrize(
    ("arguments", "clue"),
    [
        (["--player", "human"], "cannot be served"),
        (["--player", "bot.py"], "NAME=FILE.py"),
        (["--player", "a=missing.py"], "no file"),
        (["--allow-option", "fen"], "checkers.fen"),
        (["--tls-cert", STRANGERS], "its key"),
        (["--tls-cert", STRANGERS, "--tls-key", STRANGERS], "PEM"),
        (["--token-file", "/dev/null"], "token"),
    ],
)
def test_bad_settings(arguments, clue):
    assert clue in run("serve", "--port", 0, *arguments, code=2).stderr


def test_a_port_in_use(server):
    told = run("serve", "--port", server.address.split(":")[1], code=1).stderr
    assert told.startswith(f"Error: cannot listen on {server.address}: address already in use")
