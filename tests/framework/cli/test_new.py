"""What `new` writes, with no install. `tests/test_install.py` installs it."""

import sys
import tomllib
from pathlib import Path

import pytest

from tests.support import run, run_json, write

PYTHON = [sys.executable]
WIN_IN_ONE = ("--from", "1 2 5 3", "--seed", 1)


def new_player(name):
    """Return an environment in which the new package is as good as installed."""
    run("new", "player", name)
    project = tomllib.loads(Path(name, "pyproject.toml").read_text())["project"]
    [(entry, module)] = project["entry-points"]["plyground"].items()
    info = Path(name, f"{module}-0.1.0.dist-info")
    write(info / "METADATA", f"Name: {project['name']}\nVersion: 0.1.0\n")
    write(info / "entry_points.txt", f"[plyground]\n{entry} = {module}\n")
    return {"PYTHONPATH": str(Path(name).absolute())}


def next_move(name, env):
    return run_json("play", name, "random", *WIN_IN_ONE, env=env)["games"][0]["moves"][4]


# The last two are the names of a bundled board and of a bundled entry point.
@pytest.mark.slow
@pytest.mark.parametrize("name", ["my-bot", "json", "class", "connect4", "archives"])
def test_a_new_player_of_any_name_takes_a_win(name):
    assert next_move(name, new_player(name)) == "9"


@pytest.mark.parametrize(
    ("name", "clue"),
    [("random", "already a player"), ("uci", "a program"), ("My Bot", "lower-case")],
)
def test_a_name_that_would_not_work_is_refused(name, clue):
    assert clue in run("new", "player", name, code=2).stderr
    assert not Path(name).exists()


def test_its_data_file_decides_its_moves():
    env = new_player("ada")
    write("ada/plyground_data_ada/weights.json", '{"win": -9, "draw": 0, "loss": 0, "guess": 0}')
    assert next_move("ada", env) != "9"


def test_a_bot_files_function_can_be_pasted_into_it():
    env = new_player("ada")
    with Path("ada/plyground_player_ada.py").open("a") as module:
        module.write("def choose_move(turn):\n    return turn.board.legal_moves()[1]\n")
    assert next_move("ada", env) == "6"


@pytest.mark.slow
def test_a_new_package_passes_ruff_and_mypy():
    run("new", "player", "my-bot")
    run("new", "board", "my-game")
    run("-m", "ruff", "check", "--select", "E,W,F,I,UP,B,C4,SIM,RUF,PTH,RET", command=PYTHON)
    run("-m", "ruff", "format", "--check", command=PYTHON)
    run("-m", "mypy", "--strict", "my-bot", "my-game", command=PYTHON)
