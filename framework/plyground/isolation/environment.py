"""A bot's environment: its variables, and what the runtimes of other languages need."""

import os
import re
import shutil
import site
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePath

_PYTHON = str(Path(sys.executable).parent)  # so that a command can say `python`
_GAMES = "/usr/games"  # where Debian puts engines, and often not on the PATH
_SYSTEM_FOLDERS = ("/usr/local/bin", "/usr/bin", "/bin", _GAMES)
_WINDOWS_NEEDS = ("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT")
_FOR_EVERY_BOT = {
    "PYTHONHASHSEED": "0",  # so that a bot that walks a set of moves replays its games
    "PYTHONIOENCODING": "utf-8:backslashreplace",
    "OPENBLAS_NUM_THREADS": "1",
}

_OUTSIDE_THE_HEAP = 48  # megabytes, for code and stacks
_HEAP_SHARE = 0.8  # of the rest, since a collector has tables of its own
_JAVA_NOTICE = re.compile(rb"Picked up JAVA_TOOL_OPTIONS: -Xmx\d+m[^\n]*\n")
_JAVA_PARTS = ("../lib", "../conf", "java", "javac", "jar")
_RUNTIME_PARTS = {
    "java": _JAVA_PARTS,
    "javac": _JAVA_PARTS,
    "node": ("../lib",),
    "go": ("../pkg", "../src", "../lib", "../go.env", "../VERSION"),
    "dotnet": ("host", "shared", "sdk", "sdk-manifests", "packs"),
}
"""What else each runtime needs, by paths from its program's folder."""


def inherited() -> dict[str, str]:
    """The user's own variables, without a service's token."""
    variables = {name: value for name, value in os.environ.items() if "PLYGROUND_TOKEN" not in name}
    folders = variables.get("PATH", os.defpath), _PYTHON, _GAMES
    return variables | _FOR_EVERY_BOT | {"PATH": os.pathsep.join(folders)}


def clean(temporary: PurePath, programs: Iterable[Path] = ()) -> dict[str, str]:
    """Variables with nothing of the user's. The folders of `programs` go last on the PATH."""
    folders = [*system_path(), *(str(program.parent) for program in programs)]
    variables = {
        "PATH": os.pathsep.join(dict.fromkeys(folders)),
        "HOME": str(temporary),
        "TMPDIR": str(temporary),
        "USER": "bot",
        "LANG": "C.UTF-8",
        "PYTHONUSERBASE": site.getuserbase(),  # where `pip install --user` puts packages
        # .NET would map its code through a huge file in memory, which a bot's limits forbid.
        "DOTNET_EnableWriteXorExecute": "0",
    }
    if sys.platform == "win32":
        variables |= {name: os.environ[name] for name in _WINDOWS_NEEDS if name in os.environ}
        variables["USERPROFILE"] = str(temporary)
    return variables | _FOR_EVERY_BOT


def system_path() -> list[str]:
    """Where a clean environment finds programs. On Linux, only folders that a sandbox shows."""
    folders = os.get_exec_path()
    if sys.platform == "linux":
        folders = [folder for folder in folders if folder.startswith("/usr/")]
    return [_PYTHON, *folders, *_SYSTEM_FOLDERS]


def program_files(argv: Sequence[str]) -> list[Path]:
    """Find what a sandbox must show for a command to run: its program, and then what that needs.

    The system's folders are always shown, so this is for a program in a place like ~/bin or /opt.
    """
    if not argv or Path(argv[0]).name != argv[0]:
        return []
    in_the_system = shutil.which(argv[0], path=os.pathsep.join(system_path()))
    found = in_the_system or shutil.which(argv[0])
    # A relative folder on the PATH would let a submission name a file in the referee's.
    if not found or not Path(found).is_absolute():
        return []
    runtime = _runtime_files(Path(found))
    if not in_the_system:
        return runtime or [Path(found)]
    if runtime and runtime[0].is_relative_to("/usr"):
        return []
    return runtime  # the system has only a link to it


def _runtime_files(program: Path) -> list[Path]:
    """Any program but a known runtime gets nothing, since what lies beside it may be private."""
    real = program.resolve()
    if real.name not in _RUNTIME_PARTS or real.parent.parent == Path.home():
        return []
    parts = [Path(os.path.normpath(real.parent / part)) for part in _RUNTIME_PARTS[real.name]]
    return [real, *filter(Path.exists, parts)]


def with_heap_limits(variables: Mapping[str, str], memory: int) -> dict[str, str]:
    """Add the variables that tell runtimes of a cap of `memory` megabytes. The user's own win.

    A runtime sizes its heap from the machine's memory, and so would let garbage pile up far past
    the cap before it collected it.
    """
    heap = int((memory - _OUTSIDE_THE_HEAP) * _HEAP_SHARE)
    result = {"GOMEMLIMIT": f"{heap}MiB", "DOTNET_GCHeapHardLimit": f"{heap << 20:#x}", **variables}
    options = {"JAVA_TOOL_OPTIONS": f"-Xmx{heap}m", "NODE_OPTIONS": f"--max-old-space-size={heap}"}
    for name, option in options.items():
        result[name] = f"{option} {variables.get(name, '')}".strip()  # the last option counts
    return result


def without_notices(printed: bytes) -> bytes:
    """Remove the line in which Java repeats its cap, which is no part of a bot's log."""
    return _JAVA_NOTICE.sub(b"", printed)
