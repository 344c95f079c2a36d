"""The files that take grades back to the system that the download came from.

Their rules are those of the importers: `gradebook_importer.rb` in Canvas, and
`importgradeslib.php` and `importziplib.php` in Moodle. Gradescope has none.
"""

import io
import re
import zipfile
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from plyground.grading.class_list import Student
from plyground.grading.marks import in_figures
from plyground.grading.rubric import Rubric
from plyground.grading.sheets import as_csv
from plyground.submissions.submission import Person

CANVAS = "canvas.csv"
MOODLE = "moodle.csv"
MOODLE_FEEDBACK = "moodle-feedback.zip"
GRADESCOPE = "gradescope.csv"

# An old Moodle puts a hyphen and a member's name after the group's, with that member's number.
_MOODLE_GROUP = re.compile(r"[^-]*\b(group|team)\b[^-]*", re.IGNORECASE)


class Graded(NamedTuple):
    """A person, and the submission that they made alone or in a group."""

    person: Person
    student: Student
    page: bytes


class Upload(NamedTuple):
    """One of the files."""

    system: str
    takes: Callable[[Person], bool]
    """Whether the download says enough of a person for the importer to find them."""
    content: Callable[[Sequence[Graded], Rubric], bytes]

    def people_of(self, student: Student) -> list[Person]:
        return [each for each in student.people if each.system == self.system and self.takes(each)]


def uploads_for(students: Sequence[Student]) -> list[str]:
    """Return the names of the files that would have somebody of this class in them."""
    return [name for name, upload in UPLOADS.items() if any(map(upload.people_of, students))]


def content_of(name: str, pages: Mapping[Student, bytes], rubric: Rubric) -> bytes:
    """Return the file of this name. `pages` has the page of every student in the class."""
    upload = UPLOADS[name]
    graded = []
    for student, page in pages.items():
        graded += [Graded(person, student, page) for person in upload.people_of(student)]
    return upload.content(graded, rubric)


def left_out(students: Sequence[Student]) -> list[str]:
    """Return the labels of those whose grade no file takes back, if the class has a system."""
    if not any(each.people for each in students):
        return []
    sheets = [UPLOADS[name] for name in (CANVAS, MOODLE, GRADESCOPE)]
    return [each.label for each in students if not any(s.people_of(each) for s in sheets)]


def _canvas(graded: Sequence[Graded], rubric: Rubric) -> bytes:
    """Canvas wants these headings in this order. It finds a student by `ID` alone."""
    rows = [
        ["Student", "ID", "Section", rubric.assignment],
        ["Points Possible", "", "", in_figures(rubric.out_of)],
    ]
    for person, student, _ in graded:
        rows.append([person.name, person.id, "", student.mark])
    return as_csv(rows)


def _moodle(graded: Sequence[Graded], rubric: Rubric) -> bytes:
    """Moodle keeps its own grade if that is newer than the last column."""
    rows = [["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"]]
    out_of = in_figures(rubric.out_of)
    for person, student, _ in graded:
        identifier = f"Participant {person.id}"
        rows.append([identifier, person.name, student.mark, out_of, student.marked_at])
    return as_csv(rows)


def _moodle_feedback(graded: Sequence[Graded], rubric: Rubric) -> bytes:
    """The names of folders differ between Moodle's versions, but all take a zip that has none."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for person, student, page in graded:
            name = student.folder.replace("_", " ")  # the number must follow the first underscore
            entry = zipfile.ZipInfo(f"{name}_{person.id}_assignsubmission_file_feedback.html")
            archive.writestr(entry, page, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _gradescope(graded: Sequence[Graded], rubric: Rubric) -> bytes:
    rows = [["Name", "SID", "Email", "Total Score", "Max Points"]]
    for person, student, _ in graded:
        rows.append([person.name, person.id, person.email, student.mark, in_figures(rubric.out_of)])
    return as_csv(rows)


def _has_a_number(person: Person) -> bool:
    """Under anonymous grading, Canvas gives a code that its importer does not know."""
    return person.id.isdecimal()


def _is_a_participant(person: Person) -> bool:
    """A group's number is of another series, so Moodle could take it for somebody else's."""
    return _has_a_number(person) and not _MOODLE_GROUP.fullmatch(person.name)


UPLOADS = {
    CANVAS: Upload("canvas", _has_a_number, _canvas),
    MOODLE: Upload("moodle", _is_a_participant, _moodle),
    MOODLE_FEEDBACK: Upload("moodle", _has_a_number, _moodle_feedback),
    GRADESCOPE: Upload("gradescope", lambda person: True, _gradescope),
}
