"""Where the app is found, and how its files are served."""

import pytest

from plyground import SpecError
from plyground_services.backend.config import Config
from plyground_services.web.origins import allowed_sites
from tests.services.web.app.support import FRIEND, YOU, begin, start
from tests.services.web.support import App, request
from tests.support import write

TYPES = {
    "/": "text/html",
    "/main.js": "text/javascript",
    "/board.js": "text/javascript",
    "/app.css": "text/css",
    "/icon.svg": "image/svg+xml",
}


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """It has a path, and its Python calls every file plain text, as Windows' registry can."""
    home = tmp_path_factory.mktemp("home")
    registry = """
        import mimetypes
        for suffix in (".html", ".js", ".css", ".svg"):
            mimetypes.add_type("text/plain", suffix)
    """
    plugins = [write(home / "windows.py", registry)]
    site = "HTTPS://Games.example:443/Class/play/"
    with App("--allow-host", site, home=home, plugins=plugins) as started:
        yield started


def test_each_file_has_its_type_whatever_python_guesses(app):
    for path, expected in TYPES.items():
        assert request(app.url, path).getheader("content-type").partition(";")[0] == expected


def test_the_public_address_is_printed_after_the_local_one(app):
    assert app.process.stdout.readline() == f"https://games.example/Class/play/#key={app.key}\n"


@pytest.mark.parametrize("path", ["", "/Class/play"], ids=["stripped", "passed on"])
@pytest.mark.parametrize("host", ["games.example", "127.0.0.1"], ids=["kept", "rewritten"])
def test_it_works_whatever_a_proxy_does_to_the_path_and_the_host(app, path, host):
    def key_check(origin):
        headers = {"host": host, "origin": origin, "authorization": f"Bearer {app.key}"}
        return request(app.url, f"{path}/api/key", headers=headers).status

    assert key_check("https://games.example") == 200
    assert key_check("https://games.example:8443") == key_check("https://other.example") == 403
    for name in TYPES:
        assert request(app.url, path + name, headers={"host": host}).status == 200


def test_the_path_gets_its_final_slash(app):
    assert request(app.url, "/Class/play").getheader("location") == "/Class/play/"
    assert request(app.url, "/Class/playing").status == 404


@pytest.mark.parametrize(
    ("given", "address"),
    [
        ("lab", "http://lab:8642"),
        ("lab:80/play", "http://lab:80/play"),
        ("http://lab:80/", "http://lab"),
        ("https://[::1]:8443/~ada/play/", "https://[::1]:8443/~ada/play"),
    ],
)
def test_the_address_of_an_allowed_host(given, address):
    [site] = allowed_sites(Config(allow_host=[given]))
    assert site.address(8642) == address


@pytest.mark.parametrize(
    "given", ["", "*", "ftp://lab", "lab/a b", "lab/../a", "lab/{a}", "lab/#key=k", "lab/api"]
)
def test_a_host_that_cannot_work_is_refused(given):
    with pytest.raises(SpecError, match="--allow-host"):
        allowed_sites(Config(allow_host=[given]))


@pytest.mark.slow
def test_each_path_of_a_site_has_its_own_key_and_seats_and_the_root_keeps_its_old_ones(app, visit):
    host = start(app, YOU, FRIEND)
    page = visit(f"{app.url}/")
    as_released = {"key": f'"{app.key}"', f"seat:{host.game}": f'"{host.seat}"'}
    for item in as_released.items():
        page.evaluate("item => localStorage.setItem(...item)", list(item))

    page.goto(f"{app.url}/Class/play")
    page.get_by_text("You need a key").wait_for()
    page.goto(f"{app.url}/Class/play/#key={app.key}")
    invitation = begin(page, "Tic-tac-toe", "friend").get_by_label("Send this link").input_value()
    assert invitation.startswith("https://games.example/Class/play/#/join/")
    [origin] = page.context.storage_state()["origins"]
    stored = {item["name"]: item["value"] for item in origin["localStorage"]}
    assert {name: stored[name] for name in stored if "/play/" not in name} == as_released

    page.goto(f"{app.url}/#/game/{host.game}")
    page.get_by_label("Send this link").wait_for()
    page.get_by_role("link", name="Scores").wait_for()


@pytest.mark.slow
def test_the_page_of_a_deleted_game_stops_asking(app, visit):
    host = start(app, YOU, FRIEND)
    page = visit(f"{app.url}/")
    page.clock.install()
    with page.expect_websocket() as following:
        page.goto(f"{app.url}/#/game/{host.game}")
    page.wait_for_selector(".stage > *")
    host("/resign")
    page.get_by_text("withdrawn or deleted").wait_for()
    page.evaluate("""() => {
        window.tries = 0;
        window.fetch = window.WebSocket = function () { window.tries++; };
    }""")
    page.clock.run_for(60_000)
    assert host.game in following.value.url
    assert page.evaluate("window.tries") == 0
