"""Files with a position on each line, as editors, spreadsheets and other solvers save them.

A line may go on to other fields, such as a score. These are the forms in which it can do so:

    "4 4 5 5",18     the moves are in quotes or in brackets
    4455 18          they are packed into one word, perhaps with commas between them
    4 4 5 5;18       they fill the first column
    4 18             there is only one move

A line that gives two different positions, by these forms or as a whole, is refused with both.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from plyground.core.spec import Spec
from plyground.errors import SpecError
from plyground.files.inputs import MAX_BYTES
from plyground.files.textfiles import TextFile
from plyground.positions.fen import fen_of_epd, fen_tag, position_from_fen, takes_fen, with_fen
from plyground.positions.movetext import token_at
from plyground.positions.pasted import matched, refuse_cells
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.text import quoted

MAX_LINES = 1_000_000
MAX_FIELD_CHARS = 50_000

# A spreadsheet writes an empty row as its separators, and an editor may mark a file's ends.
FILLED_LINE = re.compile(r'^(?:[^\S\n]|[,;"\ufeff\x1a])*+[^\n#].*+\n?', re.MULTILINE)
"""A line that is neither blank nor a comment."""

_ENCLOSED = re.compile(r'"(?P<quoted>[^"]*)"|\[[^\]]*\](?![^\s,;]|[\s,]*\[)')
_FIRST_WORD = re.compile(r"[^\s;]*")
_NUMBERED_MOVE = re.compile(r"[0-9]+\.+(?![0-9]+$)")  # as 2.Nf3 is, and 0.5 is not
_SCORE_OR_LABEL = re.compile(r"[-+]?(?:[0-9]*\.)?[0-9]+|[012]-[012]|1/2(-1/2)?|[A-Za-z]{2,}")
_LIKE_A_FEN = re.compile(r"[^\s/:]*[/:]|\W*(position )?fen|[^\s0-9]{20}", re.IGNORECASE)
# A comma ends a FEN that has slashes between its rows, and may be part of any other.
_FEN_FIELD = re.compile(r'"[^"]*"|[^,;\t/]*/[^,;\t ]* [^,;\t]*|[^;\t]*')


def lines_of(name: str) -> Iterator[tuple[int, str]]:
    """The filled lines of a file that is small enough to hold in memory, with their numbers."""
    file = TextFile(Path(name))
    file.check_size(MAX_BYTES, MAX_LINES)
    return filled_lines(file.lines())


def filled_lines(lines: Iterable[str], first_number: int = 1) -> Iterator[tuple[int, str]]:
    """The lines that are neither blank nor comments, with their numbers."""
    for number, line in enumerate(lines, first_number):
        if FILLED_LINE.match(line):
            yield number, line.strip()


class Reading(NamedTuple):
    """A position, and the part of a line that gave it."""

    position: Position
    field: str


class PositionReader:
    """Reads the lines of one board's positions.

    Without `other_fields`, as in a book of openings, the whole of each line is the position.
    """

    def __init__(self, board: str, registry: Registry, *, other_fields: bool = True) -> None:
        self.start = Position.load(board, registry=registry)
        self._registry = registry
        self._other_fields = other_fields
        self._takes_fen = takes_fen(self.start.spec, registry)

    def read(self, line: str) -> Reading:
        """The position of a line that starts with moves or a FEN. `SpecError` says why not."""
        fen = fen_of_epd(line)
        if fen and self._takes_fen:
            return self._load_fen(fen)
        line = self._without_comment(line)
        try:
            readings = self._as_moves(line)
        except SpecError as moves_error:
            if not self._takes_fen:
                with_fen(self.start.spec, fen, self._registry)  # this names the boards that do
                raise
            try:
                readings = self._as_fen(line)
            except SpecError:
                if fen_tag(line) or _LIKE_A_FEN.match(line):
                    raise
                raise moves_error from None
        first, *others = readings
        for other in others:
            if other.position.board != first.position.board:
                raise _ambiguous(first.field, other.field)
        return first

    def _without_comment(self, line: str) -> str:
        """A `#` starts a comment, unless it is part of a move or of a comment in braces."""
        if "#" not in line:
            return line
        cuts = [found.start() for found in re.finditer(r"\s#", line)]
        for cut in (len(line), *cuts[-1:], *cuts[:1]):
            if "#" in line[:cut] and self._attempt(line[:cut]):
                return line[:cut]
        return line.partition("#")[0].strip()

    def _as_moves(self, line: str) -> list[Reading]:
        """Every reading of a line that starts with moves. There is at least one."""
        if not self._other_fields:
            return [self._load(line)]
        if enclosed := self._enclosed(line):
            return [enclosed]
        forms = (self._first_column(line), self._first_word(line))
        parts = [reading for reading in forms if reading]
        if not parts:
            return [self._whole(line)]
        if any(_is_all_but_a_score(part, line) for part in parts):
            return parts
        if whole := self._attempt(line):
            return [*parts, whole]
        refuse_cells(line, self.start.board)
        return parts

    def _enclosed(self, line: str) -> Reading | None:
        """Quotes or brackets settle where the moves end, unless each move has its own."""
        found = _ENCLOSED.match(line)
        if not found or token_at(line, 0).kind == "tag":
            return None
        reading = self._attempt(found["quoted"] or found[0])
        if not reading:
            return self._whole(line)
        whole = self._attempt(line)
        if whole and whole.position.moves[0].startswith(line[0]):
            return whole  # the quote or the bracket is part of a move
        rest = line[found.end() :]
        is_one_of_many = len(reading.position.moves) == 1 and line.count('"') > 2
        if is_one_of_many and (whole or self._starts_a_list(reading.field, rest)):
            return self._whole(line)
        return reading

    def _first_column(self, line: str) -> Reading | None:
        """Several moves, and then a comma, a semicolon or a tab."""
        column, *later = re.split(r"[,;\t][\s,;]*", line, maxsplit=2)
        if not later or not later[0]:
            return None
        reading = self._attempt(column.strip())
        if not reading or (len(reading.position.moves) == 1 and " " not in reading.field):
            return None
        # In "4 4, 3 5" and in "1.e4 e5; 2.Nf3", the commas and semicolons only group the moves.
        first, *more = later[0].split()
        is_a_group = more or _NUMBERED_MOVE.match(first)
        if is_a_group and (self._attempt(line) or self._attempt(f"{column} {first}")):
            return None
        return reading

    def _first_word(self, line: str) -> Reading | None:
        """Moves that are packed into one word; or a single move that starts no list."""
        word = matched(_FIRST_WORD, line)
        rest = line[len(word) :]
        reading = self._attempt(word)
        if not reading or not _words(rest):
            return reading
        if len(reading.position.moves) == 1:
            return None if self._starts_a_list(word, rest) else reading
        if word.endswith(",") and len(_words(word)) > 1:
            return None  # as in "4,4, 5"
        return reading

    def _starts_a_list(self, move: str, rest: str) -> bool:
        """Whether what follows a line's first move is meant as more moves, good or bad."""
        later = _words(rest)
        if not later:
            return False
        if not all(map(_SCORE_OR_LABEL.fullmatch, later)):
            return True
        both = self._attempt(f"{move} {later[0]}")
        is_move = both is not None and len(both.position.moves) == 2
        if not later[0].isdigit():
            return is_move
        if len(later) == 1:
            # One last number may be a score, unless a comma or a move number shows a list.
            return is_move and (move.endswith(",") or "." in move)
        # "3 0 3" is a list that counts from 0, and must not be read as the move 3.
        return is_move or move.rstrip(",").isdigit()

    def _whole(self, line: str) -> Reading:
        """A line that has nothing but moves."""
        first = matched(_FIRST_WORD, line).rstrip(",")
        try:
            reading = self._load(line)
        except SpecError as error:
            if not self._attempt(first):
                raise
            raise SpecError(f"{error} (if the line has other fields, quote its moves)") from None
        # In "4 4 3 12", where each move has a word of its own, 12 is hardly two more moves.
        if first.isdigit() and first in reading.position.moves:
            for found in re.finditer(r"[\s,;]([0-9]{2,})(?![^\s,;])", line):
                if found[1] not in reading.position.moves:
                    raise _ambiguous(line[: found.start()].rstrip(",; "), line)
        return reading

    def _as_fen(self, line: str) -> list[Reading]:
        """Every reading of a line that starts with a FEN. There is at least one."""
        if saved_by_a_spreadsheet := re.match(r'"(\[.*\])"', line):
            line = saved_by_a_spreadsheet[1].replace('""', '"')
        if tag := fen_tag(line):
            moves = re.split(r"^\s*,|[;\t]", line[tag.end :], maxsplit=1)[0]
            return [self._load_fen(line[: tag.end] + moves)]
        field = matched(_FEN_FIELD, line).strip()

        # A FEN may have spaces in it, so what follows a space may be more of it, or a score.
        split_fen = self._registry.boards[Spec.name_of(self.start.spec)].split_fen
        if split_fen:
            fen, rest = split_fen(field)
        else:
            fen, _, rest = field.partition(" ")
        readings = []
        if self._other_fields and _SCORE_OR_LABEL.fullmatch(rest) and not fen.endswith((",", ":")):
            with suppress(SpecError):
                readings.append(self._load_fen(fen))
        try:
            readings.append(self._load_fen(field))
        except SpecError:
            if not readings:
                raise
        return readings

    def _load_fen(self, field: str) -> Reading:
        _check_length(field, "a FEN and its moves")
        return Reading(position_from_fen(self.start.spec, field, self._registry), field)

    def _load(self, field: str) -> Reading:
        _check_length(field, "a list of moves")
        position = Position.load(self.start.spec, field, registry=self._registry)
        if not position.moves:
            raise SpecError("the first field has no moves")
        return Reading(position, field)

    def _attempt(self, field: str) -> Reading | None:
        try:
            return self._load(field)
        except SpecError:
            return None


def _is_all_but_a_score(part: Reading, line: str) -> bool:
    """Whether the rest of the line is nothing, or one number that is not written as a move is."""
    rest = _words(line.removeprefix(part.field))
    if not rest:
        return True
    if len(rest) != 1 or not rest[0].isdigit():
        return False
    moves = part.position.moves
    if len(moves) > len(part.field.split()):
        return len(rest[0]) < len(part.field)  # the moves are packed, as in "4455 12"
    return len(rest[0]) > max(map(len, moves))  # they are spaced out, as in "4 4 5 5;12"


def _ambiguous(one: str, other: str) -> SpecError:
    return SpecError(
        f"the position could be {quoted(one)} or {quoted(other)}, since what follows it could be "
        'moves or other fields; put the position in "quotes"'
    )


def _check_length(field: str, what: str) -> None:
    if len(field) > MAX_FIELD_CHARS:
        raise SpecError(f"{what} may have at most {MAX_FIELD_CHARS:,} characters")


def _words(text: str) -> list[str]:
    return re.findall(r'[^\s,;"]+', text)
