"""Handing work to a run's workers, and bringing back the results."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, TypeVar

from plyground.errors import NoResult
from plyground.frontend import progress
from plyground.isolation.processors import cores
from plyground.matches.openings import Openings
from plyground.registry.registry import Registry
from plyground.storage.rows import Fixture
from plyground.tournaments.config import TournamentConfig
from plyground.tournaments.entrants import Entrant
from plyground.tournaments.formats.schedule import Terms
from plyground.tournaments.workers import tasks
from plyground.tournaments.workers.local import InThisProcess, LocalWorkers
from plyground.tournaments.workers.order import GameQueue
from plyground.tournaments.workers.pool import Conditions, close_run
from plyground.tournaments.workers.runner import Runner, Task
from plyground.tournaments.workers.workload import Workload

_LARGE_BYTES = 256 << 10
_SECONDS_AFTER_A_FAILURE = 3.0
"""How long the games that other workers have played are waited for, once a game has no result."""
_SECONDS_BEFORE_INTERRUPTING = 1.0

_Item = TypeVar("_Item")
_Answer = TypeVar("_Answer")


class Dispatcher:
    """Has a runner's workers start `entrants`, which are by id, and play their games."""

    def __init__(
        self,
        entrants: Mapping[int, Entrant],
        conditions: Conditions,
        openings: Openings,
        runner: Runner,
    ) -> None:
        self._entrants = dict(entrants)
        self._conditions = conditions
        self._openings = openings
        self._runner = runner
        self._needing_files: set[Fixture] = set()
        """The games that a worker could not begin, as it lacked an entrant's large files."""
        self._failure: NoResult | None = None
        """Why a game had no result. No batch is begun after that."""
        self._stop_at = math.inf
        """When to stop waiting for the tasks that are running, by the monotonic clock."""

    def try_entrants(self, ids: Sequence[int]) -> Iterator[tasks.Trial]:
        """Build and start each of these once. What comes of that holds for all its games."""
        conditions, entrants = self._conditions, self._entrants
        trials = [partial(tasks.try_entrant, conditions, each, entrants[each]) for each in ids]
        with progress("Loading", len(ids)) as advance:
            for trial in self._run_all(trials):
                entrant = entrants[trial.entrant_id]
                entrants[trial.entrant_id] = replace(
                    entrant, source=trial.built or entrant.source, failure=trial.failure, tried=True
                )
                yield trial
                advance(1)

    def map(
        self, function: Callable[[_Item, Registry], _Answer], items: Iterable[_Item]
    ) -> Iterator[tuple[_Item, _Answer]]:
        """Call `function` for each item, and yield each with its answer as that arrives."""
        call = partial(tasks.call_with_registry, self._conditions, function)
        return self._run_all(partial(call, item) for item in items)

    def play(self, queue: GameQueue, most: int, *, in_order: bool) -> Iterator[tasks.Batch]:
        """Play the queue's games, at `most` so many in a batch, and yield each batch as it ends.

        With `in_order`, a lone worker plays them just as they are queued. If a game has no result,
        this raises the cause, after the batches that soon follow it.
        """
        # A batch that was waiting would go ahead of the games that the one before it hands back.
        per_worker = 1 if in_order and self._runner.count() == 1 else 2
        for batch in self._run(lambda: self._next_batch(queue, most), per_worker):
            if batch.failure and not self._failure:
                self._failure = batch.failure
                self._stop_at = time.monotonic() + _SECONDS_AFTER_A_FAILURE
            if batch.unplayed:
                queue.hand_back(batch.unplayed)
            if not batch.games:
                self._needing_files.add(batch.unplayed[0])
            yield batch
        if self._failure:
            raise self._failure

    def _next_batch(self, queue: GameQueue, most: int) -> Task | None:
        if self._failure:
            return None
        # Batches get smaller towards the end, so that no worker is left with a long one.
        share = queue.remaining // (4 * max(1, self._runner.count()))
        fixtures = queue.take(max(1, min(most, share)))
        if not fixtures:
            return None
        first = fixtures[0]
        # Large files are sent only to a worker that has turned out to lack them.
        ids = {each for each in tasks.entrants_in(fixtures) if not _is_large(self._entrants[each])}
        if first in self._needing_files:
            ids |= {first.one, first.two}
        entrants = {each: self._entrants[each] for each in ids}
        keep = queue.worth_keeping(first)
        numbers = [fixture.number for fixture in fixtures]
        openings = self._openings.for_games(numbers, self._conditions.seed)
        return partial(tasks.play_batch, self._conditions, fixtures, openings, entrants, keep)

    def _run_all(self, all_tasks: Iterable[Task]) -> Iterator[Any]:
        waiting = iter(all_tasks)
        return self._run(lambda: next(waiting, None))

    def _run(self, next_task: Callable[[], Task | None], per_worker: int = 2) -> Iterator[Any]:
        """Keep every worker busy, and yield each result. The arguments are for `Workload.fill`."""
        workload = Workload(self._runner)
        while time.monotonic() < self._stop_at:
            workload.fill(next_task, per_worker)
            if workload.is_done:
                return
            yield from workload.results(timeout=1)


def _is_large(entrant: Entrant) -> bool:
    bundle = entrant.source.bundle
    return bundle is not None and sum(map(len, bundle.files.values())) > _LARGE_BYTES


@contextmanager
def start_workers(
    config: TournamentConfig,
    terms: Terms,
    entrants: Mapping[int, Entrant],
    registry: Registry,
    note_used: Callable[[Mapping[int, Mapping[str, str]]], None],
) -> Iterator[Dispatcher]:
    """The workers of a new run, wherever `config` says that they are. They stop with the block.

    `note_used` is then given the files that entrants wrote, as in `Batch.dependencies`.
    """
    assert config.seed is not None
    conditions = Conditions(
        board=config.board,
        seed=config.seed,
        terms=terms,
        settings=config.settings,
        plugins=config.plugins,
        plugins_left_out=tuple(registry.installation.left_out),
        ponder=config.ponder,
        whole_pairings=config.for_grades,
        is_on_a_cluster=bool(config.cluster),
    )
    runner: AbstractContextManager[Runner]
    if any(entrant.is_function for entrant in entrants.values()):
        runner = nullcontext(InThisProcess(registry))
    else:
        place = config.cluster or config.workers
        runner = workers_at(place, conditions, entrants, registry, pinned=not config.ponder)
    with runner as workers:
        patience = _SECONDS_BEFORE_INTERRUPTING
        try:
            yield Dispatcher(entrants, conditions, config.openings, workers)
            patience = math.inf
        finally:
            # Only a player whose seat is closed gets the chance to save what it has learnt.
            answers = workers.finish(partial(close_run, conditions.run), patience)
            for written in chain.from_iterable(answers):
                note_used(written)


def workers_at(
    place: str | int | None,
    conditions: Conditions,
    entrants: Mapping[int, Entrant],
    registry: Registry,
    *,
    pinned: bool,
) -> AbstractContextManager[Runner]:
    """The workers at a cluster's address; or so many on this machine, by default one a core."""
    if isinstance(place, str):
        # This brings in asyncio and reads all of Plyground's source, which other runs are spared.
        from plyground.tournaments.workers.cluster import cluster_workers

        return cluster_workers(place, conditions, entrants, registry)
    return closing(LocalWorkers(place or cores(), registry, pinned=pinned))
