"""What the side that has just moved can make sure of by answering every move with a fixed reply.

Call that side the follower, and the other the leader. The empty cells are split into pairs, and
when the leader takes one of a pair the follower takes the other. The ideas are Victor Allis's
claimeven, baseinverse and odd threat (A Knowledge-based Approach of Connect-Four, 1988).
A column is even or odd by its number of empty cells.

    f  f  f  -      1. In an even column, the follower (f) plays on top of the leader (l).
    l  l  l  F      2, 3. Odd columns go two by two. Their lowest empty cells (b) are a pair,
    f  f  f  l         and above those each column is even.
    l  l  l  f      4. An odd column needs no partner if playing on top leads to one of the
    f  b  b  l         follower's threats (F), since the game ends there.
    l  #  #  #
    1  2  3  4

If the leader has no four even with every l and every b, the follower cannot lose. This settles
many boards twenty plies before the end, in a few dozen instructions.
"""

from typing import Any

from plyground_plugins.engines.connect4.bitboards import (
    Shape,
    above,
    columns_of,
    has_four,
    playable,
)
from plyground_plugins.engines.connect4.bounds import UNBOUNDED
from plyground_plugins.engines.jit.compiling import inlined
from plyground_plugins.engines.jit.intrinsics import Word, popcount


@inlined
def parity_bound(shape: Shape, follower: Word, stones: Word, threats: Word) -> Any:
    """A lower bound on the score of the follower, whose threats are given. It may be no bound."""
    empty = shape.cells ^ stones
    bases = playable(shape, stones) & shape.even
    odd_columns = columns_of(shape, bases)
    unpaired = columns_of(shape, threats & odd_columns & ~shape.even)
    bases &= ~unpaired
    if popcount(bases) & 1:
        return -UNBOUNDED

    claimed = (shape.even ^ unpaired) & empty & ~bases
    wins = threats & claimed
    never_played = above(shape, wins)
    if has_four(shape, shape.cells & ~(follower | claimed | never_played)):
        return -UNBOUNDED
    if wins:
        # At best the leader fills all else first. Each column with a win in it then still has
        # that cell, the one below it and all those above it empty.
        return popcount(never_played) // 2 + popcount(wins & ~never_played)
    return 1 if has_four(shape, follower | claimed) else 0
