"""A seat whose player lives in a worker. Only specs and moves cross the pipe, never a pickle."""

import contextlib
from collections.abc import Callable
from typing import TypeAlias

from plyground.clocks.clock import ChildClock
from plyground.core.moves import Move
from plyground.core.settings import MatchSettings
from plyground.core.turn import Choice, Forfeit, Killed, Turn, as_forfeit
from plyground.errors import BoardError, MachineError, PlygroundError
from plyground.isolation.launch import Launch
from plyground.isolation.worker import LaunchedWorker, Overdue, Worker
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.seats import kaggle
from plyground.seats.base import PlayerSource
from plyground.seats.child import ChildSeat
from plyground.seats.placement import Placement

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
        self._board = ""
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
        watched = self.randomness is not None
        arguments = spec, self._board, self._registry.files, watched, self._may_search
        self._worker = self._new_worker(arguments)
        self._worker.notes = self.dependencies
        self._worker.call("load", timeout=self._settings.startup_time)

    def _new_worker(self, arguments: tuple[object, ...]) -> Worker:
        """None of the player's code runs yet, so a failure here is not the player's."""
        seconds = max(self._settings.startup_time, MatchSettings.startup_time)
        try:
            return LaunchedWorker(self._placement.launch, _HANDLER, *arguments, seconds=seconds)
        except Killed:
            raise
        except Forfeit as failure:
            raise MachineError(
                f"cannot start a process for {self.name}: it {failure.message}\n"
                f"{failure.traceback or failure.output}".rstrip()
            ) from None
        except PlygroundError as error:
            raise MachineError(f"cannot start a process for {self.name}: {error}") from None

    def _clock(self) -> ChildClock:
        assert self._worker
        return self._worker.clock

    def _start_game(self, position: Position) -> None:
        seconds = self._settings.startup_time
        if self._worker:
            self._worker.forget_output()
        if position.spec != self._board:
            self._board, self._prepares = position.spec, True
        self.launch()
        assert self._worker
        if not self._prepares:
            return  # each turn brings its own history
        self._known = position.moves
        wishes = self._worker.call("start", position.spec, position.moves, timeout=seconds)
        self._prepares, self._closes = wishes != "neither", wishes == "both"
        if wishes == "overage" and kaggle.can_play(position.board) and not self._settings.clock:
            self.timekeeper.grant(kaggle.OVERAGE_SECONDS)

    def _ask(self, turn: Turn) -> object:
        assert self._worker
        history, limit = turn.history, turn.limit
        kept = len(self._known) if history[: len(self._known)] == self._known else 0
        self._known = history
        times = limit.seconds, limit.clock, limit.increment
        timeout = self.timekeeper.deadline(limit)
        try:
            reply = self._worker.call(
                "move", kept, history[kept:], turn.seed, times, timeout=timeout
            )
        except Overdue as forfeit:
            forfeit.message += self.timekeeper.terms(limit)
            self.close()  # what its process holds cannot be trusted with another game
            raise
        except PlygroundError as error:
            if isinstance(error, BoardError) and self.kind == "code":
                raise
            raise as_forfeit(error) from None  # no word of a bot's own excuses it
        match reply:
            case [move, info, list(seen)]:
                if self.randomness is not None:
                    self.randomness.update(map(str, seen))
                return Choice(move, info)
        return reply
