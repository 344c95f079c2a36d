"""How good an Othello position is for the mover: the final lead that fitted weights predict.

The patterns are 42 edges, corners, rows and diagonals, and each side's number of moves. Each phase
has its own weights, since a corner matters more early than late.
"""

from collections.abc import Iterator
from typing import Any

from plyground_plugins.engines.alphabeta.game import Position
from plyground_plugins.engines.jit.compiling import compiled, inlined
from plyground_plugins.engines.jit.intrinsics import Word, popcount
from plyground_plugins.engines.jit.table import State
from plyground_plugins.engines.othello.bitboards import count_empties, final_lead, legal_squares
from plyground_plugins.engines.othello.patterns import (
    PHASE_SHIFT,
    Features,
    Pattern,
    of_counts,
    of_squares,
    sum_of_weights,
)
from plyground_plugins.games.othello import NAMES

DISC = 8
"""The score for a lead of one disc."""
WIPEOUT = 64 * DISC
"""The highest score."""
PHASES = 6

_SHAPES = {
    "edge": "a1 b1 c1 d1 e1 f1 g1 h1 b2 g2",
    "corner": "a1 b1 c1 a2 b2 c2 a3 b3 c3",
    "wing": "a1 b1 c1 d1 a2 b2 c2 d2 e1",
    "row 2": "a2 b2 c2 d2 e2 f2 g2 h2",
    "row 3": "a3 b3 c3 d3 e3 f3 g3 h3",
    "row 4": "a4 b4 c4 d4 e4 f4 g4 h4",
    "diagonal 8": "a1 b2 c3 d4 e5 f6 g7 h8",
    "diagonal 7": "b1 c2 d3 e4 f5 g6 h7",
    "diagonal 6": "c1 d2 e3 f4 g5 h6",
    "diagonal 5": "d1 e2 f3 g4 h5",
}
# Each count's byte, in the third word of the features.
_MY_MOBILITY, _THEIR_MOBILITY, _EMPTIES = 0, 1, 2


def _patterns() -> Iterator[Pattern]:
    """The patterns, in the order of the weights' file."""
    for name, square_names in _SHAPES.items():
        shape = [NAMES.index(square) for square in square_names.split()]
        for squares in _symmetries(shape):
            yield of_squares(name, squares)
    yield of_counts("my mobility", {_MY_MOBILITY: 32, _EMPTIES: 64})
    yield of_counts("their mobility", {_THEIR_MOBILITY: 32, _EMPTIES: 64})


def _symmetries(shape: list[int]) -> list[list[int]]:
    """A shape in each distinct place to which turning or mirroring the board can bring it."""
    transposed = [square % 8 * 8 + square // 8 for square in shape]
    images: dict[frozenset[int], list[int]] = {}
    for squares in (shape, transposed):
        for mirror in (0, 7, 56, 63):  # an XOR with 7 swaps left and right, and 56 top and bottom
            image = [square ^ mirror for square in squares]
            images.setdefault(frozenset(image), image)
    return list(images.values())


PATTERNS = list(_patterns())
_PATTERN_COUNT = len(PATTERNS)


@compiled
def evaluate(state: State, position: Position) -> Any:
    """The exact score if the game is over, and otherwise a guess that is short of a wipeout."""
    features = features_of(position)
    both_mobilities = features[2] & 0xFFFF
    if not both_mobilities:
        return DISC * final_lead(position[0], position[1])
    guess = sum_of_weights(state, features, _PATTERN_COUNT)
    return min(max(guess, 1 - WIPEOUT), WIPEOUT - 1)


@inlined
def features_of(position: Position) -> Features:
    """Both sides' discs; their numbers of moves, the empty squares and the phase."""
    mine, theirs, _ = position
    empties = min(count_empties(position), 63)
    counts = min(popcount(legal_squares(mine, theirs)), 31) << 8 * _MY_MOBILITY
    counts |= min(popcount(legal_squares(theirs, mine)), 31) << 8 * _THEIR_MOBILITY
    counts |= empties << 8 * _EMPTIES
    phase = min(max(empties - 5, 0) // 8, PHASES - 1)
    return mine, theirs, Word(counts | phase << PHASE_SHIFT)
