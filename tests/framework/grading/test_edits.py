"""The instructor's own work: overrides.csv, and what is typed into the gradebook."""

from pathlib import Path

import pytest

from plyground import SpecError
from plyground.grading.gradebook import edits_in
from plyground.grading.overrides import read_overrides
from plyground.grading.sheets import as_csv, read_sheet

LABELS = ["Doe, Jane", "José", "=bo"]


def overrides_in(content):
    Path("overrides.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_overrides(Path(), LABELS)


@pytest.mark.parametrize(
    "content",
    [
        'label,points,note\n"Doe, Jane",85.5,"late, but fine"\nJosé,0,\n',
        'label, points, note\n"Doe, Jane", 85.5, late, but fine\njosé , 0',
        '"Doe, Jane",85.5,"late, but fine"\nJose\u0301,0\n',
        "sep=;\r\nLabel;Points;Note\r\nDoe, Jane;85,5;late, but fine\r\n;;\r\nJosé;0;\r\n".encode(
            "cp1252"
        ),
        "Marks\nnote\tid\tpoints\tlabel\nlate, but fine\t7\t85.5\tDoe, Jane\n\t8\t0\tJosé\n".encode(
            "utf-16"
        ),
    ],
)
def test_overrides_as_people_save_them(content):
    assert overrides_in(content).by_label == {
        "Doe, Jane": (85.5, "late, but fine"),
        "José": (0, ""),
    }


@pytest.mark.parametrize(
    ("lines", "clue"),
    [
        ("Josie,5,", "line 2: there is no student 'Josie'"),
        ("José,5,\nJosé,6,", "line 3: José has a line already"),
        (",5,", "line 2: it has no label"),
        ("José,,late", "points must be a number"),
        ("José,nan,", "points must be a number"),
        ("José,-5,", "points must be a number"),
        ("José,85%,", "points must be a number"),
        ("José,85,5", "one number or two cells"),
        ('José,"1,250",', "may mean 1250 or 1.2500"),
        ('José,5,"late\n=bo,6,', "line 2: .*a quote at both ends"),
    ],
)
def test_a_bad_override_names_its_line(lines, clue):
    with pytest.raises(SpecError, match=clue):
        overrides_in(f"label,points,note\n{lines}\n")


def test_overrides_under_another_name_are_not_passed_over():
    Path("overrides.csv.txt").write_text("José,5")
    with pytest.raises(SpecError, match="would not be read"):
        read_overrides(Path(), LABELS)


@pytest.mark.parametrize(
    "before", ["", "label,points,note\n", "points;label\n3;José\n", "José\t3\n"]
)
def test_the_lines_that_are_shown_fit_the_file_that_is_there(before):
    lines = overrides_in(before).lines_for({"Doe, Jane": "7.125", "=bo": "1"})
    after = overrides_in(before + "\n".join(lines)).by_label
    assert after["Doe, Jane"].points == 7.125
    assert after["=bo"].points == 1


def row(label, student_id, points, share):
    page = f"students/{label.replace('=', '_')}/index.html"
    return {"label": label, "id": student_id, "points": points, "level 1: a": share, "page": page}


WRITTEN = [
    row("007", "0072,0073", "60.5", "1.0"),
    row("=bo", "123456789012345", "0", "0.0"),
    row("रानी", "", "0", "0.125"),
    row("रीना", "", "60.5", "0.875"),
]
# By a German Excel, as plain CSV, after sorting.
SAVED_AGAIN = """label;id;points;level 1: a;page\r
????;;60,5;0,875;students/????/index.html\r
7;72,0073;60,5;1;students/007/index.html\r
????;;0;0,125;students/????/index.html\r
'=bo;1,23457E+14;0;0;students/_bo/index.html\r
"""


def edits(text):
    Path("gradebook.csv").write_bytes(text.encode())
    return edits_in(read_sheet(Path("gradebook.csv")), WRITTEN)


@pytest.mark.parametrize(
    "text",
    [
        as_csv([WRITTEN[0], *(row.values() for row in WRITTEN)]).decode(),
        SAVED_AGAIN,
        "label,points\nरीना,60.50\n",
        "",
    ],
)
def test_saving_sorting_and_deleting_are_no_edits(text):
    found = edits(text)
    assert not found.points
    assert not found.others


def test_a_changed_mark_is_put_down_to_its_own_student():
    found = edits(SAVED_AGAIN.replace(";0;0,125", ";12,5;0,125").replace("60,5;1;", "0;1;"))
    assert found.points == {"रानी": 12.5, "007": 0}
    assert not found.others


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("007/index.html", "007/index.html;see me", "line 3 has 'see me'"),
        ("60,5;1;", "A+;1;", "line 3 has 'A+'"),
        ("60,5;1;", "60,5;0,5;", "line 3 has '0,5'"),
        ("'=bo;", "cy;9;50;;\r\n'=bo;", "line 5 is new"),
        ("points", "grade", "its headings are changed"),
    ],
)
def test_whatever_else_is_typed_into_the_gradebook_is_seen(old, new, change):
    assert edits(SAVED_AGAIN.replace(old, new)).others == [change]
