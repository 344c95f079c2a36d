"""A diagram as the renderers want it: one list of squares, each with all that is known of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from plyground.core.board import Board
from plyground.core.diagram import MARKS, Cell, Diagram
from plyground.core.moves import Move, Side
from plyground.drawing.palette import GROUNDS

EMPTY, UNUSED = ".", " "


class Piece(NamedTuple):
    """What stands on a square."""

    character: str
    owner: Side | None
    glyph: str = ""
    number: int | None = None
    """How many things a pit holds."""


@dataclass(slots=True)
class Square:
    """One cell of a diagram."""

    character: str
    piece: Piece | None = None
    label: str = ""
    is_shaded: bool = False
    is_dotted: bool = False
    is_winning: bool = False


class Grid:
    """A diagram's squares, by where they are drawn. If `turned`, the board is upside down."""

    def __init__(self, diagram: Diagram, *, turned: bool = False) -> None:
        self.diagram = diagram
        self.height = len(diagram.rows)
        self.width = max(len(row) for row in diagram.rows)
        self.ground = GROUNDS.get(diagram.ground, GROUNDS["wood"])
        self.has_holes = diagram.ground == "blue" if diagram.holes is None else diagram.holes
        self.colour_names = tuple(diagram.colours or diagram.sides)
        self.row_labels = tuple(diagram.row_labels)
        self.column_labels = tuple(diagram.column_labels)
        self.squares = _squares(diagram, self.width)
        self._turned = turned
        if turned:
            self.row_labels = self.row_labels[::-1]
            self.column_labels = self.column_labels[::-1]
            backwards = reversed(self.squares.items())
            self.squares = {self.drawn_at(cell): square for cell, square in backwards}
        self.pieces = {cell: each.piece for cell, each in self.squares.items() if each.piece}

    def drawn_at(self, cell: Cell) -> Cell:
        """Where one of the diagram's cells is drawn."""
        if not self._turned:
            return cell
        row, column = cell
        return self.height - 1 - row, self.width - 1 - column

    def changed_since(self, before: "Grid") -> list[Cell]:
        """The cells where a move put or changed a piece."""
        return [cell for cell, piece in self.pieces.items() if piece != before.pieces.get(cell)]

    def name(self, cell: Cell) -> str:
        """What a cell is called."""
        row, column = cell
        if row < len(self.row_labels) and column < len(self.column_labels):
            return self.column_labels[column] + self.row_labels[row]
        return self.squares[cell].label or f"row {row + 1}, column {column + 1}"

    def side_name(self, side: Side) -> str:
        """What a side is called in a picture."""
        return (self.diagram.sides or self.colour_names or "XO")[side]

    def spoken(self, cell: Cell) -> str:
        """A cell and what is on it, for a screen reader: `e1 White ♚`."""
        words = [self.name(cell)]
        if piece := self.pieces.get(cell):
            if piece.owner is not None:
                words.append(self.side_name(piece.owner))
            words.append(_kind_of(piece))
        return " ".join(words).strip()

    def summary(self) -> str:
        """The board's size and caption, for a screen reader."""
        size = f"A board, {self.width} across and {self.height} down."
        return f"{size} {self.diagram.caption}".strip()

    def description(self) -> str:
        """The summary, and where each side's pieces are."""
        by_owner: dict[str, list[str]] = {}
        for cell, piece in self.pieces.items():
            owner = "Others" if piece.owner is None else self.side_name(piece.owner)
            where = f"{_kind_of(piece)} at {self.name(cell)}"
            by_owner.setdefault(owner, []).append(where.strip())
        sentences = [f"{owner}: {'; '.join(pieces)}." for owner, pieces in by_owner.items()]
        return " ".join([self.summary(), *sentences])


def move_cells(board: Board, diagram: Diagram, move: Move) -> Sequence[Cell]:
    """The cells that a move starts from, passes and ends on. Empty if that cannot be told.

    Where the board's `diagram` does not say, a move that places or shifts one piece is found by
    comparing the boards before and after it.
    """
    if path := diagram.paths.get(move):
        return path
    if move in diagram.targets:
        return [diagram.targets[move]]
    next_diagram = board.play(move).diagram()
    if next_diagram is None:
        return []
    before, after = Grid(diagram), Grid(next_diagram)
    changed = after.changed_since(before)
    ends = [cell for cell in changed if cell not in before.pieces] or changed
    starts = [
        cell
        for cell, piece in before.pieces.items()
        if piece.owner == board.to_move() and cell not in after.pieces
    ]
    if len(ends) == 1 and len(starts) <= 1:
        return starts + ends
    return []


def _squares(diagram: Diagram, width: int) -> dict[Cell, Square]:
    """Row by row. A short row is filled out with unused squares."""
    squares = {}
    for row, characters in enumerate(diagram.rows):
        for column, character in enumerate(characters.ljust(width)):
            squares[row, column] = Square(character, _PLAIN_DISCS.get(character))
            if character not in _PLAIN:
                squares[row, column].piece = Piece(character, None)

    def square_at(cell: Cell) -> Square:
        # A cell that is off the board is not drawn. `plyground check` reports it.
        return squares.get(cell) or Square(UNUSED)

    for cell in {*diagram.owners, *diagram.glyphs, *diagram.counts}:
        square = square_at(cell)
        owner = diagram.owners.get(cell, MARKS.get(square.character))
        glyph = diagram.glyphs.get(cell, "")
        square.piece = Piece(square.character, owner, glyph, diagram.counts.get(cell))
    for cell, label in diagram.cell_labels.items():
        square_at(cell).label = label
    for cell in diagram.shaded:
        square_at(cell).is_shaded = True
    for cell in diagram.dotted:
        square_at(cell).is_dotted = True
    for cell in diagram.winning_cells:
        square_at(cell).is_winning = True
    return squares


_PLAIN_DISCS = {mark: Piece(mark, side) for mark, side in MARKS.items()}
_PLAIN = {EMPTY, UNUSED, *MARKS}


def _kind_of(piece: Piece) -> str:
    """Its count, glyph or character. A plain disc needs no word."""
    if piece.number is not None:
        return str(piece.number)
    if piece.glyph or piece.character in _PLAIN:
        return piece.glyph
    return piece.character
