"""The one way to bound a move or a search."""

import math
import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from threading import Event
from typing import Self

from plyground.core.analysis import Analysis
from plyground.errors import SpecError

_MOVES_TO_GO = 20  # what a clock is taken to be for, if it is for the whole game
_MOST_MOVES_TO_GO = 50  # a game seldom lasts to the end of a longer period
_SHARE_OF_THE_INCREMENT = 0.8


@dataclass(frozen=True, kw_only=True, slots=True)
class Limit:
    """What one move or one search may spend. It ends at the first bound that it meets.

    None means that there is no bound of that kind. Times are in seconds.
    """

    seconds: float | None = None
    """The time to think. Under a game clock, this is a sensible share of `clock`."""
    spare: float = 0.0
    """Under a game clock, more time for a move in doubt, if the search makes clear moves early."""
    clock: float | None = None
    """The time that the mover has left, for the whole game or for its `moves_to_go`."""
    opponent_clock: float | None = None
    increment: float = 0.0
    """The time that is added to a side's clock after each of its moves."""
    moves_to_go: int | None = None
    """If the clock is filled every so many moves, how many are left. This move is one of them."""
    overage: float | None = None
    """For a player with a bank of time to cover its late moves, what is left in the bank."""
    depth: int | None = None
    """How many plies to look ahead."""
    nodes: int | None = None
    """How many positions to look at."""
    threads: int = 1
    exact: bool = False
    """Whether only a proven value is wanted. The search then needs to name no move."""
    stop: Event | None = None
    """Another thread can set this event, to end the search as if its time were up."""
    binding: bool = False
    """Whether these bounds are orders, as another program's are to an engine.

    A search then has no limit by default, and its depth and nodes reach an engine as they are.
    `minimax` also searches anew, where it would recall an earlier proof.
    """
    on_depth: Callable[[Analysis], None] | None = None
    """A search that deepens calls this with what it has found, each time it finishes a depth."""

    def __post_init__(self) -> None:
        for seconds in (self.seconds, self.spare, self.clock, self.opponent_clock, self.increment):
            if seconds is not None and not seconds >= 0:  # `not` also catches NaN
                raise SpecError(f"a limit's times start at 0 seconds, so {seconds} is impossible")
        for count in (self.depth, self.nodes, self.threads, self.moves_to_go):
            if count is not None and count < 1:
                raise SpecError(
                    f"depth, nodes, threads and moves_to_go must be at least 1, not {count}"
                )

    @classmethod
    def on_the_clock(
        cls,
        clock: float,
        increment: float = 0.0,
        opponent_clock: float | None = None,
        moves_to_go: int | None = None,
    ) -> Self:
        """The limit of a move under a game clock. To take its `seconds` never runs the clock out.

        A `moves_to_go` of 0 means none, as it does in protocols.
        """
        moves = min(moves_to_go or _MOVES_TO_GO, _MOST_MOVES_TO_GO)
        share = clock / moves + increment * _SHARE_OF_THE_INCREMENT
        return cls(
            seconds=round(min(share, clock / 2), 4),
            clock=round(clock, 4),
            opponent_clock=None if opponent_clock is None else round(opponent_clock, 4),
            increment=increment,
            moves_to_go=moves_to_go or None,
        )

    @property
    def has_fixed_effort(self) -> bool:
        """Whether it has a depth or a node count, which mean the same on every machine."""
        return self.depth is not None or self.nodes is not None

    @property
    def is_stopped(self) -> bool:
        """Whether `stop` has been set."""
        return self.stop is not None and self.stop.is_set()

    def deadline(self) -> float:
        """When a search that starts now must end, as `time.perf_counter` tells the time."""
        if self.seconds is None:
            return math.inf
        return time.perf_counter() + self.seconds


NO_LIMIT = Limit()

is_on_the_clock = ContextVar("is_on_the_clock", default=False)
"""True inside a call that asks a player for a move, where a slow start-up could lose the game."""
threads_are_on_the_clock = threading.Event()
"""Set in a bot's own process, as the threads that a bot starts inherit no `is_on_the_clock`."""


def time_allowed(limit: Limit) -> float:
    """The most seconds that a move may take before it loses the game, not counting any grace."""
    if limit.clock is not None:
        return limit.clock
    if limit.seconds is not None:
        return limit.seconds
    return math.inf
