"""A seat whose player runs in this process."""

import logging
import signal
import sys
import threading
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any, ClassVar

from plyground.checks.audit.watch import Watch, WatchedTurn
from plyground.clocks.clock import Stopwatch, stopwatch
from plyground.core.limit import PLAYING, Limit
from plyground.core.turn import Forfeit, Player, Turn
from plyground.errors import headline, their_traceback
from plyground.positions.position import Position
from plyground.seats.base import Seat
from plyground.seats.blame import Kind, Role
from plyground.seats.timing import Timekeeper, Untimed

log = logging.getLogger("plyground")


class LocalSeat(Seat):
    """The player is made afresh for each game."""

    def __init__(
        self,
        name: str,
        kind: Kind,
        make: Callable[[], Player],
        role: Role = Role.NAMED,
        timekeeper: Timekeeper | None = None,
    ) -> None:
        super().__init__(name, kind, role, timekeeper or Untimed(0))
        self.player: Any = None
        self._make = make
        self._watch: Watch | None = None
        self._stopwatch: Stopwatch | None = None

    def watch(self) -> None:
        self.randomness = set()
        self._watch = Watch(self.randomness)

    def load(self) -> None:
        """Make the player once before any game, so that a bot file's own code has run."""
        try:
            if self._watch:
                self._watch.run(None, self._make)
            else:
                self._make()
        except BaseException as error:  # noqa: BLE001
            raise self.blamed(error, "starting")  # noqa: B904

    def finish(self) -> None:
        PLAYING.discard(self)
        self._stop_timing()
        player, self.player = self.player, None
        try:
            if hasattr(player, "close"):
                player.close()
        except (Exception, SystemExit) as error:  # noqa: BLE001
            log.warning("%s failed to close: %s", self.name, headline(error))

    def close(self) -> None:
        LocalSeat.finish(self)
        if self._watch:
            self._watch.close()

    def _start(self, position: Position) -> None:
        if self._watch:
            self._watch.run(None, partial(self._prepare, position))
        else:
            self._prepare(position)
        if not (self._stopwatch or isinstance(self.timekeeper, Untimed)):
            self._stopwatch = stopwatch()
            self._stopwatch.add_user()

    def _prepare(self, position: Position) -> None:
        self.player = self._make()
        if self._watch:
            self._watch.examine(self.player)
        if hasattr(self.player, "prepare"):
            self.player.prepare(position.board)
        PLAYING.add(self)

    def _ask(self, turn: Turn) -> object:
        if self._watch:
            return self._watch.run(turn.seed, partial(self.player, WatchedTurn(turn)))
        return self.player(turn)

    def _lost_since(self, began: float) -> float:
        return self._stopwatch.lost_since(began) if self._stopwatch else 0.0

    def _stop_timing(self) -> None:
        if self._stopwatch:
            self._stopwatch.users -= 1
            self._stopwatch = None


class _Interrupted(BaseException):
    """Raised in a player's own code, which `except Exception` does not catch."""


class InterruptingSeat(LocalSeat):
    """It ends a move that is overdue, where a signal can: in the main thread, and not on Windows.

    Elsewhere, and in compiled code, the move is judged once it returns.
    """

    _can_interrupt = False
    _move: tuple[float, Limit] | None = None
    """When the move in hand began, and its limit."""
    _overdue: ClassVar[Callable[[], bool] | None] = None
    """Whether the move that the last signal was for is still in hand."""

    def _start(self, position: Position) -> None:
        super()._start(position)
        self._can_interrupt = self._stopwatch is not None and self._listen()

    def _ask(self, turn: Turn) -> object:
        watch = self._stopwatch
        if not (watch and self._can_interrupt):
            return super()._ask(turn)
        outer, watch.on_tick = watch.on_tick, self._signal_if_overdue
        try:
            try:
                self._move = perf_counter(), turn.limit
                return super()._ask(turn)
            finally:
                self._move = None
        except _Interrupted as interruption:
            where = their_traceback(interruption).rpartition("\n")[0]
            late = f"ran out of time{self.timekeeper.terms(turn.limit)}"
            raise Forfeit("timeout", late, where) from None
        finally:
            watch.on_tick = outer

    def _signal_if_overdue(self) -> None:
        """Runs on the stopwatch's thread."""
        move = self._move
        if not move:
            return
        began, limit = move
        late = perf_counter() - began - self.timekeeper.deadline(limit)
        if late > 0 and late > self._lost_since(began):
            InterruptingSeat._overdue = lambda: self._move is move
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGURG)

    @staticmethod
    def _listen() -> bool:
        """Take the signal, unless the caller has a use for it. It is otherwise still ignored."""
        if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
            return False
        handler = signal.getsignal(signal.SIGURG)
        if handler is signal.SIG_DFL:
            signal.signal(signal.SIGURG, InterruptingSeat._interrupt)
        return handler in (signal.SIG_DFL, InterruptingSeat._interrupt)

    @staticmethod
    def _interrupt(number: int, frame: object) -> None:
        if InterruptingSeat._overdue and InterruptingSeat._overdue():
            raise _Interrupted
