"""Which moves to try, and in what order.

A move's *policy* says how likely it is to be the best, in `POINTS`. Only differences mean anything.
"""

from typing import Any

import numpy as np

from plyground_plugins.engines.gomoku.grid import NOWHERE, SQUARE_BITS, SQUARE_MASK, WORDS
from plyground_plugins.engines.gomoku.network import HIDDEN, NO_OFFSET
from plyground_plugins.engines.gomoku.position import grid_at, network_at, ply_of, side_of
from plyground_plugins.engines.gomoku.threats import find_defences
from plyground_plugins.engines.jit.compiling import compiled, expanded, inlined
from plyground_plugins.engines.jit.intrinsics import ONE, Int, lowest_bit, on_stack
from plyground_plugins.engines.jit.table import State
from plyground_plugins.engines.jit.vectors import dot, load_row, relu, scaled

_TAKEN = np.int32(-(2**31))
_MAX_HISTORY = 1024
_OFFSET_MASK = 2 * NO_OFFSET - 1


@compiled
def next_move(state: State, hash_move: int, tried: int, is_defending: bool) -> tuple[Any, Any]:
    """A move, or `NOWHERE` if none is left; and how far its policy is below the highest.

    The hash move often cuts off, so no others are listed until it has been tried. Clear this ply's
    `is_listed` before the first call.
    """
    ply = ply_of(state)
    if hash_move != NOWHERE and tried == 0:
        return hash_move, 0
    if not state.is_listed[ply]:
        state.move_count[ply] = state.moves_left[ply] = _list_moves(state, is_defending)
        state.is_listed[ply] = True
    while state.moves_left[ply]:
        square, policy = _take_best(state)
        if state.moves_left[ply] == state.move_count[ply]:
            state.top_policy[ply] = policy
        state.moves_left[ply] -= 1
        if square != hash_move:
            return square, state.top_policy[ply] - policy
    return NOWHERE, 0


@inlined
def _list_moves(state: State, is_defending: bool) -> Any:
    """Fill this ply's `moves`, and count them. The board must have been evaluated."""
    grid = grid_at(state.grid)
    network = network_at(state.network)
    ply = ply_of(state)
    side = side_of(state)
    candidates = on_stack(np.uint64, WORDS)
    _find_candidates(state, is_defending, candidates)

    policy_vector = load_row(network.policy_biases, side)
    for neuron in range(HIDDEN):
        weights = load_row(network.policy_weights, HIDDEN * side + neuron)
        policy_vector = policy_vector + scaled(weights, state.activations[ply, neuron])
    from_last = NO_OFFSET - Int(grid.coordinates[state.played[ply + 1]])
    from_second_last = NO_OFFSET - Int(grid.coordinates[state.played[ply]])
    killer = state.killers[ply]
    killer_bonus = state.settings.killer_bonus
    history_weight = state.settings.history_weight

    count = 0
    for word in range(state.words):
        squares = candidates[word]
        while squares:
            square = (64 * word + lowest_bit(squares)) & SQUARE_MASK
            squares &= squares - ONE
            coordinates = grid.coordinates[square]
            policy = dot(relu(load_row(state.accumulators, square)), policy_vector) >> 8
            policy += network.proximity[0, (from_last + coordinates) & _OFFSET_MASK]
            policy += network.proximity[1, (from_second_last + coordinates) & _OFFSET_MASK]
            policy += state.history[side, square] * history_weight >> 10
            if square == killer:
                policy += killer_bonus
            state.moves[ply, count & SQUARE_MASK] = policy << SQUARE_BITS | square
            count += 1
    return count


@expanded
def _find_candidates(state: State, is_defending: bool, squares: Any) -> None:
    """No move that could save the game is missing while defending or proving."""
    if is_defending:
        find_defences(state, squares)
        return
    for word in range(state.words):
        squares[word] = state.empty[word]
        if not state.is_proving:
            squares[word] &= state.near[ply_of(state), word]


@inlined
def _take_best(state: State) -> tuple[Any, Any]:
    """Strike off the best move, and give its square and its policy.

    Most boards need few moves, so a full sort would be wasted. Both loops become vector code.
    """
    ply = ply_of(state)
    count = state.move_count[ply]
    best = _TAKEN
    for i in range(count):
        best = max(best, state.moves[ply, i])
    for i in range(count):
        state.moves[ply, i] = _TAKEN if state.moves[ply, i] == best else state.moves[ply, i]
    return Int(best) & SQUARE_MASK, Int(best) >> SQUARE_BITS


@inlined
def update_history(state: State, square: int, bonus: int) -> None:
    """Move the mover's history score for a square towards its limit, by less the nearer it is."""
    index = side_of(state), square & SQUARE_MASK
    state.history[index] += bonus - state.history[index] * abs(bonus) // _MAX_HISTORY
