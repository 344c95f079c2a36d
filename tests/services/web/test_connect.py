"""The calls over HTTP."""

import gzip
import json
import shutil
import socket
import ssl
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
import trustme

from plyground_api.v1 import plyground_pb2 as wire
from tests.services.web.support import request
from tests.support import ROOT, Service, bot, library, run, tool, wait_until, write

CHOOSE = "/plyground_api.v1.PlayerService/ChooseMove"
ANALYSIS = "/plyground_api.v1.AnalysisService/"
MOVE = {"player": "minimax", "position": {"board": "tictactoe", "moves": ["1"]}}
MOVE_JSON = json.dumps(MOVE).encode()
FRIEND = "https://friend.example"


class Http(Service):
    def __init__(self, *arguments, **options):
        library("uvicorn")
        super().__init__("--workers", 1, "--http-port", 0, *arguments, **options)
        self.url = next(line for line in self.process.stdout if "HTTP" in line).split()[-1]
        self.port = int(self.url.rpartition(":")[2])

    def __call__(self, path, body=None, **options):
        return request(self.url, path, body, **options)


@pytest.fixture(scope="module")
def server():
    with Http("--allow-origin", f"{FRIEND}:443/", boards="tictactoe checkers mnk") as started:
        yield started


def test_json_binary_and_gzip_all_get_the_move(server):
    assert server(CHOOSE, MOVE).json["move"] == "5"
    binary = wire.ChooseMoveRequest(**MOVE).SerializeToString()
    answer = server(CHOOSE, binary, headers={"content-type": "application/proto"})
    assert wire.ChooseMoveResponse.FromString(answer.data).move == "5"
    packed = gzip.compress(json.dumps(MOVE | {"fromTheFuture": 1}).encode())
    assert server(CHOOSE, packed, headers={"content-encoding": "gzip"}).json["move"] == "5"
    offering = {"connection": "Upgrade, HTTP2-Settings", "upgrade": "h2c", "http2-settings": ""}
    assert server(CHOOSE, MOVE, headers=offering).json["move"] == "5"
    assert server("/healthz").json == {"status": "SERVING"}


@pytest.mark.parametrize(
    ("slip", "advice"),
    [
        ({"moves": ["5"]}, '"position": {"moves": ...}'),
        ({"board": "mnk"}, '"position": {"board": ...}'),
        ({"Seconds": 1}, '"limit": {"seconds": ...}'),
        ({"gameID": "g"}, '"gameId"'),
        ({"randomseed": True}, '"randomSeed"'),
        ({"position": {"board": "tictactoe", "Moves": ["5"]}}, '"moves"'),
    ],
)
def test_a_key_that_is_misplaced_or_misspelt_is_refused_with_the_way_out(server, slip, advice):
    answer = server(CHOOSE, MOVE | slip)
    assert answer.status == 400
    assert answer.json["message"].endswith(f"write {advice}")


def test_a_key_may_be_spelt_as_in_the_proto_or_be_new(server):
    asked = MOVE | {"game_id": "g", "limit": {"nodes": 5}, "future": {"moves": []}}
    assert server(CHOOSE, asked).json["move"] == "5"


@pytest.mark.slow
def test_a_client_that_is_aimed_at_the_http_port_is_told_so(server):
    told = run("play", f"random@127.0.0.1:{server.port}", "random", code=1)
    assert "its HTTP port" in told.stderr


def test_no_seed_is_seed_0_and_a_random_seed_gives_variety(server):
    ask = {"player": "random", "position": {"board": "tictactoe"}}
    assert server(CHOOSE, ask).json == server(CHOOSE, ask | {"seed": "0"}).json
    varied = [server(CHOOSE, ask | {"randomSeed": True}).json for _ in range(20)]
    assert len({each["move"] for each in varied}) > 1
    assert server(CHOOSE, ask | {"seed": varied[0]["seed"]}).json["move"] == varied[0]["move"]


def test_analyse_scores_every_move_proven_or_not(server):
    found = server(
        ANALYSIS + "Analyse", {"position": MOVE["position"], "limit": {"seconds": 30}}
    ).json
    assert found["bestMoves"] == ["5"]
    assert found["value"] == "VALUE_DRAW"
    assert found["score"] == 0
    assert [each["score"] for each in found["moves"]] == [-1, -1, -1, 0, -1, -1, -1, -1]
    asked = {"position": {"board": "checkers"}, "limit": {"seconds": 0.05}}
    moves = server(ANALYSIS + "Analyse", asked).json["moves"]
    assert [each["value"] for each in moves] == ["VALUE_UNKNOWN"] * 7
    assert all(abs(each["score"]) < 1 for each in moves)


def test_describe_gives_an_app_all_that_it_draws_and_clicks(server):
    def describe(board, moves):
        return server(ANALYSIS + "Describe", {"position": {"board": board, "moves": [moves]}}).json

    won = describe("tictactoe", "14253")
    assert won["diagram"]["winningCells"] == [{"row": 0, "column": c} for c in range(3)]
    assert won["diagram"]["rows"] == ["XXX", "OO.", "..."]
    assert won["moves"] == []
    jump = describe("checkers", "11-15 22-18")
    cells = [{"row": 3, "column": 4}, {"row": 5, "column": 2}]
    assert jump["moves"] == [{"move": "15x22", "name": "15x22", "cells": cells}]
    assert jump["diagram"]["sides"] == ["Black", "White"]


def test_the_listing_has_options_and_levels(server):
    listed = server("/plyground_api.v1.PlayerService/ListPlayers", {}).json
    assert {p["name"]: p["levels"] for p in listed["players"]}["minimax"] == list(range(1, 11))
    checkers, mnk, _ = listed["boardInfos"]
    assert "English checkers" in checkers["help"]
    assert not checkers["options"][0]["settable"]
    assert mnk["options"][0] == {
        "name": "width",
        "type": "int",
        "defaultValue": "4",
        "choices": [],
        "settable": True,
    }


@pytest.mark.parametrize(
    ("body", "headers", "status", "code"),
    [
        (MOVE | {"player": "nobody"}, {}, 404, "not_found"),
        (MOVE | {"position": {"board": "gomoku"}}, {}, 404, "not_found"),
        (MOVE | {"player": "program:run=true"}, {}, 404, "not_found"),
        (MOVE | {"player": "minimax:threads=9"}, {}, 400, "invalid_argument"),
        (
            MOVE | {"position": {"board": "tictactoe", "moves": ["14253"]}},
            {},
            400,
            "failed_precondition",
        ),
        (MOVE | {"position": 5}, {}, 400, "invalid_argument"),
        (MOVE | {"player": "\ud800"}, {}, 400, "invalid_argument"),
        (b"[1]", {}, 400, "invalid_argument"),
        (b"\xff{", {}, 400, "invalid_argument"),
        (b"[" * 100_000, {}, 400, "invalid_argument"),
        (b" " * 300_000, {}, 429, "resource_exhausted"),
        (gzip.compress(b" " * 10**7), {"content-encoding": "gzip"}, 429, "resource_exhausted"),
        (gzip.compress(MOVE_JSON)[:-8], {"content-encoding": "gzip"}, 400, "invalid_argument"),
        (gzip.compress(MOVE_JSON)[:-1], {"content-encoding": "gzip"}, 400, "invalid_argument"),
        (gzip.compress(MOVE_JSON) + b"x", {"content-encoding": "gzip"}, 400, "invalid_argument"),
        (MOVE_JSON, {"content-encoding": "gzip"}, 400, "invalid_argument"),
        (MOVE, {"content-encoding": "br"}, 501, "unimplemented"),
        (MOVE, {"content-type": "text/plain"}, 415, "invalid_argument"),
        (MOVE, {"connect-protocol-version": "2"}, 400, "invalid_argument"),
        (MOVE, {"connect-timeout-ms": "soon"}, 400, "invalid_argument"),
        (MOVE, {"connect-timeout-ms": "0"}, 504, "deadline_exceeded"),
        (MOVE, {"origin": "https://stranger.example"}, 403, "permission_denied"),
        (MOVE, {"origin": "null"}, 403, "permission_denied"),
        (MOVE, {"host": "rebound.example"}, 403, "permission_denied"),
        (MOVE, {"sec-fetch-site": "cross-site"}, 403, "permission_denied"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_errors_are_as_the_connect_protocol_has_them(server, body, headers, status, code):
    answer = server(CHOOSE, body, headers=headers)
    assert answer.status == status
    assert answer.json["code"] == code
    assert status == 403 or answer.getheader("x-request-id")


def test_an_allowed_origin_passes_the_browsers_checks(server):
    asking = {
        "access-control-request-method": "POST",
        "access-control-request-headers": "authorization",
    }
    for method, body, more in (("OPTIONS", None, asking), ("POST", MOVE, {})):
        answer = server(CHOOSE, body, method=method, headers={"origin": FRIEND} | more)
        assert answer.status == 200
        assert answer.getheader("access-control-allow-origin") == FRIEND
    refused = run("serve", "--port", 0, "--http-port", 0, "--allow-origin", "*", code=2)
    assert "no wildcard" in refused.stderr


def is_closed(connection):
    try:
        return connection.recv(1) == b""
    except ConnectionError:
        return True


def test_an_endless_head_is_cut_off(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        with suppress(ConnectionError):
            connection.sendall(b"GET /healthz HTTP/1.1\r\nx: " + b"x" * 100_000)
        assert is_closed(connection)


HEALTH = b"GET /healthz HTTP/1.1\r\n"


@pytest.mark.parametrize("packet", [1000, 30_000, 100_000])
@pytest.mark.parametrize(
    ("head", "answers"),
    [
        (HEALTH + b"x: " + b"x" * 32_000, 1),
        (HEALTH + b"x: " + b"x" * 40_000, 0),
        (HEALTH + b"x: " + b" " * 40_000 + b"x", 0),
        (HEALTH + b"x: x\r\n" * 7000 + b"x: x", 0),
        (b"GET /healthz?" + b"x" * 40_000 + b" HTTP/1.1", 0),
    ],
    ids=["within", "value", "spaces", "many", "path"],
)
def test_a_long_head_is_refused_however_it_is_split(server, head, answers, packet):
    """Each is the second request of its connection."""
    data = HEALTH + b"\r\n" + head + b"\r\nconnection: close\r\n\r\n"
    heard = b""
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(ConnectionError):
            for start in range(0, len(data), packet):
                connection.sendall(data[start : start + packet])
            while more := connection.recv(65536):
                heard += more
    assert heard.count(b"connection: close") == answers


def test_http2_is_told_to_use_http1(server):
    script = f"""
        const session = require("node:http2").connect("{server.url}");
        session.on("goaway", (code) => console.log(code)).on("error", () => {{}});
    """
    told = run("-e", script, command=[tool("node")]).stdout
    assert told.split() == ["13"]  # HTTP_1_1_REQUIRED, in RFC 9113


def test_slow_requests_are_cut_off_and_idle_connections_make_way():
    impatient = (
        "from plyground_services.web import server; server.REQUEST_SECONDS = 0.1;"
        "server.MAX_WAITING = 20; from plyground.__main__ import main; main()"
    )
    command = [sys.executable, "-c", impatient, "serve", "--port", "0"]
    with Http(command=command) as server, ExitStack() as stack:

        def connect():
            return stack.enter_context(socket.create_connection(("127.0.0.1", server.port), 60))

        head = "content-type: application/json\r\ncontent-length: 9"
        for start in (
            b"POST /",
            f"POST {CHOOSE} HTTP/1.1\r\n{head}\r\n\r\n{{".encode(),
        ):
            slow = connect()
            slow.sendall(start)
            assert is_closed(slow)
        idle = [connect() for _ in range(30)]
        assert server(CHOOSE, MOVE).json["move"] == "5"
        assert is_closed(idle[0])


def test_the_token_tls_hanging_up_and_draining_apply_to_http_too():
    authority, context = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(context)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path("server.pem")
    slow = bot(
        "slow.py",
        "open('thinking', 'w').close()\n"
        "while turn.seed and not os.path.exists('go'): time.sleep(0.01)",
    )
    flags = ("--tls-cert", "server.pem", "--tls-key", "server.pem", "--player", f"slow={slow}")
    with Http(*flags, "--metrics-port", 0, env={"PLYGROUND_TOKEN": "secret"}) as server:
        ask = MOVE | {"player": "slow"}
        known = {"headers": {"authorization": "Bearer secret"}, "context": context}
        assert server(CHOOSE, ask, context=context).json["code"] == "unauthenticated"

        def thinking():
            Path("thinking").unlink(missing_ok=True)
            call = server(CHOOSE, ask | {"seed": 1, "limit": {"seconds": 60}}, wait=False, **known)
            wait_until(Path("thinking").exists)
            return call

        thinking().close()
        assert server(CHOOSE, ask, **known).json["move"] == "2"
        wait_until(lambda: "CANCELLED" in server.log())
        call = thinking()
        server.process.terminate()
        wait_until(lambda: server("/healthz", context=context).status == 503)
        assert server(CHOOSE, ask, **known).json["code"] == "unavailable"
        write("go", "")
        assert json.load(call.getresponse())["move"] == "2"
        assert server.process.wait(60) == 0


CLIENT = """
    import { createClient, ConnectError, Code } from "@connectrpc/connect";
    import { createConnectTransport } from "@connectrpc/connect-web";
    import { PlayerService } from "./gen/plyground_api/v1/plyground_pb.js";

    for (const useBinaryFormat of [false, true]) {
      const transport = createConnectTransport({ baseUrl: process.argv[2], useBinaryFormat });
      const client = createClient(PlayerService, transport);
      const position = { board: "tictactoe", moves: ["1"] };
      const ask = (player) => client.chooseMove({ player, position }, { timeoutMs: 60000 });
      const error = await ask("nobody").catch(ConnectError.from);
      console.log((await ask("minimax")).choice.value, Code[error.code]);
    }
"""


@pytest.mark.install
def test_a_client_that_connect_generates_works(server):
    node, npm = tool("node"), tool("npm")
    write("package.json", '{"type": "module"}')
    packages = ["@connectrpc/connect@2", "@connectrpc/connect-web@2", "@bufbuild/protoc-gen-es@2"]
    subprocess.run([npm, "install", "--no-audit", "--no-fund", *packages], check=True)
    shutil.copytree(ROOT / "protos", "protos")
    Path("gen").mkdir()
    plugin = ["--plugin=node_modules/.bin/protoc-gen-es", "--es_out=target=js:gen"]
    run(
        "-m",
        "grpc_tools.protoc",
        "-Iprotos",
        *plugin,
        "protos/plyground_api/v1/plyground.proto",
        command=[sys.executable],
    )
    told = run(write("client.js", CLIENT), server.url, command=[node]).stdout
    assert told.splitlines() == ["5 NotFound"] * 2
