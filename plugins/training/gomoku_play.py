"""The gomoku engine's games against itself, with a number of nodes for each move.

A move is the number of a square, as in the engine's `grid`.
"""

import math
import random
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from plyground import Limit
from plyground_plugins.engines.gomoku.grid import NOWHERE
from plyground_plugins.engines.gomoku.network import POINTS
from plyground_plugins.engines.gomoku.searcher import GomokuSearcher
from plyground_plugins.engines.gomoku.state import LIKELY
from plyground_plugins.engines.jit.searcher import Weights
from plyground_plugins.engines.jit.table import WIN, Table
from training.common import td_targets

SIZE = 15
STRIDE = SIZE + 1
"""From a square to the one on its right."""
_MAX_STONES = 118

SAMPLE = np.dtype(
    [
        ("stones", np.uint8, _MAX_STONES + 2),  # the game's moves so far
        ("count", np.int16),  # how many those are
        ("best", np.int16),  # the search's move, or `NOWHERE` if every move loses
        ("target", np.float32),  # the points that the mover can expect, from 0 to 1
    ]
)

_STEPS = (1, STRIDE - 1, STRIDE, STRIDE + 1, -1, -STRIDE + 1, -STRIDE, -STRIDE - 1)


class Searched(NamedTuple):
    """What a search found on the board after some moves."""

    moves: Sequence[int]
    best: int
    score: int
    nodes: int


class Player:
    """A network and the search's settings, with a small table of its own."""

    def __init__(self, weights: Weights, nodes: int) -> None:
        self._searcher = GomokuSearcher(weights)
        self._nodes = nodes
        self.table = Table(nodes.bit_length() + 2)

    def use_settings(self, settings: Mapping[str, float]) -> None:
        """Search with other settings from now on."""
        self._searcher.settings.update({name: round(value) for name, value in settings.items()})

    def search(self, moves: Sequence[int], share: float = 1) -> Searched:
        """Search the board after these moves, with a share of the usual nodes."""
        first_side = sum(1 << move for move in moves[::2])
        second_side = sum(1 << move for move in moves[1::2])
        limit = Limit(nodes=int(share * self._nodes), exact=True)  # any win will do, however slow
        result = self._searcher.search((SIZE, SIZE), (first_side, second_side), limit, self.table)
        return Searched(moves, result.pv[0], result.score, result.nodes)


def random_opening(player: Player, rng: random.Random, max_score: int) -> list[int]:
    """A few random stones, close together, which seldom give either side more than `max_score`."""
    for _ in range(40):
        reach = rng.choice((2, 3, 3, 4, 4, 5))
        columns = _random_span(reach, rng)
        rows = _random_span(reach, rng)
        area = [column * STRIDE + row for column in columns for row in rows]
        moves = rng.sample(area, rng.choice((1, 2, 3, 4, 4, 5, 5, 6, 6, 7)))
        if abs(player.search(moves, share=0.25).score) < max_score:
            break
    return moves


def _random_span(reach: int, rng: random.Random) -> range:
    middle = rng.randrange(2, SIZE - 2)
    return range(max(0, middle - reach), min(SIZE, middle + reach + 1))


def play(players: Sequence[Player], moves: Sequence[int]) -> tuple[list[Searched], int]:
    """Each move's search, and the first side's result: 1, 0 or -1. It stops once that is plain."""
    for player in players:
        player.table.clear()
    searched = []
    while len(moves) < _MAX_STONES:
        side = len(moves) % 2
        last = players[side].search(moves)
        searched.append(last)
        is_nearly_over = abs(last.score) >= WIN - 5
        is_easy_win = last.score > LIKELY and last.nodes < 30
        if is_nearly_over or is_easy_win:
            winner = side if last.score > 0 else 1 - side
            return searched, (1 if winner == 0 else -1)
        if len(moves) > 70 and all(abs(each.score) < 60 for each in searched[-8:]):
            break
        moves = [*moves, last.best]
    return searched, 0


def after_mistakes(player: Player, game: Sequence[Searched], rng: random.Random) -> list[Searched]:
    """Some boards just after a careless move, which games seldom reach and searches often do."""
    found = []
    for each in game:
        if abs(each.score) < LIKELY and rng.random() < 0.2:
            near = rng.choice([*each.moves[-4:], each.best, each.best])
            move = near + rng.choice(_STEPS) * rng.choice((1, 1, 2))
            is_on_board = 0 <= move < SIZE * STRIDE and move % STRIDE < SIZE
            if is_on_board and move not in each.moves:
                found.append(player.search([*each.moves, move], share=0.5))
    return found


def samples_of(game: Sequence[Searched], td_lambda: float) -> Any:
    """A `SAMPLE` for each board of a game."""
    values = [math.tanh(each.score / POINTS / 2) for each in game]
    # Once the search sees the end, later boards have nothing to add.
    lambdas = [0 if abs(each.score) > LIKELY else td_lambda for each in game]
    targets = td_targets(values, lambdas, last=-values[-1])
    samples = np.zeros(len(game), SAMPLE)
    for sample, each, target in zip(samples, game, targets, strict=True):
        sample["stones"][: len(each.moves)] = each.moves
        sample["count"] = len(each.moves)
        sample["best"] = each.best if each.score > -LIKELY else NOWHERE
        sample["target"] = (1 + target) / 2
    return samples
