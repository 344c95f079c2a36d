"""A small neural network that scores a board (its *value*) and ranks its moves (its *policy*).

Each pair of views has an *embedding*, which is a row of numbers. An empty square's *accumulator* is
the sum of its four lines' embeddings, and its *features* are that with zero in place of what is
negative. The board's *totals* are the sum of the features of all its empty squares. A stone changes
at most 33 squares, so all of these are updated move by move, as in the NNUE of chess engines.

The totals feed `HIDDEN` neurons. Those give the value, and also a *policy vector*: a move's policy
is that vector's dot product with its square's features, plus a bonus for being near the last two
moves. A row has a half for each side, and the mover's comes first.
"""

from pathlib import Path
from typing import Any

import numpy as np

from plyground_plugins.engines.gomoku.grid import COLUMN_SPACING
from plyground_plugins.engines.gomoku.patterns import pattern_tables
from plyground_plugins.engines.jit.compiling import record
from plyground_plugins.engines.jit.searcher import Weights

WEIGHTS = Path(__file__).with_name("weights.npz")
FEATURES, HIDDEN = 64, 16
POOLING = 1 / 8  # the totals are multiplied by this on their way to the neurons
MAX_ACTIVATION, MAX_POLICY_WEIGHT = 15.9, 3.9  # so that 16 bits hold them
MAX_DISTANCE = 6  # to the proximity bonus, all greater distances are the same as this
POINTS = 256
"""A score is this many times the logarithm of the odds of winning. A policy has the same scale."""
NO_OFFSET = 32 * COLUMN_SPACING
"""The middle of `proximity`, which is indexed by this plus the difference of two coordinates."""

NETWORK = np.dtype(
    [
        # These are fixed point numbers, with this many bits after the point:
        ("embeddings", np.int16, (len(pattern_tables().pairs), FEATURES)),  # 7
        ("hidden_weights", np.int16, (2 * HIDDEN, FEATURES)),  # 11; for side 0 to move, then side 1
        ("policy_weights", np.int16, (2 * HIDDEN, FEATURES)),  # 13
        ("policy_biases", np.int16, (2, FEATURES)),  # 9
        ("hidden_biases", np.int32, HIDDEN),  # 18
        ("value_weights", np.int32, HIDDEN),  # 8
        ("value_bias", np.int64),  # 19
        ("proximity", np.int16, (2, 2 * NO_OFFSET)),  # 8; to the last move, and to the one before
        ("pattern_entries", np.uint32, 1 << 16),
    ]
)


def embeddings_of(views: Any) -> Any:
    """Each pair's embedding, from a row for each view. Side 1's rows have their halves swapped."""
    first, second = pattern_tables().pairs.T
    return views[first] + _swap_halves(views)[second]


def make_network(weights: Weights) -> Any:
    """The `NETWORK` record: the weights as whole numbers, laid out for the search."""
    weights = {name: each.astype(np.float32) for name, each in weights.items()}  # from 16 bits
    return record(
        NETWORK,
        embeddings=_fixed_point(embeddings_of(weights["views"]), 7),
        hidden_weights=_fixed_point(_for_each_side(weights["hidden_weights"] * POOLING), 11),
        policy_weights=_fixed_point(_for_each_side(weights["policy_weights"]), 13),
        policy_biases=_fixed_point(_for_each_side(weights["policy_biases"]), 9),
        hidden_biases=_fixed_point(weights["hidden_biases"], 18),
        value_weights=_fixed_point(weights["value_weights"], 8),
        value_bias=_fixed_point(weights["value_bias"][0], 19),
        proximity=_fixed_point(_by_offset(weights["proximity"]), 8),
        pattern_entries=pattern_tables().entries,
    )


def _by_offset(proximity: Any) -> Any:
    """The bonuses by the difference of two coordinates, given them by the two distances."""
    offsets = np.arange(2 * NO_OFFSET) - NO_OFFSET
    columns = (offsets + COLUMN_SPACING // 2) // COLUMN_SPACING
    rows = offsets - columns * COLUMN_SPACING
    distances = np.minimum(np.abs([columns, rows]), MAX_DISTANCE)
    return proximity[:, distances.max(axis=0), distances.min(axis=0)]


def _fixed_point(numbers: Any, bits: int) -> Any:
    return np.rint(numbers * 2**bits).astype(np.int64)


def _swap_halves(rows: Any) -> Any:
    return np.roll(rows, FEATURES // 2, axis=-1)


def _for_each_side(rows: Any) -> Any:
    return np.vstack([rows, _swap_halves(rows)])
