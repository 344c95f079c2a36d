"""Players that are behind a transport, such as gRPC."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from time import perf_counter, sleep

from plyground.core.moves import Side
from plyground.core.record import GameRecord
from plyground.core.settings import MatchSettings
from plyground.core.spec import Spec
from plyground.core.turn import Forfeit, Player, Turn
from plyground.positions.position import Position
from plyground.seats.base import PlayerSource, Seat, SeatContext
from plyground.seats.blame import Cause, Role, Stage, remote_cause_of
from plyground.seats.host import CodeFactory
from plyground.seats.local import LocalSeat

DEFAULT_TRANSPORT = "grpc"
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
        super().start(position)

    def finish(self, record: GameRecord | None = None, side: Side = 0) -> None:
        """End a game, but keep the connection."""
        self._stop_timing()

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
