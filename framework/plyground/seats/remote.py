"""A seat whose player is behind a transport."""

from collections.abc import Callable
from time import perf_counter, sleep

from plyground.core.turn import Forfeit, Player, Turn
from plyground.positions.position import Position
from plyground.seats.blame import Cause, Role, Stage
from plyground.seats.local import LocalSeat
from plyground.seats.timing import Timekeeper

_RECONNECT_SECONDS = 0.5


class RemoteSeat(LocalSeat):
    """One connection serves every game."""

    def __init__(
        self, name: str, connect: Callable[[], Player], role: Role, timekeeper: Timekeeper
    ) -> None:
        super().__init__(name, "remote", lambda: self.player or connect(), role, timekeeper)
        self.patience = 0.0
        """For how many seconds a first connection is tried. A wrong address should fail at once."""
        self._give_up_at = 0.0

    def start(self, position: Position) -> None:
        self._give_up_at = perf_counter() + self.patience
        self.patience = 0.0
        super().start(position)

    def watch(self) -> None:
        """What another machine draws on cannot be seen."""

    def finish(self) -> None:
        """Keep the connection."""
        self._stop_timing()

    def _ask(self, turn: Turn) -> object:
        suspended = self._stopwatch.suspended() if self._stopwatch else 0.0
        try:
            reply = self.player(turn)
        except Forfeit as forfeit:
            by_the_clock = forfeit.code in ("timeout", "disconnect")
            if by_the_clock and self._stopwatch and self._stopwatch.suspended() > suspended:
                return self._ask(turn)  # its deadline passed while this process was suspended
            raise
        self._mishaps.clear()  # the next outage is another
        return reply

    def _lost_since(self, began: float) -> float:
        delay = getattr(self.player, "delay", 0.0)
        if self.role is Role.CONTESTANT or not isinstance(delay, float):
            delay = 0.0
        return super()._lost_since(began) + delay

    def _resume(self) -> None:
        """The transport connects again by itself."""

    def _gets_another_try(self, error: BaseException, stage: Stage) -> bool:
        if stage == "moving":
            return super()._gets_another_try(error, stage)
        if self._cause_of(error, stage) is not Cause.UNREACHABLE:
            return False
        if perf_counter() > self._give_up_at:
            return False
        sleep(_RECONNECT_SECONDS)
        return True
