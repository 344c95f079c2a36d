"""Gradient descent on a model's weights. This is the only module that needs JAX."""

import math
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from plyground.core.seeds import SEED_LIMIT
from plyground.learning.selfplay import Examples
from plyground.models.features import Features, Floats, Inputs
from plyground.models.model import Model
from plyground.models.network import Array, Design, Network, Weights

_LEARNING_RATE = 0.003
_WEIGHT_DECAY = 0.02

_OPTIMISER = optax.adamw(_LEARNING_RATE, b2=0.99, weight_decay=_WEIGHT_DECAY)


def new_model(features: Features, seed: int) -> Model:
    """One that knows nothing yet: it thinks that all moves are alike, and all positions level."""
    design = Design()
    rng = np.random.default_rng(seed % SEED_LIMIT)  # numpy takes no negative seed
    weights = {}
    for name, shape in design.shapes(features).items():
        spread = math.sqrt(2 / shape[0])  # which keeps the size of the numbers from layer to layer
        if name.endswith("_bias"):
            spread = 0
        elif name.endswith("_out"):
            spread *= 0.3
        elif name.endswith("_head"):
            spread *= 0.05
        weights[name] = rng.normal(0, spread, shape).astype(np.float32)
    return Model(features, design, weights)


class Learner:
    """Improves a model, a batch of examples at a time."""

    def __init__(self, model: Model) -> None:
        self._first = model
        self._weights = model.weights
        self._state = _OPTIMISER.init(dict(model.weights))

    @property
    def model(self) -> Model:
        """As it is now."""
        weights = {name: np.asarray(array) for name, array in self._weights.items()}
        return Model(self._first.features, self._first.design, weights)

    def learn(self, examples: Examples, rate: float) -> None:
        """Take one step, at this share of the full learning rate."""
        inputs = self._first.features.inputs(examples.batch)
        targets = examples.policies, examples.values
        stepped = _step(self._first.design, self._weights, self._state, rate, inputs, *targets)
        self._weights, self._state = stepped
        # JAX would otherwise queue up steps, whose time no clock would see.
        self._weights["join"].block_until_ready()


@partial(jax.jit, static_argnames="design")
def _step(
    design: Design,
    weights: Weights,
    state: Any,
    rate: float,
    inputs: Inputs,
    policies: Floats,
    values: Floats,
) -> tuple[Weights, Any]:
    def loss(weights: Weights) -> Array:
        guess = Network(design, weights, jnp, _convolve).guess(inputs)
        of_policy = optax.softmax_cross_entropy(guess.logits, policies)
        return (of_policy + optax.squared_error(guess.values, values)).mean()

    changes, state = _OPTIMISER.update(jax.grad(loss)(weights), state, weights)
    return {name: weights[name] + rate * changes[name] for name in weights}, state


def _convolve(cells: Array, kernel: Array) -> Array:
    kernel = kernel.reshape(3, 3, cells.shape[3], -1)
    layout = ("NHWC", "HWIO", "NHWC")
    return jax.lax.conv_general_dilated(cells, kernel, (1, 1), "SAME", dimension_numbers=layout)
