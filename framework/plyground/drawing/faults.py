"""What can be wrong with a diagram, in words for its author."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from numbers import Integral, Real
from types import UnionType
from typing import Any

from plyground.core.diagram import Diagram
from plyground.drawing.layout import OPPOSITE_EDGES, TILINGS, closest_pair, frozen_points, layout_of
from plyground.drawing.palette import GROUNDS
from plyground.text import one_line, suggestion

MOST_CELLS, MOST_POINTS = 10_000, 1000
_WIDEST_SPREAD = 100  # across all the points, in distances between the closest two
_FURTHEST = 1e100

# Each field's type, the type of its values, and the two in words. The built-in types come first
# only because they are far quicker to test for.
_LIST, _DICT = list | tuple | Collection, dict | Mapping
_TEXTS = (_LIST, str, "a list of strings")
_CELLS = (_LIST | Iterable, object, "a list of cells")
_TYPES: dict[str, tuple[type | UnionType, type | UnionType, str]] = {
    **dict.fromkeys(("rows", "row_labels", "column_labels", "sides", "colours"), _TEXTS),
    **dict.fromkeys(("shaded", "dotted", "winning_cells"), _CELLS),
    **dict.fromkeys(("lines", "regions"), (_LIST, object, "a list")),
    **dict.fromkeys(("cell_labels", "pieces", "move_names"), (_DICT, str, "a dict of strings")),
    **dict.fromkeys(("owners", "points", "edges"), (_DICT, object, "a dict")),
    **dict.fromkeys(("targets", "paths", "clicks"), (_DICT, object, "a dict")),
    "glyphs": (_DICT, str | None, "a dict of strings"),
    "counts": (_DICT, int | Integral | None, "a dict of whole numbers"),
    "caption": (str, object, "a string"),
}
_KEYED_BY_CELL = ("cell_labels", "owners", "glyphs", "counts", "shaded", "dotted", "winning_cells")


def diagram_faults(diagram: Diagram) -> list[str]:
    """All that is wrong with a diagram, as far as can be told without the board's moves."""
    if fault := fatal_fault(diagram):
        return [fault]
    return list(dict.fromkeys(_slips(diagram)))


def fatal_fault(diagram: Diagram) -> str | None:
    """Why a diagram cannot be drawn, if it cannot."""
    if not isinstance(diagram, Diagram):
        return f"diagram() must return a Diagram or None, not {_shown(diagram)}"
    # Each step relies on those before it, so only the first fault is looked for.
    steps = (_wrong_types, _wrong_choices, _wrong_extent, _wrong_figures)
    return next(chain.from_iterable(step(diagram) for step in steps), None)


def _wrong_types(diagram: Diagram) -> Iterator[str]:
    for name, (kind, inner, wanted) in _TYPES.items():
        value = getattr(diagram, name)
        if not isinstance(value, kind) or (inner is not object and value and _lacks(value, inner)):
            yield f"the diagram's {name} must be {wanted}, not {_shown(value)}"
    for name, cells in _cells_of_moves(diagram).items():
        try:
            set(cells)
        except TypeError:
            yield f"the diagram's {name} must give cells, not {_shown(getattr(diagram, name))}"


def _wrong_choices(diagram: Diagram) -> Iterator[str]:
    if str(diagram.shape) not in TILINGS:
        yield _unknown("shape", diagram.shape, TILINGS)
    for edge, side in diagram.edges.items():
        if edge not in OPPOSITE_EDGES:
            yield _unknown("edge", edge, OPPOSITE_EDGES)
        if side not in (0, 1):
            yield f"the diagram's {edge} edge must be side 0's or 1's, not {_shown(side)}"
    for owner in diagram.owners.values():
        if owner not in (0, 1, None):
            yield f"the diagram's owners must be 0 or 1, not {_shown(owner)}"
    if diagram.bottom not in (0, 1, None):
        yield f"the diagram's bottom must be 0 or 1, not {_shown(diagram.bottom)}"
    for name, names in (("sides", diagram.sides), ("colours", diagram.colours)):
        if len(names) == 1 or not isinstance(names, tuple | Sequence):
            yield f"the diagram's {name} must be two names, not {_shown(names)}"


def _wrong_extent(diagram: Diagram) -> Iterator[str]:
    if diagram.points:
        yield from _wrong_points(diagram)
        return
    cells = len(diagram.rows) * max(map(len, diagram.rows), default=0)
    if not cells:
        yield "the diagram has no cells; give it rows, or points"
    if cells > MOST_CELLS:
        yield f"the diagram has {cells:,} cells, and at most {MOST_CELLS:,} can be drawn"
    if diagram.pieces:
        yield "the diagram has pieces but no points; with rows, write the pieces in the rows"


def _wrong_points(diagram: Diagram) -> Iterator[str]:
    points = diagram.points
    if diagram.rows:
        yield "the diagram has both rows and points; give one of them"
    if diagram.shape != "squares":
        yield "the diagram has points and a shape; a shape is for rows, so leave it out"
    if len(points) > MOST_POINTS:
        yield f"the diagram has {len(points):,} points, and at most {MOST_POINTS:,} can be drawn"
    for name, place in points.items():
        if not (isinstance(name, str) and name):
            yield f"the diagram's points must be named by strings, not {_shown(name)}"
        if not _is_place(place):
            yield f"the diagram's point {_shown(name)} must be at (x, y), not {_shown(place)}"
    distance, one, other = closest_pair(frozen_points(diagram))
    spread = max(max(along) - min(along) for along in zip(*points.values(), strict=True))
    if distance == 0:
        yield f"the diagram's points {_shown(one)} and {_shown(other)} are in the same place"
    if spread > _WIDEST_SPREAD * distance:
        yield (
            f"the diagram's points {_shown(one)} and {_shown(other)} are too close to draw; "
            f"keep them at least 1/{_WIDEST_SPREAD} of the board apart"
        )
    for name, piece in diagram.pieces.items():
        if len(piece) > 1:
            yield f"a piece is one character, but that on {_shown(name)} is {_shown(piece)}"
    yield from _unknown_cells(diagram, "pieces", diagram.pieces, points)


def _wrong_figures(diagram: Diagram) -> Iterator[str]:
    """The faults of the lines and the regions."""
    if not (diagram.lines or diagram.regions):
        return
    places = layout_of(diagram).places
    for line in diagram.lines:
        if isinstance(line, str) or not isinstance(line, Sequence) or len(line) < 2:
            yield f"each of the diagram's lines must list two cells or more, not {_shown(line)}"
        yield from _unknown_cells(diagram, "lines", line, places)
    for region in diagram.regions:
        match region:
            case (Collection() as cells, str()) if cells:
                yield from _unknown_cells(diagram, "regions", cells, places)
            case _:
                yield f"each of the diagram's regions must be (cells, mark), not {_shown(region)}"


def _slips(diagram: Diagram) -> Iterator[str]:
    """The faults that drawing passes over."""
    if isinstance(diagram.rows, str):
        yield f"the diagram's rows must be a list of strings, not {_shown(diagram.rows)}"
    if isinstance(diagram.sides, str) or len(diagram.sides) > 2:
        yield f"the diagram's sides must be two names, not {_shown(diagram.sides)}"
    if str(diagram.ground) not in GROUNDS:
        yield _unknown("ground", diagram.ground, GROUNDS)
    places = layout_of(diagram).places
    fields = {name: getattr(diagram, name) for name in _KEYED_BY_CELL} | _cells_of_moves(diagram)
    for name, cells in fields.items():
        yield from _unknown_cells(diagram, name, cells, places)


def _cells_of_moves(diagram: Diagram) -> dict[str, Iterable[object]]:
    return {
        "targets": diagram.targets.values(),
        "paths": chain.from_iterable(diagram.paths.values()),
        "clicks": chain.from_iterable(diagram.clicks.values()),
    }


def _unknown_cells(
    diagram: Diagram, field: str, cells: Iterable[object], known: Collection[object]
) -> Iterator[str]:
    for cell in cells:
        try:
            if cell in known:
                continue
        except TypeError:  # a list, say, where a tuple is needed
            pass
        if diagram.points:
            advice = suggestion(str(cell), diagram.points)
            yield f"the diagram has no point {_shown(cell)}, which is in its {field}; {advice}"
        else:
            advice = "a cell is (row, column)"
            yield f"the diagram has no cell {_shown(cell)}, which is in its {field}; {advice}"


def _lacks(values: Any, kind: type | UnionType) -> bool:
    """Whether a list or a dict holds anything of another kind."""
    if isinstance(values, dict):
        values = values.values()
    elif not isinstance(values, list | tuple) and isinstance(values, Mapping):
        return False  # it may work out each value only when it is asked for
    return not all(issubclass(found, kind) for found in set(map(type, values)))


def _is_place(place: Any) -> bool:
    if not (isinstance(place, tuple | Collection) and len(place) == 2):
        return False
    # The comparison is false for NaN and the infinities too.
    return not _lacks(tuple(place), int | float | Real) and all(abs(at) < _FURTHEST for at in place)


def _unknown(what: str, word: object, known: Iterable[str]) -> str:
    return f"a diagram has no {what} {_shown(word)}; {suggestion(str(word), known)}"


def _shown(value: object) -> str:
    return one_line(repr(value), 80)
