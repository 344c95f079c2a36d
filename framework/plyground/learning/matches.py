"""Matches that a model plays, and what they show."""

import math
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
"""The seconds that a pair of games may go on after the time for its match is up."""
_STANDARD_ERRORS = 1.65  # luck gives such a lead about one time in twenty
_MANY_PAIRS = 20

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
        """Whether its lead is too large to be luck, even if it lost each game cut short.

        To leave those out would favour a model that wins quickly and loses slowly.
        """
        return sum(self._leads) > _STANDARD_ERRORS * math.hypot(*self._leads)

    @property
    def has_half_the_points(self) -> bool:
        """Whether it has at least half, even if it lost each game cut short."""
        return bool(self.pairs) and sum(self._leads) >= 0

    @property
    def is_level_throughout(self) -> bool:
        """Whether, in many pairs, the opening always decided: as it does if both play perfectly."""
        return len(self.pairs) >= _MANY_PAIRS and not any(self._leads)

    @property
    def _leads(self) -> list[float]:
        return [(one or 0) + (two or 0) - 1 for one, two in self.pairs]


@dataclass(frozen=True, kw_only=True)
class Match:
    """A model against an opponent, in pairs of games that share an opening."""

    model: Model
    model_limit: Limit
    opponent: Model | None
    """None is the untrained computer."""
    opponent_limit: Limit
    openings: Openings
    seed: int

    def play_pair(
        self, number: int, start: Position, registry: Registry, cut_off: Deadline
    ) -> Pair:
        """Play the pair with this number, which decides its opening and its seeds."""
        if not self.opponent_limit.has_fixed_effort:
            registry.prepare_solvers(start.board)  # they may be slow to start
        opening = self.openings.of_game(2 * number, start, self.seed, registry).board

        def points(side: Side) -> float | None:
            opponent: GuidedSearch | Adviser
            if self.opponent:
                opponent = GuidedSearch(self.opponent)
            else:
                opponent = Adviser(start.spec, registry=registry, use_model=False)
            rng = Random(derive(self.seed, number, side))
            with blaming_board():
                return self._game(opening, side, opponent, rng, cut_off)

        return points(0), points(1)

    def _game(
        self,
        board: Board,
        side: Side,
        opponent: GuidedSearch | Adviser,
        rng: Random,
        cut_off: Deadline,
    ) -> float | None:
        """The points of the model, which has this side. A game that goes on and on is a draw."""
        search = GuidedSearch(self.model)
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


def has_time_for_another(rounds: int, deadline: Deadline) -> bool:
    """Whether one more should fit, after so many since the deadline was set. A first one does."""
    return rounds == 0 or deadline.elapsed / rounds < deadline.left


def _within(limit: Limit, cut_off: Deadline) -> Limit:
    """A fixed effort is bounded by the clock too, since a board may be very slow."""
    return replace(limit, seconds=limit.seconds or cut_off.left)
