"""Alpha-beta search with a transposition table: the engine under `analyse` and `solve`."""

import math
import time
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, islice

from plyground.core.analysis import Solution
from plyground.core.board import Board
from plyground.core.moves import Move, Side
from plyground.errors import BoardError

# Scores are integers, for the side to move:
#
#   -WIN ....... -DECIDED     -CERTAIN ... 0 ... CERTAIN     DECIDED ....... WIN
#   lost now   lost later     evaluate() times CERTAIN       won later   won now
#
# A win n plies from the root scores WIN - n, so the winner hurries and the loser delays.
WIN = 10**9
DECIDED = WIN - 10**5
CERTAIN = 10**6

MAX_DEPTH = 200  # two Python frames a ply, well inside the default recursion limit
TABLE_SIZE = 400_000  # entries; about 130 MB when full
_EXTENSION = 16  # how far past the horizon an exchange is followed
_TO_THE_END = 10**4  # the depth of an entry that rests on no guess


class OutOfBudget(Exception):
    """The clock or the node allowance ran out."""


def verdict(score: int) -> Solution:
    """What a proven score means."""
    if abs(score) < DECIDED:
        return Solution("draw")
    return Solution("win" if score > 0 else "loss", WIN - abs(score))


class Search:
    """A table and a budget. `exact` tries every move and never calls `evaluate`."""

    def __init__(
        self, *, exact: bool = False, deadline: float = math.inf, max_nodes: float = math.inf
    ) -> None:
        self.deadline = deadline
        self.max_nodes = max_nodes
        self.nodes = 0
        self.guessed = False
        """Whether the latest score rests on an unfinished line, and so is not a proof."""
        # key: (lower bound, upper bound, depth searched, best move)
        self.table: dict[Hashable, tuple[int, int, int, Move]] = {}
        self._exact = exact
        self._killers: dict[int, Move] = {}

    def best_moves(
        self, board: Board, moves: Sequence[Move], worth_trying: int, depth: int
    ) -> tuple[int, list[Move]]:
        """The best score among `moves`, and every move that reaches it.

        Moves after the first `worth_trying` are tried only if those lose.
        """
        side, best, tied = board.to_move(), -WIN, list[Move]()
        self.guessed = False
        for index, move in enumerate(moves):
            if index >= worth_trying and self._may_skip(best, depth, len(moves)):
                self.guessed = True
                break
            # The window opens just below the best so far. At it, a worse move would only be
            # bounded by that score, and look tied.
            score = self._after(board, move, side, depth - 1, 1, best - 1, WIN)
            if score > best:
                best, tied = score, []
            if score == best:
                tied.append(move)
        return best, tied

    def move_score(self, board: Board, move: Move, depth: int) -> int:
        """The exact score of one move, which counts as the first of the `depth` plies."""
        self.guessed = False
        return self._after(board, move, board.to_move(), depth - 1, 1, -WIN, WIN)

    def score(self, board: Board, depth: int, ply: int, alpha: int, beta: int) -> int:
        """Score of a live board for its mover: exact inside the window, a bound outside it."""
        if depth <= 0 and (depth <= -_EXTENSION or board.is_quiet()):
            self.guessed = True
            return 0 if self._exact else round(max(-1.0, min(1.0, board.evaluate())) * CERTAIN)
        # Nothing beats winning with the next move.
        if beta >= WIN - ply:
            beta = WIN - ply - 1
            if alpha >= beta:
                return beta

        key, remembered = board.key(), None
        if entry := self.table.get(key):
            lower, upper, searched, remembered = entry
            if searched >= depth:
                lower, upper = _shift(lower, -ply), _shift(upper, -ply)
                if lower >= beta or upper <= alpha or lower == upper:
                    self.guessed |= searched < _TO_THE_END
                    return lower if lower >= beta else upper

        side, legal = board.to_move(), board.legal_moves()
        if not legal:
            raise BoardError("the board has no legal move and no outcome; add a pass or a draw")
        moves, worth_trying = self._ordered(board, legal, remembered, ply)
        best, best_move, floor = -WIN, legal[0], alpha
        guessed_before, guessed = self.guessed, False
        for index, move in enumerate(moves):
            if index >= worth_trying and self._may_skip(best, depth, len(legal)):
                guessed = True
                break
            self.guessed = False
            score = self._after(board, move, side, depth - 1, ply + 1, alpha, beta)
            guessed |= self.guessed
            if score > best:
                best, best_move = score, move
                if score >= beta:
                    guessed = self.guessed  # this move alone supports the bound
                    self._killers[ply] = move
                    break
                alpha = max(alpha, score)
        self.guessed = guessed_before or guessed

        if len(self.table) >= TABLE_SIZE:
            self.table = dict(islice(self.table.items(), TABLE_SIZE // 2, None))
        stored = _shift(best, ply)
        self.table[key] = (
            stored if best > floor else -2 * WIN,
            stored if best < beta else 2 * WIN,
            depth if guessed else _TO_THE_END,
            best_move,
        )
        return best

    def proves(self, score: int, depth: int) -> bool:
        """Whether the root's score, just found at `depth`, is final."""
        # A win within the horizon is the quickest: any quicker one was within it too.
        return not self.guessed or (abs(score) >= DECIDED and WIN - abs(score) <= depth)

    def line(self, board: Board, move: Move, length: int) -> Iterator[Move]:
        """The play that the search expects, starting with `move`, as far as the table shows it."""
        for _ in range(length):
            yield move
            board = board.play(move)
            if board.outcome() or not (entry := self.table.get(board.key())):
                return
            move = entry[-1]

    def _after(
        self, board: Board, move: Move, side: Side, depth: int, ply: int, alpha: int, beta: int
    ) -> int:
        """Score for `side`, the mover, of playing `move`."""
        if self.nodes >= self.max_nodes or time.perf_counter() > self.deadline:
            raise OutOfBudget
        self.nodes += 1
        board = board.play(move)
        if outcome := board.outcome():
            if outcome.winner is None:
                return 0
            return WIN - ply if outcome.winner == side else ply - WIN
        # A side can move twice running, so flip the sign only when the turn changes.
        if board.to_move() == side:
            return self.score(board, depth, ply, alpha, beta)
        return -self.score(board, depth, ply, -beta, -alpha)

    def _ordered(
        self, board: Board, legal: Sequence[Move], remembered: Move | None, ply: int
    ) -> tuple[Iterator[Move], int]:
        """All the moves, likeliest first, and how many of them the board thinks worth trying."""
        hinted = board.promising_moves()
        first = list(hinted)
        # Without a hint, try the move that last refuted a position at this ply.
        if not hinted and (killer := self._killers.get(ply, "")) in legal:
            first = [killer]
        if remembered is not None and first[:1] != [remembered]:
            first = [remembered, *(move for move in first if move != remembered)]
        rest = (move for move in legal if move not in first) if len(first) < len(legal) else ()
        return chain(first, rest), len(first if hinted else legal)

    def _may_skip(self, best: int, depth: int, moves: int) -> bool:
        """Skipping never hides a defence, so a win or loss that the search reports is real."""
        return not self._exact and best > -DECIDED and depth < moves


def _shift(score: int, plies: int) -> int:
    """The table counts wins from the position itself, since other paths reach it at other plies."""
    if score >= DECIDED:
        return score + plies
    return score - plies if score <= -DECIDED else score
