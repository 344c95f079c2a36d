"""Moodle's grading worksheet, which says who is in each group. Plyground only reads it.

Since Moodle 4.1, a download has a group's name and number, just as it has a student's. But grades
go back by the numbers of the members, and these are of another series.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from plyground.errors import SpecError
from plyground.grading.sheets import read_sheet
from plyground.submissions.names import composed
from plyground.submissions.submission import Person

WORKSHEET = "moodle-groups.csv"
PARTICIPANT = "Participant "
_HEADINGS = ("identifier", "full name", "group")
# Before 4.1, a hyphen and a member's name follow the group's, and the number is that member's.
_GROUP = re.compile(r"[^-]*\b(group|team)\b[^-]*", re.IGNORECASE)


@dataclass(frozen=True)
class Groups:
    """The members of each group, by its name. There are none if the instructor gave no file."""

    members: Mapping[str, list[Person]]

    def participants(self, named: Person, *, is_a_group: bool) -> list[Person]:
        """Return whom Moodle grades for a name in its download, if that is known."""
        if self.members:
            wanted = _as_a_folder(named.name)
            alike = [name for name in self.members if _as_a_folder(name) == wanted]
            return self.members[alike[0]] if len(alike) == 1 else []
        return [named] if named.id and not is_a_group else []


def names_a_group(named: Person) -> bool:
    """Whether a name in a download is plainly a group's. If one is, they all are."""
    return named.system == "moodle" and bool(_GROUP.fullmatch(named.name))


def read_groups(folder: Path) -> Groups:
    """Read the worksheet in a grades folder, if it has one."""
    file = folder / WORKSHEET
    if not file.exists():
        return Groups({})
    sheet = read_sheet(file, _HEADINGS)
    advice = "set Moodle to English, and download the group assignment's grading worksheet again"
    if not (sheet.header and sheet.rows):
        raise SpecError(f"{file} has no rows under Identifier, Full name and Group; {advice}")
    members: dict[str, list[Person]] = {}
    for row in sheet.rows:
        cells = dict(zip(sheet.header, row.cells, strict=False))
        number = cells.get("identifier", "").removeprefix(PARTICIPANT)
        if not (number.isdecimal() and cells.keys() >= set(_HEADINGS)):
            raise SpecError(f"{file}, line {row.line} is not a participant's; {advice}")
        member = Person("moodle", cells["full name"], number)
        members.setdefault(composed(cells["group"]), []).append(member)
    return Groups(members)


def _as_a_folder(name: str) -> str:
    """Return a group's name as Moodle writes it in a download, in lower case."""
    cleaned = re.sub(r"""[&<>"`|':\\/]""", "", name)
    return " ".join(cleaned.replace("_", " ").split()).casefold()
