"""A bot's environment variables: the user's own, or a clean set that is the same everywhere."""

import os
import site
import sys
from collections.abc import Iterable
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
