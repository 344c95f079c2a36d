"""What the eight squares around an empty square, along one line, mean to each side.

A *pattern* is 16 bits: a byte for side 0's stones, and above it a byte for side 1's. A square off
the board is set in both.

    square   X . X X [ ] . O . .
    bit      0 1 2 3     4 5 6 7

A side can use only the squares up to the nearest enemy stone or edge. That part is its *view*: here
`X.XX[ ].` for X, and `[ ].O..` for O. Mirror images count as one, which leaves 496 views.

    . X X X ? X . . .     X on ? makes a FIVE
    . . X X ? X . . .     a DOUBLE: there are then two squares that would each make five
    . O X X ? X . . .     a FOUR: there is one such square, which O must block
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

OFFSETS = (-4, -3, -2, -1, 1, 2, 3, 4)
DIRECTIONS = ((1, 0), (0, 1), (1, 1), (1, -1))

# What a stone on the square would make. A square's *threat* is the sum over its four lines, and
# each number is more than the lesser ones can add up to, except that two fours are a DOUBLE.
THREE, FOUR, DOUBLE, FIVE = 1, 5, 10, 50


def _all_views() -> list[str]:
    # An arm is the part of a view on one side of the square, from the square outwards.
    arms = ["".join(arm) for length in range(5) for arm in product("01", repeat=length)]
    views = []
    for index, left in enumerate(arms):
        for right in arms[: index + 1]:
            views.append(f"{left[::-1]}+{right}")
    return views


VIEWS = _all_views()
"""Each view as text: "1" is a stone, "0" an empty square, and "+" the square itself."""


class PatternTables(NamedTuple):
    """What each pattern means."""

    entries: NDArray[np.uint32]
    """By pattern: side 0's threat, side 1's in the next byte, and above them a row of `pairs`."""
    pairs: NDArray[np.int64]
    """Every pair of views, side 0's and side 1's, that a pattern can give."""


def windows_of(view: str) -> list[str]:
    """Every run of five squares in a view. All of them include the square itself."""
    return [view[start : start + 5] for start in range(len(view) - 4)]


def threat_of(view: str) -> int:
    """What a stone on the square would make along this line."""
    windows = windows_of(view)
    most_stones = max((window.count("1") + 1 for window in windows), default=0)
    if most_stones == 5:
        return FIVE
    if most_stones == 4:
        winning_squares = set()
        for start, window in enumerate(windows):
            if window.count("1") == 3:
                winning_squares.add(start + window.index("0"))
        return DOUBLE if len(winning_squares) > 1 else FOUR
    return THREE if most_stones == 3 else 0


@cache
def pattern_tables() -> PatternTables:
    """The tables, which take a few milliseconds to make."""
    patterns = np.arange(1 << 16)
    low_bytes, high_bytes = patterns & 255, patterns >> 8
    first = _view_indices(low_bytes, high_bytes)
    second = _view_indices(high_bytes, low_bytes)
    pair_codes, rows = np.unique(first * len(VIEWS) + second, return_inverse=True)
    pairs = np.stack(np.divmod(pair_codes, len(VIEWS)), axis=1)
    threats = np.array([threat_of(view) for view in VIEWS])
    entries = threats[first] | threats[second] << 8 | rows << 16
    return PatternTables(entries.astype(np.uint32), pairs)


def _view_indices(own: NDArray[np.int64], blocked: NDArray[np.int64]) -> NDArray[np.int64]:
    """Indices into `VIEWS`. An arm's index is its stones in binary after a leading 1, less one."""
    arms = []
    for bits_outwards in ((3, 2, 1, 0), (4, 5, 6, 7)):
        arm = np.ones_like(own)
        is_visible = np.ones_like(own, bool)
        for bit in bits_outwards:
            is_visible &= blocked >> bit & 1 == 0
            arm = np.where(is_visible, arm * 2 + (own >> bit & 1), arm)
        arms.append(arm - 1)
    greater, lesser = np.maximum(*arms), np.minimum(*arms)
    indices: NDArray[np.int64] = greater * (greater + 1) // 2 + lesser
    return indices
