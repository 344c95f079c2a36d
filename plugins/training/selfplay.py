"""Games that an engine on the shared search plays against itself."""

import math
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground import Limit, Side, other
from plyground_plugins.engines.alphabeta.searcher import Root
from plyground_plugins.engines.alphabeta.state import MAX_PAST, layout_of
from plyground_plugins.engines.jit.compiling import address_of, load, record
from plyground_plugins.engines.jit.intrinsics import Int, Word, on_stack, record_reader
from plyground_plugins.engines.jit.searcher import read_weights
from plyground_plugins.engines.jit.table import Table
from training.common import td_targets
from training.games import TrainedGame

_TABLE_BITS = 13  # small enough to stay in the processor's cache
_TRIVIAL_NODES = 100  # a training game ends once its result is proven in fewer


class Searched(NamedTuple):
    """A position of a game, with what its search found for the side to move."""

    position: Any
    best_move: int
    score: int
    best_was_played: bool
    was_idle: bool = False
    """Whether the move that was played made no progress."""


def sample_layout(game: TrainedGame) -> np.dtype[np.void]:
    """A sample's position is called `root`, so that a game reads it as it does a state's."""
    root = layout_of(game.rules)["root"]
    return np.dtype([("root", root), ("move", np.uint64), ("target", np.float32)], align=True)


class SelfPlay:
    """Plays on the compiled positions, since the plain boards would take most of the time.

    With no file of weights, they are all zero.
    """

    def __init__(self, game: TrainedGame, weights_file: Path | None, nodes: int, seed: int) -> None:
        self._game = game
        self._searcher = game.make_searcher(read_weights(weights_file) if weights_file else {})
        self._nth_move, self._play = _compile_rules(game)
        self._board = record(layout_of(game.rules))  # its `root` is the position on the board
        self._layout = sample_layout(game)
        self._table = Table(_TABLE_BITS)
        self._limit = Limit(nodes=nodes)
        self._rng = random.Random(seed)

    def play(self, *, is_training: bool) -> tuple[list[Searched], int]:
        """A game's positions after its random opening, and the score of the position after them.

        A training game has some random moves, and ends once there is little more to learn from it.
        """
        game = self._game
        self._board["root"] = game.start
        address = address_of(self._board)
        side: Side = 0
        keys = [0]  # of the positions that could still be repeated
        searched: list[Searched] = []
        random_plies = self._rng.randint(*game.random_plies)
        while not _is_drawn(keys, game.idle_plies if is_training else MAX_PAST):
            move = None
            if random_plies > 0:
                random_plies -= 1
            else:
                position = self._board["root"].copy()
                found = self._searcher.search(Root(position, side, keys), self._limit, self._table)
                is_trivial = found.proven and found.nodes < _TRIVIAL_NODES
                if is_training and (is_trivial or abs(found.score) >= game.decided_score):
                    return searched, found.score
                may_explore = is_training and not found.proven
                if not (may_explore and self._rng.random() < game.exploration):
                    move = found.pv[0]
                searched.append(Searched(position, found.pv[0], found.score, move is not None))
            if move is None:
                move = self._nth_move(address, self._rng.getrandbits(30))

            key, quiet_plies, is_over, final_score = self._play(address, move)
            if is_over:
                return searched, final_score
            if quiet_plies and searched:
                searched[-1] = searched[-1]._replace(was_idle=True)
            keys = [*keys, key] if quiet_plies else [key]
            side = other(side)
        if is_training and searched and abs(searched[-1].score) >= game.standing_score:
            return searched, -searched[-1].score
        return searched, 0

    def samples(self) -> NDArray[np.void]:
        """The positions of one training game, with their targets."""
        searched, last_score = self.play(is_training=True)
        values = [self._value_of(each.score) for each in searched]
        lambdas = [self._lambda_of(each) for each in searched]
        targets = td_targets(values, lambdas, self._value_of(last_score))
        samples = np.zeros(len(searched), self._layout)
        for index, each in enumerate(searched):
            samples[index] = each.position, each.best_move, targets[index]
        return samples

    def _lambda_of(self, searched: Searched) -> float:
        if not searched.best_was_played:  # what follows says nothing about this position
            return 0
        return self._game.idle_lambda if searched.was_idle else self._game.td_lambda

    def _value_of(self, score: int) -> float:
        scale = self._game.tanh_scale
        return math.tanh(score / scale) if scale else score


def _is_drawn(keys: Sequence[int], most_quiet_plies: int) -> bool:
    same_side_earlier = keys[-3::-2]
    return len(keys) > most_quiet_plies or same_side_earlier.count(keys[-1]) >= 2


def _compile_rules(game: TrainedGame) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """Two functions through which Python can use a game's compiled rules, on a state's root."""
    state_at = record_reader(layout_of(game.rules))
    max_moves = game.rules.max_moves
    root_of = game.rules.root_of
    list_moves = game.rules.list_moves
    play = game.rules.play
    final_score = game.rules.final_score
    set_root = game.set_root
    draw_facts = game.draw_facts

    def nth_move(address: int, n: int) -> Any:
        """A legal move. The count goes round, so any `n` will do."""
        moves = on_stack(np.uint64, max_moves)
        count = list_moves(root_of(state_at(address)), moves)
        return moves[n % count]

    def play_move(address: int, move: Word) -> Any:
        """The new root's repetition key and quiet plies, whether it is over, and the result."""
        state = state_at(address)
        child = play(root_of(state), move)
        set_root(state, child)
        key, quiet_plies, is_dead = draw_facts(child)
        if not list_moves(child, on_stack(np.uint64, max_moves)):
            return key, quiet_plies, True, final_score(child, 0)
        return key, quiet_plies, is_dead, 0

    return load(nth_move, Int, Int), load(play_move, Int, Word)
