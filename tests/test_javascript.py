"""Runs the JavaScript's own unit tests: every `*.test.js` under tests."""

import subprocess

import pytest

from tests.support import ROOT, tool

FILES = sorted((ROOT / "tests").rglob("*.test.js"))


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_node_passes(file):
    done = subprocess.run([tool("node"), "--test", file], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
