"""Kaggle's ConnectX agents play unchanged."""

import ast
import json
import subprocess
import sys
from pathlib import Path

import pytest

from plyground import Game, Position, SpecError, choose_move, load_bot, play_game, play_match
from plyground_plugins.protocols.kaggle import KaggleAgent
from tests.framework.submissions.samples import tarred
from tests.support import run, sandbox, write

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


def install_kaggle():
    """Without its dependencies, which are gigabytes that ConnectX does not use."""
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", "peer"]
    subprocess.run([*pip, "--no-deps", "kaggle-environments==1.33.2"], check=True)
    subprocess.run([*pip, "requests"], check=True)


@pytest.mark.install
@pytest.mark.parametrize(("columns", "rows"), [(7, 6), (5, 4)])
def test_whole_games_are_shown_to_an_agent_as_kaggle_environments_shows_them(columns, rows):
    install_kaggle()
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


SEARCH = "from functools import partial\ndef search(obs, config, depth): return depth\n"
BASE = "class Base:\n  def __call__(self, obs, config): return 2\n"
AGENTS = {
    "partial": SEARCH + "best = partial(search, depth=2)\nDEPTH = 3",
    "partial by place": SEARCH + "def f(n, obs, config): return n\nbest: object = partial(f, 2)",
    "object": BASE + "mine = Base()",
    "inherited": BASE + "class Mine(Base): ...\nagent = Mine()",
    "method": BASE + "agent = Base().__call__",
    "closure": "def make():\n  def act(obs): return 2\n  return act\nmine = make()",
    "alias": "def f(obs): return 2\ndef helper(): ...\nagent = f",
    "lambda": "agent = lambda a, b: 2",
    "no parameters": "def agent(): return 2",
    "any names": "def f(state): return 2 + state.board[0]",
    "deleted helper": "def f(obs): return 2\ndef helper(): ...\ndel helper",
    "main block": "def f(obs): return 2\nif __name__ == '__main__':\n  def test(): ...",
    "fallback": "try: import absent\nexcept ImportError:\n  def f(obs): return 2",
    "its own choose_move": "def choose_move(a, b): return 2\ndef f(obs): return choose_move(0, 0)",
    "a later global": "def f(obs):\n  global model\n  model = dict\n  return 2",
    "copies": """
        import copy, json, pickle
        def agent(obs, config):
            for each in (obs, config):
                assert json.loads(json.dumps(each)) == each
                unpickled = pickle.loads(pickle.dumps(each))
                for same in (copy.copy(each), copy.deepcopy(each), unpickled):
                    assert all(getattr(same, key) == each[key] for key in each if "_" not in key)
            mine = copy.deepcopy(obs)
            mine.board[0] = mine.mark = 2
            assert obs.board[0] == 0 and len(range(config.timeout)) == 2
            obs.board[:] = [1] * 42
            return mine["mark"]
    """,
}
"""Each always plays column 2."""


@pytest.mark.parametrize("kind", AGENTS)
def test_an_agent_may_be_any_last_callable(kind):
    player = load_bot(write("a.py", AGENTS[kind]))
    assert [player(Game("connect4").turn()) for _ in range(2)] == ["3", "3"]


def test_an_agent_that_gives_none_plays_the_first_column_and_numpy_numbers_are_taken():
    for answer, move in (("None", "1"), ("numpy.int64(4)", "5"), ("numpy.array(4)", "5")):
        player = load_bot(write("a.py", f"import numpy\ndef agent(obs): return {answer}"))
        assert player(Game("connect4").turn()) == move


def test_what_kaggle_would_call_in_place_of_the_agent_is_named():
    with pytest.raises(SpecError, match=r"last callable is free, .* move agent to the end"):
        load_bot(write("a.py", "def agent(obs, config): ...\ndef free(board): ..."))
    agent = write("b.py", "def agent(obs, config): ...\nfrom collections import Counter")
    fault = play_game(agent, "random", board="connect4", seed=1).fault
    assert "last callable was called: Counter" in fault.traceback


def test_an_agent_that_lacks_kaggles_package_is_told_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "kaggle_environments", None)
    line = "import kaggle_environments"
    with pytest.raises(SpecError, match="pip install kaggle-environments"):
        load_bot(write("a.py", f"{line}\ndef agent(obs): ..."))
    late = write("b.py", f"def agent(obs): {line}")
    game = play_game(late, "random", board="connect4", isolate=False, seed=1)
    assert "pip install kaggle-environments" in game.fault.message


PROJECT = {
    "main.py": """
import os, sys
assert os.path.isdir("/kaggle_simulations")
sys.path.append("/kaggle_simulations/agent")
from lib.brain import weight
def agent(obs, config):
    name = "w.txt"
    return weight() + int(open(f"/kaggle_simulations/agent/{name}").read())
""",
    "lib/brain.py": "def weight(f='/kaggle_simulations/agent/w.txt'): return int(open(f).read())",
    "w.txt": "2",
}


@pytest.mark.parametrize("sandboxed", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("spec", ["ada", "submission.tar.gz"])
def test_a_folder_or_a_tar_plays_and_finds_its_files_where_kaggle_puts_them(spec, sandboxed):
    for name, text in PROJECT.items():
        write(f"ada/{name}", text)
    Path("submission.tar.gz").write_bytes(tarred(PROJECT))
    is_sandboxed = sandboxed and bool(sandbox())
    game = play_game(spec, "random", board="connect4", sandbox=is_sandboxed, max_plies=4, seed=1)
    assert game.fault is None
    assert set(game.moves[::2]) == {"5"}


def test_a_helper_that_is_saved_as_utf16_finds_its_files_there_too():
    for name, text in PROJECT.items():
        write(f"ada/{name}", text)
    Path("ada/lib/brain.py").write_text(PROJECT["lib/brain.py"], "utf-16")
    assert choose_move("ada", Position.load("connect4")).move == "5"


def test_a_tar_that_cannot_play_says_why():
    for files, words in (({"a.py": ""}, "no bot.py or main.py"), ({"../a": ""}, "leads outside")):
        Path("a.tgz").write_bytes(tarred(files))
        with pytest.raises(SpecError, match=words):
            choose_move("a.tgz", Position.load("connect4"))


@pytest.mark.install
def test_kaggle_environments_plays_the_same_agents():
    install_kaggle()
    for number, source in enumerate(AGENTS.values()):
        write(f"agent{number}.py", source)
    write(f"agent{len(AGENTS)}.py", "def agent(obs): return None")
    play = f"""
import kaggle_environments as k
files = [f"agent{{n}}.py" for n in range({len(AGENTS) + 1})]
games = [k.make("connectx").run([file, lambda obs: 6]) for file in files]
print([[step[0].action for step in game[1::2]] for game in games])
"""
    printed = run("-c", play, command=[sys.executable], env={"PYTHONPATH": "peer"}).stdout
    assert json.loads(printed.splitlines()[-1]) == [[2] * 4] * len(AGENTS) + [[0] * 4]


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
        ("def f(obs, config): ...\nclass Node: ...", False),
        ("def f(obs, config, a, b): ...\nagent = partial(f, a=1)", False),
        ("agent = brain.Agent()\nagent.load_weights('w')", True),
        ("agent = brain.Agent()\nagent.learn()", False),
        ("from mine import agent\nscores = evaluate([agent])", False),
        ("from .mine import agent", False),
        ("agent = 'negamax'", False),
    ],
)
def test_an_agent_is_known_by_its_names(source, is_agent):
    assert KaggleAgent.recognises(ast.parse(source)) == is_agent


def test_an_agent_that_is_not_last_is_advised_to_move():
    agent = "def my_agent(obs): ...\n"
    helper = "def helper(x): ...\n"
    assert "move my_agent to the end" in KaggleAgent.advice(ast.parse(agent + helper))
    assert KaggleAgent.advice(ast.parse(helper + agent)) == ""
    assert "define it once, and last" in KaggleAgent.advice(ast.parse(agent + helper + agent))
