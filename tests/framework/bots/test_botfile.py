"""A file that works under `python bot.py` works here."""

import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy
import pytest

from plyground import (
    Position,
    Registry,
    SpecError,
    choose_move,
    play_game,
    play_match,
    run_tournament,
)
from plyground.core.settings import MatchSettings
from plyground.registry.registry import installed
from plyground.seats.resolving import resolve
from tests.support import bot, run, write

FIRST = tuple("1234567")


def plays(file, **options):
    [game] = play_match(file, file, seed=1, **options).games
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
    game = play_game(file, "random", move_time=60, seed=1)
    assert game.fault is None
    assert game.moves[0] == "1"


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
    in_a_move = play_game(bot("ada/b.py", "open('weights.json')"), "random", seed=1)
    assert "__file__" in in_a_move.fault.message
    with pytest.raises(SpecError, match="__file__"):
        play_game(bot("ada/c.py", "", "open('weights.json')"), "random", seed=1)
    of_no_such_file = play_game(bot("ada/d.py", "open('absent')"), "random", seed=1)
    assert "__file__" not in of_no_such_file.fault.message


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
    referee.mkdir()
    worker.mkdir()
    monkeypatch.chdir(referee)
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
    assert here == found
    assert with_a_shared_disk == found
    assert starts() == found


def test_latin_1_in_a_bot_and_its_helper():
    Path("helper.py").write_bytes("NAME = 'Zoë'\r\n".encode("latin-1"))
    source = "import helper # é\r\ndef choose_move(turn):\r\n    raise KeyError(helper.NAME) # à"
    Path("b.py").write_bytes(source.encode("latin-1"))
    fault = play_game("b.py", "random", seed=1).fault
    assert "Zoë" in fault.message
    assert "# à" in fault.traceback


def test_counting_columns_from_zero_is_explained():
    fault = play_game(bot("b.py", "return 0"), "random", board="connect4", seed=1).fault
    assert "columns count from 1" in fault.message


def test_a_large_folder_that_it_happens_to_name_is_no_obstacle():
    bot("class/ada.py", "'data'")
    Path("class/data").mkdir()
    with Path("class/data/big").open("wb") as file:
        file.truncate(70 << 20)
    table = run_tournament(["class/ada.py", "random"], games=2, out="t.db", seed=1)
    assert [row.forfeits for row in table.rows] == [0, 0]
    with Path("class/data/big").open("r+b") as file:
        file.write(b"retrained")
    with pytest.raises(SpecError, match="ada has changed"):
        run_tournament(["class/ada.py", "random"], games=2, out="t.db", seed=1)


def test_a_bot_with_a_large_file_plays_on_every_worker():
    bot(
        "ada/bot.py",
        "assert (Path(__file__).parent / 'w').stat().st_size",
        "from pathlib import Path",
    )
    Path("ada/w").write_bytes(bytes(1 << 20))
    table = run_tournament(["ada", "random", "sensible"], games=8, workers=2, seed=1)
    assert table.games == 24
    assert sum(row.forfeits for row in table.rows) == 0


OPTIONS = """
    from plyground import Choice
    def choose_move(turn, c=1, name="a", fast=False, limit=None, *, depth: int = 2):
        return Choice("5", {"got": [c, name, fast, limit, depth]})
"""


def test_options_are_typed_by_their_defaults():
    spec = write("ada.py", OPTIONS) + ":c=0.7,name=3,fast=yes,limit=5,depth=4"
    got = choose_move(spec, Position.load("tictactoe")).info["got"]
    assert repr(got) == "[0.7, '3', True, 5, 4]"


def test_options_reach_a_child_and_a_label():
    write("ada.py", OPTIONS)
    explained = run("play", "ada.py:c=0.7", "random", "--explain", "--seed", 1)
    assert "0.7 a false null 2" in explained.stdout
    assert resolve("ada.py", installed()).label == "ada"
    assert resolve("ada.py:c=2", installed()).label == "ada:c=2"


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
        play_game(write("ada.py", OPTIONS) + f":{options}", "random", seed=1)


def test_a_deeply_nested_remark_stops_nothing():
    body = """
        tree = 0
        for _ in range(600):
            tree = [tree]
        return Choice(turn.board.legal_moves()[0], {"tree": tree})
    """
    file = bot("b.py", body, "from plyground import Choice")
    table = run_tournament([file, "random"], games=2, seed=1, workers=1)
    assert table.games == 2
    assert [row.forfeits for row in table.rows] == [0, 0]


ADAPTER_PLUGIN = """
    from plyground import hookimpl

    class Favourite:
        def __init__(self, script):
            self.script = script

        def __call__(self, turn):
            assert turn.limit.overage == 500
            return self.script.module.favourite(turn.board.legal_moves())

        @staticmethod
        def recognises(tree):
            return any(getattr(node, "name", "") == "favourite" for node in tree.body)

        @staticmethod
        def advice(tree):
            return ""

        @staticmethod
        def overage(board):
            return 500

    @hookimpl
    def register_adapters(register):
        register("favourite", Favourite)
"""


def test_any_plugin_can_adapt_files_and_give_them_a_bank_of_time():
    registry = Registry.load([write("adapter.py", ADAPTER_PLUGIN)])
    file = write("ada.py", "def favourite(moves): return moves[-1]")
    game = play_game(file, "random", registry=registry, seed=1, move_time=60)
    assert game.fault is None
    assert game.moves[0] == "9"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_students_save_them(encoding):
    write("Zoë's bots/random.py", "raise SystemExit('a classmate, not the standard library')")
    write("Zoë's bots/my_helper.py", "LAST = -1")
    source = "# é\r\nimport random, my_helper\r\ndef choose_move(t):\r\n"
    source += "\treturn t.board.legal_moves()[my_helper.LAST]"
    Path("Zoë's bots/my bot (1).py").write_bytes(source.encode(encoding))
    assert play_game("Zoë's bots/my bot (1).py", "random", seed=1).moves[0] == "9"
    assert not Path("Zoë's bots/__pycache__").exists()


@pytest.mark.parametrize(
    ("source", "clue"),
    [
        ("\ndef choose_move(turn)\n    return 1", "line 2"),
        ("\n\ndef chose_move(turn): ...", "chose_move on line 3"),
        ("def choose_move(): ...", "one argument"),
        ("import no_such_module", "no_such_module"),
        ("import sys; sys.exit(0)", "SystemExit"),
    ],
)
def test_a_bot_that_does_not_load_is_bad_input(source, clue):
    assert clue in run("play", write("b.py", source), "random", "--seed", 1, code=2).stderr


@pytest.mark.parametrize(("body", "is_advised"), [("input()", True), ("pickle.loads(b'')", False)])
def test_only_a_call_of_input_is_blamed_on_input(body, is_advised):
    message = play_game(bot("a.py", body, header="import pickle"), "random", seed=1).fault.message
    assert "raised EOFError" in message
    assert ("cannot call input()" in message) == is_advised
