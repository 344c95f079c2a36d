"""How late a player may be: a little on every move, and its grace once in a game."""

import math

from plyground.core.limit import Limit, time_allowed
from plyground.core.turn import Forfeit

SLACK_SECONDS = 0.03
"""A bot that thinks until its time is up answers a moment after that."""
_BASELINE_SECONDS = 60.0


class Timekeeper:
    """One player's lateness in one game."""

    def __init__(self, grace: float) -> None:
        self.grace = self._left = grace
        self._usual_grace = grace

    def new_game(self) -> None:
        """The grace is whole again."""
        self.grace = self._left = self._usual_grace

    def grant(self, seconds: float) -> None:
        """For this game, the grace is at least that much."""
        if seconds > self.grace:
            self.grace = self._left = seconds

    def deadline(self, limit: Limit) -> float:
        """The most seconds that the next move may take."""
        return time_allowed(limit) + max(self._left, self._slack(limit))

    def charge(self, limit: Limit, seconds: float) -> None:
        """Take a move's lateness from the grace. `Forfeit` if there was not that much."""
        if seconds > self.deadline(limit):
            raise Forfeit("timeout", f"ran out of time{self.terms(limit)}")
        self._left -= max(0.0, seconds - time_allowed(limit) - self._slack(limit))

    def terms(self, limit: Limit) -> str:
        """The time that a late player had, for the end of a message."""
        if limit.clock is None:
            had = f"{limit.seconds:g} s a move"
        else:
            had = f"{limit.clock:.3g} s left on its clock"
        return f" ({had}, and {self.grace:g} s of grace for the whole game)"

    def _slack(self, limit: Limit) -> float:
        """A game clock has none, or a quick bot could play for ever with its time gone."""
        return min(SLACK_SECONDS, self.grace) if limit.clock is None else 0.0


class Untimed(Timekeeper):
    """For a person, and for a player in a debugger, or whose time is kept by another process."""

    def deadline(self, limit: Limit) -> float:
        return math.inf


class BaselineTimekeeper(Timekeeper):
    """A baseline must use under half of its time, which shows that no clock cut it short."""

    def deadline(self, limit: Limit) -> float:
        return time_allowed(limit) / 2

    def terms(self, limit: Limit) -> str:
        return (
            f" (it had {self.deadline(limit):g} s; a baseline needs a fixed effort, such as a "
            "depth, and a slow one needs a longer move-time)"
        )


def baseline_limit(move_time: float) -> Limit:
    """What a baseline is told."""
    return Limit(seconds=max(_BASELINE_SECONDS, 2 * move_time))
