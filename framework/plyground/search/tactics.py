"""Wins in one move: finding them, and stopping them."""

import math
import time
from collections.abc import Sequence

from plyground.core.board import Board
from plyground.core.moves import Move, Side, other

_MOVES_TO_SAMPLE = 3  # one move may happen to stop a threat, but hardly three different ones


def has_won(side: Side, board: Board) -> bool:
    """Whether the game is over, and that side has won."""
    outcome = board.outcome()
    return outcome is not None and outcome.winner == side


def winning_moves(board: Board) -> list[Move]:
    """The moves that win at once for the side to move."""
    side = board.to_move()
    return [move for move in board.legal_moves() if has_won(side, board.play(move))]


def is_safe(board: Board, move: Move) -> bool:
    """Whether a move neither loses at once, nor lets the opponent win at once."""
    opponent = other(board.to_move())
    after = board.play(move)
    return not has_won(opponent, after) and _winning_reply(opponent, after, []) is None


def moves_worth_searching(board: Board, deadline: float = math.inf) -> Sequence[Move]:
    """The safe moves if the opponent threatens to win at once, and otherwise all the moves.

    This takes a time in proportion to the number of moves, so it is affordable even when the
    clock allows no search. After the deadline it stops as soon as it has two safe moves.
    """
    opponent = other(board.to_move())
    legal = board.legal_moves()
    safe: list[Move] = []
    threats: list[Move] = []
    for tried, move in enumerate(legal):
        if tried == _MOVES_TO_SAMPLE and len(safe) == tried:
            return legal
        if len(safe) > 1 and time.perf_counter() > deadline:
            break
        after = board.play(move)
        if has_won(opponent, after):
            continue
        reply = _winning_reply(opponent, after, threats)
        if reply is None:
            safe.append(move)
        elif reply not in threats:
            threats.append(reply)
    return safe


def _winning_reply(side: Side, board: Board, likeliest: Sequence[Move]) -> Move | None:
    """A move by which `side` wins at once, if it is to move. The `likeliest` are tried first."""
    if board.to_move() != side:
        return None
    legal = board.legal_moves()
    first = [move for move in likeliest if move in legal]
    for move in [*first, *legal]:
        if has_won(side, board.play(move)):
            return move
    return None
