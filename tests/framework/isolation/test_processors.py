"""The files are laid out as the kernel's cgroup-v2.rst, sched-bwc.rst and proc.rst describe."""

import math
import os

import pytest

from plyground.isolation import processors
from tests.support import write


def quota(tmp_path, group, file_system, files, root="/"):
    mount = tmp_path / "c group"
    escaped = str(mount).replace(" ", "\\040")
    write("proc/cgroup", f"9:name=systemd:/elsewhere\n{group}\n")
    write(
        "proc/mountinfo",
        f"1 0 8:1 / / rw - ext4 /dev/sda rw\n2 1 0:3 {root} {escaped} rw x:9 - {file_system}\n",
    )
    for name, text in files.items():
        write(mount / name, f"{text}\n")
    return processors.quota(tmp_path.cwd() / "proc")


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, math.inf),
        ({"a/b/cpu.max": "max 100000"}, math.inf),
        ({"a/b/cpu.max": "50000 100000"}, 0.5),
        ({"a/b/cpu.max": "max 100000", "a/cpu.max": "300000 100000"}, 3),
        ({"a/b/cpu.max": "400000 100000", "cpu.max": "20000 10000", "c/cpu.max": "1 9"}, 2),
    ],
)
def test_the_tightest_quota_on_the_way_up_counts(tmp_path, files, expected):
    assert quota(tmp_path, "0::/a/b", "cgroup2 cgroup2 rw", files) == expected


@pytest.mark.parametrize(("allowed", "expected"), [(-1, math.inf), (150000, 1.5)])
def test_a_container_under_version_1_sees_only_its_own_group(tmp_path, allowed, expected):
    files = {"cpu.cfs_quota_us": allowed, "cpu.cfs_period_us": 100000}
    group, file_system = "4:cpu,cpuacct:/docker/f00", "cgroup cgroup rw,cpu,cpuacct"
    assert quota(tmp_path, group, file_system, files, root="/docker/f00") == expected


def test_a_system_with_no_control_groups_has_no_quota(tmp_path):
    assert processors.quota(tmp_path) == math.inf


@pytest.mark.parametrize(("allowed", "cores"), [(0.5, 1), (2.5, 2), (100, 64), (math.inf, 64)])
def test_workers_follow_the_quota_on_a_large_host(monkeypatch, allowed, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    monkeypatch.setattr(processors, "quota", lambda: allowed)
    assert processors.cores() == cores
