"""The record in which one thread of the search keeps its work, and the positions it has passed."""

import numpy as np

from plyground_plugins.engines.alphabeta.game import CompiledGame
from plyground_plugins.engines.jit.compiling import inlined
from plyground_plugins.engines.jit.intrinsics import Word
from plyground_plugins.engines.jit.searcher import MAX_PLY, SEARCH_FIELDS
from plyground_plugins.engines.jit.table import State

MAX_PAST = 100
"""The most positions before the root that could be repeated."""


def layout_of(game: CompiledGame) -> np.dtype[np.void]:
    """A game's own fields come first, where they are aligned for vectors."""
    slots = 2 * game.history_slots  # each side has its own
    fields = [
        *game.fields,
        *SEARCH_FIELDS,
        ("usual_seconds", np.float64),  # 0, unless a clear move need not wait for the deadline
        ("salt", np.uint64),  # is mixed into the table's keys, as `Root` explains
        ("root_side", np.int64),
        ("root_move", np.int64),  # the best so far, as an index into the root's list of moves
        ("verified_ply", np.int64),  # where a null move is being verified, and so is not tried
        ("past", np.int64),  # how many of `keys` come before the root
        ("keys", np.uint64, MAX_PAST + MAX_PLY + 1),  # of the game, and then of the current line
        # What `ordering` learns from cut-offs.
        ("killers", np.uint64, MAX_PLY + 1),
        ("history", np.int16, slots),
        ("follow_ups", np.int16, (slots + 1, slots)),
        ("line", np.int64, MAX_PLY + 3),
    ]
    return np.dtype(fields, align=True)


@inlined
def is_repetition(state: State, key: Word, ply: int, reversible_plies: int) -> bool:
    """Note a position's key, and say whether this is its third occurrence.

    Within the search a second will do, as the same moves could be made again.
    """
    here = state.past + ply
    state.keys[here] = key
    occurrences = 1
    for back in range(4, min(reversible_plies, here) + 1, 2):
        if state.keys[here - back] == key:
            occurrences += 2 if back < ply else 1
    return occurrences >= 3
