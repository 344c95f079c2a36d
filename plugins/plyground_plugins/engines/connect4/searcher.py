"""A board's exact value, or the best move that a limit allows.

To choose a move takes these steps.

1. Unless the book knows, ask whether the mover can win, and then whether it can draw.
2. With time to spare, look for the quickest win or the slowest loss. If the limit ends this step
   the move still keeps the result, and `plies` is the longest that the game can last.
3. Look for other moves that are just as good.
4. If the limit ended the first step, play the most promising move that is not proven to lose.
"""

import math
import time
from collections.abc import Sequence
from functools import cache

from plyground import Analysis, Limit, Move
from plyground_plugins.engines.connect4.book import Book
from plyground_plugins.engines.connect4.bounds import (
    UNLIMITED_NODES,
    Bounds,
    Budget,
    analysis_of,
    centre_first,
    empties_of,
    solution_of,
)
from plyground_plugins.engines.connect4.null_window import NullWindowSolver
from plyground_plugins.games.in_a_row.board import InARow

# The shares of the time, or of the nodes, by which each step of choosing a move must end.
_WIN_SHARE, _DRAW_SHARE, _LAST_SHARE = 0.65, 0.8, 0.92
_MATE_DISTANCE_SHARE = 0.4  # a proof that is found in this much can be found again on the next move


class Connect4Searcher:
    """The compiled solver, together with the book."""

    def __init__(self, sizes: Sequence[tuple[int, int]], book: Book) -> None:
        self._solver = NullWindowSolver(sizes)
        self._book = book

    def analyse(self, board: InARow, limit: Limit) -> Analysis:
        """The best moves on a board whose game is not over; or only its value, if `exact`."""
        solver = self._solver
        if limit.nodes is not None:
            solver = NullWindowSolver.for_nodes(board, limit.nodes)
        if limit.exact:
            empties = empties_of(board)
            score = solver.quick_score(board, empties)
            if score is not None:
                return _exact_analysis(score, empties)
            return _Analyser(board, limit, self._book, solver).solve()
        return _Analyser(board, limit, self._book, solver).choose_moves()


@cache  # to make an analysis takes as long as to solve many an endgame
def _exact_analysis(score: int, empties: int) -> Analysis:
    solution = solution_of(score, empties)
    return Analysis.proven(solution.value, solution.plies)


class _Analyser:
    """The work on one board. Each step keeps what is known, so the limit may end any of them."""

    def __init__(self, board: InARow, limit: Limit, book: Book, solver: NullWindowSolver) -> None:
        self._board = board
        self._limit = limit
        self._book = book
        self._solver = solver
        self._began = time.perf_counter()
        self._seconds = math.inf if limit.seconds is None else limit.seconds
        threads = 1 if limit.has_fixed_effort else limit.threads
        self._budget = Budget(threads=threads, stop=limit.stop)
        self._bounds = book.bounds(board)

    def solve(self) -> Analysis:
        """The exact value, or "unknown"."""
        bounds = self._solver.narrow(self._board, self._bounds, self._budget_until(1))
        if bounds.is_exact:
            return _exact_analysis(bounds.lower, empties_of(self._board))
        return Analysis(nodes=self._budget.spent, out_of_time=self._is_past(1))

    def choose_moves(self) -> Analysis:
        """The best moves that can be found, and what is proven of the board."""
        self._ask(1, _WIN_SHARE)
        self._ask(0, _DRAW_SHARE)  # if that question was too hard, at least make sure of a draw
        self._ask(1, _LAST_SHARE)
        self._ask(0, _LAST_SHARE)
        if self._bounds.is_decided:
            share = _MATE_DISTANCE_SHARE if self._bounds.lower > 0 else _DRAW_SHARE
            self._learn(self._solver.narrow(self._board, self._bounds, self._budget_until(share)))

        bounds = self._bounds
        is_complete = False
        if bounds.move and bounds.is_exact:
            moves, is_complete = self._equally_good_moves()
        elif bounds.move and bounds.lower >= 0:
            moves = [bounds.move]
        else:
            moves = [self._least_refuted_move()]
        out_of_time = not is_complete
        if self._limit.has_fixed_effort:  # no step has an earlier deadline than this share
            out_of_time = out_of_time and self._is_past(_MATE_DISTANCE_SHARE)
        return analysis_of(self._board, bounds, moves, self._budget.spent, out_of_time)

    def _budget_until(self, share: float) -> Budget:
        self._budget.deadline = self._began + share * self._seconds
        self._budget.nodes = int(share * min(self._limit.nodes or math.inf, UNLIMITED_NODES))
        return self._budget

    def _is_past(self, share: float) -> bool:
        return self._limit.is_stopped or time.perf_counter() >= self._began + share * self._seconds

    def _ask(self, target: int, share: float) -> None:
        self._learn(self._solver.ask(self._board, self._bounds, target, self._budget_until(share)))

    def _learn(self, bounds: Bounds) -> None:
        """Take closer bounds, but never lose a move that is known to be good."""
        if bounds.move is None and (bounds.lower >= 0 or bounds.is_exact):
            move = self._solver.move_for(self._board, bounds.lower, self._budget_until(_LAST_SHARE))
            if move is None:
                bounds = self._bounds._replace(upper=bounds.upper)
            else:
                bounds = bounds._replace(move=move)
        self._bounds = bounds

    def _equally_good_moves(self) -> tuple[list[Move], bool]:
        """The moves that are proven as good as the best, and whether all the others are worse."""
        score = self._bounds.lower
        budget = self._budget_until(_MATE_DISTANCE_SHARE)
        moves = []
        is_complete = True
        for move in centre_first(self._board):
            after = self._board.play(move)
            if move == self._bounds.move:
                moves.append(move)
            elif not after.outcome():
                reply = self._solver.ask(after, self._book.bounds(after), 1 - score, budget)
                if reply.upper <= -score:
                    moves.append(move)
                elif reply.lower <= -score:
                    is_complete = False
        return moves, is_complete

    def _least_refuted_move(self) -> Move:
        """The most promising move of those that not even one more quick search can refute."""
        # A dict drops the repeats and keeps the order, and `max` takes the first of equals.
        moves = dict.fromkeys([*self._board.promising_moves(), *centre_first(self._board)])
        return max(moves, key=self._optimistic_score)

    def _optimistic_score(self, move: Move) -> int:
        """The most that a move might still score, where a draw is taken to be enough."""
        after = self._board.play(move)
        if after.outcome():
            return 1
        enough = min(0, self._bounds.upper)
        budget = Budget(self._began + self._seconds, nodes=self._solver.quick_nodes)
        reply = self._solver.narrow(after, self._book.bounds(after), budget)
        reply = self._solver.ask(after, reply, 1 - enough, budget)
        self._budget.spent += budget.spent
        return min(enough, -reply.lower)
