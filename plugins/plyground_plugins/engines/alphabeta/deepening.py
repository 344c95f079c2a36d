"""Iterative deepening with aspiration windows, and the searcher through which Python runs it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyground import Limit
from plyground_plugins.engines.alphabeta.patterns import Pattern, make_indexer
from plyground_plugins.engines.alphabeta.search import make_search
from plyground_plugins.engines.alphabeta.state import (
    FINISHED,
    HISTORY_SLOTS,
    INFINITE,
    MAX_MOVES,
    PROOF,
    STATE,
    CompiledGame,
    Position,
)
from plyground_plugins.engines.jit import table
from plyground_plugins.engines.jit.compiling import address_of, expanded, load
from plyground_plugins.engines.jit.intrinsics import Int, on_stack, record_reader
from plyground_plugins.engines.jit.searcher import CHECK_NODES, MAX_PLY, Searcher, SearchResult
from plyground_plugins.engines.jit.table import NO_MOVE, State, Table

TABLE_BITS = 20  # 32 MB

_LONGEST_PV = 12
_state_at = record_reader(STATE)


class PatternSearcher(Searcher):
    """A game's compiled search, with the weights of its evaluation."""

    def __init__(
        self, game: CompiledGame, patterns: Sequence[Pattern], weights: NDArray[np.int8], title: str
    ) -> None:
        # Compiled code knows these two only by their addresses, so they must be kept alive.
        self._indexer = make_indexer(patterns)
        self._weights = weights
        if weights.shape[1] != self._indexer["weight_count"]:
            raise ValueError(f"the weights of {title} do not fit its patterns; train them again")
        super().__init__(
            load(_make_think(game), Int, title=title),
            STATE,
            TABLE_BITS,
            indexer=address_of(self._indexer),
            weights=weights.ctypes.data,
        )

    def search(
        self, root: Position, limit: Limit, keys: Sequence[int] = (0,), table: Table | None = None
    ) -> SearchResult:
        """Search a position that has a move.

        `keys` are those by which the game sees a repetition. The last is the position's own.
        """

        def set_root(state: State) -> None:
            state["root"][:] = root
            state["keys"][: len(keys)] = keys
            state["past"] = len(keys) - 1

        return self.run(set_root, limit, table)


def _make_think(game: CompiledGame) -> Callable[[int], int]:
    """The function that `Searcher` calls, which deepens the search until it must stop."""
    search = make_search(game)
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

    @expanded
    def collect_pv(state: State, position: Position) -> int:
        """Follow the table's moves from the root, and give the length of that line."""
        moves = on_stack(np.uint64, MAX_MOVES)
        longest = min(max(state.depth, 1), _LONGEST_PV)
        index = state.root_move
        length = 0
        while length < longest and index < list_moves(position, moves):
            state.pv[length] = moves[index]
            length += 1
            position = play(position, moves[index])
            index = table.move_of(table.probe(state, key_of(position)))
        return length

    def think(address: int) -> int:
        state = _state_at(address)
        root = state.root[0], state.root[1], state.root[2]
        _reset(state, table.move_of(table.probe(state, key_of(root))))
        depth = Int(1)
        while depth != FINISHED:
            if depth > PROOF and not state.proven:
                prove_result(state, root, depth)
                if state.stopped or state.result_only or state.score == 0:
                    break
            aspiration_search(state, root, depth)
            if state.stopped:
                break
            depth = next_depth(root, depth, state.score)
            # Helpers skip every other depth, so that the threads fill the table for one another.
            if state.thread > 0 and depth < PROOF and (depth + state.thread) % 2:
                depth = next_depth(root, depth, Int(0))
            depth = _within_max_depth(state, depth)
        return collect_pv(state, root)

    return think


@expanded
def _reset(state: State, hash_move: int) -> None:
    """Forget the last search. The hash move is the answer if time runs out at once."""
    state.root_move = 0 if hash_move == NO_MOVE else hash_move
    state.nodes = state.score = state.depth = 0
    state.stopped = state.proven = False
    state.next_check = CHECK_NODES
    for slot in range(2 * HISTORY_SLOTS):
        state.history[slot] = 0
    for ply in range(MAX_PLY):
        state.killers[ply] = 0


@expanded
def _within_max_depth(state: State, depth: int) -> Any:
    """The depth to search next. A game may ask to leap past the limit, to the end of the game."""
    plies = depth - PROOF if depth > PROOF else depth
    if depth == FINISHED or plies <= state.max_depth:
        return depth
    return state.max_depth if state.depth < state.max_depth else FINISHED
