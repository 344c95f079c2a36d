"""The coordinator: works out which games a store lacks, has them played, and alone writes them."""

import logging
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from typing import Any

from plyground.core import seeds
from plyground.errors import PlygroundError, SpecError, StoreError
from plyground.frontend import progress, setting
from plyground.registry.registry import Registry
from plyground.seats.program import ProgramSource
from plyground.storage import queries
from plyground.storage.roster import read_roster, write_roster
from plyground.storage.store import Store
from plyground.text import count, listing
from plyground.tournaments import older, seat_pool
from plyground.tournaments.changes import Wishes, compare_entrants
from plyground.tournaments.dispatch import Dispatcher
from plyground.tournaments.entrants import Entrant
from plyground.tournaments.labels import with_stored_labels
from plyground.tournaments.pairing import FixedPairer, pairs_of
from plyground.tournaments.plan import KEY, TournamentConfig
from plyground.tournaments.recording import Recorder
from plyground.tournaments.runner import Runner

log = logging.getLogger("plyground")


class Coordinator:
    """A tournament and its store. With `update`, its entrants may differ from the stored ones.

    With None for that, it is updated if they do. `replay`, `keep` and `absent` are labels,
    as in `Wishes`.
    """

    def __init__(
        self,
        config: TournamentConfig,
        store: Store,
        registry: Registry,
        *,
        update: bool | None = False,
        replay: Collection[str] = (),
        keep: Collection[str] = (),
        absent: Collection[str] = (),
    ) -> None:
        self._store = store
        self._registry = registry
        self._replays = bool(replay)
        games, in_tournament = queries.game_counts(store)
        if games != in_tournament:
            raise SpecError(
                f"{store.path} holds games of no tournament; choose another {setting('out')}"
            )
        stored = store.setting(KEY) if games else None
        roster = read_roster(store) if stored else []
        if stored:
            config = config.completed_by(stored)
        if config.seed is None:
            config = replace(config, seed=seeds.given_or_fresh())
        if not config.whole_pairs:
            config = replace(config, entrants=with_stored_labels(config.entrants, roster))
        self._config = config

        wishes = Wishes(replay=replay, keep=keep, absent=absent)
        self._changes = changes = compare_entrants(store, roster, config, registry, wishes)
        if update is None:
            update = any(changes.differences())
        self._is_update = update and bool(stored)
        if stored:
            self._refuse_a_mixture(stored)
        by_label = {entrant.label: entrant for entrant in config.entrants}
        self.entrants = {
            each.id: replace(by_label[each.label], key=each.key)
            for each in changes.roster
            if each.label in by_label
        }

        schedule = {"format": "round-robin", "shares_starts": config.games % 2 == 1}
        if stored:
            schedule = stored["schedule"]
        pairs = pairs_of(
            changes.roster, gauntlet=config.gauntlet, shares_starts=bool(schedule["shares_starts"])
        )
        tournament = {
            "flags": config.flags(),
            "schedule": schedule,
            "scheduled": config.games * len(pairs),
            "plugins": config.plugin_digests(),
            "board_plugin": config.board_plugin(registry),
        }
        with store.transaction():
            write_roster(store, changes.roster, {KEY: tournament})
            self._annulled = older.nobodys_losses(store, roster, config)
            store.annul(self._annulled)

        self._pairer = FixedPairer(
            [pair for pair in pairs if self.entrants.keys() >= set(pair)],
            config.games,
            queries.played_fixtures(store),
            whole_pairs=config.whole_pairs,
        )
        self._recorder = Recorder(store, changes.roster, self.entrants, registry)
        self._kept = self._pairer.scheduled - self._pairer.remaining()
        self.played = 0
        """By this run."""

    def remaining(self) -> int:
        """How many games are still to be played."""
        return self._pairer.scheduled - self._kept - self.played

    def announce(self) -> None:
        """Log what is about to be done."""
        changes, path = self._changes, self._store.path
        size = f"{count(len(self.entrants), 'entrant')}, {count(self._pairer.scheduled, 'game')}"
        log.info("%s%s", size, f", stored in {path}" if path else "")
        for label, files in changes.learnt.items():
            log.info("%s rewrote %s as it played; its games are kept.", label, files)
        if self._annulled:
            log.info(
                "To be played again: %s that a baseline or a service out of reach had forfeited.",
                count(len(self._annulled), "game"),
            )
        if self._is_update:
            changed = [f"{label} ({what})" for label, what in changes.changed.items()]
            for title, labels in (
                ("New", changes.new),
                ("Changed", [*sorted(changes.rules), *changed]),
                ("Withdrawn", changes.withdrawn),
            ):
                if labels:
                    log.info("%s: %s", title, listing(labels))
            to_play = count(self.remaining(), "game")
            log.info("Updating: %s to play, and %s kept.", to_play, f"{self._kept:,}")
        elif self._kept:
            log.info("Resuming: %s of them have been played.", f"{self._kept:,}")

    def run(self, runner: AbstractContextManager[Runner]) -> None:
        """Play what is left. The runner is opened only if there is something."""
        if self.remaining():
            with self.dispatcher(runner) as dispatcher:
                for entrant in self.try_entrants(dispatcher):
                    assert entrant.failure
                    log.info(
                        "%s will forfeit its games: it %s", entrant.label, entrant.failure.message
                    )
                self.play(dispatcher)

    @contextmanager
    def dispatcher(self, runner: AbstractContextManager[Runner]) -> Iterator[Dispatcher]:
        """Start the workers. If the run stops within this, it says how far it has got."""
        conditions = seat_pool.Conditions.of(self._config)
        told: dict[int, dict[str, str]] = {}
        try:
            self._recorder.begin()
            with runner as workers:
                dispatcher = Dispatcher(self.entrants, conditions, workers, self._registry)
                told = dispatcher.dependencies
                yield dispatcher
        except BaseException as error:
            self._say_how_far(error)
            raise
        finally:
            seat_pool.close_run(conditions.run)
            # If the disk is full, the bots' memories stay as after a kill.
            with suppress(StoreError):
                self._recorder.end(told)

    def try_entrants(self, dispatcher: Dispatcher) -> Iterator[Entrant]:
        """Start the entrants that have games to play, and yield those that cannot be started.

        An update leaves the unchanged ones to the worker that needs them, unless they need a build.
        """
        fresh = {*self._changes.new, *self._changes.changed}

        def is_worth_trying(entrant: Entrant) -> bool:
            builds = isinstance(entrant.source, ProgramSource) and entrant.source.manifest.build
            return bool(
                not self._is_update or entrant.label in fresh or builds or self._config.whole_pairs
            )

        ids = sorted(self._pairer.entrants())
        return dispatcher.try_entrants(n for n in ids if is_worth_trying(self.entrants[n]))

    def play(self, dispatcher: Dispatcher) -> None:
        """Play the games. Each batch is stored as it arrives, with all that decided it."""
        versions = {each.id: each.version for each in self._changes.roster}
        with progress("Playing", self._pairer.scheduled, self._kept) as advance:
            for games in dispatcher.play(self._pairer):
                with self._store.transaction():
                    self._recorder.note(dispatcher.dependencies, [game for _, game in games])
                    self._store.add_fixtures(games, versions)
                self.played += len(games)
                advance(len(games))

    def _say_how_far(self, error: BaseException) -> None:
        stored = self._kept + self.played
        if not self._store.path or (isinstance(error, SpecError) and not stored):
            return
        command = f"the same command, without {setting('replay')}," if self._replays else None
        words = (
            f"{stored:,} of {count(self._pairer.scheduled, 'game')} are stored; "
            f"run {command or 'the same command'} again to resume."
        )
        if isinstance(error, PlygroundError):
            error.args = (f"{error}\n{words}",)
        else:
            log.info("\n%s", words)

    def _refuse_a_mixture(self, stored: dict[str, Any]) -> None:
        config = self._config
        settings = config.differences_from(self._store, more_games=self._is_update)
        if stored["board_plugin"] is not None and config.board_plugin(self._registry) is None:
            plugin = stored["board_plugin"] or "a plugin"
            settings.append(f"its board came from {plugin}, and this one is Plyground's own")
        entrants = [] if self._is_update else list(self._changes.differences())
        if not (settings or entrants):
            return
        way_out = "Undo"
        if not settings:
            way_out = f"Add {setting('update')} to play only the games that this needs. Or undo"
        raise SpecError(
            "\n  ".join([f"{self._store.path} holds a different tournament:", *settings, *entrants])
            + f"\n{way_out} that to resume it, or choose another {setting('out')} to start afresh."
        )
