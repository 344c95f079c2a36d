"""A board as characters, laid out to fit a given width."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from textwrap import wrap
from typing import NamedTuple

from plyground.core.board import Board
from plyground.core.diagram import MARKS, Cell
from plyground.core.moves import Move
from plyground.drawing.grid import Grid, grid_of
from plyground.drawing.layout import EMPTY, UNUSED, Box, Segment
from plyground.drawing.sheet import Line, Sheet, Spacing, Span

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
    moves: Collection[Move] = ()
    """The legal moves. A label that one of them spells is not hidden by a piece."""

    def mark(self, character: str) -> str:
        """A character as it is drawn."""
        if self.swap_marks and character in MARKS:
            return character.translate(_SWAPPED_MARKS)
        return character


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


def board_as_text(board: Board) -> str:
    """Any board with no colour: its diagram, or else its view's rows, or else its fields."""
    if grid := grid_of(board):
        return as_text(grid, Look(moves=board.legal_moves() if grid.labels else ()))
    with suppress(Exception):  # the view may be what broke the diagram
        if plain := Board.diagram(board):
            return "\n".join(plain.rows)
    return repr(board)


def as_text(grid: Grid, look: Look | None = None) -> str:
    """The board with no colour."""
    lines = ["".join(text for text, _ in line) for line in lay_out(grid, look or Look())]
    return "\n".join(line.rstrip() for line in lines)


def lay_out(grid: Grid, look: Look) -> list[Line]:
    """Lines of styled text: `[X]` is on the winning line, and `(X)` was the last move."""
    inks = Inks()
    if look.swap_marks:
        inks = Inks(sides=inks.sides[::-1], washes=inks.washes[::-1])
    labels = shown_labels(grid, look)
    faces = {cell: _face(grid, cell, labels.get(cell, ""), look, inks) for cell in grid.places}
    lines = arrange(grid, look, faces, inks)
    if lines is None:  # the pieces may hide their points' names, to save room
        short = {cell: _face(grid, cell, "", look, inks) for cell in grid.pieces}
        lines = arrange(grid, look, faces | short, inks) or _listed(faces, look)
    side_names = [look.mark("X"), look.mark("O")]
    if grid.diagram.sides:
        side_names = [f"{grid.side_name(side)} ({look.mark('XO'[side])})" for side in (0, 1)]
    return lines + caption_lines(grid, look, (side_names[0], side_names[1]))


def shown_labels(grid: Grid, look: Look) -> Mapping[Cell, str]:
    """The labels to write. A piece hides a word that no move needs, but not a point's name."""
    if grid.diagram.points or not grid.labels:
        return grid.labels
    moves = " ".join(look.moves)
    return {
        cell: label
        for cell, label in grid.labels.items()
        if cell not in grid.pieces
        or not label[0].isalpha()
        or re.search(rf"{re.escape(label)}(?!\d)", moves)
    }


def caption_lines(grid: Grid, look: Look, side_names: tuple[str, str]) -> list[Line]:
    """The lines under the board."""
    sentences = grid.whose_edges(side_names)
    for mark, spans in grid.marked_regions().items():
        sentences.append(f"Marked {look.mark(mark)}: {'; '.join(spans)}.")
    paragraphs = [*sentences, grid.diagram.caption]
    return [[(line, "")] for text in paragraphs for line in wrap(text, max(1, look.width))]


def margin_width(grid: Grid) -> int:
    """The room that the rows' labels take."""
    return max((len(label) for label in grid.diagram.row_labels), default=0) + 1


def arrange(grid: Grid, look: Look, faces: Mapping[Cell, Span], inks: Inks) -> list[Line] | None:
    """Put each cell's face in its place, with all that is round it. None if points do not fit."""
    labels = [label for label, _ in grid.layout.column_labels]
    size = max(map(len, [*(text for text, _ in faces.values()), *labels, " "]))
    if grid.diagram.points:
        return _arrange_points(grid, look, faces, inks, size)
    for spacing, rules in _spacings(grid, look, size):  # noqa: B007 - the last one tried is used
        if _width(grid, spacing) <= look.width:
            break
    return _drawn(grid, look, faces, inks, spacing, rules)


def _spacings(grid: Grid, look: Look, size: int) -> Iterator[tuple[Spacing, list[Segment]]]:
    """The ways to space a board of rows, the widest first, each with the rules that it draws."""
    layout = grid.layout
    if grid.lines:
        yield _spacing(grid, size, pitch=size + 3, is_tall=True), []
        yield _spacing(grid, size, pitch=size + 1, is_tall=True), []
        return
    if layout.shape == "hexagons":
        # An even pitch lets each row start exactly half a cell along.
        for pitch in (size + 3, size + 2):
            yield _spacing(grid, size, pitch=pitch - pitch % 2), []
        return
    rules = [side for region in grid.regions for side in layout.border(region.cells)]
    if layout.shape == "squares" and not rules and len(grid.places) <= _MOST_RULED_CELLS:
        sides = {side for cell in grid.places for side in layout.sides_of(cell)}
        inner = list(sides.difference(layout.border(grid.places)))
        if (look.width - margin_width(grid)) // (layout.box.right // 100 + 1) >= size + 3:
            yield _spacing(grid, size, pitch=size + 2, rules=inner), inner
    # On a narrow screen, neighbours share the one space that holds their brackets.
    for pitch in (size + 2, size + 1):
        yield _spacing(grid, size, pitch=pitch, rules=rules), rules


def _arrange_points(
    grid: Grid, look: Look, faces: Mapping[Cell, Span], inks: Inks, size: int
) -> list[Line] | None:
    # With room for a piece on every name, the board keeps its size through a game.
    full_size = max(size, max(map(len, grid.labels.values()), default=-1) + 2)
    spacings = [_spacing(grid, full_size, pitch=full_size + gap, is_tall=True) for gap in (4, 3)]
    spacings += [_spacing(grid, size, pitch=size + gap, is_tall=True) for gap in (3, 2, 1)]
    for spacing in spacings:
        spots = sorted(map(spacing.middle, grid.places.values()))
        is_apart = all(
            line != next_line or next_column - column > size
            for (line, column), (next_line, next_column) in pairwise(spots)
        )
        if is_apart and _width(grid, spacing) <= look.width:
            return _drawn(grid, look, faces, inks, spacing, [])
    return None


def _spacing(
    grid: Grid, size: int, *, pitch: int, is_tall: bool = False, rules: Collection[Segment] = ()
) -> Spacing:
    """If `is_tall`, there is a line of text between two rows."""
    _, row_height = grid.layout.tiling.down
    return Spacing(
        box=grid.layout.box,
        first_line=1 if "top" in grid.edges else 0,
        first_column=margin_width(grid) + 1 + _edge_width(grid, "left"),
        size=size,
        pitch=pitch,
        line_height=row_height / 2 if is_tall else row_height,
        cuts_x=sorted({x for (x, _), (end_x, _) in rules if x == end_x}),
        cuts_y=sorted({y for (_, y), (_, end_y) in rules if y == end_y}),
    )


def _edge_width(grid: Grid, edge: str) -> int:
    return 2 if edge in grid.edges else 0


def _width(grid: Grid, spacing: Spacing) -> int:
    right = grid.layout.box.right
    last_rule = 1 if right + 50 in spacing.cuts_x else 0
    return spacing.column(right) + spacing.size + 1 + last_rule + _edge_width(grid, "right")


def _drawn(
    grid: Grid,
    look: Look,
    faces: Mapping[Cell, Span],
    inks: Inks,
    spacing: Spacing,
    rules: Collection[Segment],
) -> list[Line]:
    sheet = Sheet(inks.faint, box_drawing=look.box_drawing)
    sheet.write(spacing.line(grid.layout.box.bottom), 0, "")  # a row of unused cells is a row too
    if grid.lines or inks.has_rulings:
        sheet.draw_lines([*grid.layout.rulings, *grid.lines], spacing)
    sheet.draw_rules(rules, spacing)
    _write_edges(sheet, grid, spacing, inks)
    _write_margins(sheet, grid, spacing)
    _write_cells(sheet, grid, look, faces, inks, spacing)
    _mark_regions(sheet, grid, look, inks, spacing)
    return sheet.lines()


def _write_cells(
    sheet: Sheet, grid: Grid, look: Look, faces: Mapping[Cell, Span], inks: Inks, spacing: Spacing
) -> None:
    is_centred = bool(grid.lines or grid.diagram.points or inks.has_rulings)
    for cell, (text, style) in faces.items():
        if text == UNUSED and cell not in grid.winning:
            continue
        line, column = spacing.middle(grid.places[cell])
        if not is_centred:
            text = text.rjust(spacing.size)
        column -= len(text) // 2
        brackets = ""
        if cell in grid.winning:
            brackets, style = "[]", f"{style} {inks.winning}"
        elif cell in look.last:
            brackets, style = "()", f"{style} {inks.last}"
        if brackets:
            sheet.write(line, column - 1, f"{brackets[0]}{text}{brackets[1]}")
        sheet.write(line, column, text, style or "none")


def _write_margins(sheet: Sheet, grid: Grid, spacing: Spacing) -> None:
    """The labels of the rows and the columns."""
    layout = grid.layout
    left_rule = spacing.column(layout.box.left) - spacing.first_column
    gap = 2 + left_rule + _edge_width(grid, "left")
    for label, (x, y) in layout.row_labels:
        sheet.write(spacing.line(y), spacing.column(x) - gap - len(label), label)
    has_rule = layout.box.bottom + 50 in spacing.cuts_y
    drop = 2 if "bottom" in grid.edges or has_rule else 1
    shift, _ = layout.tiling.down
    for label, (x, y) in layout.column_labels:
        text = label.center(spacing.size) if grid.diagram.points else label.rjust(spacing.size)
        sheet.write(spacing.line(y) + drop, spacing.column(x + drop * shift), text)


def _write_edges(sheet: Sheet, grid: Grid, spacing: Spacing, inks: Inks) -> None:
    upright = "\\" if grid.layout.shape == "hexagons" else "|"
    level = "-" * spacing.pitch
    back = (spacing.pitch - spacing.size) // 2
    strokes = {
        "top": (-1, -back, level),
        "bottom": (1, -back, level),
        "left": (0, -2, upright),
        "right": (0, spacing.size + 1, upright),
    }
    for edge, side in grid.edges.items():
        down, across, stroke = strokes[edge]
        for cell in grid.layout.edges[edge]:
            x, y = grid.places[cell]
            line, column = spacing.line(y) + down, spacing.column(x) + across
            sheet.stroke(line, column, stroke, inks.sides[side])


def _mark_regions(sheet: Sheet, grid: Grid, look: Look, inks: Inks, spacing: Spacing) -> None:
    """A region's mark is a title in the rule above it, and a side's mark colours it too."""
    for cells, mark in grid.regions:
        places = [grid.places[cell] for cell in cells]
        side = MARKS.get(mark)
        if side is not None:
            for x, y in places:
                start = spacing.column(x) - 1
                columns = range(start, start + spacing.size + 2)
                sheet.restyle(spacing.line(y), columns, inks.washes[side])
        if mark and spacing.cuts_y:
            box = Box.around(places)
            title = f" {look.mark(mark)} "
            middle = (spacing.column(box.left) + spacing.column(box.right) + spacing.size) // 2
            style = "" if side is None else inks.sides[side]
            sheet.write(spacing.line(box.top) - 1, middle - len(title) // 2, title, style)


def _listed(faces: Mapping[Cell, Span], look: Look) -> list[Line]:
    """What is on each point, for a screen too narrow to draw them."""
    entries = [text if str(cell) in text else f"{text}:{cell}" for cell, (text, _) in faces.items()]
    lines = wrap("  ".join(entries), max(1, look.width), break_on_hyphens=False)
    return [[(line, "")] for line in lines]


def _face(grid: Grid, cell: Cell, label: str, look: Look, inks: Inks) -> Span:
    """What to write in a cell."""
    if cell in look.notes:
        return noted(grid, cell, look), "yellow"
    piece = grid.pieces.get(cell)
    character = look.mark(grid.character(cell))
    style = inks.faint
    if cell in grid.dotted:
        label = label or "+"
        style = ""
    if piece and piece.number is not None:
        label = str(piece.number)
        style = ""
    if piece and piece.owner is not None:
        style = inks.sides[piece.owner]
    if label and character == EMPTY:
        return label, style
    if label and character != UNUSED and (label[0].isalpha() or grid.diagram.points):
        return f"{character}:{label}", style
    return character + label, style


def noted(grid: Grid, cell: Cell, look: Look) -> str:
    """A cell's note. A point keeps its name, as nothing else would tell it."""
    if grid.diagram.points and cell in grid.labels:
        return f"{look.notes[cell]}:{grid.labels[cell]}"
    return look.notes[cell]
