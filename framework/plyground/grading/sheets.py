"""Reading a table as a spreadsheet or a person saves it, and writing one for them."""

import csv
import io
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from plyground.errors import SpecError
from plyground.files.inputs import read_text
from plyground.tournaments.report.csv import not_a_formula

MAX_BYTES = 8 << 20
_DELIMITERS = ",;\t"
_NUMBER = re.compile(r"[+-]?(\d{1,20}([.,]\d{0,20})?|[.,]\d{1,20})(e[+-]?\d{1,2})?", re.IGNORECASE)


class Row(NamedTuple):
    """A row, and the line of the file on which it starts. Its cells have no space around them."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    """A table with some known headings. Empty rows are left out."""

    delimiter: str = ","
    titles: list[Row] = field(default_factory=list)
    """The rows above the header."""
    header: list[str] = field(default_factory=list)
    """The headings in lower case. There are none if no row has all the known ones."""
    rows: list[Row] = field(default_factory=list)


def read_sheet(file: Path, known: Collection[str] = ("label", "points")) -> Sheet:
    """Read a table whose cells are separated by commas, semicolons or tabs."""
    text = _text_of(file)
    delimiter = _delimiter_of(text, known)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows = []
    line = 1
    try:
        for cells in reader:
            row = Row(line, [cell.strip() for cell in cells])
            if any(row.cells):
                rows.append(row)
            line = reader.line_num + 1
    except csv.Error as error:
        raise SpecError(
            f"{file}, line {line}: {error}; put a quote at both ends of a cell, or at neither"
        ) from None
    for index, row in enumerate(rows):
        if _is_header(row.cells, known):
            header = [cell.casefold() for cell in row.cells]
            return Sheet(delimiter, rows[:index], header, rows[index + 1 :])
    return Sheet(delimiter, rows=rows)


def number_in(cell: str) -> float | None:
    """Return a cell's number, which may have a decimal comma, or None if it has none."""
    if not _NUMBER.fullmatch(cell):
        return None
    return float(cell.replace(",", "."))


def as_line(cells: list[str], delimiter: str) -> str:
    """Return one row as it is written in a file."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="").writerow(cells)
    return text.getvalue()


def as_csv(rows: Iterable[Iterable[str]]) -> bytes:
    """Return a whole file, in which a spreadsheet runs no cell."""
    text = io.StringIO()
    csv.writer(text).writerows(map(not_a_formula, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the BOM, Excel does not take it for UTF-8


def _text_of(file: Path) -> str:
    text = read_text(file, MAX_BYTES)
    if "\0" in text:
        raise SpecError(f"{file} is not text; save it from your spreadsheet as CSV")
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    return re.sub(r'\A"?sep=."?(?=\n)', "", text)  # Excel's hint, which is no row


def _delimiter_of(text: str, known: Collection[str]) -> str:
    """Return the header's delimiter or, with no header, the first that is outside quotes."""
    for line in text.split("\n"):
        for delimiter in _DELIMITERS:
            if _is_header([cell.strip(' \t"') for cell in line.split(delimiter)], known):
                return delimiter
    unquoted = re.sub('"[^"]*"', "", text)
    return next((character for character in unquoted if character in _DELIMITERS), ",")


def _is_header(cells: list[str], known: Collection[str]) -> bool:
    return set(known) <= {cell.casefold() for cell in cells}
