"""A board as characters, laid out to fit a given width."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from textwrap import wrap
from typing import TypeAlias

from plyground.core.diagram import MARKS, Cell
from plyground.drawing.grid import EMPTY, Grid, Square

Span: TypeAlias = tuple[str, str]
"""A piece of text, and its style in rich's notation."""
Line: TypeAlias = list[Span]

_SWAPPED_MARKS = str.maketrans("XOxo", "OXox")
_MOST_RULED_CELLS = 25  # larger boards read better, and fit, without lines between the cells


@dataclass(frozen=True, kw_only=True)
class Look:
    """What a terminal's drawing adds to the diagram, and what it may use."""

    width: int = 80
    box_drawing: bool = False
    swap_marks: bool = False
    """Whether side 0 is drawn as O."""
    last: Collection[Cell] = ()
    """The cells that the last move changed."""
    notes: Mapping[Cell, str] = field(default_factory=dict)
    """Text to show in place of what is in these cells."""


def as_text(grid: Grid, look: Look | None = None) -> str:
    """The board with no colour."""
    lines = ["".join(text for text, _ in line) for line in lay_out(grid, look or Look())]
    return "\n".join(line.rstrip() for line in lines)


def lay_out(grid: Grid, look: Look) -> list[Line]:
    """Lines of styled text: `[X]` is on the winning line, and `(X)` was the last move."""
    faces = {cell: _face(cell, square, look) for cell, square in grid.squares.items()}
    texts = [text for text, _ in faces.values()]
    size = max(len(text) for text in (*texts, *grid.column_labels, " "))
    margin = margin_width(grid)
    room_per_cell = (look.width - margin) // grid.width
    is_ruled = len(faces) <= _MOST_RULED_CELLS and room_per_cell >= size + 3
    is_roomy = room_per_cell >= size + 2
    bar, dash, cross = "│─┼" if look.box_drawing else "|-+"

    def gap(closing: str, opening: str, column: int) -> str:
        """Between two cells: the first's closing bracket, and the second's opening one."""
        if is_ruled and column > 0:
            return closing + bar + opening
        if is_roomy:
            return closing + opening
        # On a narrow screen, neighbours share the one space that holds their brackets.
        return opening.strip() or closing or " "

    lines: list[Line] = []
    for row in range(grid.height):
        if is_ruled and row > 0:
            rule = cross.join([dash * (size + 2)] * grid.width)
            lines.append([(" " * margin + rule, "dim")])
        line = [row_label(grid, row)]
        previous_closing = ""
        for column in range(grid.width):
            cell = row, column
            text, style = faces[cell]
            opening, closing = " ", " "
            if grid.squares[cell].is_winning:
                opening, closing = "[", "]"
                style += " reverse"
            elif cell in look.last:
                opening, closing = "(", ")"
                style += " underline"
            line.append((gap(previous_closing, opening, column), "dim"))
            line.append((text.rjust(size), style))
            previous_closing = closing
        lines.append([*line, (previous_closing, "dim")])
    if grid.column_labels:
        space = " " * len(gap(" ", " ", column=1))
        labels = space.join(label.rjust(size) for label in grid.column_labels)
        lines.append([(" " * (margin + 1) + labels, "dim")])
    return lines + caption_lines(grid, look)


def margin_width(grid: Grid) -> int:
    """The room that the rows' labels take."""
    return max((len(label) for label in grid.row_labels), default=0) + 1


def row_label(grid: Grid, row: int) -> Span:
    """What starts a row's line."""
    label = grid.row_labels[row] if row < len(grid.row_labels) else ""
    return f"{label} ".rjust(margin_width(grid)), "dim"


def caption_lines(grid: Grid, look: Look) -> list[Line]:
    """The lines under the board."""
    return [[(line, "")] for line in wrap(grid.diagram.caption, max(1, look.width))]


def _face(cell: Cell, square: Square, look: Look) -> Span:
    """What to write in a cell."""
    if cell in look.notes:
        return look.notes[cell], "yellow"
    piece = square.piece
    label = square.label
    style = "dim"
    if square.is_dotted:
        label = label or "+"
        style = ""
    if piece and piece.number is not None:
        label = str(piece.number)
        style = ""
    character = square.character
    if piece and piece.owner is not None:
        side_drawn_as_x = 1 if look.swap_marks else 0
        style = "bold red" if piece.owner == side_drawn_as_x else "bold cyan"
        if look.swap_marks and character in MARKS:
            character = character.translate(_SWAPPED_MARKS)
    if label and character == EMPTY:
        return label, style
    return character + label, style
