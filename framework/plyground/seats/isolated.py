"""A seat whose player lives in a worker. Only specs and moves cross the pipe, never a pickle."""

import contextlib
from collections.abc import Callable
from typing import TypeAlias

from plyground.errors import PlygroundError
from plyground.game.moves import Move
from plyground.game.player import Choice, Forfeit, Turn, time_allowed
from plyground.isolation.launch import Launch
from plyground.isolation.worker import LaunchedWorker, Overdue, Worker
from plyground.registry.position import Position
from plyground.registry.registry import Registry
from plyground.seats.base import PlayerSource, allowance
from plyground.seats.child import ChildSeat
from plyground.seats.placement import Placement
from plyground.seats.settings import MatchSettings

Locate: TypeAlias = Callable[[Launch], tuple[Placement, str]]
"""Places a new child, and gives the spec by which it will find the player."""

_HANDLER = "plyground.seats.isolated_child:ChildPlayer"
_CLOSE_SECONDS = 1.0


class IsolatedSeat(ChildSeat):
    """A Python player, which the child asks in its own process."""

    def __init__(
        self, source: PlayerSource, registry: Registry, settings: MatchSettings, locate: Locate
    ) -> None:
        super().__init__(source, registry, settings)
        self._may_search = settings.allow_search or not source.is_submission
        self._locate = locate
        self._worker: Worker | None = None
        self._prepares, self._closes = True, False
        self._known: tuple[Move, ...] = ()  # the moves that the child has been told

    def watch(self) -> None:
        self.randomness = set()

    def finish(self) -> None:
        if self._closes and self._worker and self._worker.alive:
            with contextlib.suppress(Forfeit, PlygroundError):
                self._worker.call("finish", timeout=_CLOSE_SECONDS)
        self._closes = False

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def output(self) -> str:
        return self._worker.output() if self._worker else ""

    def launch(self) -> None:
        if self._worker and self._worker.alive:
            return
        self.close()
        self._placement, spec = self._locate(self._new_launch())
        self._prepares = True
        arguments = spec, self._registry.files, self.randomness is not None, self._may_search
        self._worker = LaunchedWorker(
            self._placement.launch, _HANDLER, *arguments, seconds=self._settings.startup_time
        )
        self._worker.notes = self.dependencies
        self._worker.call("load", timeout=self._settings.startup_time)

    def _start_game(self, position: Position) -> None:
        seconds = self._settings.startup_time
        if self._worker:
            self._worker.forget_output()
        self.launch()
        assert self._worker
        if not self._prepares:
            return  # each turn brings its own history
        self._known = position.moves
        wishes = self._worker.call("start", position.spec, position.moves, timeout=seconds)
        self._prepares, self._closes = wishes != "neither", wishes == "both"

    def _ask(self, turn: Turn) -> object:
        assert self._worker
        history, limit, grace = turn.history, turn.limit, self._settings.grace
        kept = len(self._known) if history[: len(self._known)] == self._known else 0
        self._known = history
        times, timeout = (limit.seconds, limit.clock, limit.increment), time_allowed(limit) + grace
        try:
            reply = self._worker.call(
                "move", kept, history[kept:], turn.seed, times, timeout=timeout
            )
        except Overdue as forfeit:
            forfeit.message += allowance(limit, grace)
            self.close()  # what its process holds cannot be trusted with another game
            raise
        match reply:
            case [move, info, list(seen)]:
                if self.randomness is not None:
                    self.randomness.update(map(str, seen))
                return Choice(move, info)
        return reply
