"""The pieces of SVG that a board's picture is made of. All text is escaped.

A cell is 100 units square. What belongs to one cell is drawn about (0, 0), its centre. The board
has colours of its own, and the text round it takes the page's, so it suits light and dark pages.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from textwrap import wrap
from typing import NamedTuple

from plyground.core.diagram import MARKS, Cell
from plyground.drawing.grid import EMPTY, UNUSED, Piece
from plyground.drawing.html import escaped
from plyground.drawing.palette import GROUNDS, WHITE_INK, Ground, SideColour, side_colour

PLAYED, BETTER = "#b8500a", "#0b7a35"
"""The colours of the arrows for the last move, and for a better one."""
_INK = "#4a3620"
_NOBODY = SideColour(body=_INK, ink=GROUNDS["wood"].plain, terminal=0)
_WIDEST_PICTURE, _WIDEST_CELL = 480, 64  # pixels
_EDGE = 56  # from the centre of an outer cell to the outside of the board's rim


def _tint(colour: str, opacity: float) -> str:
    return f'<rect x="-50" y="-50" width="100" height="100" fill="{colour}" opacity="{opacity}"/>'


MOVED = _tint("#ffd21f", 0.62)
CHANGED = _tint("#ffd21f", 0.28)
WINNING = _tint("#ffc400", 1) + f'<circle r="44" fill="none" stroke="{_INK}" stroke-width="5"/>'
DOT = '<circle r="11" opacity=".35"/>'
DROPPED = '<circle r="11" fill="#fff" stroke="#0006" stroke-width="2"/>'
IN_LINE = '<circle r="40" fill="none" stroke="#fff" stroke-width="9"/>'
TAKEN = '<path d="M-22-22 22 22M22-22-22 22" stroke="#c2190b" stroke-width="9"/>'
TAKEN_HERE = '<circle r="45" fill="none" stroke="#c2190b" stroke-width="6"/>'
SUGGESTED = (
    f'<circle r="43" fill="{BETTER}" fill-opacity=".2" stroke="{BETTER}" stroke-width="7" '
    'stroke-dasharray="14 13"/>'
)


class BareBoard(NamedTuple):
    """All of a picture that stays the same through a game."""

    width: int
    height: int
    cells: tuple[Cell, ...]
    shaded: tuple[Cell, ...]
    ground: Ground
    has_holes: bool
    row_labels: tuple[str, ...]
    column_labels: tuple[str, ...]


@lru_cache(maxsize=64)
def frame(board: BareBoard, captions: tuple[str, ...], description: str) -> str:
    """The `svg` element, holding the bare board and the text round it. All else goes inside it."""
    # A wide board is shrunk to fit, so its text starts larger.
    size = max(24, min(60, 4 * board.width))
    line_height = size * 3 // 2
    left = -_EDGE
    right = 100 * (board.width - 1) + _EDGE
    bottom = 100 * (board.height - 1) + _EDGE

    parts = [_holes(board) if board.has_holes else _squares(board)]
    if board.row_labels:
        left -= size * 7 // 4
        for row, label in enumerate(board.row_labels):
            parts.append(_margin_label(label, size, x=(left - _EDGE) // 2, y=100 * row))
    if board.column_labels:
        for column, label in enumerate(board.column_labels):
            parts.append(_margin_label(label, size, x=100 * column, y=bottom + line_height // 2))
        bottom += line_height
    middle = 50 * (board.width - 1)
    characters_per_line = max(1, 170 * board.width // size)
    for caption in captions:
        for line in wrap(caption, characters_per_line):
            parts.append(_text(line, size, "currentColor", x=middle, y=bottom + line_height // 2))
            bottom += line_height

    width = right - left
    spoken = escaped(description).replace('"', "&quot;")
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{spoken}" '
        f'width="{min(_WIDEST_PICTURE, _WIDEST_CELL * width // 100)}" '
        f'viewBox="{left} {-_EDGE} {width} {bottom + _EDGE}" font-family="system-ui,sans-serif" '
        f'text-anchor="middle" stroke-linecap="round" stroke-linejoin="round">'
        f"{''.join(parts)}</svg>"
    )


def _squares(board: BareBoard) -> str:
    def outlines(cells: Sequence[Cell]) -> str:
        return "".join(f"M{100 * c - 50} {100 * r - 50}h100v100h-100z" for r, c in cells)

    ground = board.ground
    return (
        f'<rect {_extent(board)} fill="{ground.plain}" stroke="{ground.lines}" stroke-width="10"/>'
        f'<path d="{outlines(board.cells)}" fill="none" stroke="{ground.lines}" '
        'stroke-width="2.5"/>'
        f'<path d="{outlines(board.shaded)}" fill="{ground.shaded}"/>'
    )


def _holes(board: BareBoard) -> str:
    ground = board.ground
    circles = "".join(f"M{100 * c - 41} {100 * r}a41 41 0 1 0 0-.1z" for r, c in board.cells)
    return (
        f'<rect {_extent(board)} rx="14" fill="{ground.plain}" stroke="{ground.plain}" '
        'stroke-width="10"/>'
        f'<path d="{circles}" fill="#e9eff8" stroke="{ground.lines}" stroke-width="4"/>'
    )


def _extent(board: BareBoard) -> str:
    return f'x="-50" y="-50" width="{100 * board.width}" height="{100 * board.height}"'


@lru_cache(maxsize=1024)
def piece(what: Piece, colour_names: tuple[str, ...]) -> str:
    """A pit with its count, a figure, a bare character or a disc."""
    colour = _NOBODY if what.owner is None else side_colour(colour_names, what.owner)
    if what.number is not None:
        rim = GROUNDS["wood"].shaded if what.owner is None else colour.body
        pit = f'<circle r="39" fill="#fbf5e6" stroke="{rim}" stroke-width="6"/>'
        return pit + _bold(str(what.number), 42, _INK)
    if what.glyph and what.character not in MARKS:
        thickness = 2 if colour.ink == WHITE_INK else 5
        outline = f' stroke="{colour.ink}" stroke-width="{thickness}" paint-order="stroke"'
        return _symbol(what.glyph, 88, colour.body, outline)
    if what.owner is None:
        return _bold(what.character, 46, _INK)

    disc = f'<circle r="38" fill="{colour.body}" stroke="#0007" stroke-width="2.5"/>'
    if what.glyph:
        return disc + _symbol(what.glyph, 54, colour.ink)
    if what.character in (EMPTY, UNUSED) or (colour_names and what.character in MARKS):
        ring = f'<circle r="27" fill="none" stroke="{colour.ink}" stroke-width="2" opacity=".3"/>'
        return disc + ring
    # With no names, the sides are known as X and O, so their discs say which they are.
    return disc + _bold(what.character, 40, colour.ink)


@lru_cache(maxsize=1024)
def cell_label(label: str, is_occupied: bool) -> str:
    """A cell's label, which moves to the corner to make room for a piece."""
    if is_occupied:
        return _text(label, 17, _INK, x=-48, y=-40, more=' text-anchor="start"')
    return _text(label, _fitted(label, 30), _INK, more=' opacity=".8"')


def faded(markup: str) -> str:
    """A piece that is no longer there."""
    return f'<g opacity=".4">{markup}</g>'


def arrow(path: Sequence[Cell], colour: str) -> str:
    """A line through two or more cells, whose head stops at the edge of a piece in the last."""
    *stops, (tip_x, tip_y) = [(100 * column, 100 * row) for row, column in path]
    last_x, last_y = stops[-1]
    angle = math.atan2(tip_y - last_y, tip_x - last_x)
    neck = round(tip_x - 62 * math.cos(angle)), round(tip_y - 62 * math.sin(angle))
    points = " ".join(f"{x},{y}" for x, y in (*stops, neck))
    at_the_tip = f"translate({tip_x} {tip_y}) rotate({math.degrees(angle):.0f})"
    return (
        f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="11"/>'
        f'<path d="M-36 0l-30 18v-36z" transform="{at_the_tip}" fill="{colour}"/>'
    )


def _margin_label(label: str, size: int, x: int, y: int) -> str:
    """The name of a row or a column."""
    return _text(label, _fitted(label, size), "currentColor", x=x, y=y, more=' opacity=".75"')


def _text(words: str, size: int, colour: str, *, x: int = 0, y: int = 0, more: str = "") -> str:
    """Words centred on (x, y). `more` is further attributes."""
    where = f'x="{x}" y="{y + round(size * 0.35)}"'
    return f'<text {where} font-size="{size}" fill="{colour}"{more}>{escaped(words)}</text>'


def _bold(words: str, size: int, colour: str) -> str:
    return _text(words, _fitted(words, size), colour, more=' font-weight="bold"')


def _symbol(glyph: str, size: int, colour: str, more: str = "") -> str:
    # Without the selector, phones show some symbols as emoji, which ignore the side's colour.
    return _text(f"{glyph}\ufe0e", _fitted(glyph, size), colour, more=more)


def _fitted(words: str, size: int) -> int:
    """The size, or a smaller one at which the words stay inside a cell."""
    return min(size, 110 // max(1, len(words)))
