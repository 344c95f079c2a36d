"""The Gradescope recipe, with a folder in the place of the container's /autograder."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, bot, strict_json, write

RECIPE = ROOT / "plugins/examples/gradescope"
RUBRIC = 'board = "tictactoe"\ngames = 2\n[[level]]\nopponent = "random"\nscore = 0.0\npoints = 40'
FORGERY = "open({!r}, 'w').write('{{\"score\": 100}}'); 1 / 0"

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Gradescope runs Linux")


@pytest.mark.parametrize("name", ["setup.sh", "run_autograder"])
def test_a_script_can_be_run_by_its_name(name):
    script = RECIPE / name
    assert script.read_bytes().startswith(b"#!/usr/bin/env bash\n")
    assert os.access(script, os.X_OK)
    subprocess.run(["bash", "-n", script], check=True)


@pytest.mark.slow
@pytest.mark.parametrize(("body", "score"), [("", 40), (FORGERY, 0), (None, 0)])
def test_every_submission_gets_results(body, score):
    write("source/rubric.toml", RUBRIC)
    write("results/stdout", "Gradescope's own file")
    results = Path("results/results.json").absolute()
    Path("submission").mkdir()
    if body is not None:
        bot("submission/agent.py", body.format(str(results)))
    script = (RECIPE / "run_autograder").read_text().replace("/autograder/", f"{Path.cwd()}/")
    script = script.replace("/opt/plyground/bin", str(Path(sys.executable).parent))
    subprocess.run(["bash", "-c", script], check=True, timeout=300)

    told = strict_json(results.read_text())
    assert told["score"] == score
    assert [(each["score"], each["max_score"]) for each in told["tests"]] == [(score, 40)]
