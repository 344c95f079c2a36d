"""Where a diagram's cells are, and what outline they have.

Neighbouring cells are 100 units apart, and y goes down. A layout stays the same through a game, so
it is worked out once.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple, TypeAlias

from plyground.core.diagram import Cell, Diagram

Place: TypeAlias = tuple[int, int]
Segment: TypeAlias = tuple[Place, Place]
_Points: TypeAlias = tuple[tuple[str, tuple[float, float]], ...]

EMPTY, UNUSED = ".", " "
OPPOSITE_EDGES = {"top": "bottom", "bottom": "top", "left": "right", "right": "left"}
CIRCLE = "m-49 0a49 49 0 1 0 0-.1z"


class Tiling(NamedTuple):
    """How cells of one shape fit together."""

    corners: tuple[Place, ...]
    """Clockwise, about the centre. Points have none."""
    outline: str
    """The same as an SVG path, in steps from the centre."""
    down: Place
    """From a cell to the one in the next row of its column."""


_SQUARES = Tiling(((-50, -50), (50, -50), (50, 50), (-50, 50)), "m-50-50h100v100h-100z", (0, 100))
_HEXAGONS = Tiling(
    ((0, -58), (50, -29), (50, 29), (0, 58), (-50, 29), (-50, -29)),
    "m0-58l50 29v58l-50 29-50-29v-58z",
    (50, 87),
)
TILINGS = {"squares": _SQUARES, "hexagons": _HEXAGONS, "crossings": _SQUARES}


class Box(NamedTuple):
    """The least rectangle that holds some places."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, places: Collection[Place]) -> "Box":
        """The box of one place or more."""
        xs, ys = zip(*places, strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    def middle(self) -> Place:
        """Its centre."""
        return (self.left + self.right) // 2, (self.top + self.bottom) // 2


@dataclass(frozen=True, eq=False, kw_only=True)
class Layout:
    """The cells of a board, one way up."""

    shape: str
    """One of `TILINGS`, or "points"."""
    tiling: Tiling
    places: Mapping[Cell, Place]
    """The centre of every cell, unused ones too, in reading order."""
    used: tuple[Cell, ...]
    names: Mapping[Cell, str]
    """A point's own name, or the labels of a cell's column and row if it has both."""
    box: Box
    row_labels: tuple[tuple[str, Place], ...]
    """Each label, and the place that it stands to the left of."""
    column_labels: tuple[tuple[str, Place], ...]
    """Each label, and the place that it stands below."""

    @property
    def outline(self) -> str:
        """A cell's outline, as an SVG path."""
        return self.tiling.outline

    @cached_property
    def edges(self) -> Mapping[str, Collection[Cell]]:
        """The cells along each edge, as the board is drawn."""
        rows: dict[int, list[Cell]] = {}
        for cell in self.used:
            rows.setdefault(self.places[cell][1], []).append(cell)
        if not rows:
            return dict.fromkeys(OPPOSITE_EDGES, ())
        left = [row[0] for row in rows.values()]
        right = [row[-1] for row in rows.values()]
        if self.shape == "points":
            left = [cell for cell in left if self.places[cell][0] == self.box.left]
            right = [cell for cell in right if self.places[cell][0] == self.box.right]
        return {"top": rows[min(rows)], "bottom": rows[max(rows)], "left": left, "right": right}

    @cached_property
    def rulings(self) -> list[Segment]:
        """The lines that join neighbouring crossings. Other shapes have none."""
        if self.shape != "crossings":
            return []
        places = {self.places[cell] for cell in self.used}
        steps = [((x, y), end) for x, y in sorted(places) for end in ((x + 100, y), (x, y + 100))]
        return [(start, end) for start, end in steps if end in places]

    def sides_of(self, cell: Cell) -> list[Segment]:
        """The sides of a cell's outline, clockwise."""
        x, y = self.places[cell]
        corners = [(x + across, y + down) for across, down in self.tiling.corners]
        return list(pairwise(corners + corners[:1]))

    def border(self, cells: Collection[Cell]) -> list[Segment]:
        """The sides that these cells do not share with each other."""
        sides = {side for cell in cells for side in self.sides_of(cell)}
        return sorted((start, end) for start, end in sides if (end, start) not in sides)


def layout_of(diagram: Diagram, *, turned: bool = False) -> Layout:
    """Where a diagram's cells go. If `turned`, the board is upside down."""
    labels = tuple(diagram.row_labels), tuple(diagram.column_labels)
    if diagram.points:
        return _of_points(frozen_points(diagram), *labels, turned)
    # The pieces are left out, so that every position of a game finds the same layout.
    runs = tuple(tuple(map(len, row.split(UNUSED))) for row in diagram.rows)
    return _of_rows(diagram.shape, runs, *labels, turned)


def frozen_points(diagram: Diagram) -> _Points:
    """A diagram's points, in a form that a cache can look up."""
    return tuple((name, (x, y)) for name, (x, y) in diagram.points.items())


@lru_cache(maxsize=64)
def closest_pair(points: _Points) -> tuple[float, str, str]:
    """The least distance between two points, and their names. A lone point has a distance of 1."""
    pairs = combinations(points, 2)
    distances = ((math.dist(here, there), one, other) for (one, here), (other, there) in pairs)
    return min(distances, default=(1.0, "", ""))


@lru_cache(maxsize=64)
def _of_rows(
    shape: str,
    runs: tuple[tuple[int, ...], ...],
    row_labels: tuple[str, ...],
    column_labels: tuple[str, ...],
    turned: bool,
) -> Layout:
    """`runs` has the lengths of each row's stretches of cells, with an unused cell between two."""
    rows = [UNUSED.join(EMPTY * length for length in row) for row in runs]
    height, width = len(rows), max(map(len, rows))
    tiling = TILINGS[shape]
    shift, row_height = tiling.down

    def place(row: int, column: int) -> Place:
        if turned:
            row, column = height - 1 - row, width - 1 - column
        return 100 * column + shift * row, row_height * row

    cells = [(row, column) for row in range(height) for column in range(width)]
    if turned:
        cells.reverse()
    used = [(row, column) for row, column in cells if rows[row][column : column + 1] == EMPTY]
    # Hexagons are cropped to those in use, and their labels follow the board's sloping sides.
    shown = used if shape == "hexagons" and used else cells
    row_starts = {row: place(row, column) for row, column in reversed(shown)}
    column_ends = {column: place(row, column) for row, column in shown}
    return Layout(
        shape=shape,
        tiling=tiling,
        places={cell: place(*cell) for cell in cells},
        used=tuple(used),
        names={
            (row, column): column_labels[column] + row_labels[row]
            for row, column in cells
            if row < len(row_labels) and column < len(column_labels)
            if row_labels[row].strip() and column_labels[column].strip()
        },
        box=Box.around([place(*cell) for cell in shown]),
        row_labels=_placed(row_labels, row_starts),
        column_labels=_placed(column_labels, column_ends),
    )


@lru_cache(maxsize=64)
def _of_points(
    points: _Points, row_labels: tuple[str, ...], column_labels: tuple[str, ...], turned: bool
) -> Layout:
    """The closest two points become neighbours. Labels go to the different ys and xs in order."""
    distance = closest_pair(points)[0]
    least_x = min(x for _, (x, _) in points)
    least_y = min(y for _, (_, y) in points)
    places = {
        name: (round((x - least_x) / distance * 100), round((y - least_y) / distance * 100))
        for name, (x, y) in points
    }
    box = Box.around(places.values())
    if turned:
        places = {name: (box.right - x, box.bottom - y) for name, (x, y) in places.items()}
    xs = sorted({x for x, _ in places.values()}, reverse=turned)
    ys = sorted({y for _, y in places.values()}, reverse=turned)
    names = sorted(places, key=lambda name: places[name][::-1])
    return Layout(
        shape="points",
        tiling=Tiling((), CIRCLE, (0, 100)),
        places={name: places[name] for name in names},
        used=tuple(names),
        names={name: name for name in names},
        box=box,
        row_labels=_placed(row_labels, {row: (0, y) for row, y in enumerate(ys)}),
        column_labels=_placed(column_labels, {at: (x, box.bottom) for at, x in enumerate(xs)}),
    )


def _placed(labels: tuple[str, ...], places: Mapping[int, Place]) -> tuple[tuple[str, Place], ...]:
    return tuple((label, places[at]) for at, label in enumerate(labels) if at in places)
