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
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path

from plyground.bots.bundle import Bundle
from plyground.bots.installed import find_module, places_of
from plyground.isolation.imports import added_folders
from plyground.registry.loader import source_of
from plyground.registry.registry import Registry
from plyground.registry.siblings import SiblingModules

# Parsing every plugin would take most of a second, and a name too many does no harm.
_IMPORT = re.compile(r"^\s*(?:from\s+(\w+)[\w.]*\s+import\b|import\s+([\w., ]+))", re.MULTILINE)
_FIRST_WORD_OF_AN_ITEM = re.compile(r"(?:^|,)\s*(\w+)")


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
    folders = tuple(dict.fromkeys([*_pythonpath(), *added_folders()]))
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
    seen = {*packages, *_imported_names(plugins)}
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
            new_names = _imported_names([path]) - seen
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
        yield from map(Path, Bundle.gather(file, others=()).originals.values())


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


def _imported_names(paths: Iterable[Path]) -> set[str]:
    """The top-level names that the Python files at or below these paths import."""
    names: set[str] = set()
    for path in paths:
        files = path.rglob("*.py") if path.is_dir() else [path]
        for file in files:
            if file.suffix == ".py" and file.is_file():
                for after_from, after_import in _IMPORT.findall(source_of(file)):
                    names.update(_FIRST_WORD_OF_AN_ITEM.findall(after_from or after_import))
    return names - sys.stdlib_module_names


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
