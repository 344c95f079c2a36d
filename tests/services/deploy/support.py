"""The Compose file's services as plain processes on loopback, since no test may need Docker."""

import json
import os
import re
import socket
import socketserver
import ssl
import struct
import subprocess
import threading
from contextlib import ExitStack, closing, suppress
from functools import cache
from http.client import HTTPException, HTTPSConnection
from typing import NamedTuple

import grpc
import psutil
import trustme

from plyground_api.v1 import plyground_pb2 as wire
from plyground_api.v1 import plyground_pb2_grpc as services
from tests.support import PLYGROUND, ROOT, Service, sandbox, start, tool, wait_until, write

DEPLOY = ROOT / "services/deploy"
TOKEN = "a-token-for-tests"
CHOOSE_MOVE = "/plyground_api.v1.PlayerService/ChooseMove"

_PLAYERS = """
    import os, time
    from pathlib import Path
    import plyground

    REPLICA = os.environ["REPLICA"]
    FOLDER = Path(__file__).parent

    def quick(turn):
        time.sleep(0.02)
        return plyground.Choice(turn.board.legal_moves()[0], info={"replica": REPLICA})

    def held(turn):
        with (FOLDER / "held").open("a") as file:
            print(REPLICA, file=file)
        while REPLICA == "replica-1" and not (FOLDER / "released").exists():
            time.sleep(0.02)
        return quick(turn)

    def broken(turn):
        raise ValueError("a bug")

    def down(turn):
        raise plyground.Unavailable("my model is down", retry_after=7)

    @plyground.hookimpl
    def register_players(register):
        for player in (quick, held, broken, down):
            register(player.__name__, lambda player=player: player)
"""


@cache
def compose_file():
    """The Compose file, as Compose itself checks and reads it."""
    command = [tool("docker-compose"), "--file", DEPLOY / "compose.yaml", "config", "--format=json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stderr == ""
    return json.loads(done.stdout)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_serving(connection, path="/healthz"):
    with closing(connection), suppress(OSError):
        connection.request("GET", path)
        return connection.getresponse().status == 200
    return False


class Answer(NamedTuple):
    status: object  # a gRPC code, an HTTP status, or how the connection broke
    trailers: dict
    replica: str | None = None
    """Who gave the move, if there was one."""


class NameServer(socketserver.BaseRequestHandler):
    """Stands in for Docker's. Its messages are those of RFC 1035, section 4.1."""

    def handle(self):
        query, connection = self.request
        question = query[12 : query.index(0, 12) + 5]
        name = question[1 : 1 + question[0]].decode()
        records = []
        if question.endswith(b"\0\1\0\1"):  # it asks for an IPv4 address
            address = socket.inet_aton(self.server.addresses[name])
            records.append(struct.pack("!HHHIH4s", 0xC00C, 1, 1, 600, 4, address))
        header = query[:2] + struct.pack("!5H", 0x8180, 1, len(records), 0, 0)
        connection.sendto(header + question + b"".join(records), self.client_address)


class Deployment(ExitStack):
    """Two real replicas behind HAProxy. `changes` are replacements in its configuration."""

    def __init__(self, folder, changes=None):
        super().__init__()
        self.folder = folder
        self.replicas = {}
        self._changes = changes or {}
        self._authority = trustme.CA()
        self.addresses = {"app": "127.0.0.7"}
        self._grpc_port, self.http_port, self.port = free_port(), free_port(), free_port()

    def __enter__(self):
        try:
            write(self.folder / "token", TOKEN + "\n")
            write(self.folder / "players.py", _PLAYERS)
            self._authority.cert_pem.write_to_path(self.folder / "ca.pem")
            self.write_certificate()
            self.start_replica("replica-1", "127.0.0.2")
            self.start_replica("replica-2", "127.0.0.3")
            for replica in self.replicas.values():
                replica.wait_until_ready()
            self._start_proxy()
            self.channel = self.enter_context(self._open_channel())
        except BaseException:
            self.close()
            raise
        return self

    def start_replica(self, name, address):
        environment = compose_file()["services"][name]["environment"] | {
            "PLYGROUND_TOKEN_FILE": str(self.folder / "token"),
            "PLYGROUND_HOME": str(self.folder / "home"),
            "PLYGROUND_WORKERS": "3",  # two for calls that are held, and one for the rest
            "REPLICA": name,
        }
        command = [*PLYGROUND, "--plugin", self.folder / "players.py", "serve"]
        flags = "--host", address, "--port", self._grpc_port, "--http-port", self.http_port
        self.replicas[name] = self.enter_context(
            Service(*flags, command=command, env=environment, wait=False)
        )
        self.addresses[name] = address

    def start_app(self):
        """Run the Compose file's command, with only its addresses changed. This gives its key."""
        command = " ".join(compose_file()["services"]["app"]["command"])
        for old, new in {
            "=0.0.0.0": f"={self.addresses['app']}",
            "=8080": f"={self.http_port}",
            ":8443": f":{self.port}",
        }.items():
            assert old in command
            command = command.replace(old, new)
        environment = os.environ | {"PLYGROUND_HOME": str(self.folder / "volume")}
        with (self.folder / "app.log").open("a") as log:
            self.app = start(*command.split(), env=environment, stdout=log, stderr=log)
        self.enter_context(self.app)
        self.callback(self.app.kill)
        wait_until(lambda: is_serving(self.https(), "/play/healthz"))
        return (self.folder / "volume/web.key").read_text().strip()

    def write_certificate(self):
        """Write a new one over the old, as the README says, and return its DER."""
        certificate = self._authority.issue_cert("localhost")
        chain = certificate.cert_chain_pems[0].bytes()
        (self.folder / "tls.pem").write_bytes(chain + certificate.private_key_pem.bytes())
        return ssl.PEM_cert_to_DER_cert(chain.decode())

    def serve_in_thread(self, server):
        self.enter_context(server)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        self.callback(server.shutdown)

    def signal_proxy(self, number):
        [master] = psutil.Process(self.proxy.pid).children()
        master.send_signal(number)

    def proxy_log(self):
        return (self.folder / "proxy.log").read_text()

    def game_on(self, name):
        """The id of a game that the proxy keeps on this replica."""
        games = (f"game-{number}" for number in range(50))
        return next(game for game in games if self.over_grpc(game=game).replica == name)

    def tls(self):
        return ssl.create_default_context(cafile=self.folder / "ca.pem")

    def https(self, source="127.0.0.1"):
        return HTTPSConnection(
            "localhost", self.port, timeout=60, source_address=(source, 0), context=self.tls()
        )

    def start_grpc(self, player="quick", game=None, token=TOKEN, padding=0):
        position = wire.Position(board="tictactoe")
        request = wire.ChooseMoveRequest(
            player=player, position=position, limit=wire.Limit(seconds=60), view_json=" " * padding
        )
        stub = services.PlayerServiceStub(self.channel)
        return stub.ChooseMove.future(request, 120, list(_headers(game, token).items()))

    def over_grpc(self, *arguments, **options):
        call = self.start_grpc(*arguments, **options)
        if call.code() is not grpc.StatusCode.OK:
            return Answer(call.code(), dict(call.trailing_metadata()))
        return Answer(call.code(), {}, json.loads(call.result().info_json)["replica"])

    def over_http(self, player="quick", game=None, token=TOKEN, padding=0, source="127.0.0.1"):
        request = {"player": player, "position": {"board": "tictactoe"}, "limit": {"seconds": 60}}
        headers = _headers(game, token) | {"content-type": "application/json"}
        with closing(self.https(source)) as connection:
            connection.request("POST", CHOOSE_MOVE, json.dumps(request) + " " * padding, headers)
            try:
                response = connection.getresponse()
                body = response.read()
            except HTTPException as error:
                return Answer(repr(error), {})
        if response.status != 200:
            trailers = {name.removeprefix("trailer-"): text for name, text in response.getheaders()}
            return Answer(response.status, trailers)
        return Answer(200, {}, json.loads(json.loads(body)["infoJson"])["replica"])

    def _open_channel(self):
        credentials = grpc.ssl_channel_credentials(self._authority.cert_pem.bytes())
        options = [
            ("grpc.enable_retries", 0),
            ("grpc.enable_http_proxy", 0),
            ("grpc.ssl_target_name_override", "localhost"),
        ]
        return grpc.secure_channel(f"127.0.0.1:{self.port}", credentials, options)

    def _start_proxy(self):
        """Run it as its image does, on a read-only file system, with only its addresses changed."""
        sandbox()
        names = socketserver.UDPServer(("127.0.0.1", 0), NameServer)
        names.addresses = self.addresses
        self.serve_in_thread(names)
        hosts = "".join(f"{address} {name}\n" for name, address in self.addresses.items())

        configuration = (DEPLOY / "haproxy.cfg").read_text()
        for old, new in {
            **self._changes,
            "127.0.0.11:53\n": f"127.0.0.1:{names.server_address[1]}\n",
            ":8443 ": f"127.0.0.1:{self.port} ",
            ":50051\n": f":{self._grpc_port}\n",
            ":8080\n": f":{self.http_port}\n",
        }.items():
            assert old in configuration
            configuration = configuration.replace(old, new)
        assert not re.search(r":(8080|8443|50051)\b", configuration)

        container = [
            *("bwrap", "--die-with-parent", "--unshare-pid", "--as-pid-1", "--cap-drop", "ALL"),
            *("--ro-bind", "/", "/", "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", "/run"),
            *("--ro-bind", self.folder / "tls.pem", "/run/secrets/tls.pem"),
            *("--ro-bind", write(self.folder / "hosts", hosts), "/etc/hosts"),
            *("--ro-bind", write(self.folder / "haproxy.cfg", configuration), "/run/haproxy.cfg"),
        ]
        log = self.enter_context((self.folder / "proxy.log").open("w"))
        command = [*container, tool("haproxy"), "-W", "-db", "-f", "/run/haproxy.cfg"]
        self.proxy = self.enter_context(start(command=command, stdout=log, stderr=log))
        self.callback(self.proxy.kill)
        wait_until(lambda: self.proxy.poll() is not None or is_serving(self.https()))
        assert self.proxy.poll() is None, self.proxy_log()
        assert "config :" not in self.proxy_log()  # as its warnings about the file begin


def _headers(game, token):
    headers = {"authorization": f"Bearer {token}"}
    if game:
        headers["plyground-game"] = game
    return headers
