"""The last few moves of Othello, searched exactly, with no table and no evaluation.

Scores here are leads in discs: exact between alpha and beta, and bounds outside them.
"""

from typing import Any

import numpy as np

from plyground_plugins.engines.jit.compiling import compiled, inlined
from plyground_plugins.engines.jit.intrinsics import ONE, ZERO, Word, lowest_bit, on_stack, popcount
from plyground_plugins.engines.jit.table import State
from plyground_plugins.engines.othello.bitboards import CORNERS, final_lead, flips, legal_squares

_MAX_EMPTIES = 16
_UNSORTED_EMPTIES = 5  # with no more than these, sorting the moves costs more than it saves
_WORST = -65
_QUADRANTS = tuple(Word(0x0F0F0F0F << shift) for shift in (0, 4, 32, 36))


@compiled
def solve_endgame(state: State, mine: Word, theirs: Word, alpha: int, beta: int) -> Any:
    """The final lead with best play, for at most 16 empty squares. It never looks at the clock."""
    empty = ~(mine | theirs)
    if popcount(empty) == 1:
        return _solve_last_square(mine, theirs, empty)
    if popcount(empty) <= _UNSORTED_EMPTIES:
        return _solve_unsorted(state, mine, theirs, alpha, beta)
    state.nodes += 1
    squares = legal_squares(mine, theirs)
    if not squares:
        if legal_squares(theirs, mine):
            return -solve_endgame(state, theirs, mine, -beta, -alpha)
        return final_lead(mine, theirs)

    # Fastest first: the move that leaves the fewest replies has the lowest cost, and goes first.
    gains = on_stack(np.uint64, _MAX_EMPTIES)  # each move's own disc, and those that it flips
    order = on_stack(np.int64, _MAX_EMPTIES)  # each move's cost, above four bits of its index
    count = popcount(squares)
    odd = _odd_quadrants(empty)
    for index in range(count):
        disc = ONE << lowest_bit(squares)
        squares ^= disc
        gain = disc | flips(disc, mine, theirs)
        cost = 2 * mobility(theirs & ~gain, mine | gain)
        if not disc & odd:
            cost += 1
        if not disc & CORNERS:
            cost += 1
        gains[index] = gain
        order[index] = cost << 4 | index

    best = _WORST
    for tried in range(count):
        for later in range(tried + 1, count):  # one pass of a selection sort
            first, second = order[tried], order[later]
            order[tried] = min(first, second)
            order[later] = max(first, second)
        gain = gains[order[tried] & 15]
        score = -solve_endgame(state, theirs & ~gain, mine | gain, -beta, -max(alpha, best))
        best = max(best, score)
        if best >= beta:
            break
    return best


@compiled
def _solve_unsorted(state: State, mine: Word, theirs: Word, alpha: int, beta: int) -> Any:
    """As `solve_endgame`, for two empty squares or more. Only parity orders the moves."""
    state.nodes += 1
    squares = legal_squares(mine, theirs)
    if not squares:
        if legal_squares(theirs, mine):
            return -_solve_unsorted(state, theirs, mine, -beta, -alpha)
        return final_lead(mine, theirs)
    empty = ~(mine | theirs)
    two_left = popcount(empty) == 2
    odd = empty if two_left else _odd_quadrants(empty)
    best = _WORST
    while squares and best < beta:
        disc = ONE << lowest_bit(squares & odd if squares & odd else squares)
        squares ^= disc
        flipped = flips(disc, mine, theirs)
        mine_after = mine | flipped | disc
        theirs_after = theirs ^ flipped
        if two_left:
            state.nodes += 1
            score = -_solve_last_square(theirs_after, mine_after, empty ^ disc)
        else:
            score = -_solve_unsorted(state, theirs_after, mine_after, -beta, -max(alpha, best))
        best = max(best, score)
    return best


@inlined
def _solve_last_square(mine: Word, theirs: Word, square: Word) -> Any:
    """I take the square if I can, or else the opponent does, or else it goes to the leader."""
    lead = 2 * popcount(mine) - 63
    gained = popcount(flips(square, mine, theirs))
    if gained:
        return lead + 1 + 2 * gained
    lost = popcount(flips(square, theirs, mine))
    if lost or lead < 0:
        return lead - 1 - 2 * lost
    return lead + 1


@inlined
def mobility(mine: Word, theirs: Word) -> Any:
    """The number of my moves, with a corner counted twice. The fewer, the smaller the search."""
    squares = legal_squares(mine, theirs)
    return popcount(squares) + popcount(squares & CORNERS)


@inlined
def _odd_quadrants(empty: Word) -> Word:
    """Parity: whoever moves first where an odd number of squares is empty tends to move last."""
    odd = ZERO
    for quadrant in _QUADRANTS:
        if popcount(empty & quadrant) & 1:
            odd |= quadrant
    return odd
