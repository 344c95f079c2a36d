"""One game in Firefox. Playwright drives only a build of its own, so this speaks WebDriver BiDi."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.services.web.support import App
from tests.support import library, tool, wait_until, write

pytestmark = pytest.mark.slow

# Otherwise Firefox fetches its settings from Mozilla as it starts.
NO_NETWORK = 'user_pref("network.dns.disabled", true); user_pref("network.proxy.type", 0);'


class Firefox:
    def __init__(self, socket):
        self._socket = socket
        self._send("session.new", capabilities={})
        self._tab = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        answer = json.loads(self._socket.recv(timeout=120))
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, url):
        self._send("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, script):
        call = {"expression": f"JSON.stringify({script})", "target": {"context": self._tab}}
        answer = self._send("script.evaluate", awaitPromise=False, **call)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"].get("value", "null"))

    def press(self, pointer, *selectors):
        """Press on the first element, and let go on the last."""
        start, *stops = (self._move_to(selector) for selector in selectors)
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        source = {"type": "pointer", "id": pointer, "parameters": {"pointerType": pointer}}
        actions = [source | {"actions": [start, down, *stops, up]}]
        self._send("input.performActions", context=self._tab, actions=actions)

    def _move_to(self, selector):
        script = f"document.querySelector({json.dumps(selector)})?.getBoundingClientRect()"
        box = wait_until(lambda: self.evaluate(script))
        x, y = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
        return {"type": "pointerMove", "x": x, "y": y}


@pytest.fixture
def firefox():
    connect = library("websockets.sync.client").connect
    profile = Path("profile").absolute()
    write(profile / "user.js", NO_NETWORK)
    command = [tool("firefox-esr"), "--headless", "--profile", profile, "--remote-debugging-port=0"]
    with subprocess.Popen(command) as process:
        try:
            told = profile / "WebDriverBiDiServer.json"
            port = json.loads(wait_until(lambda: told.exists() and told.read_text()))["ws_port"]
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def test_pieces_are_dragged_and_clicked_with_a_mouse_and_a_finger(firefox):
    library("chess")
    seats = [{"kind": "you", "name": name} for name in ("Ada", "Bo")]
    board = "chess:fen=r3k2r/1P4pp/8/8/8/8/6PP/R3K2R w KQkq - 0 1"
    listed = "[...document.querySelectorAll('.moves li')].map((move) => move.textContent)"

    def moved(count):
        wait_until(lambda: len(firefox.evaluate(listed)) == count)

    with App() as app:
        firefox.open(app.printed)
        wait_until(lambda: firefox.evaluate("document.querySelector('.card') !== null"))
        game = json.dumps([board, seats])
        firefox.evaluate(f"import('./api.js').then((api) => api.startGame(...{game}))")
        firefox.press("mouse", ".live[data-pick='7,4']", "[data-pick='7,2']")
        moved(1)
        firefox.press("touch", ".live[data-pick='0,4']", "[data-pick='0,6']")
        moved(2)
        firefox.press("touch", ".live[data-pick='1,1']")
        firefox.press("mouse", ".live[data-pick='0,0']")
        firefox.press("mouse", "dialog button")
        moved(3)
        assert firefox.evaluate(listed) == ["O-O-O", "O-O", "bxa8=Q"]
        assert firefox.evaluate("document.activeElement.dataset.pick") == "0,0"
