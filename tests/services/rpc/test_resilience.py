"""Idle peers, empty settings, lost workers and lost connections."""

import os
import socket
import threading
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import pytest
from grpc import StatusCode

from plyground import Game, Limit, PlygroundError
from plyground_services.backend.network import split_address
from plyground_services.rpc import replica
from plyground_services.rpc.client import RemotePlayer
from tests.services.rpc.support import NOT_SERVING, SERVING, Caller
from tests.services.web.support import request
from tests.support import PLYGROUND, Service, bot, wait_until, write


@pytest.fixture(scope="module")
def server():
    with Caller("--workers", 1, "--metrics-port", 0) as caller:
        yield caller


def test_idle_streams_of_every_kind_starve_nothing(server):
    release = threading.Event()

    def silence():
        release.wait()
        yield from ()

    paths = (
        "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
        "/grpc.health.v1.Health/Watch",
        "/grpc.health.v1.Health/Check",
        "/plyground_api.v1.PlayerService/ChooseMove",
    )
    idle = [server.channel.stream_stream(path)(silence()) for path in paths for _ in range(60)]
    try:
        assert server.health() == SERVING
        assert server.ask(moves=["1"]).result().move == "5"
        assert not any(call.done() for call in idle)
    finally:
        release.set()


def test_a_page_cannot_read_the_metrics_under_its_own_name(server):
    url = server.process.stdout.readline().split()[-1]
    assert request(url, "/metrics", headers={"host": "rebound.example"}).status == 403
    assert request(url, "/metrics").status == 200


BIG = """
    import os
    from plyground import hookimpl, load_board

    if os.path.exists("broken"):
        os._exit(1)

    def big(size: int = 5000):
        return load_board("tictactoe")

    @hookimpl
    def register_boards(register):
        register("big", big)
"""


@pytest.mark.slow
def test_health_tells_the_truth_when_workers_cannot_come_back():
    command = [*PLYGROUND, "--plugin", write("big.py", BIG), "serve", "--port", "0"]
    players = ("--player", f"ada={bot('ada.py', '')}", "--player", "random")
    with Caller("--workers", 1, *players, command=command, boards="tictactoe big") as server:
        assert server.ask("random", "big:size=5000").code() is StatusCode.OK
        assert server.ask("random", "big:size=5001").code() is StatusCode.INVALID_ARGUMENT

        Path("ada.py").rename("away.py")
        write("broken", "")
        server.workers()[0].kill()
        wait_until(lambda: server.health() == NOT_SERVING)
        assert server.ask("random").code() is StatusCode.UNAVAILABLE

        Path("broken").unlink()
        wait_until(lambda: server.health() == SERVING)
        assert server.ask("random").code() is StatusCode.OK
        assert server.ask("ada").code() is StatusCode.UNAVAILABLE
        Path("away.py").rename("ada.py")
        assert server.ask("ada").result().move == "1"


class Listener(ExitStack):
    """Calls `handle` on a thread for each connection to a free loopback port."""

    def __init__(self, handle):
        super().__init__()
        self._socket = self.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.address = f"127.0.0.1:{self._socket.getsockname()[1]}"
        threading.Thread(target=self._accept, args=[handle], daemon=True).start()

    def _accept(self, handle):
        with suppress(OSError):
            while True:
                connection = self.enter_context(self._socket.accept()[0])
                threading.Thread(target=handle, args=[connection], daemon=True).start()


def test_a_connection_that_falls_silent_costs_no_move(server):
    live = set()

    def pump(source, sink, connection):
        with suppress(OSError):
            while data := source.recv(65536):
                if connection in live:
                    sink.sendall(data)

    def forward(connection):
        live.add(connection)
        far = router.enter_context(socket.create_connection(split_address(server.address)))
        threading.Thread(target=pump, args=[far, connection, connection], daemon=True).start()
        pump(connection, far, connection)

    turn = Game(moves="1", seed=1).turn(Limit(seconds=60))
    with Listener(forward) as router, closing(RemotePlayer("minimax", router.address, 1)) as player:
        for _ in range(2):
            live.clear()
            assert player(turn).move == "5"


def test_a_proxy_that_refuses_is_named(monkeypatch):
    def refuse(connection):
        connection.recv(65536)
        connection.sendall(b"HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\n\r\n")

    for name in [name for name in os.environ if "proxy" in name.lower()]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(replica, "is_loopback", lambda host: False)  # loopback uses no proxy
    with Listener(refuse) as proxy, pytest.raises(PlygroundError, match=r"a proxy .*403.*no_proxy"):
        monkeypatch.setenv("grpc_proxy", f"http://{proxy.address}")
        RemotePlayer("minimax", proxy.address, 1)


def test_a_port_that_kubernetes_sets_is_not_taken_for_ours():
    names = ("PLYGROUND_PORT", "PLYGROUND_METRICS_PORT", "PLYGROUND_HTTP_PORT")
    with Service("--workers", 1, env=dict.fromkeys(names, "tcp://127.0.0.1:9")) as server:
        server.process.terminate()
        assert server.process.stdout.read() == ""
        assert server.process.wait() == 0
