"""The tables that depend on a board's size.

A square is numbered by its bit in the plain board: column by column, with one spare above each.
A set of squares is `WORDS` words, of which a small board uses only the first few.
"""

import math
from typing import Any

import numpy as np

from plyground_plugins.engines.gomoku.patterns import DIRECTIONS, OFFSETS
from plyground_plugins.engines.jit.compiling import record

WORDS = 11  # enough for 26 columns of 27
SQUARES = 64 * WORDS
NOWHERE = SQUARES - 1
"""In place of a move. It is off every board."""
SQUARE_BITS = 10
SQUARE_MASK = 2**SQUARE_BITS - 1
"""`square & SQUARE_MASK` shows the compiler that an index is not negative, which saves a test."""
COLUMN_SPACING = 64
"""In `coordinates`, so that the difference of two gives both the columns and the rows between."""

GRID = np.dtype(
    [
        ("words", np.int64),
        ("area", np.int64),
        ("empty_key", np.uint64),
        ("squares", np.uint64, WORDS),
        ("centre", np.uint64, WORDS),
        ("steps", np.int64, 64),  # from a square to the one that each bit of its patterns is about
        ("edges", np.uint64, SQUARES),  # the four patterns of each square of the empty board
        ("coordinates", np.uint16, SQUARES),  # column * COLUMN_SPACING + row
        ("zobrist", np.uint64, (SQUARES, 2)),  # what each side's stone there XORs into the key
        ("around", np.uint64, (SQUARES, WORDS)),  # the moves that a stone makes worth a look
    ]
)


def make_grid(width: int, height: int) -> Any:
    """The `GRID` record for a board whose sides are up to 26."""
    columns, rows = np.divmod(np.arange(SQUARES), height + 1)
    on_board = (columns < width) & (rows < height)

    steps = np.zeros(64, np.int64)
    edges = np.zeros(SQUARES, np.uint64)
    for line, (across, up) in enumerate(DIRECTIONS):
        for bit, offset in enumerate(OFFSETS, 16 * line):
            steps[bit] = offset * (across * (height + 1) + up)
            column = columns + offset * across
            row = rows + offset * up
            is_outside = (column < 0) | (column >= width) | (row < 0) | (row >= height)
            edges[is_outside] |= 0x101 << bit  # the same bit in both sides' bytes

    # A stone reaches three squares along its lines, and two in any other direction.
    columns_apart = abs(columns[:, None] - columns).astype(np.int16)
    rows_apart = abs(rows[:, None] - rows).astype(np.int16)
    in_line = (columns_apart == rows_apart) | (columns_apart == 0) | (rows_apart == 0)
    in_reach = np.maximum(columns_apart, rows_apart) <= np.where(in_line, 3, 2)

    far_away = COLUMN_SPACING**2 // 2  # the coordinates of `NOWHERE`
    keys = np.random.PCG64([width, height]).random_raw(2 * SQUARES + 1)
    return record(
        GRID,
        words=math.ceil(width * (height + 1) / 64),
        area=width * height,
        empty_key=keys[-1],
        squares=_as_words(on_board),
        centre=_as_words((columns == width // 2) & (rows == height // 2)),
        steps=steps,
        edges=edges,
        coordinates=np.where(on_board, columns * COLUMN_SPACING + rows, far_away),
        zobrist=keys[:-1].reshape(SQUARES, 2),
        around=_as_words(on_board & in_reach),
    )


def _as_words(flags: Any) -> Any:
    return np.packbits(flags, axis=-1, bitorder="little").view("<u8")
