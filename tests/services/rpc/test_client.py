import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest
import trustme

from plyground_api.v1 import plyground_pb2 as wire
from tests.services.rpc.support import mock_bot, never_answer
from tests.support import (
    ROOT,
    Service,
    bot,
    run,
    run_json,
    start,
    strict_json,
    tool,
    wait_until,
    workers_of,
    write,
)

pytestmark = pytest.mark.slow

DICE = "return random.choice(turn.board.legal_moves())"
MATCH = ("--games", 60, "--seed", 1, "--move-time", 60, "--no-save", "--json")


def gated_opponent():
    """It stops a third of the way through the match, until the file `go` is there."""
    wait = "MOVES.append(1)\nwhile len(MOVES) > 60 and not os.path.exists('go'): time.sleep(0.01)"
    return bot("slow.py", f"{wait}\n{DICE}", "MOVES = []")


def calls(server):
    return server.log().count("ChooseMove")


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
def test_losing_one_of_two_replicas_costs_no_game(fate):
    with Service("--workers", 1) as one, Service("--workers", 1) as two:
        match = start("play", f"minimax@{one.address},{two.address}", gated_opponent(), *MATCH)
        wait_until(lambda: calls(one) > 20 and calls(two) > 20)
        one.process.send_signal(fate)
        write("go", "")
        remote = strict_json(match.communicate()[0])
    assert remote["games"] == run_json("play", "minimax", bot("quick.py", DICE), *MATCH)["games"]


def test_a_restart_costs_no_game():
    with Service("--workers", 1) as before:
        match = start("play", f"minimax@{before.address}", gated_opponent(), *MATCH)
        wait_until(lambda: calls(before) > 20)
    write("go", "")
    with Service("--workers", 1, "--port", before.address.split(":")[1]) as after:
        remote = strict_json(match.communicate()[0])
        assert calls(after) > 20
    assert not any(game["forfeit"] for game in remote["games"])


def test_a_restart_before_a_workers_first_connection_costs_no_game():
    with Service("--workers", 1) as before:
        gate = bot(
            "gate.py",
            "open('waiting', 'w').close()\nwhile not os.path.exists('go'): time.sleep(0.01)",
        )
        entrants = (gate, "random", f"minimax@{before.address}")
        tournament = start(
            "tournament",
            *entrants,
            "--games",
            2,
            "--workers",
            1,
            "--move-time",
            60,
            "--seed",
            1,
            "--json",
        )
        wait_until(Path("waiting").exists)
        [worker] = workers_of(tournament)
    write("go", "")
    worker.kill()  # its replacement has no connection yet
    port = int(before.address.split(":")[1])
    with socket.create_server(("127.0.0.1", port)) as wrong_end:
        wrong_end.settimeout(60)
        wrong_end.accept()[0].close()  # so its first try has certainly failed
    with Service("--workers", 1, "--port", port):
        standings = strict_json(tournament.communicate()[0])["standings"]
    assert [row["forfeits"] for row in standings] == [0, 0, 0]


def test_a_service_that_is_not_there():
    told = run("play", "human", "minimax@127.0.0.1:1", code=1).stderr
    assert "no service answers at 127.0.0.1:1" in told
    assert "plyground serve --port 1" in told


def test_the_referee_sends_all_that_a_bot_with_no_rules_needs():
    requests = []

    def choose(request, context, server):
        requests.append(request)
        return wire.ChooseMoveResponse(resigned=True, info_json="not json")

    with mock_bot(choose) as player:
        [game] = run_json("play", player, "random", "--seed", 1, "--from", "51", "--move-time", 30)[
            "games"
        ]
    assert game["reason"] == "resignation"
    assert game["forfeit"] is None
    [request] = requests
    assert request.position.moves == ["5", "1"]
    assert request.legal_moves == list("2346789")
    assert request.HasField("side")
    assert request.side == 0
    assert request.limit.seconds == 30
    assert strict_json(request.view_json)["rows"] == ["O..", ".X.", "..."]


@pytest.mark.parametrize(
    ("choose", "code"),
    [
        (lambda *_: wire.ChooseMoveResponse(move="10"), "illegal_move"),
        (lambda *_: wire.ChooseMoveResponse(), "illegal_move"),
        (lambda *_: wire.ChooseMoveResponse(resigned=False), "illegal_move"),
        (lambda *_: 1 / 0, "crash"),
        (never_answer, "timeout"),
    ],
)
def test_a_failure_never_becomes_a_move(choose, code):
    seconds = 0.5 if code == "timeout" else 60
    with mock_bot(choose) as player:
        [game] = run_json("play", player, "random", "--seed", 1, "--move-time", seconds)["games"]
    assert game["forfeit"] == code
    assert game["moves"] == []
    assert game["winner"] == 1


def test_a_server_that_goes_away_loses_only_in_a_contest():
    def leave(request, context, server):
        server.stop(0)
        time.sleep(1)

    with mock_bot(leave) as player:
        assert (
            "no result"
            in run("play", player, "random", "--seed", 1, "--move-time", 0.5, code=1).stderr
        )
    with mock_bot(leave) as player:
        match = run_json(
            "play", player, "random", "--seed", 1, "--move-time", 0.5, "--forfeit-unreachable"
        )
    assert match["games"][0]["forfeit"] == "disconnect"


def test_tokens():
    token = write("token", "right-token\r\n")
    with Service("--workers", 1, "--token-file", token) as server:
        play = ("play", f"minimax@{server.address}", "random", "--seed", 1)
        assert "wants a token" in run(*play, code=1).stderr
        assert (
            "refused the token" in run(*play, env={"PLYGROUND_TOKEN": "wrong-token"}, code=1).stderr
        )
        assert run_json(*play, env={"PLYGROUND_TOKEN": "right-token"})["wins"][1] == 0
        assert (
            "no player 'ada'"
            in run(
                "play", f"ada@{server.address}", env={"PLYGROUND_TOKEN_FILE": token}, code=2
            ).stderr
        )
        wait_until(lambda: calls(server))
        assert "-token" not in server.log()


def test_tls_on_both_ends():
    authority = trustme.CA()
    authority.cert_pem.write_to_path("ca.pem")
    trustme.CA().cert_pem.write_to_path("stranger.pem")
    for name in ("server", "client"):
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
            f"{name}.pem"
        )
    trust = {"PLYGROUND_TLS_CA": "ca.pem"}
    identity = {"PLYGROUND_TLS_CLIENT_CERT": "client.pem", "PLYGROUND_TLS_CLIENT_KEY": "client.pem"}
    tls = ("--tls-cert", "server.pem", "--tls-key", "server.pem", "--tls-client-ca", "ca.pem")
    with Service("--workers", 1, *tls) as server:
        play = ("play", f"minimax@{server.address}", "random", "--seed", 1)
        assert run_json(*play, env=trust | identity)["games"][0]["forfeit"] is None
        assert (
            "not trusted"
            in run(*play, env=identity | {"PLYGROUND_TLS_CA": "stranger.pem"}, code=1).stderr
        )
        assert "not trusted" in run("play", f"minimax@grpcs://{server.address}", code=1).stderr
        assert "PLYGROUND_TLS_CLIENT_CERT" in run(*play, env=trust, code=1).stderr
        assert "PLYGROUND_TLS_CA" in run(*play, code=1).stderr


def test_the_javascript_bot_plays_minimax(tmp_path):
    node, npm = tool("node"), tool("npm")
    folder = tmp_path / "plugins/examples/javascript"
    shutil.copytree(ROOT / "plugins/examples/javascript", folder)
    shutil.copytree(ROOT / "protos", tmp_path / "protos")
    subprocess.run([npm, "install", "--no-audit", "--no-fund"], cwd=folder, check=True)
    with Service(command=[node, folder / "bot.js", "0"]) as server:
        match = run_json("play", f"js@{server.address}", "minimax", "--games", 20, "--seed", 1)
        heard = [server.process.stdout.readline().split()[0] for _ in range(20)]
    assert heard == ["Drew" if game["winner"] is None else "Lost" for game in match["games"]]
    assert not any(game["forfeit"] for game in match["games"])
    assert match["wins"][0] == 0 < match["wins"][1]
