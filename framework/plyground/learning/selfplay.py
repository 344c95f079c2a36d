"""The model plays itself, and each position becomes an example to learn from.

A few simulations make the model's policy a little better than it was, and the rest of the game
tells more of a position's value than the model knew. Those are the two targets. Many games go on
side by side, so that the model judges a leaf from each of them at once.
"""

import math
import time
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground.core.board import Board
from plyground.core.moves import Move
from plyground.errors import blaming_board
from plyground.models.features import Batch, Floats
from plyground.models.model import Model, on_one_thread
from plyground.search.guided.tree import Node, back_up, descend, judge_leaves
from plyground.search.montecarlo.playouts import PlainPlayout

_SIMULATIONS = 8
_EXPLORATION = 1.25
_MAX_PLIES = 1000  # some games never end
_PLAYOUT_SECONDS = 2.0  # of a lot, at most, since a long game's playouts cost more than they tell
_MOST_OPENING_PLIES = 4
_VALUE_WEIGHT = 25.0  # what a value that is better by 1 adds to a move's logit
_LAMBDA = 0.72  # a value target's share from each ply is this much of that from the ply before
_ROOT_FLATTENING = 0.8
_ROOT_NOISE = 0.5
_LEAST_PRIOR = 1e-9


class Examples(NamedTuple):
    """Positions, a row for each, and what the model should make of them."""

    batch: Batch
    policies: NDArray[np.floating]
    values: Floats
    """For the side to move."""


class PlayedLot(NamedTuple):
    """What came of a lot."""

    examples: Examples
    games: int
    """How many were played to their end."""
    seconds_a_game: float
    """The lot's time, shared among all that were begun."""


@dataclass(frozen=True, kw_only=True)
class Lot:
    """Some games for one worker to play. It is safe to play them twice."""

    model: Model
    games: int
    seconds: float
    """After this long, the games that are still going on are cut short."""
    seed: int
    playout_share: float = 0.0
    """How much of a leaf's value comes from a playout, and not from the model."""

    def play(self, start: Board) -> PlayedLot:
        """Play them from this board."""
        began = time.perf_counter()
        examples, ended = _SelfPlay(self, start, began).run()
        return PlayedLot(examples, ended, (time.perf_counter() - began) / self.games)


class _Step(NamedTuple):
    """A position of a game, and what the search found there."""

    board: Board
    policy: dict[Move, float]
    value: float
    """Side 0's."""


@dataclass
class _Game:
    root: Node
    steps: list[_Step] = field(default_factory=list)
    priors: dict[Move, float] = field(default_factory=dict)
    """The root's, before the noise."""
    noise: dict[Move, float] = field(default_factory=dict)


class _SelfPlay:
    def __init__(self, lot: Lot, start: Board, began: float) -> None:
        self._lot = lot
        self._start = start
        self._deadline = began + lot.seconds
        self._end_of_playouts = began + _PLAYOUT_SECONDS
        self._rng = Random(lot.seed)
        self._playout = PlainPlayout(start, self._end_of_playouts)

    def run(self) -> tuple[Examples, int]:
        """The examples, and how many of the games ended."""
        games = going_on = [_Game(Node(self._opening())) for _ in range(self._lot.games)]
        with on_one_thread(), blaming_board():
            for _ in range(_MAX_PLIES):
                self._play_a_ply(going_on)
                going_on = [game for game in going_on if game.root.moves]
                if not going_on or time.perf_counter() > self._deadline:
                    break
        return self._examples_of(games), len(games) - len(going_on)

    def _opening(self) -> Board:
        """A few random moves, so that the model also knows what it would never play itself."""
        board = self._start
        for _ in range(self._rng.randint(0, _MOST_OPENING_PLIES)):
            after = board.play(self._rng.choice(board.legal_moves()))
            if not after.outcome():
                board = after
        return board

    def _play_a_ply(self, games: list[_Game]) -> None:
        self._simulate([game.root for game in games if game.root.guess is None])
        for game in games:
            self._add_noise(game)
        roots = [game.root for game in games]
        for _ in range(_SIMULATIONS):
            self._simulate([root for root in roots if not root.is_proven])
            roots = [root for root in roots if len(root.moves) > 1]
        for game in games:
            self._move(game)

    def _simulate(self, roots: list[Node]) -> None:
        paths = [path for root in roots if (path := descend(root, _EXPLORATION))]
        judge_leaves(paths, self._lot.model)
        share = self._lot.playout_share if time.perf_counter() < self._end_of_playouts else 0
        for path in paths:
            leaf = path[-1]
            if share and leaf.guess is not None and not leaf.is_proven:
                value = 2 * self._playout.run(leaf.board, self._rng, ([], [])) - 1
                leaf.guess += share * (value - leaf.guess)
            back_up(path)

    def _add_noise(self, game: _Game) -> None:
        """Adding Gumbel noise to logits, and taking the largest, is a way to sample from them."""
        game.priors = {move: prior + _LEAST_PRIOR for move, prior in game.root.priors().items()}
        game.noise = {move: -math.log(self._rng.expovariate(1) or 1) for move in game.priors}
        odds = {
            move: prior**_ROOT_FLATTENING * math.exp(_ROOT_NOISE * game.noise[move])
            for move, prior in game.priors.items()
        }
        total = sum(odds.values())
        game.root.set_priors({move: each / total for move, each in odds.items()})

    def _move(self, game: _Game) -> None:
        """Note what the search found, and go on with the subtree of a move drawn from it."""
        root = game.root
        odds = _improved_odds(root, game.priors)
        searched = [child for child in root.children if odds[child.move]]
        value = sum(odds[child.move] * child.value for child in searched)
        value /= sum(odds[child.move] for child in searched)
        total = sum(odds.values())
        policy = {move: odds[move] / total for move in root.moves}
        game.steps.append(_Step(root.board, policy, value))
        game.root = max(searched, key=lambda c: math.log(odds[c.move]) + game.noise[c.move])

    def _examples_of(self, games: list[_Game]) -> Examples:
        features = self._lot.model.features
        steps = [step for game in games for step in game.steps]
        batch = features.batch([step.board for step in steps], [[*step.policy] for step in steps])
        policies = np.zeros(batch.outputs.shape[:2], dtype=np.float16)
        for row, step in enumerate(steps):
            policies[row, : len(step.policy)] = list(step.policy.values())
        values = np.array([value for game in games for value in _value_targets(game)], np.float32)
        values[batch.sides == 1] *= -1
        # They travel and are kept by the million, so they are packed small.
        observations, outputs = (
            batch.observations.astype(np.float16),
            batch.outputs.astype(np.uint16),
        )
        return Examples(Batch(observations, batch.sides, outputs), policies, values)


def _improved_odds(root: Node, priors: dict[Move, float]) -> dict[Move, float]:
    """The policy's odds, raised for the moves that the search found better than it expected.

    A move that was not searched is taken to be worth what the root is. This is the "completed
    values" target of Gumbel AlphaZero, which improves a policy however few the simulations are.
    """
    children = root.children
    if root.is_proven:
        best = [child.move for child in children if child.is_proven and child.value == root.value]
        return {move: prior if move in best else 0.0 for move, prior in priors.items()}
    mean = sum(priors[child.move] * child.value for child in children)
    mean /= sum(priors[child.move] for child in children)
    visits = sum(child.visits for child in children)
    expected = ((root.guess or 0.0) + visits * mean) / (1 + visits)
    odds = dict(priors)
    for child in children:
        odds[child.move] *= math.exp(_VALUE_WEIGHT * root.sign * (child.value - expected))
    return odds


def _value_targets(game: _Game) -> list[float]:
    """Side 0's value at each step: a blend of the later searches and the result, as in TD(λ)."""
    target = game.root.value if game.root.is_proven else game.steps[-1].value
    targets = []
    for step in reversed(game.steps):
        target = _LAMBDA * target + (1 - _LAMBDA) * step.value
        targets.append(target)
    return targets[::-1]
