"""The tasks that run on a worker, on this machine or on a cluster. Each is safe to run twice."""

import math
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from plyground.core.record import GameRecord
from plyground.core.turn import Forfeit
from plyground.errors import NoResult
from plyground.matches.match import Match
from plyground.seats.base import PlayerSource
from plyground.seats.program import ProgramSeat
from plyground.storage.rows import Fixture
from plyground.tournaments import seat_pool
from plyground.tournaments.entrants import Entrant
from plyground.tournaments.seat_pool import Conditions

_SLICE_SECONDS = 0.5


@dataclass
class Trial:
    """What came of starting an entrant once."""

    built: PlayerSource | None = None
    """Its source with the built files, if it had to be built."""
    failure: Forfeit | None = None
    dependencies: dict[int, dict[str, str]] = field(default_factory=dict)
    """As in `Batch`."""


@dataclass
class Batch:
    """The games that a worker played, from the front of those that it was given."""

    games: list[GameRecord] = field(default_factory=list)
    dependencies: dict[int, dict[str, str]] = field(default_factory=dict)
    """By entrant: what it has used or lacked, each with its fingerprint on that worker."""
    failure: NoResult | None = None
    """Why the next game has no result."""


def try_entrant(conditions: Conditions, number: int, entrant: Entrant) -> Trial:
    """Start an entrant before play begins. It may have been built; or it may have failed."""
    with seat_pool.borrow(conditions) as pool:
        seat = pool.seat(number, entrant, patient=False)
        trial = Trial(failure=pool.try_seat(seat), dependencies=pool.dependencies([number]))
    if isinstance(seat, ProgramSeat) and seat.source is not entrant.source and not trial.failure:
        trial.built = seat.source
    return trial


def play_batch(
    conditions: Conditions,
    fixtures: Sequence[Fixture],
    entrants: Mapping[int, Entrant],
    regulars: Collection[int],
) -> Batch:
    """Play from the front of `fixtures` for about half a second, so that results arrive often.

    It stops early at an entrant that it has neither been given nor kept from before. To seat a
    newcomer, it keeps the `regulars`.
    """
    batch = Batch()
    with seat_pool.borrow(conditions) as pool:
        try:
            for game in _games(pool, fixtures, {**pool.entrants, **entrants}, regulars):
                batch.games.append(game)
        except NoResult as failure:
            batch.failure = failure
            if conditions.whole_pairs:  # what a bot remembers must be the same when it goes on
                batch.games.clear()
                pool.forget_all()
        numbers = {number for fixture in fixtures for number in fixture[:2]}
        batch.dependencies = pool.dependencies(numbers)
    return batch


def _games(
    pool: seat_pool.SeatPool,
    fixtures: Sequence[Fixture],
    entrants: Mapping[int, Entrant],
    regulars: Collection[int],
) -> Iterator[GameRecord]:
    conditions = pool.conditions
    until = math.inf if conditions.whole_pairs else time.monotonic() + _SLICE_SECONDS
    for pair, rounds in groupby(fixtures, lambda fixture: fixture[:2]):
        if not entrants.keys() >= set(pair):
            return
        pool.regulars = {*regulars, *pair}
        began = time.monotonic()
        seats = [pool.seat_for_play(number, entrants[number]) for number in pair]
        # Handing a batch back after each start would have another worker start that bot too.
        until += time.monotonic() - began
        match = Match(
            seats=seats,
            names=tuple(entrants[number].label for number in pair),
            openings=conditions.openings,
            start=pool.start,
            registry=pool.registry,
            settings=conditions.settings,
            seed=conditions.seed,
            pair=tuple(entrants[number].key for number in pair),
            listeners=pool.listeners(seats),
        )
        for game in match.games(fixture.round for fixture in rounds):
            if all(seat.failure for seat in seats):  # neither can start, so both lose
                game = replace(game, winner=None)
            yield _by_side(pool.with_original_paths(game))
            if time.monotonic() > until:
                return
        if conditions.whole_pairs:
            pool.forget_all()


def _by_side(game: GameRecord) -> GameRecord:
    """A tournament's games list their players by side."""
    return replace(game, players=game.players[::-1], first=0, second=1) if game.first else game
