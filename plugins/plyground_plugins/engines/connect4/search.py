"""The compiled search: is a board's score, on the scale of `bounds`, at least some target?

Such a yes-or-no question is alpha-beta with a null window, which prunes the most. Only moves that
do not lose at once are tried, in order of the threats that they make. `parity` proves many results
with no search. Threads share the table, and each defers the moves that another has claimed.
"""

from typing import Any

import numpy as np

from plyground_plugins.engines.connect4.bitboards import (
    SHAPE,
    Shape,
    above,
    fours_through,
    has_several,
    playable,
    safe_moves,
    threats_of,
)
from plyground_plugins.engines.connect4.bounds import UNBOUNDED, next_target
from plyground_plugins.engines.connect4.parity import parity_bound
from plyground_plugins.engines.connect4.table import bucket_of, claim_of, key_of, probe, store
from plyground_plugins.engines.jit.compiling import compiled, inlined
from plyground_plugins.engines.jit.intrinsics import (
    ONE,
    ZERO,
    Word,
    atomic_load,
    atomic_store,
    bit_length,
    on_stack,
    popcount,
    prefetch,
    record_reader,
)
from plyground_plugins.engines.jit.searcher import index_of_highest
from plyground_plugins.engines.jit.table import State

STOPPED = 1000
"""In place of a score: the search ran out of nodes. Nothing unproven has been stored."""

STATE = np.dtype(
    [
        ("table", np.int64),  # an address
        ("threads", np.int64),  # how many are answering the same question
        ("nodes", np.int64),
        ("max_nodes", np.int64),
        ("padding", np.int64, 16),  # keeps two threads' counters out of one cache line
    ]
)

_MAX_MOVES = 16  # more than the columns of the widest board
_PARALLEL_EMPTIES = 20  # with fewer, a search is over too soon to be worth dividing between threads
_DEFERRED = -1000  # is added to a move's rank
_LEAST_RANK = _DEFERRED // 2  # of a move that has not been deferred
_DONE = -2000  # replaces a move's rank
_LOWER_BOUND, _UPPER_BOUND = True, False  # what a stored score is
_ONE_NODE = 1  # the cost of a result that came straight from the table

_next_target = inlined(next_target)
_shape_at = record_reader(SHAPE)
_state_at = record_reader(STATE)


def search_window(
    shape_address: int, state_address: int, mine: Word, theirs: Word, alpha: int, beta: int
) -> Any:
    """An unfinished board's score: exact between alpha and beta, else a bound; or `STOPPED`."""
    shape = _shape_at(shape_address)
    state = _state_at(state_address)
    state.nodes = 0
    stones = mine | theirs
    empties = shape.area - popcount(stones)
    if threats_of(shape, mine, stones) & playable(shape, stones):
        return (empties + 1) // 2
    their_threats = threats_of(shape, theirs, stones)
    while True:
        target = _next_target(alpha, beta)
        score = _search(shape, state, mine, stones, their_threats, empties, target)
        if score >= target:
            alpha = score
        else:
            beta = score
        if score == STOPPED or alpha >= beta:
            return score


@compiled
def _search(
    shape: Shape,
    state: State,
    mine: Word,
    stones: Word,
    their_threats: Word,
    empties: int,
    target: int,
) -> Any:
    """A lower bound that is `target` or more, an upper bound that is less, or `STOPPED`.

    Here and at every deeper board, the side to move cannot win at once: only safe moves are tried.
    """
    state.nodes += 1
    safe = safe_moves(shape, stones, their_threats)
    if not safe:
        return -(empties // 2)
    if empties <= 2:
        return 0
    # Mate distance pruning: neither side wins with its next move.
    floor = 1 - empties // 2
    ceiling = (empties - 1) // 2
    if floor >= target:
        return floor
    if ceiling < target:
        return ceiling
    theirs = mine ^ stones

    if not has_several(safe):  # following a forced move costs less than a visit to the table
        threats = threats_of(shape, mine | safe, stones | safe)
        score = parity_bound(shape, mine | safe, stones | safe, threats)
        if score >= target:
            return score
        reply = _search(shape, state, theirs, stones | safe, threats, empties - 1, 1 - target)
        return STOPPED if reply == STOPPED else -reply

    table = state.table
    nodes_before = state.nodes
    key = key_of(shape, mine, stones, empties)
    lower, upper = probe(shape, table, key, empties)
    if lower >= target:
        return lower
    if upper < target:
        return upper
    if nodes_before >= state.max_nodes:
        return STOPPED

    # List each move with my threats and the key after it, unless one succeeds with no search.
    moves = on_stack(np.uint64, _MAX_MOVES)
    my_threats = on_stack(np.uint64, _MAX_MOVES)
    keys = on_stack(np.uint64, _MAX_MOVES)
    count = 0
    while safe:
        move = safe & ~(safe - ONE)
        safe ^= move
        threats = threats_of(shape, mine | move, stones | move)
        if not safe_moves(shape, stones | move, threats):
            return ceiling
        score = parity_bound(shape, mine | move, stones | move, threats)
        if score >= target:
            return score
        moves[count] = move
        my_threats[count] = threats
        keys[count] = key_of(shape, theirs, stones | move, empties - 1)
        prefetch(bucket_of(shape, table, keys[count], empties - 1))
        count += 1
    if ceiling == target and ceiling > 0:  # only a move that left no safe reply wins so soon
        return ceiling - 1

    # The moves are ranked before they are probed, to give the prefetches time to arrive.
    ranks = on_stack(np.int64, _MAX_MOVES)
    _rank_moves(shape, mine, stones, their_threats, empties, moves, my_threats, ranks, count)

    # Enhanced transposition cut-offs: the table may already know how a move turns out.
    best_score = -UNBOUNDED
    unknown = count
    for i in range(count):
        lower, upper = probe(shape, table, keys[i], empties - 1)
        if -upper >= target:
            store(shape, table, key, empties, -upper, _LOWER_BOUND, _ONE_NODE)
            return -upper
        if -lower < target:
            best_score = max(best_score, -lower)
            ranks[i] = _DONE
            unknown -= 1

    is_parallel = state.threads > 1 and empties >= _PARALLEL_EMPTIES
    for tried in range(unknown):
        # If any move succeeds it is most often the first, so all threads work on that one. Once it
        # has failed they probably all will, and the threads take one each, putting off any that
        # another has claimed. This is the method known as ABDADA.
        if is_parallel and tried > 0:
            i = _best_unclaimed(table, keys, ranks, count)
        else:
            i = index_of_highest(ranks, count)
        ranks[i] = _DONE
        if is_parallel:
            atomic_store(claim_of(table, keys[i]), keys[i])
        after = stones | moves[i]
        reply = _search(shape, state, theirs, after, my_threats[i], empties - 1, 1 - target)
        if is_parallel:
            atomic_store(claim_of(table, keys[i]), ZERO)
        if reply == STOPPED:
            return STOPPED
        if -reply >= target:
            store(shape, table, key, empties, -reply, _LOWER_BOUND, state.nodes - nodes_before)
            return -reply
        best_score = max(best_score, -reply)
        if is_parallel:
            lower, _ = probe(shape, table, key, empties)
            if lower >= target:  # another thread has found the move
                return lower
    store(shape, table, key, empties, best_score, _UPPER_BOUND, state.nodes - nodes_before)
    return best_score


@inlined
def _rank_moves(
    shape: Shape,
    mine: Word,
    stones: Word,
    their_threats: Word,
    empties: int,
    moves: Any,
    my_threats: Any,
    ranks: Any,
    count: int,
) -> None:
    """Fill `ranks` with a guess at how good each move is. Only speed depends on it.

    The weights were tuned for the fewest nodes, on samples of 7x6 boards.
    """
    # When the board fills up in the ordinary way, the side that moves last gets the even rows.
    their_rows = ~shape.even if empties & 1 else shape.even
    # A threat of mine is worth less if the opponent would win on a square below it first.
    reachable = ~((their_threats << 1) | above(shape, their_threats & their_rows))
    below_my_threats = threats_of(shape, mine, stones) >> 1  # the opponent could then block one
    not_theirs = shape.cells ^ stones ^ mine
    for i in range(count):
        rank = 4 * popcount(my_threats[i]) + 6 * popcount(my_threats[i] & reachable)
        rank += fours_through(shape, not_theirs, moves[i])
        rank += shape.centrality[bit_length(moves[i] >> 1)]
        if moves[i] & below_my_threats:
            rank -= 15
        ranks[i] = rank


@inlined
def _best_unclaimed(table: int, keys: Any, ranks: Any, count: int) -> int:
    """As `index_of_highest`, but a move that another thread is searching is deferred, once."""
    while True:
        i = index_of_highest(ranks, count)
        was_deferred = ranks[i] < _LEAST_RANK
        if was_deferred or atomic_load(claim_of(table, keys[i])) != keys[i]:
            return i
        ranks[i] += _DEFERRED
