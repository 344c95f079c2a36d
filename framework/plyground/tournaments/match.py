"""Playing a match's own games on a tournament's workers, and keeping them in a store."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from plyground.bots.bundle import Bundle
from plyground.core.record import GameRecord
from plyground.core.settings import MatchSettings
from plyground.errors import SpecError
from plyground.frontend import setting
from plyground.matches.match import Match
from plyground.seats.registered import RegisteredSource
from plyground.storage.lock import sole_writer
from plyground.storage.roster import flags_in
from plyground.storage.store import Store
from plyground.tournaments.config import TournamentConfig
from plyground.tournaments.entrants import Entrant, named_entrant
from plyground.tournaments.formats.schedule import Pairing, Terms
from plyground.tournaments.tournament import Tournament

_GAMES_READ_AT_ONCE = 500


def stored_seed(out: Path) -> int | None:
    """The seed that a store was begun with, if there is such a store."""
    return flags_in(out).get("seed") if out.is_file() else None


@contextmanager
def games_on_workers(
    match: Match, games: int, *, workers: int | None = None, out: Path | None = None
) -> Iterator[Iterator[GameRecord]]:
    """Give the games of `match.games(range(games))`, in that order, as workers play them.

    With `out` they are stored there, and those that it holds already are not played again.
    The match's own seats and listeners are not used.
    """
    _refuse_what_needs_this_process(match)
    entrants = _entrants_of(match)
    functions = [entrant.label for entrant in entrants if entrant.is_function]
    if functions and workers not in (None, 1):
        raise SpecError(
            f"{functions[0]} is a function, which {setting('workers')} cannot take; "
            "put it in a bot file"
        )
    terms = Terms(opening=list(match.start.moves), first=match.first, no_swap=not match.swap)
    config = TournamentConfig(
        entrants=entrants,
        board=match.start.spec,
        games=games,
        seed=match.seed,
        openings=match.openings,
        format="match",
        format_options=asdict(terms),
        settings=_settings_to_store(entrants, match.settings) if out else match.settings,
        plugins=tuple(map(Bundle.gather, match.registry.files)),
        ponder=True,  # a match pauses nobody
        workers=workers or 1,
    )
    with (
        sole_writer(out),
        Store(out, write=True) as store,
        Tournament(config, store, match.registry) as tournament,
    ):
        tournament.begin_a_duel()
        records = _in_order(tournament)
        yield (_as_in(match, index, record) for index, record in enumerate(records))


def _refuse_what_needs_this_process(match: Match) -> None:
    either = f"{setting('workers')} and {setting('out')}"
    if match.has_people:
        raise SpecError(f"{either} are for two bots; name two, or drop that flag")
    if match.settings.isolate is False:
        raise SpecError(f"{either} play in other processes; drop {setting('in_process')}")
    if match.game_seed is not None or match.follow:
        raise SpecError(
            f"{setting('game_seed')} and {setting('follow')} are for one game; drop {either}"
        )


def _entrants_of(match: Match) -> list[Entrant]:
    """The two players, with the seed keys of the match, and with labels that differ."""
    labels = list(match.names)
    if labels[0] == labels[1]:
        labels = [f"{labels[0]} (A)", f"{labels[1]} (B)"]
    entrants = []
    for place, seat in enumerate(match.seats):
        entrant = named_entrant(seat.source, match.registry)
        entrants.append(replace(entrant, label=labels[place], key=place, argument=place))
    return entrants


def _settings_to_store(entrants: list[Entrant], settings: MatchSettings) -> MatchSettings:
    """A plugin's player needs a process of its own, where what it depends on can be seen."""
    if any(each.is_users_own and isinstance(each.source, RegisteredSource) for each in entrants):
        return replace(settings, isolate=True)
    return settings


def _in_order(tournament: Tournament) -> Iterator[GameRecord]:
    """Each game, as soon as it and all before it are stored."""
    one, two = tournament.schedule.entrants
    batches = tournament.play_batches()
    waiting = range(tournament.schedule.games)
    while waiting:
        wanted = Pairing(one, two, waiting[:_GAMES_READ_AT_ONCE])
        first_gap = next(tournament.results.unplayed(wanted), wanted.games.stop)
        if first_gap == waiting.start:
            next(batches)
        else:
            yield from tournament.results.games(Pairing(one, two, range(waiting.start, first_gap)))
            waiting = range(first_gap, waiting.stop)


def _as_in(match: Match, index: int, record: GameRecord) -> GameRecord:
    """A stored game has its players by side, and a match has them as they were given."""
    first = (match.first + index) % 2 if match.swap else match.first
    return replace(record, players=match.names, first=first, second=1 - first)
