"""Principal variation search, compiled once for each game.

The principal variation, or PV, is the line of best play. A *PV node* may be on it, and needs an
exact score. Any other node gets a *null window*, which asks only whether its score reaches beta.

The hash move is tried first, and then the others by their rank, as `ordering` explains. Reductions
and pruning can overlook a move. They never invent a win, so a `DECISIVE` score is a proof.

Numba builds a function into its caller only if it is a plain variable of the closure. That is why
each `make_` function starts by naming the game's functions that it needs.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from plyground_plugins.engines.alphabeta import ordering
from plyground_plugins.engines.alphabeta.game import INFINITE, NO_SCORE, CompiledGame, Position
from plyground_plugins.engines.alphabeta.ordering import SKIPPED, TRIED
from plyground_plugins.engines.jit import table
from plyground_plugins.engines.jit.compiling import compiled, expanded, inlined
from plyground_plugins.engines.jit.intrinsics import on_stack, perf_counter_ns, prefetch
from plyground_plugins.engines.jit.searcher import CHECK_NODES, MAX_PLY, index_of_highest
from plyground_plugins.engines.jit.table import DECISIVE, EXACT, LOWER, NO_MOVE, UPPER, WIN, State

_VERIFIED_DEPTH = 5


def make_search(game: CompiledGame) -> Callable[[State, Position, int, int, int, int], int]:
    """The recursive part of a game's search."""
    max_moves = game.max_moves
    list_moves = game.list_moves
    play = game.play
    key_of = game.key_of
    final_score = game.final_score
    evaluate = game.evaluate
    leaf_score = game.leaf_score
    depth_cost = game.depth_cost
    reduction = game.reduction
    history_slot = game.history_slot
    order_bonus = game.order_bonus
    follow_ups = game.follow_ups
    static_cutoff = game.static_cutoff
    null_reduction = game.null_reduction
    play_null = game.play_null
    probcut = game.probcut
    is_futile = game.is_futile

    @inlined
    def slot_of(state: State, ply: int, move: Any) -> Any:
        return ordering.first_slot(state, ply) + history_slot(move)

    @expanded
    def rank_of(state: State, position: Position, move: Any, depth: int, ply: int) -> Any:
        learnt = ordering.learnt_rank(state, ply, move, slot_of(state, ply, move), follow_ups)
        return learnt + order_bonus(state, position, move, depth)

    @expanded
    def can_pass(state: State, position: Position, depth: int, ply: int, beta: int) -> Any:
        """Null move pruning: a position that is good enough after passing is so after a move.

        In zugzwang that is false, as every move does harm. So a deep result is verified.
        """
        ordering.note_null_move(state, ply)
        if -search(state, play_null(position), depth, ply + 1, -beta, 1 - beta) < beta:
            return False
        if depth < _VERIFIED_DEPTH:
            return True
        outer_ply = state.verified_ply
        state.verified_ply = ply
        score = search(state, position, depth, ply, beta - 1, beta)
        state.verified_ply = outer_ply
        return score >= beta

    @expanded
    def guess_score(state: State, position: Position, depth: int, ply: int, beta: int) -> Any:
        """A score for a null window that needs no full search, or else `NO_SCORE`."""
        if static_cutoff(state, position, depth, beta):
            return beta

        less = null_reduction(state, position, depth, beta)
        if (
            less
            and ply != state.verified_ply
            and can_pass(state, position, depth - less, ply, beta)
        ):
            return beta

        # ProbCut: trust a shallow search whose score is far outside the window.
        shallow, margin = probcut(position, depth)
        if margin and abs(beta) + margin < DECISIVE:
            looks_high = evaluate(state, position) >= beta
            target = beta + margin if looks_high else beta - margin
            is_high = search(state, position, shallow, ply, target - 1, target) >= target
            if is_high == looks_high:
                return beta if is_high else beta - 1
        return NO_SCORE

    @compiled
    def search(
        state: State, position: Position, depth: int, ply: int, alpha: int, beta: int
    ) -> Any:
        """The mover's score: exact between alpha and beta, and a bound outside them.

        It means nothing once `state.stopped` is set. At ply 0 it also sets `state.root_move`.
        """
        if count_node_and_must_stop(state):
            return 0
        if ply > 0:
            score = leaf_score(state, position, depth, ply, alpha, beta)
            if score != NO_SCORE:
                return score
            if ply >= MAX_PLY:
                return evaluate(state, position)
            if alpha >= WIN - ply:  # mate distance pruning: a quicker win is already known
                return alpha

        key = key_of(position) ^ state.salt
        is_pv = beta - alpha > 1 or ply == 0
        hash_move = NO_MOVE
        if depth > 0:
            entry = table.probe(state, key)
            hash_move = table.move_of(entry) if ply > 0 else state.root_move
            if ply > 0 and _can_cut_off(entry, depth, ply, beta, is_pv):
                return table.score_of(entry, ply)
        if depth > 0 and not is_pv and abs(beta) < DECISIVE:
            score = guess_score(state, position, depth, ply, beta)
            if score != NO_SCORE:
                return score

        moves = on_stack(np.uint64, max_moves)
        count = list_moves(position, moves)
        if not count:
            return final_score(position, ply)
        ranks = on_stack(np.int32, max_moves)
        is_ranked = False
        best_score = -INFINITE
        best_index = hash_move
        bound = UPPER
        for tried in range(count):
            rank = 0
            if count == 1:
                index = 0
            elif tried == 0 and hash_move < count:
                index = hash_move  # it usually cuts off, so the others are not ranked yet
            else:
                if not is_ranked:
                    for other in range(count):
                        ranks[other] = rank_of(state, position, moves[other], depth, ply)
                    if hash_move < count:
                        ranks[hash_move] = TRIED
                    is_ranked = True
                index = index_of_highest(ranks, count)
                rank = ranks[index]
                ranks[index] = TRIED

            move = moves[index]
            may_prune = ply > 0 and best_score > -DECISIVE  # a loss is proven only by every move
            if may_prune and is_futile(state, position, move, depth, tried, alpha):
                ranks[index] = SKIPPED
                continue

            ordering.note_move(state, ply, slot_of(state, ply, move))
            child = play(position, move)
            child_depth = depth - depth_cost(move, count)
            if child_depth > 0:
                prefetch(table.bucket_of(state, key_of(child) ^ state.salt))
            if tried == 0:
                score = -search(state, child, child_depth, ply + 1, -beta, -alpha)
            else:
                # A later move is expected to be worse, which a reduced, null window search shows
                # cheaply. If it is not, it is searched again: first deeper, and then wider.
                reduced = child_depth - reduction(state, position, move, rank, depth, tried, is_pv)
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
            best_move = moves[best_index]
            state.killers[ply] = best_move
            bonus = min(16 * depth * depth, 1024)
            ordering.add_history(state, ply, slot_of(state, ply, best_move), bonus, follow_ups)
            if is_ranked:
                for other in range(count):
                    if ranks[other] == TRIED and other != best_index:
                        slot = slot_of(state, ply, moves[other])
                        ordering.add_history(state, ply, slot, -bonus, follow_ups)
        table.store(state, key, ply, depth, best_index, best_score, bound)
        return best_score

    return search


@inlined
def count_node_and_must_stop(state: State) -> Any:
    """Count a position as searched, and now and then look at the limits."""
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
    is_lower_bound = entry & LOWER != 0
    is_upper_bound = entry & UPPER != 0
    proves_win = is_lower_bound and score > DECISIVE
    proves_loss = is_upper_bound and score < -DECISIVE
    mate_distance = WIN - abs(score) - ply
    if (proves_win or proves_loss) and mate_distance > depth:
        return True
    if is_pv:
        return False
    is_deep_enough = table.depth_of(entry) >= depth
    if score >= beta:
        return proves_win or (is_lower_bound and is_deep_enough)
    return proves_loss or (is_upper_bound and is_deep_enough)
