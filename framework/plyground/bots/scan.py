"""Telling which files belong to a bot, without running it."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from plyground.bots.outline import outline_of
from plyground.storage.migrations import APPLICATION_ID

MANIFEST = "bot.toml"
_IGNORED_FOLDERS = ("__MACOSX", "__pycache__", "node_modules", "venv")
_IGNORED_ENDINGS = ("~", ".bak", ".log", ".orig", ".pyc", ".swp", ".tmp")


def is_ignored(path: Path) -> bool:
    """Whether an editor, an archiver, Python or a bot's logging left this behind."""
    name = path.name
    return (
        name.startswith((".", "#", "~"))
        or name.endswith(_IGNORED_ENDINGS)
        or name in _IGNORED_FOLDERS
    )


def needed_by(main: Path, excluded: Callable[[Path], bool] = lambda _: False) -> list[Path]:
    """A file, and all beside it that it imports or names in a string, directly or not."""
    needed = [main]
    beside = {path.name: path for path in main.parent.iterdir() if not is_ignored(path)}
    for file in needed:  # which grows
        if file.suffix != ".py":
            continue
        outline = outline_of(file)
        for name in (*outline.modules, *(f"{each}.py" for each in outline.modules), *outline.named):
            path = beside.pop(name, None)
            if path and path != main and not excluded(path):
                needed += files_in(path)
    return needed


def files_in(path: Path, ignored: Callable[[Path], bool] = is_ignored) -> Iterator[Path]:
    """A file itself, or all the files below a folder, in a fixed order."""
    if path.is_file():
        yield path
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if not ignored(Path(name)))
        files = (Path(folder, name) for name in sorted(names))
        yield from (file for file in files if file.is_file() and not ignored(file))


def is_kaggle_agent(file: Path) -> bool:
    """Whether the file's last callable takes `(obs[, config])`, going by the names in it."""
    return outline_of(file).is_kaggle_agent


def is_someone_elses(path: Path) -> bool:
    """Whether something beside a loose bot is, or holds, another bot, a zip or stored games."""
    for file in files_in(path):
        suffix = file.suffix.lower()
        if suffix in (".zip", ".ipynb") or file.name.lower() == MANIFEST or is_store(file):
            return True
        if suffix == ".py" and outline_of(file).is_bot:
            return True
    return False


def is_store(file: Path) -> bool:
    """Whether this is a file of Plyground's stored games."""
    with file.open("rb") as opened:
        return opened.read(72)[68:] == APPLICATION_ID.to_bytes(4)  # in SQLite's header


def manifest_in(folder: Path) -> Path | None:
    """A folder's bot.toml, in any letter case."""
    try:
        found = sorted(path for path in folder.iterdir() if path.name.lower() == MANIFEST)
    except OSError:
        return None
    return next((path for path in reversed(found) if path.is_file()), None)
