"""What a bot's process needs in order to load Plyground and the plugins, and no more."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path

from plyground.bots.bundle import Bundle
from plyground.isolation.imports import added_folders
from plyground.registry.registry import Registry

# Parsing every plugin would take most of a second, and a name too many does no harm.
_IMPORT = re.compile(r"^\s*(?:from\s+(\w+)[\w.]*\s+import\b|import\s+([\w., ]+))", re.MULTILINE)


def plugin_paths(registry: Registry) -> Iterator[Path]:
    """The files and folders of the plugins, and of what they import, wherever they are."""
    yield from _plugin_files(registry.files)
    yield from _from_added_folders(registry)
    for name in _packages(registry):
        for home in _homes(name):
            yield home
            if not home.parent.name.endswith("-packages"):
                yield from home.parent.glob("*.*-info")


def needed_from_pythonpath(registry: Registry) -> list[Path]:
    """A submission gets no PYTHONPATH. It gets a folder of links to these alone."""
    folders = _pythonpath()
    return [path for path in _from_added_folders(registry) if str(path.parent) in folders]


def needed_modules(registry: Registry) -> list[str]:
    """The names of all that must be imported from outside Python's installation."""
    return [path.name.partition(".")[0] for path in _from_added_folders(registry)]


def _pythonpath() -> list[str]:
    value = os.environ.get("PYTHONPATH")
    return [str(Path(each).resolve()) for each in value.split(os.pathsep)] if value else []


def _from_added_folders(registry: Registry) -> tuple[Path, ...]:
    folders = tuple(dict.fromkeys([*_pythonpath(), *added_folders()]))
    if not folders:
        return ()
    return _needed(folders, ("plyground", *_packages(registry)), registry.files)


@cache
def _needed(
    folders: tuple[str, ...], packages: tuple[str, ...], files: tuple[str, ...]
) -> tuple[Path, ...]:
    """What these packages and plugin files import from `folders`, directly or not."""
    installed = _installed_by_pip(folders)
    code = [*_plugin_files(files), *(home for name in packages for home in _homes(name))]
    names = list(dict.fromkeys([*packages, *_imports(code)]))
    needed = list(_plugins_records(folders))
    for name in names:  # which grows
        path = _find(name, folders)
        if path in installed:
            needed += installed  # the folder is an installation, whose packages need each other
        elif path:
            needed.append(path)
            if path not in code:
                names += [each for each in _imports([path]) if each not in names]
    by_name: dict[str, Path] = {}
    for path in needed:
        by_name.setdefault(path.name, path)
    return tuple(by_name.values())


def _packages(registry: Registry) -> list[str]:
    return sorted(registry.packages)


def _homes(name: str) -> list[Path]:
    """The folders of a package that has been imported, or a module's file."""
    module = sys.modules[name]
    return [Path(home) for home in getattr(module, "__path__", [module.__file__])]


def _plugin_files(files: Iterable[str]) -> Iterator[Path]:
    for file in files:
        yield from map(Path, Bundle.gather(file, others=()).originals.values())


def _find(name: str, folders: tuple[str, ...]) -> Path | None:
    """The file or the folder that `import name` gives, if it is in one of `folders`."""
    spec = PathFinder.find_spec(name, folders)
    if not spec:
        return None
    if spec.origin is None and name not in sys.modules:
        return None  # any folder passes for a package, such as one of data that shares a name
    places = spec.submodule_search_locations or [str(spec.origin)]
    return Path(next(iter(places)))


def _imports(paths: Iterable[Path]) -> set[str]:
    """The top-level names that the Python files at or below these paths import."""
    names: set[str] = set()
    for path in paths:
        for file in path.rglob("*.py") if path.is_dir() else [path]:
            if file.suffix != ".py" or not file.is_file():
                continue
            for module, modules in _IMPORT.findall(file.read_text("utf-8-sig", errors="replace")):
                names.update(re.findall(r"(?:^|,)\s*(\w+)", module or modules))
    return names - sys.stdlib_module_names


def _installed_by_pip(folders: tuple[str, ...]) -> list[Path]:
    """All that `pip install --target` has put at the top of these folders."""
    found = []
    for folder in map(Path, folders):
        names: set[str] = set()
        for record in folder.glob("*.dist-info/RECORD"):
            lines = record.read_text("utf-8", errors="replace").splitlines()
            names.update(re.split("[/,]", line)[0] for line in lines)
        found += [folder / name for name in sorted(names - {"", ".", "..", "__pycache__"})]
    return found


def _plugins_records(folders: tuple[str, ...]) -> Iterator[Path]:
    """The folders of metadata in which plugins name their entry points."""
    for folder in map(Path, folders):
        for points in folder.glob("*.*-info/entry_points.txt"):
            if b"[plyground]" in points.read_bytes():
                yield points.parent
