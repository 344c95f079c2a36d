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

# These numbers are from Linux's headers.
_PR_SET_DUMPABLE = 4
_PR_SET_SECCOMP = 22
_SECCOMP_MODE_FILTER = 2
_CLONE_NEWNS = 0x20000
_MS_NOSUID = 2
_MS_NODEV = 4
_MS_BIND = 0x1000
_MS_REC = 0x4000
_F_SETSIG = 10
_CAPABILITY_VERSION_3 = 0x20080522
_AUDIT_ARCH = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
_X32_SYSCALL_BIT = 1 << 30

# Each system call has two numbers: on x86-64, and on ARM64.
_FCNTL = (72, 25)
_SCHED_SETAFFINITY = (203, 122)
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


class Confinement:
    """Fills the sandbox's folder, and confines the child. `settings` are `Sandbox.settings`."""

    def __init__(self, settings: str) -> None:
        given = json.loads(settings)
        self._folder = Path(given["folder"])
        self._working_folder = given["working_folder"] or self._folder
        self._returns_files = given["returns_files"]
        _call("prctl", _PR_SET_DUMPABLE, 0, 0, 0, 0)  # nothing may read this process
        if given["to_mount"]:
            _mount_folders(given["to_mount"])
        self._transfer_file = os.fdopen(given["transfer_file"], "r+b")
        write_folder(marshal.load(self._transfer_file), self._folder)

    def enter(self) -> None:
        """Confine this process, which is the child, before any of the user's code runs."""
        self._transfer_file.close()
        os.chdir(self._working_folder)
        _call("prctl", _PR_SET_DUMPABLE, 1, 0, 0, 0)
        if program := _seccomp_filter():
            buffer = ctypes.create_string_buffer(program)
            sock_fprog = struct.pack("HP", len(program) // 8, ctypes.addressof(buffer))
            _call("prctl", _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, sock_fprog, 0, 0)

    def pids(self) -> list[int]:
        """Every process here but the supervisor."""
        return [int(name) for name in os.listdir("/proc") if name.isdigit() and name != "1"]  # noqa: PTH208

    def return_files(self) -> None:
        """Once every other process has gone: hand the folder back, if that was asked for."""
        if self._returns_files:
            self._transfer_file.seek(0)
            marshal.dump(dict(read_folder(self._folder)), self._transfer_file)
            self._transfer_file.flush()


def _mount_folders(sizes: dict[str, int]) -> None:
    """Mount folders that hold so many bytes, and then give up the right to mount for good."""
    _call("unshare", _CLONE_NEWNS)  # bubblewrap's own mounts stay locked as they are
    for folder, size in sizes.items():
        # The working folder stays the one underneath, whose contents are then shown again on top.
        # That is how a plugin that lies in /tmp stays visible.
        os.chdir(folder)
        _mount("tmpfs", Path(folder), _MS_NOSUID | _MS_NODEV, f"mode=0755,size={size}")
        for shown in Path().iterdir():
            if shown.is_dir():
                (folder / shown).mkdir()
            else:
                (folder / shown).touch()
            _mount(str(shown), folder / shown, _MS_BIND | _MS_REC)
    os.chdir("/")
    this_process = struct.pack("Ii", _CAPABILITY_VERSION_3, 0)
    no_capabilities = bytes(24)
    _call("capset", this_process, no_capabilities)


def _mount(source: str, target: Path, flags: int, options: str = "") -> None:
    paths = os.fsencode(source), os.fsencode(target)
    _call("mount", *paths, b"tmpfs", ctypes.c_ulong(flags), options.encode())


def _call(function: str, *arguments: object) -> None:
    """Make a system call that Python has no function for."""
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments):
        number = ctypes.get_errno()
        raise OSError(number, f"{function} failed: {os.strerror(number)}")


def _seccomp_filter() -> bytes:
    """A program for the kernel to run at each system call. It is empty on an unknown processor.

    Refused calls fail as if the kernel lacked them, which is a failure that libraries expect.
    """
    machine = os.uname().machine
    if machine not in _AUDIT_ARCH:
        return b""
    column = list(_AUDIT_ARCH).index(machine)
    load, if_equal, if_at_least, answer = 0x20, 0x15, 0x35, 0x06  # the operations of BPF
    load_call = _instruction(load, 0)  # from a `struct seccomp_data`
    load_architecture = _instruction(load, 4)
    load_second_argument = _instruction(load, 24)
    allow = _instruction(answer, 0x7FFF0000)
    refuse = _instruction(answer, 0x50000 | errno.ENOSYS)
    ignore = _instruction(answer, 0x50000)  # the error number 0, which is success

    # Other architectures that this processor can run have other numbers for their calls.
    program = load_architecture + _instruction(if_equal, _AUDIT_ARCH[machine], skip=1) + refuse
    program += load_call + _instruction(if_at_least, _X32_SYSCALL_BIT, else_skip=1) + refuse
    for numbers in _REFUSED_CALLS.values():
        program += _instruction(if_equal, numbers[column], else_skip=1) + refuse
    # This would move it to another game's processor. But .NET cannot start if the call fails.
    program += _instruction(if_equal, _SCHED_SETAFFINITY[column], else_skip=1) + ignore
    # By fcntl(F_SETSIG), an event could wake a paused process.
    program += _instruction(if_equal, _FCNTL[column], else_skip=3)
    program += load_second_argument + _instruction(if_equal, _F_SETSIG, else_skip=1) + refuse
    return program + allow


def _instruction(operation: int, number: int, *, skip: int = 0, else_skip: int = 0) -> bytes:
    """A test skips so many of the next instructions if it is true, and so many if it is not."""
    return struct.pack("HBBI", operation, skip, else_skip, number)
