"""Playing the words that people write for moves: one move to a word, or several run together."""

import re
from collections.abc import Iterable, Sequence

from plyground.core.board import Board
from plyground.core.moves import Move
from plyground.errors import IllegalMoveError
from plyground.text import quoted

_SQUARE = re.compile(r"([a-z][0-9]+)", re.IGNORECASE)
_MAX_PASSES = 4  # in a row, since a faulty board might pass for ever


class Transcript:
    """The moves that have been read so far, and the `board` that they lead to.

    A method that raises `IllegalMoveError` leaves both as they were.
    """

    def __init__(self, board: Board, moves: Iterable[Move] = ()) -> None:
        self.board = board
        self.moves = list(moves)
        self.first_ply = len(self.moves)
        """How many moves had been played before the reading began."""
        self.legal = _legal_moves(board)
        self._first_legal = self.legal
        self._ever_legal: set[Move] = set()
        # Most texts never ask `was_legal`, so these join the set only when one does.
        self._lately_legal = [self.legal]

    def was_legal(self, word: str) -> bool:
        """Whether the board has offered this move at any time."""
        while self._lately_legal:
            self._ever_legal.update(self._lately_legal.pop())
        return word in self._ever_legal

    def error(self, word: str, reason: object) -> IllegalMoveError:
        """The error for a word that stands where the next move should."""
        return IllegalMoveError(f"move {len(self.moves) + 1} ({quoted(word)}): {reason}")

    def can_play(self, word: str) -> bool:
        """Whether the board reads this word as a move here. Nothing is played."""
        try:
            self.board.parse_move(word)
        except IllegalMoveError:
            return False
        return True

    def play(self, word: str) -> None:
        """Play a word as one move."""
        if word in self.legal:
            self._advance(word)
        else:
            self._play_all([word])

    def play_run(self, word: str, *, by_character: bool) -> None:
        """Play a word that may be several moves run together, such as `445` or `h8i9`."""
        if word in self.legal:
            self._advance(word)
        elif by_character and self._is_run_of_characters(word):
            self._play_characters(word)
        else:
            try:
                self.play(word)
            except IllegalMoveError:
                words = self._split_at_squares(word)
                if len(words) < 2 or self.was_legal(word):
                    raise
                self._play_all(words)

    def _play_characters(self, word: str) -> None:
        try:
            self._play_all(list(word))
        except IllegalMoveError:
            # "11" must not turn into row 1, column 1 just because square 1 cannot be played twice.
            if word.isdigit() or not self.can_play(word):
                raise
            self.play(word)

    def _play_all(self, words: Sequence[str]) -> None:
        """Play one move for each word, or else none of them."""
        board = self.board
        legal = self.legal
        plies = len(self.moves)
        try:
            for word in words:
                self._play_one(word)
        except IllegalMoveError:
            self.board = board
            self.legal = legal
            del self.moves[plies:]
            raise

    def _play_one(self, word: str, passes: int = 0) -> None:
        if not self.legal:
            raise self.error(word, "the game is already over")
        try:
            move = word if word in self.legal else self.board.parse_move(word)
        except IllegalMoveError as error:
            # By custom, a transcript leaves out a pass that is the only legal move.
            must_pass = len(self.legal) == 1 and str(self.legal[0]).lower() == "pass"
            if not must_pass or passes == _MAX_PASSES:
                raise self.error(word, error) from None
            self._advance(self.legal[0])
            self._play_one(word, passes + 1)
        else:
            self._advance(move)

    def _advance(self, move: Move) -> None:
        self.board = self.board.play(move)
        self.moves.append(move)
        self.legal = _legal_moves(self.board)
        self._lately_legal.append(self.legal)

    def _is_run_of_characters(self, word: str) -> bool:
        """Whether each character is a move, going by the moves of the first board."""
        first = self._first_legal
        if not first or len(word) < 2 or any(len(move) > 1 for move in first):
            return False
        # Where the moves are digits, "b2" can only be one move as a person types it.
        return not (word[0].isalpha() and all(move.isdigit() for move in first))

    def _split_at_squares(self, word: str) -> list[str]:
        """Cut a run of squares into moves, if every move of the game names equally many squares."""
        if not _SQUARE.match(word):
            return []
        pieces = [piece for piece in _SQUARE.split(word) if piece]
        sizes = {len(_SQUARE.findall(move)) or 1 for move in (*self._first_legal, *self.legal)}
        if sizes == {1}:
            return pieces  # whatever stands between two squares may be a pass
        if len(sizes) != 1 or not all(map(_SQUARE.fullmatch, pieces)):
            return []
        [size] = sizes
        return ["".join(pieces[start : start + size]) for start in range(0, len(pieces), size)]


def _legal_moves(board: Board) -> Sequence[Move]:
    return () if board.outcome() else board.legal_moves()
