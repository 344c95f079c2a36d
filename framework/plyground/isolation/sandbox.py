"""The sandbox, from outside: what bubblewrap lets a child see. `confine.py` has the inside."""

import marshal
import os
import re
import shutil
import site
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

from plyground.errors import MachineError
from plyground.frontend import again_with, setting
from plyground.isolation.folders import Files
from plyground.isolation.obstacles import remedy

FOLDER = PurePosixPath("/bot")
TMP_FOLDER = PurePosixPath("/tmp")
PACKAGES = PurePosixPath("/packages")

_PAGE_BYTES = 4096  # the least that a file takes
_TRIAL_SECONDS = 60
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SYSTEM_SETTINGS = ("ld.so.*", "alternatives", "localtime", "java*", "mono", "perl", "R", "ruby*")
_SYSTEM_FOLDER = re.compile(r"(/(usr|local|s?bin|games|include|lib|lib64|libexec|share))+")
_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--as-pid-1", "--new-session", "--cap-drop", "ALL"),
    *("--uid", "1000", "--gid", "1000", "--hostname", "sandbox"),
    *("--proc", "/proc", "--dev", "/dev"),
)


@dataclass(frozen=True)
class Bubblewrap:
    """The program that makes sandboxes, and whether it has `--size`, which came with version 0.7.

    Without that, the supervisor mounts the same folders of the same sizes itself. It cannot do so
    everywhere, since Ubuntu's own AppArmor profile for later versions denies it the right to.
    """

    program: str
    has_size: bool

    def command(
        self,
        sizes: Mapping[str, int],
        visible: Iterable[Path] = (),
        hidden: Iterable[Path] = (),
        packages: Iterable[tuple[str, Path]] = (),
    ) -> list[str]:
        """The words before a program's. `sizes` are the bytes of the folders it may write to."""
        words = [self.program, *_ISOLATION]
        for folder, size in sizes.items():
            if self.has_size:
                words += ["--size", str(size)]
            words += ["--tmpfs", folder]
        for name, package in packages:
            words += ["--symlink", str(package), str(PACKAGES / name)]
        words += _mounts(visible, hidden)
        read_only = ["/dev", "/"]
        if not self.has_size:
            words += ["--cap-add", "CAP_SYS_ADMIN"]
            read_only += sizes  # these have no limit, and the supervisor mounts over them
        for folder in read_only:
            words += ["--remount-ro", folder]
        return [*words, "--chdir", "/", "--"]


class Sandbox:
    """One child's sandbox. It gets a copy of `files`, and can read `visible` but not `hidden`.

    It may write `room` megabytes to each of its folders, and finds `packages` in `PACKAGES`.
    With `returns_files`, `files_afterwards` gives its folder as the child left it.
    """

    def __init__(
        self,
        files: Files,
        *,
        room: int,
        visible: Iterable[Path] = (),
        hidden: Iterable[Path] = (),
        packages: Iterable[tuple[str, Path]] = (),
        returns_files: bool = False,
    ) -> None:
        bubblewrap = require()
        copied = sum(len(content) + _PAGE_BYTES for _, content in files.values())
        sizes = {
            str(FOLDER): copied + (room << 20),
            str(TMP_FOLDER): room << 20,
            "/dev/shm": room << 20,
        }
        self.command = bubblewrap.command(sizes, visible, hidden, packages)
        """The words that go before the supervisor's command."""
        # Files go in and out through this. It has no name, so nothing is left to clear up.
        self.transfer_file = tempfile.TemporaryFile()  # noqa: SIM115
        marshal.dump(dict(files), self.transfer_file)
        self.transfer_file.seek(0)
        self.settings = {
            "transfer_file": self.transfer_file.fileno(),
            "folder": str(FOLDER),
            "to_mount": {} if bubblewrap.has_size else sizes,
            "returns_files": returns_files,
        }
        """What the supervisor is told, for its `Confinement`."""

    def files_afterwards(self) -> Files:
        """What the supervisor, which the child cannot touch, found in the folder."""
        self.transfer_file.seek(0)
        files: Files = marshal.load(self.transfer_file)
        return files


def require() -> Bubblewrap:
    """Raise `MachineError`, saying how to get a sandbox, unless one starts here."""
    if sys.platform != "linux":
        raise _refusal("it works on Linux alone", "On Windows, WSL 2 is a Linux that has it.")
    program = shutil.which("bwrap")
    if not program:
        raise _refusal("bwrap is not installed", "To get it:\n  sudo apt install bubblewrap")
    return _working_bubblewrap(program)


@cache
def _working_bubblewrap(program: str) -> Bubblewrap:
    bubblewrap = Bubblewrap(program, has_size=True)
    complaint = _complaint(bubblewrap)
    if "--size" in complaint:
        bubblewrap = Bubblewrap(program, has_size=False)
        complaint = _complaint(bubblewrap)
    if complaint:
        raise _refusal(complaint.partition("\n")[0], remedy(complaint, program))
    return bubblewrap


def _complaint(bubblewrap: Bubblewrap) -> str:
    """Say why Python does not start in a sandbox, or return "" if it does."""
    sandbox = bubblewrap.command({str(TMP_FOLDER): _PAGE_BYTES})
    command = [*sandbox, sys.executable, "-I", "-S", "-c", ""]
    try:
        done = subprocess.run(
            command, capture_output=True, env={}, timeout=_TRIAL_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        return f"bwrap did not end in {_TRIAL_SECONDS} s"
    except OSError as error:
        return f"cannot run bwrap: {error.strerror}"
    if done.returncode == 0:
        return ""
    return done.stderr.decode(errors="replace").strip() or f"bwrap ended with {done.returncode}"


def _refusal(why: str, way_out: str) -> MachineError:
    flag = setting("no_sandbox")
    command = again_with("no_sandbox")
    without = f"Or, if you trust the bots with your files and your network, use {flag}"
    if command != flag:
        without += f":\n  {command}"
    return MachineError(
        f"these bots run only in a sandbox, which cannot start ({why})\n{way_out}\n{without}"
    )


def _mounts(visible: Iterable[Path], hidden: Iterable[Path]) -> list[str]:
    """The words that show the system, Python and `visible`, read only, and cover `hidden`."""
    shown = {*_system_paths(), *_python_paths(), *(path.absolute() for path in visible)}
    covered = {path.resolve() for path in hidden if path.exists()}
    covered = {path for path in covered - shown if _needs_cover(path, shown)}
    words = []
    # Outermost first, so that an environment inside a covered folder shows through.
    for path in sorted(shown | covered, key=lambda path: path.parts):
        if path in shown:
            words += ["--ro-bind-try", str(path), str(path)]
        elif path.is_dir():
            words += ["--tmpfs", str(path)]
        else:
            words += ["--ro-bind", os.devnull, str(path)]
    for path in filter(Path.is_dir, covered):
        words += ["--remount-ro", str(path)]
    return words


@cache
def _system_paths() -> list[Path]:
    settings = (path for pattern in _SYSTEM_SETTINGS for path in Path("/etc").glob(pattern))
    return [*filter(Path.exists, map(Path, _SYSTEM)), *settings]


@cache
def _python_paths() -> list[Path]:
    """The interpreter and its packages, but not the rest of a folder that holds an environment."""
    prefixes = {sys.prefix, sys.base_prefix, sys.base_exec_prefix, *_linked_prefixes()}
    paths = [
        Path(prefix, part) for prefix in prefixes for part in ("bin", "lib", "lib64", "pyvenv.cfg")
    ]
    paths += map(Path, [*site.getsitepackages(), site.getusersitepackages()])
    paths.append(Path(__file__).parent.parent)  # the framework
    return [path for path in paths if path.exists()]


def _linked_prefixes() -> Iterator[str]:
    """An environment's `python` is a chain of links, each of which must be there."""
    path = Path(sys.executable)
    while path.is_symlink():
        path = Path(os.path.normpath(path.parent / path.readlink()))
        yield str(path.parent.parent)


def _needs_cover(path: Path, shown: set[Path]) -> bool:
    """Whether it lies in a folder that is shown, and is not itself one that programs need."""
    return not shown.isdisjoint(path.parents) and not _SYSTEM_FOLDER.fullmatch(str(path))
