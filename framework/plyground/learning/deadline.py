"""A moment that means the same in any process, on any machine."""

import time


class Deadline:
    """So many `seconds` from now. It is pickled as the time that is left, since clocks differ."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._began = time.monotonic()

    def __reduce__(self) -> tuple[object, ...]:
        return Deadline, (self.left,)

    @property
    def elapsed(self) -> float:
        """The seconds since it was set."""
        return time.monotonic() - self._began

    @property
    def left(self) -> float:
        """In seconds. It is 0 once the moment has passed."""
        return max(0.0, self.seconds - self.elapsed)
