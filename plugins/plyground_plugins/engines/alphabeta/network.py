"""An evaluation by a small neural network that is updated move by move, which is called NNUE.

A game gives a position as 64 *cells*, each with a number for what is on it. That is 0 for nothing,
or else an even number for side 0's piece and the next odd one for side 1's. The network has a row
of weights for each piece on each cell, and an *accumulator* is the sum of a board's rows.

Each side has a *view*, in which its own pieces are side 0's and start from the same edge. So both
share the weights. A view is a number to XOR with a row's: `SWAP_SIDES` swaps the pieces, and the
bits below it turn the board.

The score is a weighted sum of both views' accumulators, each clipped to between 0 and 1 and then
squared. Each phase of the game has its own weights for that sum.

A search scores one position after another that differ in a few cells. So each view keeps its last
accumulator, and only the rows of the cells that have changed are taken off it and added.
"""

from typing import Any

import numpy as np

from plyground_plugins.engines.jit.compiling import inlined
from plyground_plugins.engines.jit.intrinsics import ONE, Int, Word, lowest_bit, on_stack
from plyground_plugins.engines.jit.table import State
from plyground_plugins.engines.jit.vectors import (
    clipped,
    differences,
    dot,
    load_row,
    store_lanes,
    store_row,
)

PIECES, CELLS, PHASES = 14, 64, 8
SWAP_SIDES = CELLS
MAX_WIDTH = 256
"""The longest row. With more weights, the sum could overflow."""
ACCUMULATORS = 4
"""A thread has this many, for a game to share out among its views."""

UNIT = 255
"""The whole number that stands for 1 in an accumulator."""
OUTPUT_UNIT = 64
"""The same for the weights of the sum. Those are at most 127, so that products fit in 16 bits."""
POINTS = 256
"""The score for a sum of 1."""


def network_fields(width: int) -> list[Any]:
    """The fields that a state needs for rows of this width. Training gives the first four."""
    return [
        ("rows", np.int16, (PIECES * CELLS, width)),  # those of an empty cell are zero
        ("biases", np.int16, (1, width)),  # added to each accumulator as it is read
        ("output_weights", np.int16, (2 * PHASES, width)),  # the mover's, and then the other's
        ("output_biases", np.int64, PHASES),  # in points
        ("accumulators", np.int16, (ACCUMULATORS, width)),
        ("accumulated_cells", np.uint8, (ACCUMULATORS, CELLS)),
    ]


@inlined
def network_score(
    state: State, cells: Any, views: tuple[int, int], places: tuple[int, int], phase: int
) -> Any:
    """The mover's score, given a vector of the cells, its view and then the other side's.

    `places` are the accumulators to use. Each of those must always be given the same view.
    """
    total = _half_sum(state, cells, views[0], places[0], 2 * phase)
    total += _half_sum(state, cells, views[1], places[1], 2 * phase + 1)
    return state.output_biases[phase] + total * POINTS // (UNIT * UNIT * OUTPUT_UNIT)


@inlined
def _half_sum(state: State, cells: Any, view: int, place: int, output_row: int) -> Any:
    """Bring one view's accumulator up to date, and give its part of the weighted sum."""
    pieces = on_stack(np.uint8, CELLS)
    store_lanes(pieces, cells)
    accumulator = load_row(state.accumulators, place)
    changed = differences(cells, load_row(state.accumulated_cells, place))
    while changed:
        cell = lowest_bit(changed)
        changed &= changed - ONE
        old_row = Int(state.accumulated_cells[Word(place), cell]) * CELLS + cell
        new_row = Int(pieces[cell]) * CELLS + cell
        accumulator = accumulator - load_row(state.rows, old_row ^ view)
        accumulator = accumulator + load_row(state.rows, new_row ^ view)
    store_row(state.accumulators, place, accumulator)
    store_row(state.accumulated_cells, place, cells)

    activation = clipped(accumulator + load_row(state.biases, 0), UNIT)
    return dot(activation * load_row(state.output_weights, output_row), activation)
