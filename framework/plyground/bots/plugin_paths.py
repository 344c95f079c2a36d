"""What a restricted bot's process needs in order to load Plyground and the plugins, and no more.

A plugin may be in an *added folder*: one that is on PYTHONPATH, or that `pip install -e` has put on
Python's path. Such a folder may hold the model answer too. So a bot is shown only the modules there
that the plugins import, directly or not.
"""

import os
import re
import sys
from collections import deque
from collections.abc import Iterator
from functools import cache, cached_property
from importlib.machinery import PathFinder
from pathlib import Path

from plyground.bots.bundle import Bundle
from plyground.bots.installed import find_module, model_files, places_of
from plyground.isolation.imports import added_folders
from plyground.registry.loader import imported_names
from plyground.registry.registry import Registry
from plyground.registry.siblings import SiblingModules


def files_of_the_game(registry: Registry, board: str) -> set[str]:
    """The plugin files without which no bot can play the board of this name."""
    origins = {entry.origin for entry in registry.boards if entry.name == board}
    imported = imported_names(map(Path, origins.intersection(registry.files)))
    origins.update(file for file in registry.files if Path(file).stem in imported)
    origins.update(entry.origin for entry in (*registry.adapters, *registry.protocols))
    return origins.intersection(registry.files)


class ShownPlugins:
    """What a restricted player gets of the plugins. The rest may be the model answer.

    It gets the rules of the games. It gets all of a plugin only if that has the player itself, or
    an engine or a solver that it may use.
    """

    def __init__(self, registry: Registry, player: str, board: str, *, may_search: bool) -> None:
        """`player` and `board` are names, under which nothing need be registered."""
        self._whole = {entry.origin for entry in registry.players if entry.name == player}
        games = {entry.origin for entry in registry.boards}
        if may_search:
            self._whole.update(entry.origin for entry in (*registry.solvers, *registry.engines))
        else:
            games -= {entry.origin for entry in registry.move_choosers()}
        self.registry = registry.with_only(files_of_the_game(registry, board) | games | self._whole)

    @cached_property
    def modules(self) -> set[str]:
        """The names of the modules that it may import from the plugin files' folders."""
        tops = {Path(name).parts[0] for bundle in self._bundles for name in bundle.originals}
        return self.registry.modules.names() & {name.partition(".")[0] for name in tops}

    def paths(self) -> Iterator[Path]:
        """The files and folders of the plugins, and of what they import, wherever they are."""
        yield from self._files
        yield from self._from_added_folders
        for name in sorted(self.registry.packages):
            for path in _package_paths(name):
                yield path
                if not path.parent.name.endswith("-packages"):
                    yield from path.parent.glob("*.*-info")  # which names its entry points

    def from_pythonpath(self) -> list[Path]:
        """A submission gets no PYTHONPATH. It gets a folder of links to these alone."""
        folders = _pythonpath()
        return [path for path in self._from_added_folders if str(path.parent) in folders]

    def added_modules(self) -> list[str]:
        """The names of all that must be imported from added folders."""
        return [path.name.partition(".")[0] for path in self._from_added_folders]

    @cached_property
    def _bundles(self) -> list[Bundle]:
        return list(map(self._bundle, self.registry.files))

    def _bundle(self, file: str) -> Bundle:
        if file in self._whole:
            return Bundle.of_plugin(file)
        return Bundle.of_plugin(file, rules_only=True).without(model_files(file, self.registry))

    @cached_property
    def _files(self) -> tuple[Path, ...]:
        return tuple(Path(file) for each in self._bundles for file in each.originals.values())

    @cached_property
    def _from_added_folders(self) -> tuple[Path, ...]:
        # A plugin file's folder is on the path too, but its bundle says what is shown of that.
        own = {str(Path(file).parent) for file in self.registry.files}
        added = [folder for folder in added_folders() if folder not in own]
        folders = tuple(dict.fromkeys([*_pythonpath(), *added]))
        if not folders:
            return ()
        packages = "plyground", *sorted(self.registry.packages)
        imported = imported_names(self._files) - self.registry.modules.names()
        return _needed(folders, packages, frozenset(imported))


def _pythonpath() -> list[str]:
    value = os.environ.get("PYTHONPATH")
    return [str(Path(each).resolve()) for each in value.split(os.pathsep)] if value else []


@cache
def _needed(
    folders: tuple[str, ...], packages: tuple[str, ...], imported: frozenset[str]
) -> tuple[Path, ...]:
    """Find in `folders` what is `imported`, and what that and the packages import in turn."""
    installed = _installed_by_pip(folders)
    plugins = [path for name in packages for path in _package_paths(name)]
    needed = list(_plugin_metadata(folders))
    seen = {*packages, *imported, *imported_names(plugins)}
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


def _find_module(name: str, folders: tuple[str, ...]) -> Path | None:
    """The file or the folder that `import name` gives, if it is in one of `folders`."""
    spec = PathFinder.find_spec(name, folders)
    if not spec:
        return None
    is_imported = name in sys.modules or name in SiblingModules.plugin_modules
    if spec.origin is None and not is_imported:
        return None  # any folder passes for a package, such as one of data that shares a name
    return places_of(spec)[0]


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
