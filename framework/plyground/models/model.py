"""A model: a network's weights, and the features of the game that they were trained on."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from plyground.core.board import Board
from plyground.core.moves import Move
from plyground.models.features import Features, Floats
from plyground.models.network import Design, Network, Weights


@dataclass(frozen=True)
class Model:
    """Guesses who is winning, and which moves are good."""

    features: Features
    design: Design
    weights: Weights

    def judge(
        self, boards: Sequence[Board], moves: Sequence[Sequence[Move]], temperature: float = 1.0
    ) -> tuple[Floats, list[float]]:
        """Each board's policy, which is a probability for each of its legal `moves`, and its value.

        A value is from -1 to 1, for the side to move. Short policies are padded with zeros. A
        higher `temperature` spreads a policy more evenly.
        """
        inputs = self.features.inputs(self.features.batch(boards, moves))
        found = Network(self.design, self.weights).guess(inputs)
        odds = np.exp((found.logits - found.logits.max(axis=1, keepdims=True)) / temperature)
        return odds / odds.sum(axis=1, keepdims=True), found.values.tolist()


def on_one_thread() -> AbstractContextManager[object]:
    """Within this, numpy keeps to one core. On matrices so small, more would only slow it down."""
    limiter: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limiter


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
