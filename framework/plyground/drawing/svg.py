"""The pieces of SVG that go on a board's cells. All text is escaped.

A cell is 100 units across. What belongs to one cell is drawn about (0, 0), its centre.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

from plyground.core.diagram import MARKS
from plyground.core.moves import Side
from plyground.drawing.grid import Piece
from plyground.drawing.html import escaped
from plyground.drawing.layout import CIRCLE, EMPTY, UNUSED, Layout, Place
from plyground.drawing.palette import GROUNDS, SIDE_COLOURS, WHITE_INK, SideColour, side_colour

PLAYED, BETTER = "#b8500a", "#0b7a35"
"""The colours of the arrows for the last move, and for a better one."""
INK = "#4a3620"
_NOBODY = SideColour(body=INK, ink=GROUNDS["wood"].plain, terminal=0, terminal_wash=0)

MOVED = 'fill="#ffd21f" opacity=".62"'
CHANGED = 'fill="#ffd21f" opacity=".28"'
WINNING = 'fill="#ffc400"'
"""The three tints of a cell."""
_VIOLET_TINTS = 'fill="#9a4fe0" opacity=".62"', 'fill="#9a4fe0" opacity=".28"'
WON = f'<circle r="44" fill="none" stroke="{INK}" stroke-width="5"/>'
RING = '<circle r="36" fill="none" stroke="#000" stroke-width="5" opacity=".35"/>'
DOT = '<circle r="11" opacity=".35"/>'
DROPPED = '<circle r="11" fill="#fff" stroke="#0006" stroke-width="2"/>'
IN_LINE = '<circle r="40" fill="none" stroke="#fff" stroke-width="9"/>'
TAKEN = '<path d="M-22-22 22 22M22-22-22 22" stroke="#c2190b" stroke-width="9"/>'
TAKEN_HERE = '<circle r="45" fill="none" stroke="#c2190b" stroke-width="6"/>'
SUGGESTED = (
    f'<circle r="43" fill="{BETTER}" fill-opacity=".2" stroke="{BETTER}" stroke-width="7" '
    'stroke-dasharray="14 13"/>'
)


def tint_outline(layout: Layout) -> str:
    """What is coloured when a cell is: all of a tile, or a circle round a crossing."""
    return CIRCLE if layout.shape == "crossings" else layout.outline


def tint(layout: Layout, paint: str) -> str:
    """A cell in one of the tints."""
    return f'<path d="{tint_outline(layout)}" {paint}/>'


def move_tints(colour_names: tuple[str, ...]) -> tuple[str, str]:
    """The tints for a move's ends and for what else it changed. Yellow pieces need others."""
    if any(side_colour(colour_names, side) == SIDE_COLOURS["yellow"] for side in (0, 1)):
        return _VIOLET_TINTS
    return MOVED, CHANGED


def colour_of(owner: Side | None, colour_names: tuple[str, ...]) -> SideColour:
    """The colour of what a side owns, or of what nobody does."""
    return _NOBODY if owner is None else side_colour(colour_names, owner)


@lru_cache(maxsize=1024)
def piece(what: Piece, colour_names: tuple[str, ...]) -> str:
    """A pit with its count, a figure, a bare character or a disc."""
    colour = colour_of(what.owner, colour_names)
    if what.number is not None:
        rim = GROUNDS["wood"].shaded if what.owner is None else colour.body
        pit = f'<circle r="39" fill="#fbf5e6" stroke="{rim}" stroke-width="6"/>'
        return pit + _bold(str(what.number), 42, INK)
    if what.glyph and what.character not in MARKS:
        thickness = 2 if colour.ink == WHITE_INK else 5
        outline = f' stroke="{colour.ink}" stroke-width="{thickness}" paint-order="stroke"'
        return _symbol(what.glyph, 88, colour.body, outline)
    if what.owner is None:
        return _bold(what.character, 46, INK)

    disc = f'<circle r="38" fill="{colour.body}" stroke="#0007" stroke-width="2.5"/>'
    if what.glyph:
        return disc + _symbol(what.glyph, 54, colour.ink)
    if _is_blank_disc(what, colour_names):
        ring = f'<circle r="27" fill="none" stroke="{colour.ink}" stroke-width="2" opacity=".3"/>'
        return disc + ring
    # With no names, the sides are known as X and O, so their discs say which they are.
    return disc + _bold(what.character, 40, colour.ink)


def _is_blank_disc(what: Piece, colour_names: tuple[str, ...]) -> bool:
    if what.owner is None or what.glyph or what.number is not None:
        return False
    return what.character in (EMPTY, UNUSED) or bool(colour_names and what.character in MARKS)


@lru_cache(maxsize=1024)
def piece_label(label: str, what: Piece, colour_names: tuple[str, ...]) -> str:
    """The label of a piece's cell: on the piece if that is blank, and otherwise on a tag."""
    if _is_blank_disc(what, colour_names) and len(label) <= 3:
        colour = colour_of(what.owner, colour_names)
        halo = f' stroke="{colour.body}" stroke-width="7" paint-order="stroke" font-weight="bold"'
        return text(label, 30, colour.ink, more=halo)
    return tag(label)


def tag(label: str) -> str:
    """A label at the top of its cell, clear of what is drawn in the middle."""
    return _plate(label, half_height=15, y=-36)


@lru_cache(maxsize=1024)
def cell_label(label: str, is_on_lines: bool) -> str:
    """An empty cell's label. Where lines meet, it has a plate to hide them."""
    if not is_on_lines:
        return text(label, fitted(label, 30), INK, more=' opacity=".8"')
    return _plate(label, half_height=25, y=0)


def _plate(label: str, *, half_height: int, y: int) -> str:
    wood = GROUNDS["wood"]
    size = min(26, 140 // len(label))
    half = max(half_height, len(label) * size * 3 // 10 + 6)
    plate = (
        f'<rect x="{-half}" y="{y - half_height}" width="{2 * half}" height="{2 * half_height}" '
        f'rx="{half_height}" fill="{wood.plain}" stroke="{wood.shaded}" stroke-width="2"/>'
    )
    return plate + text(label, size, INK, y=y)


@lru_cache(maxsize=1024)
def corner_label(label: str) -> str:
    """A cell's label, moved to make room for a piece."""
    return text(label, 17, INK, x=-48, y=-40, more=' text-anchor="start"')


@lru_cache(maxsize=64)
def large_mark(mark: str, size: int, colour: SideColour) -> str:
    """The mark over a region that is `size` across. The pieces under it show through."""
    if mark not in MARKS:
        halo = f' stroke="{colour.ink}" stroke-width="8" paint-order="stroke" opacity=".7"'
        return text(mark, size * 4 // 5 // len(mark), colour.body, more=halo)
    reach, width = size * 36 // 100, size // 11
    figure = f"M{-reach} 0a{reach} {reach} 0 1 0 0-.1z"
    if mark.upper() == "X":
        figure = f"M{-reach} {-reach}L{reach} {reach}M{reach} {-reach}L{-reach} {reach}"
    return (
        f'<g fill="none" opacity=".62">'
        f'<path d="{figure}" stroke="{colour.ink}" stroke-width="{width + 10}"/>'
        f'<path d="{figure}" stroke="{colour.body}" stroke-width="{width}"/></g>'
    )


def faded(markup: str) -> str:
    """A piece that is no longer there."""
    return f'<g opacity=".4">{markup}</g>'


def arrow(path: Sequence[Place], colour: str, *, edge: int = 0) -> str:
    """A line through two or more cells, whose head stops at the edge of a piece in the last."""
    *stops, (tip_x, tip_y) = path
    last_x, last_y = stops[-1]
    angle = math.atan2(tip_y - last_y, tip_x - last_x)
    neck = round(tip_x - 62 * math.cos(angle)), round(tip_y - 62 * math.sin(angle))
    points = " ".join(f"{x},{y}" for x, y in (*stops, neck))
    at_the_tip = f"translate({tip_x} {tip_y}) rotate({math.degrees(angle):.0f})"
    rim = f' stroke="{colour}" stroke-width="{2 * edge}"' if edge else ""
    return (
        f'<polyline points="{points}" fill="none" stroke="{colour}" '
        f'stroke-width="{11 + 2 * edge}"/>'
        f'<path d="M-36 0l-30 18v-36z" transform="{at_the_tip}" fill="{colour}"{rim}/>'
    )


def outlined_arrow(path: Sequence[Place], colour: str) -> str:
    """An arrow with a white edge, which shows on pieces of its own colour."""
    return arrow(path, "#fff", edge=4) + arrow(path, colour)


def text(words: str, size: int, colour: str, *, x: int = 0, y: int = 0, more: str = "") -> str:
    """Words centred on (x, y). `more` is further attributes."""
    where = f'x="{x}" y="{y + round(size * 0.35)}"'
    return f'<text {where} font-size="{size}" fill="{colour}"{more}>{escaped(words)}</text>'


def _bold(words: str, size: int, colour: str) -> str:
    return text(words, fitted(words, size), colour, more=' font-weight="bold"')


def _symbol(glyph: str, size: int, colour: str, more: str = "") -> str:
    # Without the selector, phones show some symbols as emoji, which ignore the side's colour.
    return text(f"{glyph}\ufe0e", fitted(glyph, size), colour, more=more)


def fitted(words: str, size: int) -> int:
    """The size, or a smaller one at which the words stay inside a cell."""
    return min(size, 110 // max(1, len(words)))
