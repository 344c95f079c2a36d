"""The files that take grades back to the system that the download came from.

Their rules are those of the importers: `gradebook_importer.rb` in Canvas, and
`importgradeslib.php` and `importziplib.php` in Moodle. Gradescope has none.
"""

import io
import zipfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from plyground.grading.class_list import Student
from plyground.grading.marks import in_figures
from plyground.grading.rubric import Rubric
from plyground.grading.sheets import as_csv
from plyground.grading.worksheet import PARTICIPANT, Groups, names_a_group
from plyground.submissions.submission import Person

CANVAS = "canvas.csv"
MOODLE = "moodle.csv"
MOODLE_FEEDBACK = "moodle-feedback.zip"
GRADESCOPE = "gradescope.csv"
UPLOAD_NAMES = (CANVAS, MOODLE, MOODLE_FEEDBACK, GRADESCOPE)


class Graded(NamedTuple):
    """A person, and the row of the gradebook that they have alone or in a group."""

    person: Person
    student: Student


@dataclass(frozen=True)
class Uploads:
    """The files of one class. There is none that would have nobody in it."""

    files: Mapping[str, Sequence[Graded]]
    """Who is in each, by its name."""

    @classmethod
    def of(cls, students: Sequence[Student], groups: Groups) -> Self:
        """Put everybody in whom an importer can find. Canvas cannot, under anonymous grading."""
        files: dict[str, list[Graded]] = defaultdict(list)
        are_groups = any(names_a_group(person) for each in students for person in each.people)
        for student in students:
            for person in student.people:
                if person.system == "canvas" and person.id.isdecimal():
                    files[CANVAS].append(Graded(person, student))
                elif person.system == "gradescope":
                    files[GRADESCOPE].append(Graded(person, student))
                elif person.system == "moodle":
                    for participant in groups.participants(person, is_a_group=are_groups):
                        files[MOODLE].append(Graded(participant, student))
                    if person.id:  # here a group's number will do
                        files[MOODLE_FEEDBACK].append(Graded(person, student))
        return cls(dict(files))

    def left_out(self, students: Sequence[Student]) -> list[str]:
        """Return the labels of those whose grade no file takes back, if the class has a system."""
        if not any(each.people for each in students):
            return []
        tables = [graded for name, graded in self.files.items() if name != MOODLE_FEEDBACK]
        included = {each.student for graded in tables for each in graded}
        return [each.label for each in students if each not in included]

    def content(self, name: str, rubric: Rubric, pages: Mapping[Student, bytes]) -> bytes:
        """Return one of the files, once the students have been given their marks."""
        if name == MOODLE_FEEDBACK:
            return _moodle_feedback(self.files[name], pages)
        rows_of = {CANVAS: _canvas, MOODLE: _moodle, GRADESCOPE: _gradescope}[name]
        return as_csv(rows_of(self.files[name], rubric))


def _canvas(graded: Sequence[Graded], rubric: Rubric) -> list[list[str]]:
    """Canvas wants these headings in this order. It finds a student by `ID` alone."""
    rows = [
        ["Student", "ID", "Section", rubric.assignment],
        ["Points Possible", "", "", in_figures(rubric.out_of)],
    ]
    for person, student in graded:
        rows.append([person.name, person.id, "", student.mark])
    return rows


def _moodle(graded: Sequence[Graded], rubric: Rubric) -> list[list[str]]:
    """Moodle keeps its own grade if that is newer than the last column."""
    rows = [["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"]]
    out_of = in_figures(rubric.out_of)
    for person, student in graded:
        identifier = PARTICIPANT + person.id
        rows.append([identifier, person.name, student.mark, out_of, student.marked_at])
    return rows


def _moodle_feedback(graded: Sequence[Graded], pages: Mapping[Student, bytes]) -> bytes:
    """The names of folders differ between Moodle's versions, but all take a zip that has none."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for person, student in graded:
            name = student.folder.replace("_", " ")  # the number must follow the first underscore
            entry = zipfile.ZipInfo(f"{name}_{person.id}_assignsubmission_file_feedback.html")
            archive.writestr(entry, pages[student], zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _gradescope(graded: Sequence[Graded], rubric: Rubric) -> list[list[str]]:
    rows = [["Name", "SID", "Email", "Total Score", "Max Points"]]
    for person, student in graded:
        rows.append([person.name, person.id, person.email, student.mark, in_figures(rubric.out_of)])
    return rows
