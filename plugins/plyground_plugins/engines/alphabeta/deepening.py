"""Iterative deepening with aspiration windows."""

from collections.abc import Callable
from typing import Any

import numpy as np

from plyground_plugins.engines.alphabeta import ordering
from plyground_plugins.engines.alphabeta.game import (
    FINISHED,
    INFINITE,
    PROOF,
    CompiledGame,
    Position,
)
from plyground_plugins.engines.alphabeta.search import make_search
from plyground_plugins.engines.alphabeta.state import layout_of
from plyground_plugins.engines.jit import table
from plyground_plugins.engines.jit.compiling import compiled, expanded, inlined
from plyground_plugins.engines.jit.intrinsics import Int, on_stack, perf_counter_ns, record_reader
from plyground_plugins.engines.jit.searcher import CHECK_NODES, LONGEST_PV, add_report
from plyground_plugins.engines.jit.table import State


def make_think(game: CompiledGame) -> Callable[[int], int]:
    """The function that `Searcher` calls, which deepens the search until it must stop."""
    search = make_search(game)
    state_at = record_reader(layout_of(game))
    max_moves = game.max_moves
    root_of = game.root_of
    list_moves = game.list_moves
    play = game.play
    key_of = game.key_of
    next_depth = game.next_depth
    aspiration_window = game.aspiration_window

    @expanded
    def prove_result(state: State, root: Position, depth: int) -> None:
        """Find who wins, which is far cheaper than finding by how much."""
        score = search(state, root, depth, Int(0), Int(-1), Int(1))
        if state.stopped:
            return
        if score * state.score <= 0:  # the last guess is kept only if it had the right sign
            state.score = score
        state.proven = True
        state.depth = depth

    @expanded
    def aspiration_search(state: State, root: Position, depth: int) -> None:
        """Expect the last score again, and widen the window on whichever side that is wrong."""
        width = aspiration_window if depth > 3 else 2 * INFINITE
        alpha = max(state.score - width, -INFINITE)
        beta = min(state.score + width, INFINITE)
        while True:
            score = search(state, root, depth, Int(0), alpha, beta)
            if state.stopped:
                return
            if alpha < score < beta:
                break
            width *= 2
            if score <= alpha:
                alpha = max(score - width, -INFINITE)
            else:
                beta = min(score + width, INFINITE)
        state.score = score
        state.depth = depth

    @compiled
    def collect_pv(state: State, position: Position) -> int:
        """Follow the table's moves from the root, and give the length of that line."""
        moves = on_stack(np.uint64, max_moves)
        longest = min(max(state.depth, 1), LONGEST_PV)
        index = state.root_move
        length = 0
        while length < longest and index < list_moves(position, moves):
            state.pv[length] = moves[index]
            length += 1
            position = play(position, moves[index])
            index = table.move_of(table.probe(state, key_of(position) ^ state.salt))
        return length

    def think(address: int) -> int:
        state = state_at(address)
        root = root_of(state)
        count = list_moves(root, on_stack(np.uint64, max_moves))
        hash_move = table.move_of(table.probe(state, key_of(root) ^ state.salt))
        _reset(state, hash_move, count)
        began = perf_counter_ns()
        steady_depths = 0  # in a row, with the same move and a score that has not fallen
        depth = Int(1)
        while depth != FINISHED:
            if depth > PROOF and not state.proven:
                prove_result(state, root, depth)
                if state.stopped or state.result_only or state.score == 0:
                    break
            last_move, last_score = state.root_move, state.score
            aspiration_search(state, root, depth)
            if state.stopped:
                break
            if state.is_watched:
                add_report(state, collect_pv(state, root))

            is_steady = (
                state.root_move == last_move and state.score > last_score - aspiration_window
            )
            steady_depths = steady_depths + 1 if is_steady else 0
            if _has_thought_enough(state, (perf_counter_ns() - began) / 1e9, steady_depths):
                break
            depth = next_depth(root, depth, state.score)
            # Helpers skip every other depth, so that the threads fill the table for one another.
            if state.thread > 0 and depth < PROOF and (depth + state.thread) % 2:
                depth = next_depth(root, depth, Int(0))
            depth = _within_max_depth(state, depth)
        return collect_pv(state, root)

    return think


@expanded
def _reset(state: State, hash_move: int, count: int) -> None:
    """Forget the last search. The hash move is the answer if time runs out at once."""
    state.root_move = hash_move if hash_move < count else 0
    state.nodes = state.score = state.depth = 0
    state.stopped = state.proven = False
    state.next_check = CHECK_NODES
    ordering.start_search(state)


@inlined
def _has_thought_enough(state: State, seconds_taken: float, steady_depths: int) -> Any:
    """Under a game clock, a clear move is made early, which saves time for one in doubt."""
    if state.thread > 0 or not state.usual_seconds:
        return False
    share = max(0.5, 1.3 - 0.16 * steady_depths)
    return seconds_taken > share * state.usual_seconds


@expanded
def _within_max_depth(state: State, depth: int) -> Any:
    """The depth to search next. A game may ask to leap past the limit, to the end of the game."""
    plies = depth - PROOF if depth > PROOF else depth
    if depth == FINISHED or plies <= state.max_depth:
        return depth
    return state.max_depth if state.depth < state.max_depth else FINISHED
