"""Running a tournament, from Python or for the command."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from plyground.bots.bundle import Bundle
from plyground.core import seeds
from plyground.core.settings import MAX_GAMES, Limits, MatchSettings, check_count
from plyground.errors import SpecError, StoreError
from plyground.files.places import data_folder
from plyground.frontend import setting
from plyground.matches.openings import Openings, live_position
from plyground.registry.registry import Registry, installed
from plyground.seats.resolving import PlayerLike, require_sandbox
from plyground.storage.lock import sole_writer
from plyground.storage.roster import flags_in, read_roster, require_stored_board
from plyground.storage.store import Store
from plyground.tournaments.changes import Changes, with_stored_labels
from plyground.tournaments.config import TournamentConfig, game_numbers
from plyground.tournaments.entrants import board_of, downloads_among, gather
from plyground.tournaments.formats import DEFAULT_FORMAT, Format, chosen_format
from plyground.tournaments.formats.rounds import blaming_format
from plyground.tournaments.formats.schedule import MAX_ROUNDS
from plyground.tournaments.standings import Standings
from plyground.tournaments.tally import standings_in
from plyground.tournaments.tournament import Tournament

GAMES = 10
DATA_FOLDER = Path("<the data folder>")
"""As `out`, this means a file in the data folder, named after the settings and the bots' code."""


def run_tournament(
    entrants: PlayerLike | Iterable[PlayerLike],
    *,
    board: str | None = None,
    games: int = GAMES,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    update: bool = False,
    replay: str | Collection[str] = (),
    keep: str | Collection[str] = (),
    opening_plies: int | None = None,
    openings: str | os.PathLike[str] | None = None,
    format: str = DEFAULT_FORMAT,
    rounds: int | None = None,
    gauntlet: bool = False,
    cluster: str | None = None,
    ponder: bool = False,
    times: bool = False,
    registry: Registry | None = None,
    **limits: Unpack[Limits],
) -> Standings:
    """Rank specs, folders or zips of bots, and callables, as `plyground tournament` does.

    With `out` the games are stored there, and the same call resumes. A callable cannot leave this
    process, so with one among the entrants the games are played here, one at a time.
    """
    registry = registry or installed()
    if isinstance(entrants, str) or not isinstance(entrants, Iterable):
        entrants = [entrants]
    arguments = list(entrants)
    if (replay or keep) and not update:
        raise SpecError(
            f"{setting('replay')} and {setting('keep')} are for an update; add {setting('update')}"
        )
    if update and (out is None or out is DATA_FOLDER):
        raise SpecError(
            f"{setting('update')} needs the tournament's file; name it with {setting('out')}"
        )
    chosen = chosen_format(_format_name(format, gauntlet), registry)
    path = None if out is None else Path(out)
    settings = isolated_settings(limits, arguments, path, registry)
    require_stored_board(path, board, registry)
    start = live_position(board_of(arguments, board, registry), (), registry)
    games = check_count("games", games, 1, MAX_GAMES)
    field = gather(arguments, start.spec, registry, sandbox=settings.sandbox)
    if chosen.schedule.has_challengers:
        field.sort(key=lambda entrant: entrant.argument > 0)  # the challengers come first
    options = _format_options(chosen, rounds, len(field))
    starts = Openings.given(start, opening_plies, openings, registry, game_numbers(games, options))
    config = TournamentConfig(
        entrants=field,
        board=start.spec,
        games=games,
        seed=None if seed is None else seeds.given_or_fresh(seed),
        openings=starts,
        plies_are_given=opening_plies is not None,
        format=chosen,
        format_options=options,
        settings=settings,
        plugins=tuple(map(Bundle.of_plugin, registry.files)),
        ponder=bool(ponder),
        workers=workers,
        cluster=cluster,
    )
    require_sandbox([entrant.source for entrant in field], settings)
    if out is DATA_FOLDER:
        path = _default_file(config, registry)

    with sole_writer(path), Store(path, write=True) as store:
        with Tournament(
            config,
            store,
            registry,
            update=update,
            # In a file that the user did not name, a new package or data file needs no `--update`.
            update_if_changed=out is DATA_FOLDER,
            replay=_as_labels(replay),
            keep=_as_labels(keep),
        ) as tournament:
            tournament.play()
        standings = standings_in(store, registry)
    file = str(path) if path else None
    return replace(standings, file=file, played=tournament.played, times=times)


def isolated_settings(
    limits: Limits, arguments: Sequence[PlayerLike], out: Path | None, registry: Registry
) -> MatchSettings:
    """The settings of a tournament's games, in which every local bot has a process of its own."""
    if limits.get("isolate") is False:
        raise SpecError(f"a tournament isolates every bot; drop {setting('in_process')}")
    private = downloads_among(arguments, registry)  # a sandbox hides these, and the results
    if out:
        private += [out, out.parent]
    hidden = tuple(str(path.absolute()) for path in private)
    return replace(MatchSettings.from_keywords(**limits), isolate=True, private=hidden)


def _format_name(name: str, gauntlet: bool) -> str:
    if gauntlet and name not in (DEFAULT_FORMAT, "gauntlet"):
        raise SpecError(f"{setting('gauntlet')} is another format than {name}; use one")
    return "gauntlet" if gauntlet else name


def _format_options(format: Format, rounds: int | None, entrants: int) -> dict[str, int]:
    if not format.schedule.plays_in_rounds:
        if rounds is not None:
            raise SpecError(
                f"a {format.name} has no rounds; drop {setting('rounds')}, "
                f"or choose a {setting('format')} that has, such as a Swiss"
            )
        return {}
    if rounds is None:
        with blaming_format():
            rounds = format.schedule.usual_rounds(max(entrants, 2))  # fewer are refused later
    if rounds is None:
        return {}
    return {"rounds": check_count("rounds", rounds, 1, MAX_ROUNDS)}


def _as_labels(given: str | Collection[str]) -> Collection[str]:
    return [given] if isinstance(given, str) else given


def _default_file(config: TournamentConfig, registry: Registry) -> Path:
    """The file that is named after the tournament, unless an earlier release began it."""
    folder = data_folder() / "tournaments"
    own = folder / f"{config.fingerprint()}.db"
    if own.exists():
        return own
    # Their names are shorter, and were made from labels and files as those releases found them.
    earlier = sorted(folder.glob("????????????.db"), key=lambda file: file.stat().st_mtime)
    for file in reversed(earlier):
        if _holds(file, config, registry):
            return file
    return own


def _holds(file: Path, config: TournamentConfig, registry: Registry) -> bool:
    """Whether a file holds this very tournament, with nothing changed."""
    flags = flags_in(file)
    if flags.get("board") != config.board or flags.get("games") != config.games:
        return False
    if flags["opening-plies"] and not config.plies_are_given:
        return False  # it was begun with that flag
    try:
        with Store(file) as store:
            roster = read_roster(store)
            config = replace(config, entrants=with_stored_labels(config.entrants, roster))
            changes = Changes(roster, config, store, registry)
            return not (config.differences_from(store) or changes.differences())
    except StoreError:
        return False
