"""A diagram as coloured squares and pieces, for a terminal that has colour and Unicode."""

from textwrap import wrap

from plyground.core.diagram import MARKS, Cell, Content, Diagram, Look, Span, cells, contents

# Colours are from the 256 that nearly all terminals have, and that no theme changes. The grounds
# are middle tones, on which both a white piece and a black one can be seen.
_GROUNDS = {"wood": (180, 137), "green": (71, 35), "blue": (110, 68)}
_PIECES = {"black": 16, "white": 231, "red": 160, "blue": 20, "yellow": 226, "green": 22}
_LAST, _WINNING, _LABEL, _NOTE = 143, 214, 237, 88


def is_paintable(diagram: Diagram) -> bool:
    """Whether the sides are known by their colours, and the cells hold pieces."""
    colours = {name.lower() for name in diagram.sides} & _PIECES.keys()
    return len(colours) == 2 and not diagram.counts


def paint(diagram: Diagram, look: Look) -> list[list[Span]] | None:
    """Lines of styled text, or None if they would be too wide."""
    held = contents(diagram)
    faces = {cell: _face(diagram, cell, held.get(cell), look) for cell in cells(diagram)}
    widths = (sum(len(text) for text, _ in face) for face in faces.values())
    size = max(3, *widths, *(len(label) + 1 for label in diagram.column_labels))
    margin = max(map(len, diagram.row_labels), default=0) + 1
    if margin + size * max(map(len, diagram.rows)) > look.width:
        return None

    lines: list[list[Span]] = []
    for r, row in enumerate(diagram.rows):
        label = diagram.row_labels[r] if r < len(diagram.row_labels) else ""
        lines.append([(label.rjust(margin - 1) + " ", "dim")])
        for c in range(len(row)):
            face, ground = faces[r, c], f"on color({_ground(diagram, (r, c), look)})"
            spare = size - sum(len(text) for text, _ in face)
            spans = [(" " * ((spare + 1) // 2), ""), *face, (" " * (spare // 2), "")]
            # The selector stops a terminal from drawing a pawn as an emoji, in its own colour.
            lines[-1] += [(text.replace("♟", "♟\ufe0e"), f"{ink} {ground}") for text, ink in spans]
    if diagram.column_labels:
        labels = "".join(label.center(size) for label in diagram.column_labels)
        lines.append([(" " * margin + labels, "dim")])
    return lines + [[(line, "")] for line in wrap(diagram.caption, max(1, look.width))]


def _face(diagram: Diagram, cell: Cell, content: Content | None, look: Look) -> list[Span]:
    if cell in look.notes:
        return [(look.notes[cell], f"bold color({_NOTE})")]
    symbol, colour = "+" if cell in diagram.dotted else " ", _LABEL
    if content:
        is_disc = content.character in MARKS or content.character == "."
        symbol = content.glyph or ("●" if is_disc else content.character)
        if content.owner is not None:
            colour = _PIECES[diagram.sides[content.owner].lower()]
    piece = symbol, f"color({colour})"
    if label := diagram.cell_labels.get(cell):
        return [(" ", ""), piece, (f" {label:<2}", f"color({_LABEL})")]
    return [piece]


def _ground(diagram: Diagram, cell: Cell, look: Look) -> int:
    if cell in diagram.winning_cells:
        return _WINNING
    if cell in look.last:
        return _LAST
    # With no lines between the cells, the eye needs a pattern to find its way.
    shaded = cell in diagram.shaded if diagram.shaded else sum(cell) % 2
    return _GROUNDS.get(diagram.ground, _GROUNDS["wood"])[shaded]
