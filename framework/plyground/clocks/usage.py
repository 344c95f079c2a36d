"""How long processes have run, and waited for a processor, as Linux's /proc tells it."""

import contextlib
import os
import time
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

# Places in a `stat` file, counted from the field after the name. See proc_pid_stat(5).
_TIMES = slice(11, 15)  # in user code and in the kernel; its own, and its ended children's
_NICE, _POLICY = 16, 38


class Usage(NamedTuple):
    """Of a family of processes, at one moment. Times are in seconds."""

    at: float
    processes: Collection[int]
    used: float
    """By them all together."""
    waited: dict[str, float]
    """By thread: how long it has been ready to run, with no processor free."""

    def taken_since(self, earlier: "Usage") -> float:
        """How much of the time since then other programs took from this family.

        A family that crowds itself gains nothing, as it is charged at least the processor time
        that it used. A process can end without that being added up, so new ones share the blame.
        """
        waits = (total - earlier.waited.get(thread, 0) for thread, total in self.waited.items())
        newcomers = sum(pid not in earlier.processes for pid in self.processes)
        longest_wait = max(waits, default=0.0) / (1 + newcomers)
        unused = (self.at - earlier.at) - max(0.0, self.used - earlier.used)
        return max(0.0, min(longest_wait, unused))


def usage_of(processes: Collection[int]) -> Usage:
    """A reading of these processes. Where there is no /proc, they seem never to wait."""
    used, waited = 0.0, {}
    for pid in processes:
        with contextlib.suppress(OSError):  # it has just ended
            used += sum(map(int, _stat(f"/proc/{pid}")[_TIMES])) / os.sysconf("SC_CLK_TCK")
            for thread in Path(f"/proc/{pid}/task").iterdir():
                if not _gives_way(_stat(str(thread))):
                    waited[thread.name] = seconds_waited(str(thread))
    return Usage(time.monotonic(), processes, used, waited)


def seconds_waited(thread: str) -> float:
    """For a thread's folder in /proc; 0 if the system does not say."""
    try:
        return int(Path(thread, "schedstat").read_bytes().split()[1]) / 1e9
    except (OSError, IndexError):
        return 0.0


def _stat(folder: str) -> list[bytes]:
    return Path(folder, "stat").read_bytes().rpartition(b")")[2].split()


def _gives_way(stat: list[bytes]) -> bool:
    """Whether a thread has lowered its own priority, and so waits by choice."""
    ours = _stat("/proc/thread-self")
    return (
        len(stat) <= _POLICY
        or int(stat[_NICE]) > int(ours[_NICE])
        or stat[_POLICY] != ours[_POLICY]
    )
