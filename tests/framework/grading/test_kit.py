"""What `new course` writes, used as its students and its instructor would use it."""

import json
import re
import shlex
import shutil
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from plyground import Registry, SpecError
from plyground.grading.kit import ladder
from plyground.grading.kit.contents import make_kit
from plyground.grading.kit.needs import needs_of
from plyground.storage.store import Store
from tests.support import ROOT, bot, library, run, run_json, sandbox, write

AMPLE = 600  # seconds, so that no machine is too slow to measure
ULTIMATE = ROOT / "tests" / "samples" / "plugins" / "ultimate.py"
NIM = '''
    from dataclasses import dataclass

    from plyground import Board, Outcome, hookimpl

    {takes}

    @dataclass(frozen=True)
    class Nim(Board):
        stones: int
        side: int = 0

        def to_move(self):
            return self.side

        def legal_moves(self):
            return [str(take) for take in TAKES if take <= self.stones]

        def play(self, move):
            return Nim(self.stones - int(move), 1 - self.side)

        def outcome(self):
            return None if self.stones else Outcome(1 - self.side)

    def nim(stones: int = 9, notes: str = ""):
        """Whoever takes the last stone wins."""
        return Nim(stones)

    @hookimpl
    def register_boards(register):
        register("nim", nim, title="Take Away")
'''


def nim(path, takes="TAKES = (1, 2, 3)"):
    return write(path, NIM.format(takes=takes))


@pytest.fixture
def short_kit(monkeypatch):
    """Writes ./kit with the lowest level as its only candidate, which is quick to measure."""
    monkeypatch.setattr(ladder, "candidates_in", lambda _: ["computer:level=1"])

    def written(board, *plugins):
        for name, content in make_kit(board, Registry.load(plugins), AMPLE).files.items():
            Path("kit", name).parent.mkdir(parents=True, exist_ok=True)
            Path("kit", name).write_bytes(content)
        return Path("kit")

    return written


def commands_in(kit, start):
    """The README's commands that start so, without their first word."""
    lines = Path(kit, "README.md").read_text("utf-8").splitlines()
    return [shlex.split(line)[1:] for line in lines if line.startswith(start)]


def at_home(folder, **options):
    [command] = commands_in(folder, "plyground grade")
    [student] = run_json(*command, cwd=folder, **options)["students"]
    return student


def games_of(label, grades):
    """All that happened in a student's games, whatever the student is called."""
    with Store(Path(grades, "games.db")) as store:
        games = [game for _, game in store.games("games") if label in game.players]
    return {game.seed: (game.moves, game.winner, game.forfeit) for game in games}


def students_work(import_the_game):
    """Write each student's files in own/NAME. The import must define `rank(move)`."""
    bot("own/adaimports/bot.py", "return max(turn.board.legal_moves(), key=rank)", import_the_game)
    bot("own/bodice/bot.py", "return turn.rng.choice(turn.board.legal_moves()[:3])")
    bot("own/cyfiles/bot.py", "return pick(turn.board.legal_moves())", "from picker import pick")
    write(
        "own/cyfiles/picker.py",
        """
        import json, random
        WIDTH = json.load(open("weights.json"))["width"]
        def pick(moves):
            return random.choice(list(set(moves))[:WIDTH])
        """,
    )
    write("own/cyfiles/weights.json", '{"width": 2}')
    bot("own/dicrash/bot.py", "assert turn.side == 0")
    return sorted(Path("own").iterdir())


def assert_home_is_as_the_class(kit, students):
    sandbox()
    rubric = kit / "rubric.toml"
    rubric.write_text(rubric.read_text().replace("games = 20", "games = 4"))  # to be quick
    with zipfile.ZipFile("class.zip", "w") as download:
        for number, own in enumerate(students):
            for file in own.iterdir():
                # Canvas puts a number after the name of a file that is handed in again.
                name = file.name.replace("bot.py", f"bot-{number}.py") if number else file.name
                download.write(file, f"{own.name}_{100 + number}_9{number}_{name}")
    in_class = run_json("grade", "class.zip", "--rubric", rubric)["students"]
    baselines = len({level["opponent"] for level in in_class[0]["levels"]})
    assert [each["forfeits"] for each in in_class] == [0, 0, 0, 2 * baselines]

    for own, marks in zip(students, in_class, strict=True):
        home = shutil.copytree(kit, Path("homes", f"{own.name}'s homework é"))
        shutil.copytree(own, home, dirs_exist_ok=True)
        assert at_home(home) == marks | {"label": home.name, "id": None}
        games = games_of(home.name, home / "grades")
        assert len(games) == 4 * baselines
        assert games == games_of(own.name, "grades")


@pytest.mark.slow
def test_a_bundled_games_grade_at_home_is_the_sandboxed_class_runs(short_kit):
    students = students_work("from plyground import Position\nrank = int")
    kit = short_kit("connect4:width=5,height=4")
    assert "room for only 2 baselines" in (kit / "rubric.toml").read_text()
    assert_home_is_as_the_class(kit, students)


@pytest.mark.slow
def test_a_plugins_grade_at_home_is_the_sandboxed_class_runs(short_kit):
    students = students_work("from ultimate import PLACES\nrank = PLACES.get")
    assert_home_is_as_the_class(short_kit("ultimate", ULTIMATE), students)


@pytest.mark.slow
def test_on_a_drawn_game_the_starter_earns_little_and_perfect_play_earns_all():
    said = run("new", "course", "CS101", "--board", "tictactoe", "--seconds", AMPLE).stdout
    assert "Left out: computer:level=6 scored" in said
    assert {file.name for file in Path("CS101").iterdir()} <= set(said.split())
    starter = at_home("CS101")
    assert starter["points"] == 10
    measured = re.search(r"starter bot scored ([\d.]+)%", Path("CS101/rubric.toml").read_text())
    assert starter["levels"][0]["score"] == pytest.approx(float(measured[1]) / 100)

    perfect = """
        from functools import cache

        @cache
        def value(board):
            '''The result of best play for whoever has just moved, and then that of random play.'''
            if outcome := board.outcome():
                return (0, 0) if outcome.winner is None else (1, 1)
            replies = [value(board.play(move)) for move in board.legal_moves()]
            return -max(replies)[0], -sum(luck for _, luck in replies) / len(replies)

        def choose_move(turn):
            return max(turn.board.legal_moves(), key=lambda move: value(turn.board.play(move)))
    """
    write("CS101/bot.py", perfect)
    assert at_home("CS101")["points"] == 100

    lines = Path("CS101/openings.txt").read_text().splitlines()[1:]
    with Store(Path("CS101/grades/games.db")) as store:
        games = [game for _, game in store.games("games")]
    assert {" ".join(game.moves[: game.opening_plies]) for game in games} == set(lines)
    assert len(lines) == 10


@pytest.mark.slow
def test_the_readmes_way_to_open_a_file_works_from_another_folder(short_kit):
    kit = short_kit("nim:stones=2", nim("nim.py"))
    assert not (kit / "openings.txt").exists()
    [advice] = re.findall(r"```python\n(.*?)```", (kit / "README.md").read_text("utf-8"), re.DOTALL)
    write(kit / "weights.json", "1")
    write(kit / "bot.py", f"{advice}\ndef choose_move(turn):\n    return text\n")
    played = run(
        "play", kit / "bot.py", "random", "--board", "nim", "--plugin", "nim.py", "--seed", 1
    )
    assert "forfeit" not in played.text
    assert at_home(kit)["forfeits"] == 0


@pytest.mark.slow
def test_a_kit_has_its_plugins_own_files_and_nothing_else_of_the_instructors(short_kit):
    plugin = nim("private/nim.py", "from nim_rules import TAKES")
    write(
        "private/nim_rules.py",
        """
        import json, pathlib
        TAKES = json.loads(pathlib.Path(__file__).with_name("takes.json").read_text())
        """,
    )
    write("private/takes.json", "[1, 2]")
    write("private/marks.csv", "ada,100")
    bot("private/nim/answer.py", "")
    kit = short_kit("nim:stones=8", plugin, write("private/other.py", ""))
    names = {"README.md", "bot.py", "rubric.toml", "nim.py", "nim_rules.py", "takes.json"}
    assert {file.name for file in kit.iterdir()} == names | {"openings.txt"}
    assert not any(str(Path.cwd()) in file.read_text("utf-8") for file in kit.iterdir())
    readme = (kit / "README.md").read_text("utf-8")
    assert "# Write a bot for Take Away" in readme
    assert "Whoever takes the last stone wins." in readme

    shutil.rmtree("private")
    moved = kit.rename("elsewhere")
    by_hand, *with_the_bot = commands_in(moved, "plyground play")
    run(*by_hand, "--seed", 1, input="1\n" * 8, cwd=moved)
    for command in with_the_bot:
        assert "forfeit" not in run(*command, "--seed", 1, cwd=moved).text
    assert at_home(moved)["forfeits"] == 0


@pytest.mark.slow
def test_an_installed_plugin_travels_as_a_wheel_that_pip_installs():
    write("site/nimpack/__init__.py", "")
    write("site/nimpack/rules.py", "TAKES = (1, 2)")
    nim("site/nimpack/plugin.py", "from nimpack.rules import TAKES")
    info = Path("site/Nim_Pack-1.2.dist-info")
    write(info / "METADATA", "Metadata-Version: 2.1\nName: Nim.Pack\nVersion: 1.2\n")
    write(info / "entry_points.txt", "[plyground]\nnim = nimpack.plugin\n")
    arguments = "new", "course", "kit", "--board", "nim", "--seconds", AMPLE
    run(*arguments, env={"PYTHONPATH": str(Path("site").absolute())})
    shutil.rmtree("site")

    [grade] = commands_in("kit", "plyground grade")
    assert "needs the plugin 'Nim.Pack'" in run(*grade, cwd="kit", code=2).stderr
    install = commands_in("kit", "pip install")[-1]
    target = Path("installed").absolute()
    pip = [sys.executable, "-m", "pip"]
    run(*install, "--no-index", "--target", target, command=pip, cwd="kit")
    assert at_home("kit", env={"PYTHONPATH": str(target)})["forfeits"] == 0


WITH_AN_ANSWER = """
    TAKES = (1, 2, 3)
    from plyground import Engine

    class Model(Engine):
        def accepts(self, board):
            return False

        def analyse(self, board, limit): ...

        def solve(self, board, limit): ...

    def model():
        from answer import perfect
        return perfect

    @hookimpl
    def register_{}(register):
        register("model", {})
"""


@pytest.mark.parametrize(
    ("kind", "target"), [("players", "model"), ("engines", "Model()"), ("solvers", "Model()")]
)
def test_a_plugin_that_would_hand_out_an_answer_is_refused(kind, target):
    plugin = nim("nim.py", WITH_AN_ANSWER.format(kind, target))
    with pytest.raises(SpecError, match=r"nim.py would give .*\(model\); move .* file of its own"):
        make_kit("nim", Registry.load([plugin]), AMPLE)


@pytest.mark.slow
def test_force_hands_out_the_answer_and_says_so():
    write("answer.py", "def perfect(turn): return str(turn.board.stones % 4 or 1)")
    plugin = nim("nim.py", WITH_AN_ANSWER.format("players", "model"))
    new = "new", "course", "kit", "--board", "nim", "--plugin", plugin, "--seconds", AMPLE
    assert "--force" in run(*new, code=2).stderr
    assert not Path("kit").exists()
    assert "  answer.py\n" in run(*new, "--force").stdout
    run("play", "model", "random", "--board", "nim", "--plugin", plugin, "--seed", 1, cwd="kit")


@pytest.mark.slow
def test_a_board_that_tells_no_bots_apart_is_said_to(short_kit):
    rubric = short_kit("nim:stones=5", nim("nim.py", "TAKES = (1,)")) / "rubric.toml"
    assert "Warning: no baseline clearly beats random" in rubric.read_text()
    assert max(level["score"] for level in tomllib.loads(rubric.read_text())["level"]) == 0.5


@pytest.mark.parametrize(
    ("board", "module", "extras"),
    [
        ("connect4", "json", []),
        ("chess", "chess", ["chess"]),
        ("openspiel:game=hex", "pyspiel", ["openspiel"]),
    ],
)
def test_a_board_names_the_extra_that_it_needs(board, module, extras):
    library(module)
    needs = needs_of(board, Registry.load())
    assert needs.extras == extras
    assert not needs.to_install


def test_a_plugin_names_the_libraries_that_plyground_does_not_bring():
    plugin = nim("nim.py", "import psutil, yaml; TAKES = (1, 2)")
    needs = needs_of("nim", Registry.load([plugin]))
    assert needs.to_install == [f"psutil=={library('psutil').__version__}"]


def test_the_readme_installs_plyground_as_its_own_readme_does():
    ours = (ROOT / "README.md").read_text("utf-8")
    template = (ROOT / "framework/plyground/grading/kit/README.md.in").read_text("utf-8")
    for words in (
        "Python 3.11 or later",
        "python3 -m venv .venv",
        ". .venv/bin/activate",
        r".venv\Scripts\activate",
        'pip install ".[',
    ):
        assert words in ours
        assert words in template


@pytest.mark.parametrize(
    ("file", "takes", "board", "clue"),
    [
        ("bot.py", "TAKES = (1, 2)", "nim", "has a file bot.py, and so has every kit"),
        ("nim.py", "TAKES = (1, 2)", "nim:notes=takes.json", "option notes names a file"),
        (
            "nim.py",
            "import json; TAKES = json.load(open(__file__[:-6] + 'takes' + '.json'))",
            "nim",
            "a copy of nim.py does not work by itself",
        ),
    ],
)
def test_a_game_that_would_not_work_for_students_is_refused(file, takes, board, clue):
    write("takes.json", json.dumps([1, 2]))
    with pytest.raises(SpecError, match=clue):
        make_kit(board, Registry.load([nim(file, takes)]), AMPLE)


@pytest.mark.parametrize(
    ("arguments", "clue"),
    [
        (["course", "kit"], "add --board"),
        (["course", "mine", "--board", "connect4"], "already exists"),
        (["course", "../kit", "--board", "connect4"], "cannot be a name"),
        (["course", "kit", "--board", "connect4", "--seconds", "1e-9"], "more --seconds"),
        (["board", "kit", "--force"], "--force is for `new course`"),
        (["player", "kit", "--board", "connect4"], "is for `new course`"),
    ],
)
def test_a_command_that_fails_writes_nothing(arguments, clue):
    Path("mine").mkdir()
    assert clue in " ".join(run("new", *arguments, code=2).stderr.split())
    assert not Path("kit").exists()
    assert not any(Path("mine").iterdir())
