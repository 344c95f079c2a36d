"""An evaluation that is a sum of weights, which are fitted to the engine's own games.

A position's *features* are three words. Bits 0 to 159 say where the discs are, and
hold a few counts. The bits from 160 give the phase of the game, and each phase has its own weights.

A *pattern* gives a number to some of those bits, and the sum over the bits that are set is an
index into a table of weights. For three squares the numbers might be 1, 3 and 9 for my discs and
2, 6 and 18 for yours, so that each of the 27 ways to fill the squares has a weight of its own.

Those sums are worked out beforehand for every value of each of the 20 bytes. Adding 20 vectors
then gives the indices of all the patterns at once.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from plyground_plugins.engines.jit.compiling import address_of, inlined, record
from plyground_plugins.engines.jit.intrinsics import Int, on_stack, pointer, record_reader
from plyground_plugins.engines.jit.searcher import Weights
from plyground_plugins.engines.jit.table import State
from plyground_plugins.engines.jit.vectors import load_row, store_lanes

Features: TypeAlias = tuple[Any, Any, Any]

MAX_PATTERNS = 48
PHASE_SHIFT = 32
"""Where the phase is in the third word. The counts are the bytes below it."""

_FEATURE_BYTES = 20
_FIRST_COUNT_BIT = 128

_INDEXER = np.dtype(
    [
        # For each value of each byte of the features, what it adds to each pattern's index.
        ("partial_sums", np.uint16, (_FEATURE_BYTES * 256, MAX_PATTERNS)),
        ("starts", np.int32, MAX_PATTERNS),  # of each pattern's table, among a phase's weights
        ("weight_count", np.int64),  # in one phase
    ]
)
indexer_at = record_reader(_INDEXER)
PATTERN_FIELDS = [("indexer", np.int64), ("weights", np.int64)]
"""The fields of a state that hold the addresses of a `PatternWeights`."""


class Pattern(NamedTuple):
    """A way to choose one of `size` weights. Patterns with the same `name` share their weights."""

    name: str
    size: int
    numbers: Mapping[int, int]
    """What each bit of the features adds to the index."""


def of_squares(name: str, squares: Sequence[int]) -> Pattern:
    """A weight for every way to fill some squares: each is empty, mine or yours."""
    numbers = {}
    for place, square in enumerate(squares):
        numbers[square] = 3**place
        numbers[64 + square] = 2 * 3**place
    return Pattern(name, 3 ** len(squares), numbers)


def of_counts(name: str, sizes: Mapping[int, int]) -> Pattern:
    """A weight for every combination of some counts.

    `sizes` says how many values each count can have, by its byte in the third word.
    """
    numbers = {}
    combinations = 1
    for byte, size in sizes.items():
        for bit in range((size - 1).bit_length()):
            numbers[_FIRST_COUNT_BIT + 8 * byte + bit] = combinations << bit
        combinations *= size
    return Pattern(name, combinations, numbers)


def make_indexer(patterns: Sequence[Pattern]) -> Any:
    """The record by which compiled code finds the weights that some features choose."""
    indexer = record(_INDEXER)
    numbers = np.zeros((_FEATURE_BYTES * 8, MAX_PATTERNS), np.int64)
    starts: dict[str, int] = {}
    for lane, pattern in enumerate(patterns):
        numbers[list(pattern.numbers), lane] = list(pattern.numbers.values())
        if pattern.name not in starts:
            starts[pattern.name] = int(indexer["weight_count"])
            indexer["weight_count"] += pattern.size
        indexer["starts"][lane] = starts[pattern.name]
    bits_of_each_value = np.arange(256)[:, None] >> np.arange(8) & 1
    sums = bits_of_each_value @ numbers.reshape(_FEATURE_BYTES, 8, MAX_PATTERNS)
    indexer["partial_sums"] = sums.reshape(-1, MAX_PATTERNS)
    return indexer


class PatternWeights:
    """Some patterns with their weights. Keep it alive while a search has its `addresses`.

    What is saved is the `changes` from each phase's weights to the next's, which compress better.
    """

    def __init__(self, patterns: Sequence[Pattern], phases: int, saved: Weights) -> None:
        self._indexer = make_indexer(patterns)
        self._weights = np.zeros((phases, self._indexer["weight_count"]), np.int8)
        if saved:
            np.cumsum(saved["changes"], axis=0, out=self._weights)
        self.addresses = {
            "indexer": address_of(self._indexer),
            "weights": self._weights.ctypes.data,
        }


@inlined
def find_indices(indexer: Any, features: Features, indices: Any) -> None:
    """Write each pattern's index through the pointer `indices`."""
    total = load_row(indexer.partial_sums, Int(features[0] & 255))
    for byte in range(1, _FEATURE_BYTES):
        value = Int(features[byte >> 3] >> 8 * (byte & 7) & 255)
        total = total + load_row(indexer.partial_sums, 256 * byte + value)
    store_lanes(indices, total)


@inlined
def sum_of_weights(state: State, features: Features, pattern_count: int) -> Any:
    """The fitted part of a position's score."""
    indexer = indexer_at(state.indexer)
    indices = on_stack(np.uint16, MAX_PATTERNS)
    find_indices(indexer, features, indices)
    phase = Int(features[2] >> PHASE_SHIFT)
    weights = pointer(state.weights + phase * indexer.weight_count, np.int8)
    total = 0
    for lane in range(pattern_count):
        total += weights[Int(indexer.starts[lane]) + indices[lane]]
    return total
