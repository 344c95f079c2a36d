"""A board as coloured squares and pieces, for a terminal that has colour and Unicode."""

from plyground.core.diagram import MARKS, Cell, Diagram
from plyground.drawing.grid import EMPTY, Grid
from plyground.drawing.palette import are_colours, side_colour
from plyground.drawing.text import Line, Look, Span, caption_lines, margin_width, row_label

_LAST_MOVE_COLOUR = 143
_WINNING_COLOUR = 214
_LABEL_COLOUR = 237
_NOTE_COLOUR = 88


def is_paintable(diagram: Diagram) -> bool:
    """Whether the sides are known by their colours, and the cells hold pieces."""
    return are_colours(diagram.sides) and not diagram.counts


def paint(grid: Grid, look: Look) -> list[Line] | None:
    """Lines of styled text, or None if they would be too wide."""
    faces = {cell: _face(grid, cell, look) for cell in grid.squares}
    widest_face = max(_length(face) for face in faces.values())
    widest_label = max((len(label) + 1 for label in grid.column_labels), default=0)
    size = max(3, widest_face, widest_label)
    margin = margin_width(grid)
    if margin + size * grid.width > look.width:
        return None

    lines = [[row_label(grid, row)] for row in range(grid.height)]
    for (row, column), face in faces.items():
        background = _background(grid, (row, column), look)
        for text, ink in _centred(face, size):
            # The selector stops a terminal from drawing a pawn as an emoji, in its own colour.
            text = text.replace("♟", "♟\ufe0e")
            lines[row].append((text, f"{ink} on color({background})"))
    if grid.column_labels:
        labels = "".join(label.center(size) for label in grid.column_labels)
        lines.append([(" " * margin + labels, "dim")])
    return lines + caption_lines(grid, look)


def _face(grid: Grid, cell: Cell, look: Look) -> list[Span]:
    """What to write in a cell."""
    if cell in look.notes:
        return [(look.notes[cell], f"bold color({_NOTE_COLOUR})")]
    square = grid.squares[cell]
    symbol = "+" if square.is_dotted else " "
    colour = _LABEL_COLOUR
    if piece := square.piece:
        is_disc = piece.character in MARKS or piece.character == EMPTY
        symbol = piece.glyph or ("●" if is_disc else piece.character)
        if piece.owner is not None:
            colour = side_colour(grid.diagram.sides, piece.owner).terminal
    face = [(symbol, f"color({colour})")]
    if square.label:
        return [(" ", ""), *face, (f" {square.label:<2}", f"color({_LABEL_COLOUR})")]
    return face


def _background(grid: Grid, cell: Cell, look: Look) -> int:
    square = grid.squares[cell]
    if square.is_winning:
        return _WINNING_COLOUR
    if cell in look.last:
        return _LAST_MOVE_COLOUR
    is_shaded = square.is_shaded
    if not grid.diagram.shaded:
        # With no lines between the cells, the eye needs a pattern to find its way.
        is_shaded = sum(cell) % 2 == 1
    return grid.ground.terminal_shaded if is_shaded else grid.ground.terminal_plain


def _centred(face: list[Span], size: int) -> list[Span]:
    spare = size - _length(face)
    after = spare // 2
    return [(" " * (spare - after), ""), *face, (" " * after, "")]


def _length(face: list[Span]) -> int:
    return sum(len(text) for text, _ in face)
