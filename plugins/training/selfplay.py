"""Games that the checkers or the Othello engine plays against itself."""

import itertools
import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground import load_board
from plyground_plugins.engines.alphabeta.driver import Driver
from plyground_plugins.engines.alphabeta.machine import on_stack
from plyground_plugins.engines.alphabeta.patterns import Pattern
from plyground_plugins.engines.alphabeta.search import Game
from plyground_plugins.engines.alphabeta.state import Position, Word
from plyground_plugins.engines.checkers import analyst as checkers
from plyground_plugins.engines.checkers import evaluation as checkers_evaluation
from plyground_plugins.engines.checkers.bitboards import QUIET_SHIFT
from plyground_plugins.engines.checkers.game import CHECKERS, DRAW_PLIES, kings_key
from plyground_plugins.engines.jit.compiling import inlined, load
from plyground_plugins.engines.othello import analyst as othello
from plyground_plugins.engines.othello import evaluation as othello_evaluation
from plyground_plugins.engines.othello.game import OTHELLO

SAMPLE = np.dtype([("position", np.uint64, 3), ("target", np.float32)])

_TABLE_BITS = 13  # small enough to stay in the processor's cache
_TRIVIAL_NODES = 100
_IDLE_PLIES = 24


@inlined
def _nothing(position: Position) -> int:
    return 0


@dataclass(frozen=True)
class Subject:
    """What training needs to know about a game."""

    name: str
    game: Game
    start: Position
    patterns: Sequence[Pattern]
    phases: int
    describe: Callable[[Position], Position]
    prior: Callable[[Position], int]
    """The part of the evaluation that is not fitted."""
    key: Callable[[Position], int]
    """By which the game sees a repetition."""
    scale: float
    """Targets are the tanh of a score divided by this. If it is 0, they are plain scores."""
    random_plies: tuple[int, int]
    """The fewest and the most with which a game starts."""
    slips: float
    """The share of moves that are made at random, since a search meets many bad positions too."""
    trust: float
    """A position's target is this much of the next one's, and the rest is its search's score."""
    weights: Path


SUBJECTS = {
    "checkers": Subject(
        "checkers",
        CHECKERS,
        checkers.position_of(load_board("checkers")),  # type: ignore[arg-type]
        checkers_evaluation.PATTERNS,
        checkers_evaluation.PHASES,
        checkers_evaluation.describe,
        checkers_evaluation.prior,
        kings_key,
        scale=128,
        random_plies=(5, 12),
        slips=0.04,
        trust=0.8,
        weights=checkers.WEIGHTS,
    ),
    "othello": Subject(
        "othello",
        OTHELLO,
        othello.position_of(load_board("othello")),  # type: ignore[arg-type]
        othello_evaluation.PATTERNS,
        othello_evaluation.PHASES,
        othello_evaluation.describe,
        _nothing,
        _nothing,
        scale=0,
        random_plies=(6, 20),
        slips=0.02,
        trust=0.95,  # with no prior, only the end of the game can teach its beginning
        weights=othello.WEIGHTS,
    ),
}


class Note(NamedTuple):
    """A position of a game, with what its search gave for the side to move."""

    position: Position
    score: int
    followed: bool
    """The best move was played."""


def make_step(subject: Subject) -> Callable[..., Any]:
    """A compiled function that plays `move`, or the move that `lot` picks unless it is -1."""
    game, key = subject.game, subject.key
    list_moves, play, final_score = game.list_moves, game.play, game.final_score

    def step(mine: Word, theirs: Word, rest: Word, move: Word, lot: int) -> Any:
        """The new position, its key, its number of moves, and its score if it has none."""
        position, moves = (mine, theirs, rest), on_stack(np.uint64)
        if lot >= 0:
            count = list_moves(position, moves)
            move = moves[lot % count]
        child = play(position, move)
        return child, key(child), list_moves(child, moves), final_score(child, 0)

    return load(step, *map(np.dtype, (Word, Word, Word, Word, np.int64)))


class SelfPlay:
    """Plays on the compiled boards, since the plain ones would take most of the time."""

    def __init__(self, subject: Subject, weights: NDArray[np.int8], nodes: int, seed: int) -> None:
        self._subject, self._step = subject, make_step(subject)
        self._driver = Driver(subject.game, subject.patterns, weights, subject.name, _TABLE_BITS)
        self._nodes, self._rng = nodes, random.Random(seed)

    def play(self, *, practice: bool) -> tuple[list[Note], int]:
        """A game's positions after its random opening, and the score of the position after them.

        A `practice` game has slips, and is cut short once there is little more to learn from it.
        """
        position, keys, notes, rng = self._subject.start, [0], list[Note](), self._rng
        opening, score = rng.randint(*self._subject.random_plies), 0
        for ply in itertools.count():
            move, lot = 0, rng.getrandbits(30)
            if ply >= opening:
                found = self._driver.search(position, keys, nodes=self._nodes)
                score = found.score
                if practice and found.proven and found.nodes < _TRIVIAL_NODES:
                    return notes, score
                if not practice or found.proven or rng.random() >= self._subject.slips:
                    move, lot = found.line[0], -1
                notes.append(Note(position, score, followed=lot < 0))
            position, key, count, last = self._step(*position, move, lot)
            if not count:
                return notes, last
            keys = [*keys, key] if position[2] >> QUIET_SHIFT else [key]
            if len(keys) > (_IDLE_PLIES if practice else DRAW_PLIES):
                break
            if keys[-3::-2].count(key) >= 2:
                break
        # A quick search fails to win many won endings, so in practice its own opinion stands.
        return notes, -score if practice else 0

    def samples(self) -> NDArray[np.void]:
        """One game's positions, with targets that are passed back from its end: TD(lambda)."""
        notes, last = self.play(practice=True)
        target, samples = self._squashed(last), []
        for position, score, followed in reversed(notes):
            own = self._squashed(score)
            target = own + self._subject.trust * (-target - own) if followed else own
            samples.append((position, target))
        return np.array(samples, SAMPLE)

    def _squashed(self, score: int) -> float:
        return math.tanh(score / self._subject.scale) if self._subject.scale else score
