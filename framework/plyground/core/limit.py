"""The one way to bound a move or a search."""

import math
from dataclasses import dataclass

from plyground.errors import SpecError


@dataclass(frozen=True, kw_only=True, slots=True)
class Limit:
    """What one move or one solve may spend. `seconds=None` is no limit.

    Under a game clock, `clock` is the mover's time left, `increment` is added to it after each
    move, and `seconds` is a sensible share of it.
    """

    seconds: float | None = None
    threads: int = 1
    clock: float | None = None
    increment: float = 0.0

    def __post_init__(self) -> None:
        times = self.seconds or 0, self.clock or 0, self.increment
        if not all(time >= 0 for time in times) or self.threads < 1:
            raise SpecError(f"{self} is impossible: seconds start at 0, and threads at 1")


NO_LIMIT = Limit()
PLAYING: set[object] = set()
"""The seats of this process that are in a game, and so may be on a clock."""


def time_allowed(limit: Limit) -> float:
    """The most that a move may take, grace aside."""
    seconds = limit.seconds if limit.clock is None else limit.clock
    return math.inf if seconds is None else seconds
