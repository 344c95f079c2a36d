"""Finding the position on a line that may have other fields too, such as a score."""

import re
from contextlib import suppress
from typing import NamedTuple

from plyground.errors import SpecError
from plyground.positions.cells import refuse_cells
from plyground.positions.fen import SIX_FIELDS, fen_tag, position_from_fen, takes_fen
from plyground.positions.notation import TAG
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.text import quoted

MAX_FIELD_CHARS = 50_000

_FIRST_FIELD = re.compile(r'"([^"]*)"|(\[[^\]]*\])(?![^\s,;]|[\s,]*\[)|[^\s;]*')
_NUMBER = re.compile(r"[-+]?[0-9.]+")
_LIKE_A_FEN = re.compile(r"[^\s/:]*[/:]|\W*(position )?fen|[^\s0-9]{20}", re.I)
_FEN_AND_SCORE = re.compile(rf"(\S*[^\s,:]|{SIX_FIELDS}) +([-+]?[0-9./-]+|[A-Za-z]{{2,}})")


class Reading(NamedTuple):
    """A position, the part of the line that gave it, and why that may be the wrong part."""

    position: Position
    field: str
    doubt: str = ""


class LineReader:
    """Reads the lines of one board's positions. `SpecError` says what is wrong with a line."""

    def __init__(self, board: str, registry: Registry) -> None:
        self._start = Position.load(board, registry=registry)
        self._registry = registry

    def whole(self, line: str) -> Position:
        """The position of a line that has nothing but moves."""
        return self._load(self._without_comment(line))

    def read(self, line: str) -> Reading:
        """The position of a line that starts with moves or a FEN."""
        line = self._without_comment(line)
        try:
            return self._moves(line)
        except SpecError:
            if not takes_fen(self._start.spec, self._registry):
                raise
            try:
                return self._fen(line)
            except SpecError:
                if fen_tag(line) or _LIKE_A_FEN.match(line):
                    raise
            raise

    def _load(self, field: str) -> Position:
        if len(field) > MAX_FIELD_CHARS:
            raise SpecError(f"a list of moves may have at most {MAX_FIELD_CHARS:,} characters")
        position = Position.load(self._start.spec, field, registry=self._registry)
        if not position.moves:
            raise SpecError("the first field has no moves")
        return position

    def _attempt(self, field: str) -> Position | None:
        try:
            return self._load(field)
        except SpecError:
            return None

    def _without_comment(self, line: str) -> str:
        """A `#` starts a comment, unless it is part of a move or of a comment in braces."""
        if "#" not in line:
            return line
        cuts = [found.start() for found in re.finditer(r"\s#", line)]
        starts = (line[:cut] for cut in [len(line), *cuts[-1:], *cuts[:1]])
        kept = next((text for text in starts if "#" in text and self._attempt(text)), "")
        return kept or line.partition("#")[0].strip()

    def _moves(self, line: str) -> Reading:
        found = _FIRST_FIELD.match(line)
        assert found
        field = found[0] if found[1] is None else found[1]
        enclosed = found[1] is not None or bool(found[2] and not TAG.match(line))
        first, later = _words(field), _words(line[found.end() :])
        head = self._attempt(field)
        if head and not enclosed and _mixes_runs_and_commas(field, head):
            raise SpecError(
                f"{quoted(field)} could be one field or several; put a space or a semicolon "
                "between fields, or quote the first"
            )
        if not later or (enclosed and not head):
            return Reading(head or self._load(field), field)
        if head and found[1] and line.count('"') == 2 and not head.moves[0].startswith('"'):
            return Reading(head, field)
        if head and len(head.moves) > 1 and (len(first) == 1 or not field.endswith(",")):
            # Moves that are quoted, run together or joined by commas end where the field does.
            is_score = later[0].isdigit() and len(later) == 1 and len(later[0]) < len(field)
            whole = None if is_score or (found[1] and later[0].isdigit()) else self._attempt(line)
            if whole and enclosed and list(whole.moves) == line.replace(",", " ").split():
                return Reading(whole, line)  # the quotes or brackets are part of the moves
            return _part(head, field, whole)
        whole = self._attempt(line)
        if not enclosed and (column := self._first_column(line, whole)):
            return column
        if not head:
            return Reading(whole or self._load(line), line)
        return self._after_one_move(line, Reading(head, field), whole, first, later)

    def _after_one_move(
        self, line: str, head: Reading, whole: Position | None, first: list[str], later: list[str]
    ) -> Reading:
        """The first field may be the whole position, or only the start of it."""
        if whole and self._is_list(line, [*first, *later], whole):
            # In "b2 1" the 1 is a move, but it does not look like the first.
            odd = len(later) == 1 and later[0].isdigit() and not first[0][0].isdigit()
            doubt = f"read as two moves; if {later[0]} is a score, quote the field before it"
            return Reading(whole, line, doubt if odd else "")
        refuse_cells(line, self._start.board)
        if self._is_broken_list(head.position, first, later):
            problem = "its last numbers could be moves or other fields"
            try:
                self._load(line)
            except SpecError as error:
                problem = str(error)
            raise SpecError(f"{problem} (if the line has other fields, quote its moves)")
        could_go_on = self._attempt(f"{head.field} {later[0]}") or any(
            re.search("[0-9]", word) and not _NUMBER.fullmatch(word) for word in later
        )
        return head._replace(doubt=_only(head.field) if could_go_on else "")

    def _first_column(self, line: str, whole: Position | None) -> Reading | None:
        """Moves with spaces between them, and then a column of another kind: `4 4 5;18`."""
        column, _, rest = re.sub(r"[;\t]", ",", line).partition(",")
        if not rest or " " not in column.strip() or not (position := self._attempt(column)):
            return None
        second = rest.partition(",")[0].split()
        has_more = len(second) > 1 or any(re.match(r"[0-9]+\.+[^0-9]", word) for word in second)
        if has_more and (whole or self._attempt(f"{column} {second[0]}")):
            return Reading(whole or self._load(line), line)  # such as "4 4, 3 5, 2"
        return _part(position, column.strip(), whole)

    def _is_list(self, line: str, words: list[str], whole: Position) -> bool:
        """Whether a line that can be read as moves is meant so: `4 12` and `4 4` have scores."""
        if any(word.isdigit() and len(word) > 1 and word not in whole.moves for word in words):
            return not words[0].isdigit() and not words[-1].isdigit()
        two_numbers = len(words) == 2 and all(word.isdigit() for word in words)
        return not two_numbers or re.fullmatch(r"[0-9]+\s*,\s*[0-9]+[\s,]*", line) is not None

    def _is_broken_list(self, head: Position, first: list[str], later: list[str]) -> bool:
        """Whether the fields after one move are meant as moves too, though some cannot be."""
        if len(head.moves) > 1:
            return bool(self._attempt(" ".join([*first, later[0]])))
        if first[0].isdigit() and later[0].isdigit():
            longest = max(map(len, self._start.board.legal_moves()))
            return len(later) > 1 and all(w.isdigit() and len(w) <= longest for w in later[:2])
        is_move = self._attempt(f"{first[0]} {later[0]}")
        return bool(is_move and len(is_move.moves) > 1) or _shape(first[0]) == _shape(later[0])

    def _fen(self, line: str) -> Reading:
        if len(line) > MAX_FIELD_CHARS:
            raise SpecError(f"a FEN and its moves may have at most {MAX_FIELD_CHARS:,} characters")

        def load(text: str) -> Position:
            return position_from_fen(self._start.spec, text, self._registry)

        if quoted_tag := re.match(r'"(\[.*\])"', line):  # as a spreadsheet saves one
            line = quoted_tag[1].replace('""', '"')
        if tag := fen_tag(line):
            field = line[: tag.end()] + re.split(r"^\s*,|[;\t]", line[tag.end() :], maxsplit=1)[0]
            return Reading(load(field), field)
        # Commas are part of some FENs, but not of those that have slashes between their rows.
        found = re.match(r'"[^"]*"|[^,;\t/]*/[^,;\t ]* [^,;\t]*|[^;\t]*', line)
        assert found
        field = found[0].strip()
        # A FEN may have spaces in it, so only a label or a score after a whole one is dropped.
        if two := _FEN_AND_SCORE.fullmatch(field):
            with suppress(SpecError):
                reading = Reading(load(two[1]), two[1])
                with suppress(SpecError):
                    if load(field).board != reading.position.board:
                        doubt = f"read {quoted(two[1])} alone; if there is more to it, quote it all"
                        return reading._replace(doubt=doubt)
                return reading
        return Reading(load(field), field)


def _words(text: str) -> list[str]:
    return re.findall(r'[^\s,;"]+', text)


def _mixes_runs_and_commas(field: str, position: Position) -> bool:
    """In `4455,3` the 3 may be a move, or a score in the next column."""
    words = _words(field)
    passes = sum(move.lower() == "pass" for move in position.moves) - field.lower().count("pass")
    return 1 < len(words) < len(position.moves) - passes


def _shape(word: str) -> str:
    return re.sub("[0-9]+", "9", re.sub("[A-Za-z]", "a", word))


def _part(position: Position, field: str, whole: Position | None) -> Reading:
    return Reading(position, field, _only(field) if whole and whole != position else "")


def _only(field: str) -> str:
    return (
        f"read {quoted(field)} as the position, and the rest as other fields; "
        'if the whole line is moves, put it in "quotes"'
    )
