"""Telling which files belong to a bot, without running it."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath

from plyground.bots.outline import Outline, outline_of
from plyground.core.spec import MANIFEST
from plyground.registry.registry import installed
from plyground.storage.migrations import APPLICATION_ID

ARCHIVE_ENDING = re.compile(
    r"\.(zip|tgz|(?<!\.pth\.)(?<!\.pt\.)(?<!\.ckpt\.)tar|tar([ -]\(?\d+\)?)?\.gz)$", re.IGNORECASE
)
"""Browsers and Canvas number a repeated name inside its ending, as in `submission.tar-1.gz`.
PyTorch's users give their weights such names as `best.pth.tar`, though those are no tars."""
_IGNORED_FOLDERS = ("__MACOSX", "__pycache__", "node_modules", "venv")
_IGNORED_ENDINGS = ("~", ".bak", ".log", ".orig", ".pyc", ".swp", ".tmp")
_APPLICATION_ID_OFFSET = 68  # in the header of an SQLite file


def is_zip_or_tar(name: str) -> bool:
    """Whether a file of this name is a zip or a tar, which can be read as a folder."""
    return bool(ARCHIVE_ENDING.search(name))


def is_ignored(path: PurePath) -> bool:
    """Whether an editor, an archiver, Python or a bot's logging left this behind."""
    name = path.name
    return (
        name.startswith((".", "#", "~"))
        or name.endswith(_IGNORED_ENDINGS)
        or name in _IGNORED_FOLDERS
    )


def is_ignored_by_programs(path: PurePath) -> bool:
    """Whether even a program, which may need hidden files and libraries, can do without this."""
    return path.name in (".git", "__MACOSX", "__pycache__") or path.suffix == ".log"


def files_in(path: Path, ignored: Callable[[Path], bool] = is_ignored) -> Iterator[Path]:
    """Yield a file itself, or all the files below a folder, in a fixed order."""
    if path.is_file():
        yield path
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if not ignored(Path(name)))
        for name in sorted(names):
            file = Path(folder, name)
            if file.is_file() and not ignored(file):
                yield file


def needed_by(
    main: Path,
    excluded: Callable[[Path], bool] = lambda _: False,
    read: Callable[[Path], Outline] = outline_of,
) -> list[Path]:
    """Return a file, and all beside it that it imports or names in a string, directly or not."""
    beside = {path.name: path for path in main.parent.iterdir() if not is_ignored(path)}
    beside.pop(main.name, None)
    needed = []
    unread = [main]
    while unread:
        file = unread.pop(0)
        needed.append(file)
        if file.suffix != ".py":
            continue
        outline = read(file)
        module_files = [f"{module}.py" for module in outline.modules]
        for name in (*outline.modules, *module_files, *outline.named):
            path = beside.pop(name, None)
            if path and not excluded(path):
                unread += files_in(path)
    return needed


def is_someone_elses(path: Path) -> bool:
    """Whether something beside a loose bot is, or holds, another bot, a zip or stored games."""
    for file in files_in(path):
        suffix = file.suffix.lower()
        may_hide_a_bot = is_zip_or_tar(file.name) or suffix == ".ipynb"
        if may_hide_a_bot or file.name.lower() == MANIFEST or is_store(file):
            return True
        if suffix == ".py" and outline_of(file, lambda: installed().bot_adapters()).is_bot:
            return True
    return False


def is_store(file: Path) -> bool:
    """Whether this is a file of Plyground's stored games."""
    with file.open("rb") as opened:
        opened.seek(_APPLICATION_ID_OFFSET)
        return opened.read(4) == APPLICATION_ID.to_bytes(4)


def manifest_in(folder: Path) -> Path | None:
    """Return a folder's bot.toml, in any letter case."""
    try:
        found = [each for each in folder.iterdir() if each.name.lower() == MANIFEST]
    except OSError:
        return None
    # The greatest is bot.toml, if there is a Bot.toml too.
    return max(filter(Path.is_file, found), default=None)
