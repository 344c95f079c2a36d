"""What a network is told of a board, and how its outputs stand for moves.

A network has two outputs for each cell: one for emptying it, and one for any other change. A
move's score is the sum of the outputs of the cells that it changes. So what is learnt of one move
carries over to others, and a move that was never seen has a score too. A move that its cells do
not tell apart, such as a pass, also has an output of its own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from plyground.core.board import Board
from plyground.core.encoding import Encoding
from plyground.core.moves import Move

Floats: TypeAlias = NDArray[np.float32]
Indices: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]

NO_OUTPUT = 0
"""The output that is always 0. It pads the outputs of a move that has fewer than the most."""
ANY_MOVE = 1
"""The output that every move has which is known only by the cells that it changes just now."""
FIRST_CELL_OUTPUT = 2
UNKNOWN = -1
"""In `move_outputs`, a move that has to be played to see which cells it changes."""


class Batch(NamedTuple):
    """Some boards, a row for each."""

    observations: NDArray[np.floating]
    sides: Indices
    outputs: NDArray[np.integer]
    """For each legal move, the outputs to add up. Rows are padded with moves that have none."""


class Inputs(NamedTuple):
    """A batch as the network takes it."""

    cells: Floats
    """By board, row, column and channel."""
    facts: Floats
    outputs: Indices


@dataclass(frozen=True)
class Features:
    """One game's boards as a network's inputs."""

    encoding: Encoding
    size: int
    """The length of an observation."""
    blank: Floats
    """What each plane has on an empty cell."""
    move_outputs: Indices
    """By side and move number, the outputs to add up. One more move stands for the unnumbered."""
    turn: Indices
    """How the cells are turned when side 1 is to move, so that both sides face the same way."""
    swap: Indices
    """The order of the planes when side 1 is to move, so that the mover's pieces keep a place."""

    @property
    def cell_count(self) -> int:
        """How many numbers a plane has."""
        return len(self.turn)

    @property
    def channel_count(self) -> int:
        """How many inputs the network has for each cell."""
        return self.encoding.planes[0] + 2

    @property
    def fact_count(self) -> int:
        """How many other inputs it has."""
        return 2 * (1 + self.size - self.encoding.planes[0] * self.cell_count)

    @cached_property
    def output_count(self) -> int:
        """How many outputs the network has for moves."""
        return max(FIRST_CELL_OUTPUT + 2 * self.cell_count, int(self.move_outputs.max()) + 1)

    def batch(self, boards: Sequence[Board], moves: Sequence[Sequence[Move]]) -> Batch:
        """Some boards, with the legal moves of each."""
        encoding = self.encoding
        observations = np.array([encoding.observe(board) for board in boards], dtype=np.float32)
        sides = np.array([board.to_move() for board in boards], dtype=np.intp)
        counts = np.array([len(legal) for legal in moves])
        numbers = np.fromiter(chain(*map(encoding.move_numbers, boards, moves)), np.intp)
        shape = len(boards), counts.max(), self.move_outputs.shape[2]
        outputs = np.full(shape, NO_OUTPUT, dtype=np.intp)
        is_move = np.arange(shape[1]) < counts[:, None]
        outputs[is_move] = self.move_outputs[sides.repeat(counts), numbers]

        rows, columns = np.nonzero(outputs[:, :, 0] == UNKNOWN)
        if len(rows):
            pairs = zip(rows.tolist(), columns.tolist(), strict=True)
            played = [(boards[row], moves[row][column]) for row, column in pairs]
            outputs[rows, columns] = self._outputs_by_trial(observations[rows], played)
        return Batch(observations, sides, outputs)

    def _outputs_by_trial(self, before: Floats, moves: Sequence[tuple[Board, Move]]) -> Indices:
        """Those of the cells that each move changes, and then `ANY_MOVE` if there is room."""
        width = self.move_outputs.shape[2]
        if not self.cell_count:
            return np.array([ANY_MOVE] + [NO_OUTPUT] * (width - 1))
        after = np.array([self.encoding.observe(board.play(move)) for board, move in moves])
        changes = cell_changes(before, after.astype(np.float32), self.blank, self.cell_count)
        found = [[*cell_outputs(each), ANY_MOVE] + [NO_OUTPUT] * width for each in changes]
        return np.array([outputs[:width] for outputs in found])

    def inputs(self, batch: Batch) -> Inputs:
        """The boards as their movers see them, with a mark on each cell that a move can change."""
        count, cell_count = len(batch.sides), self.cell_count
        planes, height, width = self.encoding.planes
        rows = np.arange(count)

        outputs = self._outputs_by_side[batch.sides[:, None, None], batch.outputs]
        is_legal = np.zeros((count, self.output_count), dtype=np.float32)
        is_legal[rows[:, None, None], outputs] = 1
        legal_cells = is_legal[:, FIRST_CELL_OUTPUT : FIRST_CELL_OUTPUT + 2 * cell_count]

        cells = np.empty((count, cell_count, self.channel_count), dtype=np.float32)
        cells[:, :, :planes] = self._cells_as_seen(batch.observations, batch.sides)
        cells[:, :, planes:] = legal_cells.reshape(count, cell_count, 2)

        # It is not known which of the other facts are whose, so each side has its own inputs.
        facts = np.zeros((count, 2, self.fact_count // 2), dtype=np.float32)
        facts[rows, batch.sides, 0] = 1
        facts[rows, batch.sides, 1:] = batch.observations[:, planes * cell_count :]
        return Inputs(
            cells.reshape(count, height, width, self.channel_count),
            facts.reshape(count, -1),
            outputs,
        )

    def _cells_as_seen(self, observations: NDArray[np.floating], sides: Indices) -> Floats:
        """The planes of some observations as these sides see them, by board, cell and plane."""
        first, second = (observations[:, places] for places in self._places_by_side)
        return np.where(sides[:, None, None] == 0, first, second)

    @cached_property
    def _places_by_side(self) -> tuple[Indices, Indices]:
        shape = len(self.swap), self.cell_count
        places = np.arange(shape[0] * shape[1]).reshape(shape)
        return places.T, places[self.swap][:, self.turn].T

    @cached_property
    def _outputs_by_side(self) -> Indices:
        count = self.output_count
        return np.array([np.arange(count), turned_outputs(self.turn, count)])


def cell_changes(before: Floats, after: Floats, blank: Floats, cell_count: int) -> Flags:
    """For each pair of observations, a flag for each of the cells' outputs: whether it came about.

    A plane that changes all over, as one that says whose turn it is does, tells of no cell.
    """
    shape = -1, len(blank), cell_count
    old = before[:, : len(blank) * cell_count].reshape(shape)
    new = after[:, : len(blank) * cell_count].reshape(shape)
    differs = old != new
    differs &= ~differs.all(axis=2, keepdims=True)
    is_filled = (differs & (new != blank[:, None])).any(axis=1)
    is_emptied = differs.any(axis=1) & ~is_filled
    return np.stack([is_filled, is_emptied], axis=2).reshape(len(new), -1)


def cell_outputs(changes: Flags) -> list[int]:
    """The outputs that one row of `cell_changes` flags."""
    return [FIRST_CELL_OUTPUT + index for index in changes.nonzero()[0].tolist()]


def turned_outputs(cells: Indices, output_count: int) -> Indices:
    """What each output becomes, on a board whose cells are taken in this order."""
    outputs = np.arange(output_count)
    new_cells = np.argsort(cells)
    of_cells = FIRST_CELL_OUTPUT + (2 * new_cells[:, None] + np.arange(2)).ravel()
    outputs[FIRST_CELL_OUTPUT : FIRST_CELL_OUTPUT + len(of_cells)] = of_cells
    return outputs
