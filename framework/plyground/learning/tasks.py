"""What training asks of a worker, which needs no JAX. Each task is safe to run twice."""

from dataclasses import replace
from typing import NamedTuple

from plyground.clocks.garbage import without_garbage_collection
from plyground.encoding.choosing import encoding_of
from plyground.encoding.sample import sample_games
from plyground.encoding.symmetries import Symmetry, symmetries_of
from plyground.errors import blaming_board
from plyground.learning.deadline import Deadline
from plyground.learning.features import choose_features
from plyground.learning.matches import OVERTIME, Match, Pair, Tally, has_time_for_another
from plyground.learning.pickled import Pickled
from plyground.learning.selfplay import Lot, PlayedLot
from plyground.matches.openings import Openings
from plyground.models.features import Features
from plyground.models.fingerprint import identify
from plyground.models.format import Identity
from plyground.models.identity import entry_of
from plyground.tournaments.workers.pool import Conditions, borrow

_MOST_EVALUATION_PAIRS = 50
_MOST_OVERRUN = 4  # times an evaluation's seconds, since one pair may need more than those


class BoardInfo(NamedTuple):
    """What random games show of a board."""

    features: Pickled[Features]
    symmetries: list[Symmetry]
    openings: Openings
    identity: Identity


class LotResult(NamedTuple):
    """What came of a lot."""

    played: PlayedLot | None
    """None if it had waited until there was no time for it."""


class PairResult(NamedTuple):
    """What came of one pair of a match's games."""

    number: int
    pair: Pair


class EvaluationResult(NamedTuple):
    """How a model did that had so many `trained_seconds`, and how long that `took` to find."""

    trained_seconds: float
    tally: Tally
    took: float


def warm_up(conditions: Conditions) -> None:
    """Have a worker start, and load the board."""
    with borrow(conditions):
        pass


def describe_board(conditions: Conditions, earlier: Pickled[Features] | None) -> BoardInfo:
    """Describe the run's board. A model that goes on learning keeps its `earlier` features."""
    with borrow(conditions) as pool, blaming_board():
        games = sample_games(pool.start.board)
        if earlier:
            features = earlier.load(pool.start, pool.registry)
        else:
            entry = entry_of(pool.start.spec, pool.registry)
            features = choose_features(encoding_of(entry, games, is_for_a_model=True), games)
        return BoardInfo(
            features=Pickled(features),
            symmetries=symmetries_of(features.encoding, games),
            openings=Openings.given(pool.start, None, None, pool.registry),
            identity=identify(pool.start.spec, pool.registry, games, features.encoding),
        )


def play_lot(conditions: Conditions, pickled: Pickled[Lot], deadline: Deadline) -> LotResult:
    """Play a lot, or as much of it as there is time for."""
    if not deadline.left:
        return LotResult(None)
    with borrow(conditions) as pool, blaming_board():
        lot = pickled.load(pool.start, pool.registry)
        lot = replace(lot, seconds=min(lot.seconds, deadline.left))
        with without_garbage_collection(lot.seconds):
            return LotResult(lot.play(pool.start.board))


def play_pair(
    conditions: Conditions, pickled: Pickled[Match], number: int, end: Deadline
) -> PairResult:
    """Play one pair of a match's games, in a run that has this `end`."""
    cut_off = Deadline(end.left + OVERTIME)
    with borrow(conditions) as pool:
        match = pickled.load(pool.start, pool.registry)
        return PairResult(number, match.play_pair(number, pool.start, pool.registry, cut_off))


def evaluate(
    conditions: Conditions,
    pickled: Pickled[Match],
    trained_seconds: float,
    seconds: float,
    end: Deadline,
) -> EvaluationResult:
    """Play as much of a match as fits in so many `seconds`, in a run that has this `end`."""
    with borrow(conditions) as pool:
        match = pickled.load(pool.start, pool.registry)
        deadline = Deadline(min(seconds, end.left))
        cut_off = Deadline(min(_MOST_OVERRUN * seconds, end.left) + OVERTIME)
        pairs: list[Pair] = []
        while len(pairs) < _MOST_EVALUATION_PAIRS and has_time_for_another(len(pairs), deadline):
            pairs.append(match.play_pair(len(pairs), pool.start, pool.registry, cut_off))
        return EvaluationResult(trained_seconds, Tally(pairs), deadline.elapsed)
