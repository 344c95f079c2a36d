"""Players that are behind a transport, such as gRPC."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from time import perf_counter, sleep
from typing import Any

from plyground.core.awaiting import awaited
from plyground.core.moves import Side
from plyground.core.settings import MatchSettings
from plyground.core.spec import Spec
from plyground.core.turn import Forfeit, Player, Turn
from plyground.positions.position import Position
from plyground.seats.base import PlayerSource, Seat, SeatContext
from plyground.seats.blame import Cause, Role, Stage, remote_cause_of
from plyground.seats.host import CodeFactory
from plyground.seats.local import LocalSeat
from plyground.seats.results import told_record

DEFAULT_TRANSPORT = "auto"
_RECONNECT_SECONDS = 0.5


@dataclass(frozen=True, kw_only=True)
class RemoteSource(PlayerSource):
    """A player behind a transport, named as `player@address` or `player@scheme://address`."""

    def is_sandboxed(self, settings: MatchSettings) -> bool:
        return False

    def _new_seat(self, context: SeatContext) -> Seat:
        spec = Spec.parse(self.spec)
        transport = context.registry.transports[spec.scheme or DEFAULT_TRANSPORT].target
        connect = partial(
            transport, str(spec.without_address()), spec.hosts, context.settings.grace
        )
        return RemoteSeat(self, context, connect)


class RemoteSeat(LocalSeat):
    """The transport's player runs in this process, and its one connection serves every game."""

    def __init__(
        self, source: PlayerSource, context: SeatContext, connect: Callable[[], Player]
    ) -> None:
        factory = CodeFactory(lambda: self._host.player or connect(), connect)
        super().__init__(source, context, factory)
        self._connect_seconds = context.options.connect_seconds
        self._give_up_at = 0.0

    def start(self, position: Position) -> None:
        self._give_up_at = perf_counter() + self._connect_seconds
        self._connect_seconds = 0.0  # only the first game waits
        is_first_game = not self._has_started
        super().start(position)
        # A contestant is charged for every wait in a game, so its server may first finish loading.
        player = self._host.player
        if is_first_game and self.role is Role.CONTESTANT and hasattr(player, "wait_until_ready"):
            player.wait_until_ready()

    def close(self) -> None:
        """Drop the connection."""
        self.finish()
        with suppress(Exception):  # the games are over, and nothing is lost
            self._host.finish()

    def _finish(self, result: dict[str, Any] | None, side: Side) -> None:
        """End a game, but keep the connection."""
        self._stop_timing()
        if result:
            awaited(self._host.player.on_game_end(told_record(result, self._registry), side))

    def _ask(self, turn: Turn) -> object:
        suspended_before = self._seconds_suspended()
        try:
            reply = self._host.ask(turn)
        except Forfeit as forfeit:
            missed_its_deadline = forfeit.code in ("timeout", "disconnect")
            if missed_its_deadline and self._seconds_suspended() > suspended_before:
                return self._ask(turn)  # the deadline passed while this process was suspended
            raise
        self._retries.causes.clear()  # each outage gets its own retries
        return reply

    def _seconds_suspended(self) -> float:
        return self._stopwatch.suspended() if self._stopwatch else 0.0

    def _lost_since(self, began: float) -> float:
        lost = super()._lost_since(began)
        delay = getattr(self._host.player, "delay", None)
        if isinstance(delay, float) and self.role is not Role.CONTESTANT:
            lost += delay
        return lost

    def _cause_of(self, error: BaseException, stage: Stage) -> Cause:
        return remote_cause_of(error, stage)

    def _recover(self) -> None:
        """Do nothing, as the transport connects again by itself."""

    def _wait_to_retry(self, error: BaseException, stage: Stage) -> bool:
        if stage == "moving":
            return super()._wait_to_retry(error, stage)
        is_unreachable = self._cause_of(error, stage) is Cause.UNREACHABLE
        if not is_unreachable or perf_counter() > self._give_up_at:
            return False
        sleep(_RECONNECT_SECONDS)
        return True
