from pathlib import Path

import pytest

from plyground import SpecError
from plyground.grading.class_list import ClassList
from plyground.grading.entrants import students_in
from plyground.seats.botfile import BotFile
from plyground.submissions.entrants import Entrant
from tests.support import bot


def enrol(class_list, *students):
    """Each is a label, an id, and a fingerprint of its file."""
    source = BotFile(spec="bot.py", kind="file")
    entrants = [
        Entrant(label=label, student_id=number, digests={"bot.py": file}, source=source, player="")
        for label, number, file in students
    ]
    return [each.label for each in class_list.enrol(entrants)]


@pytest.mark.parametrize(
    ("late", "label"),
    [
        (("sam", "2"), "sam #2"),
        (("sam", "3"), "sam #3"),
        (("Smith, Sam", "001"), "sam"),
        (("bo and al", "73, 72"), "al and bo"),
        (("al and bo", ""), "al and bo"),
        (("Jose\u0301", "9"), "José"),
        (("josé", ""), "josé"),
    ],
)
def test_who_a_late_submission_is_from(late, label):
    before = ClassList()
    enrol(
        before,
        ("sam", "1", "a"),
        ("sam #2", "2", "b"),
        ("al and bo", "0072,0073", "c"),
        ("José", "", "d"),
    )
    assert enrol(ClassList.from_json(before.to_json()), (*late, "new")) == [label]


def test_namesakes_with_no_ids_are_told_apart_by_their_files_or_not_at_all():
    class_list = ClassList()
    enrol(class_list, ("sam", "", "a"), ("sam #2", "", "b"))
    assert enrol(class_list, ("sam", "", "b")) == ["sam #2"]
    assert enrol(class_list, ("sam", "", "c"), ("sam #2", "", "d")) == ["sam", "sam #2"]
    with pytest.raises(SpecError, match="could be any of sam, sam #2"):
        enrol(class_list, ("sam", "", "e"))


@pytest.mark.parametrize(
    ("name", "label", "student_id"),
    [
        ("doejane_LATE_4101_9900_bot.py", "doejane", "4101"),
        ("Jane Doe_12_assignsubmission_file_bot.py", "Jane Doe", "12"),
        ("bot_2_1_final.py", "bot_2_1_final", ""),
    ],
)
def test_one_file_of_a_download_is_its_students(name, label, student_id, registry):
    [student] = students_in(Path(bot(name, "")), "tictactoe", registry, one=True)
    assert student.label == label
    assert student.student_id == student_id


def test_a_name_that_is_nobodys_replaces_nothing_in_a_class():
    class_list = ClassList()
    enrol(class_list, ("agent", "", "a"))
    assert enrol(class_list, ("agent", "", "b")) == ["agent"]
    enrol(class_list, ("ada", "", "c"), ("bo", "", "d"))
    with pytest.raises(SpecError, match="name it after its student"):
        enrol(class_list, ("agent", "", "e"))


def test_a_folder_never_changes_hands():
    class_list = ClassList()
    for label in ("रीना", "रानी", "a.b", "a/b", "A_B", "..", "nul"):
        enrol(class_list, (label, "", label))
    class_list.withdraw(["a.b"])
    enrol(class_list, ("a+b", "", ""))
    folders = [each.folder for each in class_list.students]
    assert folders == ["रीना", "रानी", "a_b", "a_b_2", "A_B_3", "__", "nul_2", "a_b_4"]
