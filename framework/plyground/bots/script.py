"""Running a bot file so that it finds what it would under `python bot.py`."""

import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType

from plyground.bots.hosted_paths import HostedPaths
from plyground.core.randomness import seeded
from plyground.errors import SpecError
from plyground.registry.loader import execute, existing_file, unused_name
from plyground.registry.siblings import SiblingModules

_SPAWNED_MAIN = "__mp_main__"
"""What multiprocessing calls a script when it runs it again, by its path, in a new process."""


class Script:
    """A bot file's module. Within `with`, the files beside it can be imported.

    The module has its file's name, so that a process that it spawns can import it. Its own
    `__name__` is never `__main__`, so its training or testing code does not run. But its classes
    can be found in `__main__`, which is where its pickles say that they are.

    If it `owns_process`, then `sys.argv` and `__main__` are its own for good.
    """

    def __init__(
        self, path: str, pip_names: Callable[[], Mapping[str, str]], *, owns_process: bool = False
    ) -> None:
        """`pip_names` gives the package to install for each module whose package is known."""
        self.path = path
        self.file = existing_file(path)
        self._pip_names = pip_names
        self._owns_process = owns_process
        self._siblings = SiblingModules(self.file)
        self._siblings.activate()
        self._name = self._module_name()
        self.module = ModuleType(self._name)
        self._code: CodeType | None = None
        self._hosted_paths: HostedPaths | None = None
        self._while_running = ExitStack()
        # With no `__file__` in this stand-in, multiprocessing does not run the file a second time.
        self._main = ModuleType("__main__")
        vars(self._main)["__getattr__"] = self._attribute
        if owns_process:
            sys.argv[:] = [path]

    def __enter__(self) -> None:
        self._siblings.activate()
        self._siblings.is_in_use = True
        if self._hosted_paths:
            self._while_running.enter_context(self._hosted_paths.applied_to_imports())
        self._callers_main = sys.modules["__main__"]
        sys.modules["__main__"] = self.module if self._name == _SPAWNED_MAIN else self._main

    def __exit__(self, *error: object) -> None:
        self._while_running.close()
        if not self._owns_process:
            sys.modules["__main__"] = self._callers_main
            self._siblings.release()

    def stand_in_for(self, hosted_folder: str) -> None:
        """Make that path, wherever its code names it, mean its own folder. Call this first."""
        self._hosted_paths = HostedPaths(hosted_folder, self.file.parent)
        with suppress(Exception):  # `run` will compile it again, and explain
            self._code = self._hosted_paths.code_of(self.file)

    def run(self) -> None:
        """Run the file in a new module. `SpecError` names the line at which that failed."""
        self.module = self._new_module()
        # With a fixed seed, a table of random numbers that it builds is the same everywhere.
        with self, seeded(0):
            try:
                self._code = execute(self.module, self.file, self.path, self._code)
            except SpecError as error:
                summary, _, details = str(error).partition("\n")
                advice = self.advice(error.__cause__)
                raise SpecError(f"{summary}{advice}\n{details}") from error.__cause__

    def advice(self, error: BaseException | None) -> str:
        """Advise a bot that lacks a known package, or opened its own file by a relative path."""
        if isinstance(error, ModuleNotFoundError):
            package = self._pip_names().get(error.name or "")
            return f" (to get it, run: pip install {package})" if package else ""
        folder = self.file.parent
        if not isinstance(error, OSError) or Path.cwd() == folder:
            return ""
        # Some libraries name the file only in their message.
        names = [str(error.filename)] if error.filename else str(error).replace("'", " ").split()
        for name in names:
            if not Path(name).is_absolute() and (folder / name).is_file():
                return (
                    " (that file is beside the bot, but the working folder is the referee's; "
                    f"open Path(__file__).parent / {name!r})"
                )
        return ""

    def _new_module(self) -> ModuleType:
        """Make it a package, so that it can have `from .helpers import x`."""
        folders = [str(self.file.parent)]
        if self._name == _SPAWNED_MAIN:
            module = ModuleType(self._name)
            module.__path__ = folders
            return module
        file = self.file.with_suffix(".py")
        spec = spec_from_file_location(self._name, file, submodule_search_locations=folders)
        assert spec
        return module_from_spec(spec)

    def _attribute(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.module, name)

    def _module_name(self) -> str:
        """Use the file's name if importing that gives this file, as `import random` would not."""
        stem = self.file.stem
        if stem and "." not in stem and stem not in sys.modules:
            found = find_spec(stem)
            if found and found.origin == str(self.file) and self.file.suffix == ".py":
                return stem
        return _SPAWNED_MAIN if self._owns_process else unused_name()
