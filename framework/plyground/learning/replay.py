"""The replay buffer: the latest examples, drawn at random and turned by the board's symmetries."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyground.encoding.symmetries import Symmetry
from plyground.learning.selfplay import Examples
from plyground.models.features import (
    FIRST_CELL_OUTPUT,
    Batch,
    Features,
    Indices,
    turned_outputs,
)

_LEAST_KEPT = 3000
_KEPT_SHARE = 0.2  # of all that it was given; older examples came from a weaker model
_MOST_BYTES = 1 << 30
_MOVES_AT_A_TIME = 16  # each new shape of batch has to be compiled


class ReplayBuffer:
    """Keeps examples in the lots that they came in."""

    def __init__(self, features: Features, symmetries: Sequence[Symmetry], seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._observation_orders = np.array([each.observation for each in symmetries])
        self._output_images = np.array([_output_images(features, each) for each in symmetries])
        self._lots: deque[Examples] = deque()
        self._given = 0
        self._most_moves = 0

    def add(self, examples: Examples) -> None:
        """Keep these, and forget the oldest."""
        self._lots.append(examples)
        self._given += len(examples.values)
        moves = math.ceil(examples.policies.shape[1] / _MOVES_AT_A_TIME) * _MOVES_AT_A_TIME
        self._most_moves = max(self._most_moves, moves)
        while len(self._lots) > 1 and self._is_full():
            self._lots.popleft()

    def batches(self, count: int, size: int) -> Iterator[Examples]:
        """So many batches of this size. All that are kept are as likely to be in them."""
        sizes = np.array([len(lot.values) for lot in self._lots])
        drawn = []
        shares = self._rng.multinomial(count * size, sizes / sizes.sum())
        for lot, share in zip(self._lots, shares, strict=True):
            rows = self._rng.integers(len(lot.values), size=share)
            observations, sides, outputs, policies, values = (each[rows] for each in _columns(lot))
            outputs, policies = self._padded(outputs), self._padded(policies)
            drawn.append((observations, sides, outputs, policies, values))
        columns = [np.concatenate(each) for each in zip(*drawn, strict=True)]
        for rows in self._rng.permutation(count * size).reshape(count, size):
            yield self._turned(*(column[rows] for column in columns))

    def _is_full(self) -> bool:
        kept = sum(len(lot.values) for lot in self._lots) - len(self._lots[0].values)
        size = sum(array.nbytes for lot in self._lots for array in _columns(lot))
        return kept >= _LEAST_KEPT + _KEPT_SHARE * self._given or size > _MOST_BYTES

    def _padded(self, by_move: NDArray[Any]) -> NDArray[Any]:
        padded = np.zeros((len(by_move), self._most_moves, *by_move.shape[2:]), by_move.dtype)
        padded[:, : by_move.shape[1]] = by_move
        return padded

    def _turned(self, *columns: NDArray[Any]) -> Examples:
        """Each row by a symmetry of its own."""
        observations, sides, outputs, policies, values = columns
        turns = self._rng.integers(len(self._observation_orders), size=len(sides))
        orders = self._observation_orders[turns]
        observations = np.take_along_axis(observations, orders, axis=1).astype(np.float32)
        outputs = self._output_images[turns[:, None, None], outputs]
        batch = Batch(observations, sides, outputs)
        return Examples(batch, policies.astype(np.float32), values)


def _columns(examples: Examples) -> tuple[NDArray[Any], ...]:
    return (*examples.batch, examples.policies, examples.values)


def _output_images(features: Features, symmetry: Symmetry) -> Indices:
    """What each of the network's outputs becomes: those of the cells, and the moves' own."""
    images = turned_outputs(symmetry.cells, features.output_count)
    first_own = FIRST_CELL_OUTPUT + 2 * features.cell_count
    for outputs in features.move_outputs[:, :, 0]:
        before, after = outputs[:-1], outputs[symmetry.moves]
        are_own = (before >= first_own) & (after >= first_own)
        images[before[are_own]] = after[are_own]
    return images
