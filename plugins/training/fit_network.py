"""Fits the network of `alphabeta.network` to samples, by gradient descent with AdamW.

While it is fitted, the network is a *model*: one array of floats, with the engine's arrays as rows.
"""

import math
from collections.abc import Iterable
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from plyground_plugins.engines.alphabeta.network import (
    CELLS,
    MAX_WIDTH,
    OUTPUT_UNIT,
    PHASES,
    PIECES,
    POINTS,
    UNIT,
)
from plyground_plugins.engines.jit.intrinsics import on_stack
from plyground_plugins.engines.jit.searcher import Weights
from plyground_plugins.engines.jit.vectors import store_lanes
from training.games import TrainedGame

EPOCHS = 8
BATCH = 4096
LEARNING_RATE = 0.008
REFINING_RATE = 0.002
"""Lower, so that what was learnt before is not lost."""

_WARM_UP_STEPS = 100
_MAX_WEIGHT = 127 / OUTPUT_UNIT
_BOTH_VIEWS = 2 * MAX_WIDTH
_EXAMPLE = np.dtype(
    [
        ("pieces", np.uint16, 32),  # each one's row of weights, before a view turns it
        ("count", np.uint8),
        ("views", np.uint8, 2),
        ("phase", np.uint8),
        ("fixed_score", np.float32),
        ("target", np.float32),
    ]
)

# The rows of a model.
_BIASES = PIECES * CELLS
_OUTPUT_WEIGHTS = _BIASES + 1
_OUTPUT_BIASES = _OUTPUT_WEIGHTS + 2 * PHASES


def fit(game: TrainedGame, lots: Iterable[NDArray[np.void]]) -> Weights:
    """New weights, from a random start."""
    assert game.network
    model = _random_model(game.network.width)
    return _descend(game, lots, model, LEARNING_RATE, game.network.weight_decay)


def refine(game: TrainedGame, lots: Iterable[NDArray[np.void]], start: Weights) -> Weights:
    """Better weights than `start`, from games that may be too few to learn everything from."""
    return _descend(game, lots, _as_model(start), REFINING_RATE, weight_decay=0)


def _descend(
    game: TrainedGame,
    lots: Iterable[NDArray[np.void]],
    model: NDArray[np.float32],
    learning_rate: float,
    weight_decay: float,
) -> Weights:
    """The last games are held out, to show the error on unseen ones."""
    examples = np.concatenate(list(map(_example_maker(game), lots)))
    training, held_out = np.split(examples, [len(examples) * 49 // 50])
    rng = np.random.default_rng(0)
    gradient, mean, variance = np.zeros((3, *model.shape), np.float32)
    batches = math.ceil(len(training) / BATCH)
    steps = EPOCHS * batches
    decay = min(1.0, weight_decay / steps)
    step = 0
    for _ in range(EPOCHS):
        squared_error = 0.0
        for batch in np.array_split(rng.permutation(len(training)), batches):
            squared_error += _add_gradient(training.take(batch), model, gradient, game.tanh_scale)
            step += 1
            rate = learning_rate * min(step / _WARM_UP_STEPS, 1 - step / steps)
            _adam(model, gradient, mean, variance, rate, decay, step)

    error = math.sqrt(squared_error / len(training))
    unseen = math.sqrt(_add_gradient(held_out, model, gradient, game.tanh_scale) / len(held_out))
    print(f"{len(examples):,} positions: error {error:.4f}, and {unseen:.4f} if unseen", flush=True)
    return _as_whole_numbers(model)


def _example_maker(game: TrainedGame) -> Any:
    """A function from samples to an `_EXAMPLE` for each that the network should learn from."""
    assert game.network
    root_of = game.rules.root_of
    cells_of = game.network.cells_of
    views_of = game.network.views_of
    phase_of = game.network.phase_of
    fixed_score = game.network.fixed_score
    is_calm = game.network.is_calm

    @numba.njit
    def examples_of(samples: Any) -> Any:
        examples = np.zeros(len(samples), _EXAMPLE)
        cells = on_stack(np.uint8, CELLS)
        count = 0
        for sample in samples:
            position = root_of(sample)
            if not is_calm(position, sample.move):
                continue
            example = examples[count]
            count += 1
            store_lanes(cells, cells_of(position))
            for cell in range(CELLS):
                if cells[cell]:
                    example.pieces[example.count] = np.int64(cells[cell]) * CELLS + cell
                    example.count += 1
            example.views[0], example.views[1] = views_of(position)
            example.phase = phase_of(position)
            example.fixed_score = fixed_score(position)
            example.target = sample.target
        return examples[:count]

    return examples_of


def _random_model(width: int) -> NDArray[np.float32]:
    """What is good for the mover starts as just as bad when the other side has it."""
    rng = np.random.default_rng(0)
    model = np.zeros((_OUTPUT_BIASES + 1, width), np.float32)
    model[2 * CELLS : _BIASES] = rng.normal(0, 0.05, (_BIASES - 2 * CELLS, width))
    model[_BIASES] = 0.3
    outputs = rng.normal(0, 0.05, width)
    model[_OUTPUT_WEIGHTS:_OUTPUT_BIASES] = np.tile([outputs, -outputs], (PHASES, 1))
    return model


def _as_model(weights: Weights) -> NDArray[np.float32]:
    model = np.zeros((_OUTPUT_BIASES + 1, len(weights["biases"])), np.float32)
    model[:_BIASES] = weights["rows"] / UNIT
    model[_BIASES] = weights["biases"] / UNIT
    model[_OUTPUT_WEIGHTS:_OUTPUT_BIASES] = weights["output_weights"] / OUTPUT_UNIT
    model[_OUTPUT_BIASES, :PHASES] = weights["output_biases"] / POINTS
    return model


def _as_whole_numbers(model: NDArray[np.float32]) -> Weights:
    scaled = {
        "rows": model[:_BIASES] * UNIT,
        "biases": model[_BIASES] * UNIT,
        "output_weights": model[_OUTPUT_WEIGHTS:_OUTPUT_BIASES] * OUTPUT_UNIT,
        "output_biases": model[_OUTPUT_BIASES, :PHASES] * POINTS,
    }
    return {name: np.rint(numbers).astype(np.int16) for name, numbers in scaled.items()}


@numba.njit(fastmath=True, error_model="numpy")
def _add_gradient(examples: Any, model: Any, gradient: Any, scale: float) -> Any:
    """Add the slope of each squared error to `gradient`, and give the sum of those errors."""
    zero, one, two = np.float32(0), np.float32(1), np.float32(2)
    width = model.shape[1]
    activations = on_stack(np.float32, _BOTH_VIEWS)
    sums = on_stack(np.float32, MAX_WIDTH)
    squared_error = 0.0
    for example in examples:
        # Forwards: the score, as `network_score` finds it.
        total = model[_OUTPUT_BIASES, example.phase]
        for half in range(2):
            outputs = _OUTPUT_WEIGHTS + 2 * example.phase + half
            for lane in range(width):
                sums[lane] = model[_BIASES, lane]
            for piece in range(example.count):
                row = example.pieces[piece] ^ example.views[half]
                for lane in range(width):
                    sums[lane] += model[row, lane]
            for lane in range(width):
                activation = min(max(sums[lane], zero), one)
                activations[half * width + lane] = activation
                total += activation * activation * model[outputs, lane]
        value = np.tanh((example.fixed_score + POINTS * total) / scale)
        error = value - example.target
        squared_error += error * error

        # Backwards: each weight's share in the error.
        slope = np.float32(error * (1 - value * value))
        gradient[_OUTPUT_BIASES, example.phase] += slope
        for half in range(2):
            outputs = _OUTPUT_WEIGHTS + 2 * example.phase + half
            for lane in range(width):
                activation = activations[half * width + lane]
                gradient[outputs, lane] += slope * activation * activation
                share = two * slope * activation * model[outputs, lane]
                sums[lane] = share if activation < one else zero
                gradient[_BIASES, lane] += sums[lane]
            for piece in range(example.count):
                row = example.pieces[piece] ^ example.views[half]
                for lane in range(width):
                    gradient[row, lane] += sums[lane]
    return squared_error


@numba.njit(fastmath=True, error_model="numpy")
def _adam(
    model: Any, gradient: Any, mean: Any, variance: Any, rate: float, decay: float, step: int
) -> None:
    """Move each weight by its recent mean slope, measured against the size of its recent slopes."""
    kept = np.float32(1 - rate * decay)
    size = np.float32(rate * math.sqrt(1 - 0.999**step) / (1 - 0.9**step))
    most = np.float32(_MAX_WEIGHT)
    for row in range(len(model)):
        for lane in range(model.shape[1]):
            slope = gradient[row, lane]
            gradient[row, lane] = 0
            mean[row, lane] += np.float32(0.1) * (slope - mean[row, lane])
            variance[row, lane] += np.float32(0.001) * (slope * slope - variance[row, lane])
            change = size * mean[row, lane] / (np.sqrt(variance[row, lane]) + np.float32(1e-3))
            model[row, lane] = min(most, max(-most, kept * model[row, lane] - change))
