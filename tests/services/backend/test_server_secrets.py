"""Certificates that are out of date, and files that are renewed under a running server."""

import os
import signal
import ssl
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

import grpc
import psutil
import pytest
import trustme

from plyground import PlygroundError, SpecError, play_game
from plyground_api.v1 import plyground_pb2 as wire
from plyground_api.v1 import plyground_pb2_grpc as services
from plyground_services.backend.config import Config
from plyground_services.backend.server_secrets import ServerSecrets
from plyground_services.rpc.client import RemotePlayer
from tests.examples import Terminal
from tests.services.rpc.support import mock_bot
from tests.services.web.support import request
from tests.support import PLYGROUND, Service, is_alive, library, wait_until, write

EXPIRED = {"not_after": datetime(2020, 1, 1, tzinfo=UTC)}
EARLY = {
    "not_before": datetime(2900, 1, 1, tzinfo=UTC),
    "not_after": datetime(2901, 1, 1, tzinfo=UTC),
}
TLS = Config(tls_cert=Path("cert.pem"), tls_key=Path("key.pem"))


@pytest.fixture(autouse=True)
def sighup():
    before = signal.getsignal(signal.SIGHUP)
    yield
    signal.signal(signal.SIGHUP, before)


@pytest.fixture
def authority(monkeypatch):
    """The one that our client trusts."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path("ca.pem")
    monkeypatch.setenv("PLYGROUND_TLS_CA", "ca.pem")
    return authority


def install(certificate):
    Path("cert.pem").write_bytes(b"".join(pem.bytes() for pem in certificate.cert_chain_pems))
    certificate.private_key_pem.write_to_path("key.pem")


def presenting(certificate):
    pair = certificate.private_key_pem.bytes(), certificate.cert_chain_pems[0].bytes()
    return grpc.ssl_server_credentials([pair])


def first_move(request, context, server):
    return wire.ChooseMoveResponse(move=request.legal_moves[0])


@pytest.mark.parametrize(
    ("issue", "cause"),
    [
        (lambda ca: trustme.CA().issue_cert("localhost"), "is not trusted"),
        (lambda ca: ca.issue_cert("localhost", **EXPIRED), "has expired"),
        (lambda ca: ca.issue_cert("localhost", **EARLY), "is not valid yet"),
        (lambda ca: ca.issue_cert("other.example"), "is for another host"),
    ],
)
def test_a_client_names_a_certificates_fault(authority, issue, cause):
    """Nothing listens on localhost's IPv6 address, which gRPC names about half of the time."""
    with mock_bot(None, presenting(issue(authority))) as player:
        address = f"localhost:{player.rpartition(':')[2]}"
        for _ in range(8):
            with pytest.raises(PlygroundError, match=f"certificate of {address} {cause}"):
                RemotePlayer("bot", address, 1, tls=True)


def test_tls_is_used_as_the_address_says(authority):
    secure = presenting(authority.issue_cert("127.0.0.1"))
    with mock_bot(first_move) as plain, mock_bot(first_move, secure) as tls:
        for player in (plain.replace("@", "@grpc://"), tls.replace("@", "@grpcs://"), tls):
            assert play_game(player, "random", seed=1).moves[0] == "1"
        with pytest.raises(PlygroundError, match="if it wants TLS, write NAME@grpcs://"):
            play_game(tls.replace("@", "@grpc://"), "random", seed=1)


@pytest.mark.parametrize("has_chain", [False, True])
@pytest.mark.parametrize(("dates", "cause"), [(EXPIRED, "has expired"), (EARLY, "not valid yet")])
def test_a_server_refuses_a_certificate_that_is_out_of_date(authority, dates, cause, has_chain):
    signer = authority.create_child_ca() if has_chain else authority
    install(signer.issue_cert("127.0.0.1", **dates))
    with pytest.raises(SpecError, match=f"cert.pem .*{cause}"):
        ServerSecrets(TLS).read()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda ca: Path("cert.pem").write_bytes(Path("cert.pem").read_bytes()[:-200]),
        lambda ca: Path("cert.pem").write_bytes(b""),
        lambda ca: Path("key.pem").unlink(),
        lambda ca: ca.issue_cert("127.0.0.1").private_key_pem.write_to_path("key.pem"),
        lambda ca: install(ca.issue_cert("127.0.0.1", **EXPIRED)),
    ],
)
def test_bad_files_leave_the_old_certificate_in_use(authority, spoil):
    def check():
        for _ in range(4):
            secrets.renew(told.append)

    told = []
    install(authority.create_child_ca().issue_cert("127.0.0.1"))
    secrets = ServerSecrets(TLS)
    secrets.read()
    before = secrets.tls
    spoil(authority)
    check()
    assert secrets.tls is before
    [line] = told
    assert line.startswith("kept the certificate as it was: ")
    install(authority.issue_cert("127.0.0.1"))
    check()
    assert secrets.tls.key_and_chain[0] == Path("key.pem").read_bytes()
    assert told[1:] == ["read the certificate again"]


def test_an_emptied_token_file_never_opens_the_server():
    secrets = ServerSecrets(Config(token_file=Path(write("token", "s3cret"))))
    secrets.read()
    write("token", "")
    for _ in range(2):
        secrets.renew(lambda line: None)
    assert secrets.token == "s3cret"


@pytest.mark.slow
def test_renewed_files_reach_every_port_and_lose_no_call(authority):
    """`0.0.0.0` is not loopback by name, so the metrics have TLS too."""
    library("uvicorn")

    def connect(ca):
        trust = grpc.ssl_channel_credentials(ca.cert_pem.bytes())
        options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
        return grpc.secure_channel(server.address, trust, options)

    def code(channel, token):
        listing = services.PlayerServiceStub(channel).ListPlayers
        metadata = [("authorization", f"Bearer {token}")]
        return listing.future(wire.ListPlayersRequest(), 60, metadata).code().name

    install(authority.issue_cert("0.0.0.0"))
    files = ("--tls-cert", "cert.pem", "--tls-key", "key.pem", "--token-file", write("t", "old"))
    ports = ("--host", "0.0.0.0", "--http-port", 0, "--metrics-port", 0)
    with Service("--workers", 1, *files, *ports) as server, connect(authority) as kept:
        metrics, http = (server.process.stdout.readline().split()[-1] for _ in range(2))
        assert code(kept, "old") == "OK"

        renewer = trustme.CA()
        install(renewer.issue_cert("0.0.0.0"))
        wait_until(lambda: code(kept, "old") != "OK" or "read the certificate" in server.log())
        assert code(kept, "old") == "OK"
        with connect(renewer) as fresh:
            assert code(fresh, "old") == "OK"
        context = ssl.create_default_context(cadata=renewer.cert_pem.bytes().decode())
        assert request(metrics, "/metrics", context=context).status == 401
        assert "status" in request(http, "/healthz", context=context).json

        server.process.send_signal(signal.SIGHUP)
        wait_until(lambda: server.log().count("read the certificate") == 2)
        write("t", "new")
        wait_until(lambda: code(kept, "new") == "OK")
        assert code(kept, "old") == "UNAUTHENTICATED"


def test_sighup_is_harmless_with_no_files():
    secrets = ServerSecrets(Config())
    secrets.read()
    signal.raise_signal(signal.SIGHUP)
    told = []
    secrets.renew(told.append)
    assert not told


@pytest.mark.slow
def test_closing_its_terminal_stops_the_server_though_sighup_alone_does_not():
    with closing(Terminal(dict(os.environ))) as terminal:
        command = f"{PLYGROUND[0]} serve --port 0 --workers 1 --serve-board tictactoe"
        command += f" --token-file {write('token', 'open-sesame')}"
        terminal.start(f"sh -c 'echo $$ > pid; exec {command}'", '"ready"')
        server = psutil.Process(int(Path("pid").read_text()))
        server.send_signal(signal.SIGHUP)
        terminal.start("", "read the token again")
    try:
        wait_until(lambda: not is_alive(server))
    finally:
        with suppress(psutil.NoSuchProcess):
            server.kill()
