"""Clocks that count only the time that a player really had.

They stand still while this process is suspended, as by Ctrl-Z. On Linux they also leave out the
time in which the player was ready to run, but other programs had the processors.
"""

import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable

from plyground.clocks.usage import Usage, seconds_waited

TICK_SECONDS = 0.05
_LONGEST_GAP = 0.2
_FIRST_LOOK_SECONDS = 0.02  # a look at the processes costs more than a quick move does
_SAMPLES = 20_000


class ChildClock:
    """For a child process. While it is timing, call `tick` at least every `TICK_SECONDS`."""

    def __init__(self, read_usage: Callable[[], Usage]) -> None:
        self.lost = 0.0
        """The seconds that it has stood still for."""
        self._lost_at_start = 0.0
        self._read_usage = read_usage
        self._usage: Usage | None = None
        self._last = time.monotonic()
        self._worked, self._worked_at = time.thread_time(), self._last
        self._look_at = math.inf

    def start(self, *, has_deadline: bool = True) -> float:
        """The time, after a spell in which nobody ticked."""
        self._last = time.monotonic()
        if self._last > self._worked_at + TICK_SECONDS:  # as asking takes a system call
            self._worked, self._worked_at = time.thread_time(), self._last
        self._usage, self._lost_at_start = None, self.lost
        self._look_at = self._last + _FIRST_LOOK_SECONDS if has_deadline else math.inf
        return self._last - self.lost

    def tick(self) -> float:
        """The time. A long gap since the last tick means that this process was not running."""
        now = time.monotonic()
        gap, self._last = now - self._last, now
        if gap > _LONGEST_GAP:
            # Unless it was working, as on a huge line that the child sent in order to gain time.
            before, self._worked = self._worked, time.thread_time()
            self.lost += max(0.0, gap - (self._worked - before))
            self._look_at = min(self._look_at, now if self._usage else math.inf)
        if now >= self._look_at:
            self._look_at = math.inf
            self._usage = self._read_usage()
        return now - self.lost

    def corrected(self) -> float:
        """The time, once what a busy machine has taken from the child is given back."""
        self.tick()
        if self._usage:
            earlier, self._usage = self._usage, self._read_usage()
            self.lost += self._usage.taken_since(earlier)
        return self._last - self.lost

    def has_passed(self, deadline: float) -> bool:
        """Whether the deadline has come, even with all that is due to the child given back."""
        return self.tick() >= deadline and self.corrected() >= deadline

    def lost_since_start(self) -> float:
        """The seconds since `start` that were not the child's to use."""
        self.corrected()
        return self.lost - self._lost_at_start


class Stopwatch:
    """For calls that block the thread that made this. Another thread keeps watch meanwhile."""

    def __init__(self) -> None:
        self.users = 0
        """It runs while there are any."""
        self.on_tick: Callable[[], None] | None = None
        self._thread_id = threading.get_native_id()
        self._lock = threading.Lock()
        self._is_running = False
        self._last = self._used = self._suspended = 0.0
        self._samples: deque[tuple[float, float]] = deque(maxlen=_SAMPLES)

    def add_user(self) -> None:
        """Start the watching thread, unless it is running."""
        self.users += 1
        with self._lock:
            if self._is_running:
                return
            self._is_running = True
            self._last, self._used = time.perf_counter(), time.process_time()
        self._sample()
        threading.Thread(target=self._keep_watch, daemon=True).start()

    def remove_user(self) -> None:
        """Let the watching thread end, if this was the last user."""
        self.users -= 1

    def lost_since(self, moment: float) -> float:
        """The seconds since then, by `perf_counter`, in which the thread was kept from running."""
        lost = self._sample()
        with self._lock:
            earlier = (then for at, then in reversed(self._samples) if at <= moment)
            return lost - next(earlier, self._samples[0][1])

    def suspended(self) -> float:
        """The seconds for which this process has been suspended, while it was watched."""
        if time.perf_counter() - self._last > _LONGEST_GAP:
            self._sample()
        return self._suspended

    def _sample(self) -> float:
        waited = seconds_waited(f"/proc/self/task/{self._thread_id}")
        with self._lock:
            now, used = time.perf_counter(), time.process_time()
            # A call that holds the GIL stops the ticks too, but that shows as work or as waiting.
            worked = used - self._used
            newly_waited = waited + self._suspended - self._samples[-1][1] if self._samples else 0
            gap = now - self._last - worked - max(0, newly_waited)
            if gap > _LONGEST_GAP:
                self._suspended += gap
            self._last, self._used = now, used
            self._samples.append((now, self._suspended + waited))
            return self._suspended + waited

    def _keep_watch(self) -> None:
        while True:
            time.sleep(TICK_SECONDS)
            with self._lock:
                if not self.users:
                    self._is_running = False
                    return
            self._sample()
            if on_tick := self.on_tick:
                on_tick()


_per_thread = threading.local()
if hasattr(os, "register_at_fork"):  # a fork has no watching thread
    os.register_at_fork(after_in_child=lambda: vars(_per_thread).clear())


def stopwatch() -> Stopwatch:
    """This thread's."""
    try:
        found: Stopwatch = _per_thread.stopwatch
    except AttributeError:
        found = _per_thread.stopwatch = Stopwatch()
    return found
