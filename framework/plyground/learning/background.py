"""Learning in a thread of its own, so that no worker waits while JAX compiles or takes steps."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

from plyground.learning.selfplay import PlayedLot

if TYPE_CHECKING:
    from plyground.learning.coach import Coach

_MOST_LOTS_WAITING = 64  # a large cluster plays more than can be learnt from


class LearningThread:
    """Gives a coach its lots only while it is not learning, as it cannot do both at once."""

    def __init__(self, coach: "Coach") -> None:
        self.model = coach.model
        """The latest. It changes only in `go_on`."""
        self._coach = coach
        self._waiting: deque[PlayedLot] = deque(maxlen=_MOST_LOTS_WAITING)
        self._thread = ThreadPoolExecutor(1)
        self._steps: Future[None] | None = None

    @property
    def is_idle(self) -> bool:
        """Whether it has learnt all that it can from the lots so far."""
        return not (self._steps or self._waiting)

    def add(self, played: PlayedLot) -> None:
        """Keep a lot for the coach. If too many are waiting, the oldest is dropped."""
        self._waiting.append(played)

    def go_on(self, share_left: float) -> None:
        """Begin some steps, unless the last are going on. `share_left` is for `Coach.learn`."""
        if self._steps and not self._steps.done():
            return
        if self._steps:
            self._steps.result()
            self._steps = None
            self.model = self._coach.model
        while self._waiting:
            self._coach.take(self._waiting.popleft())
        if self._coach.can_learn:
            self._steps = self._thread.submit(self._coach.learn, share_left)

    def close(self) -> None:
        """Wait for the thread to end."""
        self._thread.shutdown()
