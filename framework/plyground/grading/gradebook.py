"""`gradebook.csv`: its rows, and what somebody has changed in them since they were written."""

import fnmatch
import glob
import itertools
import math
import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from plyground.grading.marks import Marks
from plyground.grading.sheets import Row, Sheet, number_in
from plyground.text import quoted

Cells: TypeAlias = dict[str, str]
"""A student's row, by the headings."""

# What a spreadsheet takes for a number or a date, and saves in a form of its own.
_CONVERTED = re.compile(r"[\d\W]+(e\d+)?|true|false", re.IGNORECASE)


def row_of(marks: Marks, page: str) -> Cells:
    """Return a student's row. `page` is the path of their page, from the gradebook."""
    row = {
        "label": marks.label,
        "id": marks.student_id,
        "points": str(marks.points),
        "out_of": str(marks.out_of),
    }
    for number, result in enumerate(marks.levels, 1):
        row[f"level {number}: {result.level.opponent}"] = str(round(result.score.share, 4))
    return row | {"forfeits": str(marks.forfeits), "page": page}


@dataclass
class Edits:
    """What writing the gradebook again would erase. To sort it or delete from it is no edit."""

    points: dict[str, float] = field(default_factory=dict)
    """The changed marks, by label."""
    others: list[str] = field(default_factory=list)
    """Every other change, in words."""


def edits_in(sheet: Sheet, written: Sequence[Cells]) -> Edits:
    """Compare the gradebook as it is with the rows that were `written`."""
    edits = Edits()
    if sheet.rows and not sheet.header:
        edits.others.append("its headings are changed")
        return edits
    for row in sheet.titles:
        edits.others.append(f"line {row.line} is new")

    originals = _originals(sheet, written)
    for row in sheet.rows:
        original = originals.get(row.line)
        if original is None:
            edits.others.append(f"line {row.line} is new")
            continue
        for heading, cell in _changed_cells(sheet, row, original):
            points = number_in(cell)
            if heading == "points" and points is not None:
                edits.points[original["label"]] = points
            else:
                edits.others.append(f"line {row.line} has {quoted(cell)}")
    return edits


def same_points(one: float, other: float) -> bool:
    """Whether two marks agree to the six decimals that are kept."""
    return math.isclose(one, other, rel_tol=0, abs_tol=6e-7)


def _originals(sheet: Sheet, written: Sequence[Cells]) -> dict[int, Cells]:
    """Return the written row that each line began as, by the line's number.

    A line may have been moved, and its label saved in another form. Exact matches are made first.
    """
    originals: dict[int, Cells] = {}
    unclaimed = list(written)
    for is_same, heading in itertools.product((operator.eq, _is_same), ("page", "label")):
        for row in sheet.rows:
            cell = dict(zip(sheet.header, row.cells, strict=False)).get(heading)
            if not cell or row.line in originals:
                continue
            fitting = [each for each in unclaimed if is_same(each[heading], cell)]
            if fitting:
                nearest = min(fitting, key=lambda each: len(_changed_cells(sheet, row, each)))
                originals[row.line] = nearest
                unclaimed.remove(nearest)
    return originals


def _changed_cells(sheet: Sheet, row: Row, original: Mapping[str, str]) -> list[tuple[str, str]]:
    """Return the cells that were changed, each after its heading or an empty string."""
    before = {heading.casefold(): cell for heading, cell in original.items()}
    changed = []
    for heading, cell in itertools.zip_longest(sheet.header, row.cells, fillvalue=""):
        old = before.get(heading, "")
        is_converted = heading in ("label", "id") and _CONVERTED.fullmatch(old)
        if cell and not is_converted and not _is_same(old, cell):
            changed.append((heading, cell))
    return changed


def _is_same(written: str, saved: str) -> bool:
    """Whether merely opening and saving the file could turn the one into the other."""
    old = number_in(written)
    new = number_in(saved)
    if old is not None and new is not None:
        return same_points(old, new)
    # Excel's plain CSV has a small alphabet, and puts something else for the other letters.
    pattern = re.sub(r"[^ -~]+", "*", glob.escape(written.strip().removeprefix("'")))
    return fnmatch.fnmatchcase(saved.removeprefix("'"), pattern)
