"""A board as a grid, and laying that out as lines of text to fit a given width."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from textwrap import wrap
from typing import Literal, NamedTuple, TypeAlias, TypeVar

from plyground.core.moves import Move, Side

Cell: TypeAlias = tuple[int, int]
Span: TypeAlias = tuple[str, str]
"""A piece of text, and its style in rich's notation."""

_T = TypeVar("_T")

_SWAP_MARKS = str.maketrans("XOxo", "OXox")
MARKS: Mapping[str, Side] = {"X": 0, "x": 0, "O": 1, "o": 1}
_COLOURS = ("bold red", "bold cyan")
_RULED_CELLS = 25  # larger boards read better, and fit, without lines between the cells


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
    sides: Sequence[str] = ()
    """The names of side 0 and side 1. A side named after a colour is pictured in that colour."""
    owners: Mapping[Cell, Side] = field(default_factory=dict)
    """Whose a cell is, where its character is no `X` or `O`."""
    glyphs: Mapping[Cell, str] = field(default_factory=dict)
    """A symbol for pictures: on the disc of an `X` or `O`, and in place of any other character."""
    counts: Mapping[Cell, int] = field(default_factory=dict)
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
    """The colour of the board. A blue one has round holes."""
    colours: Sequence[str] = ()
    """The colours of the two sides in pictures, if `sides` does not give them."""
    bottom: Side | None = None
    """The side that sits at the bottom. For the other, the board is turned round."""

    def text(self, cell: Cell) -> str:
        """What to write in a cell."""
        piece, label = self.rows[cell[0]][cell[1]], self.cell_labels.get(cell, "")
        label = str(self.counts.get(cell, label or "+" * (cell in self.dotted)))
        return label if label and piece == "." else piece + label


class Content(NamedTuple):
    """What stands in a cell."""

    character: str
    owner: Side | None
    glyph: str
    number: int | None


# Made once, as a report asks for the contents of many thousands of boards.
_MARKED = {mark: Content(mark, side, "", None) for mark, side in MARKS.items()}


@dataclass(frozen=True, kw_only=True)
class Look:
    """What a drawing adds to the diagram, and what it may use."""

    width: int = 80
    box_drawing: bool = False
    swap_marks: bool = False
    last: Collection[Cell] = ()
    notes: Mapping[Cell, str] = field(default_factory=dict)


def cells(diagram: Diagram) -> list[Cell]:
    """Every cell, row by row."""
    return [(r, c) for r, row in enumerate(diagram.rows) for c in range(len(row))]


def contents(diagram: Diagram) -> dict[Cell, Content]:
    """The cells that are not empty, and what is in each."""
    found = {
        (r, c): _MARKED.get(character) or Content(character, None, "", None)
        for r, row in enumerate(diagram.rows)
        for c, character in enumerate(row)
        if character not in ". "
    }
    for cell in (*diagram.owners, *diagram.glyphs, *diagram.counts):
        character = diagram.rows[cell[0]][cell[1]]
        glyph, number = diagram.glyphs.get(cell, ""), diagram.counts.get(cell)
        found[cell] = Content(character, _owner(diagram, cell), glyph, number)
    return found


def arrivals(before: Diagram, after: Diagram) -> list[Cell]:
    """The cells where a move put or changed something."""
    old = contents(before)
    return [cell for cell, content in contents(after).items() if content != old.get(cell)]


def route(diagram: Diagram, move: Move) -> Sequence[Cell]:
    """A move's path, or else its target alone; empty if the diagram gives neither."""
    return diagram.paths.get(move) or ([diagram.targets[move]] if move in diagram.targets else [])


def seen_by(diagram: Diagram, side: Side | None) -> Diagram:
    """The diagram as that side sees it from its seat."""
    if side is None or diagram.bottom in (None, side):
        return diagram
    return replace(turned_round(diagram), bottom=side)


def turned_round(diagram: Diagram) -> Diagram:
    """The diagram as it looks from the far side of the table."""
    height, width = len(diagram.rows), max(map(len, diagram.rows))

    def opposite(cell: Cell) -> Cell:
        return height - 1 - cell[0], width - 1 - cell[1]

    def turned(values: Mapping[Cell, _T]) -> dict[Cell, _T]:
        return {opposite(cell): value for cell, value in values.items()}

    return replace(
        diagram,
        rows=[row.ljust(width)[::-1] for row in reversed(diagram.rows)],
        column_labels=diagram.column_labels[::-1],
        row_labels=diagram.row_labels[::-1],
        cell_labels=turned(diagram.cell_labels),
        targets={move: opposite(cell) for move, cell in diagram.targets.items()},
        winning_cells=[*map(opposite, diagram.winning_cells)],
        owners=turned(diagram.owners),
        glyphs=turned(diagram.glyphs),
        counts=turned(diagram.counts),
        shaded=[*map(opposite, diagram.shaded)],
        paths={move: [*map(opposite, path)] for move, path in diagram.paths.items()},
        dotted=[*map(opposite, diagram.dotted)],
    )


def as_text(diagram: Diagram, look: Look | None = None) -> str:
    """The diagram with no colour."""
    return "\n".join("".join(text for text, _ in line).rstrip() for line in lay_out(diagram, look))


def lay_out(diagram: Diagram, look: Look | None = None) -> list[list[Span]]:
    """Lines of styled text: `[X]` is on the winning line, and `(X)` was the last move."""
    look = look or Look()
    faces = {cell: _face(diagram, cell, look) for cell in cells(diagram)}
    columns = max(map(len, diagram.rows))
    size = max(map(len, [*(text for text, _ in faces.values()), *diagram.column_labels, " "]))
    margin = max(map(len, diagram.row_labels), default=0) + 1
    ruled = len(faces) <= _RULED_CELLS and margin + columns * (size + 3) <= look.width
    # On a narrow screen siblings share the space that holds their brackets.
    roomy = ruled or margin + columns * (size + 2) <= look.width
    bar, dash, cross = "│─┼" if look.box_drawing else "|-+"

    lines: list[list[Span]] = []
    for r, row in enumerate(diagram.rows):
        label = diagram.row_labels[r] if r < len(diagram.row_labels) else ""
        if ruled and r:
            lines.append([(" " * margin + cross.join([dash * (size + 2)] * columns), "dim")])
        line: list[Span] = [(label.rjust(margin - 1) + " ", "dim")]
        closing = ""
        for c in range(len(row)):
            text, style = faces[r, c]
            left, right = "  "
            if (r, c) in diagram.winning_cells:
                left, right, style = "[", "]", f"{style} reverse"
            elif (r, c) in look.last:
                left, right, style = "(", ")", f"{style} underline"
            if roomy:
                gap = closing + (bar if ruled and c else "") + left
            else:
                gap = left.strip() or closing or " "
            line += [(gap, "dim"), (text.rjust(size), style)]
            closing = right
        lines.append([*line, (closing, "dim")])
    if diagram.column_labels:
        between = " " * (1 + roomy + ruled)
        labels = between.join(label.rjust(size) for label in diagram.column_labels)
        lines.append([(" " * (margin + 1) + labels, "dim")])
    return lines + [[(line, "")] for line in wrap(diagram.caption, max(1, look.width))]


def _owner(diagram: Diagram, cell: Cell) -> Side | None:
    return diagram.owners.get(cell, MARKS.get(diagram.rows[cell[0]][cell[1]]))


def _face(diagram: Diagram, cell: Cell, look: Look) -> Span:
    if cell in look.notes:
        return look.notes[cell], "yellow"
    text, owner = diagram.text(cell), _owner(diagram, cell)
    if owner is None:
        return text, "" if cell in diagram.counts or cell in diagram.dotted else "dim"
    if look.swap_marks and diagram.rows[cell[0]][cell[1]] in MARKS:
        text = text[0].translate(_SWAP_MARKS) + text[1:]
    return text, _COLOURS[owner != look.swap_marks]
