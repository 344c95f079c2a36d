"""In a bot's own process: seeing which packages, files and variables it uses, lacks and writes.

Imports pass through a finder of ours, and the few functions that open files are wrapped. An audit
hook would be shorter, but it is also called for every `id()`, which slows `deepcopy` by a fifth,
and it does not hear `exists()`. Most files that compiled code opens by itself are not seen.

Every bot's process loads this, and it runs whenever a file is opened, so it does without pathlib.
"""
# ruff: noqa: PTH100, PTH118, PTH120, PTH206

import builtins
import io
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import update_wrapper
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import FrameType, ModuleType
from typing import Any

from plyground.text import names_a_secret

MAX_NAMES = 1000
"""The most names of each kind that are kept for one bot."""

OUR_PACKAGES = frozenset({"plyground", "plyground_api", "plyground_plugins", "plyground_services"})

_SYSTEM_FOLDERS = ("/dev", "/etc", "/proc", "/sys")
_LIBRARY_FOLDERS = {"site-packages", "dist-packages", "__pycache__", ".cache"}
_IMPORTING_MODULES = {"importlib", "_frozen_importlib", "_frozen_importlib_external"}
_MAPPING_MODULES = {"os", "collections", "_collections_abc"}
_LISTING_MODULES = {"os", "glob", "pathlib"}
_COMPILED_WRITERS = {
    "sqlite3": ("connect", 0),
    "dbm": ("open", 0),
    "torch.serialization": ("save", 1),
}
"""Common ways to save what a bot has learnt: the function, and which argument is the file."""


def watch(tell: Callable[[str], None], own: Collection[str] = ()) -> None:
    """From now on, name to `tell` each thing that this process uses, lacks or writes, once.

    `tournaments.dependencies` lists the kinds of name. `own` are top-level modules that count as
    the bot's own code.
    """
    notes = _Notes(tell)
    notes.own_packages.update(own)
    imports = _ImportWatcher(notes)
    sys.meta_path.insert(0, imports)
    imports.watch_loading_by_path()
    _FileWatcher(notes).install()
    _watch_environment(notes)


class _Notes:
    """What has been seen so far. Each new thing is passed to `tell`."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        self.own_packages: set[str] = set()
        """The top-level modules that were found in the bot's own folders."""
        self.told: defaultdict[str, set[str]] = defaultdict(set)
        """The subjects of the names so far, by their kind."""
        self._tell = tell
        folders = [*_SYSTEM_FOLDERS, os.path.dirname(os.__file__)]
        for package in OUR_PACKAGES & sys.modules.keys():
            folders += sys.modules[package].__path__
        self._system_prefixes = tuple(folder + os.sep for folder in folders)

    def add(self, kind: str, subject: str) -> None:
        told = self.told[kind]
        if subject not in told and len(told) < MAX_NAMES:
            told.add(subject)
            self._tell(f"{kind}:{subject}")

    def read(self, file: object) -> None:
        """Note a file that was read or looked for, or a folder that was listed."""
        path = self._path_to_note("file", file)
        if path:
            self.add("file", path)

    def wrote(self, file: object) -> None:
        """Note a file that was written, made or removed."""
        path = self._path_to_note("wrote", file)
        if path:
            self.add("wrote", path)
            # So a folder that the bot lists, and adds to, is its memory too.
            self.add("wrote", os.path.dirname(path))

    def is_own(self, package: str) -> bool:
        """Whether a top-level module is the bot's own code."""
        # A file that could not be imported under its own name has one of these.
        return package in self.own_packages or package.startswith(("__", "_plyground_file_"))

    def _path_to_note(self, kind: str, file: Any) -> str | None:
        """A file's whole path, unless it is a part of the system or of a library."""
        if len(self.told[kind]) >= MAX_NAMES:
            return None
        try:
            path = _absolute(os.fsdecode(file))
        except (OSError, TypeError, ValueError):  # it may be a descriptor, or no path at all
            return None
        is_in_a_library = not _LIBRARY_FOLDERS.isdisjoint(path.split(os.sep))
        if is_in_a_library or path.startswith(self._system_prefixes):
            return None
        return path


class _ImportWatcher:
    """An import hook that asks the other finders, and notes what they answer."""

    def __init__(self, notes: _Notes) -> None:
        self._notes = notes
        self._installed_path = set(sys.path)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: Any = None
    ) -> ModuleSpec | None:
        spec = None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if hasattr(finder, "find_spec"):
                spec = finder.find_spec(name, path, target)
            if spec:
                break
        self._note_import(name, spec)
        if spec and name in _COMPILED_WRITERS and isinstance(spec.loader, SourceFileLoader):
            self._watch_writer_once_loaded(spec.loader)
        return spec

    def watch_loading_by_path(self) -> None:
        """A module that is loaded by its path asks no finder, but its loader looks at the file."""
        path_stats = SourceFileLoader.path_stats

        def noting_path_stats(loader: SourceFileLoader, path: str) -> Any:
            if not self._is_in_a_noted_package(loader.name):
                self._notes.read(path)
            return path_stats(loader, path)

        SourceFileLoader.path_stats = noting_path_stats  # type: ignore[method-assign,assignment]

    def _note_import(self, name: str, spec: ModuleSpec | None) -> None:
        """`spec` is None if the module was not found."""
        package = name.partition(".")[0]
        if package in OUR_PACKAGES or (spec and package in sys.stdlib_module_names):
            return
        importer = _caller(past=_IMPORTING_MODULES)
        if importer in sys.stdlib_module_names and not spec:
            return  # the standard library tries what other systems have

        own_folders = [entry for entry in sys.path if entry not in self._installed_path]
        if spec and name == package and _is_in(spec, own_folders):
            self._notes.own_packages.add(package)
        if self._notes.is_own(package):
            if spec and spec.has_location:
                self._notes.read(spec.origin)
        elif importer not in OUR_PACKAGES:
            self._notes.add("module", package)
        elif spec or name == package:
            self._notes.add("extra", package)

        if not spec and importer not in OUR_PACKAGES:
            self._note_missing(name, own_folders)

    def _note_missing(self, name: str, own_folders: Sequence[str]) -> None:
        """Note the places where the user might yet put a module that was not found."""
        parent, _, last = name.rpartition(".")
        folders = getattr(sys.modules.get(parent), "__path__", ()) if parent else own_folders
        for folder in folders:
            self._notes.read(f"{folder or os.curdir}/{last}.py")
            self._notes.read(f"{folder or os.curdir}/{last}/__init__.py")

    def _is_in_a_noted_package(self, module: str) -> bool:
        """A folder with no `__init__.py` is no such package, so its files count one by one."""
        package = module.partition(".")[0]
        is_noted = package in self._notes.told["module"] and module in sys.modules
        return is_noted and bool(getattr(sys.modules.get(package), "__file__", None))

    def _watch_writer_once_loaded(self, loader: Any) -> None:
        execute = loader.exec_module

        def execute_and_watch(module: ModuleType) -> None:
            execute(module)
            _watch_writer(module, self._notes)

        loader.exec_module = execute_and_watch


class _FileWatcher:
    """Notes calls of the functions through which Python code reaches a file.

    Each of its private methods gets whether a call failed, and then that call's own arguments.
    """

    def __init__(self, notes: _Notes) -> None:
        self._notes = notes

    def install(self) -> None:
        """Stand in for those functions."""
        builtins.open = io.open = _Wrapped(io.open, self._opened)
        io.open_code = _Wrapped(io.open_code, self._opened)
        notices: dict[str, Callable[..., None]] = {
            "open": self._opened_descriptor,
            "stat": self._looked_for,
            "listdir": self._listed,
            "scandir": self._listed,
            "rename": self._renamed,
            "replace": self._renamed,
            "mkdir": self._changed,
            "remove": self._changed,
            "unlink": self._changed,
        }
        for name, notice in notices.items():
            original = getattr(os, name)
            setattr(os, name, _Wrapped(original, notice))
            # `shutil` asks these sets what a function can do on this system.
            for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
                if original in able:
                    able.add(getattr(os, name))
        for name in _COMPILED_WRITERS.keys() & sys.modules.keys():
            _watch_writer(sys.modules[name], self._notes)

    def _opened(
        self, failed: bool, file: object = None, mode: object = "r", *_: object, **__: object
    ) -> None:
        if not isinstance(mode, str):
            return
        if "r" in mode or "+" in mode:
            self._notes.read(file)
        if not failed and set(mode) & set("wax+"):
            self._notes.wrote(file)

    def _opened_descriptor(
        self, failed: bool, path: object = None, flags: object = 0, *_: object, **more: object
    ) -> None:
        if not isinstance(flags, int) or more.get("dir_fd") is not None:
            return
        if not flags & os.O_WRONLY:
            self._notes.read(path)
        if not failed and flags & (os.O_WRONLY | os.O_RDWR):
            self._notes.wrote(path)

    def _looked_for(self, failed: bool, path: object = None, *_: object, **more: object) -> None:
        if failed and more.get("dir_fd") is None:
            self._notes.read(path)

    def _listed(self, failed: bool, path: object = os.curdir, *_: object, **__: object) -> None:
        if self._notes.is_own(_caller(past=_LISTING_MODULES)):
            self._notes.read(path)

    def _renamed(self, failed: bool, src: object = None, dst: object = None, **_: object) -> None:
        if not failed:
            self._notes.wrote(src)
            self._notes.wrote(dst)

    def _changed(self, failed: bool, path: object = None, *_: object, **more: object) -> None:
        if not failed and more.get("dir_fd") is None:
            self._notes.wrote(path)


def _watch_writer(module: ModuleType, notes: _Notes) -> None:
    """Stand in for the function of one of the `_COMPILED_WRITERS`."""
    name, place = _COMPILED_WRITERS[module.__name__]

    def notice(failed: bool, *arguments: object, **_: object) -> None:
        if place < len(arguments):
            notes.read(arguments[place])
            if not failed:
                notes.wrote(arguments[place])

    if hasattr(module, name):
        setattr(module, name, _Wrapped(getattr(module, name), notice))


def _watch_environment(notes: _Notes) -> None:
    """Note the variables that the bot's own code reads, and any key that a library lacks.

    Libraries read many others, which vary from run to run.
    """
    environment: Any = type(os.environ)
    read = environment.__getitem__

    def noting_read(variables: object, name: object) -> object:
        if isinstance(name, str) and notes.is_own(_caller(past=_MAPPING_MODULES)):
            notes.add("variable", name)
        try:
            return read(variables, name)
        except KeyError:
            if isinstance(name, str) and names_a_secret(name):
                notes.add("variable", name)
            raise

    environment.__getitem__ = noting_read


class _Wrapped:
    """Calls `function`, and then `notice` with whether that failed and the same arguments.

    It is no plain function, since one of those turns into a method when a class holds it.
    """

    def __init__(self, function: Callable[..., Any], notice: Callable[..., None]) -> None:
        update_wrapper(self, function)
        self._function = function
        self._notice = notice

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        try:
            result = self._function(*arguments, **keywords)
        except OSError:
            self._notice(True, *arguments, **keywords)
            raise
        self._notice(False, *arguments, **keywords)
        return result


def _caller(past: Collection[str]) -> str:
    """The top-level package of the code that made this call, directly or through those `past`."""
    frame: FrameType | None = sys._getframe()  # noqa: SLF001 - a documented function
    while frame:
        module = str(frame.f_globals.get("__name__"))
        package = module.partition(".")[0]
        if module != __name__ and package not in past:
            return package
        frame = frame.f_back
    return ""


def _is_in(spec: ModuleSpec, folders: Sequence[str]) -> bool:
    """Whether a top-level module was found directly in one of these."""
    places = spec.submodule_search_locations or [spec.origin or ""]
    parents = {_absolute(os.path.dirname(place)) for place in places}
    return any(_absolute(os.fspath(folder)) in parents for folder in folders)


def _absolute(path: str) -> str:
    """A file's whole path. A link stays a link, so that pointing it elsewhere is a change."""
    folder, name = os.path.split(path)
    if os.pardir in folder:
        return os.path.join(os.path.realpath(folder), name)
    return os.path.abspath(path)
