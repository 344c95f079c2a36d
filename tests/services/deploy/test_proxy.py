"""The committed proxy before two real replicas, called by clients that never retry."""

import signal
import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from grpc import StatusCode
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from tests.services.deploy.support import TOKEN, Deployment
from tests.support import run_json, wait_until

pytestmark = pytest.mark.slow

RETRY = "retry-on conn-failure empty-response 502"
LARGE = 250 * 1024  # nearly the largest message


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """For the tests that leave it as they found it."""
    with Deployment(tmp_path_factory.mktemp("deployment")) as deployment:
        yield deployment


@pytest.fixture
def deployment(tmp_path):
    with Deployment(tmp_path) as deployment:
        yield deployment


@contextmanager
def load(deployment, game):
    """Six callers ask without a pause, two of them in `game`. This gives all of their answers."""
    answers = []
    finished = threading.Event()

    def keep_asking(ask, game):
        while not finished.is_set():
            answers.append(ask(game=game))

    def wait_for_more():
        enough = len(answers) + 50
        wait_until(lambda: len(answers) > enough)

    with ThreadPoolExecutor(6) as threads:
        callers = [
            threads.submit(keep_asking, ask, each)
            for ask in (deployment.over_grpc, deployment.over_http)
            for each in (game, None, None)
        ]
        try:
            wait_for_more()
            yield answers
            wait_for_more()
        finally:
            finished.set()
    for caller in callers:
        caller.result()


@contextmanager
def held_calls(deployment, game):
    """A large gRPC call and a large HTTP call, which the first replica holds until the end."""
    held = deployment.folder / "held"
    held.write_text("")
    with ThreadPoolExecutor(2) as threads:
        asks = deployment.over_grpc, deployment.over_http
        calls = [threads.submit(ask, "held", game, padding=LARGE) for ask in asks]
        try:
            wait_until(lambda: held.read_text().split() == ["replica-1"] * 2)
            yield calls
        finally:
            (deployment.folder / "released").touch()


def lose_a_replica(deployment, how):
    """Signal the first replica under load. This gives the held calls' answers, and the others."""
    game = deployment.game_on("replica-1")
    with load(deployment, game) as answers, held_calls(deployment, game) as held:
        deployment.replicas["replica-1"].process.send_signal(how)
        wait_until(lambda: "replicas/replica-1 is DOWN" in deployment.proxy_log())
    return [call.result() for call in held], answers


def lost(answers):
    return {answer.status for answer in answers if answer.replica is None}


def test_a_replica_is_killed_with_no_call_lost_and_comes_back_at_another_address(deployment):
    game = deployment.game_on("replica-1")
    held, others = lose_a_replica(deployment, signal.SIGKILL)
    assert [answer.replica for answer in held] == ["replica-2"] * 2
    assert not lost(others)

    with load(deployment, game) as answers:
        deployment.start_replica("replica-1", "127.0.0.4")
        wait_until(lambda: deployment.over_grpc(game=game).replica == "replica-1")
        wait_until(lambda: deployment.over_http(game=game).replica == "replica-1")
    assert not lost(answers)


def test_a_replica_drains_with_no_call_lost(deployment):
    held, others = lose_a_replica(deployment, signal.SIGTERM)
    assert [answer.replica for answer in held] == ["replica-1"] * 2
    assert not lost(others)
    assert deployment.replicas["replica-1"].process.wait(60) == 0
    assert "UNAVAILABLE" in {call["code"] for call in deployment.replicas["replica-1"].calls()}


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM], ids=["killed", "draining"])
def test_without_the_retry_calls_are_lost(tmp_path, how):
    with Deployment(tmp_path, {RETRY: ""}) as deployment:
        held, others = lose_a_replica(deployment, how)
    assert lost(held + others) >= {StatusCode.UNAVAILABLE, 503}


def test_a_replica_that_is_not_serving_gets_no_calls_and_with_none_left_callers_hear_so(deployment):
    game = deployment.game_on("replica-1")
    with held_calls(deployment, game):
        deployment.replicas["replica-1"].process.terminate()
        wait_until(lambda: "replicas/replica-1 is DOWN" in deployment.proxy_log())
        for ask in [deployment.over_grpc, deployment.over_http] * 5:
            assert ask(game=game).replica == "replica-2"

        deployment.replicas["replica-2"].process.kill()
        assert deployment.over_grpc().status is StatusCode.UNAVAILABLE
        assert deployment.over_http().status == 503
    deployment.replicas["replica-1"].process.wait(60)
    assert {call["code"] for call in deployment.replicas["replica-1"].calls()} == {"OK"}


def test_an_http_answer_that_ends_after_its_head_is_asked_for_again(deployment):
    torn = []

    class DyingReplica(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()

        def do_POST(self):
            torn.append(self.rfile.read(int(self.headers["content-length"])))
            self.send_response(200)
            self.send_header("content-length", "50")
            self.end_headers()

    game = deployment.game_on("replica-1")
    deployment.serve_in_thread(HTTPServer(("127.0.0.4", deployment.http_port), DyingReplica))
    deployment.addresses["replica-1"] = "127.0.0.4"
    deployment.replicas["replica-1"].process.kill()

    def ask():
        assert deployment.over_http(game=game).status == 200
        return torn

    wait_until(ask)


def test_a_renewed_certificate_is_served_with_no_call_lost(deployment):
    def certificate():
        with closing(deployment.https()) as connection:
            connection.connect()
            return connection.sock.getpeercert(binary_form=True)

    game = deployment.game_on("replica-1")
    with load(deployment, game) as answers, held_calls(deployment, game) as held:
        renewed = deployment.write_certificate()
        assert certificate() != renewed
        deployment.signal_proxy(signal.SIGHUP)
        wait_until(lambda: certificate() == renewed)
    assert not lost(answers + [call.result() for call in held])


def test_a_game_stays_on_one_replica_and_other_calls_are_shared(shared):
    asks = [shared.over_grpc, shared.over_http] * 3
    for name in shared.replicas:
        game = shared.game_on(name)
        assert {ask(game=game).replica for ask in asks} == {name}
    for ask in (shared.over_grpc, shared.over_http):
        assert {ask().replica for _ in range(6)} == set(shared.replicas)


@pytest.mark.parametrize(
    ("player", "statuses", "trailer", "value"),
    [
        ("broken", [StatusCode.INTERNAL, 500], "plyground-forfeit", "crash"),
        ("down", [StatusCode.UNAVAILABLE, 503], "plyground-unavailable", "7"),
    ],
)
def test_a_players_own_failure_is_passed_on_and_not_retried(
    shared, player, statuses, trailer, value
):
    answers = shared.over_grpc(player), shared.over_http(player)
    assert [answer.status for answer in answers] == statuses
    assert all(answer.trailers[trailer].removesuffix(".0") == value for answer in answers)

    def tries():
        calls = [call for name in shared.replicas for call in shared.replicas[name].calls()]
        return sum(call.get("player") == player for call in calls)

    wait_until(lambda: tries() >= 2)
    assert tries() == 2


def test_the_token_is_required(shared):
    assert shared.over_grpc(token="wrong").status is StatusCode.UNAUTHENTICATED
    assert shared.over_http(token="wrong").status == 401


def test_one_caller_is_limited_and_another_is_not_and_hanging_up_ends_a_call(shared):
    def cancelled():
        return sum(call["code"] == "CANCELLED" for call in shared.replicas["replica-1"].calls())

    game, other_game = shared.game_on("replica-1"), shared.game_on("replica-2")
    calls = [shared.start_grpc("held", game) for _ in range(33)]
    [refused] = wait_until(lambda: [call for call in calls if call.done()])
    assert refused.code() is StatusCode.RESOURCE_EXHAUSTED
    assert "your address" in refused.details()
    assert shared.over_http(game=other_game).status == 429
    assert shared.over_http(game=other_game, source="127.0.0.5").status == 200

    for call in calls:
        call.cancel()
    wait_until(cancelled)
    wait_until(lambda: shared.over_grpc(game=game).replica == "replica-1")


def test_one_caller_may_not_take_every_connection(shared):
    with ExitStack() as connections:
        for _ in range(256):
            # With no TLS they are all made before the proxy gives up on the first.
            plain = socket.create_connection(("127.0.0.1", shared.port), 60, ("127.0.0.6", 0))
            connections.enter_context(plain)
        assert shared.over_http().status == 200
        with pytest.raises((ConnectionError, ssl.SSLEOFError)):
            shared.https("127.0.0.6").connect()


def test_reflection_answers_while_its_stream_is_open(shared):
    answered = threading.Event()

    def requests():
        yield reflection_pb2.ServerReflectionRequest(list_services="")
        answered.wait(60)

    stub = reflection_pb2_grpc.ServerReflectionStub(shared.channel)
    response = next(stub.ServerReflectionInfo(requests(), timeout=60))
    answered.set()
    assert "plyground_api.v1.PlayerService" in str(response)


def test_our_own_client_plays_each_game_on_one_replica(shared):
    address = f"localhost:{shared.port}"
    env = {"PLYGROUND_TOKEN": f"{address} {TOKEN}", "PLYGROUND_TLS_CA": shared.folder / "ca.pem"}
    players = f"minimax@grpcs://{address}", "minimax"
    assert run_json("play", *players, "--games", 4, "--seed", 1, env=env)["draws"] == 4

    def games_on(name):
        return {call["game_id"] for call in shared.replicas[name].calls() if "game_id" in call}

    wait_until(lambda: len(games_on("replica-1") | games_on("replica-2")) == 4)
    assert not games_on("replica-1") & games_on("replica-2")
