"""Reading a list of moves, with the marks that come with it when it is pasted.

Any text may be a move in somebody's game, so the board is always asked first. Only what it refuses
can be a mark: a move number, a comment, a bracket or a result. A mark that may hide a move, such
as the `3.` of `4 4 3.`, is an error and is never skipped.
"""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import accumulate

from plyground.core.board import Board
from plyground.core.moves import Move
from plyground.errors import IllegalMoveError
from plyground.frontend import setting
from plyground.positions.cells import refuse_cells
from plyground.positions.replay import Replay

QUOTES = "\"'`\u2018\u2019\u201c\u201d"
TAG = re.compile(r'\[\s*([A-Za-z]\w*)\s*["\u201c]((?:[^"\u201d\\]|\\.)*+)["\u201d]\s*\]')

_ENDS_A_MOVE = QUOTES + "[](){};!?$"
_GAP = re.compile(r"[\s,]*")
_WORD = re.compile(r"[^\s,]+")
_BARE_WORD = re.compile(rf"[^\s,{re.escape(_ENDS_A_MOVE)}]*")
_NUMBER = re.compile(r"([0-9]{1,4}) ?((?:\.+|…)(?: ?(?:\.{2,}|…))?)")
_UNDOTTED_NUMBER = re.compile(r"([0-9]{1,4})()(?=\s+[0-9]*+[^\s,])")
_RESULT = re.compile(r"\*|1[-\u2013]0|0[-\u2013]1|(1/2|½|0\.5)[-\u2013]\1|1/2")
_TWO_POINT_RESULTS = ("2-0", "0-2", "1-1")
_JUDGEMENT = re.compile(r"[!?]+|\([!?]+\)")
_GLYPH = re.compile(r"\$[0-9]+|(?:[-+=]/?[-+=](?<!--)|[=±∓⩲⩱∞]|e\.p\.)(?![^\s,])")
_PAIR = re.compile(r"[\[(]\s*([0-9]+[\s,]+[0-9]+)\s*[\])]")
_ONE_MOVE = re.compile(r",*|[0-9][\s,]*+[0-9a-z]|[a-z][\s,]*+[0-9]+", re.I)
_CLOSERS = {"[": "]", "(": ")", "{": "}"}
_FREE_MARKS, _MARKS_PER_MOVE = 200, 8


def read_moves(board: Board, moves: str | Iterable[object], *, set_up: bool = False) -> Replay:
    """Play `moves`, a text or a list. A board that is `set_up` may start at any move number."""
    replay = Replay(board)
    items = _json_list(moves, replay) if isinstance(moves, str) else [str(move) for move in moves]
    if items == []:
        return replay
    text = "\n".join(items) if items is not None else str(moves)
    try:
        _Reader(replay, text, items or (), set_up).read()
    except IllegalMoveError:
        refuse_cells(text, board)
        raise
    return replay


def read_move(board: Board, text: str, played: Sequence[Move]) -> Move:
    """The one move that `text` gives, on a board that was reached by `played`."""
    try:
        return board.parse_move(text)
    except IllegalMoveError:
        replay = Replay(board, played)
        with suppress(IllegalMoveError):
            _Reader(replay, text, [text], True).read()
            if len(replay.moves) == len(played) + 1:
                return replay.moves[-1]
        refuse_cells(text, board)
        raise


def _json_list(text: str, replay: Replay) -> list[str] | None:
    first = _WORD.search(text)
    if first and first[0][0] == "[" and replay.attempt([first[0]], keep=False):
        with suppress(ValueError, RecursionError):
            items = json.loads(text)
            if all(isinstance(item, str | int) for item in items):
                return [str(item) for item in items]
    return None


class _Reader:
    """One pass over a text. Each method that reads at an index gives the index after, or None."""

    def __init__(self, replay: Replay, text: str, items: Sequence[str], set_up: bool) -> None:
        self._replay, self._text, self._set_up = replay, text, set_up
        starts = accumulate((len(item) + 1 for item in items), initial=0)
        self._items = dict(zip(starts, items, strict=False))
        self._first_ply = len(replay.moves)
        self._start, self._end = len(text) - len(text.lstrip()), len(text.rstrip())
        self._open: list[str] = []
        self._number: int | None = None
        self._numbered_ply = -1
        self._result = self._skipped = ""
        self._marks = 0

    def read(self) -> None:
        replay, text, at = self._replay, self._text, 0
        while at < len(text) or at in self._items:
            plies = len(replay.moves)
            start, at = at, self._item(at) or self._gap(at) or self._word(at)
            if self._result and len(replay.moves) > plies:
                del replay.moves[plies:]
                raise replay.refusal(text[start:at], f"it follows the result, {self._result}")
        if self._open:
            raise IllegalMoveError(f"the moves lack their closing {self._open[-1]}")
        if self._skipped and len(replay.moves) == self._first_ply:
            raise replay.refusal(self._skipped, "that is a comment or a number, and no move")

    def _item(self, at: int) -> int | None:
        """An item of a list is one move if it can be, and otherwise is read as text."""
        if (item := self._items.get(at)) is None:
            return None
        if not (problem := self._replay.attempt([item])):
            return at + len(item) + 1
        digits = len(self._items) > 1 and re.fullmatch(r"[0-9\s,]+", item)
        if digits or _ONE_MOVE.fullmatch(item.strip()):
            raise problem
        return None

    def _gap(self, at: int) -> int | None:
        if self._items:  # a step at a time, so as to miss the start of no item
            return at + 1 if _GAP.fullmatch(self._text[at]) else None
        gap = _GAP.match(self._text, at)
        return gap.end() if gap and gap[0] else None

    def _word(self, at: int) -> int:
        replay, text, by_character = self._replay, self._text, len(self._items) < 2
        problem = None
        word = _at(_WORD, text, at) if at == 0 or _GAP.fullmatch(text[at - 1]) else ""
        # A lenient board may ignore a bracket, and then we would lose count of them.
        if self._open[-1:] == [word[-1:]] or (word[:1] == "(" and self._number is not None):
            word = word if replay.was_legal(word) else ""
        if word:
            if not (problem := replay.attempt_word(word, by_character=by_character)):
                return at + len(word)
            if replay.was_legal(word):
                raise problem
        if move := self._legal_move_at(at):
            replay.attempt([move])
            return at + len(move)
        bare = _at(_BARE_WORD, text, at)
        if bare and bare != word:
            if not (problem := replay.attempt_word(bare, by_character=by_character)):
                return at + len(bare)
            if replay.was_legal(bare):
                raise problem
        self._marks += 1
        if self._marks > _FREE_MARKS + _MARKS_PER_MOVE * len(replay.moves):
            raise replay.refusal(text[at : at + 99], "there are too many marks and too few moves")
        after = self._outcome(at, bare) or self._move_number(at) or self._remark(at)
        if after := after or self._bracket(at):
            return after
        raise problem or replay.refusal(_at(_WORD, text, at), "that is not a move")

    def _legal_move_at(self, at: int) -> Move:
        """The longest legal move that starts here and is followed by a mark or a gap."""
        text = self._text
        found = [
            move
            for move in self._replay.legal
            if text.startswith(move, at) and not _at(_BARE_WORD, text, at + len(move))
        ]
        return max(found, key=len, default="")

    def _outcome(self, at: int, word: str) -> int | None:
        if _RESULT.fullmatch(word) or (self._number is not None and word in _TWO_POINT_RESULTS):
            self._result = word
            return at + len(word)
        return None

    def _move_number(self, at: int) -> int | None:
        """Numbers must count up, by moves or by pairs of them, or a move may have been lost."""
        replay, last, plies = self._replay, self._number, len(self._replay.moves)
        if not (found := _NUMBER.match(self._text, at) or _UNDOTTED_NUMBER.match(self._text, at)):
            return None
        number, dots, could_be_move = int(found[1]), found[2], replay.was_legal(found[1])
        if last is not None:
            continued = number == last and (dots != "." or not could_be_move)
            fits = plies > self._numbered_ply and (
                continued or number in (last + 1, plies // 2 + 1)
            )
        elif could_be_move and plies > self._first_ply and at not in self._items:
            fits = False
        else:
            fits = number in (plies + 1, plies // 2 + 1) or (self._set_up and not could_be_move)
        if not dots and (not fits or any(move.isdigit() for move in replay.legal)):
            return None
        if not fits or (could_be_move and last is None and found.end() >= self._end):
            raise replay.refusal(
                found[0].strip(),
                "that is not the next move number; give every move from the start, "
                f"{'and no full stop after a move' if could_be_move else 'or drop the numbers'}",
            )
        self._number, self._numbered_ply, self._skipped = number, plies, found[0]
        return found.end()

    def _remark(self, at: int) -> int | None:
        """What PGN and PDN put between moves: tags, comments, judgements and variations."""
        replay, text, numbered = self._replay, self._text, self._number is not None
        moved = len(replay.moves) > max(self._first_ply, self._numbered_ply)
        if (tag := TAG.match(text, at)) and not (moved or numbered):
            if tag[1].upper() == "FEN":
                raise IllegalMoveError(f"a FEN is not a move; give it with {setting('fen')}")
            return tag.end()
        # On its own in a plain list, "?" may stand for a move that somebody forgot.
        judged = moved and (numbered or not _GAP.fullmatch(text[at - 1]))
        if judged and (found := _JUDGEMENT.match(text, at)):
            return found.end()
        if moved and (found := _GLYPH.match(text, at)):
            return found.end()
        if text[at] == "{":
            if not (after := text.find("}", at) + 1):
                raise replay.refusal(text[at:], "that comment lacks its closing }")
            if (at, after) != (self._start, self._end):
                self._skipped = text[at:after]
                return after
        if text[at] == "(" and moved and (numbered or _NUMBER.match(text, at + 1)):
            return self._variation(at)
        return self._semicolon(at) if text[at] == ";" else None

    def _variation(self, at: int) -> int:
        depth = 0
        for found in re.compile(r"\{[^}]*+\}?|[()]").finditer(self._text, at):
            depth += (found[0] == "(") - (found[0] == ")")
            if not depth:
                return found.end()
        raise self._replay.refusal(self._text[at:], "that variation lacks its closing )")

    def _semicolon(self, at: int) -> int:
        """It separates moves, but in a numbered game it may start a comment, as in PGN."""
        text = self._text
        if self._number is None or not text[at - 1].isspace():
            return at + 1
        start = at + 1 + len(_at(_GAP, text, at + 1))
        word = _at(_BARE_WORD, text, start)
        if _NUMBER.match(text, start) or not self._replay.attempt([word], keep=False):
            return at + 1
        return text.find("\n", at) + 1 or len(text)

    def _bracket(self, at: int) -> int | None:
        """Quotes, and the brackets of a list."""
        replay, mark = self._replay, self._text[at]
        if pair := _PAIR.match(self._text, at):
            alone = (at, pair.end()) == (self._start, self._end) and len(self._items) < 2
            problem = replay.attempt([pair[1]], keep=False)
            if not alone or (mark == "(" and not problem):
                raise problem or replay.refusal(
                    pair[0],
                    "that could be two moves, or a square counted from 0 or from 1; "
                    "write each move as the board does, with no brackets",
                )
        if mark == "(" and len(replay.moves) > self._first_ply:
            raise replay.refusal(
                self._text[at:], "that could be moves or a variation; drop it, or its brackets"
            )
        if mark in _CLOSERS:
            self._open.append(_CLOSERS[mark])
        elif self._open[-1:] == [mark]:
            self._open.pop()
        elif mark not in QUOTES:
            return None
        return at + 1


def _at(pattern: re.Pattern[str], text: str, at: int) -> str:
    found = pattern.match(text, at)
    return found[0] if found else ""
