"""Reading a table as a spreadsheet or a person saves it."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from plyground.errors import SpecError
from plyground.text import decoded

MAX_BYTES = 8 << 20
_DELIMITERS = ",;\t"
_NUMBER = re.compile(r"[+-]?(\d{1,20}([.,]\d{0,20})?|[.,]\d{1,20})(e[+-]?\d{1,2})?", re.IGNORECASE)


class Row(NamedTuple):
    """Its cells have no space around them."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    """A table with the columns `label` and `points`. Empty rows are left out."""

    delimiter: str
    titles: list[Row]
    """Those above the header."""
    header: list[str]
    """In lower case. It is empty if no row names those two columns."""
    rows: list[Row]


def read_sheet(file: Path) -> Sheet:
    """Its cells may be parted by commas, semicolons or tabs."""
    text = _text_of(file)
    delimiter = _delimiter_of(text)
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
        if _is_header(row.cells):
            header = [cell.casefold() for cell in row.cells]
            return Sheet(delimiter, rows[:index], header, rows[index + 1 :])
    return Sheet(delimiter, [], [], rows)


def number_in(cell: str) -> float | None:
    """A cell's number, which may have a decimal comma; None if it holds anything else."""
    if not _NUMBER.fullmatch(cell):
        return None
    return float(cell.replace(",", "."))


def as_line(cells: list[str], delimiter: str) -> str:
    """One row, as it is written in a file."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="").writerow(cells)
    return text.getvalue()


def _text_of(file: Path) -> str:
    try:
        if not file.is_file() or file.stat().st_size > MAX_BYTES:
            raise SpecError(f"{file} must be a file of at most {MAX_BYTES >> 20} MB")
        text = decoded(file.read_bytes())
    except OSError as error:
        raise SpecError(f"cannot read {file}: {error.strerror}") from error
    if "\0" in text:
        raise SpecError(f"{file} is not text; save it from your spreadsheet as CSV")
    text = re.sub("\r\n?", "\n", text).replace("\ufeff", "").replace("\xa0", " ").rstrip("\x1a")
    return re.sub(r'\A"?sep=."?(?=\n)', "", text)  # Excel's hint, which is no row


def _delimiter_of(text: str) -> str:
    """The header's. With no header, the first that is outside quotes."""
    for line in text.split("\n"):
        for delimiter in _DELIMITERS:
            if _is_header([cell.strip(' \t"') for cell in line.split(delimiter)]):
                return delimiter
    unquoted = re.sub('"[^"]*"', "", text)
    return next((character for character in unquoted if character in _DELIMITERS), ",")


def _is_header(cells: list[str]) -> bool:
    return {"label", "points"} <= {cell.casefold() for cell in cells}
