"""Running a user's Python file as a module, with the files beside it importable."""

import io
import itertools
import linecache
import sys
from importlib import machinery
from importlib.util import decode_source
from pathlib import Path
from types import CodeType, ModuleType
from typing import ClassVar

from plyground.errors import SpecError, headline, their_traceback
from plyground.text import decoded

_module_numbers = itertools.count()


class SiblingModules:
    """The modules beside one file.

    Two folders can each have a `helpers.py`, so only one folder is importable at a time.
    """

    active: ClassVar["SiblingModules | None"] = None

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._set_aside: dict[str, ModuleType] = {}
        self._imported_before: set[str] = set()
        self._added_to_path = False

    def activate(self) -> None:
        """Make these the modules that `import` finds, in place of the last file's."""
        if SiblingModules.active is self:
            return
        if SiblingModules.active:
            SiblingModules.active.deactivate()
        SiblingModules.active = self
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

    def _is_in_folder(self, name: str) -> bool:
        package = sys.modules.get(name.partition(".")[0])
        spec = getattr(package, "__spec__", None)
        if spec is None:
            return False
        places = [*(spec.submodule_search_locations or ()), spec.origin]
        return any(place and Path(place).parent == self._folder for place in places)


def _add_to_path(folder: str) -> None:
    """Put a folder after the standard library, so that a student's `random.py` hides nothing."""
    installed = (index for index, entry in enumerate(sys.path) if entry.endswith("-packages"))
    sys.path.insert(next(installed, len(sys.path)), folder)
    sys.path_importer_cache[folder] = machinery.FileFinder(
        folder,
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (_SiblingLoader, [".py", ".PY"]),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
    )


class _SiblingLoader(machinery.SourceFileLoader):
    """Reads helpers as the main file is read, and leaves no bytecode in the user's folder."""

    def get_code(self, fullname: str) -> CodeType:
        return _compiled(Path(self.path))


def existing_file(path: str) -> Path:
    """The absolute path of a Python file that a user named."""
    try:
        if Path(path).is_file():
            return Path(path).resolve()
    except OSError as error:
        raise SpecError(f"cannot open {path}: {error.strerror}") from error
    raise SpecError(f"there is no file {path}; check the path, which is taken from {Path.cwd()}")


def source_of(file: Path) -> str:
    """The text of a Python file.

    The language has its own rule: UTF-8, or whatever a `# coding:` line declares. A file that
    Python would refuse, such as one in UTF-16 from Notepad, is read like any other text file.
    """
    content = file.read_bytes()
    try:
        return decode_source(content)
    except (SyntaxError, UnicodeError, LookupError):
        return decoded(content)


def _compiled(file: Path) -> CodeType:
    source = source_of(file)
    # A traceback quotes lines from this cache, and might not be able to decode the file itself.
    lines = io.StringIO(source, newline=None).readlines()
    linecache.cache[str(file)] = (len(source), None, lines, str(file))
    return compile(source, file, "exec", dont_inherit=True)


def unused_name() -> str:
    """A name for a module that cannot have its file's name."""
    return f"_plyground_file_{next(_module_numbers)}"


def run_file(path: str) -> ModuleType:
    """Execute a plugin's file as a new module. `SpecError` names the line at which that failed."""
    file = existing_file(path)
    module = ModuleType(unused_name())
    SiblingModules(file.parent).activate()
    execute(module, file, path)
    return module


def execute(module: ModuleType, file: Path, path: str, code: CodeType | None = None) -> CodeType:
    """Run `file`, which the user called `path`, in `module`.

    The result is the compiled code. Pass it back as `code` to run the file again without reading.
    """
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # dataclasses and pickles look their module up by name
    try:
        code = code or _compiled(file)
        exec(code, vars(module))
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        sys.modules.pop(module.__name__, None)
        raise SpecError(
            f"{path} does not load: {headline(error)}\n{their_traceback(error)}"
        ) from error
    return code
