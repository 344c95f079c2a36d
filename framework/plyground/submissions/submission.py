"""A student, and the submission that was found for them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self, TypeAlias

from plyground.submissions import names

MAX_LABEL = 80

Files: TypeAlias = dict[str, Path]
"""A student's files: each one's path among them, such as `data/w.json`, and where it is on disk."""


class Unusable(Exception):
    """One student's files give no bot. The message becomes a `Submission.problem`."""


class Person(NamedTuple):
    """Somebody as Canvas, Moodle or Gradescope knows them, so that their grade can go back."""

    system: str
    """Which of the three, in lower case."""
    name: str
    id: str
    email: str = ""


@dataclass(frozen=True)
class Student:
    """A person or a group, as a download names them."""

    label: str
    id: str = ""
    people: tuple[Person, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Submission:
    """One student's work. It has either a `main` file or a `problem`."""

    label: str
    """The student's name, which need not be unique."""
    student_id: str = ""
    """The id that the download had. A Gradescope group has its members' ids, with commas."""
    people: tuple[Person, ...] = ()
    """Whom the download's system says that it is from. A plain folder has nobody."""
    upload: int = 0
    """Canvas's number for the last of its files. A later upload has a higher one."""
    origin: str
    """Where a person finds it, for display."""
    files: Mapping[str, Path] = field(default_factory=dict)
    """All the `Files` that its bot may have."""
    main: str = ""
    """Which of `files` is the Python bot or the bot.toml."""
    original: Path | None = None
    """The main file in the user's own folder. It is None if that came out of a zip."""
    problem: str = ""
    """Why there is no usable bot, for the student. It follows the words "could not play: "."""

    @property
    def is_program(self) -> bool:
        """Whether its bot is a program with a bot.toml, and not a Python file."""
        return names.is_manifest(self.main)

    def unusable(self, problem: str) -> Self:
        """Return the same student's submission, with this problem in place of a bot."""
        return replace(self, files={}, main="", original=None, problem=problem)
