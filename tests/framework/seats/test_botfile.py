"""A file that works under `python bot.py` works here."""

import json
import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy
import pytest

from plyground import Position, SpecError, choose_move, play_game, play_match, run_tournament
from plyground.core.settings import MatchSettings
from plyground.registry.registry import installed
from plyground.seats.sources import resolve
from tests.support import bot, run, run_json, write

FIRST = tuple("1234567")


def plays(file, **options):
    [game] = play_match(file, file, **options).games
    assert not game.fault, str(game.fault)
    return game.moves


@pytest.mark.parametrize("name", ["ada.py", "my bot (1).py", "random.py", "v1.2.py", "bot.PY"])
def test_it_can_spawn_processes_that_run_its_own_functions(name):
    body = """
        if not turn.history:
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                return pool.map(same, turn.board.legal_moves())[0]
    """
    file = bot(f"in/{name}", body, "import multiprocessing\ndef same(x): return x")
    game = play_game(file, "random", move_time=60)
    assert (game.fault, game.moves[0]) == (None, "1")


@pytest.mark.parametrize(
    ("header", "body"),
    [
        ("import numpy as np", "return np.random.choice(turn.board.legal_moves())"),
        ("", "import numpy.random as r; return r.choice(turn.board.legal_moves())"),
        (
            "import numpy as np; W = np.random.rand(10)",
            "return max(turn.board.legal_moves(), key=lambda m: W[int(m)])",
        ),
    ],
)
def test_numpys_generator_is_seeded_and_the_callers_is_left_alone(header, body):
    file, before = bot("b.py", body, header), numpy.random.get_state()[1].tolist()
    runs = [play_match(file, "random", games=6, seed=1, isolate=way).games for way in (True, False)]
    assert runs[0] == runs[1]
    assert not any(game.forfeit for game in runs[0])
    assert numpy.random.get_state()[1].tolist() == before


@pytest.mark.parametrize("isolate", [True, False])
def test_relative_imports_and_pickles_from_its_own_training_run(isolate):
    write("ada/helpers.py", "from .deeper import INDEX")
    write("ada/deeper.py", "INDEX = 0")
    header = """
        import pathlib, pickle
        class Model: index = 0
        saved = pathlib.Path(__file__).with_name("model.pickle")
        if __name__ == "__main__":
            saved.write_bytes(pickle.dumps(Model())); sys.exit()
        from .helpers import INDEX
        MODEL = pickle.loads(saved.read_bytes())
    """.replace("\n        ", "\n")
    file = bot("ada/bot.py", "assert isinstance(MODEL, Model) and INDEX == 0", header)
    subprocess.run([sys.executable, file], check=True)
    main = sys.modules["__main__"]
    assert plays(file, isolate=isolate) == FIRST
    assert sys.modules["__main__"] is main


def test_a_file_opened_by_a_relative_path_is_explained():
    write("ada/weights.json", "")
    assert "__file__" in play_game(bot("ada/b.py", "open('weights.json')"), "random").fault.message
    with pytest.raises(SpecError, match="__file__"):
        play_game(bot("ada/c.py", "", "open('weights.json')"), "random")
    assert "__file__" not in play_game(bot("ada/d.py", "open('absent')"), "random").fault.message


@pytest.mark.parametrize(
    ("spec", "opened", "found"),
    [
        ("b.py", "w.json", True),
        ("{referee}/b.py", "w.json", True),
        ("ada/bot.py", "ada/w.json", True),
        ("ada/bot.py", "w.json", False),
    ],
)
def test_on_another_machine_it_finds_the_files_that_it_finds_here(spec, opened, found, monkeypatch):
    referee, worker = Path("referee").absolute(), Path("worker").absolute()
    referee.mkdir(), worker.mkdir(), monkeypatch.chdir(referee)
    spec = bot(spec.format(referee=referee), "", f"open({opened!r})")
    write(Path(spec).with_name("w.json"), "")
    source = resolve(spec, installed())
    source = replace(source, bundle=source.files())

    def starts():
        with closing(source.open("tictactoe", installed(), MatchSettings())) as seat:
            try:
                seat.start(Position.load("tictactoe"))
            except SpecError:
                return False
        return True

    here = starts()
    monkeypatch.chdir(worker)
    with_a_shared_disk = starts()
    shutil.rmtree(referee)
    assert (here, with_a_shared_disk, starts()) == (found, found, found)


def test_latin_1_in_a_bot_and_its_helper():
    Path("helper.py").write_bytes("NAME = 'Zoë'\r\n".encode("latin-1"))
    source = "import helper # é\r\ndef choose_move(turn):\r\n    raise KeyError(helper.NAME) # à"
    Path("b.py").write_bytes(source.encode("latin-1"))
    fault = play_game("b.py", "random").fault
    assert ("Zoë" in fault.message, "# à" in fault.traceback) == (True, True)


def test_counting_columns_from_zero_is_explained():
    fault = play_game(bot("b.py", "return 0"), "random", board="connect4").fault
    assert "columns count from 1" in fault.message


def test_a_large_folder_that_it_happens_to_name_is_no_obstacle():
    bot("class/ada.py", "'data'")
    Path("class/data").mkdir()
    with Path("class/data/big").open("wb") as file:
        file.truncate(70 << 20)
    table = run_tournament(["class/ada.py", "random"], games=2, out="t.db")
    assert [row.forfeits for row in table.rows] == [0, 0]
    with Path("class/data/big").open("r+b") as file:
        file.write(b"retrained")
    with pytest.raises(SpecError, match="ada has changed"):
        run_tournament(["class/ada.py", "random"], games=2, out="t.db")


def test_a_bot_with_a_large_file_plays_on_every_worker():
    bot(
        "ada/bot.py",
        "assert (Path(__file__).parent / 'w').stat().st_size",
        "from pathlib import Path",
    )
    Path("ada/w").write_bytes(bytes(1 << 20))
    table = run_tournament(["ada", "random", "sensible"], games=8, workers=2)
    assert (table.games, sum(row.forfeits for row in table.rows)) == (24, 0)


OPTIONS = """
    from plyground import Choice
    def choose_move(turn, c=1, name="a", fast=False, limit=None, *, depth: int = 2):
        return Choice("5", {"got": [c, name, fast, limit, depth]})
"""


def test_options_are_typed_by_their_defaults():
    spec = write("ada.py", OPTIONS) + ":c=0.7,name=3,fast=yes,limit=5,depth=4"
    got = choose_move(spec, Position.load("tictactoe")).info["got"]
    assert repr(got) == "[0.7, '3', True, 5, 4]"
    assert "0.7 a false null 2" in run("play", "ada.py:c=0.7", "random", "--explain").stdout
    labels = [row["label"] for row in run_json("tournament", "ada.py", "ada.py:c=2")["standings"]]
    assert labels == ["ada", "ada:c=2"]


@pytest.mark.parametrize(
    ("options", "clue"),
    [
        ("deep=1", "did you mean 'depth'"),
        ("c=x", "a number"),
        ("depth=.5", "whole"),
        ("c", "key=value"),
    ],
)
def test_bad_options(options, clue):
    with pytest.raises(SpecError, match=clue):
        play_game(write("ada.py", OPTIONS) + f":{options}", "random")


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
    )
    seen = list(map(json.loads, Path("seen").read_text().splitlines()))
    assert [count for count, *_ in seen].count(1) == 2
    _, observation, configuration = seen[0]
    assert (observation["mark"], observation["step"], observation["board"].count(0)) == (1, 2, 18)
    assert (observation["board"][16], configuration["actTimeout"]) == (1, 2)
    assert [configuration[key] for key in ("columns", "rows", "inarow")] == [5, 4, 4]


def test_a_kaggle_agents_faults_are_told_in_its_own_terms():
    agent = write("a.py", "agent = lambda observation: 7")
    assert "columns are 0, 1" in play_game(agent, "random", board="connect4").fault.message
    with pytest.raises(SpecError, match="ConnectX"):
        play_game(agent, "random")
    with pytest.raises(SpecError, match="get_move on line 1"):
        play_game(write("b.py", "def get_move(state): ..."), "random", board="connect4")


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
    game = play_game(agent, agent, board=f"connect4:width={columns},height={rows}", move_time=2)
    ours = list(map(json.loads, Path("seen").read_text().splitlines()))
    assert ours == theirs
    assert len(ours) == len(game.moves) > 7


def test_a_kaggle_agent_that_is_edited_goes_on_as_it_was():
    agent = write(
        "a.py", "def agent(obs):\n    open('a.py', 'w').write('?')\n    return obs.board.index(0)"
    )
    assert not any(g.forfeit for g in play_match(agent, "random", board="connect4", games=2).games)


def test_a_deeply_nested_remark_stops_nothing():
    body = "tree = 0\nfor _ in range(600): tree = [tree]\n"
    body += "return Choice(turn.board.legal_moves()[0], {'tree': tree})"
    table = run_tournament([bot("b.py", body, "from plyground import Choice"), "random"], games=2)
    assert (table.games, [row.forfeits for row in table.rows]) == (2, [0, 0])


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
