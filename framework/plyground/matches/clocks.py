"""The two players' clocks in one game."""

from plyground.core.limit import Limit
from plyground.core.moves import Side
from plyground.core.settings import GameClock

_MOVES_TO_GO = 20
_OF_THE_INCREMENT = 0.8


class Clocks:
    """What each side has left. Its seat's timekeeper says when it is too late."""

    def __init__(self, clock: GameClock) -> None:
        self._increment = clock.increment
        self._left = [clock.seconds, clock.seconds]

    def limit(self, side: Side) -> Limit:
        """What the mover is told. A bot that always takes its `seconds` never runs out."""
        left = self._left[side]
        share = min(left / _MOVES_TO_GO + self._increment * _OF_THE_INCREMENT, left / 2)
        return Limit(seconds=round(share, 4), clock=round(left, 4), increment=self._increment)

    def charge(self, side: Side, seconds: float) -> None:
        """Take a move's time off a clock. Any more than it had has come out of the grace."""
        self._left[side] = max(0.0, self._left[side] - seconds) + self._increment
