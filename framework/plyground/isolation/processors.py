"""How much of the machine this process may use."""

import math
import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath


def cores() -> int:
    """How many processors this process can keep busy. A container's quota counts, rounded down."""
    if hasattr(os, "sched_getaffinity"):
        allowed = len(os.sched_getaffinity(0))
    else:
        allowed = os.cpu_count() or 1
    return max(1, int(min(allowed, quota())))


def quota(process: Path = Path("/proc/self")) -> float:
    """How many processors' worth of time Linux's control groups allow a process, or infinity."""
    try:
        return min(map(_quota_of, _groups_of(process)), default=math.inf)
    except (OSError, ValueError):
        return math.inf


def _groups_of(process: Path) -> Iterator[Path]:
    """The folders of its control groups, and of those above them, whose limits bind it too."""
    groups = {}  # by the type of file system that shows them
    for line in _lines(process / "cgroup"):
        _, controllers, path = line.split(":", 2)
        if not controllers:
            groups["cgroup2"] = PurePosixPath(path)
        elif "cpu" in controllers.split(","):
            groups["cgroup"] = PurePosixPath(path)

    for line in _lines(process / "mountinfo"):
        mount, _, file_system = line.partition(" - ")
        group = groups.get(file_system.partition(" ")[0])
        if group is None:
            continue
        # A container may have only a part of the hierarchy, from `root` down.
        root, mount_point = map(_unescaped, mount.split(" ")[3:5])
        below = group.relative_to(root) if group.is_relative_to(root) else PurePosixPath()
        for each in (below, *below.parents):
            yield Path(mount_point, each)


def _quota_of(group: Path) -> float:
    """A group may run for so many microseconds in each period."""
    if (group / "cpu.max").exists():
        allowed, period = (group / "cpu.max").read_text().split()
    elif (group / "cpu.cfs_quota_us").exists():  # version 1
        allowed = (group / "cpu.cfs_quota_us").read_text().strip()
        period = (group / "cpu.cfs_period_us").read_text()
    else:
        return math.inf
    if allowed in ("max", "-1"):
        return math.inf
    return int(allowed) / int(period)


def _lines(file: Path) -> list[str]:
    return os.fsdecode(file.read_bytes()).splitlines()


def _unescaped(path: str) -> str:
    """The kernel writes a space in a mount's path as `\\040`."""
    return re.sub(r"\\([0-7]{3})", lambda octal: chr(int(octal[1], 8)), path)
