"""Chess as a board. python-chess knows the rules; this makes its positions into values."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import chess

from plyground import Board, Diagram, IllegalMoveError, Move, Outcome, Side, other
from plyground_plugins.games.chess import evaluation
from plyground_plugins.games.chess.notation import AlgebraicNames, read_move
from plyground_plugins.games.views import ChessView

_CELLS = [(7 - chess.square_rank(square), chess.square_file(square)) for square in chess.SQUARES]
_DARK = tuple(_CELLS[square] for square in chess.scan_forward(chess.BB_DARK_SQUARES))
_GLYPHS = dict(zip(chess.PIECE_TYPES, "♟♞♝♜♛♚", strict=True))
_QUIET_PLIES = 100  # so many with no capture and no pawn moved are a draw


class Arrangement(NamedTuple):
    """What must be the same for a position to count as repeated. Squares are in bitboards."""

    kinds: tuple[int, ...]
    """Both sides' pawns, knights, bishops, rooks, queens and kings."""
    white: int
    side: Side
    castling: int
    """The rooks that may still castle."""
    en_passant: int
    """The square on which a pawn can legally take so, if there is one."""


@dataclass(frozen=True, eq=False, repr=False)
class Chess(Board):
    """A position, with as much of its past as the draw rules can still use. Side 0 is White."""

    position: chess.Board
    """Shared with whoever asks: copy it before you push a move on it."""
    past: tuple[Arrangement, ...] = ()
    """The arrangements since the last capture or pawn move. No earlier one can come again."""
    play_on: bool = field(default=False, kw_only=True)
    """The draw rules are off, so no past is kept."""

    def __repr__(self) -> str:
        return f"<chess {self.position.fen()}>"

    def __eq__(self, board: object) -> bool:
        return isinstance(board, Chess) and self.key() == board.key()

    def __hash__(self) -> int:
        return hash(self.key())

    def key(self) -> Hashable:
        return self.arrangement, self.past, self.position.halfmove_clock, self.play_on

    def to_move(self) -> Side:
        return 0 if self.position.turn == chess.WHITE else 1

    def legal_moves(self) -> Sequence[Move]:
        return list(self._moves)

    def play(self, move: Move) -> Self:
        if move not in self._moves:
            move = self.parse_move(str(move))  # another spelling, or else this says what is wrong
        position = self.position.copy(stack=False)
        position.push(self._moves[move])
        can_repeat = position.halfmove_clock > 0
        past = (*self.past, self.arrangement) if can_repeat and not self.play_on else ()
        return type(self)(position, past, play_on=self.play_on)

    def outcome(self) -> Outcome | None:
        return self._outcome

    def has_mating_material(self, side: Side) -> bool:
        """Whether its pieces could give mate, however badly the other side played."""
        return not self.position.has_insufficient_material(chess.BLACK if side else chess.WHITE)

    def parse_move(self, text: str) -> Move:
        """Standard Algebraic Notation, UCI, and the usual slips of case and punctuation."""
        if not self._moves:
            raise IllegalMoveError("the game is already over")
        if text in self._moves:
            return text
        if move := read_move(self.position, text):
            return move
        names = sorted(AlgebraicNames(self.position, self._moves).values(), key=str.lower)
        problem = f"{text[:20]!r} is not legal here" if text.strip() else "no move was given"
        if self.position.is_check():
            problem += ", in check"
        raise IllegalMoveError(f"{problem}; choose from {', '.join(names)}")

    def evaluate(self) -> float:
        lead = evaluation.lead(self.position)
        # A lead fades as the fifty moves run out, so that the leader looks for progress.
        fading = 1 - min(self.position.halfmove_clock, _QUIET_PLIES) / (40 * _QUIET_PLIES)
        return fading * lead / (abs(lead) + 500)

    def promising_moves(self) -> Sequence[Move]:
        """Every move, since a quiet one may be the best."""
        moves = self._moves
        return sorted(moves, key=lambda move: -evaluation.move_priority(self.position, moves[move]))

    def is_quiet(self) -> bool:
        return not self.position.is_check()

    def view(self) -> ChessView:
        return {
            "width": 8,
            "height": 8,
            "rows": self._rows(),
            "fen": self.position.fen(),
            "check": self.position.is_check(),
        }

    def diagram(self) -> Diagram:
        pieces = {_CELLS[square]: piece for square, piece in self.position.piece_map().items()}
        paths = {
            name: (_CELLS[move.from_square], _CELLS[move.to_square])
            for name, move in self._moves.items()
        }
        return Diagram(
            rows=self._rows(),
            column_labels="abcdefgh",
            row_labels="87654321",
            targets={move: path[-1] for move, path in paths.items()},
            sides=("White", "Black"),
            owners={cell: 0 if piece.color else 1 for cell, piece in pieces.items()},
            glyphs={cell: _GLYPHS[piece.piece_type] for cell, piece in pieces.items()},
            shaded=_DARK,
            caption="Check." if paths and self.position.is_check() else "",
            paths=paths,
            move_names=AlgebraicNames(self.position, self._moves),
            bottom=0,
        )

    @cached_property
    def _outcome(self) -> Outcome | None:
        position = self.position
        if not any(position.generate_legal_moves()):
            if position.is_check():
                return Outcome(other(self.to_move()), "checkmate")
            return Outcome(None, "stalemate")
        if self.play_on:
            return None
        if position.halfmove_clock >= _QUIET_PLIES:
            return Outcome(None, "fifty_moves")
        if len(self.past) >= 8 and self.past.count(self.arrangement) >= 2:
            return Outcome(None, "repetition")
        if not position.pawns and position.is_insufficient_material():
            return Outcome(None, "insufficient_material")
        return None

    @cached_property
    def _moves(self) -> dict[Move, chess.Move]:
        """Sorted, so that a seed gives the same game under every version of python-chess."""
        legal = () if self._outcome else self.position.generate_legal_moves()
        return dict(sorted((move.uci(), move) for move in legal))

    @cached_property
    def arrangement(self) -> Arrangement:
        """The position without its counters."""
        board = self.position
        kinds = board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings
        en_passant = 0
        if board.ep_square is not None and board.has_legal_en_passant():
            en_passant = chess.BB_SQUARES[board.ep_square]
        white = board.occupied_co[chess.WHITE]
        return Arrangement(kinds, white, self.to_move(), board.castling_rights, en_passant)

    def _rows(self) -> list[str]:
        return str(self.position).replace(" ", "").split("\n")
