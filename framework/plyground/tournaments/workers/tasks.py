"""The tasks that run on a worker, on this machine or on a cluster. Each is safe to run twice."""

import math
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from plyground.core.record import GameRecord
from plyground.core.turn import Forfeit
from plyground.errors import NoResult
from plyground.isolation.pausing import PauseGroup
from plyground.matches.game import Game
from plyground.matches.match import Match
from plyground.matches.openings import Openings
from plyground.matches.referee import Listener, PlayedMove
from plyground.registry.registry import Registry
from plyground.seats.base import PlayerSource, Seat
from plyground.storage.rows import Fixture
from plyground.tournaments.entrants import Entrant
from plyground.tournaments.workers.pool import Conditions, SeatPool, borrow

_BATCH_SECONDS = 0.5  # so that results arrive, and are stored, often


@dataclass
class Trial:
    """What came of starting an entrant once."""

    entrant_id: int
    failure: Forfeit | None
    built: PlayerSource | None
    """Its source with the built files, if it had to be built."""
    dependencies: dict[int, dict[str, str]]
    """As in `Batch`."""


@dataclass
class Batch:
    """The games that a worker played, from the front of those that it was given."""

    games: list[tuple[Fixture, GameRecord]] = field(default_factory=list)
    unplayed: list[Fixture] = field(default_factory=list)
    failure: NoResult | None = None
    """Why the first of the unplayed games has no result, if it was begun."""
    dependencies: dict[int, dict[str, str]] = field(default_factory=dict)
    """What each entrant has used or lacked, with the fingerprints that those have on the worker."""
    failures_to_finish: dict[int, Forfeit] = field(default_factory=dict)
    """As in `SeatPool`."""


def try_entrant(conditions: Conditions, entrant_id: int, entrant: Entrant) -> Trial:
    """Build and start an entrant, before play begins."""
    with borrow(conditions) as pool:
        seat = pool.seat(entrant_id, entrant, patient=False)
        failure = pool.try_seat(seat)
        was_built = seat.source is not entrant.source and not failure
        built = seat.source if was_built else None
        return Trial(entrant_id, failure, built, pool.dependencies([entrant_id]))


def call_with_registry(
    conditions: Conditions, function: Callable[[Any, Registry], object], item: object
) -> tuple[object, object]:
    """Call a function that needs the run's plugins. The item comes back with its answer."""
    with borrow(conditions) as pool:
        return item, function(item, pool.registry)


def play_batch(
    conditions: Conditions,
    fixtures: list[Fixture],
    openings: Openings,
    entrants: Mapping[int, Entrant],
    keep: Collection[int],
) -> Batch:
    """Play from the front of `fixtures` for a short while. `keep` is as in `SeatPool.seat`.

    It stops early at an entrant that it has neither been given nor kept from before.
    """
    games: list[GameRecord] = []
    with borrow(conditions) as pool:
        if pool.failure:
            return Batch(unplayed=fixtures, failure=pool.failure)
        try:
            for game in _play(pool, fixtures, openings, {**pool.entrants, **entrants}, keep):
                games.append(game)
        except NoResult as error:
            pool.failure = error
            if conditions.whole_pairings:  # what a bot remembers must be the same when it goes on
                games.clear()
                pool.close_seats()
        return Batch(
            games=list(zip(fixtures, games, strict=False)),
            unplayed=fixtures[len(games) :],
            failure=pool.failure,
            dependencies=pool.dependencies(entrants_in(fixtures)),
            failures_to_finish=dict(pool.failures_to_finish),
        )


def entrants_in(fixtures: Sequence[Fixture]) -> set[int]:
    """The ids of all who play in these games."""
    return {fixture.one for fixture in fixtures} | {fixture.two for fixture in fixtures}


def _play(
    pool: SeatPool,
    fixtures: Sequence[Fixture],
    openings: Openings,
    entrants: Mapping[int, Entrant],
    keep: Collection[int],
) -> Iterator[GameRecord]:
    conditions = pool.conditions
    deadline = math.inf if conditions.whole_pairings else time.monotonic() + _BATCH_SECONDS
    for (one, two), of_pair in groupby(fixtures, lambda fixture: (fixture.one, fixture.two)):
        if one not in entrants or two not in entrants:
            return
        began = time.monotonic()
        seats = [pool.ready_seat(each, entrants[each], {*keep, one, two}) for each in (one, two)]
        # Handing a batch back after each start would have another worker start that bot too.
        deadline += time.monotonic() - began
        needs_pauser = not (conditions.ponder or all(seat.is_child for seat in seats))
        match = Match(
            seats=seats,
            names=(entrants[one].label, entrants[two].label),
            openings=openings,
            start=pool.start,
            registry=pool.registry,
            settings=conditions.settings,
            seed=conditions.seed,
            pair=(entrants[one].key, entrants[two].key),
            first=conditions.terms.first,
            swap=not conditions.terms.no_swap,
            listeners=[_Pauser(pool.pause_group)] if needs_pauser else [],
        )
        for fixture in of_pair:
            yield _as_stored(match.game(fixture.number), seats, pool)
            if time.monotonic() > deadline:
                break
        for each, seat in zip((one, two), seats, strict=True):
            if seat.failure_to_finish:
                pool.failures_to_finish[each] = seat.failure_to_finish
        if conditions.whole_pairings:
            pool.close_seats()
        if time.monotonic() > deadline:
            return


def _as_stored(game: GameRecord, seats: Sequence[Seat], pool: SeatPool) -> GameRecord:
    """A game as a tournament keeps it, with its players listed by side."""
    if all(seat.failure for seat in seats):  # neither can start, so both lose
        game = replace(game, winner=None)
    if game.fault:
        game = replace(game, fault=pool.with_original_paths(game.fault))
    if game.first == 1:
        game = replace(game, players=(game.name(0), game.name(1)), first=0, second=1)
    return game


@dataclass
class _Pauser(Listener):
    """Pauses the bots while a player that is no child of ours, such as a service, thinks."""

    group: PauseGroup

    def started(self, game: Game) -> None:
        self.group.pause_all()

    def moved(self, game: Game, move: PlayedMove) -> None:
        self.group.pause_all()
