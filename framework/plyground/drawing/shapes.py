"""The pieces of SVG that a board's picture is made of. All text is escaped.

A cell is 100 units square. What belongs to one cell is drawn about (0, 0), its centre. The board
has colours of its own, and the text round it takes the page's, so it suits light and dark pages.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from plyground.core.diagram import MARKS, Cell, Content
from plyground.text import plain


class Paint(NamedTuple):
    """A side's colour, and one that can be read on it."""

    body: str
    ink: str


_PAINTS = {
    "red": Paint("#cf3b2a", "#fff"),
    "blue": Paint("#1f6fc0", "#fff"),
    "black": Paint("#24211f", "#fff"),
    "white": Paint("#fdfcf8", "#24211f"),
    "yellow": Paint("#f5c518", "#24211f"),
    "green": Paint("#27803f", "#fff"),
}
_LIGHT, _DARK, _INK = "#eee0c4", "#bb9269", "#4a3620"
_GROUNDS = {  # plain cells, shaded cells, and the lines between them
    "wood": (_LIGHT, _DARK, "#c9b28a"),
    "green": ("#4fa372", "#3f8f61", "#2b6b46"),
    "blue": ("#2463c4", "#1c52a6", "#1c52a6"),
}
PLAYED, BETTER = "#b8500a", "#0b7a35"


def _tint(colour: str, opacity: float) -> str:
    return f'<rect x="-50" y="-50" width="100" height="100" fill="{colour}" opacity="{opacity}"/>'


MOVED, CHANGED = _tint("#ffd21f", 0.62), _tint("#ffd21f", 0.28)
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


def escaped(text: str) -> str:
    """Text that is safe between tags."""
    return plain(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


@lru_cache(maxsize=64)
def paints(sides: tuple[str, ...]) -> tuple[Paint, Paint]:
    """The colours that the sides are named after, if both are; or else red and blue."""
    named = [_PAINTS[name.lower()] for name in sides if name.lower() in _PAINTS]
    return (named[0], named[1]) if len(set(named)) == 2 else (_PAINTS["red"], _PAINTS["blue"])


def ground(
    across: int, down: int, squares: Sequence[Cell], shaded: Sequence[Cell], colour: str
) -> str:
    """The bare board, with lines round its `squares` and the `shaded` cells darker."""

    def outline(cells: Sequence[Cell]) -> str:
        return "".join(f"M{100 * c - 50} {100 * r - 50}h100v100h-100z" for r, c in cells)

    light, dark, line = _GROUNDS.get(colour, _GROUNDS["wood"])
    edge = f'x="-50" y="-50" width="{100 * across}" height="{100 * down}"'
    if colour == "blue":
        holes = "".join(f"M{100 * c - 41} {100 * r}a41 41 0 1 0 0-.1z" for r, c in squares)
        return (
            f'<rect {edge} rx="14" fill="{light}" stroke="{light}" stroke-width="10"/>'
            f'<path d="{holes}" fill="#e9eff8" stroke="{line}" stroke-width="4"/>'
        )
    return (
        f'<rect {edge} fill="{light}" stroke="{line}" stroke-width="10"/>'
        f'<path d="{outline(squares)}" fill="none" stroke="{line}" stroke-width="2.5"/>'
        f'<path d="{outline(shaded)}" fill="{dark}"/>'
    )


@lru_cache(maxsize=1024)
def piece(content: Content, sides: tuple[str, ...]) -> str:
    """What stands in a cell: a pit with its count, a figure, a disc or a bare character."""
    character, owner, glyph, number = content
    paint = None if owner is None else paints(sides)[owner]
    if number is not None:
        rim = paint.body if paint else _DARK
        pit = f'<circle r="39" fill="#fbf5e6" stroke="{rim}" stroke-width="6"/>'
        return pit + _bold(str(number), 42, _INK)
    if glyph and character not in MARKS:
        body, ink = paint or (_INK, _LIGHT)
        edge = f' stroke="{ink}" stroke-width="{2 if ink == "#fff" else 5}" paint-order="stroke"'
        return _symbol(glyph, 88, body, edge)
    if paint is None:
        return _bold(character, 46, _INK)
    disc = f'<circle r="38" fill="{paint.body}" stroke="#0007" stroke-width="2.5"/>'
    if glyph:
        return disc + _symbol(glyph, 54, paint.ink)
    if character in ". " or (sides and character in MARKS):
        return (
            f'{disc}<circle r="27" fill="none" stroke="{paint.ink}" stroke-width="2" opacity=".3"/>'
        )
    # With no names, the sides are known as X and O, so their discs say which they are.
    return disc + _bold(character, 40, paint.ink)


@lru_cache(maxsize=1024)
def cell_label(label: str, occupied: bool) -> str:
    """A cell's label, which moves to the corner to make room for a piece."""
    if occupied:
        return text(label, 17, _INK, x=-48, y=-40, more=' text-anchor="start"')
    return text(label, _fitted(label, 30), _INK, more=' opacity=".8"')


def ghost(markup: str) -> str:
    """A piece that is no longer there."""
    return f'<g opacity=".4">{markup}</g>'


def arrow(path: Sequence[Cell], colour: str) -> str:
    """A line through two or more cells, whose head stops at the edge of a piece in the last."""
    *stops, (x, y) = [(100 * c, 100 * r) for r, c in path]
    angle = math.atan2(y - stops[-1][1], x - stops[-1][0])
    neck = round(x - 62 * math.cos(angle)), round(y - 62 * math.sin(angle))
    points = " ".join(f"{a},{b}" for a, b in (*stops, neck))
    turned = f"translate({x} {y}) rotate({math.degrees(angle):.0f})"
    return (
        f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="11"/>'
        f'<path d="M-36 0l-30 18v-36z" transform="{turned}" fill="{colour}"/>'
    )


def margin_label(label: str, size: int, x: int, y: int) -> str:
    """The name of a row or a column."""
    return text(label, _fitted(label, size), "currentColor", x=x, y=y, more=' opacity=".75"')


def text(words: str, size: int, colour: str, *, x: int = 0, y: int = 0, more: str = "") -> str:
    """Words centred on (x, y). `more` is further attributes."""
    where = f'x="{x}" y="{y + round(size * 0.35)}"'
    return f'<text {where} font-size="{size}" fill="{colour}"{more}>{escaped(words)}</text>'


def _bold(words: str, size: int, colour: str) -> str:
    return text(words, _fitted(words, size), colour, more=' font-weight="bold"')


def _symbol(glyph: str, size: int, colour: str, more: str = "") -> str:
    # Without the selector, phones show some symbols as emoji, which ignore the side's colour.
    return text(f"{glyph}\ufe0e", _fitted(glyph, size), colour, more=more)


def _fitted(words: str, size: int) -> int:
    """The size, or a smaller one at which the words stay inside a cell."""
    return min(size, 110 // max(1, len(words)))
