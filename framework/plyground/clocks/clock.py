"""Clocks that count only the time that a player really had.

They stand still while this process is suspended, as by Ctrl-Z. They notice that by *ticking* often:
a long gap between two ticks means that the process was not running. On Linux they also leave out
the time in which the player was ready to run, but other programs had the processors.
"""

import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from plyground.clocks.usage import Usage, seconds_waited

TICK_SECONDS = 0.05
_LONGEST_GAP = 0.2
_FIRST_READING_SECONDS = 0.02  # reading the processes' usage costs more than a quick move does
_MAX_SAMPLES = 20_000


class ChildClock:
    """Times a child process. While it is timing, call `tick` at least every `TICK_SECONDS`."""

    def __init__(self, read_usage: Callable[[], Usage]) -> None:
        self._read_usage = read_usage
        self._usage: Usage | None = None
        self._read_usage_at = math.inf
        self._lost = 0.0  # the seconds for which the clock has stood still
        self._lost_at_start = 0.0
        self._last_tick = time.monotonic()
        self._own_work = time.thread_time()  # this thread's processor time, and when that was read
        self._own_work_read_at = self._last_tick

    def start(self, *, has_deadline: bool = True) -> float:
        """Begin to time something, after a spell in which nobody ticked. Return the time."""
        self._last_tick = now = time.monotonic()
        if now > self._own_work_read_at + TICK_SECONDS:  # not at every move: it is a system call
            self._own_work = time.thread_time()
            self._own_work_read_at = now
        self._lost_at_start = self._lost
        self._usage = None
        self._read_usage_at = now + _FIRST_READING_SECONDS if has_deadline else math.inf
        return now - self._lost

    def tick(self) -> float:
        """Return the time, less any in which this process was suspended."""
        now = time.monotonic()
        gap = now - self._last_tick
        self._last_tick = now
        if gap > _LONGEST_GAP:
            self._give_back(gap)
        if now >= self._read_usage_at:
            self._read_usage_at = math.inf
            self._usage = self._read_usage()
        return now - self._lost

    def corrected(self) -> float:
        """Return the time, once what a busy machine has taken from the child is given back."""
        self.tick()
        if earlier := self._usage:
            self._usage = self._read_usage()
            self._lost += self._usage.taken_since(earlier)
        return self._last_tick - self._lost

    def has_passed(self, deadline: float) -> bool:
        """Whether the deadline has come, even with all that is due to the child given back."""
        return self.tick() >= deadline and self.corrected() >= deadline

    def lost_since_start(self) -> float:
        """The seconds since `start` that were not the child's to use."""
        self.corrected()
        return self._lost - self._lost_at_start

    def _give_back(self, gap: float) -> None:
        # This thread may have been working, as on a huge line that the child sent to gain time.
        own_work = time.thread_time()
        self._lost += max(0.0, gap - (own_work - self._own_work))
        self._own_work = own_work
        if self._usage:  # take a new reading now, so that the gap is not given back twice
            self._read_usage_at = self._last_tick


class _Sample(NamedTuple):
    """A stopwatch's totals at one moment, in seconds."""

    at: float
    used: float
    """The processor time of this process."""
    waited: float
    """How long the timed thread has waited for a processor."""
    suspended: float

    @property
    def lost(self) -> float:
        return self.waited + self.suspended


class Stopwatch:
    """Times calls that block the thread that made this. Another thread ticks meanwhile."""

    def __init__(self) -> None:
        self.on_tick: Callable[[], None] | None = None
        """If this is set, the other thread calls it at each tick."""
        self._thread = Path(f"/proc/self/task/{threading.get_native_id()}")
        self._lock = threading.Lock()
        self._users = 0
        self._is_ticking = False
        self._samples: deque[_Sample] = deque(maxlen=_MAX_SAMPLES)

    def add_user(self) -> None:
        """Start the ticking thread, unless it is running."""
        self._users += 1
        with self._lock:
            if self._is_ticking:
                return
            self._is_ticking = True
            self._samples.clear()  # the gap since the last of them was no suspension
        self._sample()
        threading.Thread(target=self._keep_ticking, daemon=True).start()

    def remove_user(self) -> None:
        """Let the ticking thread end, if this was the last user."""
        self._users -= 1

    def lost_since(self, moment: float) -> float:
        """The seconds since a moment of `perf_counter` in which the thread could not run."""
        now = self._sample()
        with self._lock:
            earlier = (sample for sample in reversed(self._samples) if sample.at <= moment)
            return now.lost - next(earlier, self._samples[0]).lost

    def suspended(self) -> float:
        """The seconds for which this process has been suspended, since the ticking began."""
        last = self._samples[-1]
        if time.perf_counter() - last.at > _LONGEST_GAP:
            last = self._sample()
        return last.suspended

    def _sample(self) -> _Sample:
        waited = seconds_waited(self._thread)
        with self._lock:
            now = time.perf_counter()
            used = time.process_time()
            suspended = 0.0
            if self._samples:
                last = self._samples[-1]
                suspended = last.suspended
                # A call that holds the GIL stops the ticks too, but shows as work or as waiting.
                gap = (now - last.at) - (used - last.used) - max(0.0, waited - last.waited)
                if gap > _LONGEST_GAP:
                    suspended += gap
            self._samples.append(_Sample(now, used, waited, suspended))
            return self._samples[-1]

    def _keep_ticking(self) -> None:
        while True:
            time.sleep(TICK_SECONDS)
            with self._lock:
                if not self._users:
                    self._is_ticking = False
                    return
            self._sample()
            if on_tick := self.on_tick:
                on_tick()


_per_thread = threading.local()
if hasattr(os, "register_at_fork"):  # a fork has no ticking thread, so it needs a new stopwatch
    os.register_at_fork(after_in_child=lambda: vars(_per_thread).clear())


def stopwatch() -> Stopwatch:
    """The stopwatch of the calling thread."""
    if not hasattr(_per_thread, "stopwatch"):
        _per_thread.stopwatch = Stopwatch()
    found: Stopwatch = _per_thread.stopwatch
    return found
