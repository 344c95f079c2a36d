"""Random games, which are called playouts, on a board that registered no `Playout` of its own."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from random import Random

from plyground.core.board import Board, Outcome, defines_evaluate
from plyground.core.moves import Move, Side, other
from plyground.core.playout import Played
from plyground.search.tactics import has_won

_MAX_PLIES = 600  # some games never end
_MAX_PLIES_IF_EVALUATED = 60
_MAX_MOVES_TRIED_AS_TWINS = 30
_TWIN_SHARE = 0.6  # of the times when both moves were free, and one of them won


def points(outcome: Outcome) -> float:
    """What side 0 gets: 1 for a win, a half for a draw and 0 for a loss."""
    if outcome.winner is None:
        return 0.5
    return 1.0 if outcome.winner == 0 else 0.0


def is_placement(board: Board, rng: Random) -> bool:
    """Whether each move of a random game fills a cell: it is used up, and the rest stay legal."""
    free = set(board.legal_moves())
    while legal := board.legal_moves():
        if free != set(legal):
            return False
        move = rng.choice(legal)
        free.remove(move)
        board = board.play(move)
    return True


class PlainPlayout:
    """Plays any legal move. A game is cut short at the deadline, or soon if the board evaluates."""

    def __init__(self, board: Board, deadline: float = math.inf) -> None:
        self._max_plies = _MAX_PLIES_IF_EVALUATED if defines_evaluate(board) else _MAX_PLIES
        self._deadline = deadline

    def move_keys(self, board: Board, moves: Sequence[Move]) -> Sequence[Hashable]:
        """Each move stands for itself."""
        return moves

    def run(self, board: Board, rng: Random, played: Played) -> float:
        """Side 0's points in one random game, whose moves are added to `played`."""
        random = rng.random
        for _ in range(self._max_plies):
            legal = board.legal_moves()
            if not legal or time.perf_counter() > self._deadline:
                break
            move = legal[int(random() * len(legal))]  # quicker than `rng.choice`
            played[board.to_move()].append(move)
            board = board.play(move)
        if outcome := board.outcome():
            return points(outcome)
        lead = board.evaluate() if board.to_move() == 0 else -board.evaluate()
        # After so many random moves, even a small lead is worth counting: the root enlarges it.
        return 0.5 + math.copysign(math.sqrt(abs(lead)), lead) / 2


class Twins:
    """One side's pairs of moves that do the same job, such as two ways to join the same stones.

    Two moves are twins if, whenever one wins a playout, the other would nearly always have won it
    too. When the opponent takes one, the natural reply is the other.
    """

    def __init__(self) -> None:
        self.reply_to: dict[Hashable, Move] = {}
        self._was_free: defaultdict[Move, Counter[Move]] = defaultdict(Counter)
        """For each winning move, how often each other move could have been played in its place."""
        self._also_won: defaultdict[Move, Counter[Move]] = defaultdict(Counter)

    def learn(self, legal: Sequence[Move], winners: Sequence[Move]) -> None:
        """Count a position in which these of the legal moves win at once."""
        for move in winners:
            was_free = self._was_free[move]
            was_free.update(legal)
            also_won = self._also_won[move]
            also_won.update(winners)
            del also_won[move]

            self.reply_to.pop(move, None)
            best_share = _TWIN_SHARE
            for twin, wins in also_won.items():
                share = wins / (was_free[twin] + 1)  # so that once is not enough
                if share > best_share:
                    best_share = share
                    self.reply_to[move] = twin


class PlacementPlayout(PlainPlayout):
    """For a placement game. It shuffles the moves once, and answers a move with its twin.

    Not asking for the legal moves at every ply halves its time. If that ever proves wrong, as when
    a stone is captured, it goes back to plain playouts for good.
    """

    def __init__(self, board: Board, deadline: float = math.inf) -> None:
        super().__init__(board, deadline)
        self._twins = Twins(), Twins()
        self._is_placement = True

    def run(self, board: Board, rng: Random, played: Played) -> float:
        if self._is_placement:
            made: Played = ([*played[0]], [*played[1]])
            try:
                outcome = self._fill(board, rng, made)
            except Exception:  # noqa: BLE001 - a fault of the board's own will come up again below
                outcome = None
            if outcome:
                played[0][:], played[1][:] = made
                return points(outcome)
            self._is_placement = False
        return super().run(board, rng, played)

    def _fill(self, board: Board, rng: Random, played: Played) -> Outcome | None:
        """The game's outcome, or None if the legal moves turned out not to be the free ones."""
        order = sorted(board.legal_moves(), key=lambda _: rng.random())  # quicker than `shuffle`
        free = set(order)
        replies = [twins.reply_to for twins in self._twins]
        opponents_moves = played[other(board.to_move())]
        last = opponents_moves[-1] if opponents_moves else None
        while free:
            side = board.to_move()
            move = replies[side].get(last, "")
            while move not in free:
                move = order.pop()
            played[side].append(move)
            after = board.play(move)
            if outcome := after.outcome():
                legal = board.legal_moves()
                if free != set(legal):
                    return None
                if outcome.winner == side:
                    self._look_for_twins(board, side, legal)
                return outcome
            free.remove(move)
            board = after
            last = move
        return None

    def _look_for_twins(self, board: Board, side: Side, legal: Sequence[Move]) -> None:
        if len(legal) <= _MAX_MOVES_TRIED_AS_TWINS:
            winners = [move for move in legal if has_won(side, board.play(move))]
            self._twins[side].learn(legal, winners)
