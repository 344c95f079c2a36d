"""Finds scores by null window searches, each of which asks: is the score at least some target?"""

import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Self

from plyground import Move
from plyground_plugins.engines.connect4.bitboards import make_shape
from plyground_plugins.engines.connect4.bounds import (
    UNLIMITED_NODES,
    Bounds,
    Budget,
    centre_first,
    next_target,
)
from plyground_plugins.engines.connect4.search import STATE, STOPPED, search_window
from plyground_plugins.engines.connect4.table import LARGE_BITS, SMALL_BITS, allocate_table
from plyground_plugins.engines.jit.compiling import address_of, load, record
from plyground_plugins.engines.jit.intrinsics import Int, Word
from plyground_plugins.engines.jit.threads import run_threads, usable_threads
from plyground_plugins.games.in_a_row.board import InARow

_QUICK_NODES = 10_000  # about a millisecond


@cache
def _compiled_search() -> Callable[[int, int, Any, Any, int, int], int]:
    return load(search_window, Int, Int, Word, Word, Int, Int, title="the Connect Four solver")


class _QuickState(threading.local):
    """A state for each calling thread, kept because making one costs more than a small search."""

    def __init__(self, table_address: int, nodes: int) -> None:
        self._record = record(STATE, table=table_address, max_nodes=nodes)
        self.address = address_of(self._record)


class NullWindowSolver:
    """The compiled search and its table, for up to 63 sizes of board. It is thread-safe.

    Every question first gets a search of `quick_nodes` on the calling thread, whatever the budget.
    Most are answered by that, sooner than another thread could start.
    """

    def __init__(
        self,
        sizes: Sequence[tuple[int, int]],
        table_bits: int = LARGE_BITS,
        quick_nodes: int = _QUICK_NODES,
    ) -> None:
        self.table = allocate_table(table_bits)
        self.quick_nodes = quick_nodes
        self._search_window = _compiled_search()
        self._shapes = [make_shape(*size, tag, table_bits) for tag, size in enumerate(sizes, 1)]
        self._shape_addresses = dict(zip(sizes, map(address_of, self._shapes), strict=True))
        self._table_address = self.table.ctypes.data
        self._quick_state = _QuickState(self._table_address, quick_nodes)

    @classmethod
    def for_nodes(cls, board: InARow, nodes: int) -> Self:
        """A solver with an empty table, whose quick searches are a small part of those nodes."""
        table_bits = min(max(nodes.bit_length() - 2, SMALL_BITS), LARGE_BITS)
        quick_nodes = min(nodes // 200 + 1, _QUICK_NODES)
        return cls([(board.rules.width, board.rules.height)], table_bits, quick_nodes)

    def quick_score(self, board: InARow, empties: int) -> int | None:
        """The exact score of an unfinished board, if a quick search is enough.

        Most endgames take less time than Python needs to ask one question, so this is one call.
        """
        shape = self._shape_addresses[board.rules.width, board.rules.height]
        state = self._quick_state.address
        lower, upper = -(empties // 2), (empties + 1) // 2
        score = self._search_window(shape, state, board.mine, board.theirs, lower, upper)
        return None if score == STOPPED else score

    def narrow(self, board: InARow, bounds: Bounds, budget: Budget) -> Bounds:
        """Closer bounds, which are exact unless the budget runs out."""
        while not bounds.is_exact:
            closer = self.ask(board, bounds, next_target(bounds.lower, bounds.upper), budget)
            if closer == bounds or budget.is_used_up():
                return closer
            bounds = closer
        return bounds

    def decide(self, board: InARow, bounds: Bounds, budget: Budget) -> Bounds:
        """Bounds that say who wins, unless the budget runs out."""
        bounds = self.ask(board, bounds, 1, budget)
        return self.ask(board, bounds, 0, budget)

    def ask(self, board: InARow, bounds: Bounds, target: int, budget: Budget) -> Bounds:
        """Bounds that say whether the score reaches `target`, unless the budget runs out."""
        if not bounds.lower < target <= bounds.upper:
            return bounds
        score = self._search(board, target, budget, UNLIMITED_NODES)
        if score == STOPPED:
            return bounds
        if score >= target:
            return Bounds(score, bounds.upper)
        return bounds._replace(upper=score)

    def move_for(self, board: InARow, score: int, budget: Budget) -> Move | None:
        """A move that reaches a score which the board is known to reach, if the budget allows.

        The table holds no moves, but the search that proved the score has left its move's board
        there. So every move gets a short search before any gets a longer one.
        """
        candidates = {move: board.play(move) for move in centre_first(board)}
        for move, after in candidates.items():
            if after.outcome():  # a win, or the only move
                return move
        nodes = 16
        while candidates:
            for move, after in list(candidates.items()):
                reply = self._search(after, 1 - score, budget, nodes)
                if reply == STOPPED:
                    continue
                if reply <= -score:
                    return move
                del candidates[move]
            if nodes > self.quick_nodes // 10 and budget.is_used_up():
                break
            nodes *= 4
        return None

    def _search(self, board: InARow, target: int, budget: Budget, nodes: int) -> int:
        """A lower bound that is `target` or more, an upper bound that is less, or `STOPPED`."""
        shape = self._shape_addresses[board.rules.width, board.rules.height]

        def search(state: Any) -> int:
            mine, theirs = board.mine, board.theirs
            return self._search_window(shape, address_of(state), mine, theirs, target - 1, target)

        state = self._new_state(min(nodes, self.quick_nodes), threads=1)
        score = search(state)
        budget.spent += int(state["nodes"])
        if score != STOPPED or nodes <= self.quick_nodes or budget.is_used_up():
            return score

        # All threads get the same question, and divide the work through the table.
        threads = usable_threads(budget.threads)
        nodes = min(nodes, budget.nodes - budget.spent)
        states = [self._new_state(nodes, threads) for _ in range(threads)]
        scores = run_threads(search, states, budget.deadline, budget.stop)
        budget.spent += sum(int(state["nodes"]) for state in states)
        return next((score for score in scores if score != STOPPED), STOPPED)

    def _new_state(self, nodes: int, threads: int) -> Any:
        return record(STATE, table=self._table_address, max_nodes=nodes, threads=threads)
