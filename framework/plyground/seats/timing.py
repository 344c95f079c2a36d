"""How late a player may be: a little on every move, and its grace once in a game."""

import math

from plyground.core.limit import Limit, time_allowed
from plyground.core.turn import Forfeit

SLACK_SECONDS = 0.03
"""This much lateness is free, as a bot that thinks until its time is up answers a moment later."""
BASELINE_SECONDS = 60.0
"""The least time that a baseline is told that it has."""


class Timekeeper:
    """Keeps count of one player's lateness in one game."""

    def __init__(self, grace: float) -> None:
        self._usual_grace = grace
        self._grace = grace
        self.grace_left = grace

    def new_game(self, overage: float = 0.0) -> None:
        """Make the grace whole again. A player's bank of `overage` seconds takes its place."""
        self._grace = max(self._usual_grace, overage)
        self.grace_left = self._grace

    def deadline(self, limit: Limit) -> float:
        """The most seconds that the next move may take."""
        return time_allowed(limit) + max(self.grace_left, self._slack(limit))

    def charge(self, limit: Limit, seconds: float) -> None:
        """Take a move's lateness from the grace. Raise `Forfeit` if there was not that much."""
        if seconds > self.deadline(limit):
            raise Forfeit("timeout", f"ran out of time{self.terms(limit)}")
        self.grace_left -= max(0.0, seconds - time_allowed(limit) - self._slack(limit))

    def terms(self, limit: Limit) -> str:
        """Describe the time that a late player had, for the end of a message."""
        if limit.clock is not None:
            had = f"{limit.clock:.3g} s left on its clock"
        elif limit.seconds is not None:
            had = f"{limit.seconds:g} s a move"
        else:
            return ""
        return f" ({had}, and {self._grace:g} s of grace for the whole game)"

    def _slack(self, limit: Limit) -> float:
        if limit.clock is not None:
            return 0.0  # or a quick bot could play for ever with its time gone
        return min(SLACK_SECONDS, self._grace)


class Untimed(Timekeeper):
    """For a player that may be in a debugger, and so is never late."""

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
    """The limit that a baseline is told."""
    return Limit(seconds=max(BASELINE_SECONDS, 2 * move_time))
