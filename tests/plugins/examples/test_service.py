import math
import runpy
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.error import HTTPError

import pytest

from plyground import Unavailable
from tests.support import ROOT, run, start, strict_json

FOLDER = ROOT / "plugins/examples/service"
BOT = FOLDER / "bot.py"
KEY = "open-sesame"


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    monkeypatch.setenv("MOVES_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def ask_at(port, monkeypatch, timeout=60):
    monkeypatch.setenv("MOVES_URL", f"http://127.0.0.1:{port}/move")
    return runpy.run_path(str(BOT))["ask"]({}, timeout)


def ask_for_a_status(status, headers, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        ask_at(server.server_port, monkeypatch)


@pytest.mark.parametrize(
    ("status", "headers", "clue", "wait"),
    [
        (429, {"Retry-After": "7"}, "429", 7),
        (429, {"Retry-After": "Fri, 31 Dec 1999 23:59:59 GMT"}, "429", 0),
        (503, {"Retry-After": "2"}, "503", 2),
        (500, {}, "500", 0),
        (401, {}, "MOVES_API_KEY", math.inf),
    ],
)
def test_the_services_failures_are_unavailable(status, headers, clue, wait, monkeypatch):
    with pytest.raises(Unavailable, match=clue) as raised:
        ask_for_a_status(status, headers, monkeypatch)
    assert raised.value.retry_after == wait


def test_a_bad_request_is_the_bots_own_fault(monkeypatch):
    with pytest.raises(HTTPError, match="400"):
        ask_for_a_status(400, {}, monkeypatch)


@pytest.mark.parametrize("listens", [False, True])
def test_a_dead_or_silent_service_is_unavailable(listens, monkeypatch):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listens:
            ours.listen()
        with pytest.raises(Unavailable, match="did not answer"):
            ask_at(ours.getsockname()[1], monkeypatch, timeout=0.05)


@pytest.mark.parametrize("command", ["play", "tournament"])
def test_with_no_key_it_stops_before_any_game(command, monkeypatch):
    monkeypatch.delenv("MOVES_API_KEY")
    done = run(command, BOT, "random", "--games", 2, "--seed", 1, code=1)
    assert "set MOVES_API_KEY" in done.stderr
    assert done.stdout == ""


@pytest.mark.slow
def test_it_forfeits_nothing_to_a_service_that_fails_and_limits_its_rate(monkeypatch):
    with start(FOLDER / "mock.py", 0, command=[sys.executable]) as mock:
        monkeypatch.setenv("MOVES_URL", mock.stdout.readline().split()[-1])
        match = ("play", f"paid={BOT}", "random", "--games", 3, "--seed", 1)
        done = run(*match, "--json", "--verbose")
        monkeypatch.setenv("MOVES_API_KEY", "a-wrong-key")
        refused = run(*match, code=1)
        mock.kill()
        heard = mock.stderr.read()

    result = strict_json(done.stdout)
    assert [game["forfeit"] for game in result["games"]] == [None] * 3
    for failure in ('" 503', '" 429', "hanging up"):
        assert failure in heard
    # The mock charges 10 tokens and one for each empty square. Side 0 makes the even plies.
    tokens = sum(
        19 - ply for game in result["games"] for ply in range(game["first"], len(game["moves"]), 2)
    )
    assert result["totals"]["paid"] == {"tokens": tokens, "cost": pytest.approx(tokens / 10_000)}
    assert "the service chose" in done.stderr
    assert "refused MOVES_API_KEY" in refused.stderr
    assert "a-wrong-key" not in refused.text
