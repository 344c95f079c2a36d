"""The class list: everyone who has been graded in a folder, whichever download they came in."""

import json
import logging
import re
import shlex
import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Self

from plyground.errors import SpecError
from plyground.files.inputs import naming
from plyground.frontend import setting
from plyground.grading.gradebook import Cells
from plyground.submissions.names import composed, first_free, is_generic, spaced
from plyground.submissions.submission import Person
from plyground.text import listing, quoted, suggestion
from plyground.tournaments.entrants import Entrant, unused_label

log = logging.getLogger("plyground")

FORMAT = 1
_STORED_KEYS = (
    "label",
    "id",
    "folder",
    "files",
    "withdrawn",
    "emails",
    "replaced",
    "upload",
    "mark",
    "marked_at",
)
_MAX_FOLDER_NAME = 60
_WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


@dataclass(kw_only=True, eq=False)
class Student:
    """One row of the gradebook. A student keeps their label and folder, even once withdrawn."""

    label: str
    id: str
    folder: str
    files: dict[str, str] = field(default_factory=dict)
    """The fingerprints of their latest submission. Only its games count."""
    withdrawn: bool = False
    emails: list[str] = field(default_factory=list)
    replaced: list[dict[str, str]] = field(default_factory=list)
    """The fingerprints of their earlier submissions."""
    upload: int = 0
    """The highest of Canvas's numbers that a file of theirs has had."""
    people: list[Person] = field(default_factory=list)
    """Whom the latest download named. A file that comes by email changes nothing here."""
    mark: str = ""
    """Their points in figures, with any override."""
    marked_at: str = ""
    """When that last changed, in ISO 8601."""

    def has_later_work_than(self, entrant: Entrant) -> bool:
        """Go by Canvas's numbers. Without them, work that has been replaced is the earlier."""
        if entrant.digests == self.files:
            return False
        if entrant.upload and self.upload and entrant.upload != self.upload:
            return entrant.upload < self.upload
        return entrant.digests in self.replaced

    def take(self, entrant: Entrant) -> None:
        """Make this the submission that counts."""
        if self.files and self.files != entrant.digests and self.files not in self.replaced:
            self.replaced.append(self.files)
        self.files = dict(entrant.digests)
        self.upload = max(self.upload, entrant.upload)
        self.emails = _emails_of(entrant) or self.emails
        # An email stands in for an id that Gradescope lacks, and never displaces a real one.
        has_lost_an_id = bool(self.id) and entrant.student_id.count("@") > self.id.count("@")
        if entrant.student_id and not (has_lost_an_id or _same_id(entrant, self)):
            self.id = entrant.student_id
        if entrant.people and not (has_lost_an_id and self.people):
            self.people = list(entrant.people)

    def give(self, mark: str) -> None:
        """Set their mark. The same one again keeps its time."""
        if mark != self.mark:
            self.mark = mark
            self.marked_at = datetime.now(UTC).isoformat(timespec="seconds")


@dataclass
class ClassList:
    """All the students of a grades folder. Unlike its store, this outlasts a change of rubric."""

    students: list[Student] = field(default_factory=list)
    gradebook: list[Cells] = field(default_factory=list)
    """The rows as they were last written."""
    seed: int | None = None
    """The seed that this class has in place of its rubric's."""

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Read what `to_json` wrote. Anything else raises ValueError, KeyError or TypeError."""
        content = json.loads(text)
        if content["format"] != FORMAT:
            raise ValueError(f"its format is {content['format']}")
        students = []
        for each in content["students"]:
            student = Student(**each)
            student.people = [Person(**person) for person in each.get("people", ())]
            students.append(student)
        return cls(students, content["gradebook"], content.get("seed"))

    def to_json(self) -> str:
        students = []
        for each in self.students:
            stored = {key: getattr(each, key) for key in _STORED_KEYS}
            students.append(stored | {"people": [person._asdict() for person in each.people]})
        return json.dumps(
            {"format": FORMAT, "students": students, "gradebook": self.gradebook, "seed": self.seed}
        )

    @property
    def current(self) -> list[Student]:
        """The students who are not withdrawn, in the gradebook's order."""
        students = [each for each in self.students if not each.withdrawn]
        return sorted(students, key=lambda each: each.label.casefold())

    @property
    def labels(self) -> list[str]:
        """Everyone's label, even if they are withdrawn."""
        return [each.label for each in self.students]

    @property
    def is_one_persons(self) -> bool:
        """Whether this is no class, but somebody who is trying out a bot."""
        return len(self.students) == 1 and not self.students[0].id

    def enrol(self, entrants: Sequence[Entrant], revert: Collection[str] = ()) -> list[Entrant]:
        """Take in a download. Each entrant comes back with the label and id of its student.

        One whose student has later work is left out, unless `revert` has their label.
        """
        known = _recognised(entrants, self.students)
        reverted = [self._labelled(label, "revert") for label in revert]
        for student in reverted:
            if student not in known.values():
                raise SpecError(f"{setting('revert')}: {student.label} is not in this download")
        if self.is_one_persons and len(entrants) == 1:  # who may well undo an edit
            reverted = self.students
        enrolled = []
        for index, entrant in enumerate(entrants):
            student = known.get(index) or self.add(entrant.label, entrant.student_id)
            if index in known and len(entrants) == 1:
                self._refuse_a_nameless_replacement(entrant, student)
            student.withdrawn = False
            student.people = student.people or list(entrant.people)
            if student.has_later_work_than(entrant) and student not in reverted:
                log.warning(
                    "%s keeps their later work, as this download has work that they had replaced. "
                    "To go back to that, add %s.",
                    student.label,
                    _flag_for("revert", student),
                )
                continue
            student.take(entrant)
            enrolled.append(replace(entrant, label=student.label, student_id=student.id))
        return enrolled

    def add(self, name: str, student_id: str) -> Student:
        """Add a new student. One whose name is taken gets a number."""
        label = name
        if name in self.labels:
            label = unused_label(_name_in(name), {_name_in(name), *self.labels})
        student = Student(label=label, id=student_id, folder=self._new_folder(label))
        self.students.append(student)
        return student

    def withdraw(self, labels: Collection[str]) -> None:
        """Take these students out of the gradebook."""
        for label in labels:
            self._labelled(label, "withdraw").withdrawn = True
        if not self.current:
            raise SpecError(f"{setting('withdraw')} would leave nobody to grade")

    def refuse_two_marks(self) -> None:
        """Raise `SpecError` if somebody is in two rows, as after a change of group."""
        last_rows: dict[str, Student] = {}
        clashes: dict[Student, Student] = {}
        for student in self.students:
            if student.withdrawn:
                continue
            for person in sorted(_people_in(student.id, student.emails)):
                if person in last_rows:
                    clashes[last_rows[person]] = student
                last_rows[person] = student
        if clashes:
            pairs = [f"{quoted(old.label)} and {quoted(new.label)}" for old, new in clashes.items()]
            flags = " ".join(_flag_for("withdraw", old) for old in clashes)
            raise SpecError(
                f"a student would have two marks, as these share an id: {'; '.join(pairs)}. "
                "Take out the rows that no longer count. "
                f"For those that came to this folder first, add {flags}"
            )

    def _labelled(self, label: str, keyword: str) -> Student:
        """Return the student whom the setting `keyword` names."""
        with naming(setting(keyword)):
            return self.students[self.labels.index(label_meant(label, self.labels))]

    def _refuse_a_nameless_replacement(self, entrant: Entrant, student: Student) -> None:
        """In a class, a second `agent.py` may well be another student's."""
        if student.id or student.withdrawn or _same_files(entrant, student):
            return
        is_a_class = sum(not is_generic(each.label) for each in self.current) > 1
        if is_a_class and is_generic(student.label):
            raise SpecError(
                f"the name {student.label} does not say whose this is, and it would replace an "
                "earlier submission; name it after its student, and take the earlier one out with "
                f"{setting('withdraw')} if it was theirs too"
            )

    def _new_folder(self, label: str) -> str:
        """Return a name that any file system takes, and can tell from all the others."""
        characters = (each if _suits_a_folder(each) else "_" for each in composed(label))
        stem = "".join(characters)[:_MAX_FOLDER_NAME].strip() or "student"
        taken = {composed(each.folder).casefold() for each in self.students}

        def is_taken(name: str) -> bool:
            return name.casefold() in taken or bool(_WINDOWS_DEVICES.fullmatch(name))

        return first_free(stem, "_", is_taken)


def label_meant(typed: str, labels: Collection[str]) -> str:
    """Return the label that the instructor means, however they typed or pasted it."""
    if typed in labels:
        return typed
    alike = [label for label in labels if _folded(label) == _folded(typed)]
    if len(alike) != 1:
        raise SpecError(f"there is no student {quoted(typed)}; {suggestion(typed, labels)}")
    return alike[0]


def _folded(label: str) -> str:
    label = composed(label).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    # The gradebook puts an apostrophe before a label that a spreadsheet would run.
    return " ".join(label.removeprefix("'").split()).casefold()


def plain_name(label: str) -> str:
    """Return the same text for all the ways to type a name, such as `Jane Doe` and `jane_doe`."""
    return spaced(_name_in(label))


def _flag_for(keyword: str, student: Student) -> str:
    """Return a flag that names a student, as it is typed."""
    return f"{setting(keyword)} {shlex.quote(student.label)}"


def _recognised(entrants: Sequence[Entrant], students: Sequence[Student]) -> dict[int, Student]:
    """Return the student that each entrant is, by its index. The surest tests are tried first."""
    known: dict[int, Student] = {}
    unknown = dict(enumerate(entrants))
    unclaimed = list(students)

    def pair_off(*tests: Callable[[Entrant, Student], bool]) -> None:
        for index, entrant in list(unknown.items()):
            for student in unclaimed:
                if all(test(entrant, student) for test in tests):
                    known[index] = student
                    del unknown[index]
                    unclaimed.remove(student)
                    break

    pair_off(_same_id, _same_label)
    pair_off(_same_id)
    pair_off(_same_people)
    if len(entrants) == 1:  # among several, namesakes are numbered in the order that they come
        pair_off(_same_name, _same_number)
    for is_namesake in (_same_name, _same_plain_name):
        pair_off(is_namesake, _same_files)
        _refuse_a_guess(list(unknown.values()), unclaimed, is_namesake)
        pair_off(is_namesake, _same_label)
        pair_off(is_namesake)
    return known


def _refuse_a_guess(
    entrants: Sequence[Entrant],
    students: Sequence[Student],
    is_namesake: Callable[[Entrant, Student], bool],
) -> None:
    """Among namesakes, a name alone could put one student's work in the place of another's."""
    for entrant in entrants:
        namesakes = [each for each in students if is_namesake(entrant, each)]
        if not namesakes:
            continue
        rivals = [each for each in entrants if is_namesake(each, namesakes[0])]
        if len(namesakes) > len(rivals):
            raise SpecError(
                f"{entrant.label} could be any of {listing([each.label for each in namesakes])}; "
                "grade a download that has their ids, or has them all; or grade one file, "
                f"with #1 or #2 after the name, as in {quoted(_name_in(entrant.label) + ' #1.py')}"
            )


def _same_id(entrant: Entrant, student: Student) -> bool:
    return bool(student.id) and _ids_in(entrant.student_id) == _ids_in(student.id)


def _ids_in(text: str) -> set[str]:
    """A group's ids come in any order, and some downloads pad them with zeros."""
    return {each.strip().lstrip("0").casefold() for each in text.split(",") if each.strip()}


def _people_in(ids: str, emails: Sequence[str]) -> set[str]:
    """Return all that a student or a group's members are known by. An id of 0 is nobody's."""
    return _ids_in(",".join([ids, *emails])) - {""}


def _same_people(entrant: Entrant, student: Student) -> bool:
    """On Gradescope, a student's id can be added or corrected between two downloads."""
    before = _people_in("", student.emails) or _people_in(student.id, ())
    is_as_many = len(_ids_in(entrant.student_id)) == len(_ids_in(student.id))
    now = _people_in(entrant.student_id, _emails_of(entrant))
    return bool(before) and is_as_many and before <= now


def _emails_of(entrant: Entrant) -> list[str]:
    return [each.email for each in entrant.people if each.email]


def _same_name(entrant: Entrant, student: Student) -> bool:
    return _same_plain_name(entrant, student) and _name_in(entrant.label) == _name_in(student.label)


def _same_plain_name(entrant: Entrant, student: Student) -> bool:
    """Two ids that differ are two people, whatever their names."""
    if entrant.student_id and student.id:
        return False
    return plain_name(entrant.label) == plain_name(student.label)


def _same_label(entrant: Entrant, student: Student) -> bool:
    return entrant.label == student.label


def _same_number(entrant: Entrant, student: Student) -> bool:
    """Whether it is named with a namesake's number. The first of them has none, or #1."""
    is_numbered = _name_in(entrant.label) != composed(entrant.label)
    return is_numbered and entrant.label.removesuffix(" #1") == student.label


def _same_files(entrant: Entrant, student: Student) -> bool:
    return entrant.digests == student.files


def _name_in(label: str) -> str:
    """Return a label without a namesake's number, or the `.tar` that release 1.1 left on it."""
    return re.sub(r"(\.tar)?( #\d+)?$", "", composed(label))


def _suits_a_folder(character: str) -> bool:
    """Whether this is a letter, a number or a mark. Marks are the vowels of many scripts."""
    return character in " -_" or unicodedata.category(character)[0] in "LNM"
