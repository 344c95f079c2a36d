"""What a bot may use, and how its supervisor checks that, on Linux.

The count is the same with and without a sandbox. Memory is what all the bot's processes have in
use. A limit on what they reserve would stop Java, and any program with many threads, at the start.
"""

import contextlib
import json
import os
import re
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

_LONGEST_WAIT = 0.05  # seconds between checks
_SHORTEST_WAIT = 0.005
_FASTEST_GROWTH = 4 << 20  # kilobytes a second, so that the next check comes before the cap does
_SPARE_BYTES = 1 << 20
_MEASURING_SHARE = 0.02  # of the time, at most, that is spent in measuring folders


@dataclass(frozen=True, kw_only=True)
class ResourceLimits:
    """What all of a bot's processes may use together. Sizes are in megabytes."""

    memory: int
    threads: int | None = None
    room: int = 0
    """How much each of `folders` may grow."""
    folders: Collection[str] = ()
    """The folders to measure. A sandbox has none, as its own cannot hold more than `room`."""


class Monitor:
    """Checks the processes that `pids` gives against their limits, when a check is due."""

    def __init__(self, limits_json: str, pids: Callable[[], Collection[int]]) -> None:
        self._limits = limits = ResourceLimits(**json.loads(limits_json))
        self._pids = pids
        self._check_at = self._measure_at = time.monotonic() + _LONGEST_WAIT
        self._max_bytes = {folder: _size(folder) + (limits.room << 20) for folder in limits.folders}

    def cap_file_size(self) -> None:
        """In the child: make a file that outgrows its folder fail at once, as in a sandbox."""
        if self._max_bytes:
            import resource

            largest = max(self._max_bytes.values())
            with contextlib.suppress(ValueError):  # the user's own limit is lower
                resource.setrlimit(resource.RLIMIT_FSIZE, (largest, largest))

    def seconds_to_wait(self) -> float:
        """The time until the next check is due."""
        return max(0.0, self._check_at - time.monotonic())

    def excess(self) -> str:
        """Say which limit the bot has passed. Return "" if none, or if no check is due."""
        if self.seconds_to_wait():
            return ""
        limits = self._limits
        statuses = {pid: _read(f"/proc/{pid}/status") for pid in self._pids()}
        threads = sum(_total(status, "Threads") for status in statuses.values())
        if limits.threads and threads > limits.threads:
            return f"had over {limits.threads} threads and processes"
        spare = self._spare_kilobytes(statuses)
        if spare < 0:
            return f"ran out of memory: the limit allows {limits.memory:,} MB"
        if self._has_written_too_much():
            return f"ran out of space: it may write {limits.room:,} MB"
        wait = min(_LONGEST_WAIT, max(_SHORTEST_WAIT, spare / _FASTEST_GROWTH))
        self._check_at = time.monotonic() + wait
        return ""

    def _spare_kilobytes(self, statuses: dict[int, str]) -> int:
        cap = self._limits.memory << 10
        # The kernel keeps each process's peak, so one that came between two checks counts too.
        for status in statuses.values():
            peak = _total(status, "VmHWM") - _total(status, "RssFile")
            if peak > cap:
                return cap - peak
        sizes = {pid: _total(status, "RssAnon|RssShmem|VmSwap") for pid, status in statuses.items()}
        if sum(sizes.values()) <= cap:
            return cap - sum(sizes.values())
        # Forks share pages. Counting those only once is slow, so it is left until now.
        used = 0
        for pid, size in sizes.items():
            share = _total(_read(f"/proc/{pid}/smaps_rollup"), "Pss_Anon|Pss_Shmem|SwapPss")
            if not share:  # it has just ended, or it hides its pages
                share = min(size, _total(_read(f"/proc/{pid}/status"), "VmRSS|VmSwap"))
            used += share
        return cap - used

    def _has_written_too_much(self) -> bool:
        began = time.monotonic()
        if began < self._measure_at:
            return False
        is_over = any(_size(each) > most + _SPARE_BYTES for each, most in self._max_bytes.items())
        self._measure_at = began + (time.monotonic() - began) / _MEASURING_SHARE
        return is_over


def _size(folder: str) -> int:
    """The bytes of all the files below a folder."""
    size = 0
    unseen = [folder]
    while unseen:
        with contextlib.suppress(OSError), os.scandir(unseen.pop()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    unseen.append(entry.path)
                else:
                    size += entry.stat(follow_symlinks=False).st_size
    return size


def _read(path: str) -> str:
    """A process that has just ended has no files."""
    try:
        return Path(path).read_text(errors="replace")
    except OSError:
        return ""


def _total(text: str, names: str) -> int:
    """Add up lines such as `VmSwap: 12 kB`, of those names that match the pattern `names`."""
    return sum(map(int, re.findall(rf"^(?:{names}):\s*(\d+)", text, re.MULTILINE)))
