"""Alpha-beta search with a transposition table, for any board. This is the "plain search"."""

import math
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import chain, islice
from typing import TypeAlias, TypeVar

from plyground.core.analysis import Analysis
from plyground.core.board import Board
from plyground.core.limit import NO_LIMIT, Limit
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
_QUIESCENCE_PLIES = 16  # how far past the horizon an exchange is followed
_TO_THE_END = 10**4  # the depth of a table entry that rests on no guess
_NO_BOUND = 2 * WIN
_CHEAP_NODES = 300

_TableEntry: TypeAlias = tuple[int, int, int, Move]
"""A lower bound, an upper bound, the depth searched and the best move. A class would be slower."""

_Result = TypeVar("_Result")


class _LimitReached(Exception):
    """Unwinds the search when its time or its nodes run out."""


class Search:
    """A transposition table, and the limit that the next search must keep.

    An `exact` search tries every move, and never calls the board's `evaluate`.
    """

    def __init__(self, limit: Limit = NO_LIMIT) -> None:
        self.nodes = 0
        self.table: dict[Hashable, _TableEntry] = {}
        self._killer_moves: dict[int, Move] = {}
        self._guessed = False
        """Whether the latest score rests on a line that was not followed to the end."""
        self.set_limit(limit)

    def set_limit(self, limit: Limit) -> None:
        """Start on a new limit from now. The table is kept."""
        self.out_of_time = False
        self._exact = limit.exact
        self._stop = limit.stop
        self._deadline = limit.deadline()
        self._max_depth = min(limit.depth or MAX_DEPTH, MAX_DEPTH)
        self._max_nodes = self.nodes + (limit.nodes or math.inf)

    def deepen(self, search_to: Callable[[int], _Result]) -> Iterator[_Result]:
        """Iterative deepening: yield `search_to(depth)` for ever greater depths, up to the limit.

        A pass that the limit cuts short yields nothing.
        """
        depth = 1
        while True:
            nodes_before = self.nodes
            try:
                result = search_to(depth)
            except _LimitReached:
                return
            yield result
            if depth == self._max_depth:
                return
            step = 1
            if self._exact:  # it has no use for shallow guesses, so it takes longer steps
                step = 2
                if self.nodes - nodes_before < _CHEAP_NODES:
                    step += min(depth, 4)
            depth = min(self._max_depth, depth + step)

    def value(self, board: Board, depth: int) -> Analysis:
        """What a live board is worth, with no move named."""
        self._guessed = False
        return self._analysis(self._alphabeta(board, depth, 0, -WIN, WIN), depth, {})

    def best_moves(
        self, board: Board, likely: Sequence[Move], unlikely: Sequence[Move], depth: int
    ) -> Analysis:
        """The moves that tie for the best score. The `unlikely` are tried if the others lose."""
        side = board.to_move()
        moves = [*likely, *unlikely]
        best_score = -WIN
        best_moves: list[Move] = []
        self._guessed = False
        for index, move in enumerate(moves):
            if index >= len(likely) and self._may_skip_the_rest(best_score, depth, len(moves)):
                self._guessed = True
                break
            # The window opens just below the best score so far. If it opened at that score, a
            # worse move would be bounded by it, and look like a tie.
            score = self._score_move(board, move, side, depth - 1, 1, best_score - 1, WIN)
            if score > best_score:
                best_score = score
                best_moves = [move]
            elif score == best_score:
                best_moves.append(move)
        return self._analysis(best_score, depth, {move: (move,) for move in best_moves})

    def one_move(self, board: Board, move: Move, depth: int) -> Analysis:
        """What one move is worth. It counts as the first of the `depth` plies."""
        self._guessed = False
        score = self._score_move(board, move, board.to_move(), depth - 1, 1, -WIN, WIN)
        return self._analysis(score, depth, {move: self.principal_variation(board, move, depth)})

    def principal_variation(self, board: Board, move: Move, length: int) -> tuple[Move, ...]:
        """The play that the search expects, starting with `move`, as far as the table shows it."""
        line = [move]
        while len(line) < length:
            board = board.play(line[-1])
            if board.outcome() or board.key() not in self.table:
                break
            *_, best_move = self.table[board.key()]
            line.append(best_move)
        return tuple(line)

    def _analysis(self, score: int, depth: int, lines: dict[Move, tuple[Move, ...]]) -> Analysis:
        """What the root's score, just found at `depth`, means."""
        plies = WIN - abs(score)
        is_decided = abs(score) >= DECIDED
        # A win within the horizon is the quickest, since any quicker one was within it too.
        if is_decided and (plies <= depth or not self._guessed):
            return Analysis.proven("win" if score > 0 else "loss", plies, lines=lines, depth=depth)
        if not self._guessed:
            return Analysis.proven("draw", lines=lines, depth=depth)
        return Analysis(lines=lines, score=max(-1.0, min(1.0, score / CERTAIN)), depth=depth)

    def _alphabeta(self, board: Board, depth: int, ply: int, alpha: int, beta: int) -> int:
        """A live board's score for its mover: exact inside the window, a bound outside it."""
        if depth <= 0 and (depth <= -_QUIESCENCE_PLIES or board.is_quiet()):
            self._guessed = True
            if self._exact:
                return 0
            return round(max(-1.0, min(1.0, board.evaluate())) * CERTAIN)

        # Mate distance pruning: nothing beats winning with the next move.
        if beta >= WIN - ply:
            beta = WIN - ply - 1
            if alpha >= beta:
                return beta

        key = board.key()
        table_move = None
        if entry := self.table.get(key):
            lower, upper, searched, table_move = entry
            if searched >= depth:
                lower = _shift_wins(lower, -ply)
                upper = _shift_wins(upper, -ply)
                if lower >= beta or upper <= alpha or lower == upper:
                    self._guessed |= searched < _TO_THE_END
                    return lower if lower >= beta else upper

        side = board.to_move()
        legal = board.legal_moves()
        if not legal:
            raise BoardError("the board has no legal move and no outcome; add a pass or a draw")
        moves, likely_count = self._ordered_moves(board, legal, table_move, ply)
        best_score = -WIN
        best_move = legal[0]
        original_alpha = alpha
        guessed_elsewhere = self._guessed
        guessed_here = False
        for index, move in enumerate(moves):
            if index >= likely_count and self._may_skip_the_rest(best_score, depth, len(legal)):
                guessed_here = True
                break
            self._guessed = False
            score = self._score_move(board, move, side, depth - 1, ply + 1, alpha, beta)
            guessed_here |= self._guessed
            if score > best_score:
                best_score = score
                best_move = move
                if score >= beta:
                    guessed_here = self._guessed  # this move alone supports the bound
                    self._killer_moves[ply] = move
                    break
                alpha = max(alpha, score)
        self._guessed = guessed_elsewhere or guessed_here

        if len(self.table) >= TABLE_SIZE:  # forget the older half
            self.table = dict(islice(self.table.items(), TABLE_SIZE // 2, None))
        stored = _shift_wins(best_score, ply)
        self.table[key] = (
            stored if best_score > original_alpha else -_NO_BOUND,
            stored if best_score < beta else _NO_BOUND,
            depth if guessed_here else _TO_THE_END,
            best_move,
        )
        return best_score

    def _score_move(
        self, board: Board, move: Move, side: Side, depth: int, ply: int, alpha: int, beta: int
    ) -> int:
        """A move's score for `side`, which makes it. `depth` and `ply` are those after the move."""
        if self.nodes >= self._max_nodes:
            raise _LimitReached
        if time.perf_counter() > self._deadline or (self._stop and self._stop.is_set()):
            self.out_of_time = True
            raise _LimitReached
        self.nodes += 1
        board = board.play(move)
        if outcome := board.outcome():
            if outcome.winner is None:
                return 0
            return WIN - ply if outcome.winner == side else ply - WIN
        # A side can move twice running, so flip the sign only when the turn changes.
        if board.to_move() == side:
            return self._alphabeta(board, depth, ply, alpha, beta)
        return -self._alphabeta(board, depth, ply, -beta, -alpha)

    def _ordered_moves(
        self, board: Board, legal: Sequence[Move], table_move: Move | None, ply: int
    ) -> tuple[Iterator[Move], int]:
        """All the moves, the likeliest first, and how many of them must be tried."""
        promising = board.promising_moves()
        first = list(promising)
        if not promising:
            # A killer move is the one that last refuted another position at this ply.
            killer = self._killer_moves.get(ply, "")
            if killer in legal:
                first = [killer]
        if table_move is not None and first[:1] != [table_move]:
            first = [table_move, *(move for move in first if move != table_move)]
        likely_count = len(first) if promising else len(legal)
        if len(first) == len(legal):
            return iter(first), likely_count
        rest = (move for move in legal if move not in first)  # lazy, as a cutoff usually spares it
        return chain(first, rest), likely_count

    def _may_skip_the_rest(self, best_score: int, depth: int, move_count: int) -> bool:
        """Whether to leave out the moves that the board does not think promising.

        They are tried while all else loses, so a win or a loss that the search reports is real.
        They are also tried once the search is deep enough that it may reach the end of the game.
        """
        return not self._exact and best_score > -DECIDED and depth < move_count


def _shift_wins(score: int, plies: int) -> int:
    """Count a win or a loss from `plies` further on.

    The table counts from the position itself, since other paths may reach it at other plies.
    """
    if score >= DECIDED:
        return score + plies
    if score <= -DECIDED:
        return score - plies
    return score
