"""Making the modules that lie beside a user's file importable, for one file at a time."""

import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from importlib import machinery
from pathlib import Path
from types import CodeType, ModuleType
from typing import ClassVar

from plyground.registry.loader import compiled, has_hooks, imported_names, is_copy


class SiblingModules:
    """The modules beside one file.

    Two folders can each have a `helpers.py`, so only one folder is importable at a time. A module
    that has the name of a plugin's is its *rival*, and takes its place for that time. A bot's copy
    of a plugin is no rival, and is never imported.
    """

    active: ClassVar["SiblingModules | None"] = None
    plugin_modules: ClassVar[set[str]] = set()
    """The top-level modules of the installed plugins, and those that they import."""
    of_plugin_files: ClassVar[Mapping[str, machinery.ModuleSpec]] = {}
    """What `import` gives for the names of the plugin files, and of the siblings they import."""

    def __init__(self, file: Path, *, is_plugin: bool = False) -> None:
        self.is_in_use = False
        """Whether the file's code is running."""
        self.rivals: set[str] = set()
        self._file = file
        self._folder = file.parent
        self._is_plugin = is_plugin
        self._set_aside: dict[str, ModuleType] = {}
        self._imported_before: set[str] = set()
        self._added_to_path = False
        self._compared: set[str] = set()
        self._displaced: dict[str, ModuleType] = {}

    def activate(self) -> None:
        """Make these the modules that `import` finds, in place of the last file's."""
        if SiblingModules.active is self:
            return
        if SiblingModules.active:
            SiblingModules.active.deactivate()
        SiblingModules.active = self
        self._find_rivals()
        if self.rivals:
            self._displaced = take_out(self.rivals)
            sys.meta_path.insert(sys.meta_path.index(machinery.PathFinder), self)
        self._imported_before = set(sys.modules)
        sys.modules.update(self._set_aside)
        self._added_to_path = str(self._folder) not in sys.path
        if self._added_to_path:
            _add_to_path(str(self._folder))

    def deactivate(self) -> None:
        """Take the folder's modules out of `sys.modules`, and keep them for the next `activate`."""
        SiblingModules.active = None
        imported = set(sys.modules) - self._imported_before
        ours = [name for name in imported if self._is_in_folder(name)]
        self._set_aside = {name: sys.modules.pop(name) for name in ours}
        if self._added_to_path and str(self._folder) in sys.path:
            sys.path.remove(str(self._folder))
        if self.rivals:
            sys.modules.update(self._displaced)
            sys.meta_path.remove(self)

    def release(self) -> None:
        """The file's code has returned, so a plugin's may run, and must find its own modules."""
        self.is_in_use = False
        if self.rivals and SiblingModules.active is self:
            self.deactivate()

    @contextmanager
    def while_importing(self) -> Iterator[None]:
        """Around the import of a plugin's file. With no rivals, it stays active afterwards."""
        with without_siblings():
            self.activate()
            self.is_in_use = True
            try:
                yield
            finally:
                self.release()

    def find_spec(
        self, name: str, path: object = None, target: object = None
    ) -> machinery.ModuleSpec | None:
        """As a finder: put the rivals before even a plugin that is on PYTHONPATH."""
        if name not in self.rivals:
            return None
        return machinery.PathFinder.find_spec(name, [str(self._folder)])

    def _find_rivals(self) -> None:
        names = (self.plugin_modules | self.of_plugin_files.keys()) - self._compared
        if not names:
            return
        self._compared |= names
        finder = _finder_of(self._folder)
        for name in names:
            own = finder.find_spec(name)
            if own and own.origin and self._is_rival(own):
                self.rivals.add(name)

    def _is_rival(self, own: machinery.ModuleSpec) -> bool:
        theirs = self.of_plugin_files.get(own.name)
        if not theirs:
            return not _is_the_installed_one(own)
        file = Path(str(own.origin))
        if own.origin == theirs.origin:
            return False
        if self._is_plugin:  # its own file gives way to a package, but not to another plugin
            return file != self._file or has_hooks(Path(str(theirs.origin)))
        return not (file == self._file or has_hooks(file) or _is_copy_of(own, theirs))

    def _is_in_folder(self, name: str) -> bool:
        top_name = name.partition(".")[0]
        spec = getattr(sys.modules.get(top_name), "__spec__", None)
        is_a_plugins = top_name in self._compared and top_name not in self.rivals
        if spec is None or is_a_plugins:
            return False
        places = [*(spec.submodule_search_locations or ()), spec.origin]
        return any(place and Path(place).parent == self._folder for place in places)


@contextmanager
def without_siblings() -> Iterator[None]:
    """Around a plugin's import, which must find none of the modules that lie beside a bot."""
    before = SiblingModules.active
    if before:
        before.deactivate()
    try:
        yield
    finally:
        if before and (before.is_in_use or not SiblingModules.active):
            before.activate()
            if not before.is_in_use:
                before.release()


def imported_under(packages: Collection[str]) -> dict[str, ModuleType]:
    """The modules in `sys.modules` that are these packages, or are inside them."""
    modules = sys.modules.copy()  # another thread may be importing
    return {name: module for name, module in modules.items() if name.partition(".")[0] in packages}


def take_out(packages: Collection[str]) -> dict[str, ModuleType]:
    """Remove those modules from `sys.modules`, and give them."""
    return {name: sys.modules.pop(name) for name in imported_under(packages)}


def imported_siblings(file: Path) -> Iterator[machinery.ModuleSpec]:
    """The modules beside a file that it imports, directly or not."""
    finder = _finder_of(file.parent)
    seen = {file.stem}
    unread = [file]
    while unread:
        for name in sorted(imported_names([unread.pop()]) - seen):
            seen.add(name)
            spec = finder.find_spec(name)
            if spec and spec.origin:
                unread += map(Path, spec.submodule_search_locations or [spec.origin])
                yield spec


def is_same_plugin(one: Path, other: Path) -> bool:
    """Whether they are one file, or copies that have one name and import the same siblings."""
    if one.samefile(other):
        return True
    if one.name != other.name or not is_copy(one, other):
        return False
    theirs = {spec.name: spec for spec in imported_siblings(other)}
    ours = imported_siblings(one)
    return all(spec.name in theirs and _is_copy_of(spec, theirs[spec.name]) for spec in ours)


def _is_the_installed_one(own: machinery.ModuleSpec) -> bool:
    """Whether it is the plugin's own module, or a sandbox's copy of one that is in use.

    To import either again would give the bot other classes than those of its board.
    """
    in_use = getattr(sys.modules.get(own.name), "__spec__", None)
    installed = in_use or machinery.PathFinder.find_spec(own.name)
    if not (own.origin and installed and installed.origin):
        return False
    if Path(own.origin).resolve() == Path(installed.origin).resolve():
        return True
    return bool(in_use) and _is_copy_of(own, installed)


def _is_copy_of(own: machinery.ModuleSpec, original: machinery.ModuleSpec) -> bool:
    ours = Path(str(own.origin))
    theirs = Path(str(original.origin))
    if not own.submodule_search_locations:
        return is_copy(ours, theirs)
    files = (file for file in ours.parent.rglob("*") if file.is_file() and file.suffix != ".pyc")
    return all(is_copy(file, theirs.parent / file.relative_to(ours.parent)) for file in files)


def _finder_of(folder: Path) -> machinery.FileFinder:
    """What finds the modules in a user's folder."""
    return machinery.FileFinder(str(folder), *_LOADERS)


def _add_to_path(folder: str) -> None:
    """Put a folder after the standard library, so that a student's `random.py` hides nothing."""
    installed = (index for index, entry in enumerate(sys.path) if entry.endswith("-packages"))
    sys.path.insert(next(installed, len(sys.path)), folder)
    sys.path_importer_cache[folder] = _finder_of(Path(folder))


class _SiblingLoader(machinery.SourceFileLoader):
    """Reads helpers as the main file is read, and leaves no bytecode in the user's folder."""

    def get_code(self, fullname: str) -> CodeType:
        return compiled(Path(self.path))


_LOADERS = (
    (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
    (_SiblingLoader, [".py", ".PY"]),
    (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
)
