"""Fits the weights of Othello's patterns to samples, by gradient descent with AdaGrad.

While they are fitted, a weight is the sum of a part that all phases share and the phase's own.
"""

from collections.abc import Iterable
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from plyground_plugins.engines.jit.intrinsics import on_stack
from plyground_plugins.engines.jit.searcher import Weights
from plyground_plugins.engines.othello.evaluation import PATTERNS, PHASES, features_of
from plyground_plugins.engines.othello.patterns import (
    MAX_PATTERNS,
    PHASE_SHIFT,
    find_indices,
    make_indexer,
)
from training.games import TrainedGame

EPOCHS = 4
SHARED_RATE, OWN_RATE = 2.0, 0.7
EPSILON = 60_000.0
"""The squared error that a weight starts with. It keeps those of rare patterns small."""

_EXAMPLE = np.dtype([("features", np.uint64, 3), ("target", np.float32)], align=True)
_PATTERN_COUNT = len(PATTERNS)
_SHARED = PHASES  # a model has the shared parts as if they were one more phase
_WEIGHT, _SQUARED_ERRORS = 0, 1  # the last index of a model


def fit(game: TrainedGame, lots: Iterable[NDArray[np.void]]) -> Weights:
    """New weights. The last games are held out, to show the error on unseen ones."""
    examples = np.concatenate([_examples_of(_with_mirror_images(samples)) for samples in lots])
    training, held_out = np.split(examples, [len(examples) * 49 // 50])
    indexer = make_indexer(PATTERNS)
    model = np.zeros((indexer["weight_count"], PHASES + 1, 2), np.float32)
    rng = np.random.default_rng(0)
    for epoch in range(EPOCHS):
        shuffled = training.take(rng.permutation(len(training)))
        error = _adagrad(shuffled, indexer, model, pace=1 - epoch / EPOCHS)

    unseen = _adagrad(held_out, indexer, model, pace=0.0)
    print(f"{len(examples):,} positions: error {error:.2f}, and {unseen:.2f} if unseen", flush=True)
    summed = model[:, :_SHARED, _WEIGHT] + model[:, _SHARED:, _WEIGHT]
    weights = summed.T.round().clip(-127, 127).astype(np.int8)
    return {"changes": np.diff(weights, axis=0, prepend=np.int8(0))}


def _with_mirror_images(samples: NDArray[np.void]) -> NDArray[np.void]:
    """Each sample, and the same with the rows and the columns of its board swapped."""
    squares = np.unpackbits(samples["root"].copy().view(np.uint8)).reshape(-1, 8, 8)
    both = samples.repeat(2)
    both["root"][1::2] = np.packbits(squares.transpose(0, 2, 1)).view(np.uint64).reshape(-1, 3)
    return both


@numba.njit
def _examples_of(samples: Any) -> Any:
    examples = np.zeros(len(samples), _EXAMPLE)
    for index, sample in enumerate(samples):
        example = examples[index]
        features = features_of((sample.root[0], sample.root[1], sample.root[2]))
        example.features[0], example.features[1], example.features[2] = features
        example.target = sample.target
    return examples


@numba.njit(fastmath=True, error_model="numpy")
def _adagrad(examples: Any, indexer: Any, model: Any, pace: float) -> Any:
    """One pass of AdaGrad, which moves a weight less the more it has been pushed about.

    The result is the root of the mean squared error.
    """
    indices = on_stack(np.uint16, MAX_PATTERNS)
    own_rate = np.float32(pace * OWN_RATE)
    shared_rate = np.float32(pace * SHARED_RATE)
    total: Any = 0.0
    for example in examples:
        features = example.features[0], example.features[1], example.features[2]
        find_indices(indexer, features, indices)
        phase = np.int64(features[2] >> PHASE_SHIFT)
        error = example.target
        for pattern in range(_PATTERN_COUNT):
            weight = indexer.starts[pattern] + indices[pattern]
            error -= model[weight, phase, _WEIGHT] + model[weight, _SHARED, _WEIGHT]
        total += error * error
        for pattern in range(_PATTERN_COUNT):
            weight = indexer.starts[pattern] + indices[pattern]
            for part, rate in ((phase, own_rate), (_SHARED, shared_rate)):
                model[weight, part, _SQUARED_ERRORS] += error * error
                damping = np.sqrt(model[weight, part, _SQUARED_ERRORS] + np.float32(EPSILON))
                model[weight, part, _WEIGHT] += rate * error / damping
    return np.sqrt(total / len(examples))
