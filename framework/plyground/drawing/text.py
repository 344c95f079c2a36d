"""A board as characters, laid out to fit a given width."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from textwrap import wrap

from plyground.core.board import Board
from plyground.core.diagram import MARKS, Cell
from plyground.core.moves import Move
from plyground.drawing.grid import Grid
from plyground.drawing.layout import EMPTY, UNUSED, Box
from plyground.drawing.plan import Inks, Scenery, plan_of
from plyground.drawing.sheet import Line, Sheet, Spacing, Span

_SWAPPED_MARKS = str.maketrans("XOxo", "OXox")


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


def draws_itself(board: Board) -> bool:
    """Whether the board has a drawing of its own, which comes before any diagram."""
    return type(board).__str__ is not Board.__str__


def board_as_text(board: Board, grid: Grid | None) -> str:
    """Any board with no colour: its grid, or else its view's rows, or else its fields."""
    if grid:
        return as_text(grid, Look(moves=board.legal_moves() if grid.labels else ()))
    with suppress(Exception):  # the view may be what broke the diagram
        if plain := Board.diagram(board):
            return "\n".join(plain.rows)
    return repr(board)


def as_text(grid: Grid, look: Look | None = None) -> str:
    """The board with no colour: `[X]` is on the winning line, and `(X)` was the last move."""
    look = look or Look()
    return "\n".join([_sheet(grid, look).text(), *captions(grid, look, _side_names(grid, look))])


def lay_out(grid: Grid, look: Look) -> list[Line]:
    """The same as lines of styled text."""
    under = captions(grid, look, _side_names(grid, look))
    return _sheet(grid, look).lines() + [[(line, "")] for line in under]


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


def captions(grid: Grid, look: Look, side_names: tuple[str, str]) -> list[str]:
    """The lines under the board."""
    sentences = grid.whose_edges(side_names)
    for mark, spans in grid.marked_regions().items():
        sentences.append(f"Marked {look.mark(mark)}: {'; '.join(spans)}.")
    if grid.diagram.caption:
        sentences.append(grid.diagram.caption)
    return [line for sentence in sentences for line in wrap(sentence, max(1, look.width))]


def arrange(grid: Grid, look: Look, faces: Mapping[Cell, Span], inks: Inks) -> Sheet | None:
    """Put each cell's face on the bare board. None if there is no room to keep points apart."""
    layout = grid.layout
    texts = [text for text, _ in faces.values()] + [label for label, _ in layout.column_labels]
    size = max(map(len, [*texts, " "]))
    regions = tuple(cells for cells, _ in grid.regions)
    edges = tuple(grid.edges.items())
    scenery = Scenery(layout, grid.lines, regions, edges, size, look.width, look.box_drawing, inks)
    plan = plan_of(scenery)
    if layout.shape == "points":
        # With room for a piece beside every name, the board keeps its size through a game.
        full_size = max(size, max(map(len, grid.labels.values()), default=-1) + 2)
        roomy = plan_of(scenery._replace(size=full_size))
        plan = roomy if roomy.fits else plan
        if not plan.fits:
            return None

    sheet = plan.sheet.copy()
    is_centred = bool(grid.lines or layout.shape == "points" or inks.has_rulings)
    for cell, (line, middle) in plan.middles.items():
        text, style = faces.get(cell, (UNUSED, ""))
        if text == UNUSED:
            continue
        if not is_centred:
            text = text.rjust(size)
        column = middle - len(text) // 2
        if cell in grid.winning:
            sheet.write(line, column - 1, f"[{text}]")
            style = f"{style} {inks.winning}"
        elif cell in look.last:
            sheet.write(line, column - 1, f"({text})")
            style = f"{style} {inks.last}"
        sheet.write(line, column, text, style)
    _mark_regions(sheet, grid, look, inks, plan.spacing)
    return sheet


def noted(grid: Grid, cell: Cell, label: str, look: Look) -> str:
    """A cell's note. A point keeps its name, as nothing else would tell it."""
    if grid.diagram.points and label:
        return f"{look.notes[cell]}:{label}"
    return look.notes[cell]


def _sheet(grid: Grid, look: Look) -> Sheet:
    inks = Inks()
    if look.swap_marks:
        inks = Inks(sides=inks.sides[::-1], washes=inks.washes[::-1])
    labels = shown_labels(grid, look)
    faces = dict.fromkeys(grid.layout.used, (EMPTY, inks.faint))
    for cell in {*grid.pieces, *labels, *grid.dotted, *look.notes}:
        faces[cell] = _face(grid, cell, labels.get(cell, ""), look, inks)
    if sheet := arrange(grid, look, faces, inks):
        return sheet
    # On a narrow screen the pieces hide their points' names, and at worst the points are listed.
    unnamed = {cell: _face(grid, cell, "", look, inks) for cell in grid.pieces}
    return arrange(grid, look, faces | unnamed, inks) or _listed(grid, look, inks)


def _side_names(grid: Grid, look: Look) -> tuple[str, str]:
    first, second = look.mark("X"), look.mark("O")
    if not grid.diagram.sides:
        return first, second
    return f"{grid.side_name(0)} ({first})", f"{grid.side_name(1)} ({second})"


def _mark_regions(sheet: Sheet, grid: Grid, look: Look, inks: Inks, spacing: Spacing) -> None:
    """A region's mark is a title in the rule above it, and a side's mark colours it too."""
    for cells, mark in grid.regions:
        places = [grid.places[cell] for cell in cells.intersection(grid.layout.used)]
        side = MARKS.get(mark)
        if side is not None:
            for x, y in places:
                start = spacing.column(x) - 1
                sheet.restyle(spacing.line(y), start, start + spacing.size + 2, inks.washes[side])
        if mark and places and spacing.cuts_y:
            box = Box.around(places)
            title = f" {look.mark(mark[0])} "
            middle = (spacing.column(box.left) + spacing.column(box.right) + spacing.size) // 2
            style = "" if side is None else inks.sides[side]
            sheet.write(spacing.line(box.top) - 1, middle - 1, title, style)


def _listed(grid: Grid, look: Look, inks: Inks) -> Sheet:
    """What is on each point."""
    entries = [_face(grid, cell, grid.name(cell), look, inks)[0] for cell in grid.places]
    sheet = Sheet("", box_drawing=False)
    for line, text in enumerate(wrap("  ".join(entries), max(1, look.width))):
        sheet.write(line, 0, text)
    return sheet


def _face(grid: Grid, cell: Cell, label: str, look: Look, inks: Inks) -> Span:
    """What to write in a cell."""
    if cell in look.notes:
        return noted(grid, cell, label, look), "yellow"
    piece = grid.pieces.get(cell)
    character = look.mark(piece.character) if piece else grid.character(cell)
    style = inks.faint
    if cell in grid.dotted:
        label = label or "+"
        style = "none"
    if piece and piece.number is not None:
        label = str(piece.number)
        style = "none"
    if piece and piece.owner is not None:
        style = inks.sides[piece.owner]
    if label and character == EMPTY:
        return label, style
    if label and character != UNUSED and (label[0].isalpha() or grid.diagram.points):
        return f"{character}:{label}", style
    return character + label, style
