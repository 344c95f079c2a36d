"""Where stores are kept, and keeping them for their owner alone."""

import os
import stat
from contextlib import suppress
from pathlib import Path

_OUR_NAMES = ("scores.db", "tournaments", "web.key", "written.db", "plugin-index", "models")


def data_folder() -> Path:
    """Return the folder where this user's games are kept."""
    if home := os.environ.get("PLYGROUND_HOME"):
        return Path(home).expanduser()
    from platformdirs import user_data_path  # not at the top, as a bot's child needs none

    return user_data_path("plyground", appauthor=False)


def scores_file() -> Path:
    """Return the store of this user's own games, from the terminal and the browser."""
    return data_folder() / "scores.db"


def models_folder() -> Path:
    """Return the folder of the models that this user has trained."""
    return data_folder() / "models"


def plugin_index_folder() -> Path:
    """Return the cache of what each installed plugin offers. Deleting it loses nothing."""
    if os.environ.get("PLYGROUND_HOME"):
        return data_folder() / "plugin-index"
    from platformdirs import user_cache_path

    return user_cache_path("plyground", appauthor=False) / "plugin-index"


def create_private(path: Path) -> None:
    """Make an empty file that its owner alone can use, with its folder, unless there is one."""
    make_folder(path.parent)
    # An existing file is not opened: to close it would free this process's locks on it.
    with suppress(FileExistsError):
        os.close(os.open(path.resolve(), os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        _set_mode(path, 0o600)


def keep_private(path: Path) -> None:
    """Take away whatever others may do with a file or folder."""
    mode = stat.S_IMODE(path.stat().st_mode)
    if mode & 0o077:
        _set_mode(path, mode & 0o700)


def make_folder(folder: Path) -> None:
    """Make a folder. If it is in the data folder, make both private."""
    home = data_folder().absolute()
    if not folder.absolute().is_relative_to(home):
        folder.mkdir(parents=True, exist_ok=True)
        return
    home.parent.mkdir(parents=True, exist_ok=True)
    for each in (home, folder):
        if not each.exists():
            each.mkdir(mode=0o700, parents=True, exist_ok=True)
            _set_mode(each, 0o700)
    # PLYGROUND_HOME may name a folder that has other uses, and other users.
    holds_only_ours = all(each.name.startswith(_OUR_NAMES) for each in home.iterdir())
    if holds_only_ours or "PLYGROUND_HOME" not in os.environ:
        keep_private(home)


def _set_mode(path: Path, mode: int) -> None:
    with suppress(OSError):  # it is somebody else's, or on a disk that has no permissions
        path.chmod(mode)
