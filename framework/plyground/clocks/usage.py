"""How long processes have run, and waited for a processor, as Linux's /proc tells it."""

import contextlib
import os
import time
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

# Places among the `stat_fields`. See proc_pid_stat(5).
_TIMES = slice(11, 15)  # in user code and in the kernel; its own, and its ended children's
_NICE = 16
_POLICY = 38


class Usage(NamedTuple):
    """A reading of a child and all its descendants. Times are in seconds."""

    read_at: float
    processes: Collection[int]
    used: float
    """The processor time that they have used, all together."""
    waited: dict[str, float]
    """For each thread, how long it has been ready to run with no processor free."""

    def taken_since(self, earlier: "Usage") -> float:
        """How much of the time since an earlier reading other programs took from these processes.

        They gain nothing by crowding each other, as they are charged at least the processor time
        that they used. A process can end without that being added up, so the wait is divided among
        any new ones.
        """
        waits = [total - earlier.waited.get(thread, 0) for thread, total in self.waited.items()]
        new_processes = sum(pid not in earlier.processes for pid in self.processes)
        longest_wait = max(waits, default=0.0) / (1 + new_processes)
        unused = (self.read_at - earlier.read_at) - max(0.0, self.used - earlier.used)
        return max(0.0, min(longest_wait, unused))


def usage_of(processes: Collection[int]) -> Usage:
    """Take a reading of these processes. Where there is no /proc, they seem never to wait."""
    used = 0.0
    waited = {}
    for pid in processes:
        folder = Path(f"/proc/{pid}")
        with contextlib.suppress(OSError):  # it has just ended
            used += sum(map(int, stat_fields(folder)[_TIMES])) / os.sysconf("SC_CLK_TCK")
            for thread in (folder / "task").iterdir():
                if not _has_lowered_its_priority(thread):
                    waited[thread.name] = seconds_waited(thread)
    return Usage(time.monotonic(), processes, used, waited)


def seconds_waited(thread: Path) -> float:
    """How long the thread with this folder has waited for a processor, or 0 if that is unknown."""
    try:
        nanoseconds = int((thread / "schedstat").read_bytes().split()[1])
    except (OSError, IndexError):
        return 0.0
    return nanoseconds / 1e9


def stat_fields(folder: Path) -> list[bytes]:
    """The fields of a process's or a thread's `stat` file, from the one after its name."""
    return (folder / "stat").read_bytes().rpartition(b")")[2].split()


def _has_lowered_its_priority(thread: Path) -> bool:
    """Such a thread waits by its own choice."""
    theirs = stat_fields(thread)
    ours = stat_fields(Path("/proc/thread-self"))
    if len(theirs) <= _POLICY:
        return True
    return int(theirs[_NICE]) > int(ours[_NICE]) or theirs[_POLICY] != ours[_POLICY]
