"""Playing a match's own games on a tournament's workers, and keeping them in a store."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path

from plyground.bots.bundle import Bundle
from plyground.core.record import GameRecord
from plyground.core.settings import MatchSettings
from plyground.errors import SpecError
from plyground.frontend import setting
from plyground.matches.keeper import Keeper, keeping
from plyground.matches.match import Match
from plyground.matches.result import told_apart
from plyground.seats.registered import RegisteredSource
from plyground.storage.lock import sole_writer
from plyground.storage.roster import flags_in
from plyground.storage.store import Store
from plyground.tournaments.config import TournamentConfig
from plyground.tournaments.entrants import Entrant, named_entrant
from plyground.tournaments.formats import format_named
from plyground.tournaments.formats.schedule import Terms
from plyground.tournaments.tournament import Tournament


def stored_seed(out: Path) -> int | None:
    """The seed that a store was begun with, if there is such a store."""
    return flags_in(out).get("seed") if out.is_file() else None


def play_on_workers(
    match: Match,
    games: int,
    keep: Callable[[GameRecord], object],
    *,
    save: bool,
    workers: int | None,
    out: Path | None,
) -> None:
    """Give `keep` the games that `play_games` would, in the same order, as workers play them.

    With `out` they are stored there, and those that it holds already are not played again. They
    then stay out of the scores, which would count them each time that the match was resumed.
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
        format=format_named("match", match.registry),
        format_options=asdict(terms),
        settings=_settings_to_store(entrants, match.settings) if out else match.settings,
        plugins=tuple(map(Bundle.of_plugin, match.registry.files)),
        ponder=True,  # a match pauses nobody
        workers=workers or 1,
    )
    with (
        sole_writer(out),
        Store(out, write=True) as store,
        Tournament(config, store, match.registry) as tournament,
    ):
        tournament.begin_a_duel()
        with keeping(match, games, keep, save=save and out is None) as keeper:
            try:
                for _ in tournament.play_batches():
                    _pass_on(store, match, games, keeper, past_gaps=False)
            finally:
                # If the match was stopped, no gap will be filled.
                _pass_on(store, match, games, keeper, past_gaps=True)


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
    labels = told_apart(match.names)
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


def _pass_on(store: Store, match: Match, games: int, keeper: Keeper, *, past_gaps: bool) -> None:
    """Give the keeper the stored games that follow those it has. Their ids count from 1."""
    following = store.games("games WHERE id > ? AND id <= ? ORDER BY id", keeper.kept, games)
    with closing(following):
        for game_id, record in following:
            if game_id > keeper.kept + 1 and not past_gaps:
                return
            keeper.add(_as_in(match, game_id - 1, record))


def _as_in(match: Match, index: int, record: GameRecord) -> GameRecord:
    """A stored game has its players by side, and a match has them as they were given."""
    first = (match.first + index) % 2 if match.swap else match.first
    return replace(record, players=match.names, first=first, second=1 - first)
