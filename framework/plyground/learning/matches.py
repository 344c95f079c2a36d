"""Matches between a model and the untrained computer, and what they show."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import TypeAlias

from plyground.core.board import Board
from plyground.core.limit import Limit
from plyground.core.moves import Side
from plyground.core.seeds import derive
from plyground.encoding.sample import MAX_PLIES
from plyground.errors import blaming_board
from plyground.learning.deadline import Deadline
from plyground.matches.openings import Openings
from plyground.models.model import Model
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.search.adviser import Adviser
from plyground.search.guided.search import GuidedSearch

OVERTIME = 2.0
"""The seconds that a pair of games may go on after the deadline."""
_HURRIED_SHARE = 0.03  # of the time that is left, which is the most that a timed move gets

Pair: TypeAlias = tuple[float | None, float | None]
"""The model's points from one opening, with each side. None is a game that was cut short."""


@dataclass(frozen=True)
class Tally:
    """How a model did in a match."""

    pairs: Sequence[Pair]

    @property
    def games(self) -> int:
        """How many were begun."""
        return 2 * len(self.pairs)

    def count(self, points: float | None) -> int:
        """How many games gave the model so many points, or with None were cut short."""
        return sum(pair.count(points) for pair in self.pairs)

    @property
    def score(self) -> float | None:
        """Its share of the points, from the pairs that were finished. None if none was."""
        finished = [one + two for one, two in self.pairs if one is not None and two is not None]
        return sum(finished) / (2 * len(finished)) if finished else None

    @property
    def is_clear_win(self) -> bool:
        """Whether its lead is over one standard error, even if it lost each game cut short.

        To leave those out would favour a model that wins quickly and loses slowly.
        """
        leads = [(one or 0) + (two or 0) - 1 for one, two in self.pairs]
        return sum(leads) > math.hypot(*leads)


@dataclass(frozen=True, kw_only=True)
class PairedGames:
    """Some of a match, for one worker. It plays a pair, and then as many more as are due to fit."""

    numbers: range
    """A pair's opening and seeds come from its number."""
    openings: Openings
    seed: int
    model_limit: Limit
    opponent_limit: Limit
    deadline: Deadline
    seconds: float = math.inf
    """How long it should take, if that ends before the deadline."""
    most_seconds: float = math.inf
    """When to cut a game short, if that is before the end of the `OVERTIME`."""

    def play(self, model: Model, start: Position, registry: Registry) -> list[Pair]:
        """Only an opponent that plays by the clock has its engines, which may be slow to start."""
        cut_off = Deadline(min(self.most_seconds, self.deadline.left + OVERTIME))
        if not self.opponent_limit.has_fixed_effort:
            registry.prepare_solvers(start.board)
        began = time.monotonic()
        end = Deadline(min(self.seconds, self.deadline.left))

        def points(opening: Board, side: Side, number: int) -> float | None:
            opponent = Adviser(start.spec, registry=registry, use_model=False)
            rng = Random(derive(self.seed, number, side))
            with blaming_board():
                return self._game(opening, side, GuidedSearch(model), opponent, rng, cut_off)

        pairs: list[Pair] = []
        for number in self.numbers:
            if pairs and (time.monotonic() - began) / len(pairs) > end.left:
                break
            opening = self.openings.of_game(2 * number, start, self.seed, registry).board
            pairs.append((points(opening, 0, number), points(opening, 1, number)))
        return pairs

    def _game(
        self,
        board: Board,
        side: Side,
        search: GuidedSearch,
        opponent: Adviser,
        rng: Random,
        cut_off: Deadline,
    ) -> float | None:
        """The points of `search`, which has this side. A game that goes on and on is a draw."""
        for _ in range(MAX_PLIES):
            if outcome := board.outcome():
                return 0.5 if outcome.winner is None else float(outcome.winner == side)
            if not cut_off.left:
                return None
            if board.to_move() == side:
                found = search.analyse(board, _within(self.model_limit, cut_off), rng=rng)
            else:
                found = opponent.analyse(board, _within(self.opponent_limit, cut_off), rng=rng)
            board = board.play(rng.choice(list(found.lines)))
        return 0.5


def _within(limit: Limit, cut_off: Deadline) -> Limit:
    """By the clock, both players hurry as the time runs out, so that the game is finished."""
    if limit.seconds is None:
        return replace(limit, seconds=cut_off.left)
    return replace(limit, seconds=min(limit.seconds, _HURRIED_SHARE * cut_off.left))
