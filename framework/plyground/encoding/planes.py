"""Finding a board's cells and pieces among its facts, and laying them out as planes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from math import isqrt
from typing import NamedTuple, TypeAlias

from plyground.core.board import Board
from plyground.core.diagram import Cell
from plyground.drawing.grid import Piece, grid_of
from plyground.encoding import limits
from plyground.encoding.facts import piece_fact
from plyground.encoding.names import Field, Path
from plyground.encoding.survey import Fact, Truths

_LEAST_CELLS = 9  # of a grid that is not called `rows`
_MOST_PLANES = 40
_MOST_CELLS_IF_SPARSE = 100
_ROWS: Path = ("rows",)
_PIECES = Field("diagram", ("pieces",), "set")
_GLYPHS = Field("diagram", ("glyphs",), "set")

_Point: TypeAlias = tuple[float, float]


class Mark(NamedTuple):
    """A kind of piece on a cell."""

    piece: str
    point: _Point
    """The cell's y and x."""


Marks: TypeAlias = dict[Fact, Mark]
"""The fact that says that each mark is there, for every piece on every cell, seen there or not."""


def marks_in_grids(truths: Truths, *, needs_rows: bool) -> Marks:
    """Those of the view's `rows`, or else of the largest grid, and of others with the same cells.

    A grid is a list of strings, a list of lists, or one string or list whose length is a square.
    """
    grids: defaultdict[Path, Marks] = defaultdict(dict)
    for fact in truths:
        if place := _place_in_a_grid(fact):
            grids[place[0]][fact] = place[1]
    found = {name: _on_every_cell(marks, truths) for name, marks in grids.items()}
    cells = {name: {mark.point for mark in marks.values()} for name, marks in found.items()}
    if cells.get(_ROWS):
        main = _ROWS
    else:
        main = max(cells, key=lambda name: len(cells[name]), default=())
        if needs_rows or len(cells.get(main, ())) < _LEAST_CELLS:
            return {}

    marks = dict(found[main])
    for name in found:
        said = {truths.get(fact, 0) for fact in marks}
        if cells[name] == cells[main] and any(truths.get(f, 0) not in said for f in found[name]):
            marks |= {f: Mark(f"{name}{m.piece}", m.point) for f, m in found[name].items()}
    return marks if main == _ROWS else _folded(marks)


def _place_in_a_grid(fact: Fact) -> tuple[Path, Mark] | None:
    """The path of the grid that this fact may be in, and what it says there."""
    field, piece = fact
    path = field.path
    if field.kind == "text" and ":" in piece:
        index, piece = piece.split(":", 1)
        path = (*path, int(index))
    elif field.kind != "choice":
        return None
    match path:
        case (first, *rest, int(y), int(x)):
            return (first, *rest), Mark(piece, (y, x))
        case (*rest, int(x)):
            return (*rest, "in one row"), Mark(piece, (0, x))
    return None


def _on_every_cell(seen: Marks, truths: Truths) -> Marks:
    """Each piece on each cell of one grid, but for the blank."""
    by_cell: defaultdict[_Point, dict[str, Fact]] = defaultdict(dict)
    uses: Counter[str] = Counter()
    for fact, mark in seen.items():
        by_cell[mark.point][mark.piece] = fact
        uses[mark.piece] += truths[fact].bit_count()
    # What is only where nothing ever changes is a gap or a line between cells.
    is_full = len({sum(map(truths.__getitem__, each.values())) for each in by_cell.values()}) == 1
    pieces = {piece for each in by_cell.values() if len(each) > 1 for piece in each}
    if not pieces or len(pieces) > _MOST_PLANES:
        return {}
    cells = {point: each for point, each in by_cell.items() if pieces.issuperset(each)}
    if is_full:  # in a stack, it is the lack of an item that is blank
        pieces.remove("." if "." in pieces else max(sorted(pieces), key=uses.__getitem__))

    marks = {}
    for point, each in cells.items():
        field, _ = next(iter(each.values()))
        for piece in sorted(pieces):
            name = f"{point[1]}:{piece}" if field.kind == "text" else piece
            marks[field, name] = Mark(piece, point)
    return marks


def _folded(marks: Marks) -> Marks:
    """One long row is a square grid, or else none."""
    points = sorted({mark.point for mark in marks.values()})
    if len({y for y, _ in points}) > 1:
        return marks
    width = isqrt(len(points))
    if width**2 != len(points):
        return {}
    folded = {point: divmod(number, width) for number, point in enumerate(points)}
    return {fact: Mark(mark.piece, folded[mark.point]) for fact, mark in marks.items()}


def marks_in_diagram(boards: Sequence[Board]) -> Marks:
    """Those of each piece that comes and goes on these boards' diagrams."""
    uses: Counter[tuple[Cell, Piece]] = Counter()
    points: dict[Cell, _Point] = {}
    for board in boards:
        grid = grid_of(board)
        if grid is None:
            return {}
        uses.update((cell, piece._replace(number=None)) for cell, piece in grid.pieces.items())
        for cell in grid.cells:
            points[cell] = grid.places[cell][::-1] if isinstance(cell, str) else cell
        limits.CELLS.check(len(points))
    pieces = {piece for (_, piece), count in uses.items() if count < len(boards)}
    if len(pieces) > _MOST_PLANES:
        return {}
    # A glyph is read only if nothing else tells pieces apart, so that a model outlasts a new one.
    has_glyph = len({(piece.character, piece.owner) for piece in pieces}) < len(pieces)
    field = _GLYPHS if has_glyph else _PIECES
    return {
        (field, piece_fact(cell, piece, has_glyph=has_glyph)): Mark(str(piece[:3]), point)
        for piece in sorted(pieces, key=str)
        for cell, point in points.items()
    }


def piece_count(marks: Marks) -> int:
    """How many planes they need."""
    return len({mark.piece for mark in marks.values()})


def laid_out(marks: Marks) -> tuple[tuple[int, int, int], dict[Fact, int]]:
    """The planes' number, height and width, and each fact's place in them."""
    pieces = sorted({mark.piece for mark in marks.values()})
    cells = _cells_of(sorted({mark.point for mark in marks.values()}))
    height, width = _extent(cells.values())
    limits.CELLS.check(len(cells))
    places = {}
    for fact, mark in marks.items():
        row, column = cells[mark.point]
        places[fact] = (pieces.index(mark.piece) * height + row) * width + column
    return (len(pieces), height, width), places


def _cells_of(points: Sequence[_Point]) -> Mapping[_Point, tuple[int, int]]:
    """Each point's row and column. Points that lie on no grid are put in one row."""
    cells = _ranked({point: point for point in points})
    # Hexagons are often drawn on every other column. Leaning the columns closes the gaps.
    leaning = [
        _ranked({point: (y, (x + lean * y) / 2) for point, (y, x) in cells.items()})
        for lean in (-1, 1)
    ]
    most = min(limits.CELLS.most, max(_MOST_CELLS_IF_SPARSE, 2 * len(points)))
    for layout in cells, *sorted(leaning, key=lambda each: _extent(each.values())):
        height, width = _extent(layout.values())
        if height * width <= most:
            return layout
    return {point: (0, number) for number, point in enumerate(points)}


def _ranked(points: Mapping[_Point, _Point]) -> dict[_Point, tuple[int, int]]:
    ys = sorted({y for y, _ in points.values()})
    xs = sorted({x for _, x in points.values()})
    return {name: (ys.index(y), xs.index(x)) for name, (y, x) in points.items()}


def _extent(cells: Collection[tuple[int, int]]) -> tuple[int, int]:
    return len({row for row, _ in cells}), len({column for _, column in cells})
