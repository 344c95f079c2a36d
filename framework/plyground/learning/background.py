"""Learning in a thread of its own, so that no worker waits while JAX compiles or takes steps."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

from plyground.learning.selfplay import PlayedLot

if TYPE_CHECKING:
    from plyground.learning.coach import Coach

_MOST_LOTS_WAITING = 64  # a large cluster plays more than can be learnt from


class BackgroundLearning:
    """Gives a coach its lots between its spells of learning, as it cannot do both at once."""

    def __init__(self, coach: "Coach") -> None:
        self.model = coach.model
        """The latest. It changes only in `go_on`."""
        self._coach = coach
        self._waiting: deque[PlayedLot] = deque(maxlen=_MOST_LOTS_WAITING)
        self._thread = ThreadPoolExecutor(1)
        self._spell: Future[None] | None = None

    @property
    def is_idle(self) -> bool:
        """Whether it has learnt all that it can from the lots so far."""
        return not (self._spell or self._waiting)

    def add(self, played: PlayedLot) -> None:
        """Keep a lot for the coach. If too many are waiting, the oldest is dropped."""
        self._waiting.append(played)

    def go_on(self, share_left: float) -> None:
        """Begin a spell of learning, unless one is going on. `share_left` is for `Coach.learn`."""
        if self._spell and not self._spell.done():
            return
        if self._spell:
            self._spell.result()
            self._spell = None
            self.model = self._coach.model
        while self._waiting:
            self._coach.take(self._waiting.popleft())
        if self._coach.can_learn:
            self._spell = self._thread.submit(self._coach.learn, share_left)

    def close(self) -> None:
        """Wait for the thread to end."""
        self._thread.shutdown()
