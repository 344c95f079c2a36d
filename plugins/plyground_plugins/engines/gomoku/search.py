"""Alpha-beta search that spends its depth on the moves that the network's policy thinks likely.

A board has about 200 moves. Against a four it tries only the block, and against the threat of a
double only the defences. Otherwise, the lower a move's policy, the more of the depth it costs. So
the depth that it reports is that of the likeliest lines, and most others are much shorter.

A win needs one good move, so pruning cannot make a false one. A loss needs every move to fail, so
it is scored as `DECISIVE` only where none was pruned, and otherwise as `LIKELY`. Once the root's
score is that, the search starts *proving*: it prunes nothing while every move has lost.

The mover is *defending* if the opponent threatens to make a `DOUBLE` or a five.
"""

from typing import Any

from plyground_plugins.engines.gomoku.grid import NOWHERE
from plyground_plugins.engines.gomoku.ordering import next_move, update_history
from plyground_plugins.engines.gomoku.patterns import FOUR
from plyground_plugins.engines.gomoku.position import (
    evaluate,
    key_after,
    make_move,
    ply_of,
    threat_at,
    unmake_move,
)
from plyground_plugins.engines.gomoku.state import LIKELY, ONE_PLY
from plyground_plugins.engines.gomoku.threats import double_for, five_for, win_by_fours
from plyground_plugins.engines.jit import table
from plyground_plugins.engines.jit.compiling import compiled, inlined
from plyground_plugins.engines.jit.intrinsics import (
    Int,
    Word,
    bit_length,
    perf_counter_ns,
    prefetch,
)
from plyground_plugins.engines.jit.searcher import CHECK_NODES, MAX_PLY
from plyground_plugins.engines.jit.table import DECISIVE, EXACT, LOWER, UPPER, WIN, State

_NO_SCORE = WIN + 1
_TABLE_DEPTH_UNIT = ONE_PLY // 4
_PROOF_DEPTH = 255  # the greatest that the table holds


@compiled
def search(state: State, depth: int, alpha: int, beta: int) -> Any:
    """The mover's score: exact inside the window, and a bound outside it. Ignore it if `stopped`.

    The window must be within `DECISIVE`, so any win ends the search and no loss does. The best move
    is left in `best_moves`.
    """
    ply = ply_of(state)
    if _count_node_and_must_stop(state) or not state.empties or ply + 2 > state.horizon:
        return 0
    opponent = 1 - state.side
    is_defending = double_for(state, opponent) != NOWHERE
    block = five_for(state, opponent) if is_defending else NOWHERE
    if block != NOWHERE:  # it is the only move, and costs no depth
        state.best_moves[ply] = block
        make_move(state, block)
        if five_for(state, opponent) == NOWHERE:
            score = -search(state, depth, -beta, -alpha)
        else:
            score = ply + 2 - WIN
        unmake_move(state, block)
        return score
    score, hash_move = _score_without_search(state, depth, alpha, beta, is_defending)
    if score != _NO_SCORE:
        return score

    if ply == 0:
        hash_move = state.root_move  # the table may have lost it
    elif hash_move == NOWHERE and depth > 2 * ONE_PLY:
        depth -= state.settings.no_hash_move_cost
    is_pv = beta - alpha > 1
    original_alpha = alpha
    best_score = ply + 4 - WIN  # a defender with no move loses in four plies
    best_move = NOWHERE
    tried = Int(0)
    state.is_listed[ply] = False
    while best_score < beta:
        move, policy_gap = next_move(state, hash_move, tried, is_defending)
        if move == NOWHERE:
            break
        full_depth = depth - _depth_cost(state, move, is_defending)
        child_depth = full_depth
        child_beta = beta
        if tried == 0:
            state.best_moves[ply] = best_move = move  # in case time runs out before it has a score
        else:
            # A later move is expected to be worse, which a reduced, null window search shows.
            child_depth -= _reduction(state, policy_gap, tried, is_defending, is_pv)
            child_beta = alpha + 1
            if _can_prune_the_rest(state, depth, child_depth, best_score, is_defending):
                break

        prefetch(table.bucket_of(state, key_after(state, move)))
        make_move(state, move)
        while True:  # a move that beats alpha is searched again: first deeper, and then wider
            score = -search(state, child_depth, -child_beta, -alpha)
            if not alpha < score < DECISIVE:
                break
            if child_depth < full_depth and full_depth > 0:
                child_depth = full_depth
            elif child_beta <= score < beta:
                child_beta = beta
            else:
                break
        unmake_move(state, move)
        if state.stopped:
            return 0

        if DECISIVE < abs(score) < WIN - state.horizon:  # that five is beyond the horizon
            score = 0
        loses_less_badly = best_score <= -LIKELY and score > best_score
        if score > alpha or loses_less_badly:
            state.best_moves[ply] = best_move = move
        if score <= alpha:
            update_history(state, move, -min(8 + depth // 8, 128))
        best_score = max(best_score, score)
        alpha = max(alpha, score)
        tried += 1

    if not (is_defending or state.is_proving):  # some moves were never listed
        best_score = max(best_score, -LIKELY)
    if tried > 0:
        _store_result(state, depth, best_move, best_score, original_alpha, beta)
    return best_score


@inlined
def _count_node_and_must_stop(state: State) -> Any:
    state.nodes += 1
    if state.nodes >= state.next_check:
        state.next_check = min(state.nodes + CHECK_NODES, state.max_nodes)
        state.stopped = state.nodes >= state.max_nodes or perf_counter_ns() >= state.deadline
    return state.stopped


@compiled
def _score_without_search(
    state: State, depth: int, alpha: int, beta: int, is_defending: bool
) -> tuple[Any, Any]:
    """The score if no move needs to be tried, or else `_NO_SCORE`; and the hash move, if any."""
    ply = ply_of(state)
    double = double_for(state, state.side)
    if double != NOWHERE:
        state.best_moves[ply] = double
        return WIN - ply - 3, NOWHERE
    if depth <= 0:
        guess = _static_guess(state)
        plies = win_by_fours(state) if guess < beta else 0
        return (WIN - ply - plies if plies else guess), NOWHERE

    is_null_window = beta - alpha == 1
    entry = table.probe(state, state.key)
    hash_move = table.move_of(entry) if table.is_hit(entry) else NOWHERE
    hash_score = table.score_of(entry, ply)
    if hash_move != NOWHERE and abs(hash_score) > DECISIVE:
        if WIN - abs(hash_score) <= state.horizon:
            state.best_moves[ply] = hash_move
            return hash_score, hash_move
    elif is_null_window and entry & (LOWER if hash_score >= beta else UPPER):
        is_deep_enough = table.depth_of(entry) >= depth // _TABLE_DEPTH_UNIT
        needs_proof = state.is_proving and abs(hash_score) == LIKELY
        if is_deep_enough and not needs_proof:
            return hash_score, hash_move

    guess = _static_guess(state)
    if entry & (LOWER if hash_score > guess else UPPER) and abs(hash_score) < LIKELY:
        guess = hash_score  # even a shallow search knows better than the network
    settings = state.settings
    may_prune = is_null_window and abs(beta) < LIKELY - 1
    futility_margin = settings.futility_margin + settings.futility_per_ply * depth // ONE_PLY
    if is_defending:
        futility_margin += settings.futility_defending
    if may_prune and guess - futility_margin >= beta:
        return guess, hash_move
    plies = win_by_fours(state) if hash_move == NOWHERE else 0
    if 0 < plies <= state.horizon - ply:
        return WIN - ply - plies, hash_move
    razoring_margin = settings.razoring_margin + settings.razoring_per_ply * depth // ONE_PLY
    if may_prune and guess + razoring_margin <= alpha:
        return guess, hash_move
    return _NO_SCORE, hash_move


@inlined
def _static_guess(state: State) -> Any:
    """The network's value, kept short of the scores that only a search can give."""
    return min(max(evaluate(state), 10 - LIKELY), LIKELY - 10)


@inlined
def _depth_cost(state: State, move: int, is_defending: bool) -> Any:
    """Forcing moves and their answers are extended: they cost less than a ply."""
    if threat_at(state, state.side, move) >= FOUR:
        return state.settings.four_cost
    return state.settings.defence_cost if is_defending else ONE_PLY


@inlined
def _reduction(state: State, policy_gap: int, tried: int, is_defending: bool, is_pv: bool) -> Any:
    """The late move reduction. It grows with the moves tried, and as the policy falls."""
    settings = state.settings
    rate = settings.defence_reduction_per_policy if is_defending else settings.reduction_per_policy
    doublings = bit_length(Word(tried)) - 1
    reduction = settings.reduction_base + (policy_gap * rate >> 8)
    reduction += settings.reduction_per_doubling * doublings
    if is_pv:
        reduction -= settings.pv_reduction_relief
    return max(0, reduction)


@inlined
def _can_prune_the_rest(
    state: State, depth: int, child_depth: int, best_score: int, is_defending: bool
) -> Any:
    """Late move pruning: whether to leave out a move with this depth, and all that follow it."""
    settings = state.settings
    margin = settings.defence_pruning_margin if is_defending else settings.pruning_margin
    if best_score <= -LIKELY:
        if is_defending or state.is_proving:
            return False
        return child_depth < -margin - settings.losing_pruning_margin
    if state.ply == 0 and depth > 2 * ONE_PLY:  # at the root every move gets a short search
        return False
    return child_depth < -margin


@compiled
def _store_result(state: State, depth: int, move: int, score: int, alpha: int, beta: int) -> None:
    """Update the killer, the history and the transposition table."""
    bound = UPPER if score <= alpha else EXACT
    if score >= beta:
        bound = LOWER
        state.killers[ply_of(state)] = move
        update_history(state, move, min(32 + depth // 2, 512))
    if abs(score) > DECISIVE:
        table.store(state, state.key, state.ply, Int(_PROOF_DEPTH), move, score, bound)
    elif state.horizon == MAX_PLY:  # a nearer horizon makes nonsense of the guesses
        table.store(state, state.key, state.ply, depth // _TABLE_DEPTH_UNIT, move, score, bound)
