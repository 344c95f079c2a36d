"""How good a checkers position is for the mover: material, plus what the network makes of it.

A man is worth 200 before the network's part is added. There are no endgame tables:
`material_score` and the search are enough to win with two kings against one, or three against two.
"""

from typing import Any

import numpy as np

from plyground_plugins.engines.alphabeta.game import Position
from plyground_plugins.engines.alphabeta.network import PHASES, SWAP_SIDES, network_score
from plyground_plugins.engines.checkers.bitboards import (
    PLAY_ON,
    QUIET_SHIFT,
    WHITE_MOVES,
    above,
    below,
    packed,
    rotated,
)
from plyground_plugins.engines.jit.compiling import compiled, inlined
from plyground_plugins.engines.jit.intrinsics import Int, popcount
from plyground_plugins.engines.jit.table import State
from plyground_plugins.engines.jit.vectors import spread

WIDTH = 256

_MAN_VALUE, _KING_VALUE = 200, 260
_ENDGAME_PIECES = 10
_WHITES_VIEW = SWAP_SIDES | 31  # the 32 squares in the opposite order


@compiled
def evaluate(state: State, position: Position) -> Any:
    """The score of a position in which the mover has no capture. It fades as a draw comes near."""
    views = views_of(position)
    places = views[0] & 1, views[1] & 1
    score = material_score(position)
    score += network_score(state, cells_of(position), views, places, phase_of(position))
    rest = position[2]
    quiet_plies = 0 if rest & PLAY_ON else Int(rest >> QUIET_SHIFT)
    return np.sign(score) * (abs(score) * (160 - quiet_plies) // 160)


@inlined
def cells_of(position: Position) -> Any:
    """The 32 squares as Black sees them. Its men are 2 and its kings 4, and White's are 3 and 5."""
    black, white, rest = position
    kings = (black | white) & rest
    if rest & WHITE_MOVES:
        black, white, kings = rotated(white), rotated(black), rotated(kings)
    return spread(packed(black | white), 2) + spread(packed(kings), 2) + spread(packed(white), 1)


@inlined
def views_of(position: Position) -> tuple[int, int]:
    """The mover's view, and the other side's."""
    mover = _WHITES_VIEW if position[2] & WHITE_MOVES else 0
    return mover, mover ^ _WHITES_VIEW


@inlined
def phase_of(position: Position) -> Any:
    """It falls by one for every three pieces that are taken."""
    return min((popcount(position[0] | position[1]) - 1) // 3, PHASES - 1)


@inlined
def material_score(position: Position) -> Any:
    """The part of the score that is not fitted. Quick games teach little about won endings.

    A lead grows as the board empties, so that the leader trades. Its kings must also close in.
    """
    mine, theirs, rest = position
    lead = popcount(mine) - popcount(theirs)
    lead_in_kings = popcount(mine & rest) - popcount(theirs & rest)
    score = _MAN_VALUE * lead + (_KING_VALUE - _MAN_VALUE) * lead_in_kings
    pieces = popcount(mine | theirs)
    if lead and pieces <= _ENDGAME_PIECES:
        leader, trailer = (mine, theirs) if lead > 0 else (theirs, mine)
        trade_bonus = 15 * (11 - pieces) + 400 // max(popcount(trailer), 1) - 100
        score += np.sign(lead) * (trade_bonus - 8 * _distance(leader & rest, trailer))
    return score


@inlined
def _distance(kings: Any, targets: Any) -> Any:
    """The steps that the kings need in all, for each to come within two of its nearest target."""
    total = 0
    near = targets | above(targets) | below(targets)
    for _ in range(6):
        near |= above(near) | below(near)
        total += popcount(kings & ~near)
    return total
