"""The kinds of download, each of which says whose files are whose.

Canvas      doejane_LATE_12345_67890_bot-1.py         name, user id, file id, file name
Moodle      Jane Doe_123_assignsubmission_file_/      or, with no folders, ..._file_bot.py
Gradescope  submission_901/                           named in submission_metadata.yml

Whatever none of these claims is left to `plain_folder`.
"""

import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, Self

from plyground.bots.scan import is_zip_or_tar
from plyground.errors import SpecError
from plyground.submissions import names
from plyground.submissions.entries import MAX_FOLDER_DEPTH, FileEntry, list_files, read_files
from plyground.submissions.metadata import submitters_in
from plyground.submissions.student import BotFinder
from plyground.submissions.submission import (
    MAX_LABEL,
    Files,
    Person,
    Student,
    Submission,
    Unusable,
)
from plyground.submissions.zips import Scratch, open_zip
from plyground.text import decoded, listing, one_line

log = logging.getLogger("plyground")


@dataclass(frozen=True)
class HandIn:
    """All the entries that one student has in a download.

    Each system is a subclass, which says whose an entry is, and overrides whatever else differs.
    """

    student: Student
    origin: str
    entries: Sequence[FileEntry]

    @staticmethod
    def owner_of(entry: FileEntry) -> Student | None:
        """Return the student whom this system has named an entry after, if it has."""
        return None

    @classmethod
    def among(cls, entries: Sequence[FileEntry], origin: str) -> list[Self]:
        """Sort the entries of the folder at `origin` by student. Some may be nobody's."""
        owned: dict[Student, list[FileEntry]] = {}
        for entry in entries:
            student = cls.owner_of(entry)
            if student:
                owned.setdefault(student, []).append(entry)
        return [cls(student, own[0].origin, own) for student, own in owned.items()]

    @property
    def is_loose(self) -> bool:
        """Whether its files lie among the classmates', with no folder of their own."""
        return not any(entry.is_folder for entry in self.entries)

    @property
    def upload(self) -> int:
        """A number that is higher for later work, or 0 if the system has no such numbers."""
        return 0

    def files(self) -> Files:
        """Return its files, under the names that the student gave them."""
        return read_files({"" if each.is_folder else each.name: each for each in self.entries})

    def submission(self, finder: BotFinder) -> Submission:
        """Find the student's bot. Whatever is wrong with their files becomes the `problem`."""
        submission = Submission(
            label=one_line(names.composed(self.student.label), MAX_LABEL),
            student_id=one_line(self.student.id),
            people=self.student.people,
            upload=self.upload,
            origin=one_line(self.origin, 1000),
        )
        try:
            return finder.with_bot(submission, self.files())
        except Unusable as error:
            return submission.unusable(str(error))


class Moodle(HandIn):
    """A student has a folder for their files and others for online text, or else no folders."""

    _NAME = re.compile(
        r"(?P<name>(?:[^.~]|\. ).*?)"  # a dot alone stands for a name that somebody lacks
        r"(?:_(?P<id>\d+))?_assignsubmission_(?P<kind>[a-z]+)(?:_(?P<file>.*))?",
        re.DOTALL,
    )

    @staticmethod
    def owner_of(entry: FileEntry) -> Student | None:
        found = _match(Moodle._NAME, entry.name)
        return _student("moodle", found["name"].strip(), found["id"] or "") if found else None

    def files(self) -> Files:
        loose = {}
        folders = {}
        for entry in self.entries:
            found = _match(self._NAME, entry.name)
            assert found
            if entry.is_folder and not found["file"]:
                folders[found["kind"]] = entry
            else:
                loose[found["file"] or entry.name] = entry
        return read_files(loose or {"": folders.get("file", self.entries[0])})


class CanvasName(NamedTuple):
    """What Canvas writes into a file's name."""

    student: Student
    upload: int
    """Canvas numbers its files in the order that they arrive. Online text has no number."""
    file: str


class Canvas(HandIn):
    """All the files lie side by side. Canvas adds -1 or -2 to a name that it has seen before."""

    _LEAST_UPLOAD = 100
    _SEARCHED_BYTES = 2 << 20
    _ANONYMOUS = re.compile(
        r"(?:LATE_)?(?P<id>(?P<name>anon_[A-Za-z0-9]+))"
        r"_(?:(?P<upload>\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)",
        re.DOTALL,
    )
    # A group's name can end in a number, which is short beside the ids that follow it.
    _GROUP = re.compile(
        r"(?P<name>[A-Za-z_\x80-\U0010ffff-]+_\d{1,2}|(?:\w*_)?(?:team|group)_\d{1,4})"
        r"_(?P<id>[1-9]\d{2,})"
        r"_(?:(?P<upload>\d{3,})_|(?=(?:text|link)\.html$))(?P<file>.+)",
        re.DOTALL,
    )
    _PERSON = re.compile(
        r"""
        (?P<name>
            [\w\x80-\U0010ffff-]+?  # \w alone would lack the vowel signs of many scripts
            # A name such as o'brien or st.john counts only if long numbers follow it.
          | [^.~\#].*?(?=(?:_LATE|_late)?_\d{3,}_(?:\d{3,}_|text|link))
        )
        (?:_LATE|_late)?
        _(?!20\d\d_\d\d?_)(?P<id>[1-9]\d*)  # a date is no id
        _(?:(?P<upload>\d+)_|(?=(?:text|link)\.html$))
        (?P<file>.+)
        """,
        re.DOTALL | re.VERBOSE,
    )
    # After several repeats, Canvas adds a UUID in place of a number.
    _NUMBERED = re.compile(
        r"(?P<stem>.*[^.])-([1-9]\d?|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?P<ending>(\.\w+)*)"
    )

    @classmethod
    def read_name(cls, name: str) -> CanvasName | None:
        """Return the parts of a name, if it is of the form that Canvas gives."""
        for pattern in (cls._GROUP, cls._ANONYMOUS, cls._PERSON):
            found = _match(pattern, name)
            if found:
                student = _student("canvas", found["name"], found["id"])
                return CanvasName(student, int(found["upload"] or 0), found["file"])
        return None

    @staticmethod
    def owner_of(entry: FileEntry) -> Student | None:
        name = Canvas.read_name(entry.name)
        return name.student if name else None

    @classmethod
    def among(cls, entries: Sequence[FileEntry], origin: str) -> list[Self]:
        """Names such as `net_10_20_best.pt` fit by chance, so they must also look like a class."""
        found = super().among(entries, origin)
        uploads = filter(cls.owner_of, entries)
        if len(found) > 1 and any(names.may_hold_a_bot(entry.name) for entry in uploads):
            return found
        others = [each for each in entries if not (cls.owner_of(each) or each.is_litter)]
        if any(each.is_folder or names.is_code(each.name) for each in others):
            return []
        if len(found) == 1 and 0 < found[0].upload < cls._LEAST_UPLOAD:
            return []
        return found

    @property
    def upload(self) -> int:
        return max(self._name_of(entry).upload for entry in self.entries)

    def files(self) -> Files:
        list_files({entry.name: entry for entry in self.entries})  # before any code is read
        oldest_first = sorted(self.entries, key=lambda entry: self._name_of(entry).upload)
        mentions = _Mentions(self._code_in(oldest_first))
        versions: dict[str, list[FileEntry]] = {}
        for entry in oldest_first:
            original = self._original_name(self._name_of(entry).file, mentions)
            versions.setdefault(original, []).append(entry)

        parts = {}
        for original, entries in versions.items():
            if len(entries) == 1 or names.may_hold_a_bot(original) or mentions.has(original):
                parts[original] = entries[-1]
            else:  # a numbered series, such as layer-1.npy and layer-2.npy
                parts |= {self._name_of(entry).file: entry for entry in entries}
        return read_files(parts)

    def _name_of(self, entry: FileEntry) -> CanvasName:
        name = self.read_name(entry.name)
        assert name
        return name

    def _original_name(self, name: str, mentions: "_Mentions") -> str:
        """Take off the numbers that Canvas added. One that the student's code uses is theirs."""
        numbered = self._NUMBERED.fullmatch(name)
        if not numbered or mentions.has(name) or mentions.builds(numbered["stem"]):
            return name
        return self._original_name(numbered["stem"] + numbered["ending"], mentions)

    def _code_in(self, oldest_first: Sequence[FileEntry]) -> str:
        """Return the text of a student's code, newest first, up to a limit."""
        texts = []
        room = self._SEARCHED_BYTES
        for entry in reversed(oldest_first):
            name = self._original_name(self._name_of(entry).file, _Mentions("")).lower()
            if names.is_code(name) or name.endswith(("makefile", ".h", ".hpp", ".sh")):
                # Only the start is read, so that one huge file leaves room for the others.
                with suppress(OSError), entry.on_disk().open("rb") as stream:
                    start = stream.read(room // 2)
                    room -= len(start)
                    texts.append(decoded(start))
        return "\n".join(texts)


class _Mentions:
    """The file names that some code may mean. The code is read once, however many files ask."""

    _WORD = re.compile(r"[\w.-]+")
    _QUOTED_WORD = re.compile(r"""["']([\w.-]+)["']""")
    _START_OF_A_NAME = re.compile(r"""(?<![\w.-])([\w.-]+)-["'{%*]""")

    def __init__(self, code: str) -> None:
        self._names = {word.rstrip(".") for word in self._WORD.findall(code)}
        # A module is named without its ending, as in import_module("bot-2").
        self._names |= {f"{word}.py" for word in self._QUOTED_WORD.findall(code)}
        self._stems = set(self._START_OF_A_NAME.findall(code))

    def has(self, name: str) -> bool:
        return self._last_word(name) in self._names

    def builds(self, stem: str) -> bool:
        """Whether the code makes numbered names from this stem, as in f"model-{n}.json"."""
        return self._last_word(stem) in self._stems

    def _last_word(self, name: str) -> str:
        words: list[str] = self._WORD.findall(name)
        return words[-1] if words else name


class Gradescope(HandIn):
    """Each submission has a numbered folder, and one file of metadata says who handed it in."""

    METADATA = "submission_metadata.yml"

    @staticmethod
    def owner_of(entry: FileEntry) -> Student | None:
        if entry.is_folder and re.fullmatch(r"submission_\d+", entry.name):
            return Student(entry.name)
        return None

    @classmethod
    def among(cls, entries: Sequence[FileEntry], origin: str) -> list[Self]:
        """Raises `SpecError` if the metadata is there, and leaves a submission with no name."""
        metadata = next((each for each in entries if each.name == cls.METADATA), None)
        folders = super().among(entries, origin)
        if metadata is None:
            if folders:
                message = "%s has no %s, so students are named after their folders"
                log.info(message, origin, cls.METADATA)
            return folders

        try:
            submitters = submitters_in(metadata)
            unnamed = {each.student.label for each in folders} - submitters.keys()
            if unnamed:
                raise Unusable(f"it does not say who handed in {listing(sorted(unnamed), 3)}")
        except Unusable as error:
            cause = str(error).partition(";")[0]  # the rest is advice for a student
            raise SpecError(
                f"cannot use {metadata.origin}: {cause}; export the submissions again, "
                "or remove that file to have students named after their folders"
            ) from error
        found = []
        for key, student in submitters.items():
            # A zip has no folder for a submission with no files, which still gets a row.
            own = [each for each in entries if key in (each.name, each.stem)]
            found.append(cls(student, f"{origin}/{key}", own))
        return found


SYSTEMS: tuple[type[HandIn], ...] = (Moodle, Canvas, Gradescope)
"""Each is offered the entries that those before it have left."""


def owner_of(entry: FileEntry) -> Student | None:
    """Return the student whom any of the systems has named an entry after."""
    return next(filter(None, (system.owner_of(entry) for system in SYSTEMS)), None)


class Inside(NamedTuple):
    """What is in a folder or a zip."""

    wrappers: list[FileEntry]
    """The folders that hold everything, outermost first."""
    entries: list[FileEntry]


def look_inside(folder: FileEntry) -> Inside:
    """Go down through the wrappers, but never into a folder that a download made for a student."""
    wrappers: list[FileEntry] = []
    entries = list(folder.children())
    while len(wrappers) < MAX_FOLDER_DEPTH:
        visible = [entry for entry in entries if not entry.is_litter]
        if len(visible) != 1 or not visible[0].is_folder or owner_of(visible[0]):
            break
        wrappers.append(visible[0])
        entries = list(visible[0].children())
    return Inside(wrappers, sorted(entries, key=lambda entry: entry.name))


def top_level(entry: FileEntry, scratch: Scratch) -> Inside:
    """Look inside anything, just for the names. It is empty unless it is a sound folder or zip."""
    with suppress(Unusable):  # which is reported when it is read
        if entry.is_folder:
            return look_inside(entry)
        if is_zip_or_tar(entry.name) and not entry.is_link:
            with open_zip(entry, scratch) as zipped:
                return look_inside(zipped)
    return Inside([], [])


def is_whole_download(entry: FileEntry, scratch: Scratch) -> bool:
    """Whether a folder or a zip is itself a download, with the work of several students."""
    entries = top_level(entry, scratch).entries
    work = [each for each in entries if each.is_folder or names.may_hold_a_bot(each.name)]
    return len({owner_of(each) for each in work} - {None}) > 1


def _match(pattern: re.Pattern[str], name: str) -> re.Match[str] | None:
    """A zip can have names far longer than any file's, over which these patterns would be slow."""
    return pattern.fullmatch(name) if len(name) < 1000 else None


def _student(system: str, name: str, student_id: str) -> Student:
    return Student(name, student_id, (Person(system, names.composed(name), student_id),))
