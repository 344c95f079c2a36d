"""Playouts: the random games by which Monte Carlo tree search judges a position."""

import math
from collections.abc import Hashable, Sequence
from random import Random

from plyground import Board, Move, Outcome

_MAX_PLIES = 600  # some games never end
_MAX_PLIES_IF_EVALUATED = 60


def points(outcome: Outcome) -> float:
    """What side 0 gets: 1 for a win, a half for a draw and 0 for a loss."""
    if outcome.winner is None:
        return 0.5
    return 1.0 if outcome.winner == 0 else 0.0


class PlainPlayout:
    """The `Playout` for a board that registered none. It uses the board's own methods."""

    def __init__(self, board: Board) -> None:
        can_evaluate = type(board).evaluate is not Board.evaluate
        self._max_plies = _MAX_PLIES_IF_EVALUATED if can_evaluate else _MAX_PLIES

    def move_keys(self, board: Board, moves: Sequence[Move]) -> Sequence[Hashable]:
        """Each move stands for itself."""
        return moves

    def run(
        self, board: Board, rng: Random, played: tuple[list[Hashable], list[Hashable]]
    ) -> float:
        """Side 0's points in one random game, whose moves are added to `played`."""
        random = rng.random
        for _ in range(self._max_plies):
            legal = board.legal_moves()
            if not legal:
                break
            move = legal[int(random() * len(legal))]  # quicker than `rng.choice`
            played[board.to_move()].append(move)
            board = board.play(move)
        if outcome := board.outcome():
            return points(outcome)
        lead = board.evaluate() if board.to_move() == 0 else -board.evaluate()
        # After so many random moves, even a small lead is worth counting: the root enlarges it.
        return 0.5 + math.copysign(math.sqrt(abs(lead)), lead) / 2
