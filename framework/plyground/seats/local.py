"""Players that run in the referee's own process, as a function must."""

import hashlib
import inspect
import marshal
from dataclasses import dataclass
from time import perf_counter
from typing import Any

from plyground.clocks.clock import Stopwatch, stopwatch
from plyground.clocks.interrupts import Interrupted, Interrupter
from plyground.core.limit import Limit
from plyground.core.moves import Side
from plyground.core.randomness import seeded
from plyground.core.turn import Forfeit, Player, Turn
from plyground.errors import SpecError, debugger_advice, their_traceback
from plyground.frontend import setting
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.seats.base import PlayerSource, Seat, SeatContext
from plyground.seats.host import CodeFactory, HostAmongRegistries, PlayerFactory, PlayerHost
from plyground.seats.results import told_record
from plyground.seats.timing import Untimed

_interrupter = Interrupter("SIGURG")  # which the caller would otherwise ignore


@dataclass(frozen=True, kw_only=True)
class FunctionSource(PlayerSource):
    """A callable of the caller's, which can run only in the caller's process."""

    function: Player

    @property
    def label(self) -> str:
        return getattr(self.function, "__name__", type(self.function).__name__)

    def digests(self, registry: Registry) -> dict[str, str]:
        function = self.function
        if not inspect.isroutine(function):
            function = type(function).__call__
        try:
            code = inspect.getsource(function).encode()
        except (OSError, TypeError):  # it was typed at a prompt, or is not written in Python
            code = marshal.dumps(getattr(function, "__code__", None), 2)
        return {self.label: hashlib.sha256(code).hexdigest()[:16]}

    def _new_seat(self, context: SeatContext) -> Seat:
        if context.settings.sandbox:
            raise SpecError(
                f"{self.label} is a function, which {setting('sandbox')} cannot hold; "
                "put it in a bot file"
            )
        return InterruptingSeat(self, context, CodeFactory(lambda: self.function, self.function))


class LocalSeat(Seat):
    """It asks its player directly, and judges a late move once that returns."""

    def __init__(self, source: PlayerSource, context: SeatContext, factory: PlayerFactory) -> None:
        super().__init__(source, context)
        # A wrapper round a remote player would see only its transport.
        wrapper = "" if self.kind == "remote" else context.options.wrapper
        self._host: PlayerHost
        if context.registry.files and not source.is_bundled:
            self._host = HostAmongRegistries(factory, wrapper, context.registry)
        else:
            self._host = PlayerHost(factory, wrapper)
        self._registry = context.registry
        self._stopwatch: Stopwatch | None = None
        if wrapper:
            self.findings = self._host.findings

    @property
    def took_a_hint(self) -> bool:
        return self.interactive and bool(getattr(self._host.player, "took_a_hint", False))

    def close(self) -> None:
        if self._host.player is not None:
            self.finish()

    def _prepare(self, position: Position | None) -> None:
        if position is None:
            self._host.load()
            return
        self._host.start(position.board)
        self.wants_result = self._host.wants_result
        if not (self._stopwatch or isinstance(self.timekeeper, Untimed)):
            self._stopwatch = stopwatch()
            self._stopwatch.add_user()

    def _ask(self, turn: Turn) -> object:
        if self.source.is_bundled:  # it starts its engines in `prepare`, so it can skip a step
            return self._host.player(turn)
        if self.kind == "file":  # which plays the same games here as in a child
            with seeded(turn.seed):
                return self._host.ask(turn)
        return self._host.ask(turn)

    def _finish(self, result: dict[str, Any] | None, side: Side) -> None:
        self._stop_timing()
        if not result:
            self._host.finish()
            return
        record = told_record(result, self._registry)
        if self.kind == "file":
            with seeded(record.seed):
                self._host.finish(record, side)
        else:
            self._host.finish(record, side)

    def _lost_since(self, began: float) -> float:
        return self._stopwatch.lost_since(began) if self._stopwatch else 0.0

    def _stop_timing(self) -> None:
        if self._stopwatch:
            self._stopwatch.remove_user()
            self._stopwatch = None


class InterruptingSeat(LocalSeat):
    """It ends a move that is overdue, where a signal can: in the main thread, and not on Windows.

    Elsewhere, and in compiled code, the move is judged once it returns.
    """

    _can_interrupt = False
    _move: tuple[float, Limit] | None = None
    """When the move in progress began, and its limit."""

    def _prepare(self, position: Position | None) -> None:
        super()._prepare(position)
        self._can_interrupt = self._stopwatch is not None and _interrupter.listen()

    def _ask(self, turn: Turn) -> object:
        if not (self._stopwatch and self._can_interrupt):
            return super()._ask(turn)
        # A player may referee games of its own while it thinks.
        outer_callback = self._stopwatch.on_tick
        self._stopwatch.on_tick = self._interrupt_if_overdue
        try:
            try:
                self._move = perf_counter(), turn.limit
                return self._host.ask(turn)
            finally:
                self._move = None
        except Interrupted as interruption:
            message = f"ran out of time{self.timekeeper.terms(turn.limit)}"
            message += debugger_advice(interruption)
            where = their_traceback(interruption).rpartition("\n")[0]
            raise Forfeit("timeout", message, where) from None
        finally:
            self._stopwatch.on_tick = outer_callback

    def _interrupt_if_overdue(self) -> None:
        """This runs on the stopwatch's thread."""
        move = self._move
        if not move:
            return
        began, limit = move
        lateness = perf_counter() - began - self.timekeeper.deadline(limit)
        if lateness > 0 and lateness > self._lost_since(began):
            _interrupter.is_wanted = lambda: self._move is move
            _interrupter.send()
