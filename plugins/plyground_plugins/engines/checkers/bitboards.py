"""The rules of checkers on bitboards, always as the mover sees the board.

The mover's men start at the top. Bits 8, 17 and 26 are no squares, so that every step down the
board is a shift by 4 or by 5, and a step over the edge lands on nothing:

     .  0  .  1  .  2  .  3
     4  .  5  .  6  .  7  .
     .  9  . 10  . 11  . 12
    13  . 14  . 15  . 16  .
     . 18  . 19  . 20  . 21
    22  . 23  . 24  . 25  .
     . 27  . 28  . 29  . 30
    31  . 32  . 33  . 34  .

Reversing the 35 bits turns the board round, which every move does. A position's third word has
the kings of both sides, two flags, and from bit 48 the plies since a capture or a man's move.
A move has the pieces that it takes, from bit 40 its first square, and from bit 48 its last.
"""

from typing import Any

from plyground_plugins.engines.alphabeta.game import Position
from plyground_plugins.engines.jit.compiling import compiled, inlined
from plyground_plugins.engines.jit.intrinsics import ONE, ZERO, Int, Word, lowest_bit, reverse_bits

SQUARES = Word(sum(0xFF << 9 * group for group in range(4)))
PLAY_ON = Word(1 << 40)
"""Set if the draw rules are off."""
WHITE_MOVES = Word(1 << 41)
QUIET_SHIFT = 48
START_SHIFT, END_SHIFT = 40, 48
MAX_MOVES = 128

_LAST_ROW = Word(0xF << 31)


@inlined
def rotated(pieces: Word) -> Word:
    """The same pieces, as the other side sees them."""
    return reverse_bits(pieces) >> 29


@inlined
def packed(pieces: Word) -> Word:
    """The same pieces in 32 bits, without the three bits that are no squares."""
    low = pieces & 0xFF | pieces >> 1 & 0xFF00
    return Word(low | pieces >> 2 & 0xFF0000 | pieces >> 3 & 0xFF000000)


@inlined
def below(pieces: Word) -> Word:
    """The squares one step down from any of these."""
    return (pieces << 4 | pieces << 5) & SQUARES


@inlined
def above(pieces: Word) -> Word:
    """The squares one step up from any of these."""
    return (pieces >> 4 | pieces >> 5) & SQUARES


@inlined
def jumpers(downwards: Word, upwards: Word, targets: Word, empty: Word) -> Word:
    """The pieces that can capture one of the targets, given those that may move each way."""
    down = (empty >> 4 & targets) >> 4 | (empty >> 5 & targets) >> 5
    up = (empty << 4 & targets) << 4 | (empty << 5 & targets) << 5
    return down & downwards | up & upwards


@compiled
def list_moves(position: Position, moves: Any) -> Any:
    """The captures if there are any, since capturing is forced, and otherwise the steps."""
    mine, theirs, rest = position
    kings = mine & rest
    empty = SQUARES ^ mine ^ theirs
    count = Int(0)
    starts = jumpers(mine, kings, theirs, empty)
    if not starts:
        count = _add_steps(moves, count, mine << 4 & empty, Int(4))
        count = _add_steps(moves, count, mine << 5 & empty, Int(5))
        count = _add_steps(moves, count, kings >> 4 & empty, Int(-4))
        return _add_steps(moves, count, kings >> 5 & empty, Int(-5))
    while starts:
        start = lowest_bit(starts)
        piece = ONE << start
        starts ^= piece
        move = Word(start << START_SHIFT)
        directions = Int(4 if piece & kings else 2)
        count = _add_captures(moves, count, move, start, theirs, empty | piece, directions)
    return count


@inlined
def _add_steps(moves: Any, count: int, ends: Word, step: int) -> int:
    """Add a move to each of the `ends` from one `step` before it, and give the new count."""
    while ends:
        end = lowest_bit(ends)
        ends &= ends - ONE
        moves[count] = (end - step) << START_SHIFT | end << END_SHIFT
        count += 1
    return count


@compiled
def _add_captures(
    moves: Any, count: int, move: Word, at: int, targets: Word, empty: Word, directions: int
) -> int:
    """Add every way to finish a capture that has come as far as `at`, and give the new count."""
    count_before = count
    for direction in range(directions):
        step = 4 + direction if direction < 2 else -2 - direction  # 4 and 5; a king's -4 and -5
        over = at + step
        end = over + step
        if end >= 0 and targets >> over & empty >> end & ONE:
            taken = ONE << over
            longer = move | taken
            count = _add_captures(moves, count, longer, end, targets ^ taken, empty, directions)
    if count == count_before and count < MAX_MOVES:
        moves[count] = move | Word(at << END_SHIFT)
        count += 1
    return count


@inlined
def play(position: Position, move: Word) -> Position:
    """The position after a move, as the other side sees it."""
    mine, theirs, rest = position
    start = ONE << (move >> START_SHIFT & 63)
    end = ONE << (move >> END_SHIFT)
    taken = move & SQUARES
    was_king = rest & start != 0
    kings = rest & SQUARES & ~(start | taken)
    kings |= end if was_king else end & _LAST_ROW
    quiet_plies = (rest >> QUIET_SHIFT) + ONE if was_king and not taken else ZERO
    rest = rotated(kings) | rest & PLAY_ON | ~rest & WHITE_MOVES | quiet_plies << QUIET_SHIFT
    return rotated(theirs ^ taken), rotated(mine ^ start | end), rest
