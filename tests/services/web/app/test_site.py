"""Where the app is found, and how its files are served."""

import pytest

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
    """Its Python calls every file plain text, as Windows' registry can make it."""
    home = tmp_path_factory.mktemp("home")
    registry = """
        import mimetypes
        for suffix in (".html", ".js", ".css", ".svg"):
            mimetypes.add_type("text/plain", suffix)
    """
    with App(home=home, plugins=[write(home / "windows.py", registry)]) as started:
        yield started


def test_each_file_has_its_type_whatever_python_guesses(app):
    for path, expected in TYPES.items():
        assert request(app.url, path).getheader("content-type").partition(";")[0] == expected
