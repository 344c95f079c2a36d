import contextlib
import csv
import json
import re
import shlex
import sqlite3
import zipfile
from pathlib import Path

import pytest

from plyground import Position, solve
from tests.support import bot, program, run, run_json, sandbox, strict_json, write

RUBRIC = """
    board = "tictactoe"
    games = 6
    seed = 1
    opening-plies = 0
    allow-search = true

    [[level]]
    opponent = "random"
    score = 0.5
    points = 40

    [[level]]
    opponent = "rivals/perfect.py"
    score = 0.5
    points = 60.5
"""
PERFECT = "return analyse(turn.board, depth=9).moves[0]", "from plyground import analyse"


@pytest.fixture
def rubric():
    bot("course/rivals/perfect.py", *PERFECT)
    return "--rubric", write("course/rubric.toml", RUBRIC)


def download():
    """As Canvas makes one, of the folders in `own`."""
    with zipfile.ZipFile("class.zip", "w") as archive:
        for number, folder in enumerate(sorted(Path("own").iterdir())):
            for file in folder.iterdir():
                archive.write(file, f"{folder.name}_{100 + number}_9{number}_{file.name}")
    return "class.zip"


@pytest.mark.slow
def test_from_a_download_to_a_gradebook_and_a_resubmission(rubric):
    bot("own/adaace/best.py", *PERFECT)
    # What it remembers from game to game must not depend on its classmates, or on the workers.
    bot(
        "own/bodice/agent.py",
        "return DICE.choice(turn.board.legal_moves())",
        "DICE = random.Random(1)",
    )
    bot("own/cycrash/bot.py", "print('<b>'); assert len(turn.history) < 3")
    write("own/dinote/work.ipynb", "{}")
    sandbox()
    students = run_json("grade", download(), *rubric, "--workers", 2)["students"]
    assert [(s["label"], s["id"], s["out_of"]) for s in students] == [
        (name, str(100 + n), 100.5)
        for n, name in enumerate(("adaace", "bodice", "cycrash", "dinote"))
    ]
    assert [students[n]["points"] for n in (0, 2, 3)] == [100.5, 0, 0]
    assert students[0]["levels"][1] == {
        "opponent": "rivals/perfect.py",
        "score": 0.5,
        "passed": True,
    }
    with Path("grades/gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        book = list(csv.DictReader(file))
    assert [(row["id"], float(row["points"])) for row in book] == [
        (s["id"], s["points"]) for s in students
    ]

    for row in book:
        page = Path("grades", row["page"])
        results = strict_json(page.with_name("results.json").read_text())
        assert (
            results["score"]
            == sum(test["score"] for test in results["tests"])
            == float(row["points"])
        )
        told = page.read_text() + json.dumps(results)
        assert [each["label"] for each in book if each["label"] in told] == [row["label"]]
        assert str(Path.cwd()) not in told
    assert "notebook" in Path("grades/students/dinote/index.html").read_text()
    assert "would have held" in Path("grades/students/bodice/index.html").read_text()
    assert "&lt;b&gt;" in Path("grades/students/cycrash/index.html").read_text()
    told = strict_json(Path("grades/students/cycrash/results.json").read_text())["output"]
    with contextlib.chdir("own/cycrash"):
        command = shlex.split(told.partition("To reproduce:")[2])
        assert "AssertionError" in run(*command[1:]).stdout

    [alone] = run_json("grade", "own/bodice/agent.py", *rubric, "--out", "mine", "--workers", 1)[
        "students"
    ]
    assert alone["levels"] == students[1]["levels"]
    assert strict_json(Path("mine/results.json").read_text())["score"] == alone["points"]

    bot("own/cycrash/bot.py", *PERFECT)
    Path("own/dinote/work.ipynb").unlink()
    again = run("grade", download(), *rubric, "--json")
    assert "Updating: 12 games to play, and 24 kept." in again.stderr
    assert [s["points"] for s in strict_json(again.stdout)["students"]] == [
        100.5,
        students[1]["points"],
        100.5,
        0,
    ]
    write("course/rubric.toml", RUBRIC.replace("60.5", "10"))
    assert ": 0 games to play" in run("grade", "class.zip", *rubric).stderr


@pytest.mark.slow
def test_the_move_that_is_blamed_is_the_one_that_lost(rubric):
    run("grade", bot("first.py", ""), *rubric, "--no-sandbox")
    told = strict_json(Path("grades/results.json").read_text())["tests"][1]["output"]
    moves, ply = re.search(r"side: ([\d ]+)\. The game was lost at move (\d)", told).groups()
    before = Position.load("tictactoe", moves.split()[: int(ply) - 1]).board
    after = Position.load("tictactoe", moves.split()[: int(ply)]).board
    assert solve(before).value == "draw"
    assert solve(after).value == "win"

    with contextlib.closing(sqlite3.connect("grades/games.db")) as db:
        stored = [json.loads(lesson) for _, lesson in db.execute("SELECT * FROM lessons")]
    assert {tuple(each) for each in stored} == {("kind", "ply", "better")}
    assert int(ply) - 1 in [each["ply"] for each in stored]


@pytest.mark.parametrize("what", [["class"], ["class/a.py"], ["class", "--one"]], ids=" ".join)
def test_with_no_sandbox_nothing_is_graded(rubric, what):
    bot("class/a.py", "")
    assert "--no-sandbox" in run("grade", *what, *rubric, code=1, env={"PATH": "nowhere"}).stderr
    assert not Path("grades").exists()


@pytest.mark.slow
@pytest.mark.parametrize("what", [["ada/bot.py"], ["ada", "--one"], ["./ada/player"]], ids=" ".join)
def test_a_single_submission_is_sandboxed(rubric, what):
    sandbox()
    secret = Path(write("secret.txt", "")).absolute()
    check = f"assert not os.path.exists({str(secret)!r})"
    if what == ["./ada/player"]:
        program("ada/player", check)
    else:
        bot("ada/bot.py", check)
    assert run_json("grade", *what, *rubric)["students"][0]["forfeits"] == 0


@pytest.mark.slow
def test_an_unzipped_download_has_a_row_for_each_student_and_old_games_are_set_aside(rubric):
    bot("class/doejane_12_100_bot.py", "")
    bot("class/doejane_12_103_other.py", "")
    write("class/roeali_13_104_bot.toml", "run = \N{LEFT DOUBLE QUOTATION MARK}x")
    command = ("grade", Path("class").absolute(), *rubric, "--no-sandbox")
    assert [(s["label"], s["id"]) for s in run_json(*command)["students"]] == [
        ("doejane", "12"),
        ("roeali", "13"),
    ]
    assert str(Path.cwd()) not in Path("grades/students/roeali/index.html").read_text()
    write("course/rubric.toml", RUBRIC.replace("games = 6", "games = 2"))
    run(*command)
    stores = sorted(Path("grades").glob("*.db"))
    assert [run_json("scores", "--file", file)["games"] for file in stores] == [24, 8]
    write("course/rubric.toml", RUBRIC)
    assert ": 0 games to play" in run(*command).stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    "baseline",
    [
        "def (",
        "def choose_move(turn): return 1 / 0",
        "from plyground import Choice\n"
        "def choose_move(turn): return Choice(turn.board.legal_moves()[0], {'out_of_time': True})",
    ],
)
def test_a_baseline_that_fails_gives_no_grade_until_it_is_mended(rubric, baseline):
    write("course/rivals/perfect.py", baseline)
    command = ("grade", bot("a.py", ""), *rubric, "--no-sandbox")
    assert "perfect.py" in run(*command, code=1).stderr
    assert not Path("grades/gradebook.csv").exists()
    bot("course/rivals/perfect.py", *PERFECT)
    assert not run_json(*command)["students"][0]["levels"][1]["passed"]


@pytest.mark.slow
def test_no_clock_cuts_a_baseline_short(rubric):
    bot("course/rivals/perfect.py", "time.sleep(2.5 if len(turn.history) == 0 else 0)")
    write("course/rubric.toml", RUBRIC.replace("games = 6", "games = 2\n    move-time = 1"))
    [student] = run_json("grade", bot("a.py", ""), *rubric, "--no-sandbox")["students"]
    assert student["levels"][1]["score"] == 0.5  # whoever starts wins


@pytest.mark.slow
def test_a_score_of_nothing_still_takes_a_bot_that_plays_its_own_moves(rubric):
    bot("class/works.py", "")
    bot("class/crashes.py", "1 / 0")
    bot("class/resigns.py", "return Choice(None)", "from plyground import Choice")
    bot("class/searches.py", *PERFECT)
    write("class/essay/essay.pdf", "%PDF")
    write("class/essay/work.ipynb", "{}")
    lenient = RUBRIC.replace("score = 0.5", "score = 0.0")
    write("course/rubric.toml", lenient.replace("allow-search = true", ""))
    command = ("grade", "class", *rubric, "--no-sandbox")
    points = {each["label"]: each["points"] for each in run_json(*command)["students"]}
    assert points == {"works": 100.5, "crashes": 0, "resigns": 0, "searches": 0, "essay": 0}
    assert "allow-search = true" in Path("grades/students/searches/index.html").read_text()

    write("course/rubric.toml", lenient)
    points = {each["label"]: each["points"] for each in run_json(*command)["students"]}
    assert points["searches"] == 100.5
