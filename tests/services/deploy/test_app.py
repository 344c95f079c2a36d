"""The app for browsers, run with the Compose file's command behind the committed proxy."""

import select
import threading
from contextlib import ExitStack, closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.services.deploy.support import Deployment
from tests.services.web.app.support import FRIEND, YOU, begin, click, moves
from tests.services.web.support import request
from tests.support import wait_until

pytestmark = pytest.mark.slow

IDLE_SECONDS = 8
FILES_OF_A_PAGE = 60
UPGRADE = {
    "connection": "upgrade",
    "upgrade": "websocket",
    "sec-websocket-version": "13",
    "sec-websocket-key": "A" * 22 + "==",
}


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    """It gives up on a quiet connection much sooner than the real one, unless that is a tunnel."""
    sooner = {
        "timeout client 60s": f"timeout client {IDLE_SECONDS}s",
        "timeout server 20m": f"timeout server {IDLE_SECONDS}s",
    }
    with Deployment(tmp_path_factory.mktemp("deployment"), sooner) as deployment:
        deployment.url = f"https://localhost:{deployment.port}"
        yield deployment


@pytest.fixture
def key(proxy):
    yield proxy.start_app()
    stop_app(proxy)


@pytest.fixture
def visit(browser):
    with ExitStack() as contexts:

        def visit(url):
            page = contexts.enter_context(browser.new_context(ignore_https_errors=True)).new_page()
            page.set_default_timeout(120_000)
            page.goto(url)
            return page

        yield visit


def stop_app(proxy):
    proxy.app.terminate()
    assert proxy.app.wait(60) == 0


def call(proxy, key, path, body=None):
    headers = {"authorization": f"Bearer {key}", "origin": proxy.url}
    return request(proxy.url, f"/play/api{path}", body, headers=headers, context=proxy.tls())


def new_game(proxy, key):
    return call(proxy, key, "/games", {"board": "tictactoe", "seats": [YOU, FRIEND]}).json["game"]


def test_two_friends_play_across_a_restart_and_no_log_has_a_secret(proxy, key, visit):
    host = begin(visit(f"{proxy.url}/play#key={key}"), "Tic-tac-toe", "friend")
    invitation = host.get_by_label("Send this link").input_value()
    assert invitation.startswith(f"{proxy.url}/play/#/join/")
    friend = visit(invitation)
    friend.get_by_label("Your name").fill("Bo")
    friend.get_by_role("button", name="Join").click()
    host.locator(".player", has_text="Bo").wait_for()
    click(host, "0,0")
    moves(friend, 1)

    sockets = []
    host.on("websocket", sockets.append)
    host.wait_for_timeout(1500 * IDLE_SECONDS)
    click(friend, "1,1")
    assert moves(host, 2) == ["1", "5"]
    assert sockets == []

    stop_app(proxy)
    friend.get_by_text("The connection is lost").wait_for()
    assert proxy.over_grpc().replica and proxy.over_http().replica
    assert proxy.start_app() == key
    click(host, "0,1")
    assert moves(friend, 3) == ["1", "5", "2"]

    logs = proxy.proxy_log() + (proxy.folder / "app.log").read_text()
    assert f"{proxy.url}/play/\n" in logs
    secrets = key, invitation.rpartition("/")[2], host.url.rpartition("/")[2]
    assert [secret for secret in secrets if secret in logs] == []


def test_it_asks_for_its_key_and_has_only_its_own_path(proxy, key):
    assert call(proxy, key, "/scores").status == 200
    assert call(proxy, "wrong", "/scores").status == 403
    for path in ("/", "/api/scores", "/playing/"):
        answer = request(proxy.url, path, context=proxy.tls())
        assert answer.status >= 400
        assert answer.getheader("content-security-policy") is None  # so a replica answered


def test_a_class_behind_one_address_meets_no_limit_and_can_still_call_the_service(proxy, key):
    address = f"/play/api/games/{new_game(proxy, key)}/live"
    with ExitStack() as opened:
        for _ in range(2 * 30):
            tab = opened.enter_context(closing(proxy.https()))
            tab.request("GET", address, headers=UPGRADE)
            assert opened.enter_context(tab.getresponse()).status == 101
        browsers = [opened.enter_context(closing(proxy.https())) for _ in range(6 * 30)]
        for connection in browsers:
            connection.request("GET", "/play/main.js")
        for _ in range(FILES_OF_A_PAGE // 6):
            for connection in browsers:
                response = connection.getresponse()
                assert (response.status, bool(response.read())) == (200, True)
                connection.request("GET", "/play/main.js")
        assert proxy.over_http().status == 200


@pytest.fixture
def stand_in(proxy):
    """In the app's place, a server that drops one kind of POST, and waits on another."""
    posts, hung_up = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            self.send_response(200)
            self.send_header("content-length", "0")
            self.end_headers()

        def do_POST(self):
            posts.append(self.rfile.read(int(self.headers["content-length"])))
            if self.path.endswith("search"):
                select.select([self.connection], [], [])
                hung_up.set()
            self.close_connection = True

    with ThreadingHTTPServer((proxy.addresses["app"], proxy.http_port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield posts, hung_up
        server.shutdown()


def test_a_post_that_is_lost_is_sent_again_by_neither_the_proxy_nor_the_browser(
    proxy, stand_in, visit
):
    posts, _ = stand_in
    page = visit(f"{proxy.url}/play/")
    lose = "fetch('move', {method: 'POST', body: '5'}).then(answer => answer.status, String)"
    assert (page.evaluate(lose), posts) == (503, [b"5"])


def test_a_request_that_a_browser_gives_up_is_ended_at_the_app(proxy, stand_in, visit):
    posts, hung_up = stand_in
    page = visit(f"{proxy.url}/play/")
    page.evaluate("""() => {
        window.search = new AbortController();
        fetch("search", {method: "POST", body: "5", signal: search.signal}).catch(() => {});
    }""")
    wait_until(lambda: posts)
    page.evaluate("search.abort()")
    assert hung_up.wait(30)
