"""Kaggle's ConnectX agents play unchanged."""

import ast
import json
import subprocess
import sys
from pathlib import Path

import pytest

from plyground import Position, SpecError, choose_move, play_game, play_match
from plyground_plugins.protocols.kaggle import KaggleAgent
from tests.support import run, write

KAGGLE = """
    import json
    calls = []
    def helper(): ...
    def my_agent(obs, config):
        calls.append(1)
        with open("seen", "a") as log: print(json.dumps([len(calls), obs, config]), file=log)
        return next(c for c in range(config.columns) if obs["board"][c] == 0)
"""


def test_a_kaggle_agent_sees_what_kaggle_shows_and_starts_each_game_afresh():
    agent = write("main.py", KAGGLE)
    play_match(
        agent,
        "random",
        board="connect4:width=5,height=4",
        games=2,
        opening="2",
        move_time=2,
        no_swap=True,
        seed=1,
    )
    seen = list(map(json.loads, Path("seen").read_text().splitlines()))
    assert [count for count, *_ in seen].count(1) == 2
    _, observation, configuration = seen[0]
    assert observation["mark"] == 1
    assert observation["step"] == 2
    assert observation["board"].count(0) == 18
    assert observation["board"][16] == 1
    assert configuration["actTimeout"] == 2
    assert [configuration[key] for key in ("columns", "rows", "inarow")] == [5, 4, 4]


def test_a_kaggle_agents_faults_are_told_in_its_own_terms():
    agent = write("a.py", "agent = lambda observation: 7")
    assert "columns are 0, 1" in play_game(agent, "random", board="connect4", seed=1).fault.message
    with pytest.raises(SpecError, match="ConnectX"):
        play_game(agent, "random", seed=1)
    with pytest.raises(SpecError, match="get_move on line 1"):
        play_game(write("b.py", "def get_move(state): ..."), "random", board="connect4", seed=1)


@pytest.mark.install
@pytest.mark.parametrize(("columns", "rows"), [(7, 6), (5, 4)])
def test_whole_games_are_shown_to_an_agent_as_kaggle_environments_shows_them(columns, rows):
    # Without its dependencies, which are gigabytes that ConnectX does not use.
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", "peer"]
    subprocess.run([*pip, "--no-deps", "kaggle-environments==1.33.2"], check=True)
    subprocess.run([*pip, "requests"], check=True)
    agent = write(
        "main.py", KAGGLE.replace("if obs[", "if (c + obs.step) % 3 != 1 or obs.step > 9 if obs[")
    )
    play = "import kaggle_environments as k\n"
    play += f"k.make('connectx', dict(columns={columns}, rows={rows})).run(['main.py'] * 2)"
    run("-c", play, command=[sys.executable], env={"PYTHONPATH": "peer"})
    theirs = list(map(json.loads, Path("seen").read_text().splitlines()))
    Path("seen").unlink()
    game = play_game(
        agent, agent, board=f"connect4:width={columns},height={rows}", move_time=2, seed=1
    )
    ours = list(map(json.loads, Path("seen").read_text().splitlines()))
    assert ours == theirs
    assert len(ours) == len(game.moves) > 7


@pytest.mark.parametrize(
    "maker",
    [
        "class Maker:\n  def __call__(self, obs, config): return 0",
        "def Maker():\n  def act(obs): return 0\n  return act",
    ],
)
def test_a_kaggle_agent_may_be_an_object_or_a_closure(maker):
    agent = write("a.py", f"{maker}\nagent = Maker()")
    assert choose_move(agent, Position.load("connect4")).move == "1"


def test_an_agent_that_is_edited_goes_on_as_it_was():
    source = """
        def agent(obs):
            open("a.py", "w").write("?")
            return obs.board.index(0)
    """
    match = play_match(write("a.py", source), "random", board="connect4", games=2, seed=1)
    assert [game.forfeit for game in match.games] == [None, None]


def test_an_agent_has_a_bank_of_time_for_each_game_in_place_of_the_grace():
    source = """
        import time

        def agent(obs, config):
            if obs.step == 0:
                assert obs.remainingOverageTime == 60
                time.sleep(0.4)
            else:
                assert 0 < obs.remainingOverageTime < 60
            return obs.board.index(0)
    """
    options = {"board": "connect4", "move_time": 0.01, "grace": 0, "games": 2, "no_swap": True}
    match = play_match(write("agent.py", source), "random", seed=1, **options)
    assert [game.fault for game in match.games] == [None, None]


@pytest.mark.parametrize(
    ("source", "is_agent"),
    [
        ("def f(observation): ...", True),
        ("def act(a, b): ...", True),
        ("def f(a, b): return b['columns']", True),
        ("def f(state): ...", False),
        ("def agent(turn, config): ...", False),
        ("def f(obs, config, depth): ...", False),
    ],
)
def test_an_agent_is_known_by_its_names(source, is_agent):
    assert KaggleAgent.recognises(ast.parse(source)) == is_agent


def test_an_agent_that_is_not_last_is_advised_to_move():
    agent = "def my_agent(obs): ...\n"
    helper = "def helper(x): ...\n"
    assert "move my_agent to the end" in KaggleAgent.advice(ast.parse(agent + helper))
    assert KaggleAgent.advice(ast.parse(helper + agent)) == ""
