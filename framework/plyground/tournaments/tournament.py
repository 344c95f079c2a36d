"""The one way to play a tournament's games."""

import logging
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack
from functools import cached_property, partial
from typing import TypeVar

from plyground.registry.registry import Registry
from plyground.storage.store import Store
from plyground.tournaments import seat_pool
from plyground.tournaments.config import TournamentConfig
from plyground.tournaments.coordinator import Coordinator
from plyground.tournaments.dispatch import Dispatcher
from plyground.tournaments.executors import runner_for

log = logging.getLogger("plyground")

Item = TypeVar("Item")
Answer = TypeVar("Answer")


class Tournament(ExitStack):  # TEMPORARY
    """A tournament and its store. Use it in `with`, which stops the workers."""

    def __init__(
        self,
        config: TournamentConfig,
        store: Store,
        registry: Registry,
        *,
        update: bool = False,
        absent: Collection[str] = (),
    ) -> None:
        super().__init__()
        self._runner = runner_for(
            config.entrants, config.workers, config.cluster, ponder=config.ponder, sandbox=False
        )
        self._new = partial(Coordinator, config, store, registry, update=update, absent=absent)
        self._coordinator = self._new()

    def replay(self, labels: Collection[str]) -> None:
        """Stop counting these entrants' games, so that `play` plays them again."""
        if labels:
            self._coordinator = self._new(replay=labels)

    def play(self) -> None:
        """Play the games that the store lacks."""
        self._coordinator.announce()
        if not self._coordinator.remaining():
            return
        for entrant in self._coordinator.try_entrants(self._dispatcher):
            assert entrant.failure
            log.info("%s will forfeit its games: it %s", entrant.label, entrant.failure.message)
        self._coordinator.play(self._dispatcher)

    def run_on_workers(
        self, function: Callable[[Item, Registry], Answer], items: Iterable[Item]
    ) -> Iterator[tuple[Item, Answer]]:
        """Call `function` for each item, and yield each item with its answer."""
        waiting = deque(items)
        if not waiting:
            return
        dispatcher = self._dispatcher
        yield from dispatcher.run(
            lambda _: waiting.popleft() if waiting else None,
            lambda item: partial(_call, dispatcher.conditions, function, item),
        )

    @cached_property
    def _dispatcher(self) -> Dispatcher:
        return self.enter_context(self._coordinator.dispatcher(self._runner))


def _call(
    conditions: seat_pool.Conditions, function: Callable[[Item, Registry], Answer], item: Item
) -> Answer:
    with seat_pool.borrow(conditions) as pool:
        return function(item, pool.registry)
