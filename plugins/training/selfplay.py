"""Games that the checkers or the Othello engine plays against itself."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from plyground import Limit, load_board
from plyground_plugins.engines.alphabeta.deepening import PatternSearcher
from plyground_plugins.engines.alphabeta.patterns import Features, Pattern
from plyground_plugins.engines.alphabeta.state import MAX_MOVES, CompiledGame, Position
from plyground_plugins.engines.checkers import evaluation as checkers_evaluation
from plyground_plugins.engines.checkers import searcher as checkers_searcher
from plyground_plugins.engines.checkers.bitboards import QUIET_SHIFT
from plyground_plugins.engines.checkers.game import (
    CHECKERS,
    DRAW_PLIES,
    must_capture,
    repetition_key,
)
from plyground_plugins.engines.jit.compiling import inlined, load
from plyground_plugins.engines.jit.intrinsics import Int, Word, on_stack
from plyground_plugins.engines.jit.table import Table
from plyground_plugins.engines.othello import evaluation as othello_evaluation
from plyground_plugins.engines.othello import searcher as othello_searcher
from plyground_plugins.engines.othello.game import OTHELLO
from plyground_plugins.games.checkers import Checkers
from plyground_plugins.games.othello import Othello
from training.common import td_targets

SAMPLE = np.dtype([("position", np.uint64, 3), ("target", np.float32)])

_TABLE_BITS = 13  # small enough to stay in the processor's cache
_TRIVIAL_NODES = 100  # a training game ends once its result is proven in fewer
_IDLE_PLIES = 24  # or after this many in which only kings have moved


@inlined
def _zero(position: Position) -> int:
    return 0


@dataclass(frozen=True)
class TrainedGame:
    """What training needs to know about a game."""

    name: str
    rules: CompiledGame
    start: Position
    weights_file: Path
    patterns: Sequence[Pattern]
    phases: int
    features_of: Callable[[Position], Features]
    random_plies: tuple[int, int]
    """The fewest and the most with which a game starts."""
    exploration: float
    """The share of moves that are made at random, since a search meets many bad positions too."""
    td_lambda: float
    tanh_scale: float = 0.0
    """Targets are the tanh of a score divided by this. If it is 0, they are plain scores."""
    fixed_score: Callable[[Position], int] = _zero
    """The part of the evaluation that is not fitted."""
    is_never_evaluated: Callable[[Position], int] = _zero
    repetition_key: Callable[[Position], int] = _zero
    can_transpose: bool = False
    """Whether swapping the rows and the columns of its 8x8 bitboards changes no score."""


GAMES = {
    "checkers": TrainedGame(
        name="checkers",
        rules=CHECKERS,
        start=checkers_searcher.position_of(cast(Checkers, load_board("checkers"))),
        weights_file=checkers_searcher.WEIGHTS,
        patterns=checkers_evaluation.PATTERNS,
        phases=checkers_evaluation.PHASES,
        features_of=checkers_evaluation.features_of,
        random_plies=(5, 12),
        exploration=0.04,
        td_lambda=0.8,
        tanh_scale=128.0,
        fixed_score=checkers_evaluation.material_score,
        is_never_evaluated=must_capture,
        repetition_key=repetition_key,
    ),
    "othello": TrainedGame(
        name="othello",
        rules=OTHELLO,
        start=othello_searcher.position_of(cast(Othello, load_board("othello"))),
        weights_file=othello_searcher.WEIGHTS,
        patterns=othello_evaluation.PATTERNS,
        phases=othello_evaluation.PHASES,
        features_of=othello_evaluation.features_of,
        random_plies=(6, 20),
        exploration=0.02,
        td_lambda=0.95,  # with no fixed score, only the end of the game can teach its beginning
        can_transpose=True,
    ),
}


class Searched(NamedTuple):
    """A position of a game, with its search's score for the side to move."""

    position: Position
    score: int
    best_was_played: bool


class SelfPlay:
    """Plays on the compiled positions, since the plain boards would take most of the time."""

    def __init__(self, game: TrainedGame, weights: NDArray[np.int8], nodes: int, seed: int) -> None:
        self._game = game
        self._searcher = PatternSearcher(game.rules, game.patterns, weights, game.name)
        self._nth_move, self._play = _compile_rules(game)
        self._table = Table(_TABLE_BITS)
        self._limit = Limit(nodes=nodes)
        self._rng = random.Random(seed)

    def play(self, *, is_training: bool) -> tuple[list[Searched], int]:
        """A game's positions after its random opening, and the score of the position after them.

        A training game has some random moves, and ends once there is little more to learn from it.
        """
        position = self._game.start
        keys = [0]  # of the positions that could still be repeated
        searched: list[Searched] = []
        score = 0
        random_plies = self._rng.randint(*self._game.random_plies)
        while not _is_drawn(keys, _IDLE_PLIES if is_training else DRAW_PLIES):
            move = None
            if random_plies > 0:
                random_plies -= 1
            else:
                result = self._searcher.search(position, self._limit, keys, self._table)
                score = result.score
                if is_training and result.proven and result.nodes < _TRIVIAL_NODES:
                    return searched, score
                may_explore = is_training and not result.proven
                if not (may_explore and self._rng.random() < self._game.exploration):
                    move = result.pv[0]
                searched.append(Searched(position, score, best_was_played=move is not None))
            if move is None:
                move = self._nth_move(*position, self._rng.getrandbits(30))

            position, key, is_over, final_score = self._play(*position, move)
            if is_over:
                return searched, final_score
            quiet_plies = position[2] >> QUIET_SHIFT  # always 0 in Othello
            keys = [*keys, key] if quiet_plies else [key]
        # A quick search fails to win many won endings, so in training its own opinion stands.
        return searched, (-score if is_training else 0)

    def samples(self) -> NDArray[np.void]:
        """The positions of one training game, with their targets."""
        searched, last_score = self.play(is_training=True)
        values = [self._value_of(each.score) for each in searched]
        # What follows a random move says nothing about the position before it.
        lambdas = [self._game.td_lambda if each.best_was_played else 0 for each in searched]
        targets = td_targets(values, lambdas, self._value_of(last_score))
        positions = [each.position for each in searched]
        return np.array(list(zip(positions, targets, strict=True)), SAMPLE)

    def _value_of(self, score: int) -> float:
        scale = self._game.tanh_scale
        return math.tanh(score / scale) if scale else score


def _is_drawn(keys: Sequence[int], most_quiet_plies: int) -> bool:
    same_side_earlier = keys[-3::-2]
    return len(keys) > most_quiet_plies or same_side_earlier.count(keys[-1]) >= 2


def _compile_rules(game: TrainedGame) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """Two functions through which Python can use a game's compiled rules."""
    list_moves = game.rules.list_moves
    play = game.rules.play
    final_score = game.rules.final_score
    key_of = game.repetition_key

    def nth_move(mine: Word, theirs: Word, rest: Word, n: int) -> Any:
        """A legal move. The count goes round, so any `n` will do."""
        moves = on_stack(np.uint64, MAX_MOVES)
        count = list_moves((mine, theirs, rest), moves)
        return moves[n % count]

    def play_move(mine: Word, theirs: Word, rest: Word, move: Word) -> Any:
        """The new position, its repetition key, whether it has no move, and if so its score."""
        child = play((mine, theirs, rest), move)
        is_over = list_moves(child, on_stack(np.uint64, MAX_MOVES)) == 0
        return child, key_of(child), is_over, final_score(child, 0)

    return load(nth_move, Word, Word, Word, Int), load(play_move, Word, Word, Word, Word)
