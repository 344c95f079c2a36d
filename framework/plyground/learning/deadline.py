"""A moment that means the same in any process, on any machine."""

import time


class Deadline:
    """So many seconds from now. It is pickled as the time that is left, since clocks differ."""

    def __init__(self, seconds: float) -> None:
        self._at = time.monotonic() + seconds

    def __reduce__(self) -> tuple[object, ...]:
        return Deadline, (self.left,)

    @property
    def left(self) -> float:
        """In seconds. It is 0 once the moment has passed."""
        return max(0.0, self._at - time.monotonic())
