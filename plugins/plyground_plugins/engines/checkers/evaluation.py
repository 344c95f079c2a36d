"""How good a checkers position is for the mover: material, and fitted weights for the rest.

A man is worth 80 before the weights are added. The patterns are 28 blocks of the board, two counts
of material, how far the men have advanced, and each side's safe moves. There are no endgame tables:
`material_score` and the search are enough to win with two kings against one, or three against two.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from plyground_plugins.engines.alphabeta.patterns import (
    PHASE_SHIFT,
    Features,
    Pattern,
    of_counts,
    of_squares,
    sum_of_weights,
)
from plyground_plugins.engines.alphabeta.state import Position
from plyground_plugins.engines.checkers.bitboards import (
    PLAY_ON,
    QUIET_SHIFT,
    SQUARES,
    above,
    below,
    jumpers,
    packed,
)
from plyground_plugins.engines.jit.compiling import compiled, inlined
from plyground_plugins.engines.jit.intrinsics import Int, Word, popcount
from plyground_plugins.engines.jit.table import State

PHASES = 3

_MAN_VALUE, _KING_VALUE = 80, 104
_MIDDLEGAME_PIECES, _ENDGAME_PIECES = 16, 10  # the most that the last two phases have

# The features: each kind of piece's first bit, and each count's byte.
_MY_MEN, _THEIR_MEN, _MY_KINGS, _THEIR_KINGS = 0, 32, 64, 96
_MY_MOBILITY, _THEIR_MOBILITY, _THREATS = 0, 1, 2
_MEN = _MY_MEN, _THEIR_MEN
_ALL_KINDS = _MY_MEN, _THEIR_MEN, _MY_KINGS, _THEIR_KINGS


def _patterns() -> Iterator[Pattern]:
    """The patterns, in the order of the weights' file."""
    for top in range(5):
        for left in (0, 2, 4):
            yield of_squares(f"men {top} {left}", _block(top, left, height=4, width=4), _MEN)
    for top in (0, 2, 3, 5):
        for left in (0, 4):
            squares = _block(top, left, height=3, width=4)
            yield of_squares(f"pieces {top} {left}", squares, _ALL_KINDS)
    for top in (0, 6):
        yield of_squares(f"band {top}", _block(top, 0, height=2, width=8), _MEN)
    for top in (1, 3, 5):
        yield of_squares(f"centre {top}", _block(top, 2, height=2, width=4), _ALL_KINDS)
    # A side has from 0 to 12 of each kind, and so leads by from -12 to 12.
    yield Pattern("material", 13**4, _anywhere([1, 13, 13**2, 13**3]))
    yield Pattern("lead", 25**2, _anywhere([1, -1, 26, -26]), base=12 * 26)
    yield _tempo()
    yield of_counts("mobility", {_MY_MOBILITY: 16, _THEIR_MOBILITY: 16, _THREATS: 4})


def _block(top: int, left: int, height: int, width: int) -> list[int]:
    """The dark squares of a rectangle, numbered from 0 to 31."""
    rows = range(top, top + height)
    columns = range(left, left + width)
    return [4 * row + column // 2 for row in rows for column in columns if (row + column) % 2]


def _anywhere(number_for_each_kind: Sequence[int]) -> dict[int, int]:
    """The numbers of a pattern in which a piece adds the same wherever it stands."""
    numbers = {}
    for first_bit, number in zip(_ALL_KINDS, number_for_each_kind, strict=True):
        for square in range(32):
            numbers[first_bit + square] = number
    return numbers


def _tempo() -> Pattern:
    """How many more rows my men have advanced than theirs."""
    most = 12 * 7
    numbers = {}
    for square in range(32):
        row = square // 4
        numbers[_MY_MEN + square] = row
        numbers[_THEIR_MEN + square] = row - 7
    return Pattern("tempo", 2 * most + 1, numbers, base=most)


PATTERNS = list(_patterns())
_PATTERN_COUNT = len(PATTERNS)


@compiled
def evaluate(state: State, position: Position) -> Any:
    """The score of a position in which the mover has no capture. It fades as a draw comes near."""
    score = material_score(position) + sum_of_weights(state, features_of(position), _PATTERN_COUNT)
    rest = position[2]
    quiet_plies = 0 if rest & PLAY_ON else Int(rest >> QUIET_SHIFT)
    return np.sign(score) * (abs(score) * (160 - quiet_plies) // 160)


@inlined
def features_of(position: Position) -> Features:
    """The four kinds of piece; each side's safe steps, the opponent's threats, and the phase."""
    mine, theirs, rest = position
    my_kings = mine & rest
    their_kings = theirs & rest
    empty = SQUARES ^ mine ^ theirs
    my_steps = (below(mine) | above(my_kings)) & empty & ~_attacked(their_kings, theirs, empty)
    their_steps = (above(theirs) | below(their_kings)) & empty & ~_attacked(mine, my_kings, empty)
    counts = min(popcount(my_steps), 15) << 8 * _MY_MOBILITY
    counts |= min(popcount(their_steps), 15) << 8 * _THEIR_MOBILITY
    counts |= min(popcount(jumpers(their_kings, theirs, mine, empty)), 3) << 8 * _THREATS
    return (
        packed(mine ^ my_kings) | packed(theirs ^ their_kings) << 32,
        packed(my_kings) | packed(their_kings) << 32,
        Word(counts | _phase(popcount(mine | theirs)) << PHASE_SHIFT),
    )


@inlined
def _phase(pieces: int) -> int:
    if pieces <= _ENDGAME_PIECES:
        return 2
    return 1 if pieces <= _MIDDLEGAME_PIECES else 0


@inlined
def _attacked(downwards: Word, upwards: Word, empty: Word) -> Word:
    """The squares on which these pieces could jump a piece that stepped there."""
    down = downwards << 4 & empty >> 4 | downwards << 5 & empty >> 5
    up = upwards >> 4 & empty << 4 | upwards >> 5 & empty << 5
    return down | up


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
        trade_bonus = 6 * (11 - pieces) + 160 // max(popcount(trailer), 1) - 40
        score += np.sign(lead) * (trade_bonus - 3 * _distance(leader & rest, trailer))
    return score


@inlined
def _distance(kings: Word, targets: Word) -> Any:
    """The steps that the kings need in all, for each to come within two of its nearest target."""
    total = 0
    near = targets | above(targets) | below(targets)
    for _ in range(6):
        near |= above(near) | below(near)
        total += popcount(kings & ~near)
    return total
