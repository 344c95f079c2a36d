"""Letting `import mygame` give the plugin that was loaded from `mygame.py`, wherever that is.

The same goes for the modules beside it that it imports. A name that Python or an installed package
has is left to them, and of two plugins with one name the first has it.
"""

import importlib
import sys
import threading
from collections.abc import Collection, Iterable
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import ClassVar

from plyground.registry.loader import execute, has_hooks, is_copy, run_file
from plyground.registry.siblings import (
    SiblingModules,
    imported_siblings,
    imported_under,
    take_out,
    without_siblings,
)

STAND_IN = Path(__file__).with_name("stand_in.py")

_switching = threading.RLock()


class PluginModules:
    """The modules of one registry's plugin files. Only one registry's are importable at a time."""

    active: ClassVar["PluginModules | None"] = None

    def __init__(self, installed: Collection[str]) -> None:
        """`installed` are the names of the installed plugins' modules."""
        self._installed = installed
        self._waiting: list[Path] = []
        """The files that have yet to be given their names."""
        self._names: dict[Path, str] = {}
        """The name by which each plugin is imported. It is empty if the plugin has none."""
        self._specs: dict[str, ModuleSpec] = {}
        self._own: set[str] = set()
        """Those of the names in `_specs` that are no installed module's."""
        self._nameless: dict[Path, ModuleType] = {}
        self._set_aside: dict[str, ModuleType] = {}
        self._displaced: dict[str, ModuleType] = {}

    def add(self, files: Iterable[str]) -> None:
        self._waiting += [file for file in map(Path, files) if file not in self._names]

    def name_of(self, file: str) -> str:
        """The name by which a plugin is imported, or "" if another module has that."""
        self.activate()
        return self._names[Path(file)]

    def names(self) -> set[str]:
        """The top-level modules that come from the plugins' folders."""
        if self._waiting:
            self.activate()
        return self._own

    def keep_only(self, names: Collection[str]) -> None:
        """Let no other module be imported from the plugins' folders."""
        for name in self.names().difference(names):
            self._own.remove(name)
            del self._specs[name]

    def module_of(self, file: str) -> ModuleType:
        """A plugin's module, which is run only once. `SpecError` says where that failed."""
        if name := self.name_of(file):
            return importlib.import_module(name)
        path = Path(file)
        if path not in self._nameless:
            with SiblingModules(path, is_plugin=True).while_importing():
                self._nameless[path] = run_file(file)
        return self._nameless[path]

    def activate(self) -> None:
        """Make these the plugins that `import` finds, in place of the last registry's."""
        if PluginModules.active is self and not self._waiting:
            return
        with _switching, without_siblings():
            if PluginModules.active:
                PluginModules.active.deactivate()
            while self._waiting:
                self._give_names(self._waiting.pop(0))
            self._displaced = take_out(self._own)
            sys.modules.update(self._set_aside)
            sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
            SiblingModules.of_plugin_files = self._specs
            PluginModules.active = self

    def deactivate(self) -> None:
        """Take the modules out of `sys.modules`, and keep them for the next `activate`."""
        PluginModules.active = None
        SiblingModules.of_plugin_files = {}
        sys.meta_path.remove(self)
        self._set_aside = take_out(self._own)
        sys.modules.update(self._displaced)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        """As a finder: come before any copy of a plugin, but after a bot's own module."""
        if SiblingModules.active and name in SiblingModules.active.rivals:
            return None
        return self._specs.get(name)

    def create_module(self, spec: ModuleSpec) -> None:
        """As a loader: ask for an ordinary module."""

    def exec_module(self, module: ModuleType) -> None:
        """As a loader: run a plugin, which finds its own siblings even if a bot imports it."""
        file = Path(str(self._specs[module.__name__].origin))
        with SiblingModules(file, is_plugin=True).while_importing():
            execute(module, file, str(file))

    def _give_names(self, file: Path) -> None:
        if file in self._names:
            return
        name = file.stem
        self._names[file] = ""
        if self._is_free(name, file):
            if installed := _installed_module(name):
                self._specs[name] = installed  # so that the plugin's folder does not hide it
            else:
                self._names[file] = name
                self._claim(ModuleSpec(name, self, origin=str(file)))  # type: ignore[arg-type]
        for sibling in imported_siblings(file):
            if self._is_free(sibling.name, Path(str(sibling.origin))):
                self._claim(sibling)

    def _is_free(self, name: str, file: Path) -> bool:
        if "." in name or name in sys.stdlib_module_names or name in self._installed:
            return False
        if name in self._specs:  # an earlier plugin may import this one from beside it
            return self._specs[name].origin == str(file) and name not in self._names.values()
        if name not in sys.modules:
            return True
        imported = Path(getattr(sys.modules[name], "__file__", None) or "")
        return is_copy(imported, file) or has_hooks(imported)

    def _claim(self, spec: ModuleSpec) -> None:
        """What the user's own program has imported already is not run again."""
        self._specs[spec.name] = spec
        self._own.add(spec.name)
        imported = getattr(sys.modules.get(spec.name), "__file__", None)
        if imported and is_copy(Path(imported), Path(str(spec.origin))):
            self._set_aside |= imported_under([spec.name])


def _installed_module(name: str) -> ModuleSpec | None:
    """The module on Python's path that has this name, and is no copy of a plugin."""
    for folder in sys.path:
        spec = PathFinder.find_spec(name, [folder])
        if spec and spec.origin:
            file = Path(spec.origin)
            if not (has_hooks(file) or is_copy(file, STAND_IN)):
                return spec
    return None
