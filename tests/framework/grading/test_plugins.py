"""A rubric's own plugins."""

import shutil
from pathlib import Path

import pytest

from plyground import Registry, SpecError
from plyground.grading.gauntlet import baselines_of
from plyground.grading.rubric import read_rubric
from tests.support import ROOT, bot, run, run_json, sandbox, write

ULTIMATE = ROOT / "tests" / "samples" / "plugins" / "ultimate.py"
RIVAL = """
    import plyground

    @plyground.hookimpl
    def register_players(register):
        register("rival", lambda: lambda turn: turn.board.legal_moves()[-1])
"""


def rubric_with(plugins, opponent="random"):
    text = f"""
        {plugins}
        board = "ultimate"
        games = 2

        [[level]]
        opponent = "{opponent}"
        score = 0
        points = 1
    """
    file = write("course/rubric.toml", text)
    shutil.copy(ULTIMATE, "course")
    write("course/more/rivals.py", RIVAL)
    return Path(file)


@pytest.mark.parametrize("rivals", ["more/rivals.py", r"more\rivals.py"])
def test_plugins_are_from_the_rubrics_folder_and_may_have_its_baselines(rivals):
    write("ultimate.py", "raise SystemExit('this is another file of that name')")
    file = rubric_with(f"plugins = ['ultimate.py', '{rivals}']", "rival")
    rubric = read_rubric(file, Registry.load())
    assert rubric.board == "ultimate"
    assert [each.player for each in baselines_of(rubric)] == ["rival"]


def test_the_same_plugin_may_be_given_by_a_flag_too():
    file = rubric_with('plugins = ["ultimate.py"]')
    assert read_rubric(file, Registry.load([ULTIMATE])).board == "ultimate"


@pytest.mark.parametrize(
    ("plugins", "clue"),
    [
        ("", r"there is no board 'ultimate'.*course/ultimate.py.*plugins = \["),
        ('plugins = ["gone.py"]', "needs the plugin gone.py.*course; copy it there"),
        ('plugins = ["broken.py"]', "(?s)mend the plugin broken.py.*ZeroDivisionError"),
        ('plugins = ["a-package"]', "needs the plugin 'a-package'.*install"),
        ('plugins = ["ultimate"]', "needs the plugin 'ultimate'.*name a .py file"),
        ('plugins = "ultimate.py"', "plugins must be a list of files"),
    ],
)
def test_a_plugin_that_is_lacking_is_named_with_the_way_to_give_it(plugins, clue):
    write("course/broken.py", "1 / 0")
    with pytest.raises(SpecError, match=clue):
        read_rubric(rubric_with(plugins), Registry.load())


@pytest.mark.slow
def test_a_changed_plugin_plays_the_games_again_and_a_moved_one_does_not():
    sandbox()
    rubric_with('plugins = ["ultimate.py", "more/rivals.py"]', "rival")
    bot("class/ada.py", "assert PLACES", "from ultimate import PLACES")
    first = run("grade", "class", "--rubric", "course/rubric.toml")
    assert "1/1" in first.stdout

    Path("course").rename("moved")
    again = "grade", "class", "--rubric", "moved/rubric.toml"
    assert "0 games to play, and 2 kept" in run(*again).stderr

    with Path("moved/ultimate.py").open("a") as plugin:
        plugin.write("PLACES = dict(PLACES)\n")
    assert "a plugin has changed (ultimate.py)" in " ".join(run(*again).stderr.split())


@pytest.mark.slow
def test_grades_on_a_plugins_hex_are_not_redone_on_our_own_unless_forced():
    write(
        "rubric.toml", 'board = "hex:size=3"\n[[level]]\nopponent = "random"\nscore = 0\npoints = 1'
    )
    grade = "grade", bot("ada.py", ""), "--rubric", "rubric.toml", "--no-sandbox"
    told = run(*grade, "--plugin", ULTIMATE.with_name("hexgame.py")).stderr
    assert 'add to rubric.toml: plugins = ["hexgame.py"]' in " ".join(told.split())
    assert "--plugin hexgame.py" in " ".join(run(*grade, code=2).stderr.split())
    assert "set aside" in run(*grade, "--force").stderr


ENGINE = """
from plyground import Analysis, Engine, hookimpl

class Last(Engine):
    def accepts(self, board):
        return True

    def analyse(self, board, limit):
        from book import last

        return Analysis(lines={last(board): (last(board),)})

@hookimpl
def register_engines(register):
    register("last", Last())
"""
MODEL = """
def model():
    from answer import perfect

    return perfect

@hookimpl
def register_players(register):
    register("model", model)
"""


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--no-sandbox"]])
@pytest.mark.parametrize("allow_search", ["true", "false"])
def test_a_graded_bot_gets_no_answer_from_the_plugins(flags, allow_search):
    sandbox()
    plugins = 'plugins = ["ultimate.py", "engine.py"]'
    rubric = rubric_with(f"{plugins}\n        allow-search = {allow_search}", "model")
    write("course/ultimate.py", ULTIMATE.read_text() + MODEL)
    write("course/answer.py", "def perfect(turn): return turn.board.legal_moves()[0]")
    write("course/engine.py", ENGINE)
    write("course/book.py", "def last(board): return board.legal_moves()[-1]")
    bot("class/engine/bot.py", "engine.Last().analyse(turn.board, None)", "import engine")
    bot("class/book/bot.py", "pass", "import book")
    bot("class/factory/bot.py", "ultimate.model()", "import ultimate")
    bot("class/answer/bot.py", "pass", "import answer")
    bot("class/own/bot.py", "assert answer.MINE and engine.MINE", "import answer, engine, ultimate")
    write("class/own/answer.py", "MINE = True")
    write("class/own/engine.py", "MINE = True")

    on_the_path = {"PYTHONPATH": str(Path("course").absolute())}
    students = run_json("grade", "class", "--rubric", rubric, *flags, env=on_the_path)["students"]
    assert len(students) == 5
    passed = {each["label"] for each in students if each["points"]}
    assert passed == ({"own", "engine", "book"} if allow_search == "true" else {"own"})


@pytest.mark.slow
def test_a_graded_bot_may_not_call_a_player_or_an_engine_in_the_games_own_file():
    rubric = rubric_with('plugins = ["ultimate.py"]')
    write("course/ultimate.py", ULTIMATE.read_text() + MODEL + ENGINE)
    bot("class/ada/bot.py", "ultimate.model()", "import ultimate")
    bot("class/bo/bot.py", "ultimate.Last()", "import ultimate")
    run("grade", "class", "--rubric", rubric, "--no-sandbox")
    assert "may not use ultimate.model" in Path("grades/students/ada/index.html").read_text()
    assert "may not use ultimate.Last" in Path("grades/students/bo/index.html").read_text()


@pytest.mark.slow
def test_a_plugins_format_called_gauntlet_changes_no_grade():
    plugin = """
        import plyground

        class Nobody(plyground.Schedule):
            def total(self):
                return 0

            def next_round(self, played):
                return []

        @plyground.hookimpl
        def register_schedules(register):
            register("gauntlet", Nobody)
    """
    rubric = rubric_with('plugins = ["ultimate.py", "formats.py"]')
    write("course/formats.py", plugin)
    [ada] = run_json("grade", bot("ada.py", ""), "--rubric", rubric, "--no-sandbox")["students"]
    assert ada["points"] == 1
