"""Running a tournament, from Python or for the command."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from plyground.bots.bundle import Bundle
from plyground.core import seeds
from plyground.core.settings import MAX_GAMES, GameClock, MatchSettings, check_count
from plyground.errors import SpecError, StoreError
from plyground.frontend import setting
from plyground.matches.openings import Openings, live_position
from plyground.positions.position import DEFAULT_BOARD
from plyground.registry.registry import Registry, installed
from plyground.seats.placement import require_sandbox
from plyground.seats.sources import PlayerLike
from plyground.storage.lock import sole_writer
from plyground.storage.roster import flags_in, read_roster
from plyground.storage.store import Store, data_folder
from plyground.tournaments.changes import Wishes, compare_entrants
from plyground.tournaments.coordinator import Coordinator
from plyground.tournaments.entrants import gather, holds_submissions
from plyground.tournaments.executors import runner_for
from plyground.tournaments.labels import with_stored_labels
from plyground.tournaments.plan import TournamentConfig
from plyground.tournaments.standings import Standings
from plyground.tournaments.tally import standings_in

GAMES = 10
DATA_FOLDER = Path("<the data folder>")
"""As `out`: a file in the user's data folder, named after the settings and the bots' code."""


def run_tournament(
    entrants: PlayerLike | Iterable[PlayerLike],
    *,
    board: str = DEFAULT_BOARD,
    games: int = GAMES,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    update: bool = False,
    replay: str | Collection[str] = (),
    keep: str | Collection[str] = (),
    opening_plies: int | None = None,
    openings: str | os.PathLike[str] | None = None,
    gauntlet: bool = False,
    cluster: str | None = None,
    ponder: bool = False,
    move_time: float = MatchSettings.move_time,
    clock: str | float | None = None,
    grace: float = MatchSettings.grace,
    startup_time: float = MatchSettings.startup_time,
    max_plies: int = MatchSettings.max_plies,
    memory: int | None = None,
    sandbox: bool | None = None,
    forfeit_unreachable: bool = False,
    times: bool = False,
    registry: Registry | None = None,
) -> Standings:
    """Rank specs, folders or zips of bots, and callables, as `plyground tournament` does.

    With `out` the games are stored there, and the same call resumes. A callable cannot leave this
    process, so with one among the entrants the games are played here, one at a time.
    """
    registry = registry or installed()
    one_argument = isinstance(entrants, str) or not isinstance(entrants, Iterable)
    arguments: list[Any] = [entrants] if one_argument else list(entrants)  # type: ignore[arg-type]
    replay, keep = ([labels] if isinstance(labels, str) else labels for labels in (replay, keep))
    if (replay or keep) and not update:
        raise SpecError(
            f"{setting('replay')} and {setting('keep')} are for an update; add {setting('update')}"
        )
    if update and (out is None or out is DATA_FOLDER):
        raise SpecError(
            f"{setting('update')} needs the tournament's file; name it with {setting('out')}"
        )
    folders = [str(each) for each in arguments if holds_submissions(each, registry)]
    private = [*folders, *([str(out), str(Path(out).parent)] if out else [])]
    settings = MatchSettings(
        move_time=move_time,
        clock=GameClock.parse(clock),
        grace=grace,
        startup_time=startup_time,
        max_plies=max_plies,
        memory=memory,
        sandbox=sandbox,
        forfeit_unreachable=forfeit_unreachable,
        isolate=True,
        private=tuple(str(Path(path).absolute()) for path in private),
    )
    start = live_position(board, (), registry)
    config = TournamentConfig(
        board=start.spec,
        games=check_count("games", games, 1, MAX_GAMES),
        seed=None if seed is None else seeds.given_or_fresh(seed),
        openings=Openings.given(start, opening_plies, openings, registry, games),
        entrants=sorted(
            gather(arguments, start.spec, registry, sandbox=bool(sandbox)),
            key=lambda entrant: bool(gauntlet and entrant.argument),
        ),
        plies_are_given=opening_plies is not None,
        gauntlet=bool(gauntlet),
        ponder=bool(ponder),
        settings=settings,
        plugins=tuple(map(Bundle.gather, registry.files)),
    )
    runner = runner_for(config.entrants, workers, cluster, ponder=ponder, sandbox=sandbox)
    require_sandbox([entrant.source for entrant in config.entrants], settings)
    path = None if out is None else Path(out)
    if out is DATA_FOLDER:
        path = _default_file(config, registry)
    with sole_writer(path), Store(path, write=True) as store:
        coordinator = Coordinator(
            config,
            store,
            registry,
            # Without a file of the user's, a new package or data file needs no leave to be played.
            update=None if out is DATA_FOLDER else update,
            replay=replay,
            keep=keep,
        )
        coordinator.announce()
        coordinator.run(runner)
        run = {"file": path and str(path), "played": coordinator.played}
        return replace(standings_in(store, times=times), _run=run)


def _default_file(config: TournamentConfig, registry: Registry) -> Path:
    """The file that is named after the tournament, unless an earlier release began it."""
    folder = data_folder() / "tournaments"
    own = folder / f"{config.fingerprint()}.db"
    if own.exists():
        return own
    # Their names are shorter, and were made from labels and files as those releases found them.
    earlier = sorted(folder.glob("?" * 12 + ".db"), key=lambda file: -file.stat().st_mtime)
    return next((file for file in earlier if _holds(file, config, registry)), own)


def _holds(file: Path, config: TournamentConfig, registry: Registry) -> bool:
    """Whether a file holds this very tournament, with nothing changed."""
    flags = flags_in(file)
    if (flags.get("board"), flags.get("games")) != (config.board, config.games):
        return False
    if not config.plies_are_given and flags["opening-plies"]:
        return False  # it was begun with that flag
    with suppress(StoreError), Store(file) as store:
        roster = read_roster(store)
        config = replace(config, entrants=with_stored_labels(config.entrants, roster))
        changes = compare_entrants(store, roster, config, registry, Wishes())
        return not (config.differences_from(store) or any(changes.differences()))
    return False
