"""A grade uses no model but those that its rubric names."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from plyground import Registry, SpecError, play_game
from plyground.bots.plugin_paths import ShownPlugins
from plyground.grading.gauntlet import baselines_of
from plyground.grading.kit.needs import needs_of
from plyground.grading.marks import Played
from plyground.grading.rubric import read_rubric
from tests.framework.models.support import plugin, registered
from tests.plugins.players.support import BOARD, random_model
from tests.support import bot, run_json, write


def rubric(opponent, more=""):
    text = f"""
        board = "{BOARD}"
        games = 2
        {more}
        [[level]]
        opponent = "{opponent}"
        score = 0
        points = 1
        """
    return write("course/rubric.toml", text)


@pytest.mark.parametrize(
    ("opponent", "refusal"),
    [
        ("learned:simulations=5", "whichever model a machine has"),
        ("learned:model=a.npz", "plays by the clock"),
        ("learned:model=outside.npz,simulations=5", "outside.npz"),
        ("computer:level=7", "plays by the clock"),
    ],
)
def test_a_baseline_must_play_alike_on_every_machine(opponent, refusal):
    for file in (None, "course/a.npz", "outside.npz"):
        random_model(file)
    with pytest.raises(SpecError, match=refusal):
        baselines_of(read_rubric(Path(rubric(opponent)), Registry.load()))


def test_a_lesson_ignores_the_data_folders_model():
    game = play_game("random", "random", board=BOARD, seed=1)
    played = Played(game_id=1, number=1, opponent="baseline", game=game)
    registry = Registry.load()
    without = played.review(registry).position(0)
    random_model()
    assert played.review(registry).position(0) == without


@pytest.mark.slow
def test_a_model_is_named_from_the_rubrics_folder_which_may_move():
    def baselines_version(folder):
        arguments = "ada.py", "--rubric", f"{folder}/rubric.toml", "--out", "grades"
        run_json("grade", *arguments, "--no-sandbox")
        [store] = Path("grades").rglob("*.db")
        with closing(sqlite3.connect(store)) as db:
            return db.execute("SELECT max(version) FROM entrants").fetchone()[0]

    bot("ada.py", "return turn.board.legal_moves()[0]")
    rubric("learned:model=a.npz,simulations=2")
    random_model("course/a.npz")
    first = baselines_version("course")
    Path("course").rename("moved")
    assert baselines_version("moved") == first
    random_model("moved/a.npz", seed=1)
    assert baselines_version("moved") == first + 1


@pytest.mark.slow
def test_no_graded_bot_or_baseline_finds_a_model(home):
    body = f"""
    os.environ["PLYGROUND_HOME"] = {str(home)!r}
    assert not plyground.Adviser(turn.board_spec).trained
    return turn.board.legal_moves()[0]
    """.strip()
    for file in ("ada.py", "course/baseline.py"):
        write(file, f"import os, plyground\ndef choose_move(turn):\n    {body}\n")
    random_model()
    arguments = "ada.py", "--rubric", rubric("baseline.py", "allow-search = true"), "--no-sandbox"
    [ada] = run_json("grade", *arguments, "--out", "grades")["students"]
    assert ada["forfeits"] == 0


def test_a_student_gets_a_games_data_and_not_its_model():
    write("game/data/table.txt", "rules")
    write("game/data/m.npz", "the baseline")
    registry = plugin(registered('models=["data/m.npz"]'))
    assert set(needs_of("pairs", registry).files) == {"pairs.py", "data/table.txt"}
    shown = ShownPlugins(registry, "ada", "pairs", may_search=True).paths()
    game = Path("game").absolute()
    assert {path.name for path in shown if game in path.parents} == {"pairs.py", "table.txt"}
