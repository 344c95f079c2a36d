"""Pausing the children that are waiting, so that they cannot slow the one that is working."""

import time
from typing import Protocol

QUICK_SECONDS = 0.002
"""A pause costs more than a move this short does."""
_IDLE_SECONDS = 0.05


class Pausable(Protocol):
    def pause(self) -> None:
        """Stop running until next sent something."""


class PauseGroup:
    """Children of which one works at a time. One thread at a time may use it.

    The others are paused once a child has worked for `QUICK_SECONDS`. While all moves are quicker
    than that, only those that have been idle for a while are paused.
    """

    def __init__(self) -> None:
        self._running: set[Pausable] = set()
        self._worked_lately: set[Pausable] = set()
        self._pause_idle_at = 0.0

    def set_to_work(self, child: Pausable) -> None:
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

    def pause_all(self, but: Pausable | None = None) -> None:
        """Pause every child, or every child but one."""
        self._pause(self._running - {but})

    def _pause(self, children: set[Pausable]) -> None:
        self._running -= children
        for child in children:
            child.pause()
