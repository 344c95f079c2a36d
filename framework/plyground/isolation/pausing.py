"""Pausing the children that are waiting, so that they cannot slow the one that is working."""

import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plyground.isolation.process import Process

QUICK_SECONDS = 0.002
"""A pause costs more than a move this short does."""
_IDLE_SECONDS = 0.05


class PauseGroup:
    """Children of which one works at a time. One thread at a time may use it.

    The others are paused once a child has worked for `QUICK_SECONDS`. While all moves are quicker
    than that, only those that have been idle for a while are paused.
    """

    def __init__(self) -> None:
        self._running: set[Process] = set()
        self._worked_lately: set[Process] = set()
        self._pause_idle_at = 0.0

    def set_to_work(self, child: "Process") -> None:
        """Note that a child has been given something to do."""
        self._running.add(child)
        self._worked_lately.add(child)
        now = time.monotonic()
        if now > self._pause_idle_at:
            self._pause(self._running - self._worked_lately)
            self._worked_lately = {child}
            self._pause_idle_at = now + _IDLE_SECONDS

    def has_others_running(self) -> bool:
        """Whether any child but the working one is running."""
        return len(self._running) > 1

    def pause_all(self, but: "Process | None" = None) -> None:
        """Pause every child, or every child but one."""
        self._pause(self._running - {but})

    def _pause(self, children: set["Process"]) -> None:
        self._running -= children
        for child in children:
            child.pause()
