"""The text of a bare board: how far apart its cells are, and its lines, edges and margins."""

from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from plyground.core.diagram import Cell
from plyground.core.moves import Side
from plyground.drawing.layout import Layout, Place, Segment
from plyground.drawing.sheet import Sheet, Spacing

_MOST_RULED_CELLS = 25  # larger boards read better, and fit, without lines between the cells
_MOST_STRETCHED_LINES = 24


class Inks(NamedTuple):
    """The styles of all but the cells' own text."""

    faint: str = "dim"
    sides: tuple[str, str] = ("bold red", "bold cyan")
    last: str = "underline"
    winning: str = "reverse"
    washes: tuple[str, str] = ("on color(52)", "on color(23)")
    """For a region that has a side's mark."""
    has_rulings: bool = False
    """Whether the lines of a board of crossings are drawn."""


class Scenery(NamedTuple):
    """All of a board's text that seldom changes in a game."""

    layout: Layout
    lines: tuple[tuple[Place, ...], ...]
    regions: tuple[frozenset[Cell], ...]
    edges: tuple[tuple[str, Side], ...]
    size: int
    """The characters in the widest cell."""
    width: int
    """The characters that a line may have."""
    box_drawing: bool
    inks: Inks

    def edge_width(self, edge: str) -> int:
        """The room that an edge takes."""
        return 2 if edge in dict(self.edges) else 0


class Plan(NamedTuple):
    """A bare board. It is shared, so write on a copy of its sheet."""

    sheet: Sheet
    spacing: Spacing
    middles: Mapping[Cell, tuple[int, int]]
    """The line and the column of each cell, but those that are cropped off."""
    fits: bool


@lru_cache(maxsize=64)
def plan_of(scenery: Scenery) -> Plan:
    """The roomiest plan that fits, or else the narrowest."""
    layout = scenery.layout
    cells = layout.used if layout.shape == "hexagons" else layout.places
    for spacing, rules in _spacings(scenery):  # noqa: B007 - the last one tried is used
        middles = {cell: spacing.middle(layout.places[cell]) for cell in cells}
        fits = _width(scenery, spacing) <= scenery.width and _are_apart(middles, scenery.size)
        if fits:
            break

    sheet = Sheet(scenery.inks.faint, box_drawing=scenery.box_drawing)
    sheet.write(spacing.line(layout.box.bottom), 0, "")  # a row of unused cells is a row too
    if scenery.lines or scenery.inks.has_rulings:
        sheet.draw_lines([*layout.rulings, *scenery.lines], spacing)
    sheet.draw_rules(rules, spacing)
    _write_edges(sheet, scenery, spacing)
    _write_margins(sheet, scenery, spacing)
    return Plan(sheet, spacing, middles, fits)


def margin_width(layout: Layout) -> int:
    """The room that the rows' labels take."""
    return max((len(label) for label, _ in layout.row_labels), default=0) + 1


def _spacings(scenery: Scenery) -> Iterator[tuple[Spacing, list[Segment]]]:
    """The ways to space a board, the roomiest first, each with the rules that it draws."""
    layout, size = scenery.layout, scenery.size
    if layout.shape == "points" or scenery.lines:
        # Sloping lines between freely placed points need more room, if there is any, to show.
        is_free = layout.shape == "points" and any(y % 100 for _, y in layout.places.values())
        if is_free and layout.box.bottom * 4 <= 100 * _MOST_STRETCHED_LINES:
            yield _spacing(scenery, pitch=size + 7, lines_per_row=4), []
        for gap in (4, 3, 2, 1):
            yield _spacing(scenery, pitch=size + gap, lines_per_row=2), []
        if is_free:
            yield _spacing(scenery, pitch=size + 1, lines_per_row=4), []
    elif layout.shape == "hexagons":
        # An even pitch lets each row start exactly half a cell along.
        for pitch in (size + 3, size + 2):
            yield _spacing(scenery, pitch=pitch - pitch % 2), []
    else:
        yield from _spacings_of_squares(scenery)


def _spacings_of_squares(scenery: Scenery) -> Iterator[tuple[Spacing, list[Segment]]]:
    layout, size = scenery.layout, scenery.size
    rules = [side for cells in scenery.regions for side in layout.border(cells)]
    room_per_cell = (scenery.width - margin_width(layout)) // (layout.box.right // 100 + 1)
    is_small = layout.shape == "squares" and len(layout.places) <= _MOST_RULED_CELLS
    if is_small and not rules and room_per_cell >= size + 3:
        sides = {side for cell in layout.places for side in layout.sides_of(cell)}
        inner = list(sides.difference(layout.border(layout.places)))
        yield _spacing(scenery, pitch=size + 2, rules=inner), inner
    # On a narrow screen, neighbours share the one space that holds their brackets.
    for pitch in (size + 2, size + 1):
        yield _spacing(scenery, pitch=pitch, rules=rules), rules


def _spacing(
    scenery: Scenery, *, pitch: int, lines_per_row: int = 1, rules: Collection[Segment] = ()
) -> Spacing:
    layout = scenery.layout
    _, row_height = layout.tiling.down
    return Spacing(
        box=layout.box,
        first_line=1 if scenery.edge_width("top") else 0,
        first_column=margin_width(layout) + 1 + scenery.edge_width("left"),
        size=scenery.size,
        pitch=pitch,
        line_height=row_height / lines_per_row,
        cuts_x=sorted({x for (x, _), (end_x, _) in rules if x == end_x}),
        cuts_y=sorted({y for (_, y), (_, end_y) in rules if y == end_y}),
    )


def _width(scenery: Scenery, spacing: Spacing) -> int:
    right = scenery.layout.box.right
    last_rule = 1 if right + 50 in spacing.cuts_x else 0
    return spacing.column(right) + spacing.size + 1 + last_rule + scenery.edge_width("right")


def _are_apart(middles: Mapping[Cell, tuple[int, int]], size: int) -> bool:
    return all(
        line != next_line or next_column - column > size
        for (line, column), (next_line, next_column) in pairwise(sorted(middles.values()))
    )


def _write_margins(sheet: Sheet, scenery: Scenery, spacing: Spacing) -> None:
    """The labels of the rows and the columns."""
    layout = scenery.layout
    left_rule = spacing.column(layout.box.left) - spacing.first_column
    gap = 2 + left_rule + scenery.edge_width("left")
    for label, (x, y) in layout.row_labels:
        sheet.write(spacing.line(y), spacing.column(x) - gap - len(label), label)
    has_rule = layout.box.bottom + 50 in spacing.cuts_y
    drop = 2 if scenery.edge_width("bottom") or has_rule else 1
    shift, _ = layout.tiling.down
    for label, (x, y) in layout.column_labels:
        indent = spacing.size - len(label)
        if layout.shape == "points" or scenery.lines:
            indent = spacing.size // 2 - len(label) // 2
        sheet.write(spacing.line(y) + drop, spacing.column(x + drop * shift) + indent, label)


def _write_edges(sheet: Sheet, scenery: Scenery, spacing: Spacing) -> None:
    layout = scenery.layout
    upright = "\\" if layout.shape == "hexagons" else "|"
    level = "-" * spacing.pitch
    back = (spacing.pitch - spacing.size) // 2
    strokes = {
        "top": (-1, -back, level),
        "bottom": (1, -back, level),
        "left": (0, -2, upright),
        "right": (0, spacing.size + 1, upright),
    }
    for edge, side in scenery.edges:
        down, across, stroke = strokes[edge]
        for cell in layout.edges[edge]:
            x, y = layout.places[cell]
            line, column = spacing.line(y) + down, max(0, spacing.column(x) + across)
            sheet.stroke(line, column, stroke, scenery.inks.sides[side])
