import os
import subprocess
import sys

import hypothesis
import pytest

from plyground import Registry
from tests.support import STRANGERS, tool

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")

_PREPARE_ENGINES = """
import sys, plyground
plyground.Registry.load().prepare_solvers(plyground.load_board(sys.argv[1]))
"""


def pytest_sessionstart(session):
    """Keep the user's own settings out, and compile the engines once, before workers race to."""
    for name in [name for name in os.environ if name.startswith("PLYGROUND_")]:
        del os.environ[name]
    if not hasattr(session.config, "workerinput"):
        command = [sys.executable, "-c", _PREPARE_ENGINES]
        boards = "chess", "connect4", "checkers", "othello", "gomoku"
        for process in [subprocess.Popen([*command, board]) for board in boards]:
            process.wait()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test works in a folder of its own, with a data folder of its own."""
    monkeypatch.setenv("PLYGROUND_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture
def registry():
    return Registry.load([STRANGERS])


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=tool("chromium"))
