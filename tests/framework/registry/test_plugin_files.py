"""A plugin goes wherever its game goes: into every command, and into every bot's process."""

import html
import os
import pickle
import re
import shlex
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from plyground import Registry, SpecError, load_board, play_match, run_tournament
from plyground.bots.bundle import Bundle
from tests.support import ROOT, Service, bot, library, run, run_json, sandbox, write

ULTIMATE = ROOT / "tests" / "samples" / "plugins" / "ultimate.py"

USES_ULTIMATE = """
assert isinstance(turn.board, ultimate.Ultimate)
assert Position.load(turn.board_spec, turn.history).board == turn.board
assert load_board("ultimate") == ultimate.Ultimate()
assert pickle.loads(pickle.dumps(turn.board)) == turn.board
return max(turn.board.legal_moves(), key=PLACES.get)
"""
IMPORTS_ULTIMATE = """
import pickle, ultimate
from ultimate import PLACES
from plyground import Position, load_board
"""

RUBRIC = """
board = "ultimate"
games = 4
seed = 1

[[level]]
opponent = "random"
score = 0.25
points = 100
"""

HEAP = """
import json
from pathlib import Path

from plyground import hookimpl
from heap_rules import Heap

STONES = json.loads(Path(__file__).with_name("stones.json").read_text())


@hookimpl
def register_boards(register):
    register("NAME", lambda: Heap(STONES))


if __name__ == "__main__":
    import model_search
"""
HEAP_RULES = """
from dataclasses import dataclass

from plyground import Board, Outcome


@dataclass(frozen=True)
class Heap(Board):
    stones: int
    side: int = 0

    def to_move(self):
        return self.side

    def legal_moves(self):
        from helpers import TAKES

        return [str(n) for n in TAKES if n <= self.stones]

    def play(self, move):
        return Heap(self.stones - int(move), 1 - self.side)

    def outcome(self):
        return None if self.stones else Outcome(1 - self.side, "last_stone")
"""
USES_HEAP = """
assert isinstance(turn.board, heap.Heap) and heap.Heap is heap_rules.Heap
assert pickle.loads(pickle.dumps(turn.board)) == turn.board
assert load_board("heap").stones == 7
"""
IMPORTS_HEAP = "import pickle, heap, heap_rules\nfrom plyground import load_board"


def heap(file="course/heap.py", name="heap", stones=7):
    """A game with a module that it imports at once, one that it imports later, and data."""
    folder = Path(file).parent
    write(folder / "heap_rules.py", HEAP_RULES)
    write(folder / "helpers.py", "TAKES = (1, 2)")
    write(folder / "stones.json", str(stones))
    return write(file, HEAP.replace("NAME", name))


def ultimate(folder="course", old="", new=""):
    return write(f"{folder}/ultimate.py", ULTIMATE.read_text().replace(old, new))


def games(*arguments, **options):
    """The games of a short match, in which nobody may forfeit."""
    played = run_json("play", *arguments, "--games", 2, "--seed", 1, "--no-save", **options)
    assert [game["fault"] for game in played["games"]] == [None, None], played
    return [game["moves"] for game in played["games"]]


def counting(file="count.py", parameters="board: str", body="len(load_board(board).legal_moves())"):
    return write(
        file,
        f"""
        from plyground import hookimpl, load_board
        print("I am run")

        def count({parameters}):
            print({body})

        @hookimpl
        def register_commands(register):
            register("count", count)
        """,
    )


def test_the_flag_goes_anywhere_and_a_file_is_run_once():
    plugin = counting()
    Path("link.py").symlink_to(plugin)
    variable = os.pathsep.join(["", ultimate(), str(Path(plugin).absolute())])
    words = "--plugin", plugin, "count", "--plugin=./count.py", "ultimate", "--plugin", "link.py"
    done = run(*words, env={"PLYGROUND_PLUGINS": variable})
    assert done.stdout == "81\n"
    assert done.stderr.count("I am run") == 1


def test_a_command_can_come_from_a_flag_that_follows_it():
    assert run("count", "tictactoe", "--plugin", counting()).stdout == "9\n"


def test_a_commands_own_flag_is_left_to_it():
    plugin = counting(parameters="plugin: str = ''", body="plugin")
    assert run("--plugin", plugin, "count", "--plugin", "reverb").stdout == "reverb\n"


def test_a_commands_argument_may_be_called_plugin():
    plugin = counting(parameters="plugin: str", body="plugin")
    assert run("count", "reverb", "--plugin", plugin).stdout == "reverb\n"


@pytest.mark.parametrize("command", ["play", "serve"])
def test_help_and_the_tab_key_know_the_flag(command):
    assert "--plugin FILE.py" in run(command, "--help").stdout
    typed = {"COMP_WORDS": f"plyground\n{command}\n--plu", "COMP_CWORD": "2"}
    assert run(env=typed | {"_PLYGROUND_COMPLETE": "complete_bash"}).stdout == "--plugin\n"


def test_the_library_reads_the_variable(monkeypatch):
    monkeypatch.setenv("PLYGROUND_PLUGINS", ultimate())
    assert len(load_board("ultimate").legal_moves()) == 81
    assert len(Registry.load([heap(), ULTIMATE]).files) == 2
    monkeypatch.setenv("PLYGROUND_PLUGINS", "gone.py")
    with pytest.raises(SpecError, match=r"PLYGROUND_PLUGINS: there is no file gone\.py"):
        Registry.load()
    assert "PLYGROUND_PLUGINS: there is no file gone.py" in run("plugins", code=2).stderr


def test_more_files_run_none_again_and_replace_their_namesakes():
    first = Registry.load([ultimate()])
    write("kit/ultimate.py", "")
    Path("kit/ultimate.py").write_bytes(ULTIMATE.read_bytes().replace(b"\n", b"\r\n"))
    assert first.with_files(["kit/ultimate.py"]) is first
    more = first.with_files([heap()])
    assert load_board("ultimate", registry=more) == load_board("ultimate", registry=first)
    newer = ultimate("newer", "abcdefghi", "ABCDEFGHI")
    assert "A1" in load_board("ultimate", registry=first.with_files([newer])).legal_moves()


def test_loading_again_sees_an_edit_to_a_plugins_other_files():
    assert load_board("heap", registry=Registry.load([heap()])).legal_moves() == ["1", "2"]
    write("course/helpers.py", "TAKES = (1, 2, 3)")
    board = load_board("heap", registry=Registry.load(["course/heap.py"]))
    assert board.legal_moves() == ["1", "2", "3"]
    assert pickle.loads(pickle.dumps(board)) == board


def test_a_plugin_that_a_script_has_imported_is_not_run_again():
    ultimate(".")
    script = """
        import ultimate, plyground
        registry = plyground.Registry.load(["ultimate.py"])
        assert plyground.load_board("ultimate", registry=registry) == ultimate.Ultimate()
    """
    run(write("script.py", script), command=[sys.executable])


def test_in_the_callers_process_each_run_has_its_own_plugins():
    small = Registry.load([heap("a/heap.py", stones=3)])
    large = Registry.load([heap("b/heap.py", stones=9)])
    seen = []

    def player(turn):
        import heap

        assert isinstance(turn.board, heap.Heap)
        seen.append(load_board("heap").stones)
        return "1"

    for registry in (small, large):
        play_match(player, "random", board="heap", registry=registry, seed=1)
    run_tournament([player, "random"], board="heap", registry=small, games=2, seed=1)
    assert (seen[0], 9 in seen, seen[-1]) == (3, True, 3)
    with pytest.raises(SpecError, match="no board 'heap'"):
        load_board("heap")


@pytest.mark.parametrize("isolate", [False, True])
def test_a_bot_imports_the_loaded_plugin_and_never_its_own_copy(isolate):
    registry = Registry.load([ultimate()])
    ultimate("ada", "FULL = 0o777", "raise SystemExit")
    ada = bot("ada/mine.py", USES_ULTIMATE, IMPORTS_ULTIMATE)
    named_alike = bot("bo/ultimate.py", USES_ULTIMATE, IMPORTS_ULTIMATE)
    match = play_match(
        ada, named_alike, board="ultimate", registry=registry, seed=1, isolate=isolate
    )
    assert match.games[0].fault is None


@pytest.mark.parametrize("isolate", [False, True])
def test_a_bot_keeps_its_own_modules_and_the_referee_its_rules(isolate):
    registry = Registry.load([heap()])
    write("ada/heap.py", "def push(): pass")
    write("ada/heap_rules.py", "Heap = None")
    body = "assert heap.push and heap_rules.Heap is None\nreturn '1'"
    ada = bot("ada/bot.py", body, "import heap, heap_rules")
    bo = bot("bo/bot.py", USES_HEAP, IMPORTS_HEAP)
    match = play_match(ada, bo, board="heap", registry=registry, seed=1, isolate=isolate)
    assert match.games[0].fault is None
    assert match.games[0].moves == ("1",) * 7


@pytest.mark.slow
@pytest.mark.parametrize("name", ["random", "chess", "my-game", "my.game"])
def test_a_plugin_of_any_name_plays_and_hides_no_module(name):
    library("chess")
    plugin = heap(f"{name}.py")
    write(plugin, "import chess, random\nchess.Board, random.choice\n" + Path(plugin).read_text())
    body = "chess.Board, random.choice\nassert pickle.loads(pickle.dumps(turn.board)) == turn.board"
    match = bot("b.py", body, "import chess, pickle"), "random", "--board", "heap"
    assert games(*match, "--plugin", plugin) == games(*match, "--plugin", plugin, sandbox())
    warned = "a bot cannot import" in run("plugins", "--plugin", plugin).stderr
    assert warned == name.isidentifier()


def test_two_plugins_with_one_name_each_keep_their_own_modules():
    first = heap("a/game.py", "one", stones=3)
    second = heap("b/game.py", "two", stones=9)
    write("b/heap_rules.py", HEAP_RULES.replace("from helpers import TAKES", "TAKES = (1, 4)"))
    registry = Registry.load([first, second])
    for name, moves in (("one", ["1", "2"]), ("two", ["1", "4"])):
        assert load_board(name, registry=registry).legal_moves() == moves
        body = f"assert load_board('{name}').legal_moves() == {moves} and game.STONES == 3"
        player = bot("b.py", body, "import game\nfrom plyground import load_board")
        match = play_match(player, "random", board=name, registry=registry, seed=1)
        assert match.games[0].fault is None


def test_a_plugin_imports_another_that_is_given_after_it():
    players = """
        from plyground import hookimpl
        from ultimate import Ultimate

        @hookimpl
        def register_boards(register):
            register("again", lambda: Ultimate())
    """
    registry = Registry.load([write("other/again.py", players), ultimate()])
    assert load_board("again", registry=registry) == load_board("ultimate", registry=registry)


def shown_of(plugin):
    return set(Bundle.of_plugin(plugin, rules_only=True).files)


def test_what_only_a_plugins_players_use_is_fingerprinted_and_not_shown():
    plugin = """
        def weights():
            import book
            return open("weights.json")

        def sizes():
            import tables
            return open("sizes.txt")

        class Model:
            def __call__(self, turn):
                return weights(), sizes()

        def register_boards(register):
            register("game", lambda: sizes())

        def register_players(register):
            register("model", Model)
    """
    rules = {"game.py", "tables.py", "sizes.txt"}
    everything = rules | {"book.py", "weights.json"}
    for name in everything:
        write(name, "")
    assert shown_of(write("game.py", plugin)) == rules
    assert set(Bundle.of_plugin("game.py").files) == everything


def test_a_plugin_takes_only_what_it_needs():
    write("course/model_search.py", "def search(): pass")
    write("course/ultimate/answer.c", "")
    own = {"heap.py", "heap_rules.py", "helpers.py", "stones.json"}
    assert shown_of(heap()) == own
    assert shown_of(ultimate()) == {"ultimate.py"}

    bot("course/answer.py", "pass")
    later = write("course/later.py", "def model():\n    import answer")
    assert shown_of(later) == {"later.py"}
    assert set(Bundle.of_plugin(later).files) == {"later.py", "answer.py"}
    bot("course/ultimate/bot.py", "pass")
    assert set(Bundle.of_plugin(ultimate()).files) == {"ultimate.py"}
    at_once = write("course/at_once.py", "import answer")
    assert shown_of(at_once) == {"at_once.py", "answer.py"}


@pytest.mark.slow
def test_the_sandbox_has_the_plugin_and_no_more_of_its_folder():
    plugin = heap()
    for secret in ("model_search.py", "rubric.toml", "grades/gradebook.csv"):
        write(f"course/{secret}", "")
    model = """
        from plyground import hookimpl

        @hookimpl
        def register_players(register):
            register("model", lambda: lambda turn: "1")
    """
    own = ["heap.py", "heap_rules.py", "helpers.py", "stones.json"]
    body = f"assert (seen := sorted(os.listdir({str(Path('course').absolute())!r}))) == {own}, seen"
    ada = bot("ada/bot.py", USES_HEAP + body, IMPORTS_HEAP)
    plugins = "--plugin", plugin, "--plugin", write("course/model.py", model)
    assert games(ada, "model", "--board", "heap", sandbox(), *plugins)


@pytest.mark.slow
@pytest.mark.parametrize(
    "entrants", ["class --sandbox", "class --no-sandbox", "class/ada/main.sh class/bo/bot.py"]
)
def test_what_a_bot_starts_has_the_plugin(entrants):
    sandbox()
    program = """
        import subprocess, sys
        import heap, plyground

        assert plyground.load_board("heap") == heap.Heap(7)
        subprocess.run(["plyground", "plugins", "heap"], check=True, capture_output=True)
        for line in sys.stdin:
            if line.startswith(("plyground", "go")):
                print("ready" if line[0] == "p" else "move 1", flush=True)
    """
    write("class/ada/main.py", program)
    write("class/ada/bot.toml", 'run = "python main.py"')
    Path(write("class/ada/main.sh", f"#!/bin/sh\nexec {sys.executable} class/ada/main.py")).chmod(
        0o755
    )
    spawning = """
        import multiprocessing, operator
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            return pool.apply(operator.methodcaller("legal_moves"), [turn.board])[0]
    """
    bot("class/bo/bot.py", spawning)
    contest = *entrants.split(), "--board", "heap", "--games", 2, "--seed", 1, "--move-time", 30
    table = run_json("tournament", *contest, "--plugin", heap(), "--workers", 1)
    assert [row["forfeits"] for row in table["standings"]] == [0, 0]


@pytest.mark.slow
def test_a_grade_is_the_same_at_home_and_in_class_whatever_copy_is_handed_in():
    sandbox()
    grade = "grade", "--rubric", write("rubric.toml", RUBRIC)
    for student in ("home", "class/none", "class/same", "class/edited", "class/broken"):
        bot(f"{student}/player.py", USES_ULTIMATE, IMPORTS_ULTIMATE)
    bot("class/loose.py", USES_ULTIMATE, IMPORTS_ULTIMATE)
    for folder in ("home", "class", "class/same"):
        ultimate(folder)
    ultimate("class/edited", "LINES = (", "def choose_move(turn): pass\nLINES = (0, ")
    ultimate("class/broken", "LINES = (", "LINES = ((")
    shutil.make_archive("download", "zip", "class")
    assert "ultimate.py" in zipfile.ZipFile("download.zip").namelist()

    at_home = run_json(*grade, "home/player.py", "--plugin", "home/ultimate.py", "--out", "mine")
    in_class = run_json(*grade, "download.zip", "--plugin", ultimate(), "--out", "theirs")
    (own,) = at_home["students"]
    assert own["points"] > 0
    labels = "broken", "edited", "loose", "none", "same"
    points = {each["label"]: each["points"] for each in in_class["students"]}
    assert points == dict.fromkeys(labels, own["points"])


@pytest.mark.slow
def test_a_students_page_repeats_a_fault_and_shows_none_of_the_instructors_files():
    sandbox()
    bot("class/ada/bot.py", "turn.board.play(next(iter(PLACES)) * 2)", IMPORTS_ULTIMATE)
    bot("class/bo/bot.py", "pass")
    plugins = "--plugin", ultimate("private notes"), "--plugin", heap("private notes/heap.py")
    run("grade", "class", "--rubric", write("rubric.toml", RUBRIC), *plugins, "--out", "grades")
    page = Path("grades/students/ada/index.html").read_text()
    assert "KeyError" in page
    assert "private notes" not in page + Path("grades/students/ada/results.json").read_text()

    ultimate("class/ada")
    command = html.unescape(re.search(r"plyground (--plugin[^<\n]*)", page)[1])
    assert "KeyError: 'a9a9'" in run(*shlex.split(command), cwd="class/ada").text


@pytest.mark.slow
def test_a_server_is_given_the_plugin_or_says_that_it_needs_it():
    ada = bot("bots/ada.py", USES_ULTIMATE, IMPORTS_ULTIMATE)
    flags = "--board", "ultimate", "--plugin", ultimate()
    serving = "--workers", "1", "--player", f"ada={ada}"
    with Service(*serving, "--plugin", ultimate("server"), boards="ultimate") as service:
        assert games(f"ada@{service.address}", "random", *flags) == games(ada, "random", *flags)
    with Service("--workers", "1", "--player", "random") as service:
        refused = run("play", f"random@{service.address}", "random", *flags, code=2)
        assert "start the server with --plugin" in " ".join(refused.stderr.split())
