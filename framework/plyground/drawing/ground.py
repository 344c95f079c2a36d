"""The SVG of the board itself: its cells, edges, lines and regions, and the text round it.

The board has colours of its own, and the text round it takes the page's, so it suits light and
dark pages.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from textwrap import wrap
from typing import NamedTuple

from plyground.core.diagram import Cell
from plyground.drawing import svg
from plyground.drawing.html import escaped
from plyground.drawing.layout import Box, Layout, Place, Segment
from plyground.drawing.palette import Ground

_WIDEST_PICTURE, _WIDEST_CELL = 480, 64  # pixels
_HOLE = "m-41 0a41 41 0 1 0 0-.1z"
_BAND = 18  # the width of a coloured edge
# The sides of a hexagon that may face each edge, numbered clockwise from the one at its top right.
_FACING = {"top": (0, 5), "bottom": (2, 3), "left": (3, 4, 5), "right": (0, 1, 2)}


class BareBoard(NamedTuple):
    """All of a picture that stays the same through a game."""

    layout: Layout
    shaded: frozenset[Cell]
    ground: Ground
    has_holes: bool
    edges: tuple[tuple[str, str], ...]
    """Each edge that is coloured, and its colour."""


@lru_cache(maxsize=64)
def frame(board: BareBoard, captions: tuple[str, ...], description: str) -> str:
    """The `svg` element, holding the bare board and the text round it. All else goes inside it."""
    layout, rim = board.layout, _rim(board)
    left, top, right, bottom = _grown(layout.box, rim)
    across = (layout.box.right - layout.box.left) // 100 + 1
    # A wide board is shrunk to fit, so its text starts larger.
    size = max(24, min(60, 4 * across))
    line_height = size * 3 // 2

    parts = [_surface(board)]
    for label, (x, y) in layout.row_labels:
        parts.append(_margin_label(label, size, x - rim - size * 7 // 8, y))
        left = min(left, x - rim - size * 7 // 4)
    shift, row_height = layout.tiling.down
    drop = rim + line_height // 2
    for label, (x, y) in layout.column_labels:
        below = x + drop * shift // row_height
        parts.append(_margin_label(label, size, below, y + drop))
        right = max(right, below + size // 2)
        bottom = max(bottom, y + rim + line_height)
    middle, _ = layout.box.middle()
    for caption in captions:
        for words in wrap(caption, max(1, 170 * across // size)):
            y = bottom + line_height // 2
            parts.append(svg.text(words, size, "currentColor", x=middle, y=y))
            bottom += line_height

    width = right - left
    spoken = escaped(description).replace('"', "&quot;")
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{spoken}" '
        f'width="{min(_WIDEST_PICTURE, _WIDEST_CELL * width // 100)}" '
        f'viewBox="{left} {top} {width} {bottom - top}" font-family="system-ui,sans-serif" '
        f'text-anchor="middle" stroke-linecap="round" stroke-linejoin="round">'
        f"{''.join(parts)}</svg>"
    )


@lru_cache(maxsize=1024)
def line(places: Sequence[Place]) -> str:
    """A line on the board."""
    return _stroke(_polyline(places), svg.INK, 4)


@lru_cache(maxsize=256)
def region_outline(layout: Layout, cells: frozenset[Cell]) -> str:
    """A line round a region. Points have no sides, so theirs is a patch under them."""
    if layout.shape == "points":
        return region_wash(layout, cells, svg.INK)
    return _stroke("".join(map(_polyline, layout.border(cells))), svg.INK, 7)


@lru_cache(maxsize=256)
def region_wash(layout: Layout, cells: frozenset[Cell], colour: str) -> str:
    """A faint colour over the ground of a region."""
    if layout.shape != "points":
        return f'<path d="{_tiles(layout, cells, layout.outline)}" fill="{colour}" opacity=".2"/>'
    places = sorted(layout.places[cell] for cell in cells)
    x, y = Box.around(places).middle()
    places.sort(key=lambda place: math.atan2(place[1] - y, place[0] - x))
    patch = f'd="{_polyline(places)}z" fill="{colour}" stroke="{colour}" stroke-width="96"'
    return f'<path {patch} opacity=".16"/>'


def _rim(board: BareBoard) -> int:
    """From the centre of an outer cell to the outside of the board."""
    rim = 68 if board.layout.shape in ("hexagons", "points") else 56
    return rim + _BAND if board.edges else rim


@lru_cache(maxsize=64)
def _surface(board: BareBoard) -> str:
    layout, ground = board.layout, board.ground
    if board.has_holes:
        holes = _tiles(layout, layout.used, _HOLE)
        paint = f'fill="#e9eff8" stroke="{ground.lines}" stroke-width="4"'
        return f'{_plate(board)}<path d="{holes}" {paint}/>'

    shaded = _tiles(layout, board.shaded, svg.tint_outline(layout))
    shading = f'<path d="{shaded}" fill="{ground.shaded}"/>'
    tiles = _tiles(layout, layout.used, layout.outline)
    if layout.shape == "squares":
        return _plate(board) + _stroke(tiles, ground.lines, 2.5) + shading
    if layout.shape == "hexagons":
        paint = f'fill="{ground.plain}" stroke="{ground.shaded}" stroke-width="3"'
        return f'{_hexagons_rim(board)}<path d="{tiles}" {paint}/>{shading}'
    lines = _stroke("".join(map(_polyline, layout.rulings)), svg.INK, 2.5)
    if layout.shape == "points":
        lines = _stroke(_tiles(layout, layout.used, "h0"), svg.INK, 22)
    return _plate(board) + shading + lines


def _plate(board: BareBoard) -> str:
    """A rectangle under all the cells, with a bar along each coloured edge."""
    ground, rim = board.ground, _rim(board)
    left, top, right, bottom = _grown(board.layout.box, rim - 6)
    corner = 0 if board.layout.shape == "squares" and not board.has_holes else 14
    border = ground.plain if board.has_holes else ground.lines
    plate = (
        f'<rect x="{left}" y="{top}" width="{right - left}" height="{bottom - top}" rx="{corner}" '
        f'fill="{ground.plain}" stroke="{border}" stroke-width="10"/>'
    )
    left, top, right, bottom = _grown(board.layout.box, rim - 6 - _BAND // 2)
    bars = {
        "top": ((left + _BAND, top), (right - _BAND, top)),
        "bottom": ((left + _BAND, bottom), (right - _BAND, bottom)),
        "left": ((left, top + _BAND), (left, bottom - _BAND)),
        "right": ((right, top + _BAND), (right, bottom - _BAND)),
    }
    for edge, colour in board.edges:
        bar = _polyline(bars[edge])
        plate += _stroke(bar, "#0007", _BAND) + _stroke(bar, colour, _BAND - 4)
    return plate


def _hexagons_rim(board: BareBoard) -> str:
    """Wide strokes along the outermost sides. The cells will cover the inner half of each."""
    layout = board.layout
    border = layout.border(layout.used)
    # The rim is wider than the edges, so that a black or a white one shows on any page.
    width = 2 * (_rim(board) - 60)
    rim = _stroke("".join(map(_polyline, border)), board.ground.shaded, width)
    unclaimed = set(border)
    sides: dict[str, list[Segment]] = {}
    for edge, facing in _FACING.items():
        cells = layout.edges[edge]
        facing_out = {layout.sides_of(cell)[side] for cell in cells for side in facing}
        sides[edge] = sorted(facing_out & unclaimed)
        unclaimed -= facing_out
    for edge, colour in board.edges:
        rim += _stroke("".join(map(_polyline, sides[edge])), colour, 2 * _BAND + 4)
    return rim


def _tiles(layout: Layout, cells: Collection[Cell], outline: str) -> str:
    """One path, which repeats an outline at each cell."""
    return "".join(f"M{x} {y}{outline}" for x, y in sorted(layout.places[cell] for cell in cells))


def _polyline(places: Iterable[Place]) -> str:
    return "M" + " ".join(f"{x},{y}" for x, y in places)


def _stroke(path: str, colour: str, width: float) -> str:
    return f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>'


def _grown(box: Box, margin: int) -> Box:
    return Box(box.left - margin, box.top - margin, box.right + margin, box.bottom + margin)


def _margin_label(label: str, size: int, x: int, y: int) -> str:
    """The name of a row or a column."""
    return svg.text(label, svg.fitted(label, size), "currentColor", x=x, y=y, more=' opacity=".75"')
