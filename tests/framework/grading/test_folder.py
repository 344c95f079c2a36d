"""Nothing in a grades folder is lost, and nobody else can read it."""

import csv
import json
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from plyground import Registry
from plyground.grading import grade as grading
from plyground.grading.rubric import read_rubric
from plyground.tournaments import tournament
from tests.support import ROOT, bot, run, run_json, write

RUBRIC = """
board = "tictactoe"
games = 2
opening-plies = 0

[[level]]
opponent = "random"
score = 0.0
points = 40
"""
ANOTHER_LEVEL = '[[level]]\nopponent = "sensible"\nscore = 0.0\npoints = 5\n'
FLAGS = ("--rubric", "rubric.toml", "--no-sandbox", "--workers", 1)


@pytest.fixture(autouse=True)
def a_class():
    write("rubric.toml", RUBRIC)
    bot("class/ada.py", "")
    bot("class/bo.py", "1 / 0")


def grade(*arguments, **options):
    return run("grade", *arguments, *FLAGS, **options)


def gradebook():
    with Path("grades/gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["label"]: float(row["points"]) for row in csv.DictReader(file)}


def edit(file, old, new):
    content = Path(file).read_bytes()
    assert old.encode() in content
    Path(file).write_bytes(content.replace(old.encode(), new.encode(), 1))


def open_to_others(folder):
    paths = [Path(folder), *Path(folder).rglob("*")]
    return [str(path) for path in paths if path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)]


@pytest.mark.slow
def test_a_student_stays_until_withdrawn():
    grade("class")
    page = Path("grades/students/ada/index.html").read_bytes()
    bot("late/cy.py", "")
    bot("late/baseline random.py", "")
    grade("late", "--withdraw", "baseline random (student)")
    grade(bot("bo.py", ""))
    assert gradebook() == {"ada": 40, "bo": 40, "cy": 40}
    assert Path("grades/students/ada/index.html").read_bytes() == page
    assert open_to_others("grades") == []

    assert "did you mean 'ada'" in grade("late", "--withdraw", "adda", code=2).stderr
    write("grades/students/ada/notes.txt", "mine")
    for _ in range(2):
        grade("bo.py", "--withdraw", "ada", "--withdraw", "bo")
    assert gradebook() == {"cy": 40}
    assert [each.name for each in Path("grades/students/ada").iterdir()] == ["notes.txt"]
    assert not Path("grades/students/bo").exists()
    assert ": 0 games to play" in grade("bo.py").stderr
    assert gradebook() == {"bo": 40, "cy": 40}


@pytest.mark.slow
@pytest.mark.parametrize("changed", [RUBRIC + ANOTHER_LEVEL, f"seed = 5{RUBRIC}{ANOTHER_LEVEL}"])
def test_a_new_rubric_waits_for_the_files_of_everyone(changed):
    grade("class")
    grade(bot("cy.py", ""))
    write("rubric.toml", changed)
    assert "not in this download: cy." in grade("class", code=2).stderr
    assert gradebook() == {"ada": 40, "bo": 0, "cy": 40}
    grade("cy.py")
    assert gradebook() == {"ada": 45, "bo": 0, "cy": 45}


@pytest.mark.slow
def test_games_that_were_set_aside_do_not_count_for_a_later_submission():
    grade("class")
    write("rubric.toml", f"seed = 5{RUBRIC}")
    bot("class/bo.py", "")
    grade("class")
    write("rubric.toml", RUBRIC)
    assert "not in this download: bo." in grade("class/ada.py", code=2).stderr
    grade("class/bo.py")
    assert gradebook() == {"ada": 40, "bo": 40}


@pytest.mark.slow
def test_the_first_download_does_not_undo_a_resubmission():
    grade("class")
    grade(bot("bo.py", ""))
    write("rubric.toml", f"seed = 5{RUBRIC.replace('opening-plies = 0', '')}")
    told = grade("bo.py", code=2).stderr
    assert ": seed was 0, and is now 5; the games start from other openings." in told
    assert "add --revert bo." in grade("class").stderr
    assert gradebook() == {"ada": 40, "bo": 40}
    grade("class", "--revert", "bo")
    assert gradebook() == {"ada": 40, "bo": 0}
    write("late/bo/notes.txt", "")
    assert "Changed: bo (it has no usable bot)" in grade("late").stderr


@pytest.mark.slow
def test_another_game_replaces_only_one_persons_grades():
    grade("class")
    grade("class/ada.py", "--out", "home")
    write("rubric.toml", RUBRIC.replace("tictactoe", "connect4"))
    assert "holds grades for tictactoe" in grade("class", code=2).stderr
    grade("class/ada.py", "--out", "home")
    grade("class", "--force")


@pytest.mark.slow
def test_a_changed_mark_is_never_lost():
    grade("class")
    edit("grades/gradebook.csv", "bo,,0,", "bo,,12.5,")
    Path("grades").rename("moved")
    shutil.copytree("moved", "grades")
    bot("class/cy.py", "")
    told = grade("class", "--force", code=2).stderr
    assert run_json("scores", "--file", "grades/games.db")["games"] == 4
    lines = told.split("\n\n")[1]
    assert lines.split() == ["label,points,note", "bo,12.5,"]

    write("grades/overrides.csv", f"{lines}<for effort>\n")
    bo = run_json("grade", "class", *FLAGS)["students"][1]
    assert bo["points"] == 12.5
    assert bo["override"] == {"earned": 0, "note": "<for effort>"}
    assert gradebook() == {"ada": 40, "bo": 12.5, "cy": 40}
    assert json.loads(Path("grades/students/bo/results.json").read_text())["score"] == 12.5
    page = Path("grades/students/bo/index.html").read_text()
    assert "<b>12.5</b> of 40" in page
    assert "&lt;for effort&gt;" in page

    Path("grades/overrides.csv").unlink()
    grade("class")
    assert gradebook()["bo"] == 0
    edit("grades/gradebook.csv", "bo,,0,", "bo,,12.5,")  # which makes it as it once was
    assert "bo,12.5," in grade("class", code=2).stderr


@pytest.mark.slow
@pytest.mark.parametrize("name", ["gradebook.csv", "results.json", "students/ada/index.html"])
def test_the_users_own_files_are_refused_before_any_game(name):
    own = Path(write(f"grades/{name}", "mine"))
    write("grades/syllabus.txt", "")
    Path("grades").chmod(0o755)
    assert "--force" in grade("class/ada.py", code=2).stderr
    assert own.read_text() == "mine"
    assert not Path("grades/games.db").exists()
    grade("class/ada.py", "--force")
    assert own.read_text() != "mine"
    assert stat.S_IMODE(Path("grades").stat().st_mode) == 0o755
    assert set(open_to_others("grades")) <= {"grades", "grades/syllabus.txt"}


@pytest.mark.slow
def test_a_tournaments_store_is_not_taken_for_grades():
    run("tournament", "random", "sensible", "--games", 2, "--seed", 1, "--out", "grades/games.db")
    assert "not played for grades" in grade("class", "--force", code=2).stderr


@pytest.mark.slow
def test_an_unchanged_class_starts_no_worker(monkeypatch):
    registry = Registry.load()
    grade("class")
    monkeypatch.delattr(tournament, "start_workers")
    rubric = read_rubric(Path("rubric.toml"), registry)
    marks = grading.grade(Path("class"), rubric, Path("grades"), no_sandbox=True)
    assert [each.points for each in marks] == [40, 0]


@pytest.fixture
def old_folder():
    """Release 1.1.0 graded this class, with --no-sandbox."""
    shutil.rmtree("class")
    shutil.unpack_archive(ROOT / "tests/framework/grading/graded-by-1.1.0.zip")
    return {page.parent.name: label_on(page) for page in Path().glob("grades/students/*/*.html")}


def label_on(page):
    return page.read_text("utf-8").partition("<h1>")[2].partition("</h1>")[0]


def allow_search():
    write("rubric.toml", "allow-search = true\n" + Path("rubric.toml").read_text())


def drop_the_minimax_level():
    """Its moves have changed since release 1.1, and those of `random` have not."""
    write("rubric.toml", Path("rubric.toml").read_text().rpartition("[[level]]")[0])


@pytest.mark.slow
def test_a_folder_of_release_1_1_loses_nothing(old_folder):
    before = gradebook()
    edit("grades/gradebook.csv", "crash,,0,", "crash,,7,")
    assert "\ncrash,7,\n" in grade("class", code=2).stderr
    write("grades/overrides.csv", "crash,7,")
    grade("class")
    assert gradebook() == before | {"crash": 7, "cheat": 0}
    for folder, label in old_folder.items():
        assert label_on(Path("grades/students", folder, "index.html")) == label
    assert set(open_to_others("grades")) <= {"grades/overrides.csv"}


@pytest.mark.slow
def test_a_folder_of_release_1_1_takes_a_late_submission(old_folder):
    before = gradebook()
    drop_the_minimax_level()
    assert ": 0 games to play" in grade("class/ada.py").stderr
    assert gradebook() == before | {"cheat": 40}
    assert ": 4 games to play" in grade("class").stderr
    assert gradebook() == before | {"cheat": 0}


@pytest.mark.slow
def test_a_baseline_that_has_changed_since_release_1_1_meets_everyone_again(old_folder):
    before = gradebook()
    told = grade("class/ada.py", code=2).stderr
    assert "Changed: baseline minimax:depth=2" in told
    assert "not in this download: cheat, crash" in told
    assert gradebook() == before


@pytest.mark.slow
def test_games_that_release_1_1_set_aside_are_found_again(old_folder):
    Path("grades/games.db").rename("grades/earlier-0123456789ab.db")
    allow_search()
    drop_the_minimax_level()
    assert ": 0 games to play" in grade("class").stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        "winner = 0, forfeit = 'crash'",
        "winner = NULL, forfeit = 'crash'",
        """infos = '[null, null, null, {"out_of_time": true}]'""",
    ],
)
def test_an_old_game_in_which_the_baseline_failed_is_played_again(old_folder, change):
    allow_search()
    drop_the_minimax_level()
    with closing(sqlite3.connect("grades/games.db")) as db, db:
        db.execute(f"UPDATE games SET {change} WHERE first = 'ada'")
    assert "not in this download: ada." in grade("class/crash.py", code=2).stderr
    assert ": 0 games to play" not in grade("class").stderr
    assert gradebook()["ada"] == 40
