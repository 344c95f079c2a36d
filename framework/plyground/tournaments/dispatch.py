"""Handing a pairer's games to workers, in batches, and bringing back the results."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from plyground.core.record import GameRecord
from plyground.errors import NoResult
from plyground.frontend import progress
from plyground.matches.observers import replay_to_observers
from plyground.registry.registry import Registry
from plyground.storage.rows import Fixture
from plyground.tournaments.entrants import Entrant
from plyground.tournaments.pairing import Pairer
from plyground.tournaments.runner import Runner, Task, WorkerLost
from plyground.tournaments.seat_pool import Conditions
from plyground.tournaments.tasks import play_batch, try_entrant

log = logging.getLogger("plyground")

_BATCH = 400  # games; a worker hands back those that it had no time for
_LIGHT_BYTES = 256 << 10
_LOSSES_IN_A_ROW = 20

_Item = TypeVar("_Item")


class Dispatcher:
    """Runs the games of `entrants`, which are by id."""

    def __init__(
        self,
        entrants: Mapping[int, Entrant],
        conditions: Conditions,
        runner: Runner,
        registry: Registry,
    ) -> None:
        self.entrants = dict(entrants)
        self.conditions = conditions
        self.dependencies: dict[int, dict[str, str]] = {}
        """By entrant: what it has used or lacked in this run, each with its fingerprint."""
        self._runner = runner
        self._registry = registry
        runner.begin(conditions, self.entrants, registry)

    def try_entrants(self, ids: Iterable[int]) -> Iterator[Entrant]:
        """Build and start each of these once. Those that cannot start are yielded."""
        waiting = deque(ids)

        def task(number: int) -> Task:
            return partial(try_entrant, self.conditions, number, self.entrants[number])

        with progress("Loading", len(waiting)) as advance:
            for number, trial in self.run(lambda _: waiting.popleft() if waiting else None, task):
                self._note(trial.dependencies)
                entrant = self.entrants[number]
                self.entrants[number] = replace(
                    entrant, source=trial.built or entrant.source, failure=trial.failure, tried=True
                )
                if trial.failure:
                    yield self.entrants[number]
                advance(1)

    def play(
        self, pairer: Pairer, most: int = _BATCH
    ) -> Iterator[list[tuple[Fixture, GameRecord]]]:
        """Play until the pairer has no more, yielding each batch's games as they arrive."""
        handed_back: deque[list[Fixture]] = deque()
        lacking: set[Fixture] = set()
        heavy = {number for number, entrant in self.entrants.items() if _is_heavy(entrant)}

        def next_batch(at_once: int) -> list[Fixture] | None:
            if not handed_back:
                # Smaller towards the end, so that no worker is left with a long batch to itself.
                return pairer.next(max(1, min(most, pairer.remaining() // (4 * at_once)))) or None
            batch = handed_back.popleft()
            if len(batch) > 1 and not (
                pairer.remaining() or self.conditions.whole_pairs or batch[0] in lacking
            ):
                handed_back.appendleft(batch[len(batch) // 2 :])
                del batch[len(batch) // 2 :]
            return batch

        def task(batch: list[Fixture]) -> Task:
            needed = {number for fixture in batch for number in fixture[:2]}
            # Large files are sent only to a worker that has turned out to lack them.
            sent = needed - (heavy - set(batch[0][:2]) if batch[0] in lacking else heavy)
            entrants = {number: self.entrants[number] for number in sent}
            return partial(play_batch, self.conditions, batch, entrants, pairer.regulars(batch[0]))

        for batch, result in self.run(next_batch, task):
            games = result.games
            self._note(result.dependencies)
            if not games:
                lacking.add(batch[0])
            if len(games) < len(batch):
                handed_back.appendleft(batch[len(games) :])
            played = list(zip(batch, games, strict=False))
            for fixture, game in played:
                pairer.heard(fixture, game)
            yield played
            for game in games if self._registry._observers else ():
                replay_to_observers(game, self._registry)
            if pairer.is_decided():
                return
            if result.failure:
                raise result.failure

    def _note(self, dependencies: Mapping[int, Mapping[str, str]]) -> None:
        for number, fingerprints in dependencies.items():
            known = self.dependencies.setdefault(number, {})
            for name, fingerprint in fingerprints.items():
                if not name.startswith("copy:"):  # a copy is gone when its run ends
                    known[name] = fingerprint

    def run(
        self, next_item: Callable[[int], _Item | None], task: Callable[[_Item], Task]
    ) -> Iterator[tuple[_Item, Any]]:
        """Keep every worker busy, and yield each item with its task's result.

        `next_item` is told how many run at once. A lost worker's items are run again.
        """
        running: dict[Future[object], _Item] = {}
        again: list[_Item] = []
        losses = 0
        while True:
            at_once = max(1, self._runner.count())
            while (
                len(running) < 2 * at_once
                and (item := again.pop() if again else next_item(at_once)) is not None
            ):
                running[self._runner.submit(task(item))] = item
            if not running:
                return
            done = wait(running, timeout=1, return_when=FIRST_COMPLETED).done
            for future in done:
                item = running.pop(future)
                try:
                    result = future.result()
                except WorkerLost as error:
                    losses += 1
                    if losses > _LOSSES_IN_A_ROW + 2 * at_once:
                        raise NoResult(
                            f"the workers keep dying; check their memory, and resume\n{error}"
                        ) from error
                    again.append(item)
                else:
                    losses = 0
                    yield item, result


def _is_heavy(entrant: Entrant) -> bool:
    bundle = entrant.source.bundle
    return bundle is not None and sum(map(len, bundle.files.values())) > _LIGHT_BYTES
