"""A rubric's own plugins."""

import shutil
from pathlib import Path

import pytest

from plyground import Registry, SpecError
from plyground.grading.gauntlet import baselines_of
from plyground.grading.rubric import read_rubric
from tests.support import ROOT, bot, run, sandbox, write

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
