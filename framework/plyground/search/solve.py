"""Exact values: from a plugin's solver if one takes the board, else from the generic search."""

import math
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from plyground.core.analysis import Solution, Value
from plyground.core.board import Board
from plyground.core.limit import Limit
from plyground.core.moves import Move, Side
from plyground.errors import PlygroundError, blaming_board, their_traceback
from plyground.registry.registry import Registry, installed, prepare
from plyground.search.alphabeta import (
    MAX_DEPTH,
    TABLE_SIZE,
    WIN,
    OutOfBudget,
    Search,
    verdict,
)
from plyground.search.retrograde import solve_backwards

UNKNOWN = Solution("unknown")
_REVERSED: dict[Value, Value] = {"win": "loss", "loss": "win"}
_CHEAP_NODES = 300
_MOVES_SECONDS = 5.0


def solve(
    board: Board,
    *,
    limit: Limit | None = None,
    registry: Registry | None = None,
    each_move: bool = False,
) -> Solution:
    """The exact value for the side to move, or `unknown` when time runs out: never a guess.

    With no limit, a large board can take longer than you have. A solver's start-up is not counted.
    """
    return Prover(registry or installed(), limit or Limit()).solve(board, each_move=each_move)


def final_value(board: Board) -> Solution | None:
    """The value of a finished game, for the side that would move; None if it goes on."""
    outcome = board.outcome()
    if not outcome:
        return None
    if outcome.winner is None:
        return Solution("draw")
    return Solution("win" if outcome.winner == board.to_move() else "loss", 0)


def for_side(side: Side, board: Board, solution: Solution) -> Value:
    """A board's value as `side` sees it, whoever is to move."""
    if board.to_move() == side:
        return solution.value
    return _REVERSED.get(solution.value, solution.value)


class Prover:
    """Solves positions of one game, each within `limit`, and keeps what it learns."""

    def __init__(self, registry: Registry, limit: Limit, *, nodes: float = math.inf) -> None:
        self._registry = registry
        self._limit = limit
        self._nodes = nodes

    @cached_property
    def _search(self) -> Search:
        return Search(exact=True)

    def solve(self, board: Board, *, each_move: bool = False) -> Solution:
        """As the function `solve`."""
        deadline = self.start_clock(board)
        with blaming_board():
            # The position comes first: its value is much cheaper than all of its moves'.
            solution = self.value(board, deadline)
            return (
                replace(solution, moves=self.move_values(board, deadline))
                if each_move
                else solution
            )

    def value_then_moves(self, board: Board, *, patient: bool) -> Iterator[Solution]:
        """The value, which is often far quicker to find; and then the same with its `moves`.

        A win in one can stand beside hopelessly hard moves, so unless `patient` they get a few
        seconds, or twenty times what the value took.
        """
        deadline, began = self.start_clock(board), time.perf_counter()
        with blaming_board():
            solution = self.value(board, deadline)
        yield solution
        if not patient:
            deadline = began + max(_MOVES_SECONDS, 20 * (time.perf_counter() - began))
        with blaming_board():
            moves = self.move_values(board, deadline)
        yield replace(solution, moves=moves)

    def start_clock(self, board: Board) -> float:
        """Get the solvers ready, and then give the deadline that the limit sets."""
        prepare(self._registry.solvers, board)
        seconds = self._limit.seconds
        return time.perf_counter() + (math.inf if seconds is None else seconds)

    def move_values(self, board: Board, deadline: float) -> dict[Move, Solution]:
        """Each move's value for the mover. One hard move does not starve the others of time."""
        side, found = board.to_move(), dict.fromkeys(board.legal_moves(), UNKNOWN)
        for sharing in (True, False):
            waiting = [move for move in found if found[move] == UNKNOWN]
            for left, move in zip(range(len(waiting), 0, -1), waiting, strict=True):
                now, after = time.perf_counter(), board.play(move)
                share = now + (deadline - now) / left if sharing else deadline
                solution = self.value(after, share)
                plies = None if solution.plies is None else solution.plies + 1
                found[move] = Solution(for_side(side, after, solution), plies)
        return found

    def value(self, board: Board, deadline: float) -> Solution:
        """The value of any board, if it can be had by `deadline` on `time.perf_counter`."""
        return (
            final_value(board) or self.ask_solvers(board, deadline) or self._deepen(board, deadline)
        )

    def ask_solvers(self, board: Board, deadline: float) -> Solution | None:
        """The answer of the first solver that takes this live board."""
        for entry in self._registry.solvers:
            limit, left = self._limit, deadline - time.perf_counter()
            if left < math.inf or limit.seconds is not None:  # a copy costs more than an endgame
                limit = replace(limit, seconds=None if left == math.inf else max(0.0, left))
            try:
                solution: Solution | None = entry.target(board, limit)
            except Exception as error:
                message = f"the solver {entry.name}, from {entry.origin}, failed"
                raise PlygroundError(f"{message}\n{their_traceback(error)}") from error
            if solution is not None:
                return solution
        return None

    def _deepen(self, board: Board, deadline: float) -> Solution:
        search = self._search
        search.deadline, search.max_nodes = deadline, search.nodes + self._nodes
        depth, began, tried_at = 1, search.nodes, 0
        while True:
            before, search.guessed = search.nodes, False
            try:
                score = search.score(board, depth, 0, -WIN, WIN)
            except OutOfBudget:
                return UNKNOWN
            if search.proves(score, depth):
                return verdict(score)
            # Meeting the same few positions again and again is the sign of a small game that is
            # long, or goes round in circles. Trying it whole may cost as much as the search so far.
            spent, last = search.nodes - began, depth == MAX_DEPTH
            if last or (depth > 20 and spent > max(10 * len(search.table), 2 * tried_at)):
                tried_at = spent
                most = TABLE_SIZE if last else min(TABLE_SIZE, spent // 2)
                if values := solve_backwards(board, most, deadline):
                    return values[board.key()]
            if last:
                return UNKNOWN
            cheap = search.nodes - before < _CHEAP_NODES
            depth = min(MAX_DEPTH, depth + (min(depth, 4) if cheap else 0) + 2)
