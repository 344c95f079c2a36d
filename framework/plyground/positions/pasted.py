"""Reading moves as people paste them. The program's own lists go to `Position.replay` instead.

Besides moves, a pasted text may hold *marks*: move numbers, comments, brackets, a result. But any
text may be a move in somebody's game, so the board is always asked first, and only what it refuses
can be a mark. A mark that might hide a move, such as the `3.` of `4 4 3.`, is an error.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from plyground.core.board import Board
from plyground.core.moves import Move
from plyground.errors import IllegalMoveError
from plyground.frontend import setting
from plyground.positions.movetext import Token, token_at, tokens
from plyground.positions.transcript import Transcript
from plyground.text import quoted

QUOTES = "\"'`\u2018\u2019\u201c\u201d"

# The board is asked about every mark, which is slow, so a text may have only so many.
_FREE_MARKS = 200
_MARKS_PER_MOVE = 8

_SEPARATORS = re.compile(r"[\s,]*")
_WORD = re.compile(r"[^\s,]*")
_WORD_BEFORE_A_MARK = re.compile(rf"[^\s,{QUOTES}\[\](){{}};!?$]*")
_NUMBER_WITHOUT_A_DOT = re.compile(r"[0-9]{1,4}(?=\s+[0-9]*+[^\s,])")
_BLANK = re.compile(r"[-.…/]+")
_JUDGEMENT = re.compile(r"\(?[!?]+\)?|T?N")
_PAIR_OF_NUMBERS = re.compile(r"[\[(]\s*([0-9]+[\s,]+[0-9]+)\s*[\])]")
_ROW_AND_COLUMN = re.compile(r"[0-9][\s,]*+[0-9a-z]|[a-z][\s,]*+[0-9]+", re.IGNORECASE)
_CLOSING_BRACKETS = {"[": "]", "(": ")", "{": "}"}
_CELL_MARKS = {*"0._-*xob", "none", "null"}


def read_moves(
    board: Board,
    moves: str | Iterable[object],
    *,
    played: Sequence[Move] = (),
    set_up: bool = False,
) -> Transcript:
    """Play `moves`, a text or a list, on a board that was reached by `played`.

    On a board that is `set_up`, the first move may have any number.
    """
    transcript = Transcript(board, played)
    items = _json_items(moves, transcript) if isinstance(moves, str) else list(map(str, moves))
    try:
        if items is None:
            _TextReader(transcript, str(moves), set_up=set_up).read()
        else:
            _read_items(transcript, items, set_up)
    except IllegalMoveError:
        refuse_cells(str(moves) if items is None else " ".join(items), board)
        raise
    return transcript


def read_move(board: Board, text: str, played: Sequence[Move]) -> Move:
    """The one move that `text` gives, on a board that was reached by `played`."""
    try:
        return board.parse_move(text)
    except IllegalMoveError:
        with suppress(IllegalMoveError):
            moves = read_moves(board, [text], played=played, set_up=True).moves
            if len(moves) == len(played) + 1:
                return moves[-1]
        refuse_cells(text, board)
        raise


def refuse_cells(text: str, board: Board) -> None:
    """Raise if `text`, which could not be read as moves, has a symbol for each cell of the grid."""
    view = board.view()
    width, height = view.get("width"), view.get("height")
    if not (isinstance(width, int) and isinstance(height, int)):
        return
    words = re.findall(r"""[^\s,;/|\[\](){}"']+""", text.lower())
    candidates: list[Sequence[str]] = [words, "".join(words)]
    if words and words[-1].isalpha():  # a data set may end each row with a label, such as "win"
        candidates += [words[:-1], "".join(words[:-1])]
    for cells in candidates:
        kinds = set(cells)  # at most an empty cell, and a mark for each side
        if len(cells) == width * height and len(kinds) <= 3 and kinds & _CELL_MARKS:
            legal = board.legal_moves()
            example = f", each written like {legal[0]}" if legal else ""
            raise IllegalMoveError(
                f"that looks like the board's {len(cells)} cells, but a position is given by "
                f"its moves; list them in the order that they were played{example}"
            ) from None


def _json_items(text: str, transcript: Transcript) -> list[str] | None:
    """The items of a text that is a flat JSON list; None for any other text."""
    first_word = matched(_WORD, text.lstrip())
    if not first_word.startswith("[") or transcript.can_play(first_word):
        return None
    try:
        items = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if not all(isinstance(item, str | int) for item in items):
        return None
    return list(map(str, items))


def _read_items(transcript: Transcript, items: Sequence[str], set_up: bool) -> None:
    """Play each item as one move. From the first that is none, read the rest as a text."""
    is_alone = len(items) == 1
    for index, item in enumerate(items):
        try:
            transcript.play(item)
        except IllegalMoveError:
            if _is_meant_as_one_move(item.strip(), is_alone):
                raise
            rest = "\n".join(items[index:])
            _TextReader(transcript, rest, set_up=set_up, by_character=is_alone).read()
            return


def _is_meant_as_one_move(item: str, is_alone: bool) -> bool:
    if not item.strip(",") or _ROW_AND_COLUMN.fullmatch(item):
        return True
    return not is_alone and re.fullmatch(r"[0-9\s,]+", item) is not None


class _TextReader:
    """One pass over a text.

    Each method that is named for a form looks at the text from the index `_at`. If its form is
    there, it moves the index past it and returns True.
    """

    def __init__(
        self, transcript: Transcript, text: str, *, set_up: bool, by_character: bool = True
    ) -> None:
        self._transcript = transcript
        self._text = text.strip()
        self._set_up = set_up
        self._by_character = by_character
        self._at = 0
        self._marks = 0
        self._awaited_brackets: list[str] = []
        self._last_number: int | None = None
        self._ply_at_last_number = 0
        self._result = ""
        self._last_skipped = ""
        """A comment or a number. If no move is found at all, this may have been meant as one."""

    def read(self) -> None:
        """Play all the moves of the text. `IllegalMoveError` says what cannot be read."""
        while self._skip_separators():
            refusal = self._try_move()
            if refusal and not self._mark():
                raise refusal
        if self._awaited_brackets:
            raise IllegalMoveError(f"the moves lack their closing {self._awaited_brackets[-1]}")
        if self._last_skipped and not self._has_moves:
            reason = "that is a comment or a number, and no move"
            raise self._transcript.error(self._last_skipped, reason)

    @property
    def _has_moves(self) -> bool:
        return len(self._transcript.moves) > self._transcript.first_ply

    @property
    def _is_numbered(self) -> bool:
        return self._last_number is not None

    @property
    def _follows_a_move(self) -> bool:
        """Whether there has been a move since the start, and since the last move number."""
        return self._has_moves and len(self._transcript.moves) > self._ply_at_last_number

    @property
    def _starts_a_word(self) -> bool:
        return self._at == 0 or bool(matched(_SEPARATORS, self._text, self._at - 1))

    def _skip_separators(self) -> bool:
        """Move on to the next move or mark, and say whether there is one."""
        self._at += len(matched(_SEPARATORS, self._text, self._at))
        return self._at < len(self._text)

    def _try_move(self) -> IllegalMoveError | None:
        """Play the move that is here; or else give the reason why there is none."""
        transcript = self._transcript
        refusal = None
        for word in self._possible_moves():
            try:
                transcript.play_run(word, by_character=self._by_character)
            except IllegalMoveError as error:
                if transcript.was_legal(word):  # then it is a move out of place, and never a mark
                    raise
                refusal = error
                continue
            if self._result:
                raise IllegalMoveError(f"{quoted(word)} follows the result, {self._result}")
            self._at += len(word)
            return None
        word = matched(_WORD, self._text, self._at)
        return refusal or transcript.error(word, "that is not a move")

    def _possible_moves(self) -> Iterator[str]:
        """The whole word; then a legal move with a mark after it; then the word up to a mark."""
        text, at = self._text, self._at
        word = matched(_WORD, text, at) if self._starts_a_word else ""
        # A lenient board might ignore a bracket, and then we would lose count of them.
        has_bracket = word.startswith("(") or self._awaited_brackets[-1:] == [word[-1:]]
        if word and (not has_bracket or self._transcript.was_legal(word)):
            yield word
        for move in sorted(self._transcript.legal, key=len, reverse=True):
            if text.startswith(move, at) and not matched(_WORD_BEFORE_A_MARK, text, at + len(move)):
                yield move
        shorter = matched(_WORD_BEFORE_A_MARK, text, at)
        if shorter and shorter != word:
            yield shorter

    def _mark(self) -> bool:
        self._marks += 1
        if self._marks > _FREE_MARKS + _MARKS_PER_MOVE * len(self._transcript.moves):
            raise self._error("there are too many marks and too few moves")
        token = token_at(self._text, self._at)
        return (
            self._game_result(token)
            or self._move_number(token)
            or self._number_without_a_dot()
            or self._tag(token)
            or self._annotation(token)
            or self._comment(token)
            or self._variation(token)
            or self._semicolon(token)
            or self._bracket_or_quote()
        )

    def _game_result(self, token: Token) -> bool:
        """`1-0`, `1/2-1/2` or `*`."""
        if token.kind != "result" or token.text in ("0-0", "1-2", "2-1", "2-2"):
            return False
        if token.text in ("2-0", "0-2", "1-1") and not self._is_numbered:
            return False  # these scores out of two look too much like moves
        self._result = token.text
        self._at = token.end
        return True

    def _move_number(self, token: Token) -> bool:
        """`1.` or `1...`."""
        if token.kind != "number":
            return False
        digits = token.text.rstrip(".… ")
        if not self._is_next_number(digits, has_ellipsis=not token.text.endswith(f"{digits}.")):
            advice = "or drop the numbers"
            if self._transcript.was_legal(digits):
                advice = "and no full stop after a move"
            raise self._transcript.error(
                token.text,
                f"that is not the next move number; give every move from the start, {advice}",
            )
        self._take_number(digits, token.end)
        return True

    def _number_without_a_dot(self) -> bool:
        """The 1 of `1 e4 e5`, in a game whose moves are not numbers themselves."""
        digits = matched(_NUMBER_WITHOUT_A_DOT, self._text, self._at)
        if not digits or any(move.isdigit() for move in self._transcript.legal):
            return False
        if not self._is_next_number(digits, has_ellipsis=False):
            return False
        self._take_number(digits, self._at + len(digits))
        return True

    def _is_next_number(self, digits: str, *, has_ellipsis: bool) -> bool:
        """Numbers must count up, by moves or by pairs of moves, or else a move may be lost."""
        number = int(digits)
        plies = len(self._transcript.moves)
        could_be_a_move = self._transcript.was_legal(digits)
        if self._last_number is None:
            if could_be_a_move and self._has_moves:
                return False
            return number in (plies + 1, plies // 2 + 1) or (self._set_up and not could_be_a_move)
        if plies == self._ply_at_last_number:
            return False
        if number == self._last_number and (has_ellipsis or not could_be_a_move):
            return True  # as in "1. e4 1... e5"
        return number in (self._last_number + 1, plies // 2 + 1)

    def _take_number(self, digits: str, end: int) -> None:
        self._last_number = int(digits)
        self._ply_at_last_number = len(self._transcript.moves)
        self._last_skipped = self._text[self._at : end]
        self._at = end

    def _tag(self, token: Token) -> bool:
        """`[Event "Club night"]`, before the game."""
        if token.kind != "tag" or self._has_moves or self._is_numbered:
            return False
        if token.name.upper() == "FEN":
            raise IllegalMoveError(f"a FEN is not a move; give it with {setting('fen')}")
        self._at = token.end
        return True

    def _annotation(self, token: Token) -> bool:
        """`!?`, `$14` or `+-`, after a move."""
        if token.kind != "annotation" or not self._follows_a_move:
            return False
        # A dash may stand for a move that somebody forgot. In a plain list, so may a lone "?".
        if _BLANK.fullmatch(token.text):
            return False
        if self._starts_a_word and not self._is_numbered and _JUDGEMENT.fullmatch(token.text):
            return False
        self._at = token.end
        return True

    def _comment(self, token: Token) -> bool:
        """`{best by test}`. Braces round the whole text are a list's brackets instead."""
        if token.kind == "unclosed_comment":
            raise self._error("that comment lacks its closing }")
        if token.kind != "comment" or (token.text == self._text and not self._has_moves):
            return False
        self._last_skipped = token.text
        self._at = token.end
        return True

    def _variation(self, token: Token) -> bool:
        """`(1. d4 d5)`, after a move. There must be a move number in it or before it."""
        if token.kind != "open" or not self._follows_a_move:
            return False
        inner = next(tokens(self._text, token.end), None)
        if not self._is_numbered and not (inner and inner.kind == "number"):
            return False
        depth = 0
        for each in tokens(self._text, self._at):
            if each.kind == "open":
                depth += 1
            elif each.kind == "close":
                depth -= 1
            if depth == 0:
                self._at = each.end
                return True
        raise self._error("that variation lacks its closing )")

    def _semicolon(self, token: Token) -> bool:
        """It separates moves. But in a numbered game it may start a comment, as in PGN."""
        if self._text[self._at] != ";":
            return False
        may_be_a_comment = self._is_numbered and self._text[self._at - 1].isspace()
        self._at += 1
        if may_be_a_comment and self._skip_separators() and self._at < token.end:
            word = matched(_WORD_BEFORE_A_MARK, self._text, self._at)
            is_number = token_at(self._text, self._at).kind == "number"
            if not is_number and not self._transcript.can_play(word):
                self._at = token.end
        return True

    def _bracket_or_quote(self) -> bool:
        """The punctuation of a list, as in `["h8", "i9"]`."""
        self._refuse_pair_of_numbers()
        mark = self._text[self._at]
        if mark == "(" and self._has_moves:
            raise self._error("that could be moves or a variation; drop it, or its brackets")
        if mark in _CLOSING_BRACKETS:
            self._awaited_brackets.append(_CLOSING_BRACKETS[mark])
        elif self._awaited_brackets[-1:] == [mark]:
            self._awaited_brackets.pop()
        elif mark not in QUOTES:
            return False
        self._at += 1
        return True

    def _refuse_pair_of_numbers(self) -> None:
        """`(1,2)` is a list of two moves only if it is the whole text, and can be no square."""
        pair = _PAIR_OF_NUMBERS.match(self._text, self._at)
        if not pair:
            return
        is_whole_text = pair[0] == self._text and self._by_character
        if is_whole_text and not (pair[0].startswith("(") and self._transcript.can_play(pair[1])):
            return
        error = self._transcript.error(
            pair[0],
            "that could be two moves, or a square counted from 0 or from 1; "
            "write each move as the board does, with no brackets",
        )
        self._transcript.play(pair[1])  # if the board refuses it, its own advice is better
        raise error

    def _error(self, reason: str) -> IllegalMoveError:
        return self._transcript.error(self._text[self._at :], reason)


def matched(pattern: re.Pattern[str], text: str, at: int = 0) -> str:
    """What the pattern matches at that index, or "" if it matches nothing."""
    found = pattern.match(text, at)
    return found[0] if found else ""
