"""The class list: everyone who has been graded in a folder, whichever download they came in."""

import itertools
import json
import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from plyground.errors import SpecError
from plyground.frontend import setting
from plyground.grading.gradebook import Cells
from plyground.submissions.entrants import Entrant
from plyground.submissions.names import names_a_bot
from plyground.submissions.submission import composed
from plyground.text import listing, quoted, suggestion

FORMAT = 1
_MAX_FOLDER_NAME = 60
_WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


@dataclass(kw_only=True, eq=False)
class Student:
    """Their label and folder are theirs for good, even once they are withdrawn."""

    label: str
    id: str
    folder: str
    files: dict[str, str] = field(default_factory=dict)
    """The fingerprints of their latest submission. Only its games count."""
    withdrawn: bool = False


@dataclass
class ClassList:
    """It outlasts a change of rubric, as the store of games does not."""

    students: list[Student] = field(default_factory=list)
    gradebook: list[Cells] = field(default_factory=list)
    """The rows as they were last written."""

    @classmethod
    def from_json(cls, text: str) -> Self:
        """`ValueError`, `KeyError` or `TypeError` if it is not what `to_json` gives."""
        content = json.loads(text)
        if content["format"] != FORMAT:
            raise ValueError(f"its format is {content['format']}")
        students = [
            Student(
                label=each["label"],
                id=each["id"],
                folder=each["folder"],
                files=each["files"],
                withdrawn=each["withdrawn"],
            )
            for each in content["students"]
        ]
        return cls(students, content["gradebook"])

    def to_json(self) -> str:
        """As it is stored."""
        students = [
            {
                "label": each.label,
                "id": each.id,
                "folder": each.folder,
                "files": each.files,
                "withdrawn": each.withdrawn,
            }
            for each in self.students
        ]
        return json.dumps({"format": FORMAT, "students": students, "gradebook": self.gradebook})

    @property
    def current(self) -> list[Student]:
        """Those who are not withdrawn, in the gradebook's order."""
        students = [each for each in self.students if not each.withdrawn]
        return sorted(students, key=lambda each: each.label.casefold())

    @property
    def labels(self) -> list[str]:
        """Everyone's, with the withdrawn."""
        return [each.label for each in self.students]

    def enrol(self, entrants: Sequence[Entrant]) -> list[Entrant]:
        """Take in a download. Each entrant comes back with the label and id of its student."""
        known = self._recognised(entrants)
        enrolled = []
        for index, entrant in enumerate(entrants):
            student = known.get(index) or self.add(entrant.label, entrant.student_id)
            if index in known and len(entrants) == 1:
                self._refuse_a_nameless_replacement(entrant, student)
            student.id = student.id or entrant.student_id
            student.files = dict(entrant.digests)
            student.withdrawn = False
            enrolled.append(replace(entrant, label=student.label, student_id=student.id))
        return enrolled

    def add(self, name: str, student_id: str) -> Student:
        """A new student. A namesake gets a number."""
        label = name
        numbers = itertools.count(2)
        while label in self.labels:
            label = f"{_name_in(name)} #{next(numbers)}"
        student = Student(label=label, id=student_id, folder=self._new_folder(label))
        self.students.append(student)
        return student

    def withdraw(self, labels: Collection[str]) -> None:
        """Take these out of the gradebook."""
        by_label = {each.label: each for each in self.students}
        by_composed = {composed(each.label): each for each in self.students}
        for label in labels:
            student = by_label.get(label) or by_composed.get(composed(label))
            if student is None:
                raise SpecError(
                    f"{setting('withdraw')}: there is no student {quoted(label)}; "
                    f"{suggestion(label, by_label)}"
                )
            student.withdrawn = True
        if not self.current:
            raise SpecError(f"{setting('withdraw')} would leave nobody to grade")

    def _recognised(self, entrants: Sequence[Entrant]) -> dict[int, Student]:
        """The student that each entrant is, by its index. The surest signs are tried first."""
        known: dict[int, Student] = {}
        unclaimed = list(self.students)

        def match(*signs: Callable[[Entrant, Student], bool]) -> None:
            for index, entrant in enumerate(entrants):
                if index in known:
                    continue
                for student in unclaimed:
                    if all(sign(entrant, student) for sign in signs):
                        known[index] = student
                        unclaimed.remove(student)
                        break

        match(_same_id, _same_label)
        match(_same_id)
        match(_same_name, _same_files)
        _refuse_a_guess([each for n, each in enumerate(entrants) if n not in known], unclaimed)
        match(_same_name, _same_label)
        match(_same_name)
        return known

    def _refuse_a_nameless_replacement(self, entrant: Entrant, student: Student) -> None:
        """In a class, a second `agent.py` may well be another student's."""
        if student.id or student.withdrawn or _same_files(entrant, student):
            return
        is_a_class = sum(not names_a_bot(each.label) for each in self.current) > 1
        if is_a_class and names_a_bot(student.label):
            raise SpecError(
                f"the name {student.label} does not say whose this is, and it would replace an "
                "earlier submission; name it after its student, and take the earlier one out with "
                f"{setting('withdraw')} if it was theirs too"
            )

    def _new_folder(self, label: str) -> str:
        """A name that any file system takes, and tells from all the others."""
        characters = (each if _suits_a_folder(each) else "_" for each in composed(label))
        stem = "".join(characters)[:_MAX_FOLDER_NAME].strip() or "student"
        taken = {composed(each.folder).casefold() for each in self.students}
        name = stem
        numbers = itertools.count(2)
        while name.casefold() in taken or _WINDOWS_DEVICES.fullmatch(name):
            name = f"{stem}_{next(numbers)}"
        return name


def _refuse_a_guess(entrants: Sequence[Entrant], students: Sequence[Student]) -> None:
    """Among namesakes, a name alone could put one student's work in the place of another's."""
    for entrant in entrants:
        namesakes = [each for each in students if _same_name(entrant, each)]
        if not namesakes:
            continue
        rivals = [each for each in entrants if _same_name(each, namesakes[0])]
        if len(namesakes) > len(rivals):
            raise SpecError(
                f"{entrant.label} could be any of {listing([each.label for each in namesakes])}; "
                "grade a download that has their ids, or has them all"
            )


def _same_id(entrant: Entrant, student: Student) -> bool:
    return bool(student.id) and _ids_in(entrant.student_id) == _ids_in(student.id)


def _ids_in(text: str) -> set[str]:
    """A group's ids come in any order, and some downloads pad them with zeros."""
    return {each.strip().lstrip("0").casefold() for each in text.split(",") if each.strip()}


def _same_name(entrant: Entrant, student: Student) -> bool:
    """Two ids that differ are two people, whatever their names."""
    if entrant.student_id and student.id:
        return False
    return _name_in(entrant.label) == _name_in(student.label)


def _same_label(entrant: Entrant, student: Student) -> bool:
    return entrant.label == student.label


def _same_files(entrant: Entrant, student: Student) -> bool:
    return entrant.digests == student.files


def _name_in(label: str) -> str:
    """A label without a namesake's number."""
    return re.sub(r" #\d+$", "", composed(label))


def _suits_a_folder(character: str) -> bool:
    """Letters, numbers and marks, which are the vowels of many scripts."""
    return character in " -_" or unicodedata.category(character)[0] in "LNM"
