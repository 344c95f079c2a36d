"""All that one thread's search reads and writes, and the scale of its scores."""

import numpy as np

from plyground_plugins.engines.gomoku.grid import SQUARES
from plyground_plugins.engines.gomoku.position import POSITION_FIELDS
from plyground_plugins.engines.jit.searcher import MAX_PLY, SEARCH_FIELDS

ONE_PLY = 64
"""Depths are counted in parts of a ply, so that a move can cost more than one or less."""

LIKELY = 4000
"""The score of a win against every defence that was tried, where some were pruned.

A guess is always less, and a proof is beyond `DECISIVE`.
"""

SETTINGS = {
    # The depth that a move costs, if it is not `ONE_PLY`:
    "four_cost": 28,
    "defence_cost": 16,
    "no_hash_move_cost": 8,  # more for every move, on a board that the table does not know
    # The late move reduction:
    "reduction_base": -12,
    "reduction_per_policy": 35,  # for each `POINTS` by which its policy is below the highest
    "defence_reduction_per_policy": 58,
    "reduction_per_doubling": 98,  # of the number of moves tried
    "pv_reduction_relief": 64,
    # A move is pruned if its reduced depth is this far below zero:
    "pruning_margin": 74,
    "defence_pruning_margin": 83,
    "losing_pruning_margin": 147,  # more, while every move tried has lost
    # A board is not searched if its guess is this far above the window (reverse futility):
    "futility_margin": 24,
    "futility_per_ply": 63,
    "futility_defending": 358,
    # Nor if it is this far below (razoring):
    "razoring_margin": 137,
    "razoring_per_ply": 209,
    # What is added to the policy of a move that was the best on other boards:
    "killer_bonus": 213,
    "history_weight": 849,
    "aspiration_window": 104,
}
"""Only strength depends on these, and never a proof. training/gomoku.py tunes them."""

STATE = np.dtype(
    [
        *POSITION_FIELDS,
        # Each ply's list of moves.
        ("moves", np.int32, (MAX_PLY + 1, SQUARES)),  # a move's policy, above its `SQUARE_BITS`
        ("is_listed", np.uint8, MAX_PLY + 1),  # a record of Numba's can have no array of booleans
        ("move_count", np.int32, MAX_PLY + 1),
        ("moves_left", np.int32, MAX_PLY + 1),
        ("top_policy", np.int32, MAX_PLY + 1),
        ("best_moves", np.uint16, MAX_PLY + 2),  # by ply; the best so far
        ("killers", np.uint16, MAX_PLY + 2),  # by ply; the last move that cut off
        ("history", np.int16, (2, SQUARES)),  # by side; how often a move has lately cut off
        ("settings", np.dtype([(name, np.int64) for name in SETTINGS])),
        ("root_move", np.int64),
        ("horizon", np.int64),  # a five that takes more plies than this does not count
        ("is_proving", np.bool_),  # see `search`
        *SEARCH_FIELDS,
    ],
    align=True,
)
