"""The order in which moves are tried. Alpha-beta prunes most when the best move comes first.

A move that cuts off in one position often does so in its neighbours. So the search keeps:

killers      at each ply, the last move that cut off
history      for each move, how often it cut off, less how often it was tried in vain
follow_ups   the same again for each earlier move, as a good reply to it or a good sequel
line         the slots of the moves that led here, after two places for those before the root

A move's *slot* is its index in those tables. Side 1's slots follow side 0's.
"""

from typing import Any

from plyground_plugins.engines.jit.compiling import inlined
from plyground_plugins.engines.jit.intrinsics import Word
from plyground_plugins.engines.jit.table import State

MAX_HISTORY = 4096
TRIED = -(1 << 30)
"""The rank of a move that has been searched."""
SKIPPED = TRIED - 1
"""The rank of a move that has been pruned."""

_KILLER_BONUS = 1000


@inlined
def first_slot(state: State, ply: int) -> Any:
    """Where the mover's slots start."""
    side = (state.root_side + ply) & 1
    return side * (len(state.history) // 2)


@inlined
def note_move(state: State, ply: int, slot: int) -> None:
    """Say which move is about to be searched."""
    state.line[ply + 2] = slot


@inlined
def note_null_move(state: State, ply: int) -> None:
    """The same for a null move. Its slot follows all the others."""
    state.line[ply + 2] = len(state.history)


@inlined
def learnt_rank(state: State, ply: int, move: Word, slot: int, follow_ups: int) -> Any:
    """How well a move has done elsewhere."""
    rank = state.history[Word(slot)]
    for back in range(follow_ups):
        rank += state.follow_ups[Word(state.line[ply + 1 - back]), Word(slot)]
    if move == state.killers[ply]:
        rank += _KILLER_BONUS
    return rank


@inlined
def add_history(state: State, ply: int, slot: int, bonus: int, follow_ups: int) -> None:
    """Reward a move or, with a bonus below 0, punish it."""
    state.history[slot] = _nudged(state.history[slot], bonus)
    for back in range(follow_ups):
        earlier = state.line[ply + 1 - back]
        state.follow_ups[earlier, slot] = _nudged(state.follow_ups[earlier, slot], bonus)


@inlined
def _nudged(history: int, bonus: int) -> int:
    """A history score moves towards its limit, by less the nearer it is."""
    return history + bonus - history * abs(bonus) // MAX_HISTORY


@inlined
def start_search(state: State) -> None:
    """What earlier searches learnt is kept for as long as their table is."""
    note_null_move(state, -2)
    note_null_move(state, -1)
    for ply in range(len(state.killers)):
        state.killers[ply] = 0
    if not state.has_new_table:
        return
    for slot in range(len(state.history)):
        state.history[slot] = 0
    for earlier in range(len(state.follow_ups)):
        for slot in range(len(state.history)):
            state.follow_ups[earlier, slot] = 0
