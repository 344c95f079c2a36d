"""Chess as a board. An `Arrangement` knows how the pieces move; this adds how a game ends."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import chess

from plyground import Board, Diagram, IllegalMoveError, Move, Outcome, Side, other
from plyground_plugins.games.chess import evaluation
from plyground_plugins.games.chess.arrangement import Arrangement
from plyground_plugins.games.chess.notation import AlgebraicNames, read_move, read_standard_move
from plyground_plugins.games.views import ChessView

_CELLS = [(7 - chess.square_rank(square), chess.square_file(square)) for square in chess.SQUARES]
_CELLS_BY_NAME = dict(zip(chess.SQUARE_NAMES, _CELLS, strict=True))
_DARK = tuple(_CELLS[square] for square in chess.scan_forward(chess.BB_DARK_SQUARES))
_GLYPHS = dict(zip(chess.PIECE_TYPES, "♟♞♝♜♛♚", strict=True))
_QUIET_PLIES = 100  # so many with no capture and no pawn moved are a draw


@dataclass(frozen=True, eq=False, repr=False)
class Chess(Board):
    """A position, with as much of its past as the draw rules can still use. Side 0 is White."""

    arrangement: Arrangement
    quiet_plies: int
    """How many there have been since the last capture or pawn move."""
    move_number: int
    past: tuple[Arrangement, ...] = ()
    """The arrangements since the last capture or pawn move. No earlier one can come again."""
    play_on: bool = field(default=False, kw_only=True)
    """The draw rules are off, so no past is kept."""
    _parsed: set[Move] = field(default_factory=set, init=False)
    """Moves that `parse_move` has found to be legal, which `play` need not check again.

    It changes no answer, and without it a file of games takes 40% longer to read.
    """

    @classmethod
    def set_up(cls, position: chess.Board, *, play_on: bool) -> Self:
        """The board on which a game starts from a position of python-chess's."""
        counters = position.halfmove_clock, position.fullmove_number
        return cls(Arrangement.of(position), *counters, play_on=play_on)

    def __repr__(self) -> str:
        return f"<chess {self.position.fen()}>"

    def __eq__(self, board: object) -> bool:
        return isinstance(board, Chess) and self.key() == board.key()

    def __hash__(self) -> int:
        return hash(self.key())

    def key(self) -> Hashable:
        return self.arrangement, self.past, self.quiet_plies, self.play_on

    def to_move(self) -> Side:
        return self.arrangement.side

    def legal_moves(self) -> Sequence[Move]:
        return list(self._moves)

    def play(self, move: Move) -> Self:
        if move not in self._parsed and not self._is_legal(move):
            move = self.parse_move(str(move))  # another spelling, or else this says what is wrong
        before = self.arrangement
        after = before.after(move)
        quiet_plies = 0
        past: tuple[Arrangement, ...] = ()
        if after.mine == before.theirs and after.kinds[0] == before.kinds[0]:
            quiet_plies = self.quiet_plies + 1
            if not self.play_on:
                past = (*self.past, before)
        move_number = self.move_number + before.side
        return type(self)(after, quiet_plies, move_number, past, play_on=self.play_on)

    def outcome(self) -> Outcome | None:
        if any(self.arrangement.moves()):
            return self._draw()
        if self.position.is_check():
            return Outcome(other(self.to_move()), "checkmate")
        return Outcome(None, "stalemate")

    def has_mating_material(self, side: Side) -> bool:
        """Whether its pieces could give mate, however badly the other side played."""
        return not self.position.has_insufficient_material(chess.BLACK if side else chess.WHITE)

    def parse_move(self, text: str) -> Move:
        """Standard Algebraic Notation, UCI, and the usual slips of case and punctuation."""
        if (move := read_standard_move(self.arrangement, text)) and not self._draw():
            self._parsed.add(move)
            return move
        if self._is_legal(text):
            return text
        if self.outcome():
            raise IllegalMoveError("the game is already over")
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
        fading = 1 - min(self.quiet_plies, _QUIET_PLIES) / (40 * _QUIET_PLIES)
        return fading * lead / (abs(lead) + 500)

    def promising_moves(self) -> Sequence[Move]:
        """Every move, since a quiet one may be the best."""
        moves = {move: chess.Move.from_uci(move) for move in self._moves}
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
        # A page offers promotions in this order.
        moves = sorted(self._moves, key=lambda move: "qrbn".index(move[4:]))
        paths = {move: (_CELLS_BY_NAME[move[:2]], _CELLS_BY_NAME[move[2:4]]) for move in moves}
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
    def position(self) -> chess.Board:
        """For python-chess. It is shared with whoever asks: copy it before you push a move."""
        position = self.arrangement.as_python_chess()
        position.halfmove_clock = self.quiet_plies
        position.fullmove_number = self.move_number
        return position

    @cached_property
    def _moves(self) -> tuple[Move, ...]:
        """Their order is part of what a seed decides."""
        return () if self._draw() else tuple(sorted(self.arrangement.moves()))

    def _is_legal(self, move: object) -> bool:
        if "_moves" in vars(self):  # they have been listed already
            return move in self._moves
        return isinstance(move, str) and self.arrangement.allows(move) and not self._draw()

    def _draw(self) -> Outcome | None:
        """How the game is drawn, unless it is mate or stalemate."""
        if self.play_on:
            return None
        if self.quiet_plies >= _QUIET_PLIES:
            return Outcome(None, "fifty_moves")
        if len(self.past) >= 8 and self.past.count(self.arrangement) >= 2:
            return Outcome(None, "repetition")
        pawns, _, _, rooks, queens, _ = self.arrangement.kinds
        if not (pawns or rooks or queens) and self.position.is_insufficient_material():
            return Outcome(None, "insufficient_material")
        return None

    def _rows(self) -> list[str]:
        return str(self.position).replace(" ", "").split("\n")
