"""`overrides.csv`: the grades that the instructor sets by hand. Plyground only reads it."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from plyground.errors import SpecError
from plyground.files.inputs import naming
from plyground.grading.class_list import label_meant
from plyground.grading.marks import Override
from plyground.grading.rubric import MAX_POINTS
from plyground.grading.sheets import Sheet, as_line, number_in, read_sheet
from plyground.text import quoted

OVERRIDES = "overrides.csv"
_COLUMNS = ["label", "points", "note"]
_MISNAMED = re.compile(r"overrides?\.(csv|csv\.csv|csv\.txt|txt|xlsx?|ods|numbers)", re.IGNORECASE)


@dataclass(frozen=True)
class Overrides:
    """What the file says, and how it is laid out."""

    file: Path
    by_label: Mapping[str, Override]
    sheet: Sheet

    def lines_for(self, points: Mapping[str, str]) -> list[str]:
        """Return the lines that would set these students' points, in the file's own layout."""
        columns = self.sheet.header or _COLUMNS
        rows = []
        if not (self.sheet.header or self.sheet.rows):
            rows.append(columns)
        for label, figures in points.items():
            cells = {"label": label, "points": figures}
            if _may_be_thousands(figures, self.sheet.delimiter):
                cells["points"] = f"{figures}0"  # 7.1250 has only one meaning
            rows.append([cells.get(column, "") for column in columns])
        return [as_line(row, self.sheet.delimiter) for row in rows]


def read_overrides(folder: Path, labels: Collection[str]) -> Overrides:
    """Read the overrides in a grades folder, if it has any. Each must name one of `labels`."""
    file = folder / OVERRIDES
    if not file.exists():
        for other in folder.iterdir():
            if _MISNAMED.fullmatch(other.name):  # its grades must not be left out in silence
                raise SpecError(f"{other} would not be read; save it as CSV, named {OVERRIDES}")
        return Overrides(file, {}, Sheet())
    sheet = read_sheet(file)
    if any(sheet.header.count(column) > 1 for column in _COLUMNS):
        raise SpecError(f"{file} has two columns of one name; keep one of each")
    if sheet.rows and not sheet.header and {"label", "points"} & set(sheet.rows[0].cells):
        raise SpecError(f"{file} needs the headings {', '.join(_COLUMNS)}")
    for row in sheet.titles:
        if row.cells[0] in labels:
            raise SpecError(f"{file}, line {row.line}: move it below the line of headings")

    by_label = {}
    for row in sheet.rows:
        if [cell.casefold() for cell in row.cells] == sheet.header:
            continue  # as when two lists are joined
        with naming(f"{file}, line {row.line}"):
            cells = _by_column(row.cells, sheet)
            if not cells["label"]:
                raise SpecError("it has no label")
            label = label_meant(cells["label"], labels)
            if label in by_label:
                raise SpecError(f"{label} has a line already; keep one of them")
            by_label[label] = Override(_points(cells["points"], sheet.delimiter), cells["note"])
    return Overrides(file, by_label, sheet)


def _by_column(cells: list[str], sheet: Sheet) -> dict[str, str]:
    columns = ["note" if name == "notes" else name for name in sheet.header or _COLUMNS]
    points, after, *_ = [*cells[columns.index("points") :], "", ""]
    if sheet.delimiter == "," and points.isdecimal() and re.fullmatch(r"\d{1,3}", after):
        raise SpecError(
            f"{points},{after} may be one number or two cells; "
            "write decimals with a point, and a note in words"
        )
    named = dict.fromkeys(_COLUMNS, "") | dict(zip(columns, cells, strict=False))
    beyond = [cell for cell in cells[len(columns) :] if cell]
    if beyond and columns[-1] != "note":
        raise SpecError("it has more cells than there are headings")
    # People type a note with commas in it, and no quotes around it.
    named["note"] = f"{sheet.delimiter} ".join([named["note"], *beyond])
    return named


def _may_be_thousands(figures: str, delimiter: str) -> bool:
    """Countries that separate cells with semicolons also separate thousands with a point."""
    marks = ",." if delimiter == ";" else ","
    return bool(re.fullmatch(rf"[1-9]\d{{0,2}}[{marks}]\d{{3}}", figures))


def _points(cell: str, delimiter: str) -> float:
    if _may_be_thousands(cell, delimiter):
        whole, rest = re.split("[,.]", cell)
        raise SpecError(f"{cell} may mean {whole}{rest} or {whole}.{rest}0; write one of those")
    points = number_in(cell)
    if points is None or not 0 <= points <= MAX_POINTS:
        raise SpecError(f"points must be a number from 0 to {MAX_POINTS:,}, not {quoted(cell)}")
    if points.is_integer():
        return int(points)
    return round(points, 6)
