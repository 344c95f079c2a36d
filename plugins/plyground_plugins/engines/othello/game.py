"""What the shared search needs to know about Othello. `CompiledGame` explains each function.

When the search comes within ten plies of the end, it goes straight there. It first proves who wins,
and then finds the move that ends with the most discs. It counts discs and not plies, so it knows no
mate distance. Twenty empty squares take under a second, and each further one two or three times as
long.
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
from plyground_plugins.engines.jit.compiling import inlined
from plyground_plugins.engines.jit.intrinsics import Int, Word, popcount
from plyground_plugins.engines.jit.table import State, hash_words
from plyground_plugins.engines.othello.bitboards import (
    PASS,
    count_empties,
    final_lead,
    list_moves,
    play,
)
from plyground_plugins.engines.othello.endgame import mobility, solve_endgame
from plyground_plugins.engines.othello.evaluation import DISC, WIPEOUT, evaluate
from plyground_plugins.engines.othello.patterns import PATTERN_FIELDS

_ENDGAME_EMPTIES = 10  # with no more than these, the table costs more time than it saves
_FEW_DISCS = 4
_ORDER_WEIGHT = 256  # so that the evaluation outweighs the history


@inlined
def _root_of(state: State) -> Position:
    return state.root[0], state.root[1], state.root[2]


@inlined
def _key_of(position: Position) -> Word:
    return hash_words(position[0], position[1], position[2])


@inlined
def _final_score(position: Position, ply: int) -> Any:
    return DISC * final_lead(position[0], position[1])


@inlined
def _leaf_score(
    state: State, position: Position, depth: int, ply: int, alpha: int, beta: int
) -> Any:
    if alpha >= WIPEOUT:
        return alpha
    if beta <= -WIPEOUT:
        return beta
    if count_empties(position) <= min(depth, _ENDGAME_EMPTIES):
        # The window is rounded outwards to whole discs.
        low, high = alpha // DISC, (beta + DISC - 1) // DISC
        return DISC * solve_endgame(state, position[0], position[1], low, high)
    return NO_SCORE if depth > 0 else evaluate(state, position)


@inlined
def _depth_cost(move: Word, count: int) -> int:
    """A pass is free, so a depth of as many plies as there are empty squares reaches the end."""
    return 0 if move == PASS else 1


@inlined
def _history_slot(move: Word) -> Any:
    return Int(move)


@inlined
def _order_bonus(state: State, position: Position, move: Word, depth: int) -> Any:
    """Prefer a move that leaves the opponent a bad position, with few replies."""
    if depth < 3:
        return 0
    child = play(position, move)
    reaches_the_end = depth >= count_empties(position)
    per_reply = 2 * DISC if reaches_the_end else DISC // 4
    return -_ORDER_WEIGHT * (evaluate(state, child) + per_reply * mobility(child[0], child[1]))


@inlined
def _risks_a_wipeout(position: Position) -> Any:
    """The evaluation likes having few discs, so nothing is pruned when they may all be taken."""
    return min(popcount(position[0]), popcount(position[1])) <= _FEW_DISCS


@inlined
def _reduction(
    state: State, position: Position, move: Word, rank: int, depth: int, tried: int, is_pv: bool
) -> int:
    unreduced_moves = 5 if is_pv else 3
    if depth < 3 or depth >= count_empties(position) or tried < unreduced_moves:
        return 0
    if _risks_a_wipeout(position):
        return 0
    return 2 if depth > 5 and tried >= 7 else 1


@inlined
def _probcut(position: Position, depth: int) -> tuple[int, int]:
    if depth < 2 or depth > PROOF or _risks_a_wipeout(position):
        return 0, 0
    # Who moves last in a search sways its score, so both depths are odd or both are even.
    return (depth + 2) // 6 * 2 + (depth & 1), 10 + 2 * depth


@inlined
def _next_depth(position: Position, depth: int, score: int) -> Any:
    """Near the end, go straight there: first with ProbCut, and then with nothing pruned."""
    empties = count_empties(position)
    if depth > PROOF:
        return FINISHED
    if depth >= empties or empties <= 12 or abs(score) == WIPEOUT:
        return min(PROOF + empties, FINISHED - 1)
    return empties if depth >= empties - 10 else depth + 1


OTHELLO = CompiledGame(
    fields=[("root", np.uint64, 3), *PATTERN_FIELDS],
    max_moves=64,
    history_slots=PASS + 1,
    root_of=_root_of,
    list_moves=list_moves,
    play=play,
    key_of=_key_of,
    final_score=_final_score,
    leaf_score=_leaf_score,
    evaluate=evaluate,
    depth_cost=_depth_cost,
    history_slot=_history_slot,
    order_bonus=_order_bonus,
    reduction=_reduction,
    probcut=_probcut,
    next_depth=_next_depth,
    aspiration_window=DISC + 1,
)
