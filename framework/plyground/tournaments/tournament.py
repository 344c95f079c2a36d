"""The one way to play a tournament's games, for `tournament`, `compare` and `grade` alike.

A `Tournament` asks its schedule for the next round, has workers play the games of it that the
store lacks, and alone writes the results. So to resume a tournament is simply to run it again.
"""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, Self, TypeVar

from plyground.bots.bundle import ABSENT
from plyground.core import seeds
from plyground.core.spec import Spec
from plyground.core.turn import Forfeit
from plyground.errors import PlygroundError, SpecError, StoreError
from plyground.files.inputs import naming
from plyground.frontend import progress, setting
from plyground.matches.observers import replay_to_observers
from plyground.positions.origin import origin_of, require_board
from plyground.registry.registry import Registry
from plyground.seats.blame import with_details
from plyground.seats.program import ProgramSource
from plyground.storage import queries
from plyground.storage.roster import (
    StoredTournament,
    read_roster,
    read_tournament,
    write_rounds,
    write_tournament,
)
from plyground.storage.store import Store
from plyground.text import count, listing, names_a_secret
from plyground.tournaments.changes import Changes, with_stored_labels
from plyground.tournaments.config import TournamentConfig
from plyground.tournaments.dependencies import subjects
from plyground.tournaments.entrants import Entrant
from plyground.tournaments.formats.results import Results
from plyground.tournaments.formats.rounds import RoundKeeper
from plyground.tournaments.recording import DependencyRecorder
from plyground.tournaments.workers.dispatch import Dispatcher, start_workers
from plyground.tournaments.workers.order import GameQueue
from plyground.tournaments.workers.tasks import Batch, Trial

log = logging.getLogger("plyground")

_Item = TypeVar("_Item")
_Answer = TypeVar("_Answer")


class Tournament:
    """A tournament and its store. Use it in `with`, which stops any workers that it started.

    The entrants may differ from the stored ones only with `update`, which also allows more games,
    or with `update_if_changed`. `replay`, `keep` and `absent` are as for `Changes`.
    """

    def __init__(
        self,
        config: TournamentConfig,
        store: Store,
        registry: Registry,
        *,
        update: bool = False,
        update_if_changed: bool = False,
        replay: Collection[str] = (),
        keep: Collection[str] = (),
        absent: Collection[str] = (),
    ) -> None:
        self._store = store
        self._registry = registry
        self._is_replay = bool(replay)
        self._workers = ExitStack()
        self._warned_of: set[int] = set()
        self._board_origin = origin_of(registry.boards[Spec.name_of(config.board)], registry)

        stored = _stored_tournament(store)
        roster = read_roster(store) if stored else []
        if stored:
            config = config.completed_by(stored)
        if config.seed is None:
            config = replace(config, seed=seeds.given_or_fresh())
        if not config.for_grades:
            config = replace(config, entrants=with_stored_labels(config.entrants, roster))
        self.config = config

        self._changes = Changes(
            roster, config, store, registry, replay=replay, keep=keep, absent=absent
        )
        self._is_update = False
        if stored:
            self._is_update = update or (update_if_changed and any(self._changes.differences()))
            self._refuse_a_mixture(stored)
        self._annulled = _games_to_annul(stored, config)
        settings = self._write_settings(stored)

        by_label = {entrant.label: entrant for entrant in config.entrants}
        present = [each for each in self._changes.roster if each.label in by_label]
        self._entrants = {each.id: replace(by_label[each.label], key=each.key) for each in present}
        self._recorder = DependencyRecorder(store, present, self._entrants, registry)
        self.schedule = config.format.schedule_of(settings, present)
        self.results = Results(store)
        self._rounds = RoundKeeper(self.schedule, self.results, settings.rounds)
        self._queue = self._next_queue()
        self._kept = self.results.count_among(self._entrants)
        self.played = 0
        """How many games this run has played."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self._workers.__exit__(*error)

    def play(self) -> None:
        """Say what is to be done, and play all the games that the store lacks."""
        self._announce()
        if not self._queue.remaining:
            return
        for label, why in self._try_entrants():
            log.info("%s will forfeit its games: it %s", label, why.message)
        with progress("Playing", self.schedule.total(), self._kept) as advance:
            for games in self.play_batches():
                advance(games)

    def begin_a_duel(self) -> None:
        """Get two entrants ready for `play_batches`. Both must be able to start."""
        if self._kept:
            log.info("Resuming: %s has %s.", self._store.path, count(self._kept, "game"))
        if not self._queue.remaining:
            return
        first_to_fail = next(self._try_entrants(), None)
        if first_to_fail:
            raise SpecError(_account(*first_to_fail))

    def _try_entrants(self) -> Iterator[tuple[str, Forfeit]]:
        """Start the entrants once. Yield the label of each that cannot start, with the cause."""
        # One who sits out this round may play in the next.
        playing = self.schedule.entrants if self.schedule.plays_in_rounds else self._queue.entrants
        ids = [each for each in playing if self._needs_trying(self._entrants[each])]
        for trial in self._dispatcher.try_entrants(ids):
            self._recorder.note_used(trial.dependencies)
            if trial.failure:
                label = self._entrants[trial.entrant_id].label
                _stop_if_a_key_is_missing(label, trial)
                yield label, trial.failure

    def play_batches(self) -> Iterator[int]:
        """Play round after round, and yield the size of each batch of games once it is stored."""
        most, in_order = self.schedule.games_per_batch, self.schedule.is_duel
        while self._queue.remaining:
            for batch in self._dispatcher.play(self._queue, most, in_order=in_order):
                self._save(batch)
                is_decided = self.schedule.is_decided(self.results)
                yield len(batch.games)
                if is_decided:
                    return
            self._queue = self._next_queue()

    def run_on_workers(
        self, function: Callable[[_Item, Registry], _Answer], items: Iterable[_Item]
    ) -> Iterator[tuple[_Item, _Answer]]:
        """Call `function` for each item, with a worker's registry, and yield the two together."""
        return self._dispatcher.map(function, items)

    def _refuse_a_mixture(self, stored: StoredTournament) -> None:
        """Raise `SpecError` unless this run's games can join the stored ones."""
        config, path = self.config, self._store.path
        format = config.format.schedule
        if format.is_duel:
            config = replace(config, games=stored.flags["games"])
        if Spec.name_of(stored.flags["board"]) == Spec.name_of(config.board):
            with naming(str(path)):
                require_board(config.board, stored.board_origin, self._registry)

        differences = self._obstacles(config, update=self._is_update)
        if not differences:
            return
        lines = [f"{path} holds a different {format.noun}:"]
        lines += [f"  {difference}" for difference in differences]
        lines += self._ways_out(update_would_do=not self._obstacles(config, update=True))
        raise SpecError("\n".join(lines))

    def _obstacles(self, config: TournamentConfig, *, update: bool) -> list[str]:
        """What keeps this run's games from joining the stored ones, with `update` or without."""
        format = config.format.schedule
        may_grow = ""
        if update:
            may_grow = "rounds" if format.plays_in_rounds else "games"
        obstacles = config.differences_from(self._store, self._registry, may_grow=may_grow)
        if not update or format.plays_in_rounds or format.is_duel:
            obstacles += self._changes.differences()
        return obstacles

    def _ways_out(self, *, update_would_do: bool) -> Iterator[str]:
        format, update = self.config.format.schedule, setting("update")
        if update_would_do:
            yield f"Add {update} to play only the games that this needs."
        elif format.plays_in_rounds:
            yield (
                f"Each round is paired by the results before it, so {update} can only add rounds, "
                f"with a larger {setting('rounds')}."
            )
        if self._changes.changed and (update_would_do or format.plays_in_rounds):
            yield f"With it, {setting('keep')} LABEL keeps a changed entrant's games."
        undo = "Or undo" if update_would_do else "Undo"
        yield f"{undo} that to resume it, or choose another {setting('out')} to start afresh."

    def _write_settings(self, stored: StoredTournament | None) -> StoredTournament:
        """Bring the store's settings and roster up to date, all or nothing."""
        config, roster = self.config, self._changes.roster
        settings = StoredTournament(
            flags=config.flags(),
            format=config.format.name,
            format_options=config.format_options,
            # This decides the games' seeds and sides, so it stays as it was at first.
            shares_starts=stored.shares_starts if stored else config.games % 2 == 1,
            rounds=stored.rounds if stored else (),
            scheduled=0,
            plugins=config.plugin_digests(),
            board_origin=self._board_origin,
        )
        settings = replace(settings, scheduled=config.format.schedule_of(settings, roster).total())
        write_tournament(self._store, settings, roster, annul=self._annulled)
        return settings

    def _next_queue(self) -> GameQueue:
        pairings = self._rounds.current()
        if self.schedule.plays_in_rounds:  # so that no later version of the format re-pairs them
            write_rounds(self._store, self._rounds.paired)
        return GameQueue(pairings, self.results, whole_pairings=self.config.for_grades)

    def _announce(self) -> None:
        changes, total = self._changes, self.schedule.total()
        who = count(len(self._entrants), "entrant")
        if self.schedule.has_challengers:
            challengers = len(self.schedule.challengers)
            opponents = len(self._entrants) - challengers
            who = f"{count(challengers, 'entrant')} against {count(opponents, 'opponent')}"
        if "rounds" in self.schedule.options:
            who += f", {count(self.schedule.rounds, 'round')}"
        size = f"{who}, {count(total, 'game')}"
        if self._store.path:
            size += f", stored in {self._store.path}"
        log.info("%s", size)
        for label, files in changes.learnt.items():
            log.info("%s rewrote %s as it played; its games are kept.", label, files)
        if self._annulled:
            log.info(
                "To be played again: %s that a baseline or a service out of reach had forfeited.",
                count(len(self._annulled), "game"),
            )
        if self._is_update:
            changed = [f"{label} ({what})" for label, what in changes.changed.items()]
            lists = {
                "New": changes.new,
                "Changed": sorted(changes.rules) + changed,
                "Withdrawn": changes.withdrawn,
            }
            for title, items in lists.items():
                if items:
                    log.info("%s: %s", title, listing(items))
            to_play = count(total - self._kept, "game")
            log.info("Updating: %s to play, and %s kept.", to_play, f"{self._kept:,}")
        elif self._kept:
            log.info("Resuming: %s of them have been played.", f"{self._kept:,}")

    def _needs_trying(self, entrant: Entrant) -> bool:
        """An update leaves unchanged entrants to the worker that needs them, unless they build."""
        if not self._is_update or self.config.for_grades:
            return True
        if isinstance(entrant.source, ProgramSource) and entrant.source.manifest.build:
            return True
        return entrant.label in self._changes.new or entrant.label in self._changes.changed

    def _save(self, batch: Batch) -> None:
        """Store a batch's games together with all that decided them, and then pass them on."""
        versions = {each.id: each.version for each in self._changes.roster}
        games = [game for _, game in batch.games]
        with self._store.transaction():
            self._recorder.note_used(batch.dependencies)
            self._recorder.note_games(games)
            self._store.add_fixtures(
                batch.games, versions, numbered=self.schedule.is_duel, origin=self._board_origin
            )
        self.played += len(games)
        for fixture, game in batch.games:
            self.results.add(fixture, game.winner, game.forfeit)
            replay_to_observers(game, self._registry)
        for entrant_id in batch.failures_to_finish.keys() - self._warned_of:
            self._warned_of.add(entrant_id)
            label = self._entrants[entrant_id].label
            log.warning("after a game, %s", _account(label, batch.failures_to_finish[entrant_id]))

    @cached_property
    def _dispatcher(self) -> Dispatcher:
        """The workers, which start when there is first some work for them."""
        self._workers.enter_context(self._running())
        workers = start_workers(
            self.config,
            self.schedule.terms(),
            self._entrants,
            self._registry,
            self._recorder.note_used,
        )
        return self._workers.enter_context(workers)

    @contextmanager
    def _running(self) -> Iterator[None]:
        """Within this, bots may be running. If the run stops, it says how far it has got."""
        try:
            self._recorder.begin()
            yield
        except BaseException as error:
            self._say_how_far(error)
            raise
        finally:
            # If the disk is full, the bots' memories stay as they are after a kill.
            with suppress(StoreError):
                self._recorder.end()

    def _say_how_far(self, error: BaseException) -> None:
        stored = self._kept + self.played
        if not self._store.path or (isinstance(error, SpecError) and not stored):
            return
        command = "the same command"
        if self._is_replay and not self.config.for_grades:
            command += f", without {setting('replay')},"
        words = (
            f"{stored:,} of {count(self.schedule.total(), 'game')} are stored; "
            f"run {command} again to resume."
        )
        if isinstance(error, PlygroundError):
            error.args = (f"{error}\n{words}",)
        else:
            log.info("\n%s", words)


def _stop_if_a_key_is_missing(label: str, trial: Trial) -> None:
    """A bot of the user's own that lacks its key is not set up, and has earned no losses."""
    assert trial.failure
    used = trial.dependencies.get(trial.entrant_id, {})
    unset = subjects([name for name in used if used[name] == ABSENT], "variable")
    keys = sorted(filter(names_a_secret, unset))
    if keys:
        raise SpecError(
            f"{label} cannot start, and looked for {listing(keys, 5)} in the environment; "
            f"set what it needs, or leave it out\n{_account('It', trial.failure)}"
        )


def _account(label: str, failure: Forfeit) -> str:
    return with_details(f"{label} {failure.message}", failure)


def _stored_tournament(store: Store) -> StoredTournament | None:
    """The tournament to go on with. One that has no games yet binds nobody to its settings."""
    games, in_tournament = queries.game_counts(store)
    if games != in_tournament:
        raise SpecError(
            f"{store.path} holds games of no tournament; choose another {setting('out')}"
        )
    return read_tournament(store) if games else None


def _games_to_annul(stored: StoredTournament | None, config: TournamentConfig) -> set[int]:
    """The ids of the forfeits in an earlier release's store that were no player's fault."""
    if stored is None or stored.migration is None:
        return set()
    ids = set(stored.migration["baseline_forfeits"])
    if not config.settings.forfeit_unreachable:
        ids.update(stored.migration["unanswered"])
    return ids
