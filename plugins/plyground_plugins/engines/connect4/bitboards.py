"""Sets of cells as 64-bit words, and the lines of four within them.

Each column has a spare bit on top, which is never a cell. On a board 7 wide and 6 high:

     6 13 20 27 34 41 48    spare
     5 12 19 26 33 40 47    even
     4 11 18 25 32 39 46
     3 10 17 24 31 38 45    even
     2  9 16 23 30 37 44
     1  8 15 22 29 36 43    even
     0  7 14 21 28 35 42    bottom

A shift by 1 moves every cell up; by `stride` (here 7), right; and by one more or less than that,
along a diagonal. The spare bits keep lines from wrapping round, and catch carries, so that one
addition does a job in every column at once. The `even` rows have an even number of rows above them.

Words are unsigned, as 8x7 needs bit 63.
"""

from typing import Any, TypeAlias

import numpy as np

from plyground_plugins.engines.jit.compiling import inlined, record
from plyground_plugins.engines.jit.intrinsics import ONE, ZERO, Word, popcount

Shape: TypeAlias = Any
"""A record for one size of board. It is data, so that one compilation serves every size."""
SHAPE = np.dtype(
    [
        ("width", np.int64),
        ("stride", np.int64),
        ("area", np.int64),
        ("table_bits", np.int64),  # the table's large region has 2 ** table_bits buckets
        ("tag", np.uint64),  # tells this size's entries in the table from those of other sizes
        ("cells", np.uint64),
        ("bottom", np.uint64),
        ("spare", np.uint64),
        ("even", np.uint64),
        ("centrality", np.int8, 64),  # by bit: the columns between a cell and the nearer side
    ]
)


def make_shape(width: int, height: int, tag: int, table_bits: int) -> Shape:
    """The record for a size of board."""
    stride = height + 1
    bottom = sum(1 << column * stride for column in range(width))
    return record(
        SHAPE,
        width=width,
        stride=stride,
        area=width * height,
        table_bits=table_bits,
        tag=tag,
        cells=(bottom << height) - bottom,
        bottom=bottom,
        spare=bottom << height,
        even=sum(bottom << row for row in range(height - 1, -1, -2)),
        centrality=[min(bit // stride, width - 1 - bit // stride) for bit in range(64)],
    )


@inlined
def playable(shape: Shape, stones: Word) -> Word:
    """The lowest empty cell of each column."""
    return (stones + shape.bottom) & shape.cells


@inlined
def has_several(cells: Word) -> bool:
    """Whether there are two cells or more."""
    return bool(cells & (cells - ONE))


@inlined
def above(shape: Shape, marks: Word) -> Word:
    """The cells higher than their column's lowest mark."""
    marks |= shape.spare  # so that every column's borrow stops inside it
    return shape.cells & ~(marks ^ (marks - shape.bottom))


@inlined
def columns_of(shape: Shape, marks: Word) -> Word:
    """Every cell of the columns that hold a mark."""
    carried = (shape.cells + marks) & shape.spare
    return carried - (carried >> (shape.stride - 1))


@inlined
def mirrored(shape: Shape, word: Word) -> Word:
    """The columns in reverse order."""
    first_column = (ONE << shape.stride) - ONE
    image = ZERO
    for _ in range(shape.width):
        image = (image << shape.stride) | (word & first_column)
        word >>= shape.stride
    return image


@inlined
def _fours(cells: Word, step: int) -> Word:
    """The first cell of each line of four in one direction."""
    pairs = cells & (cells >> step)
    return pairs & (pairs >> 2 * step)


@inlined
def has_four(shape: Shape, cells: Word) -> bool:
    """Whether the cells hold a line of four."""
    right = shape.stride
    straight = _fours(cells, 1) | _fours(cells, right)
    diagonal = _fours(cells, right - 1) | _fours(cells, right + 1)
    return bool(straight | diagonal)


@inlined
def _fours_through(cells: Word, cell: Word, step: int) -> Any:
    starts = cell | (cell >> step)
    starts |= starts >> 2 * step
    return popcount(_fours(cells, step) & starts)


@inlined
def fours_through(shape: Shape, cells: Word, cell: Word) -> Any:
    """The number of lines of four within `cells` that pass through `cell`."""
    right = shape.stride
    straight = _fours_through(cells, cell, 1) + _fours_through(cells, cell, right)
    diagonal = _fours_through(cells, cell, right - 1) + _fours_through(cells, cell, right + 1)
    return straight + diagonal


@inlined
def _gaps(own: Word, step: int) -> Word:
    """The cells marked _ in XXX_, XX_X, X_XX and _XXX, in one direction."""
    one_before = own << step
    one_after = own >> step
    two_before = one_before & (one_before << step)
    two_after = one_after & (one_after >> step)
    late_gaps = two_before & ((two_before << step) | one_after)
    early_gaps = two_after & ((two_after >> step) | one_before)
    return late_gaps | early_gaps


@inlined
def threats_of(shape: Shape, own: Word, stones: Word) -> Word:
    """The empty cells, playable yet or not, that would give `own` a line of four."""
    right = shape.stride
    upright = (own << 1) & (own << 2) & (own << 3)
    gaps = upright | _gaps(own, right) | _gaps(own, right - 1) | _gaps(own, right + 1)
    return gaps & shape.cells & ~stones


@inlined
def safe_moves(shape: Shape, stones: Word, threats: Word) -> Word:
    """The moves after which an opponent who has these threats cannot win at once."""
    moves = playable(shape, stones)
    blocks = moves & threats
    if blocks:
        moves = ZERO if has_several(blocks) else blocks
    return moves & ~(threats >> 1)
