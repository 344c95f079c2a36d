"""A board: one position of a game, together with the game's rules."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from plyground.core.diagram import Diagram
from plyground.core.moves import Move, Side
from plyground.errors import IllegalMoveError
from plyground.text import listing, quoted


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a game ended. `winner` is None for a draw."""

    winner: Side | None
    reason: str = ""


class Board(ABC):
    """One position: immutable, hashable and equal by value, as a frozen dataclass is."""

    __slots__ = ()

    @abstractmethod
    def to_move(self) -> Side:
        """Whose turn it is. A side may move twice running."""

    @abstractmethod
    def legal_moves(self) -> Sequence[Move]:
        """Unique moves in a fixed order; empty exactly when the game is over. A pass is a move."""

    @abstractmethod
    def play(self, move: Move) -> Self:
        """The board after a legal move. This one does not change."""

    @abstractmethod
    def outcome(self) -> Outcome | None:
        """The result, or None while the game goes on."""

    def parse_move(self, text: str) -> Move:
        """The legal move that a person means by `text`; `IllegalMoveError` says why not."""
        legal = self.legal_moves()
        typed = "".join(text.split())
        if typed in legal:
            return typed
        alike = [move for move in legal if move.lower() == typed.lower()]
        if len(alike) == 1:
            return alike[0]
        if not legal:
            raise IllegalMoveError("the game is already over")
        raise IllegalMoveError(f"{quoted(text)} is not legal here; choose from {listing(legal)}")

    def evaluate(self) -> float:
        """A guess in [-1, 1] at how good the position is for the side to move."""
        return 0.0

    def promising_moves(self) -> Sequence[Move]:
        """A hint for search: the legal moves worth a look, best first. Empty means no opinion.

        A search that cannot reach the end tries the other moves only if all of these lose.
        """
        return ()

    def is_quiet(self) -> bool:
        """False in the middle of an exchange, where a search should go on and not evaluate."""
        return True

    def key(self) -> Hashable:
        """Boards with equal keys have the same mover, the same moves and the same futures."""
        return self

    def view(self) -> Mapping[str, object]:
        """JSON-ready facts for bots. Grids give `width`, `height` and `rows`.

        A board may return a `TypedDict`, to which a bot can then `cast` its view. Those of the
        bundled games are in `plyground_plugins.games.views`.
        """
        return {}

    def diagram(self) -> Diagram | None:
        """How to draw the board; by default the view's `rows`, if it has them."""
        rows = self.view().get("rows")
        if isinstance(rows, list | tuple) and rows and all(isinstance(r, str) for r in rows):
            return Diagram(rows=rows)
        return None

    def __str__(self) -> str:
        """The board in ASCII, for people."""
        # Drawing is a layer above this one, so it is imported only when a board is drawn.
        from plyground.drawing.grid import grid_of
        from plyground.drawing.text import board_as_text

        return board_as_text(self, grid_of(self))

    def _repr_html_(self) -> str:
        """The board as a picture, for notebooks."""
        from plyground.drawing.picture import Picture  # as in `__str__`

        return Picture(self).html()


def defines_evaluate(board: Board) -> bool:
    """Whether the board has an `evaluate` of its own."""
    return type(board).evaluate is not Board.evaluate


def diagram_of(board: Board) -> Diagram | None:
    """The board's diagram, or None if it has none that can be drawn. This never raises."""
    from plyground.drawing.grid import grid_of  # as in `Board.__str__`

    grid = grid_of(board)
    return grid.diagram if grid else None


def side_name(board: Board, side: Side) -> str:
    """What people call a side of this board."""
    diagram = diagram_of(board)
    if diagram and diagram.sides:
        return diagram.sides[side]
    return "XO"[side]


def move_name(board: Board, move: Move) -> str:
    """What people call a legal move of this board."""
    diagram = diagram_of(board)
    return diagram.move_names.get(move, move) if diagram else move


def move_names(board: Board, moves: Sequence[Move]) -> Iterator[str]:
    """What people call each move of a line of play. From an illegal move on, they are as given."""
    for ply, move in enumerate(moves):
        diagram = diagram_of(board)
        if not (diagram and diagram.move_names and move in board.legal_moves()):
            yield from moves[ply:]
            return
        yield diagram.move_names.get(move, move)
        board = board.play(move)
