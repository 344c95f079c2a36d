"""The transposition table: what earlier searches found, shared by all threads.

An entry is two words. The second is laid out like this, and the first is the position's key XOR
the second, so an entry that two threads wrote at once matches no key and is ignored.

    43   36 35    28 27    18   17      16    15             0
    | age  | depth  |  move  | upper | lower | score + 32768 |

A bucket has two entries. The first keeps the deepest recent search, and the second takes the rest.
The compiled functions find the table through the `table`, `table_mask` and `age` of a state.
"""

import itertools
from typing import Any, Self, TypeAlias

from plyground_plugins.engines.jit.compiling import inlined, table_memory
from plyground_plugins.engines.jit.intrinsics import Int, Word, atomic_load, atomic_store

State: TypeAlias = Any
"""The record in which one thread of a search keeps its work."""

WIN = 30_000
"""A win n plies from the root scores `WIN - n`, so a shorter mate distance scores more."""
DECISIVE = 29_000
"""A score beyond this, either way, is a proven win or loss. No guess is so large."""

LOWER, UPPER = 1 << 16, 1 << 17
"""Which kind of bound an entry's score is."""
EXACT = LOWER | UPPER
NO_MOVE = 1023

_WORD, _ENTRY, _BUCKET = 8, 16, 32  # bytes
_MOVE_SHIFT, _DEPTH_SHIFT, _AGE_SHIFT = 18, 28, 36
_SCORE_BIAS = 32768
_MISSING = NO_MOVE << _MOVE_SHIFT
_MULTIPLIERS = Word(0x9E3779B97F4A7C15), Word(0xD1B54A32D192ED03), Word(0xAEF17502108EF2D9)


class Table:
    """An empty table of `2**bits` buckets. A state has only its address, so keep it alive."""

    def __init__(self, bits: int) -> None:
        self._bits = bits
        self._memory = table_memory(_BUCKET << bits)
        self._address = self._memory.ctypes.data
        self._ages = itertools.count()

    @classmethod
    def within(cls, megabytes: int) -> Self:
        """The largest table that fits."""
        return cls((megabytes * 2**20 // _BUCKET).bit_length() - 1)

    def clear(self) -> None:
        """Forget every entry."""
        self._memory.fill(0)
        self._ages = itertools.count()

    def start_search(self, states: list[State]) -> None:
        """Point the threads of a new search at the table, with an age of their own."""
        age = next(self._ages)
        for state in states:
            state["has_new_table"] = age == 0 or state["table"] != self._address
            state["table"] = self._address
            state["table_mask"] = 2**self._bits - 1
            state["age"] = age


@inlined
def hash_words(first: Word, second: Word, third: Word) -> Word:
    """A key, each bit of which depends on all three words."""
    key = (first ^ first >> 31) * _MULTIPLIERS[0]
    key = (key ^ key >> 29) + (second ^ second >> 31) * _MULTIPLIERS[1]
    key = (key ^ key >> 32 ^ third) * _MULTIPLIERS[2]
    return key ^ key >> 32


@inlined
def bucket_of(state: State, key: Word) -> Any:
    """The address at which a position's entry would be."""
    return state.table + Int(key & state.table_mask) * _BUCKET


@inlined
def probe(state: State, key: Word) -> Any:
    """A position's entry. If it has none, the result has `NO_MOVE` and is neither kind of bound."""
    bucket = bucket_of(state, key)
    first = atomic_load(bucket + _WORD)
    second = atomic_load(bucket + _ENTRY + _WORD)
    if atomic_load(bucket) ^ first == key:
        return Int(first)
    if atomic_load(bucket + _ENTRY) ^ second == key:
        return Int(second)
    return _MISSING


@inlined
def is_hit(entry: int) -> bool:
    """Whether `probe` found the position."""
    return entry & (LOWER | UPPER) != 0


@inlined
def move_of(entry: int) -> int:
    """The hash move: the best that the entry's search found, as that search numbers its moves."""
    return entry >> _MOVE_SHIFT & 1023


@inlined
def depth_of(entry: int) -> int:
    """The depth of the search that made the entry."""
    return entry >> _DEPTH_SHIFT & 255


@inlined
def score_of(entry: int, ply: int) -> int:
    """The entry's score, for a position that is `ply` plies from the root."""
    return _add_mate_distance((entry & 0xFFFF) - _SCORE_BIAS, ply)


@inlined
def store(state: State, key: Word, ply: int, depth: int, move: int, score: int, bound: int) -> None:
    """Keep a search's result, unless this search has already kept a much deeper one."""
    address = bucket_of(state, key)
    age = state.age & 255
    old = atomic_load(address + _WORD)
    if Int(old) >> _AGE_SHIFT == age and depth_of(Int(old)) > depth:
        if atomic_load(address) ^ old != key:
            address += _ENTRY
        elif depth_of(Int(old)) > depth + 2:
            return
    entry = age << _AGE_SHIFT | depth << _DEPTH_SHIFT | move << _MOVE_SHIFT | bound
    entry |= _add_mate_distance(score, -ply) + _SCORE_BIAS
    atomic_store(address, key ^ Word(entry))
    atomic_store(address + _WORD, Word(entry))


@inlined
def _add_mate_distance(score: int, plies: int) -> int:
    """The table counts the plies to a win from the position, and a search from its root."""
    if score > DECISIVE:
        return score - plies
    if score < -DECISIVE:
        return score + plies
    return score
