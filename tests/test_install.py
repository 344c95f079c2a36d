"""Installing as a user does, outside the checkout, into clean environments."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.examples import Terminal, shell_lines
from tests.support import ROOT, Service, moodle_download, run, run_json, sandbox, tool

pytestmark = pytest.mark.install


def environment(source):
    subprocess.run([sys.executable, "-m", "venv", "clean"], check=True)
    pip("-c", ROOT / "constraints.txt", source)
    return [str(Path("clean/bin/plyground").absolute())]


def pip(*arguments):
    subprocess.run(["clean/bin/pip", "install", "--quiet", *arguments], check=True)


def plays_locally_and_remotely(command):
    match = ("random", "--games", 10, "--seed", 1)
    local = run_json("play", "minimax", *match, command=command)
    with Service(command=[*command, "serve", "--port", "0", "--workers", "1"]) as server:
        remote = run_json("play", f"minimax@{server.address}", *match, command=command)
    assert local["games"] == remote["games"]


def test_a_wheel_built_from_the_sdist():
    subprocess.run([sys.executable, "-m", "build", "--outdir", "dist", ROOT], check=True)
    command = environment(next(Path("dist").glob("*.whl")))
    plays_locally_and_remotely(command)
    assert list(Path("clean").glob("lib/*/site-packages/plyground/py.typed"))
    for file in ("plyground_api/v1/plyground.proto", "plyground_services/web/app/pages/main.js"):
        assert list(Path("clean").glob(f"lib/*/site-packages/{file}"))
    run("tournament", "random", "minimax", "--seed", 1, "--out", "t.db", command=command)
    run("report", "t.db", "--html", "t.html", command=command)

    # None of the extras is here.
    solved = run("solve", "--board", "connect4", "--from", "4455", "--json", command=command)
    assert solved.stdout == '{"value": "win", "plies": 3, "from": ["4", "4", "5", "5"]}\n'
    assert solved.stderr.count("[fast]") == 1
    needs_a_cluster = ("tournament", "random", "minimax", "--cluster", "127.0.0.1:1")
    assert "[cluster]" in run(*needs_a_cluster, command=command, code=2).stderr
    needs_metrics = ("serve", "--port", 0, "--metrics-port", 0)
    assert "[metrics]" in run(*needs_metrics, command=command, code=2).stderr
    for extra, *arguments in (("web", "web"), ("chess", "play", "--board", "chess")):
        assert f"[{extra}]" in run(*arguments, command=command, code=2).stderr
    for name in ("gymnasium_env", "pettingzoo_env"):
        script = ["clean/bin/python", "-c", f"from plyground.learning import {name}"]
        assert "[learn]" in subprocess.run(script, capture_output=True, text=True).stderr
    translates = "from plyground.learning import Translator; Translator('hex')"
    run("-c", translates, command=["clean/bin/python"])
    for board in ("connect4", "checkers", "othello", "gomoku"):
        match = ("minimax:seconds=0.02", "random", "--board", board, "--max-plies", 6)
        [game] = run_json("play", *match, "--seed", 1, command=command)["games"]
        assert game["forfeit"] is None


def test_the_extra_learn_pulls_nothing_for_a_gpu():
    dry_run = "-m pip install --quiet --dry-run --ignore-installed --report -"
    report = json.loads(run(*dry_run.split(), f"{ROOT}[learn]", command=[sys.executable]).stdout)
    names = [each["metadata"]["name"] for each in report["install"]]
    assert "jax" in names
    assert [name for name in names if re.search("cuda|nvidia|rocm|torch|triton", name)] == []


def test_git_and_then_new_plugins():
    command = environment(f"git+{ROOT.as_uri()}")
    plays_locally_and_remotely(command)
    run("new", "player", "my-bot", command=command)
    run("new", "board", "json", command=command)
    assert "already exists" in run("new", "board", "my-bot", command=command, code=2).stderr
    shutil.copytree(ROOT / "plugins/examples/nim", "nim")
    pip("-e", "./my-bot[test]", "./json[test]", "./nim")

    listed = run_json("plugins", command=command)
    assert {"json", "nim", "my-bot", "nimbot"} <= {
        e["name"] for e in listed["boards"] + listed["players"]
    }
    match = ("minimax", "my-bot", "--board", "json:size=3", "--seed", 1)
    assert run_json("play", *match, command=command)["wins"] == [1, 0]
    subprocess.run(["clean/bin/pytest", "my-bot", "json", "nim"], check=True)

    # The rest is here, and not in a test of its own, because an environment is slow to make.
    editable = games_wherever_it_runs("my-bot", command)
    follow_the_readme(Path("my-bot"))
    subprocess.run([sys.executable, "-m", "build", "--sdist", "my-bot"], check=True)
    with tarfile.open(next(Path("my-bot/dist").glob("*.tar.gz"))) as sdist:
        assert any(name.endswith("/weights.json") for name in sdist.getnames())
    shutil.rmtree("my-bot")  # which leaves only what the wheel held
    assert games_wherever_it_runs("my-bot", command) == editable


def games_wherever_it_runs(player, command):
    match = ("play", player, "random", "--games", 6, "--seed", 1)
    games = run_json(*match, command=command)["games"]
    assert [game["forfeit"] for game in games] == [None] * 6
    for place in ("--isolate", sandbox()):
        assert run_json(*match, place, command=command)["games"] == games
    return games


def follow_the_readme(folder):
    """Type a new player's README, with a free port and a seed, in an environment that has it."""
    path = f"{Path('clean/bin').absolute()}{os.pathsep}{os.environ['PATH']}"
    *lines, serve, play = shell_lines(folder / "README.md")
    with closing(Terminal(os.environ | {"PATH": path})) as terminal:
        terminal.type(f"cd {folder}")
        for line in lines:
            plays = line.startswith(("plyground play", "plyground tournament"))
            assert "crash" not in terminal.type(f"{line} --seed 1" if plays else line)
        serve = shlex.split(f"clean/bin/{serve} --workers 1".replace("50051", "0"))
        with Service(command=serve) as server:
            played = terminal.type(f"{play} --seed 1".replace("127.0.0.1:50051", server.address))
    assert "10 games" in played
    assert "crash" not in played
    assert folder.name in (folder / "results.html").read_text("utf-8")


def test_the_readme_works_as_typed_in_a_fresh_clone(monkeypatch):
    sandbox()
    tool("curl")
    subprocess.run(["git", "clone", "--quiet", ROOT, "clone"], check=True)
    monkeypatch.chdir("clone")
    moodle_download("download.zip", {"Jane Doe_1": "", "Rick Roe_2": "1 / 0"})
    # Make passes its own flags and variables down, and a reader's shell has none of them.
    environment = {name: value for name, value in os.environ.items() if "MAKE" not in name}

    printed = ""
    with closing(Terminal(environment)) as first, closing(Terminal(environment)) as second:
        terminal = first
        for line in shell_lines(Path("README.md")):
            if line == "make test":  # which is running this
                continue
            if line.startswith("plyground serve"):
                first.start(line, "Serving on")
                second.type(". .venv/bin/activate")
                terminal = second
            else:
                printed += terminal.type(line)
    assert "Jane Doe" in Path("class.html").read_text("utf-8")
    assert '"move"' in printed
