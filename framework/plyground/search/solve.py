"""Exact values: from a plugin's solver if one takes the board, and else from the plain search."""

from dataclasses import replace
from functools import cached_property, lru_cache, partial

from plyground.core.analysis import Solution
from plyground.core.board import Board
from plyground.core.limit import NO_LIMIT, Limit
from plyground.core.moves import Move
from plyground.errors import blaming_board
from plyground.registry.registry import Registry, installed, prepare
from plyground.search.alphabeta import MAX_DEPTH, TABLE_SIZE, Search
from plyground.search.engines import ask_engines, sharing_time, until
from plyground.search.retrograde import solve_backwards

UNKNOWN = Solution("unknown")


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
    return Prover(registry or installed(), limit or NO_LIMIT).solve(board, each_move=each_move)


def final_value(board: Board) -> Solution | None:
    """The value of a finished game for the side that would move, or None if the game goes on."""
    outcome = board.outcome()
    if not outcome:
        return None
    if outcome.winner is None:
        return Solution("draw")
    return Solution("win" if outcome.winner == board.to_move() else "loss", 0)


@lru_cache(maxsize=16)  # making a copy can take longer than solving an endgame
def _as_exact(limit: Limit) -> Limit:
    return replace(limit, exact=True)


class Prover:
    """Solves positions of one game, each within `limit`, and keeps what it learns."""

    def __init__(self, registry: Registry, limit: Limit) -> None:
        self._solvers = registry.solvers
        self._limit = _as_exact(limit)

    @cached_property
    def _search(self) -> Search:
        return Search(self._limit)

    def prepare(self, board: Board) -> None:
        """Let the solvers do their slow start-up for this board."""
        prepare(self._solvers, board)

    def solve(self, board: Board, *, each_move: bool = False) -> Solution:
        """Prepare the solvers, and then solve a board, as the function `solve` does."""
        self.prepare(board)
        deadline = self._limit.deadline()
        with blaming_board():
            # The position comes first, as its value is much cheaper than all of its moves' values.
            solution = self.value(board, deadline)
            if each_move:
                return replace(solution, moves=self.move_values(board, deadline))
            return solution

    def value(self, board: Board, deadline: float) -> Solution:
        """The value of any board, if it can be proven before the deadline."""
        return (
            final_value(board)
            or self.ask_solvers(board, deadline)
            or self._plain_search(board, deadline)
        )

    def move_values(self, board: Board, deadline: float) -> dict[Move, Solution]:
        """Each move's value for the mover, as far as they can be proven before the deadline."""
        legal = board.legal_moves()
        # First each move gets a fair share, so that a hard one cannot take the time of easy ones.
        values = {
            move: self._move_value(board, move, own_deadline)
            for move, own_deadline in sharing_time(legal, deadline)
        }
        if not self._limit.has_fixed_effort:
            for move in legal:
                if values[move] == UNKNOWN:
                    values[move] = self._move_value(board, move, deadline)
        return values

    def ask_solvers(self, board: Board, deadline: float) -> Solution | None:
        """The answer of the first solver that takes this live board, or None if none does."""
        found = ask_engines(self._solvers, board, until(deadline, self._limit))
        return None if found is None else found.solution

    def _move_value(self, board: Board, move: Move, deadline: float) -> Solution:
        after = board.play(move)
        solution = self.value(after, deadline).for_side(board.to_move(), after)
        if solution.plies is None:
            return solution
        return Solution(solution.value, solution.plies + 1)

    def _plain_search(self, board: Board, deadline: float) -> Solution:
        """Deepen until the value is proven, or the game turns out small enough to solve whole."""
        search = self._search
        search.set_limit(until(deadline, self._limit))
        nodes_before = search.nodes
        spent_at_last_try = 0
        for found in search.deepen(partial(search.value, board)):
            if found.is_proven:
                return found.solution
            # A deep search that meets the same few positions again and again is in a small game
            # that is long, or goes round in circles. Trying that whole may cost as much as the
            # search has so far, so it is tried again only when the cost has doubled.
            spent = search.nodes - nodes_before
            seems_small = found.depth > 20 and spent > 10 * len(search.table)
            if found.depth == MAX_DEPTH:
                max_positions = TABLE_SIZE
            elif seems_small and spent > 2 * spent_at_last_try:
                max_positions = min(TABLE_SIZE, spent // 2)
            else:
                continue
            spent_at_last_try = spent
            if values := solve_backwards(board, max_positions, deadline):
                return values[board.key()]
        return UNKNOWN
