"""Reading a file of positions, as editors, spreadsheets and other solvers save them."""

import io
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from plyground.core.moves import Move
from plyground.errors import SpecError
from plyground.files.inputs import MAX_BYTES, check_size, read_whole
from plyground.positions.position_lines import LineReader
from plyground.registry.registry import Registry
from plyground.text import UTF16_MARKS

MAX_LINE_CHARS = 100_000
MAX_LINES = 1_000_000
MAX_OPENINGS = 20_000


def lines_of(name: str) -> Iterator[tuple[int, str]]:
    """A file's numbered lines that are neither blank nor comments. `-` is standard input."""
    if name == "-":
        content = sys.stdin.buffer.read(MAX_BYTES + 1)
        check_size("standard input", len(content))
    else:
        content = read_whole(Path(name))
    if max(content.count(b"\n"), content.count(b"\r")) > MAX_LINES:
        raise SpecError(f"{name} has over {MAX_LINES:,} lines, which is the limit; split it up")
    return arriving_lines(io.BufferedReader(io.BytesIO(content)), name)


def arriving_lines(raw: io.BufferedReader, name: str) -> Iterator[tuple[int, str]]:
    """The same of a stream, one at a time, so that a program may wait for each answer."""
    encoding = "utf-16" if raw.peek(2).startswith(UTF16_MARKS) else "utf-8-sig"
    text = io.TextIOWrapper(raw, encoding, errors="replace")
    for number, line in enumerate(iter(partial(text.readline, MAX_BYTES + 1), ""), 1):
        check_size(f"{name}, line {number}", len(line))
        if "\0" in line:
            raise SpecError(f"{name}, line {number} is not text; is it packed, or damaged?")
        # A spreadsheet writes an empty row as its separators, and DOS ends with Ctrl-Z.
        line = line[:MAX_LINE_CHARS].replace("\ufeff", "").strip().rstrip("\x1a")
        if line.partition("#")[0].strip(',;"\t \x1a'):
            yield number, line


def openings_in(name: str, board: str, registry: Registry) -> list[tuple[Move, ...]]:
    """The moves on each line of a file. Every line must leave something to play."""
    openings: list[tuple[Move, ...]] = []
    reader = LineReader(board, registry)
    for number, line in lines_of(name):
        try:
            if len(openings) == MAX_OPENINGS:
                raise SpecError(f"a file may have at most {MAX_OPENINGS:,} openings")
            position = reader.whole(line)
            if position.board.outcome():
                raise SpecError("the game is already over there; take off a move")
        except SpecError as error:
            raise SpecError(f"{name}, line {number}: {error}") from None
        openings.append(position.moves)
    if not openings:
        raise SpecError(f"{name} has no openings; put the moves of one on each line")
    return openings
