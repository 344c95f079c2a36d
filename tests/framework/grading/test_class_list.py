from dataclasses import replace
from pathlib import Path

import pytest

from plyground import SpecError
from plyground.grading.class_list import ClassList
from plyground.grading.gauntlet import students_in
from plyground.seats.botfile import BotFileSource
from plyground.submissions.submission import Person
from plyground.tournaments.entrants import Entrant
from tests.support import bot, write


def enrol(class_list, *students):
    """Each is a label, an id, and a fingerprint of its file."""
    source = BotFileSource(spec="bot.py", kind="file")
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
        (("josé", ""), "José"),
        (("Al_and_Bo", ""), "al and bo"),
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


def test_a_tar_belongs_to_the_student_that_an_earlier_release_named_after_it():
    class_list = ClassList()
    enrol(class_list, ("ada.tar", "", "a"), ("bo", "", "b"))
    assert enrol(class_list, ("ada", "", "c"), ("bo", "", "b")) == ["ada.tar", "bo"]


def test_namesakes_with_no_ids_are_told_apart_by_their_files_or_not_at_all():
    class_list = ClassList()
    enrol(class_list, ("sam", "", "a"), ("sam #2", "", "b"))
    assert enrol(class_list, ("sam", "", "b")) == ["sam #2"]
    assert enrol(class_list, ("sam", "", "c"), ("sam #2", "", "d")) == ["sam", "sam #2"]
    with pytest.raises(SpecError, match="could be any of sam, sam #2"):
        enrol(class_list, ("sam", "", "e"))
    assert enrol(class_list, ("sam #2", "", "e")) == ["sam #2"]
    assert enrol(class_list, ("sam #1", "", "f")) == ["sam"]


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


def test_a_student_is_withdrawn_by_a_label_as_it_is_typed():
    class_list = ClassList()
    enrol(class_list, ("José", "", "a"), ("ada", "", "b"), ("ADA", "", "c"))
    class_list.withdraw(["jose\u0301"])
    assert [each.label for each in class_list.current] == ["ada", "ADA"]
    with pytest.raises(SpecError, match="there is no student 'Ada'"):
        class_list.withdraw(["Ada"])


def test_a_folder_never_changes_hands():
    class_list = ClassList()
    labels = ("रीना", "रानी", "a.b", "a/b", "A_B", "..", "nul")
    enrol(class_list, *[(label, "", label) for label in labels])
    class_list.withdraw(["a.b"])
    enrol(class_list, ("a+b", "", ""))
    folders = [each.folder for each in class_list.students]
    assert folders == ["रीना", "रानी", "a_b", "a_b_2", "A_B_3", "__", "nul_2", "a_b_4"]


def work(label, number, file, **more):
    source = BotFileSource(spec="bot.py", kind="file")
    entrant = Entrant(label=label, source=source, player="", digests={"bot.py": file})
    return replace(entrant, student_id=number, **more)


def test_names_that_differ_in_case_stay_apart_once_both_are_known():
    class_list = ClassList()
    enrol(class_list, ("ada", "", "a"), ("ADA", "", "b"))
    assert enrol(class_list, ("ADA", "", "c")) == ["ADA"]
    with pytest.raises(SpecError, match="could be any of"):
        enrol(class_list, ("Ada", "", "d"))


@pytest.mark.parametrize(
    ("uploads", "counted"),
    [
        ([("a", 0), ("b", 0), ("a", 0)], "b"),
        ([("b", 200), ("a", 100)], "b"),
        ([("a", 100), ("by email", 0), ("a", 100)], "by email"),
        ([("a", 100), ("b", 200), ("a", 300)], "a"),
        ([("a", 100), ("b", 200), ("a", 300), ("b", 200)], "a"),
    ],
)
def test_earlier_work_replaces_later_work_only_on_purpose(uploads, counted, caplog):
    class_list = ClassList()
    for file, upload in uploads:
        last = work("bo", "7", file, upload=upload)
        class_list.enrol([last])
        class_list = ClassList.from_json(class_list.to_json())
    [bo] = class_list.students
    assert bo.files == {"bot.py": counted}
    assert ("keeps their later work" in caplog.text) == (bo.files != last.digests)
    class_list.enrol([last], revert=["bo"])
    assert bo.files == last.digests


def test_somebody_trying_a_bot_may_undo_an_edit():
    class_list = ClassList()
    for file in "aba":
        assert enrol(class_list, ("mybot", "", file)) == ["mybot"]


@pytest.mark.parametrize("before", ["bo@u.edu", "54"])
def test_a_student_whose_id_is_added_or_corrected_keeps_one_row(before):
    class_list = ClassList()
    for number in (before, "55", "bo@u.edu"):
        class_list.enrol(
            [work("Bo", number, "a", people=(Person("gradescope", "Bo", "", "bo@u.edu"),))]
        )
    assert [(each.label, each.id) for each in class_list.students] == [("Bo", "55")]


def test_a_change_of_group_never_gives_two_marks():
    class_list = ClassList()
    enrol(class_list, ("Al & Zo", "072,73", "a"), ("Cy", "99", "b"), ("Di", "5", "c"))
    enrol(class_list, ("Al", "72", "d"), ("Cy & Zo", "99,73", "e"))
    with pytest.raises(SpecError, match=r"add \S+ 'Al & Zo' \S+ Cy$"):
        class_list.refuse_two_marks()
    class_list.withdraw(["Al & Zo", "Cy"])
    class_list.refuse_two_marks()


@pytest.mark.parametrize("given", ["late", "late/Bob", "late/Bob/player.py"])
def test_a_folder_named_after_a_known_student_is_theirs(given, registry):
    bot("late/Bob/player.py", "")
    bot("late/Bob/ada.py", "pass")
    one = given.endswith(".py")
    found = students_in(Path(given), "tictactoe", registry, one=one, known=["ada", "bob"])
    assert [each.label for each in found] == ["Bob"]


def test_a_path_that_names_two_students_is_refused(registry):
    file = Path(write("bob/ada.py", ""))
    with pytest.raises(SpecError, match="any of bob, ada"):
        students_in(file, "tictactoe", registry, one=True, known=["ada", "bob"])
