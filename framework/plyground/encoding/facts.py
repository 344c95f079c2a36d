"""What a board says of itself, as facts that are each true or false.

A board's data is a tree of dicts, lists and objects. A *field* is one of its leaves, and a *fact*
is one thing that can hold there. In the view `{"rows": ["X.", ".O"], "hand": 3}`, the field
`rows[0]` has the facts `0:X` and `1:.`, and the field `hand` has the fact `3`.

| Kind of field | Value          | Facts that hold         |
|---------------|----------------|-------------------------|
| choice        | `"white"`      | `white`                 |
| text          | `"X."`         | `0:X` and `1:.`         |
| set           | `{"a1", "c3"}` | `a1` and `c3`           |
| amount        | `2`            | `>=1` and `>=2`         |
| bits          | `0b101`        | `0` and `2`             |

Stored models name their fields and facts, so what these mean must never change.
"""

from bisect import bisect_right
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cached_property, lru_cache
from inspect import ismemberdescriptor
from itertools import accumulate, repeat
from math import isfinite
from numbers import Integral, Real
from types import MappingProxyType
from typing import Any

import numpy as np

from plyground.core.board import Board
from plyground.core.diagram import Cell
from plyground.drawing.grid import Piece, grid_of
from plyground.encoding.names import Kind, Path, Source

DICTS = frozenset({dict, defaultdict, Counter, OrderedDict, MappingProxyType})
"""A path leads into these. Testing for any `Mapping` would slow a search."""
_STEPS_OF_EVALUATION = 30
_DEEPEST_NAME = 4
_REMEMBERED_VALUES = 4096  # for each field
_PLAIN = (str, int, type(None), Enum)
_NUMBERS: tuple[type, ...] = (int, Real)


def read(board: Board, source: Source) -> Any:
    """One source of a board's data."""
    if source == "key":
        return board.key()
    if source == "view":
        return dict(board.view())
    if source == "evaluation":
        guess = board.evaluate()
        return round(_STEPS_OF_EVALUATION * guess) if isfinite(guess) else 0
    if source == "board":
        return board
    grid = grid_of(board)
    pieces = grid.pieces if grid else {}
    return {
        "pieces": {piece_fact(cell, piece) for cell, piece in pieces.items()},
        "glyphs": {piece_fact(cell, piece, has_glyph=True) for cell, piece in pieces.items()},
        "counts": {str(cell): piece.number for cell, piece in pieces.items() if piece.number},
    }


def piece_fact(cell: Cell, piece: Piece, *, has_glyph: bool = False) -> str:
    """The fact that a piece stands on one of a diagram's cells."""
    fact = f"{cell}:{piece.character}:{piece.owner}"
    return f"{fact}:{piece.glyph}" if has_glyph else fact


def value_at(data: Any, path: Path) -> Any:
    """A field's value, or None if this board's data has no such leaf."""
    try:
        for step in path:
            if type(step) is str:
                data = data[step] if type(data) in DICTS else getattr(data, step)
            elif type(data) is str:
                word = data.split()[int(step)]  # as of a FEN
                data = int(word) if word.isdecimal() else word
            else:
                data = data[step]
    except (LookupError, TypeError, AttributeError, ValueError):
        return None
    return data


def attributes_of(value: object) -> list[str]:
    """The names of an object's own data, without what it only remembers."""
    kind = type(value)
    if is_dataclass(kind):
        return [field.name for field in fields(kind) if field.compare]
    if isinstance(value, Enum | type):
        return []
    names = set(getattr(value, "__dict__", ()))
    for base in kind.__mro__:
        if "__slots__" in vars(base):
            names.update(name for name, slot in vars(base).items() if ismemberdescriptor(slot))
    return sorted(
        name for name in names if not isinstance(getattr(kind, name, None), cached_property)
    )


def name_of(value: Any, depth: int = 0) -> str:
    """Like `str`, but the same in every process, and the same for values that are equal."""
    if type(value) in (str, int) or value is None:
        return str(value)
    if type(value) is tuple and depth < _DEEPEST_NAME:  # a short cut, for sets of cells
        return f"({','.join([name_of(item, depth + 1) for item in value])})"
    if isinstance(value, np.ndarray | np.generic):
        return name_of(value.tolist(), depth)
    if isinstance(value, Enum):
        return name_of(value.value, depth) if isinstance(value, str | int) else str(value.name)
    if isinstance(value, Real):
        return str(int(float(value))) if float(value).is_integer() else str(value)
    if isinstance(value, str):
        return str(value)
    if depth == _DEEPEST_NAME:
        return "..."
    if isinstance(value, Collection):
        names = [name_of(item, depth + 1) for item in _items_of(value)]
        if not isinstance(value, Sequence):
            names.sort()
    else:
        names = [name_of(getattr(value, name, None), depth + 1) for name in attributes_of(value)]
    kind = "" if isinstance(value, Collection) else type(value).__name__
    return f"{kind}({','.join(names)})"


def facts_of(kind: Kind, value: Any) -> Iterable[str]:
    """The facts that hold of a choice, a text or a set. Any sequence can be a text."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if kind == "choice" or not isinstance(value, Collection):
        return [name_of(value)]
    if kind == "set":
        return map(name_of, _items_of(value))
    return [f"{index}:{name_of(item)}" for index, item in enumerate(value)]


def _items_of(values: Collection[object]) -> Iterable[object]:
    return values.items() if isinstance(values, Mapping) else values


def bit_numbers(kind: Kind, facts: Iterable[str]) -> dict[str, int]:
    """A bit for each of a field's facts. A field that is bits already keeps them as they are."""
    if kind == "bits":
        return {fact: int(fact) for fact in facts}
    return {fact: number for number, fact in enumerate(facts)}


def bit_maker(kind: Kind, bits: Mapping[str, int]) -> Callable[[Any], int]:
    """A function of a field's value. Its result has the bit of each of these facts that holds.

    It takes any value at all, since a game may come to one that no random game did.
    """
    masks = {fact: 1 << bit for fact, bit in bits.items()}
    if kind == "bits":
        known = sum(masks.values())
        return lambda value: (value if type(value) is int else _as_int(value)) & known

    def bits_of(value: object) -> int:
        return sum(set(map(masks.get, facts_of(kind, value), repeat(0))))

    maker = _amount_maker(masks) if kind == "amount" else bits_of
    remembered = lru_cache(_REMEMBERED_VALUES)(maker)  # the same rows come up again and again
    return lambda value: remembered(value) if isinstance(value, _PLAIN) else maker(value)


def _as_int(value: object) -> int:
    return int(value) if isinstance(value, Integral) else 0


def _amount_maker(masks: Mapping[str, int]) -> Callable[[Any], int]:
    """Near amounts share most of their facts, as they share most of a thermometer's marks."""
    scales = []
    for sign, relation in ((1, ">="), (-1, "<=")):
        steps = {sign * float(fact[2:]): masks[fact] for fact in masks if fact[:2] == relation}
        levels = sorted(steps)
        scales.append((sign, levels, [0, *accumulate(steps[level] for level in levels)]))

    def bits_of(value: Any) -> int:
        if isinstance(value, np.generic):
            value = value.item()
        if not isinstance(value, _NUMBERS):
            return 0
        amount: Any = value
        return sum(held[bisect_right(levels, sign * amount)] for sign, levels, held in scales)

    return bits_of
