"""The sandbox, from inside: what the supervisor does there, as the process with id 1.

No process in the sandbox can signal that one, and a signal that it sends to -1 reaches them all.
"""

import ctypes
import errno
import json
import marshal
import os
import struct
from pathlib import Path

from plyground.isolation.folders import read_folder, write_folder

_PR_SET_DUMPABLE, _PR_SET_SECCOMP, _SECCOMP_FILTER = 4, 22, 2
_CLONE_NEWNS = 0x20000
_MS_NOSUID, _MS_NODEV, _MS_BIND, _MS_REC = 2, 4, 0x1000, 0x4000
_CAPABILITY_VERSION_3 = 0x20080522
_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}  # a column below, and an id
_REFUSED_CALLS = {
    # Ways to run while paused.
    "timer_create": (222, 107),
    "io_uring_setup": (425, 425),
    # Ways to hold memory that belongs to no process, and so is not counted.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "msgget": (68, 186),
    "mount": (165, 40),
    "fsopen": (430, 430),
    # The caller's keyring.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
}
# A way to move to another game's processor. It does nothing, as .NET cannot start if it fails.
_SCHED_SETAFFINITY = (203, 122)
_FCNTL, _F_SETSIG = (72, 25), 10  # by which an event could wake a paused process


class Confinement:
    """`orders` are those of `Sandbox.orders`."""

    def __init__(self, orders: str) -> None:
        given = json.loads(orders)
        self._folder = Path(given["folder"])
        self._working_folder = given["working_folder"]
        self._returns_files = given["returns_files"]
        _call("prctl", _PR_SET_DUMPABLE, 0, 0, 0, 0)  # nothing may read this process
        if given["to_mount"]:
            _mount_folders(given["to_mount"])
        self._parcel = os.fdopen(given["parcel"], "r+b")
        write_folder(marshal.load(self._parcel), self._folder)

    def enter(self) -> None:
        """In the child, before any of the user's code."""
        self._parcel.close()
        os.chdir(self._working_folder)
        _call("prctl", _PR_SET_DUMPABLE, 1, 0, 0, 0)
        if rules := _filter():
            steps = ctypes.create_string_buffer(rules)
            program = struct.pack("HP", len(rules) // 8, ctypes.addressof(steps))
            _call("prctl", _PR_SET_SECCOMP, _SECCOMP_FILTER, program, 0, 0)

    def pids(self) -> list[int]:
        """Every process here but the supervisor."""
        return [int(name) for name in os.listdir("/proc") if name.isdigit() and name != "1"]  # noqa: PTH208

    def leave(self) -> None:
        """Once every other process has gone: hand the folder back, if that was asked for."""
        if self._returns_files:
            self._parcel.seek(0)
            marshal.dump(dict(read_folder(self._folder)), self._parcel)
            self._parcel.flush()


def _mount_folders(sizes: dict[str, int]) -> None:
    """Mount folders that hold so many bytes, and then give up the right to mount for good."""
    _call("unshare", _CLONE_NEWNS)  # bubblewrap's own mounts stay locked as they are
    for folder, size in sizes.items():
        os.chdir(folder)  # which stays the old one, where a plugin in /tmp may be shown
        _mount("tmpfs", Path(folder), _MS_NOSUID | _MS_NODEV, f"mode=0755,size={size}")
        for shown in Path().iterdir():
            if shown.is_dir():
                (folder / shown).mkdir()
            else:
                (folder / shown).touch()
            _mount(str(shown), folder / shown, _MS_BIND | _MS_REC)
    os.chdir("/")
    this_process, no_capabilities = struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24)
    _call("capset", this_process, no_capabilities)


def _mount(source: str, target: Path, flags: int, options: str = "") -> None:
    paths = os.fsencode(source), os.fsencode(target)
    _call("mount", *paths, b"tmpfs", ctypes.c_ulong(flags), options.encode())


def _call(function: str, *arguments: object) -> None:
    """A system call that Python has no function for."""
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments):
        number = ctypes.get_errno()
        raise OSError(number, f"{function} failed: {os.strerror(number)}")


def _filter() -> bytes:
    """A seccomp program. Refused calls fail as if the kernel lacked them, as libraries expect."""
    if os.uname().machine not in _MACHINES:
        return b""
    column, architecture = _MACHINES[os.uname().machine]
    load, if_equal, if_at_least, answer = 0x20, 0x15, 0x35, 0x06
    allow, refuse = (answer, 0, 0, 0x7FFF0000), (answer, 0, 0, 0x50000 | errno.ENOSYS)
    ignore = (answer, 0, 0, 0x50000)  # the error number 0, which is success
    # Each step is an operation, how many steps to skip if true and if false, and a number.
    steps = [(load, 0, 0, 4), (if_equal, 1, 0, architecture), refuse]
    steps += [(load, 0, 0, 0), (if_at_least, 0, 1, 1 << 30), refuse]  # x32 has its own numbers
    for numbers in _REFUSED_CALLS.values():
        steps += [(if_equal, 0, 1, numbers[column]), refuse]
    steps += [(if_equal, 0, 1, _SCHED_SETAFFINITY[column]), ignore]
    steps += [
        (if_equal, 0, 3, _FCNTL[column]),
        (load, 0, 0, 24),
        (if_equal, 0, 1, _F_SETSIG),
        refuse,
    ]
    return b"".join(struct.pack("HBBI", *step) for step in (*steps, allow))
