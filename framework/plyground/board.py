"""A board: one position of a game, together with the game's rules."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Self, TypeAlias

from plyground.errors import IllegalMoveError
from plyground.text import listing, quoted

Side: TypeAlias = Literal[0, 1]
Move: TypeAlias = str
Cell: TypeAlias = tuple[int, int]


def other(side: Side) -> Side:
    """The opponent of `side`."""
    return 0 if side else 1


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a game ended. `winner` is None for a draw."""

    winner: Side | None
    reason: str = ""


@dataclass(frozen=True, kw_only=True)
class Diagram:
    """A board laid out for drawing. A cell is (row, column), from (0, 0) at the top left."""

    rows: Sequence[str]
    """A character per cell: `X` or `x` for side 0, `O` or `o` for side 1, `.` if empty."""
    column_labels: Sequence[str] = ()
    row_labels: Sequence[str] = ()
    cell_labels: Mapping[Cell, str] = field(default_factory=dict)
    """Shown in place of an empty cell's dot, or after a piece."""
    targets: Mapping[Move, Cell] = field(default_factory=dict)
    """Where each legal move lands."""
    winning_cells: Collection[Cell] = ()

    def text(self, cell: Cell) -> str:
        """What to write in a cell."""
        piece, label = self.rows[cell[0]][cell[1]], self.cell_labels.get(cell, "")
        return label if label and piece == "." else piece + label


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
        legal, typed = self.legal_moves(), "".join(text.split())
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
        """JSON-ready facts for bots. Grids give `width`, `height`, `k` and `rows`."""
        return {}

    def diagram(self) -> Diagram | None:
        """How to draw the board as a grid; by default the view's `rows`, if it has them."""
        rows = self.view().get("rows")
        if isinstance(rows, list | tuple) and rows and all(isinstance(r, str) for r in rows):
            return Diagram(rows=rows)
        return None

    def __str__(self) -> str:
        """The board in ASCII, for people."""
        from plyground.drawing import as_text  # which imports this module

        diagram = self.diagram()
        return as_text(diagram) if diagram else repr(self)
