"""Playing the words that people write for moves: one move to a word, or several run together."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from plyground.core.board import Board
from plyground.core.moves import Move
from plyground.errors import IllegalMoveError
from plyground.text import quoted

_SQUARE = re.compile(r"[a-z][0-9]+", re.I)
_SQUARE_OR_PASS = re.compile(r"[a-z][0-9]+|pass|pa|--", re.I)
_MOST_PASSES = 4  # in a row, as a faulty board might pass for ever


class Replay:
    """A board, and the moves read so far. Whatever fails to be read leaves both as they were."""

    def __init__(self, board: Board, moves: Iterable[Move] = ()) -> None:
        self.first = self.board = board
        self.moves = list(moves)
        self._legal: Sequence[Move] | None = None
        self._offered: set[Move] = set()
        self._not_yet_in_offered: list[Sequence[Move]] = []

    @property
    def legal(self) -> Sequence[Move]:
        """The moves that can be played now."""
        if self._legal is None:
            self._legal = () if self.board.outcome() else self.board.legal_moves()
            self._not_yet_in_offered.append(self._legal)
        return self._legal

    def was_legal(self, word: str) -> bool:
        """Whether the board has offered this move at any time. Such a word is never a mark."""
        while self._not_yet_in_offered:
            self._offered.update(self._not_yet_in_offered.pop())
        return word in self._offered

    def refusal(self, word: str, reason: object) -> IllegalMoveError:
        """The error for a word that stands where the next move should."""
        return IllegalMoveError(f"move {len(self.moves) + 1} ({quoted(word)}): {reason}")

    def attempt(self, words: Iterable[str], *, keep: bool = True) -> IllegalMoveError | None:
        """Play one move for each word; or else play none, and give the error."""
        board, legal, plies, problem = self.board, self.legal, len(self.moves), None
        try:
            for word in words:
                self._play(word)
        except IllegalMoveError as error:
            problem = error
        if problem or not keep:
            self.board, self._legal = board, legal
            del self.moves[plies:]
        return problem

    def attempt_word(self, word: str, *, by_character: bool) -> IllegalMoveError | None:
        """As `attempt`, for a word that may be several moves, such as `445` or `h8i9`."""
        if word in self.legal:
            return self.attempt([word])
        if by_character and self._is_characters(word):
            problem = self.attempt(word)
            # "11" must not turn into row 1, column 1 just because square 1 cannot be played twice.
            if problem and not word.isdigit() and not self.attempt([word]):
                return None
            return problem
        problem = self.attempt([word])
        if problem and not self.was_legal(word) and len(pieces := self._by_squares(word)) > 1:
            return self.attempt(pieces)
        return problem

    def _play(self, word: str) -> None:
        for passes in range(_MOST_PASSES + 1):
            legal = self.legal
            try:
                if not legal:
                    raise IllegalMoveError("the game is already over")
                move = word if word in legal else self.board.parse_move(word)
            except IllegalMoveError as error:
                # By custom, a transcript leaves out a pass that is the only legal move.
                if passes == _MOST_PASSES or len(legal) != 1 or str(legal[0]).lower() != "pass":
                    raise self.refusal(word, error) from None
                self._advance(legal[0])
            else:
                self._advance(move)
                return

    def _advance(self, move: Move) -> None:
        self.board, self._legal = self.board.play(move), None
        self.moves.append(move)

    @cached_property
    def _first_moves(self) -> Sequence[Move]:
        return self.first.legal_moves()

    def _is_characters(self, word: str) -> bool:
        """Whether each character is a move, going by the moves of the first board."""
        first = self._first_moves
        if not first or len(word) < 2 or any(len(move) > 1 for move in first):
            return False
        # Where the moves are digits, "b2" can only be one move as a person types it.
        return not (word[0].isalpha() and all(move.isdigit() for move in first))

    def _by_squares(self, word: str) -> list[str]:
        """A run of squares, cut into moves, if every move of the game names equally many."""
        if not _SQUARE.match(word):
            return []
        pieces = _SQUARE_OR_PASS.findall(word)
        if "".join(pieces) != word:
            return []
        sizes = {len(_SQUARE.findall(move)) or 1 for move in (*self._first_moves, *self.legal)}
        if len(sizes) != 1:
            return []
        size = sizes.pop()
        return ["".join(pieces[at : at + size]) for at in range(0, len(pieces), size)]
