"""Running a bot file so that it finds what it would under `python bot.py`."""

import sys
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import ClassVar

from plyground.errors import SpecError
from plyground.registry.loader import SiblingModules, execute, existing_file, unused_name


class Script:
    """A bot file's module. Within `with`, its siblings can be imported, and it is `__main__`.

    The module has its file's name, so that a process that it spawns can import it. Its own
    `__name__` is never `__main__`, so its training or testing code does not run.
    """

    owns_the_process: ClassVar[bool] = False

    def __init__(self, path: str) -> None:
        self.path = path
        self.file = existing_file(path)
        self._siblings = SiblingModules(self.file.parent)
        self._siblings.activate()
        self._name = self._free_name()
        self.module = ModuleType(self._name)
        self._code: CodeType | None = None
        self._main = ModuleType("__main__")
        # For pickles that the bot saved when it was run as a script. With no `__file__` here,
        # multiprocessing does not run the file a second time.
        vars(self._main)["__getattr__"] = self._attribute
        if Script.owns_the_process:
            sys.argv[:] = [path]

    def __enter__(self) -> None:
        self._siblings.activate()
        self._callers_main = sys.modules["__main__"]
        sys.modules["__main__"] = self.module if self._name == _SPAWNED_MAIN else self._main

    def __exit__(self, *error: object) -> None:
        if not Script.owns_the_process:
            sys.modules["__main__"] = self._callers_main

    def run(self) -> None:
        """Execute the file, with no globals. `SpecError` names the line at which that failed."""
        if self._name == _SPAWNED_MAIN:
            self.module = ModuleType(self._name)
        else:
            spec = spec_from_file_location(self._name, self.file.with_suffix(".py"))
            assert spec
            # As a package, it can have `from .helpers import x`.
            spec.submodule_search_locations = [str(self.file.parent)]
            self.module = module_from_spec(spec)
        vars(self.module).setdefault("__path__", [str(self.file.parent)])
        with self:
            try:
                self._code = execute(self.module, self.file, self.path, self._code)
            except SpecError as error:
                summary, _, details = str(error).partition("\n")
                advice = missing_file_advice(error.__cause__, self.file)
                raise SpecError(f"{summary}{advice}\n{details}") from error.__cause__

    def _attribute(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.module, name)

    def _free_name(self) -> str:
        stem = self.file.stem
        if stem and "." not in stem and stem not in sys.modules:
            found = find_spec(stem)
            if found and found.origin == str(self.file) and self.file.suffix == ".py":
                return stem
        return _SPAWNED_MAIN if Script.owns_the_process else unused_name()


_SPAWNED_MAIN = "__mp_main__"
"""What multiprocessing calls a script that it runs again by path: for a name like `random.py`."""


def missing_file_advice(error: BaseException | None, bot: Path) -> str:
    """Advice for a bot that failed to open a file of its own by a relative path."""
    if not isinstance(error, OSError) or Path.cwd() == bot.parent:
        return ""
    words = [str(error.filename)] if error.filename else str(error).replace("'", " ").split()
    for name in words:
        if not Path(name).is_absolute() and (bot.parent / name).is_file():
            return (
                " (that file is beside the bot, but the working folder is the referee's; "
                f"open Path(__file__).parent / {name!r})"
            )
    return ""
