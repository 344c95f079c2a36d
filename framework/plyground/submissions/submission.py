"""What a search for submissions yields, and what it looks through."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Self

from plyground.text import one_line

MAX_LABEL = 80


class Unusable(Exception):
    """One student's files give no bot. The message is a `Submission.problem`."""


@dataclass(frozen=True, kw_only=True)
class Submission:
    """One student's work. It has either a `main` file or a `problem`."""

    label: str
    """The student's name, which need not be unique."""
    student_id: str = ""
    """The id that the download had. A Gradescope group has its members' ids, with commas."""
    emails: tuple[str, ...] = ()
    """Those of a Gradescope student or group, which stay the same when an id changes."""
    upload: int = 0
    """Canvas's number for the last of its files. A later upload has a higher one."""
    origin: str
    """Where a person finds it, for display."""
    files: Mapping[str, Path] = field(default_factory=dict)
    """All that its bot may have: each file's path in the bot's copy, and where to read it now."""
    main: str = ""
    """Which of `files` is the Python bot or the bot.toml."""
    original: Path | None = None
    """The main file in the user's own folder. None if it came out of a zip."""
    problem: str = ""
    """Why there is no usable bot, for the student. It follows the words "could not play: "."""

    def unusable(self, problem: str) -> Self:
        """The same student's, with no bot."""
        return replace(self, files={}, main="", original=None, problem=problem)


@dataclass(frozen=True)
class Student:
    """Whose submission it is, before we know what is in it."""

    label: str
    origin: str
    id: str = ""
    emails: tuple[str, ...] = ()

    def submission(
        self, files: Mapping[str, Path], main: str, original: Path | None = None
    ) -> Submission:
        return Submission(
            label=one_line(composed(self.label), MAX_LABEL),
            student_id=one_line(self.id),
            emails=tuple(map(one_line, self.emails)),
            origin=one_line(self.origin, 1000),
            files=files,
            main=main,
            original=original,
        )

    def unusable(self, problem: str) -> Submission:
        return self.submission({}, "").unusable(problem)


@dataclass(frozen=True)
class Entry:
    """A file or a folder at the top of a class's folder or zip."""

    name: str
    is_folder: bool
    origin: str
    path: Path
    problem: str = ""
    """Why it cannot be used. Then it may not be at `path` at all."""
    is_link: bool = False
    """A link there can only lead to a classmate or out of the class, so none is followed."""

    @property
    def stem(self) -> str:
        return self.name if self.is_folder else PurePath(self.name).stem


def composed(name: str) -> str:
    """With accents joined to their letters, as people type them. macOS splits them in names."""
    return unicodedata.normalize("NFC", name)


def by_name(files: Iterable[Path], folder: Path) -> dict[str, Path]:
    """Files by their path from `folder`, as `Submission.files` has them."""
    return {composed(file.relative_to(folder).as_posix()): file for file in files}
