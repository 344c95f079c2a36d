"""Principal variation search, compiled once for each game.

The principal variation, or PV, is the line of best play. A *PV node* may be on it, and needs an
exact score. Any other node gets a *null window*, which asks only whether its score reaches beta.

Moves are tried in this order: the hash move, and then by the history heuristic, the killer move and
the game's own bonus. Late move reductions and ProbCut can overlook a move. They never invent a win,
so a `DECISIVE` score is a proof.

Numba builds a function into its caller only if it is a plain variable of the closure. That is why
each `make_` function starts by naming the game's functions that it needs.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from plyground_plugins.engines.alphabeta.state import (
    HISTORY_SLOTS,
    INFINITE,
    MAX_MOVES,
    NO_SCORE,
    CompiledGame,
    Position,
)
from plyground_plugins.engines.jit import table
from plyground_plugins.engines.jit.compiling import compiled, expanded, inlined
from plyground_plugins.engines.jit.intrinsics import on_stack, perf_counter_ns, prefetch
from plyground_plugins.engines.jit.searcher import CHECK_NODES, MAX_PLY
from plyground_plugins.engines.jit.table import DECISIVE, EXACT, LOWER, NO_MOVE, UPPER, WIN, State

# A move's rank decides how soon it is tried.
_MAX_HISTORY = 4096
_KILLER_BONUS = 1000
_TRIED = -(1 << 30)


def make_search(game: CompiledGame) -> Callable[[State, Position, int, int, int, int], int]:
    """The recursive part of a game's search."""
    list_moves = game.list_moves
    play = game.play
    key_of = game.key_of
    final_score = game.final_score
    leaf_score = game.leaf_score
    evaluate = game.evaluate
    depth_cost = game.depth_cost
    history_slot = game.history_slot
    order_bonus = game.order_bonus
    reduction = game.reduction
    probcut = game.probcut

    @expanded
    def rank_of(state: State, position: Position, move: Any, depth: int, ply: int) -> Any:
        rank = state.history[_history_start(ply) + history_slot(move)]
        if move == state.killers[ply]:
            rank += _KILLER_BONUS
        return rank + order_bonus(state, position, move, depth)

    @compiled
    def search(
        state: State, position: Position, depth: int, ply: int, alpha: int, beta: int
    ) -> Any:
        """The mover's score: exact between alpha and beta, and a bound outside them.

        It means nothing once `state.stopped` is set. At ply 0 it also sets `state.root_move`.
        """
        if _count_node_and_must_stop(state):
            return 0
        if ply > 0:
            score = leaf_score(state, position, depth, ply, alpha, beta)
            if score != NO_SCORE:
                return score
            if ply >= MAX_PLY:
                return evaluate(state, position)
            if alpha >= WIN - ply:  # mate distance pruning: a quicker win is already known
                return alpha

        key = key_of(position)
        is_pv = beta - alpha > 1 or ply == 0
        hash_move = NO_MOVE
        if depth > 0:
            entry = table.probe(state, key)
            hash_move = table.move_of(entry) if ply > 0 else state.root_move
            if ply > 0 and _can_cut_off(entry, depth, ply, beta, is_pv):
                return table.score_of(entry, ply)
        if depth > 0 and not is_pv:
            # ProbCut: trust a shallow search whose score is far outside the window.
            shallow, margin = probcut(position, depth)
            if margin and abs(beta) + margin < DECISIVE:
                looks_high = evaluate(state, position) >= beta
                target = beta + margin if looks_high else beta - margin
                is_high = search(state, position, shallow, ply, target - 1, target) >= target
                if is_high == looks_high:
                    return beta if is_high else alpha

        moves = on_stack(np.uint64, MAX_MOVES)
        count = list_moves(position, moves)
        if not count:
            return final_score(position, ply)
        ranks = on_stack(np.int32, MAX_MOVES)
        is_ranked = False
        best_score = -INFINITE
        best_index = hash_move
        bound = UPPER
        for tried in range(count):
            if count == 1:
                index = 0
            elif tried == 0 and hash_move < count:
                index = hash_move  # it usually cuts off, so the others are not ranked yet
            else:
                if not is_ranked:
                    for other in range(count):
                        ranks[other] = rank_of(state, position, moves[other], depth, ply)
                    if hash_move < count:
                        ranks[hash_move] = _TRIED
                    is_ranked = True
                index = _index_of_highest(ranks, count)
                ranks[index] = _TRIED

            child = play(position, moves[index])
            child_depth = depth - depth_cost(moves[index], count)
            if child_depth > 0:
                prefetch(table.bucket_of(state, key_of(child)))
            if tried == 0:
                score = -search(state, child, child_depth, ply + 1, -beta, -alpha)
            else:
                # A later move is expected to be worse, which a reduced, null window search shows
                # cheaply. If it is not, it is searched again: first deeper, and then wider.
                reduced = child_depth - reduction(position, depth, tried, is_pv)
                score = -search(state, child, reduced, ply + 1, -alpha - 1, -alpha)
                if score > alpha and reduced < child_depth:
                    score = -search(state, child, child_depth, ply + 1, -alpha - 1, -alpha)
                if alpha < score < beta:
                    score = -search(state, child, child_depth, ply + 1, -beta, -alpha)
            if state.stopped:
                return 0

            best_score = max(best_score, score)
            if score > alpha:
                alpha = score
                best_index = index
                bound = EXACT
                if ply == 0:
                    state.root_move = index
                if score >= beta:
                    bound = LOWER
                    break

        if depth <= 0:
            return best_score
        if bound == LOWER and count > 1:
            # Try this move sooner in future, and those that failed before it later.
            state.killers[ply] = moves[best_index]
            bonus = min(16 * depth * depth, 1024)
            _update_history(state, ply, history_slot(moves[best_index]), bonus)
            if is_ranked:
                for other in range(count):
                    if ranks[other] == _TRIED and other != best_index:
                        _update_history(state, ply, history_slot(moves[other]), -bonus)
        table.store(state, key, ply, depth, best_index, best_score, bound)
        return best_score

    return search


@inlined
def _count_node_and_must_stop(state: State) -> Any:
    state.nodes += 1
    if state.nodes >= state.next_check:
        state.next_check = state.nodes + CHECK_NODES
        state.stopped = state.nodes >= state.max_nodes or perf_counter_ns() >= state.deadline
    return state.stopped


@inlined
def _can_cut_off(entry: int, depth: int, ply: int, beta: int, is_pv: bool) -> bool:
    """Whether a table entry's score can stand in for a search.

    A proof holds at any depth. Were it searched again too shallowly, a won game could slip away.
    """
    score = table.score_of(entry, ply)
    is_proof = abs(score) > DECISIVE and entry & (LOWER if score > 0 else UPPER) != 0
    mate_distance = WIN - abs(score) - ply
    if is_proof and mate_distance > depth:
        return True
    if is_pv or not entry & (LOWER if score >= beta else UPPER):
        return False
    return table.depth_of(entry) >= depth or (is_proof and (score > 0) == (score >= beta))


@inlined
def _index_of_highest(ranks: Any, count: int) -> int:
    """Most nodes need only a move or two, so a full sort would be wasted."""
    best = 0
    for index in range(1, count):
        if ranks[index] > ranks[best]:
            best = index
    return best


@inlined
def _history_start(ply: int) -> int:
    """Where the mover's half of the history table starts."""
    return (ply & 1) * HISTORY_SLOTS


@inlined
def _update_history(state: State, ply: int, slot: int, bonus: int) -> None:
    """Move a history score towards its limit, by less the nearer it is."""
    index = _history_start(ply) + slot
    state.history[index] += bonus - state.history[index] * abs(bonus) // _MAX_HISTORY
