"""What a game gives the search, and the record in which one thread keeps its work."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from plyground_plugins.engines.jit.intrinsics import Word
from plyground_plugins.engines.jit.searcher import MAX_PLY, SEARCH_FIELDS
from plyground_plugins.engines.jit.table import State

Position: TypeAlias = tuple[Any, Any, Any]
"""Three words: the mover's pieces, the opponent's, and whatever else the game needs."""

INFINITE = 32_000
NO_SCORE = INFINITE + 1
PROOF = 64
"""The depth `PROOF + n` asks for n plies that reach the end of the game, with nothing pruned."""
FINISHED = 127
"""The depth that follows the last one worth searching."""

MAX_MOVES = 128
"""The length of a list of moves. A game must never write more."""
MAX_PAST = 80
"""The most positions before the root that could be repeated."""
HISTORY_SLOTS = 256


class CompiledGame(NamedTuple):
    """The compiled functions that make the search a game's own. Every move changes the mover."""

    list_moves: Callable[[Position, Any], int]
    """Write the moves, a word each, through a pointer, and count them. With none, it is over."""
    play: Callable[[Position, Word], Position]
    key_of: Callable[[Position], Word]
    """The position's key in the transposition table."""
    final_score: Callable[[Position, int], int]
    """The score of a position with no moves, at a ply."""
    leaf_score: Callable[[State, Position, int, int, int, int], int]
    """Given depth, ply, alpha and beta: the score if the search ends here, or else `NO_SCORE`."""
    evaluate: Callable[[State, Position], int]
    depth_cost: Callable[[Word, int], int]
    """The depth that a move uses up, given how many moves there were. An extension costs 0."""
    history_slot: Callable[[Word], int]
    """A move's index in the history table."""
    order_bonus: Callable[[State, Position, Word, int], int]
    """What to add to a move's history at a depth. The move with the highest sum is tried first."""
    reduction: Callable[[Position, int, int, bool], int]
    """The late move reduction, given the depth, the moves tried and whether this is a PV node."""
    probcut: Callable[[Position, int], tuple[int, int]]
    """A lesser depth, and a margin by which its score seldom misses. No margin means no test."""
    next_depth: Callable[[Position, int, int], int]
    """Given a depth and its score: the depth to search next, or `FINISHED`."""
    aspiration_window: int
    """How far the score usually moves from one depth to the next."""


STATE = np.dtype(
    [
        *SEARCH_FIELDS,
        ("indexer", np.int64),  # the addresses of the evaluation's tables; see `patterns`
        ("weights", np.int64),
        ("root", np.uint64, 3),
        ("root_move", np.int64),  # the best so far, as an index into the root's list of moves
        ("past", np.int64),  # how many of `keys` come before the root
        ("keys", np.uint64, MAX_PAST + MAX_PLY + 1),  # of the game, and then of the current line
        ("history", np.int32, 2 * HISTORY_SLOTS),  # for each side, how often a move cut off
        ("killers", np.uint64, MAX_PLY + 1),  # at each ply, the last move that cut off
    ],
    align=True,
)
