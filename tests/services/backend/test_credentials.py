"""Where a token may go, and what a server needs beyond loopback.

`0.0.0.0` stands for another machine: it is not loopback by name, yet a call to it stays here.
"""

import os
import socket
import ssl
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
import trustme

from plyground import Game, SpecError
from plyground_api.v1 import plyground_pb2 as wire
from plyground_services.backend import credentials
from plyground_services.backend.config import Config
from plyground_services.backend.network import is_loopback
from plyground_services.commands.serving import require_protection
from plyground_services.rpc.client import RemotePlayer
from plyground_services.rpc.replica import Replica
from tests.services.rpc.support import mock_bot
from tests.services.web.support import request
from tests.support import Service, run, run_json, tool, write


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    for name in [name for name in os.environ if "proxy" in name.lower()]:
        monkeypatch.delenv(name)


@pytest.fixture
def heard():
    return []


@pytest.fixture
def port(heard):
    """Of a server that notes each call's token."""

    def choose(request, context, server):
        heard.append(dict(context.invocation_metadata()).get("authorization"))
        return wire.ChooseMoveResponse(move=request.legal_moves[0])

    with mock_bot(choose) as player:
        yield player.rpartition(":")[2]


def ask(address, **options):
    with closing(RemotePlayer("bot", address, 60, **options)) as player:
        return player(Game(seed=1).turn()).move


def test_what_counts_as_loopback():
    here = "localhost LocalHost 127.0.0.1 127.200.0.9 ::1 0:0::1 ::ffff:127.0.0.1 ::ffff:7f00:1"
    elsewhere = (
        "localhost.evil.example localhost. a.localhost 127.0.0.1.nip.io 127.0.0.1. 0.0.0.0 :: "
        "::ffff:10.0.0.1 ::ffff:0.0.0.0 ::127.0.0.1 64:ff9b::7f00:1 2002:7f00:1:: 0127.0.0.1 "
        "127.1 128.0.0.1"
    )
    hosts = [*here.split(), *elsewhere.split(), ""]
    assert [host for host in hosts if is_loopback(host)] == here.split()


@pytest.mark.parametrize("insecure", ["", "1"])
def test_a_token_with_no_address_goes_to_loopback_alone(port, heard, monkeypatch, insecure):
    monkeypatch.setenv("PLYGROUND_TOKEN", "s3cret")
    monkeypatch.setenv("PLYGROUND_INSECURE", insecure)
    ask(f"127.0.0.1:{port}")
    ask(f"0.0.0.0:{port}")
    assert heard == ["Bearer s3cret", None]


def test_a_tied_token_needs_tls_beyond_loopback(port, heard, monkeypatch):
    monkeypatch.setenv("PLYGROUND_TOKEN", f"0.0.0.0:{port} s3cret")
    for no in ("", "0", "false"):
        monkeypatch.setenv("PLYGROUND_INSECURE", no)
        with pytest.raises(SpecError, match=r"grpcs://0\.0\.0\.0:.*--insecure"):
            ask(f"127.0.0.1:{port},0.0.0.0:{port}")
    assert not heard
    run("play", f"bot@0.0.0.0:{port}", "random", "--seed", 1, "--insecure")
    assert set(heard) == {"Bearer s3cret"}


@pytest.mark.slow
def test_no_contestant_loses_for_our_own_settings(port):
    tied = {"PLYGROUND_TOKEN": f"0.0.0.0:{port} s3cret"}
    contest = ("play", f"bot@0.0.0.0:{port}", "random", "--seed", 1, "--forfeit-unreachable")
    assert "unencrypted" in run(*contest, env=tied, code=2).stderr


@pytest.mark.parametrize(
    ("settings", "has_token", "missing"),
    [
        ({"host": "::1"}, False, None),
        ({"host": "0.0.0.0", "insecure": True}, False, None),
        ({"host": "0.0.0.0", "tls_cert": "c"}, True, None),
        ({"host": "0.0.0.0", "tls_cert": "c", "tls_client_ca": "ca"}, False, None),
        ({"host": "0.0.0.0"}, True, "needs TLS"),
        ({"host": "::", "tls_cert": "c"}, False, "needs a token"),
        ({"host": "localhost.evil.example"}, False, "TLS .* and a token"),
    ],
)
def test_what_a_server_needs(settings, has_token, missing):
    if missing:
        with pytest.raises(SpecError, match=missing):
            require_protection(Config(**settings), has_token=has_token)
    else:
        require_protection(Config(**settings), has_token=has_token)


@pytest.mark.slow
def test_an_open_server_is_refused_unless_it_is_asked_for():
    open_ = ("--host", "0.0.0.0", "--workers", 1)
    assert "--insecure" in run("serve", "--port", 0, *open_, code=2).stderr
    with Service(*open_, env={"PLYGROUND_INSECURE": "1"}) as server:
        assert run_json("play", f"minimax@{server.address}", "random", "--seed", 1)["wins"][1] == 0


@pytest.mark.slow
def test_beyond_loopback_the_calls_and_the_metrics_have_tls_and_the_token():
    authority, context = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(context)
    authority.cert_pem.write_to_path("ca.pem")
    authority.issue_cert("0.0.0.0").private_key_and_cert_chain_pem.write_to_path("server.pem")
    tls = ("--tls-cert", "server.pem", "--tls-key", "server.pem")
    bare = {"PLYGROUND_TOKEN": "s3cret", "PLYGROUND_TLS_CA": "ca.pem"}
    with Service(
        "--host", "0.0.0.0", "--workers", 1, "--metrics-port", 0, *tls, env=bare
    ) as server:
        play = ("play", f"minimax@grpcs://{server.address}", "random", "--seed", 1)
        assert f"'{server.address} TOKEN'" in run(*play, env=bare, code=1).stderr
        run(*play, env=bare | {"PLYGROUND_TOKEN": f"{server.address} s3cret"})

        url = server.process.stdout.readline().split()[-1]
        assert url.startswith("https://")
        port = int(url.removesuffix("/metrics").rpartition(":")[2])
        with socket.create_connection(("127.0.0.1", port)):  # a silent peer holds nobody up
            assert request(url, "/metrics", context=context).status == 401
        with pytest.raises(OSError):
            request(url, "/metrics")
        known = {"authorization": "Bearer s3cret"}
        assert b"plyground_calls" in request(url, "/metrics", headers=known, context=context).data
        assert "Traceback" not in server.log()


@pytest.mark.parametrize("name", ["TOKEN", "TOKEN_FILE", "TLS_CERT", "TLS_CLIENT_CA", "PLAYER"])
def test_an_empty_variable_never_opens_the_server(name):
    assert (
        f"PLYGROUND_{name}"
        in run("serve", "--port", 0, env={f"PLYGROUND_{name}": ""}, code=2).stderr
    )


@pytest.mark.parametrize(
    ("key", "usable"),
    [
        ("ed25519", False),
        ("ec -pkeyopt ec_paramgen_curve:P-521", False),
        ("ec -pkeyopt ec_paramgen_curve:P-384", True),
        ("rsa:2048", True),
    ],
)
def test_a_certificate_that_grpc_cannot_use_is_refused(key, usable):
    make = f"req -x509 -newkey {key} -nodes -keyout key.pem -out cert.pem -subj /CN=localhost"
    subprocess.run([tool("openssl"), *make.split()], check=True, capture_output=True)
    if usable:
        credentials.require_usable_key(Path("cert.pem"))  # it raises if the key is unusable
    else:
        told = run("serve", "--port", 0, "--tls-cert", "cert.pem", "--tls-key", "key.pem", code=2)
        assert "RSA, ECDSA on P-256" in told.stderr


def test_a_token_goes_only_to_its_own_address(monkeypatch):
    monkeypatch.setenv("PLYGROUND_TOKEN_FILE", write("tokens", "127.0.0.1:1 one\r\n[::1]:2 two\n"))
    sent = {}
    for address in ("127.0.0.1:1", "[::1]:2", "127.0.0.1:2"):
        with closing(Replica(address, tls=False)) as each:
            sent[address] = dict(each.metadata).get("authorization")
    assert list(sent.values()) == ["Bearer one", "Bearer two", None]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_token_file_may_be_saved_as_any_editor_or_shell_does(encoding):
    Path("token").write_bytes("s3cret\r\n".encode(encoding))
    assert credentials.server_token(Path("token")) == "s3cret"
