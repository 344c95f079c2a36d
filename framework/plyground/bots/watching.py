"""In a bot's own process: seeing which packages, files and variables it uses, lacks and writes.

Imports pass through a finder of ours, and the few functions that open files are wrapped. An audit
hook would be shorter, but it is also called for every `id()`, which slows `deepcopy` by a fifth,
and it does not hear `exists()`. Most files that compiled code opens by itself are not seen.
"""

import builtins
import io
import os
import sys
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import update_wrapper
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import FrameType, ModuleType
from typing import Any

MAX_NAMES = 1000
"""Of each kind, for one bot."""

OUR_PACKAGES = frozenset({"plyground", "plyground_api", "plyground_plugins", "plyground_services"})

_SYSTEM_FOLDERS = ("/dev", "/etc", "/proc", "/sys")
_LIBRARY_FOLDERS = {"site-packages", "dist-packages", "__pycache__", ".cache"}
_MAPPING_MODULES = {"os", "collections", "_collections_abc"}
_LISTING_MODULES = {"os", "glob", "pathlib"}
_COMPILED_WRITERS = {
    "sqlite3": ("connect", 0),
    "dbm": ("open", 0),
    "torch.serialization": ("save", 1),
}
"""Common ways to save what a bot has learnt: the function, and which argument is the file."""


def watch(tell: Callable[[str], None]) -> None:
    """From now on, name to `tell` each thing that this process uses, lacks or writes, once.

    The names are those of `seats.dependencies`, and `wrote:PATH`.
    """
    watcher = _Watcher(tell)
    sys.meta_path.insert(0, watcher)
    watcher.wrap_file_functions()
    watcher.wrap_environment()


class _Watcher:
    def __init__(self, tell: Callable[[str], None]) -> None:
        self._tell = tell
        self._told: set[tuple[str, str]] = set()
        self._counts: Counter[str] = Counter()
        self._installed_path = set(sys.path)
        self._own_packages: set[str] = set()
        folders = [*_SYSTEM_FOLDERS, os.path.dirname(os.__file__)]  # noqa: PTH120
        for package in OUR_PACKAGES & sys.modules.keys():
            folders += sys.modules[package].__path__
        self._system_prefixes = tuple(folder + os.sep for folder in folders)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: Any = None
    ) -> ModuleSpec | None:
        """As an import hook: ask the other finders, and note what they answer."""
        spec = None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if hasattr(finder, "find_spec"):
                spec = finder.find_spec(name, path, target)
            if spec:
                break
        self._imported(name, spec)
        if spec and name in _COMPILED_WRITERS and isinstance(spec.loader, SourceFileLoader):
            self._wrap_after_import(spec)
        return spec

    def _imported(self, name: str, spec: ModuleSpec | None) -> None:
        package = name.partition(".")[0]
        if package in OUR_PACKAGES or (spec and package in sys.stdlib_module_names):
            return
        importer = _importer()
        if importer in sys.stdlib_module_names and not spec:
            return  # the standard library tries what other systems have

        own_folders = [entry for entry in sys.path if entry not in self._installed_path]
        if spec and name == package and _is_in(spec, own_folders):
            self._own_packages.add(package)
        if package in self._own_packages or _is_script(package):
            if spec and spec.has_location:
                self._file("file", spec.origin)
        elif importer in OUR_PACKAGES:
            if spec or name == package:
                self._say("extra", package)
        else:
            self._say("module", package)

        if not spec and importer not in OUR_PACKAGES:
            self._lacked(name, own_folders)

    def _lacked(self, name: str, own_folders: Sequence[str]) -> None:
        """Note the places where the user might yet put a module that was not found."""
        parent, _, last = name.rpartition(".")
        folders = getattr(sys.modules.get(parent), "__path__", ()) if parent else own_folders
        for folder in folders:
            self._file("file", f"{folder or os.curdir}/{last}.py")
            self._file("file", f"{folder or os.curdir}/{last}/__init__.py")

    def wrap_file_functions(self) -> None:
        """Stand in for the functions through which Python code reaches a file."""
        builtins.open = io.open = _Wrapped(io.open, self._opened)
        io.open_code = _Wrapped(io.open_code, self._opened)
        for name, notice in (
            ("open", self._opened_descriptor),
            ("stat", self._looked_for),
            ("listdir", self._listed),
            ("scandir", self._listed),
            ("rename", self._renamed),
            ("replace", self._renamed),
            ("mkdir", self._changed),
            ("remove", self._changed),
            ("unlink", self._changed),
        ):
            original = getattr(os, name)
            setattr(os, name, _Wrapped(original, notice))
            # `shutil` asks these sets what a function can do on this system.
            for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
                if original in able:
                    able.add(getattr(os, name))

        for name in _COMPILED_WRITERS.keys() & sys.modules.keys():
            self._wrap_writer(sys.modules[name])

        # A module that is loaded by its path asks no finder.
        path_stats = SourceFileLoader.path_stats

        def noting_path_stats(loader: SourceFileLoader, path: str) -> Any:
            if not self._counts_as_a_package(loader.name):
                self._file("file", path)
            return path_stats(loader, path)

        SourceFileLoader.path_stats = noting_path_stats  # type: ignore[method-assign,assignment]

    def wrap_environment(self) -> None:
        """Note the variables that the bot's own code reads. Libraries read many that vary."""
        environment: Any = type(os.environ)
        read = environment.__getitem__

        def noting_read(variables: object, name: object) -> object:
            if isinstance(name, str) and self._is_own_code(past=_MAPPING_MODULES):
                self._say("variable", name)
            return read(variables, name)

        environment.__getitem__ = noting_read

    def _is_own_code(self, past: Collection[str]) -> bool:
        """Whether the bot's own code made this call, directly or through those modules."""
        frame: FrameType | None = sys._getframe()
        while frame:
            module = str(frame.f_globals.get("__name__"))
            package = module.partition(".")[0]
            if module != __name__ and package not in past:
                return package in self._own_packages or _is_script(package)
            frame = frame.f_back
        return False

    def _listed(self, failed: bool, path: object = os.curdir, *_: object, **__: object) -> None:
        if self._is_own_code(past=_LISTING_MODULES):
            self._file("file", path)

    def _counts_as_a_package(self, module: str) -> bool:
        """A folder with no `__init__.py` does not, so its files count one by one."""
        package = module.partition(".")[0]
        is_named = ("module", package) in self._told and module in sys.modules
        return is_named and bool(getattr(sys.modules.get(package), "__file__", None))

    def _opened(
        self, failed: bool, file: object = None, mode: object = "r", *_: object, **__: object
    ) -> None:
        if not isinstance(mode, str):
            return
        if "r" in mode or "+" in mode:
            self._file("file", file)
        if not failed and set(mode) & set("wax+"):
            self._file("wrote", file)

    def _opened_descriptor(
        self, failed: bool, path: object = None, flags: object = 0, *_: object, **more: object
    ) -> None:
        if not isinstance(flags, int) or more.get("dir_fd") is not None:
            return
        if not flags & os.O_WRONLY:
            self._file("file", path)
        if not failed and flags & (os.O_WRONLY | os.O_RDWR):
            self._file("wrote", path)

    def _looked_for(self, failed: bool, path: object = None, *_: object, **more: object) -> None:
        if failed and more.get("dir_fd") is None:
            self._file("file", path)

    def _renamed(self, failed: bool, src: object = None, dst: object = None, **_: object) -> None:
        if not failed:
            self._file("wrote", src)
            self._file("wrote", dst)

    def _changed(self, failed: bool, path: object = None, *_: object, **more: object) -> None:
        if not failed and more.get("dir_fd") is None:
            self._file("wrote", path)

    def _wrap_after_import(self, spec: ModuleSpec) -> None:
        loader: Any = spec.loader
        execute = loader.exec_module

        def execute_and_wrap(module: ModuleType) -> None:
            execute(module)
            self._wrap_writer(module)

        loader.exec_module = execute_and_wrap

    def _wrap_writer(self, module: ModuleType) -> None:
        name, place = _COMPILED_WRITERS[module.__name__]

        def notice(failed: bool, *arguments: object, **_: object) -> None:
            for file in arguments[place : place + 1]:
                self._file("file", file)
                self._changed(failed, file)

        if hasattr(module, name):
            setattr(module, name, _Wrapped(getattr(module, name), notice))

    def _file(self, kind: str, file: object) -> None:
        if not isinstance(file, str | bytes | os.PathLike) or self._counts[kind] >= MAX_NAMES:
            return
        try:
            path = _absolute(os.fsdecode(file))
        except (OSError, TypeError, ValueError):
            return
        is_a_library = not _LIBRARY_FOLDERS.isdisjoint(path.split(os.sep))  # noqa: PTH206
        if not (is_a_library or path.startswith(self._system_prefixes)):
            self._say(kind, path)
            if kind == "wrote":  # so a folder that it lists, and adds to, is its memory too
                self._say(kind, os.path.dirname(path))  # noqa: PTH120

    def _say(self, kind: str, subject: str) -> None:
        if (kind, subject) not in self._told and self._counts[kind] < MAX_NAMES:
            self._told.add((kind, subject))
            self._counts[kind] += 1
            self._tell(f"{kind}:{subject}")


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


def _importer() -> str:
    """The top-level package of the code that asked for the import that is under way."""
    frame: FrameType | None = sys._getframe()
    while frame:
        name = str(frame.f_globals.get("__name__"))
        if name != __name__ and not name.startswith(("importlib", "_frozen_importlib")):
            return name.partition(".")[0]
        frame = frame.f_back
    return ""


def _is_in(spec: ModuleSpec, folders: Sequence[str]) -> bool:
    """Whether a top-level module was found directly in one of these."""
    places = spec.submodule_search_locations or [spec.origin or ""]
    parents = {_absolute(os.path.dirname(place)) for place in places}  # noqa: PTH120
    return any(_absolute(os.fspath(folder)) in parents for folder in folders)


def _is_script(package: str) -> bool:
    """Whether this is the name of a bot's file that could not have its own."""
    return package.startswith(("__", "_plyground_file_"))


def _absolute(path: str) -> str:
    """A link stays a link, so that pointing it elsewhere is a change."""
    folder, name = os.path.split(path)
    if os.pardir in folder:
        return os.path.join(os.path.realpath(folder), name)  # noqa: PTH118
    return os.path.abspath(path)  # noqa: PTH100
