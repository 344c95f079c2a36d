"""Static exchange evaluation: who gains if both sides keep capturing on one square.

Each side captures with its least piece, and may stop when it likes. No move is made, and pins are
not seen, so this is only a quick guess.
"""

from typing import Any

import numpy as np

from plyground_plugins.engines.alphabeta.game import Position
from plyground_plugins.engines.chess.position import (
    PAWN,
    attackers,
    end_of,
    occupied_squares,
    piece_of,
    promotion_of,
    start_of,
    victim_of,
)
from plyground_plugins.engines.jit.compiling import compiled
from plyground_plugins.engines.jit.intrinsics import ONE, Word, lowest_bit

VALUES = np.array([0, 100, 320, 320, 500, 950, 20_000, 0])
"""Of each kind, in hundredths of a pawn."""


@compiled
def gains_at_least(position: Position, move: Word, threshold: int) -> Any:
    """Whether the exchange that a move starts brings the mover this much, which may be below 0."""
    square = end_of(move)
    kind = piece_of(move) >> 1
    lead = VALUES[victim_of(move)] - threshold  # for the side that has just captured
    if promotion_of(move):
        kind = promotion_of(move)
        lead += VALUES[kind] - VALUES[PAWN]
    if lead < 0:
        return False

    occupied = occupied_squares(position) ^ ONE << start_of(move)
    side = position.side ^ 1
    while True:
        # It is `side` that is behind. It needs a capture, and one that puts it ahead.
        lead = VALUES[kind] - lead - 1  # a tie goes to the mover
        if lead < 0:
            break
        takers = attackers(position, square, side, occupied) & ~(ONE << square)
        if not takers:
            break
        kind = PAWN
        while not takers & position.kinds[kind]:
            kind += 1
        occupied ^= ONE << lowest_bit(takers & position.kinds[kind])
        side ^= 1
    return side != position.side
