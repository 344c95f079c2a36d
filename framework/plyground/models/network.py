"""The neural network. One function serves for playing, on numpy, and for training, on JAX.

```text
cells ── convolutions ──┬───────────────────────────── + ── each move's logit
  │                  summary                           │
  └─────────────────────┴── dense layers ──┬───────────┘
other facts ────────────┘                  └── the value
```

The convolutions learn patterns that mean the same all over the board, from few games. The dense
layers see the whole board at once. Both are small, as a search gains more from many quick guesses
than from a few good ones.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from plyground.models.features import (
    FIRST_CELL_OUTPUT,
    NO_OUTPUT,
    Features,
    Floats,
    Indices,
    Inputs,
)

Array: TypeAlias = Any
"""One of numpy's or of JAX's."""
Weights: TypeAlias = Mapping[str, Array]

_IMPOSSIBLE = -1e4


@dataclass(frozen=True)
class Design:
    """A network's sizes."""

    channels: int = 24
    """How many numbers the convolutions keep for each cell."""
    blocks: int = 1
    """How many residual blocks of two convolutions follow the first convolution."""
    summary: int = 4
    """How many numbers of each cell go on to the dense layers."""
    hidden: int = 128
    """The width of those."""

    def shapes(self, features: Features) -> dict[str, tuple[int, ...]]:
        """That of each array of weights, by its name."""
        channels, hidden, cells = self.channels, self.hidden, features.cell_count
        shapes: dict[str, tuple[int, ...]] = {}
        joined = features.fact_count
        if cells:
            shapes["first"] = (9 * features.channel_count, channels)
            shapes["first_bias"] = (cells * channels,)  # so that it knows where each cell is
            for block in range(self.blocks):
                for name in (f"block{block}_in", f"block{block}_out"):
                    shapes |= {name: (9 * channels, channels), f"{name}_bias": (channels,)}
            shapes |= {"summary": (channels, self.summary), "summary_bias": (self.summary,)}
            shapes["cell_head"] = (channels, 2)
            joined += cells * (features.channel_count + self.summary) + channels
        shapes["join"] = (joined, hidden)
        for name in ("dense_in", "dense_out"):
            shapes |= {name: (hidden, hidden), f"{name}_bias": (hidden,)}
        return shapes | {"move_head": (hidden, features.output_count), "value_head": (hidden, 1)}


class Guess(NamedTuple):
    """What the network makes of a batch."""

    logits: Array
    """Each legal move's score. The policy is their softmax."""
    values: Array
    """From -1 to 1, for the side to move."""


def convolve(cells: Floats, kernel: Floats) -> Floats:
    """Give each cell a weighted sum of its own channels and those of its eight neighbours."""
    count, height, width, channels = cells.shape
    padded = np.zeros((count, height * width + 1, channels), dtype=np.float32)
    padded[:, :-1] = cells.reshape(count, -1, channels)
    around = padded.take(_neighbours(height, width), axis=1).reshape(-1, 9 * channels)
    return (around @ kernel).reshape(count, height, width, kernel.shape[1])


@cache
def _neighbours(height: int, width: int) -> Indices:
    """The nine cells around each cell. All that is off the board is one more cell, at the end."""
    cells = np.arange(height * width).reshape(height, width)
    padded = np.pad(cells, 1, constant_values=height * width)
    around = [padded[y : y + height, x : x + width] for y, x in np.ndindex(3, 3)]
    return np.stack(around, axis=-1).ravel()


@dataclass(frozen=True)
class Network:
    """A design with its weights. To train it, give JAX's `arrays` and a `convolve` in JAX."""

    design: Design
    weights: Weights
    arrays: Any = np
    convolve: Callable[[Array, Array], Array] = convolve

    def guess(self, inputs: Inputs) -> Guess:
        """Run a batch through the network."""
        arrays, weights = self.arrays, self.weights
        count = len(inputs.facts)
        joined = [inputs.facts]
        of_cells = arrays.zeros((count, 0), dtype="float32")
        if inputs.cells.size:
            cells = self._convolved(inputs.cells).reshape(-1, self.design.channels)
            of_cells = (cells @ weights["cell_head"]).reshape(count, -1)
            summary = self._relu(self._dense(cells, "summary"))
            mean = cells.reshape(count, -1, self.design.channels).mean(axis=1)
            joined += [inputs.cells.reshape(count, -1), summary.reshape(count, -1), mean]

        hidden = self._relu(arrays.concatenate(joined, axis=1) @ weights["join"])
        inner = self._relu(self._dense(hidden, "dense_in"))
        hidden = self._relu(hidden + self._dense(inner, "dense_out"))
        values = arrays.tanh(hidden @ weights["value_head"])[:, 0]
        return Guess(self._logits(hidden @ weights["move_head"], of_cells, inputs.outputs), values)

    def _convolved(self, cells: Array) -> Array:
        cells = self.convolve(cells, self.weights["first"])
        cells = self._relu(cells + self.weights["first_bias"].reshape(cells.shape[1:]))
        for block in range(self.design.blocks):
            inner = self._relu(self._convolution(cells, f"block{block}_in"))
            cells = self._relu(cells + self._convolution(inner, f"block{block}_out"))
        return cells

    def _logits(self, scores: Array, of_cells: Array, outputs: Indices) -> Array:
        """Add the cells' own scores to those of the dense layers, and sum each move's."""
        arrays = self.arrays
        start, end = FIRST_CELL_OUTPUT, FIRST_CELL_OUTPUT + of_cells.shape[1]
        parts = [scores[:, :start], scores[:, start:end] + of_cells, scores[:, end:]]
        scores = arrays.concatenate(parts, axis=1) * (np.arange(scores.shape[1]) != NO_OUTPUT)
        logits = scores[np.arange(len(scores))[:, None, None], outputs].sum(axis=2)
        return arrays.where(outputs[:, :, 0] == NO_OUTPUT, _IMPOSSIBLE, logits)

    def _convolution(self, cells: Array, name: str) -> Array:
        return self.convolve(cells, self.weights[name]) + self.weights[f"{name}_bias"]

    def _dense(self, numbers: Array, name: str) -> Array:
        return numbers @ self.weights[name] + self.weights[f"{name}_bias"]

    def _relu(self, numbers: Array) -> Array:
        return self.arrays.maximum(numbers, 0)
