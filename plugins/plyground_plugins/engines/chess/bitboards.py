"""The squares that each piece attacks, as bitboards: words with a bit for each square.

    8 | 56 57 58 59 60 61 62 63
    . | ..
    2 |  8  9 10 11 12 13 14 15
    1 |  0  1  2  3  4  5  6  7
        a  b  c  d  e  f  g  h

So a shift left by 8 moves every piece up a rank, and `square ^ 56` turns the board upside down.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyground_plugins.engines.jit.compiling import inlined
from plyground_plugins.engines.jit.intrinsics import ONE, Word, bit_length

WHITE, BLACK = 0, 1

ALL_SQUARES = Word(2**64 - 1)
FILE_A, FILE_H = Word(0x0101010101010101), Word(0x8080808080808080)
BACK_RANKS = Word(0xFF000000000000FF)
DARK_SQUARES = Word(0xAA55AA55AA55AA55)

# A step is so many files to the right and so many ranks up. These four lead to higher squares.
_UPWARDS = (1, 0), (0, 1), (1, 1), (-1, 1)
_DOWNWARDS = tuple((-files, -ranks) for files, ranks in _UPWARDS)
_RANK, _FILE, _DIAGONAL, _ANTIDIAGONAL = range(4)
_JUMPS = (1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)


def _ray(square: int, step: tuple[int, int], length: int = 7) -> Iterator[int]:
    """The squares that some steps in one direction reach, short of the edge."""
    for distance in range(1, length + 1):
        file = square % 8 + distance * step[0]
        rank = square // 8 + distance * step[1]
        if 0 <= file < 8 and 0 <= rank < 8:
            yield 8 * rank + file


def _reach(steps: Sequence[tuple[int, int]], length: int) -> NDArray[np.uint64]:
    """For each square, those that can be reached from it on an empty board."""
    table = np.zeros(64, np.uint64)
    for square in range(64):
        table[square] = sum(1 << end for step in steps for end in _ray(square, step, length))
    return table


def _paths() -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """For two squares on a line: the squares between them, and the whole ray from the first."""
    between = np.zeros((64, 64), np.uint64)
    rays = np.zeros((64, 64), np.uint64)
    for start in range(64):
        for step in _UPWARDS + _DOWNWARDS:
            ends = list(_ray(start, step))
            passed = 0
            for end in ends:
                between[start, end] = passed
                passed |= 1 << end
            rays[start, ends] = passed
    return between, rays


KNIGHT_ATTACKS = _reach(_JUMPS, 1)
KING_ATTACKS = _reach(_UPWARDS + _DOWNWARDS, 1)
BETWEEN, RAY_THROUGH = _paths()
_ABOVE = np.stack([_reach([step], 7) for step in _UPWARDS], axis=1)
_BELOW = np.stack([_reach([step], 7) for step in _DOWNWARDS], axis=1)


@inlined
def _line_attacks(square: int, line: int, occupied: Word) -> Word:
    """A line's squares from the nearest piece below this square to the nearest above it.

    Taking the one's bit from the pieces above borrows from the other, which changes just the bits
    from the one to the other. The method is known as obstruction difference.
    """
    above = _ABOVE[Word(square), line]
    below = _BELOW[Word(square), line]
    nearest_below = ONE << bit_length(below & occupied | ONE) - 1
    blockers = above & occupied
    return (blockers ^ (blockers - nearest_below)) & (above | below)


@inlined
def rook_attacks(square: int, occupied: Word) -> Word:
    """These include the first piece in each direction, whoever owns it."""
    return _line_attacks(square, _RANK, occupied) | _line_attacks(square, _FILE, occupied)


@inlined
def bishop_attacks(square: int, occupied: Word) -> Word:
    """These include the first piece in each direction, whoever owns it."""
    diagonal = _line_attacks(square, _DIAGONAL, occupied)
    return diagonal | _line_attacks(square, _ANTIDIAGONAL, occupied)


@inlined
def ahead(pieces: Word, side: int) -> Word:
    """The squares one step ahead, as a side's pawns go."""
    return pieces << 8 if side == WHITE else pieces >> 8


@inlined
def to_the_left(pieces: Word) -> Any:
    """The squares one file nearer to the a-file."""
    return (pieces & ~FILE_A) >> 1


@inlined
def to_the_right(pieces: Word) -> Any:
    """The squares one file nearer to the h-file."""
    return (pieces & ~FILE_H) << 1


@inlined
def pawn_attacks(pawns: Word, side: int) -> Word:
    """The squares that any of these pawns attacks."""
    return ahead(to_the_left(pawns) | to_the_right(pawns), side)
