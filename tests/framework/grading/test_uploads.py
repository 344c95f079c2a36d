"""The files that go back to Canvas, Moodle and Gradescope, read by their importers' rules."""

import csv
import io
import json
import re
import stat
import zipfile
from datetime import datetime
from pathlib import Path

import pytest

from plyground import Registry, SpecError
from plyground.grading.class_list import ClassList
from plyground.grading.rubric import read_rubric
from plyground.grading.uploads import Uploads
from plyground.grading.worksheet import read_groups
from plyground.tournaments.entrants import Entrant
from tests.framework.submissions.samples import found
from tests.support import bot, moodle_download, run, run_json, write

RUBRIC = """
board = "tictactoe"
games = 2
opening-plies = 0

[[level]]
opponent = "random"
score = 0.0
points = 40.5
"""
FLAGS = ("--rubric", "rubric.toml", "--no-sandbox", "--workers", 1)
METADATA = """\
submission_11:
  :submitters:
  - :name: "=Ada Roe"
    :sid: '0071'
    :email: ada@example.org
submission_12:
  :submitters:
  - :name: Poe, Bo & Co
    :sid: '0072'
    :email: bo@example.org
  - :name: Cy Doe
    :sid:
    :email: cy@example.org
"""


@pytest.fixture(autouse=True)
def a_rubric():
    write("rubric.toml", RUBRIC)


def into_canvas(content):
    """Return the title of the assignment, its points, and each grade by the student's id."""
    # Canvas leaves a byte order mark in the first cell, where a quote after it would be an error.
    text = content.decode("utf-8")
    assert not text.startswith('\ufeff"')
    headings, *rows = csv.reader(io.StringIO(text, newline=""))
    assert "Student" in headings[0] and "ID" in headings[1] and "Section" in headings[2]
    [title] = headings[3:]  # every further column would be another assignment
    [points] = [row[3] for row in rows if "Points Possible" in row[0]]
    grades = {int(row[1]): float(row[3]) for row in rows if "Points Possible" not in row[0]}
    assert len(grades) == len(rows) - 1
    return title, float(points), grades


def into_moodle(content, changed_in_moodle=0):
    """Return the grades that Moodle takes, by the participant's number."""
    headings, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    grades = {}
    for row in rows:
        cells = dict(zip(headings, row, strict=True))
        modified = datetime.fromisoformat(cells["Last modified (grade)"])
        assert modified.tzinfo  # or else Moodle would take it for the server's time
        if changed_in_moodle <= modified.timestamp() + 60:
            grades[int(cells["Identifier"][len("Participant ") :])] = float(cells["Grade"])
    return grades


def feedback_in(content):
    """Return each file that Moodle takes, by the participant's number."""
    files = {}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for path in archive.namelist():
            assert not path.startswith((".", "~")) and "/" not in path
            _, number, *plugin, name = path.split("_", 4)
            assert (plugin, name) == (["assignsubmission", "file"], "feedback.html")
            files[int(number)] = archive.read(path)
    return files


def rows_of(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def enrol(class_list, files, name="class"):
    entrants = [
        Entrant(label=s.label, student_id=s.student_id, people=s.people, source=None, player="")
        for s in found(files, name)
    ]
    class_list.enrol(entrants)
    return class_list


def files_for(class_list):
    """Give the students 1.125, 2.125 and so on, and their labels as their pages."""
    class_list = ClassList.from_json(class_list.to_json())
    pages = {student: student.label.encode() for student in class_list.current}
    for number, student in enumerate(pages, 1):
        student.give(f"{number}.125")
    rubric = read_rubric(Path("rubric.toml"), Registry.load())
    uploads = Uploads.of(class_list.current, read_groups(Path()))
    return {name: uploads.content(name, rubric, pages) for name in uploads.files}


def left_out(class_list):
    return Uploads.of(class_list.current, read_groups(Path())).left_out(class_list.current)


def test_canvas_takes_everyone_who_has_an_id():
    write("rubric.toml", f"assignment = 'Homework 3; \"bots\", é (812)'{RUBRIC}")
    names = ["ada_LATE_101_9001_bot.py", "bo_102_text.html", "शर्मा_103_9003_a.py", "anon_x7_9_b.py"]
    class_list = enrol(ClassList(), dict.fromkeys(names, ""))
    [(name, content)] = files_for(class_list).items()
    assert name == "canvas.csv"
    grades = {101: 1.125, 102: 3.125, 103: 4.125}
    assert into_canvas(content) == ('Homework 3; "bots", é (812)', 40.5, grades)
    assert left_out(class_list) == ["anon_x7"]


@pytest.mark.parametrize("title", ["HW 3 Final Score", "Override Grade", "ID", " ", "a\nb", 3])
def test_a_title_that_canvas_would_pass_over_is_refused(title):
    write("rubric.toml", f"assignment = {json.dumps(title)}{RUBRIC}")
    with pytest.raises(SpecError, match="assignment"):
        read_rubric(Path("rubric.toml"), Registry.load())


def test_moodle_takes_the_grades_and_each_students_own_page():
    names = [
        "Ann Lee_7_assignsubmission_file_/bot.py",
        "Ann Lee_8_assignsubmission_file_bot.py",
        "Team A-Bo Poe_9_assignsubmission_onlinetext/onlinetext.html",
        "zoë_o_10_assignsubmission_file/bot.py",
    ]
    files = files_for(enrol(ClassList(), dict.fromkeys(names, "")))
    assert list(files) == ["moodle.csv", "moodle-feedback.zip"]
    assert into_moodle(files["moodle.csv"]) == {7: 1.125, 8: 2.125, 9: 3.125, 10: 4.125}
    pages = {7: b"Ann Lee", 8: b"Ann Lee #2", 9: b"Team A-Bo Poe", 10: "zoë_o".encode()}
    assert feedback_in(files["moodle-feedback.zip"]) == pages


def test_one_plain_group_shows_that_the_other_names_are_groups_too():
    names = ["Team A_7_assignsubmission_file/bot.py", "Lions_8_assignsubmission_file/bot.py"]
    assert left_out(enrol(ClassList(), dict.fromkeys(names, ""))) == ["Lions", "Team A"]


def test_a_moodle_student_may_have_a_dot_for_a_first_name():
    names = ["Ada Roe_7_assignsubmission_file/bot.py", ". Suharto_8_assignsubmission_file/bot.py"]
    files = files_for(enrol(ClassList(), dict.fromkeys(names, "")))
    assert feedback_in(files["moodle-feedback.zip"]) == {7: b"Ada Roe", 8: b". Suharto"}


def test_the_number_of_a_moodle_group_is_not_given_as_a_participants():
    names = ["Group A_7_assignsubmission_file/bot.py", "Default group_assignsubmission_file/bot.py"]
    class_list = enrol(ClassList(), dict.fromkeys(names, ""))
    [(name, content)] = files_for(class_list).items()
    assert (name, feedback_in(content)) == ("moodle-feedback.zip", {7: b"Group A"})
    assert left_out(class_list) == ["Default group", "Group A"]


def test_each_member_of_a_moodle_group_has_a_row_by_the_worksheet():
    names = ["R  Ds best_4", "Deep Blue_5", "Renamed_6", "A B_7", "Default group"]
    files = {f"{name}_assignsubmission_file/bot.py": "" for name in names}
    class_list = enrol(ClassList(), files)
    groups = ["R & D's_best", "Deep Blue", "R & D's_best", "Idle", "A_B", "A B", "Default group"]
    lines = [
        f'"Participant {n}",P{n},Submitted,"{name}",,100.00' for n, name in enumerate(groups, 4)
    ]
    headings = '\ufeffIdentifier,"Full name",Status,Group,Grade,"Maximum Grade"'
    write("moodle-groups.csv", "\n".join([headings, *lines]))
    files = files_for(class_list)
    assert into_moodle(files["moodle.csv"]) == {5: 2.125, 10: 3.125, 4: 4.125, 6: 4.125}
    assert set(feedback_in(files["moodle-feedback.zip"])) == {4, 5, 6, 7}
    assert left_out(class_list) == ["A B", "Renamed"]


@pytest.mark.parametrize(
    "text",
    [
        "ID,Vollständiger Name,Gruppe\nTeilnehmer/in4,Ann,Löwen",
        "Identifier,Full name,Grade\nParticipant 4,Ann,",
        "Identifier,Full name,Group\nParticipant 4,Ann",
        "Identifier,Full name,Group\nann@example.org,Ann,Lions",
    ],
)
def test_a_worksheet_that_does_not_give_the_groups_is_refused(text):
    write("moodle-groups.csv", text)
    with pytest.raises(SpecError, match="download the group assignment's"):
        read_groups(Path())


def test_each_member_of_a_gradescope_group_has_a_row():
    files = {"submission_metadata.yml": METADATA, "submission_12/bot.py": ""}
    assert rows_of(files_for(enrol(ClassList(), files))["gradescope.csv"]) == [
        ["Name", "SID", "Email", "Total Score", "Max Points"],
        ["'=Ada Roe", "0071", "ada@example.org", "1.125", "40.5"],
        ["Poe, Bo & Co", "0072", "bo@example.org", "2.125", "40.5"],
        ["Cy Doe", "", "cy@example.org", "2.125", "40.5"],
    ]


def test_a_plain_folder_has_no_such_file_and_lacks_nobody():
    class_list = enrol(ClassList(), {"ada.py": "def choose_move(turn): ..."})
    assert (files_for(class_list), left_out(class_list)) == ({}, [])


@pytest.mark.slow
def test_canvas_has_the_whole_class_after_late_work_an_override_and_a_withdrawal():
    bot("class/ada_101_9001_bot.py", "")
    bot("class/bo_102_9002_bot.py", "1 / 0")
    write("class/cy_103_9003_essay.pdf", "")
    write("grades/canvas.csv", "my own export")
    assert "canvas.csv" in run("grade", "class", *FLAGS, code=2).stderr
    assert Path("grades/canvas.csv").read_text() == "my own export"
    run("grade", "class", *FLAGS, "--force")
    file = Path("grades/canvas.csv")
    assert into_canvas(file.read_bytes()) == ("tictactoe bot", 40.5, {101: 40.5, 102: 0, 103: 0})
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    write("grades/overrides.csv", "label,points,note\ncy,7.5,for the essay\n")
    run("grade", bot("late/di_LATE_104_9004_bot.py", ""), *FLAGS, "--withdraw", "ada")
    run("grade", bot("bo.py", ""), *FLAGS)
    write("rubric.toml", f'assignment = "HW 3"{RUBRIC}')
    assert re.search(
        r"no file of grades.*: eve$", run("grade", bot("eve.py", ""), *FLAGS).stderr, re.M
    )
    assert into_canvas(file.read_bytes()) == ("HW 3", 40.5, {102: 40.5, 103: 7.5, 104: 40.5})

    withdrawn = [f"--withdraw={label}" for label in ("bo", "cy", "di")]
    assert ": 0 games to play" in run("grade", "eve.py", *FLAGS, *withdrawn).stderr
    assert not file.exists()


@pytest.mark.slow
def test_a_second_upload_to_moodle_undoes_no_grade_that_was_changed_there():
    moodle_download("class.zip", {"Jane Doe_1": "", "Rick Roe_2": "1 / 0"})
    students = run_json("grade", "class.zip", *FLAGS)["students"]
    assert into_moodle(Path("grades/moodle.csv").read_bytes()) == {1: 40.5, 2: 0}
    pages = feedback_in(Path("grades/moodle-feedback.zip").read_bytes())
    for each in students:
        own = Path("grades/students", each["label"], "index.html").read_bytes()
        assert pages[int(each["id"])] == own
    assert b"Rick" not in pages[1] and b"Jane" not in pages[2]

    class_list = Path("grades/.plyground-class.json")
    class_list.write_text(re.sub(r'"20\d\d-', '"2001-', class_list.read_text()))
    write("grades/overrides.csv", "Rick Roe,50,")
    assert "maximum: Rick Roe" in run("grade", "class.zip", *FLAGS).stderr
    in_2010 = 1_270_000_000
    assert into_moodle(Path("grades/moodle.csv").read_bytes(), in_2010) == {2: 50}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("s{0}_10{0}_900{0}_bot.py", "canvas.csv"),
        ("S{0}_10{0}_assignsubmission_file/bot.py", "moodle.csv"),
    ],
)
def test_a_folder_with_no_class_list_finds_its_students_system_in_the_store(name, file):
    """Release 1.1 wrote no such list."""
    run("grade", bot(f"class/{name.format(1)}", ""), *FLAGS)
    Path("old").mkdir()
    Path("grades/games.db").rename("old/games.db")
    run("grade", bot(f"late/{name.format(2)}", ""), *FLAGS, "--out", "old")
    assert re.findall(r"\b10\d\b", Path("old", file).read_text("utf-8")) == ["101", "102"]
