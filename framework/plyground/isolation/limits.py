"""What a bot may use, and the patrol by which its supervisor keeps it to that, on Linux.

The count is the same with and without a sandbox. Memory is what all the bot's processes have in
use. A limit on what they reserve would stop Java, and any program with many threads, at the start.
"""

import contextlib
import os
import re
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

_LONGEST_WAIT, _SHORTEST_WAIT = 0.05, 0.005  # seconds
_FASTEST_GROWTH = 4 << 20  # kilobytes a second, so that the next look comes before the cap does
_SPARE_BYTES = 1 << 20
_RESTS_PER_WALK = 50  # measuring folders takes at most about a fiftieth of the time


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Sizes are in megabytes."""

    memory: int
    threads: int | None = None
    room: int = 0
    """How much each of `folders` may grow."""
    folders: Collection[str] = ()
    """Folders on a disk. A sandbox's own are made no larger than they may be."""


class Patrol:
    """Looks at the processes that `pids` gives, whenever a look is due."""

    def __init__(self, limits: Limits, pids: Callable[[], Collection[int]]) -> None:
        self._limits = limits
        self._pids = pids
        self._look_at = self._walk_at = time.monotonic() + _LONGEST_WAIT
        self._allowed = {folder: _size(folder) + (limits.room << 20) for folder in limits.folders}

    def cap_files(self) -> None:
        """In the child: make a file that outgrows its folder fail at once, as in a sandbox."""
        if self._allowed:
            import resource

            largest = max(self._allowed.values())
            with contextlib.suppress(ValueError):  # the user's own limit is lower
                resource.setrlimit(resource.RLIMIT_FSIZE, (largest, largest))

    def seconds_to_wait(self) -> float:
        """Until the next look is due."""
        return max(0.0, self._look_at - time.monotonic())

    def excess(self) -> str:
        """What the bot has too much of. Empty if nothing, or if no look is due."""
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
        self._look_at = time.monotonic() + wait
        return ""

    def _spare_kilobytes(self, statuses: dict[int, str]) -> int:
        cap = self._limits.memory << 10
        # The kernel keeps each process's peak, so one that came between two looks counts too.
        for status in statuses.values():
            peak = _total(status, "VmHWM") - _total(status, "RssFile")
            if peak > cap:
                return cap - peak
        sizes = {pid: _total(status, "RssAnon|RssShmem|VmSwap") for pid, status in statuses.items()}
        if sum(sizes.values()) <= cap:
            return cap - sum(sizes.values())
        # Forks share pages. Counting those once is slow, so it is done only to acquit.
        used = 0
        for pid, size in sizes.items():
            share = _total(_read(f"/proc/{pid}/smaps_rollup"), "Pss_Anon|Pss_Shmem|SwapPss")
            if not share:  # it has just ended, or it hides its pages
                share = min(size, _total(_read(f"/proc/{pid}/status"), "VmRSS|VmSwap"))
            used += share
        return cap - used

    def _has_written_too_much(self) -> bool:
        began = time.monotonic()
        if began < self._walk_at:
            return False
        over = any(_size(folder) > most + _SPARE_BYTES for folder, most in self._allowed.items())
        self._walk_at = began + _RESTS_PER_WALK * (time.monotonic() - began)
        return over


def _size(folder: str) -> int:
    """The bytes of all the files below a folder."""
    size, unseen = 0, [folder]
    while unseen:
        with contextlib.suppress(OSError), os.scandir(unseen.pop()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    unseen.append(entry.path)
                else:
                    size += entry.stat(follow_symlinks=False).st_size
    return size


def _read(path: str) -> str:
    try:
        return Path(path).read_text(errors="replace")
    except OSError:
        return ""


def _total(text: str, names: str) -> int:
    return sum(map(int, re.findall(rf"^(?:{names}):\s*(\d+)", text, re.MULTILINE)))
