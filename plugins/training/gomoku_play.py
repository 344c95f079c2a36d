"""The gomoku engine's games against itself, each move limited by nodes. See gomoku.py."""

import math
import random
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from gomoku_fit import SAMPLE, SIZE

from plyground import Limit
from plyground_plugins.engines.alphabeta.state import WIN
from plyground_plugins.engines.gomoku.driver import Driver
from plyground_plugins.engines.gomoku.network import POINTS, Weights
from plyground_plugins.engines.gomoku.state import LIKELY, SETTINGS

_STRIDE = SIZE + 1
_STEPS = [sign * step for sign in (1, -1) for step in (1, _STRIDE - 1, _STRIDE, _STRIDE + 1)]
_LONGEST = SAMPLE["stones"].shape[0] - 2
_NO_CLOCK = Limit()


class Note(NamedTuple):
    """A search's verdict on the board after some moves."""

    moves: Sequence[int]
    best: int
    score: int
    nodes: int


class Player:
    """A network and the search's settings, with a table of its own."""

    def __init__(self, weights: Weights, nodes: int) -> None:
        self.driver, self.nodes = Driver(weights, table_bits=nodes.bit_length() + 2), nodes

    def use(self, settings: Mapping[str, float]) -> None:
        """Search with other settings from now on."""
        self.driver.settings = tuple(round(settings[name]) for name in SETTINGS)

    def look(self, moves: Sequence[int], share: float = 1) -> Note:
        """Search, with a share of the usual nodes."""
        stones = sum(1 << m for m in moves[::2]), sum(1 << m for m in moves[1::2])
        nodes = int(share * self.nodes)
        found = self.driver.search((SIZE, SIZE), stones, _NO_CLOCK, nodes, result_only=True)
        return Note(moves, found.line[0], found.score, found.nodes)


def opening(player: Player, rng: random.Random, most: int) -> list[int]:
    """A few random stones, close together, which give neither side a score above `most`."""
    for _ in range(40):
        reach = rng.choice((2, 3, 3, 4, 4, 5))
        columns, rows = (
            range(max(0, middle - reach), min(SIZE, middle + reach + 1))
            for middle in (rng.randrange(2, SIZE - 2), rng.randrange(2, SIZE - 2))
        )
        area = [column * _STRIDE + row for column in columns for row in rows]
        moves = rng.sample(area, rng.choice((1, 2, 3, 4, 4, 5, 5, 6, 6, 7)))
        if abs(player.look(moves, 0.25).score) < most:
            break
    return moves


def play(players: Sequence[Player], moves: Sequence[int]) -> tuple[list[Note], float]:
    """Each move's note, and the first player's points. It stops once the result is plain."""
    for player in players:
        player.driver.table.fill(0)
    notes = []
    while len(moves) < _LONGEST:
        notes.append(note := players[len(moves) % 2].look(moves))
        if abs(note.score) >= WIN - 5 or (note.score > LIKELY and note.nodes < 30):
            return notes, float((note.score > 0) == (len(moves) % 2 == 0))
        if len(moves) > 70 and all(abs(each.score) < 60 for each in notes[-8:]):
            break
        moves = [*moves, note.best]
    return notes, 0.5


def slips(player: Player, notes: Sequence[Note], rng: random.Random) -> list[Note]:
    """Boards just after a careless move, which games seldom reach and searches often do."""
    found = []
    for note in notes:
        if abs(note.score) < LIKELY and rng.random() < 0.2:
            near = rng.choice([*note.moves[-4:], note.best, note.best])
            move = near + rng.choice(_STEPS) * rng.choice((1, 1, 2))
            if 0 <= move < SIZE * _STRIDE and move % _STRIDE < SIZE and move not in note.moves:
                found.append(player.look([*note.moves, move], 0.5))
    return found


def samples_of(notes: Sequence[Note], foresight: float) -> Any:
    """What to learn from a game. This is TD(lambda), with `foresight` as lambda.

    A board's target is partly its own score, and partly the next board's target. So it learns from
    what happened later, with less noise than the result alone would bring.
    """
    samples, later = np.zeros(len(notes), SAMPLE), points_of(notes[-1].score)
    for sample, note in zip(samples, reversed(notes), strict=True):
        share = 0 if abs(note.score) > LIKELY else foresight
        target = share * later + (1 - share) * points_of(note.score)
        sample["stones"][: len(note.moves)], sample["count"] = note.moves, len(note.moves)
        sample["best"], sample["target"] = note.best if note.score > -LIKELY else -1, target
        later = 1 - target
    return samples


def points_of(score: float) -> float:
    """What a score promises, from 0 to 1."""
    return (1 + math.tanh(score / POINTS / 2)) / 2
