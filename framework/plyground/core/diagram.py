"""How a board says what it looks like. The package `drawing` turns that into text and pictures."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, TypeVar

from plyground.core.moves import Move, Side

Cell: TypeAlias = tuple[int, int] | str
"""(row, column), from (0, 0) at the top left, or the name of a point."""

_Value = TypeVar("_Value")
# Its keys are cells. To a type checker, a dict with one kind of key is no `Mapping[Cell, ...]`.
ByCell: TypeAlias = Mapping[Any, _Value]

MARKS: Mapping[str, Side] = {"X": 0, "x": 0, "O": 1, "o": 1}
"""The characters that stand for a plain disc, and whose it is."""


@dataclass(frozen=True, kw_only=True)
class Diagram:
    """A board laid out for drawing. Its cells are those of `rows`, or else its named `points`."""

    rows: Sequence[str] = ()
    """A character per cell: `X` or `x` for side 0, `O` or `o` for side 1, `.` if empty.

    A space is a cell that is not used.
    """
    column_labels: Sequence[str] = ()
    row_labels: Sequence[str] = ()
    cell_labels: ByCell[str] = field(default_factory=dict)
    """Shown in place of an empty cell's dot, or after a piece."""
    targets: Mapping[Move, Cell] = field(default_factory=dict)
    """Where each legal move lands."""
    winning_cells: Collection[Cell] = ()
    sides: Sequence[str] = ()
    """The names of side 0 and side 1. A side named after a colour is pictured in that colour."""
    owners: ByCell[Side] = field(default_factory=dict)
    """Whose a cell is, where its character is no `X` or `O`."""
    glyphs: ByCell[str] = field(default_factory=dict)
    """A symbol for pictures: on the disc of an `X` or `O`, and in place of any other character."""
    counts: ByCell[int] = field(default_factory=dict)
    """How many things a cell holds. Text shows the count in place of the cell's label."""
    shaded: Collection[Cell] = ()
    """The cells that pictures draw darker."""
    caption: str = ""
    """A line of ASCII under the board, such as the score."""
    paths: Mapping[Move, Sequence[Cell]] = field(default_factory=dict)
    """The cells that each legal move starts from, passes and ends on, in that order."""
    move_names: Mapping[Move, str] = field(default_factory=dict)
    """What people call each legal move, where that is not the move itself."""
    dotted: Collection[Cell] = ()
    """Empty cells to point out, such as those where the mover may play. Text shows a `+`."""
    ground: Literal["wood", "green", "blue"] = "wood"
    """The colour of the board."""
    holes: bool | None = None
    """Whether the cells are round holes in an upright board. If not said, a blue board's are."""
    colours: Sequence[str] = ()
    """The colours of the two sides in pictures, if `sides` does not give them."""
    bottom: Side | None = None
    """The side that sits at the bottom. For the other, the board is turned round."""
    shape: Literal["squares", "hexagons", "crossings"] = "squares"
    """What the cells of `rows` are. A row of hexagons is half a cell right of the one above."""
    points: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """In place of `rows`: named cells, each at its (x, y) on any scale, with y going down."""
    pieces: Mapping[str, str] = field(default_factory=dict)
    """The character on each of the `points` that is not empty."""
    lines: Collection[Sequence[Cell]] = ()
    """Lines on the board, each through two or more cells."""
    edges: Mapping[str, Side] = field(default_factory=dict)
    """The side whose colour the "top", "bottom", "left" or "right" edge has."""
    regions: Collection[tuple[Collection[Cell], str]] = ()
    """Groups of cells to outline, each with a character to draw large over it, or else ""."""
    clicks: Mapping[Move, Sequence[Cell]] = field(default_factory=dict)
    """The cells to click for a legal move, in order. A move with none has a button."""
