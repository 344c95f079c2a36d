"""Finding the fields in some boards' data, and which kind each is."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np

from plyground.core.board import Board
from plyground.encoding import limits
from plyground.encoding.facts import DICTS, attributes_of, name_of, value_at
from plyground.encoding.names import Kind, Path

_DEEPEST_PATH = 6
_FEW = 13  # enough for a cell that is empty, or has one of six kinds of piece of either side
_MOST_NAMES = 400
_LONGEST_NAME = 4
_LONGEST_PIECE = 2
_MOST_WORDS = 12
LARGEST_AMOUNT = 200
"""A larger whole number is taken for a set of bits."""


def fields_in(
    values: Sequence[Any], path: Path = (), copies: int = 1
) -> Iterator[tuple[Path, Kind]]:
    """The fields at or below a path, at which some boards' data has these values.

    `copies` is how many such values each board has, as in a list of lists.
    """
    values = [each.tolist() if isinstance(each, np.ndarray) else each for each in values]
    is_in_a_list = len(path) > 1 and isinstance(path[-1], int)
    if not is_in_a_list and _is_constant(values):  # a grid needs even the cells that never changed
        return
    present = [value for value in values if value is not None]
    if values[0] is None and present and isinstance(present[0], Board):  # it is the one before
        return
    if not present or (is_in_a_list and _is_a_cell(values, present, path)):
        yield path, "choice"
    elif steps := _steps_into(present, path):
        if isinstance(present[0], Sequence):
            copies *= len(steps)
            limits.LISTED_VALUES.check(copies)
        for step in steps:
            below = [value_at(value, (step,)) for value in values]
            yield from fields_in(below, (*path, step), copies)
    elif kind := _kind_of(present, path):
        yield path, kind


def _is_constant(values: Sequence[Any]) -> bool:
    with suppress(ValueError):  # numpy's arrays do not say whether they are equal
        return all(value is values[0] or value == values[0] for value in values)
    return False


def _is_a_cell(values: Sequence[Any], present: Sequence[Any], path: Path) -> bool:
    """Whether this item of a list has only a few values, of the sort that stand for pieces."""
    if isinstance(present[0], str):
        is_in_a_grid = isinstance(path[-2], int) and isinstance(path[0], str) and len(path) > 2
        is_small = is_in_a_grid or max(len(str(each)) for each in present) <= _LONGEST_PIECE
        return is_small and path[:-1] != ("rows",) and _are_few(present)
    is_a_row = isinstance(present[0], Collection) and len(present) == len(values)
    return not is_a_row and _are_few(present)


def _are_few(values: Sequence[Any], most: int = _FEW) -> bool:
    names = set()
    for value in values:
        names.add(name_of(value))
        if len(names) > most:
            return False
    return True


def _steps_into(values: Sequence[Any], path: Path) -> Sequence[str | int]:
    """The keys, indices or attributes that lead on from these values. A leaf has none."""
    first = values[0]
    if len(path) == _DEEPEST_PATH:
        return []
    if all(type(value) in DICTS for value in values):
        keys = set().union(*values)
        usual = set(first).intersection(*values)
        # Where most keys come and go, as cells that hold a piece do, the items are a set.
        is_a_record = 2 * len(usual) >= len(keys) or len(keys) <= _FEW or path == ("counts",)
        are_plain = all(type(key) in (str, int) and str(key)[:2] != "__" for key in keys)
        return sorted(keys, key=repr) if is_a_record and are_plain else []
    if all(isinstance(value, str) for value in values):
        words = {len(value.split()) for value in values}
        has_words = len(words) == 1 and 1 < max(words) <= _MOST_WORDS
        return range(max(words)) if has_words and not _have_one_length(values) else []
    if all(isinstance(value, Sequence) and not isinstance(value, str) for value in values):
        return range(len(first)) if _have_one_length(values) else []
    if isinstance(first, Collection | Real) and not isinstance(first, Board):
        return []
    return attributes_of(first) if len(set(map(type, values))) == 1 else []


def _have_one_length(values: Sequence[Collection[object]]) -> bool:
    return len(set(map(len, values))) == 1


def _kind_of(values: Sequence[Any], path: Path) -> Kind | None:
    if all(isinstance(value, str) for value in values):
        if _have_one_length(values) or path[:-1] == ("rows",):
            return "text" if max(map(len, values)) > 1 or path[:-1] == ("rows",) else "choice"
        are_names = max(map(len, values)) <= _LONGEST_NAME and _are_few(values, _MOST_NAMES)
        return "choice" if are_names or _are_few(values) else "text"
    if all(isinstance(value, Collection) and not isinstance(value, str) for value in values):
        return "text" if any(map(_has_repeats, values)) else "set"
    if _are_few(values):
        return "choice"
    if all(isinstance(value, Real) for value in values):
        are_whole = all(isinstance(value, int | np.integer) for value in values)
        return "bits" if are_whole and max(map(abs, values)) > LARGEST_AMOUNT else "amount"
    return "choice" if _are_few(values, _MOST_NAMES) else None


def _has_repeats(items: Collection[object]) -> bool:
    """Whether it is a stack or a hand of pieces, of which a set would lose some."""
    return isinstance(items, Sequence) and len(set(map(name_of, items))) < len(items)
