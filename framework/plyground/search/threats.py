"""Wins in one move: taking them, and stopping them."""

import time
from collections.abc import Sequence

from plyground.core.board import Board
from plyground.core.moves import Move, Side, other


def won_by(side: Side, board: Board) -> bool:
    """Whether the game is over, and that side has won."""
    outcome = board.outcome()
    return outcome is not None and outcome.winner == side


def not_losing_at_once(board: Board, deadline: float) -> Sequence[Move]:
    """The moves that neither lose nor allow a win in one; all of them, if there is no threat.

    A threat refutes nearly every move, and by the same reply. So once found that reply is tried
    first, and if the first few moves are safe there is no threat. That keeps this linear in the
    number of moves, and affordable even when the clock allows no search at all.
    """
    opponent, legal = other(board.to_move()), board.legal_moves()
    safe: list[Move] = []
    refutations: list[Move] = []
    for tried, move in enumerate(legal):
        if len(safe) == tried == 3:
            return legal
        if len(safe) > 1 and time.perf_counter() > deadline:
            break
        after = board.play(move)
        if won_by(opponent, after):
            continue
        replies = after.legal_moves() if after.to_move() == opponent else ()
        likeliest_first = [*(reply for reply in refutations if reply in replies), *replies]
        winner = next((r for r in likeliest_first if won_by(opponent, after.play(r))), None)
        if winner is None:
            safe.append(move)
        elif winner not in refutations:
            refutations.append(winner)
    return safe
