"""What training asks of a worker, which needs no JAX. Each task is safe to run twice."""

import time
from dataclasses import replace
from typing import Any, NamedTuple

from plyground.core.limit import Limit
from plyground.encoding.choosing import encoding_of
from plyground.encoding.derived import DerivedEncoding
from plyground.encoding.sample import sample_games
from plyground.encoding.symmetries import Symmetry, symmetries_of
from plyground.errors import blaming_board
from plyground.learning.deadline import Deadline
from plyground.learning.features import choose_features
from plyground.learning.matches import Pair, PairedGames
from plyground.learning.selfplay import Lot, PlayedLot
from plyground.matches.openings import Openings
from plyground.models.features import Features
from plyground.models.fingerprint import identify
from plyground.models.format import Identity
from plyground.models.identity import entry_of
from plyground.models.model import Model
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.search.engines import without_garbage_collection
from plyground.tournaments.workers.pool import Conditions, borrow

_LEFT_BEHIND: Any = None


class Study(NamedTuple):
    """What random games show of a board."""

    features: Features
    symmetries: list[Symmetry]
    openings: Openings
    identity: Identity


class LotResult(NamedTuple):
    """What came of a lot."""

    played: PlayedLot | None
    """None if it had waited until there was no time for it."""


class PlayedPairs(NamedTuple):
    """What came of `PairedGames`."""

    pairs: list[Pair]
    seconds: float
    checkpoint: float | None
    """For a check of progress, how many seconds into the run its model was made."""


def packed(features: Features) -> Features:
    """Ready to travel. An author's encoding stays, as a task arrives before its plugin loads."""
    if isinstance(features.encoding, DerivedEncoding):
        return features
    return replace(features, encoding=_LEFT_BEHIND)


def unpacked(features: Features, start: Position, registry: Registry) -> Features:
    """As they were before they were `packed`."""
    make_encoding = entry_of(start.spec, registry).encoding
    if features.encoding is _LEFT_BEHIND and make_encoding:
        return replace(features, encoding=make_encoding(start.board))
    return features


def warm_up(conditions: Conditions) -> None:
    """Have a worker start, and load the board."""
    with borrow(conditions):
        pass


def study(conditions: Conditions, features: Features | None) -> Study:
    """Study the run's board. A model that goes on learning keeps its `features`."""
    with borrow(conditions) as pool, blaming_board():
        games = sample_games(pool.start.board)
        if features:
            features = unpacked(features, pool.start, pool.registry)
        else:
            entry = entry_of(pool.start.spec, pool.registry)
            features = choose_features(encoding_of(entry, games, is_for_a_model=True), games)
        return Study(
            features=packed(features),
            symmetries=symmetries_of(features.encoding, games),
            openings=Openings.given(pool.start, None, None, pool.registry),
            identity=identify(pool.start.spec, pool.registry, games, features.encoding),
        )


def play_lot(conditions: Conditions, lot: Lot, deadline: Deadline) -> LotResult:
    """Play a lot, or as much of it as there is time for."""
    if not deadline.left:
        return LotResult(None)
    with borrow(conditions) as pool, blaming_board():
        features = unpacked(lot.model.features, pool.start, pool.registry)
        seconds = min(lot.seconds, deadline.left)
        lot = replace(lot, model=replace(lot.model, features=features), seconds=seconds)
        with without_garbage_collection(Limit(seconds=seconds)):
            return LotResult(lot.play(pool.start.board))


def play_pairs(
    conditions: Conditions, games: PairedGames, model: Model, checkpoint: float | None = None
) -> PlayedPairs:
    """Play a model against the untrained computer."""
    with borrow(conditions) as pool:
        began = time.monotonic()
        model = replace(model, features=unpacked(model.features, pool.start, pool.registry))
        pairs = games.play(model, pool.start, pool.registry)
        return PlayedPairs(pairs, time.monotonic() - began, checkpoint)
