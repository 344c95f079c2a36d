"""Iterative deepening: one search after another, until the limit is met or the result is proven."""

from typing import Any

from plyground_plugins.engines.gomoku.grid import NOWHERE
from plyground_plugins.engines.gomoku.position import make_threats_only, set_up
from plyground_plugins.engines.gomoku.search import search
from plyground_plugins.engines.gomoku.state import LIKELY, ONE_PLY, STATE
from plyground_plugins.engines.gomoku.threats import double_for, five_for, win_by_fours
from plyground_plugins.engines.jit import table
from plyground_plugins.engines.jit.compiling import compiled, expanded
from plyground_plugins.engines.jit.intrinsics import Int, record_reader
from plyground_plugins.engines.jit.searcher import MAX_PLY
from plyground_plugins.engines.jit.table import DECISIVE, WIN, State

_MAX_DEPTH = 60
_FIRST_CHECK_NODES = 2000  # so that the first depth, which seldom needs a tenth, is finished
_MATE_DISTANCE_NODES = 40_000
_LONGEST_GUESSED_PV = 12

_state_at = record_reader(STATE)


def think(address: int) -> Any:
    """Search the `stones` of the state at an address, and give the length of its `pv`."""
    state = _state_at(address)
    set_up(state)
    _reset(state)
    state.root_move = five_for(state, state.side)
    state.score = 0 if state.root_move == NOWHERE else WIN - 1
    # Each helper goes a different part of a ply deeper, so they fill the table for one another.
    extra_depth = state.thread * ONE_PLY * 5 // 8 % ONE_PLY
    max_depth = min(state.max_depth, _MAX_DEPTH)
    while abs(state.score) < DECISIVE and state.depth < max_depth and not state.stopped:
        _aspiration_search(state, (state.depth + 1) * ONE_PLY + extra_depth)
        state.next_check = 0
    if state.score > DECISIVE and not state.result_only:
        _shorten_mate_distance(state)
    state.proven = abs(state.score) > DECISIVE
    if state.proven:
        state.stopped = False  # this answer is as good as a finished search's
    if state.root_move == NOWHERE:  # no move blocks every double, so block one
        state.root_move = double_for(state, 1 - state.side)
    return _collect_pv(state)


@expanded
def _reset(state: State) -> None:
    """Forget the last search."""
    state.nodes = state.depth = 0
    state.stopped = state.is_proving = False
    state.next_check = _FIRST_CHECK_NODES
    state.horizon = MAX_PLY
    for square in range(64 * state.words):
        state.history[0, square] = state.history[1, square] = 0
    for ply in range(MAX_PLY):
        state.killers[ply] = NOWHERE


@compiled
def _aspiration_search(state: State, depth: int) -> None:
    """Search in a narrow window around the last score, and widen it until the score is inside."""
    width = state.settings.aspiration_window if state.depth > 2 else 2 * DECISIVE
    alpha = max(state.score - width, -DECISIVE)
    beta = min(state.score + width, DECISIVE)
    while True:
        state.best_moves[0] = NOWHERE
        score = search(state, depth, alpha, beta)
        # Where every move loses, keep the earlier choice, which was the hardest to refute.
        is_lost = not state.stopped and score <= -DECISIVE
        if state.root_move == NOWHERE or (state.best_moves[0] != NOWHERE and not is_lost):
            state.root_move = state.best_moves[0]
        if state.stopped:
            return
        state.score = score
        if alpha < score < beta or abs(score) > DECISIVE:
            break
        width *= 2
        if score <= alpha:
            alpha = max(score - width, -DECISIVE)
        else:
            beta = min(score + width, DECISIVE)
    state.depth += 1
    state.is_proving = abs(score) >= LIKELY


@compiled
def _shorten_mate_distance(state: State) -> None:
    """Look a little for a quicker win than the one that is proven."""
    state.max_nodes = min(state.max_nodes, state.nodes + _MATE_DISTANCE_NODES)
    state.is_proving = True
    depth = Int(ONE_PLY)
    while True:
        mate_distance = WIN - state.score
        if mate_distance <= 3 or depth > 2 * ONE_PLY * mate_distance:
            return
        state.horizon = mate_distance - 2
        score = search(state, depth, Int(DECISIVE - 1), Int(DECISIVE))
        if state.stopped:
            return
        if score > state.score:
            state.root_move = state.best_moves[0]
            state.score = score
        else:
            depth += ONE_PLY


@compiled
def _collect_pv(state: State) -> Any:
    """Fill in the principal variation, and give its length. Its moves are left on the board."""
    longest = min(WIN - abs(state.score), MAX_PLY) if state.proven else _LONGEST_GUESSED_PV
    move = state.root_move
    length = 0
    while move != NOWHERE and length < longest:
        state.pv[length] = move
        length += 1
        if five_for(state, state.side) != NOWHERE:  # so this move ends the game
            break
        make_threats_only(state, move)
        move = _expected_move(state)
    return length


@expanded
def _expected_move(state: State) -> Any:
    """The move that the search would choose here, or `NOWHERE` if that is not known."""
    move = five_for(state, state.side)
    if move == NOWHERE:
        move = five_for(state, 1 - state.side)
    if move == NOWHERE:
        move = double_for(state, state.side)
    if move != NOWHERE:
        return move
    entry = table.probe(state, state.key)
    if table.is_hit(entry):
        return table.move_of(entry)
    return Int(state.best_moves[state.ply]) if win_by_fours(state) else NOWHERE
