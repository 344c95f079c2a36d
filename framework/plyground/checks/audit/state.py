"""Noticing that a player's data has changed since it was first seen."""

import enum
import functools
import gc
import operator
import re
import types
from array import array
from collections import defaultdict, deque
from collections.abc import Callable, Container
from typing import Any, TypeAlias

from plyground.core.board import Board, Outcome

Read: TypeAlias = Callable[[], list[object]]
"""Gives the values that some variable, object or container holds now."""

ATOMS = {
    *(type(None), type(...), type(NotImplemented), bool, int, float, complex, str, bytes),
    *(range, object, re.Pattern),
}
"""The types whose values hold nothing, and cannot change."""
SEQUENCES = (tuple, list, deque, bytearray, array)
MAPPINGS = (dict, types.MappingProxyType)
CachedFunction: Any = type(functools.cache(print))
MISSING = object()

MAX_VALUES = 200_000
"""The data is compared after every move, on the player's own clock, so there must not be much."""
_COST_OF_A_READ = 20  # in values


class State:
    """The data that a player can reach, as it was when each part was added."""

    def __init__(self) -> None:
        self.caches: list[_Cache] = []
        self.size = 0
        self._parts: list[tuple[str, Read, list[object]]] = []

    def add(self, name: str, read: Read) -> list[object]:
        """Keep an eye on what `read` gives, which is returned. `name` is for a message."""
        values = read()
        self.size += _COST_OF_A_READ + len(values)
        self._parts.append((name, read, values))
        return values

    def add_cache(self, name: str, function: Any) -> None:
        """Keep an eye on what a function under `functools.cache` remembers."""
        self.caches.append(_Cache(name, function))

    def change(self, reached: Container[int]) -> str | None:
        """What is no longer as it was, or None. `reached` has the ids of the player's objects."""
        for name, read, before in self._parts:
            if not _are_same(read(), before):
                return f"state that changes as it plays ({name})"
        for cache in self.caches:
            if not cache.holds_only_values(reached):
                return f"a cache of things that can change ({cache.name})"
        return None


class _Cache:
    """A `functools.cache` of a pure function changes no answer, if what it holds cannot change."""

    def __init__(self, name: str, function: Any) -> None:
        self.name = name
        self._function = function
        self._misses = -1
        self._checked: dict[int, object] = {}

    def holds_only_values(self, reached: Container[int]) -> bool:
        misses = self._function.cache_info().misses
        if misses == self._misses:  # nothing has been added
            return True
        self._misses = misses
        # A cache shows its entries to the garbage collector alone.
        for held in gc.get_referents(self._function):
            if held is vars(self._function) or callable(held):
                continue
            entries = [*held, *held.values()] if type(held) is dict else [held]
            for entry in entries:
                if id(entry) not in self._checked and not _is_value(entry, reached):
                    return False
                self._checked[id(entry)] = entry
        return True


def _is_value(thing: object, reached: Container[int]) -> bool:
    """Whether it cannot change unseen, and is equal only to what it cannot be told from."""
    kind = type(thing)
    if kind in ATOMS or isinstance(thing, Board | Outcome | enum.Enum | type):
        return True
    if isinstance(thing, tuple) and kind.__eq__ is tuple.__eq__:
        return all(_is_value(part, reached) for part in thing)
    if kind.__name__ == "_lru_list_elem":  # a bounded cache's link; its result is listed beside it
        return True
    return id(thing) in reached and kind.__eq__ is object.__eq__


def _are_same(now: list[object], before: list[object]) -> bool:
    if len(now) != len(before):
        return False
    # The first test is much the quicker, and nearly always enough.
    return all(map(operator.is_, now, before)) or all(map(_is_same, now, before))


def _is_same(now: object, before: object) -> bool:
    if now is before:
        return True
    return type(now) is type(before) and type(now) in ATOMS and now == before


def contents_of(value: Any) -> list[object]:
    """An object's items in their order, and its attributes."""
    held: list[object] = []
    if isinstance(value, SEQUENCES):
        held += value
    elif isinstance(value, MAPPINGS):
        held += [*value.keys(), *value.values()]
    if isinstance(value, defaultdict):
        held.append(value.default_factory)
    for name, attribute in getattr(value, "__dict__", {}).items():
        held += [name, attribute]
    for kind in type(value).__mro__:
        if "__slots__" in vars(kind):
            for name, member in vars(kind).items():
                if type(member) is types.MemberDescriptorType:
                    held.append(getattr(value, name, MISSING))
    return held
