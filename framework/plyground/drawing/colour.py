"""A board as coloured cells and pieces, for a terminal that has colour and Unicode."""

from plyground.core.diagram import MARKS, Cell, Diagram
from plyground.drawing.grid import Grid
from plyground.drawing.layout import EMPTY, UNUSED
from plyground.drawing.palette import are_colours, side_colour
from plyground.drawing.plan import Inks, margin_width
from plyground.drawing.sheet import Line, Span, joints
from plyground.drawing.text import Look, arrange, captions, noted, shown_labels

_LAST_MOVE_COLOUR = 143
_WINNING_COLOUR = 214
_LABEL_COLOUR = 237
_NOTE_COLOUR = 88


def is_paintable(diagram: Diagram) -> bool:
    """Whether the sides are known by their colours, and the cells hold pieces."""
    return are_colours(diagram.sides) and not diagram.counts


def paint(grid: Grid, look: Look) -> list[Line] | None:
    """Lines of styled text, or None if they would be too wide."""
    lines: list[Line] | None
    if grid.layout.shape == "squares" and not (grid.lines or grid.regions or grid.edges):
        lines = _chequered(grid, look)
    else:
        lines = _on_one_ground(grid, look)
    if lines is None or max(map(_length, lines)) > look.width:
        return None
    # The selector stops a terminal from drawing a pawn as an emoji, in its own colour.
    lines = [[(text.replace("♟", "♟\ufe0e"), style) for text, style in line] for line in lines]
    under = captions(grid, look, (grid.side_name(0), grid.side_name(1)))
    return lines + [[(line, "")] for line in under]


def _chequered(grid: Grid, look: Look) -> list[Line]:
    """Squares that touch, each with a colour of its own."""
    layout = grid.layout
    labels = shown_labels(grid, look)
    faces = {cell: _face(grid, cell, labels.get(cell, ""), look) for cell in grid.places}
    widest_face = max(_length(face) for face in faces.values())
    widest_label = max((len(label) + 1 for label, _ in layout.column_labels), default=0)
    size = max(3, widest_face, widest_label)
    margin = margin_width(layout)

    row_labels = {y: label for label, (_, y) in layout.row_labels}
    rows: dict[int, Line] = {}
    for cell, face in faces.items():
        _, y = grid.places[cell]
        line = rows.setdefault(y, [(f"{row_labels.get(y, '')} ".rjust(margin), "dim")])
        background = _background(grid, cell, look)
        line += [(text, f"{ink} on color({background})") for text, ink in _centred(face, size)]
    lines = list(rows.values())
    if column_labels := {x: label for label, (x, _) in layout.column_labels}:
        xs = range(0, max(column_labels) + 1, 100)
        text = "".join(column_labels.get(x, "").center(size) for x in xs)
        lines.append([(" " * margin + text, "dim")])
    return lines


def _on_one_ground(grid: Grid, look: Look) -> list[Line] | None:
    """The arrangement of the plain text, with discs for pieces, on the colour of the board."""
    first, second = (side_colour(grid.diagram.sides, side) for side in (0, 1))
    inks = Inks(
        faint=f"color({_LABEL_COLOUR})",
        sides=(f"bold color({first.terminal})", f"bold color({second.terminal})"),
        last=f"on color({_LAST_MOVE_COLOUR})",
        winning=f"on color({_WINNING_COLOUR})",
        washes=(f"on color({first.terminal_wash})", f"on color({second.terminal_wash})"),
        has_rulings=grid.layout.shape == "crossings",
    )
    labels = shown_labels(grid, look)
    crossings = joints(grid.layout.rulings)
    faces = {}
    for cell in {*grid.cells, *grid.pieces, *look.notes}:
        text, style = _symbol(grid, cell)
        label = labels.get(cell, "")
        if cell in look.notes:
            text, style = noted(grid, cell, label, look), f"bold color({_NOTE_COLOUR})"
        elif label and cell in grid.pieces:
            text = f"{text} {label}"
        elif label or text == UNUSED:
            text = label or crossings.get(grid.places[cell], "·")
        if cell in grid.shaded:
            style += f" on color({grid.ground.terminal_shaded})"
        faces[cell] = text, style
    sheet = arrange(grid, look, faces, inks)
    if sheet is None:
        return None
    lines = sheet.lines()
    width = min(look.width, max(map(_length, lines)) + 1)
    ground = f"on color({grid.ground.terminal_plain})"
    padded = [[*line, (" " * (width - _length(line)), "")] for line in lines]
    return [[(text, f"{ground} {style}") for text, style in line] for line in padded]


def _symbol(grid: Grid, cell: Cell) -> Span:
    """A cell's piece or its dot, or else a space."""
    symbol = "+" if cell in grid.dotted else " "
    colour = _LABEL_COLOUR
    if piece := grid.pieces.get(cell):
        is_disc = piece.character in MARKS or piece.character == EMPTY
        symbol = piece.glyph or ("●" if is_disc else piece.character)
        if piece.owner is not None:
            colour = side_colour(grid.diagram.sides, piece.owner).terminal
    return symbol, f"color({colour})"


def _face(grid: Grid, cell: Cell, label: str, look: Look) -> list[Span]:
    """What to write in a square."""
    if cell in look.notes:
        return [(look.notes[cell], f"bold color({_NOTE_COLOUR})")]
    if label:
        return [(" ", ""), _symbol(grid, cell), (f" {label:<2}", f"color({_LABEL_COLOUR})")]
    return [_symbol(grid, cell)]


def _background(grid: Grid, cell: Cell, look: Look) -> int:
    if cell in grid.winning:
        return _WINNING_COLOUR
    if cell in look.last:
        return _LAST_MOVE_COLOUR
    is_shaded = cell in grid.shaded
    if not grid.diagram.shaded:
        # With no lines between the cells, the eye needs a pattern to find its way.
        is_shaded = sum(grid.places[cell]) % 200 == 100
    return grid.ground.terminal_shaded if is_shaded else grid.ground.terminal_plain


def _centred(face: list[Span], size: int) -> list[Span]:
    spare = size - _length(face)
    after = spare // 2
    return [(" " * (spare - after), ""), *face, (" " * after, "")]


def _length(face: list[Span]) -> int:
    return sum(len(text) for text, _ in face)
