"""The rules of Othello, on the plain board's bit layout, along four lines at once.

A position is the mover's discs, the opponent's, and a word that is not used. A move is the number
of a square, or `PASS`.
"""

from typing import Any

from plyground_plugins.engines.alphabeta.game import Position
from plyground_plugins.engines.jit.compiling import inlined
from plyground_plugins.engines.jit.intrinsics import ONE, ZERO, Word, lowest_bit, popcount
from plyground_plugins.engines.jit.vectors import four_words, union, where

PASS = 64
CORNERS = Word(0x8100000000000081)

_INNER_COLUMNS = Word(0x7E7E7E7E7E7E7E7E)  # a run of discs within these cannot wrap round an edge


@inlined
def _runs(starts: Word, theirs: Word) -> tuple[Any, Any, Any, Any]:
    """The runs of `theirs` that go up from beside a start, and down; and both moved a step on.

    Each is a vector with a lane for each line: the row, a diagonal, the column, the other diagonal.
    """
    step = four_words(1, 7, 8, 9)
    inner = theirs & _INNER_COLUMNS
    discs = four_words(inner, inner, theirs, inner)
    up = down = four_words(starts, starts, starts, starts)
    up = discs & up << step
    down = discs & down >> step
    up = up | discs & up << step
    down = down | discs & down >> step
    # A run has at most six discs, and the last four are found two at a time.
    two_steps = step + step
    pairs_up = discs & discs << step
    pairs_down = pairs_up >> step
    for _ in range(2):
        up = up | pairs_up & up << two_steps
        down = down | pairs_down & down >> two_steps
    return up, down, up << step, down >> step


@inlined
def legal_squares(mine: Word, theirs: Word) -> Word:
    """The squares on which I can move."""
    _, _, past_up, past_down = _runs(mine, theirs)
    return union(past_up | past_down) & ~(mine | theirs)


@inlined
def flips(disc: Word, mine: Word, theirs: Word) -> Word:
    """The discs that a new one of mine would flip."""
    up, down, past_up, past_down = _runs(disc, theirs)
    ends = four_words(mine, mine, mine, mine)
    return union(where(past_up & ends, up) | where(past_down & ends, down))


@inlined
def count_empties(position: Position) -> Any:
    """The number of empty squares."""
    return popcount(~(position[0] | position[1]))


@inlined
def final_lead(mine: Word, theirs: Word) -> Any:
    """My lead in discs when the game is over. As in tournaments, the winner gets empty squares."""
    lead = popcount(mine) - popcount(theirs)
    empties = popcount(~(mine | theirs))
    if lead == 0:
        return 0
    return lead + empties if lead > 0 else lead - empties


@inlined
def list_moves(position: Position, moves: Any) -> int:
    """The squares in order, or else a pass, unless the game is over."""
    mine, theirs, _ = position
    squares = legal_squares(mine, theirs)
    if not squares:
        moves[0] = PASS
        return 1 if legal_squares(theirs, mine) else 0
    count = 0
    while squares:
        moves[count] = lowest_bit(squares)
        squares &= squares - ONE
        count += 1
    return count


@inlined
def play(position: Position, move: Word) -> Position:
    """The position after a move."""
    mine, theirs, unused = position
    disc = ZERO if move == PASS else ONE << move
    flipped = flips(disc, mine, theirs)
    return theirs ^ flipped, mine | flipped | disc, unused
