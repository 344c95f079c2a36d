"""TEMPORARY: `review.turning_point` replaces this."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from plyground.core.board import Board
from plyground.core.limit import Limit
from plyground.core.moves import Move, Side
from plyground.errors import blaming_board
from plyground.registry.registry import Registry, prepare
from plyground.search.solve import Prover, for_side


@dataclass(frozen=True)
class LosingMove:
    """The loser was lost after `boards[ply]` was left, and from then on.

    `better` are moves there that are proven to hold. With none, either the game was lost from
    the start (`ply` is None), or there was no time to solve that far back.
    """

    ply: int | None
    better: tuple[Move, ...] = ()


def losing_move(
    boards: Sequence[Board], loser: Side, registry: Registry, seconds: float
) -> LosingMove:
    """Walk back from the end to the loser's last turn that was not already lost."""
    prepare(registry.solvers, boards[0])
    prover, deadline = Prover(registry, Limit()), time.perf_counter() + seconds
    with blaming_board():
        for ply in reversed(range(len(boards))):
            board = boards[ply]
            if board.outcome() or board.to_move() != loser:
                continue
            if for_side(loser, board, prover.value(board, deadline)) != "loss":
                values = prover.move_values(board, max(deadline, time.perf_counter() + seconds / 4))
                holding = (move for move in values if values[move].value in ("win", "draw"))
                return LosingMove(ply, tuple(holding))
    return LosingMove(None)
