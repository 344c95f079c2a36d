"""What the shared search needs to know about checkers. `CompiledGame` explains each function.

The search knows both draws. It is given the positions since the last capture or move of a man, so
a losing side seeks a third repetition, and a winning side avoids that and the fortieth quiet move.
It scores a draw as 0, and never proves one. Under `PLAY_ON` the board keeps no past, and the
fortieth move does not count.
"""

from typing import Any

import numpy as np

from plyground_plugins.engines.alphabeta.game import (
    FINISHED,
    NO_SCORE,
    PROOF,
    CompiledGame,
    Position,
)
from plyground_plugins.engines.alphabeta.network import network_fields
from plyground_plugins.engines.alphabeta.state import is_repetition
from plyground_plugins.engines.checkers.bitboards import (
    END_SHIFT,
    MAX_MOVES,
    PLAY_ON,
    QUIET_SHIFT,
    SQUARES,
    START_SHIFT,
    above,
    below,
    jumpers,
    list_moves,
    packed,
    play,
)
from plyground_plugins.engines.checkers.evaluation import WIDTH, evaluate
from plyground_plugins.engines.jit.compiling import inlined
from plyground_plugins.engines.jit.intrinsics import Int, Word
from plyground_plugins.engines.jit.table import WIN, State, hash_words

DRAW_PLIES = 80
"""The game is drawn after this many plies with no capture and no man moved."""
_NEAR_DRAW_PLIES = 56  # from here on, the plies that are left matter too much for a key to omit


@inlined
def repetition_key(position: Position) -> Word:
    """Both sides' kings. Between positions that could be a repetition, no man has moved."""
    mine, theirs, rest = position
    return packed(mine & rest) | packed(theirs & rest) << 32


@inlined
def _root_of(state: State) -> Position:
    return state.root[0], state.root[1], state.root[2]


@inlined
def _key_of(position: Position) -> Word:
    mine, theirs, rest = position
    if rest >> QUIET_SHIFT < _NEAR_DRAW_PLIES:
        rest &= SQUARES | PLAY_ON
    return hash_words(mine, theirs, rest)


@inlined
def _final_score(position: Position, ply: int) -> int:
    return ply - WIN


@inlined
def must_capture(position: Position) -> Any:
    """Whether the mover has a capture, which is then forced."""
    mine, theirs, rest = position
    return jumpers(mine, mine & rest, theirs, SQUARES ^ mine ^ theirs) != 0


@inlined
def _leaf_score(
    state: State, position: Position, depth: int, ply: int, alpha: int, beta: int
) -> Any:
    """The ends of the game are tested in the plain board's order."""
    mine, theirs, rest = position
    can_capture = must_capture(position)
    empty = SQUARES ^ mine ^ theirs
    steps = (below(mine) | above(mine & rest)) & empty
    if not can_capture and not steps:
        return _final_score(position, ply)
    if rest & SQUARES:  # only kings can draw
        if is_repetition(state, repetition_key(position), ply, Int(rest >> QUIET_SHIFT)):
            return 0
        if rest >> QUIET_SHIFT >= DRAW_PLIES and not rest & PLAY_ON:
            return 0
    if depth > 0 or can_capture:  # quiescence: the search goes on until the captures are over
        return NO_SCORE
    return evaluate(state, position)


@inlined
def _depth_cost(move: Word, count: int) -> int:
    """A capture with no alternative is free, so that exchanges are seen through."""
    return 0 if count == 1 and move & SQUARES else 1


@inlined
def _history_slot(move: Word) -> Any:
    """There are four slots for each first square, one for each direction."""
    start = Int(move >> START_SHIFT & 63)
    end = Int(move >> END_SHIFT)
    direction = (end - start) & 1
    if end < start:
        direction += 2
    return 4 * start + direction


@inlined
def _reduction(
    state: State, position: Position, move: Word, rank: int, depth: int, tried: int, is_pv: bool
) -> int:
    unreduced_moves = 4 if is_pv else 2
    if depth < 3 or tried < unreduced_moves or must_capture(position):
        return 0
    return 2 if tried >= 6 and depth >= 5 and not is_pv else 1


@inlined
def _probcut(position: Position, depth: int) -> tuple[int, int]:
    if depth < 3 or must_capture(position):
        return 0, 0
    return depth * 2 // 5, 14 + 4 * depth


@inlined
def _next_depth(position: Position, depth: int, score: int) -> int:
    """Go on a little past the first win that is found, as it need not be the quickest."""
    mate_distance = WIN - abs(score)
    if depth >= min(PROOF - 1, mate_distance + 4):
        return FINISHED
    return depth + 1


CHECKERS = CompiledGame(
    fields=[*network_fields(WIDTH), ("root", np.uint64, 3)],
    max_moves=MAX_MOVES,
    history_slots=140,
    root_of=_root_of,
    list_moves=list_moves,
    play=play,
    key_of=_key_of,
    final_score=_final_score,
    leaf_score=_leaf_score,
    evaluate=evaluate,
    depth_cost=_depth_cost,
    history_slot=_history_slot,
    reduction=_reduction,
    probcut=_probcut,
    next_depth=_next_depth,
    aspiration_window=25,
)
