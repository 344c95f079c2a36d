"""What a restricted bot's process needs in order to load Plyground and the plugins, and no more.

A plugin may be in an *added folder*: one that is on PYTHONPATH, or that `pip install -e` has put on
Python's path. Such a folder may hold the model answer too. So a bot is shown only the modules there
that the plugins import, directly or not.
"""

import os
import re
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from importlib.machinery import PathFinder
from pathlib import Path

from plyground.bots.bundle import Bundle
from plyground.bots.installed import find_module, places_of
from plyground.bots.outline import Outline, outline_of
from plyground.bots.scan import is_someone_elses
from plyground.isolation.imports import added_folders
from plyground.registry.loader import imported_names, source_of
from plyground.registry.plugin_modules import STAND_IN
from plyground.registry.registry import Registry
from plyground.registry.siblings import SiblingModules

_KNOWS_ITS_FOLDER = re.compile(rb"__file__|__spec__|getfile|getsourcefile|resources|pkgutil")


def plugin_bundle(file: str) -> Bundle:
    """A plugin with the modules and the data that it needs, and nothing else from its folder."""
    folder = Path(file).parent
    code = Bundle.gather(file, read=partial(_needs, folder, with_data=False))
    # One that never asks where it is opens nothing there, though a string may match a folder.
    if not any(map(_KNOWS_ITS_FOLDER.search, code.files.values())):
        return code
    return Bundle.gather(file, read=partial(_needs, folder, with_data=True))


def _needs(folder: Path, file: Path, *, with_data: bool) -> Outline:
    """What one of a plugin's files imports and names. A bot counts only if it cannot do without."""

    def is_shown(name: str) -> bool:
        return not any(is_someone_elses(folder / each) for each in (name, f"{name}.py"))

    outline = outline_of(file, as_imported=True)
    modules = [*filter(is_shown, outline.modules), *outline.modules_at_the_top]
    beside = {path.name for path in folder.iterdir()} if with_data else set()
    named = [name for name in outline.named if name in beside and is_shown(name)]
    return replace(outline, modules=modules, named=named)


def files_for_a_stranger(registry: Registry, player: str, board: str = "") -> set[str]:
    """The plugin files that a restricted player has a use for. Another may be the model answer.

    `player` is a name, which may be that of no registered player. With the name of a `board`,
    other games are left out too, unless its plugin speaks of them.
    """
    boards = list(registry.boards)
    if board:
        origin = registry.boards[board].origin
        source = source_of(Path(origin)) if origin in registry.files else ""
        words = {board, *re.findall(r"[\w-]+", source)}
        boards = [each for each in boards if {each.name, Path(each.origin).stem} & words]
    own = [entry for entry in registry.players if entry.name == player]
    searches = [*registry.solvers, *registry.engines]
    entries = [*boards, *own, *searches, *registry.adapters, *registry.protocols]
    return {entry.origin for entry in entries}.intersection(registry.files)


def stand_ins(registry: Registry) -> dict[str, Path]:
    """What a bot's PYTHONPATH needs, by name, so that what it starts can import the plugins."""
    return {f"{name}.py": STAND_IN for name in sorted(registry.modules.names())}


def plugin_paths(registry: Registry) -> Iterator[Path]:
    """The files and folders of the plugins, and of what they import, wherever they are."""
    yield from _plugin_files(registry.files)
    yield from _from_added_folders(registry)
    for name in sorted(registry.packages):
        for path in _package_paths(name):
            yield path
            if not path.parent.name.endswith("-packages"):
                yield from path.parent.glob("*.*-info")  # the metadata that names its entry points


def needed_from_pythonpath(registry: Registry) -> list[Path]:
    """A submission gets no PYTHONPATH. It gets a folder of links to these alone."""
    folders = _pythonpath()
    return [path for path in _from_added_folders(registry) if str(path.parent) in folders]


def needed_modules(registry: Registry) -> list[str]:
    """The names of all that must be imported from added folders."""
    return [path.name.partition(".")[0] for path in _from_added_folders(registry)]


def _pythonpath() -> list[str]:
    value = os.environ.get("PYTHONPATH")
    return [str(Path(each).resolve()) for each in value.split(os.pathsep)] if value else []


def _from_added_folders(registry: Registry) -> tuple[Path, ...]:
    # A plugin file's folder is on the path too, but `plugin_bundle` says what is shown of that.
    own = {str(Path(file).parent) for file in registry.files}
    added = [folder for folder in added_folders() if folder not in own]
    folders = tuple(dict.fromkeys([*_pythonpath(), *added]))
    if not folders:
        return ()
    return _needed(folders, ("plyground", *sorted(registry.packages)), registry.files)


@cache
def _needed(
    folders: tuple[str, ...], packages: tuple[str, ...], files: tuple[str, ...]
) -> tuple[Path, ...]:
    """Find what these packages and plugin files import from `folders`, directly or not."""
    installed = _installed_by_pip(folders)
    plugins = list(_plugin_files(files))
    for name in packages:
        plugins += _package_paths(name)
    needed = list(_plugin_metadata(folders))
    seen = {*packages, *imported_names(plugins)}
    waiting = deque(sorted(seen))
    while waiting:
        path = _find_module(waiting.popleft(), folders)
        if not path:
            continue
        if path in installed:
            needed += installed  # the folder is an installation, whose packages need each other
            continue
        needed.append(path)
        if path not in plugins:
            new_names = imported_names([path]) - seen
            seen |= new_names
            waiting += sorted(new_names)
    first_of_each_name: dict[str, Path] = {}
    for path in needed:
        first_of_each_name.setdefault(path.name, path)
    return tuple(first_of_each_name.values())


def _package_paths(name: str) -> list[Path]:
    """The folders of a package, or the file of a module. It is not imported."""
    spec = getattr(sys.modules.get(name), "__spec__", None) or find_module(name)
    return places_of(spec) if spec else []


def _plugin_files(files: Iterable[str]) -> Iterator[Path]:
    """Each plugin's file, and those beside it that it needs."""
    for file in files:
        yield from map(Path, plugin_bundle(file).originals.values())


def _find_module(name: str, folders: tuple[str, ...]) -> Path | None:
    """The file or the folder that `import name` gives, if it is in one of `folders`."""
    spec = PathFinder.find_spec(name, folders)
    if not spec:
        return None
    is_imported = name in sys.modules or name in SiblingModules.plugin_modules
    if spec.origin is None and not is_imported:
        return None  # any folder passes for a package, such as one of data that shares a name
    places = spec.submodule_search_locations or [str(spec.origin)]
    return Path(next(iter(places)))


def _installed_by_pip(folders: tuple[str, ...]) -> list[Path]:
    """All that `pip install --target` has put at the top of these folders."""
    found = []
    for folder in map(Path, folders):
        names: set[str] = set()
        for record in folder.glob("*.dist-info/RECORD"):  # each line is a path, a hash and a size
            lines = record.read_text("utf-8", errors="replace").splitlines()
            names.update(re.split("[/,]", line)[0] for line in lines)
        found += [folder / name for name in sorted(names - {"", ".", "..", "__pycache__"})]
    return found


def _plugin_metadata(folders: tuple[str, ...]) -> Iterator[Path]:
    """The folders of metadata in which plugins name their entry points."""
    for folder in map(Path, folders):
        for entry_points in folder.glob("*.*-info/entry_points.txt"):
            if b"[plyground]" in entry_points.read_bytes():
                yield entry_points.parent
