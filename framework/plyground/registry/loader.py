"""Running a user's Python file as a module."""

import io
import itertools
import linecache
import re
import sys
from collections.abc import Iterable, Iterator
from importlib.util import decode_source
from pathlib import Path
from types import CodeType, ModuleType

from plyground.errors import SpecError, headline, their_traceback
from plyground.text import decoded

_module_numbers = itertools.count()
# Parsing every plugin would take most of a second, and a student's syntax tree can take a hundred
# times its file's size. A name too many does no harm.
_IMPORT = r"""(?mx)
    ^[^!-~\n]*+                                     # After nothing visible on its line,
    (?: from[ \t]++(\w++)[\w.]*+[ \t]++import\b     # either `from a.b import`,
    | import[ \t]++([\w., \t]++) )                  # or `import a.b as c, d`.
"""
_FIRST_WORD_OF_AN_ITEM = r"(?:^|,)\s*+(\w++)"


def existing_file(path: str) -> Path:
    """The absolute path of a Python file that a user named."""
    try:
        if Path(path).is_file():
            return Path(path).resolve()
    except OSError as error:
        raise SpecError(f"cannot open {path}: {error.strerror}") from error
    raise SpecError(f"there is no file {path}; check the path, which is taken from {Path.cwd()}")


def is_copy(one: Path, other: Path) -> bool:
    """Whether two files have the same content, but perhaps for Windows' line endings."""
    try:
        return _lines(one) == _lines(other)
    except OSError:
        return False


def _lines(file: Path) -> list[bytes]:
    # What `open` reads in a bot's process would be counted among the bot's dependencies.
    with io.FileIO(file) as opened:
        return opened.readall().splitlines()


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


def has_hooks(file: Path) -> bool:
    """Whether a file seems to be a plugin, though it may be out of date or broken."""
    try:
        return "hookimpl" in source_of(file)
    except OSError:
        return False


def imports_in(code: str) -> Iterator[str]:
    """The top-level modules that the lines of a Python file import."""
    for after_from, after_import in re.findall(_IMPORT, code):
        yield from re.findall(_FIRST_WORD_OF_AN_ITEM, after_from or after_import)


def imported_names(paths: Iterable[Path]) -> set[str]:
    """The top-level names that the Python files at or below these paths import, less Python's."""
    names: set[str] = set()
    for path in paths:
        files = path.rglob("*.py") if path.is_dir() else [path]
        for file in files:
            if file.suffix == ".py" and file.is_file():
                names.update(imports_in(source_of(file)))
    return names - sys.stdlib_module_names


def compiled(file: Path) -> CodeType:
    """The code of a Python file."""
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
    execute(module, file, path)
    return module


def execute(module: ModuleType, file: Path, path: str, code: CodeType | None = None) -> CodeType:
    """Run `file`, which the user called `path`, in `module`.

    The result is the compiled code. Pass it back as `code` to run the file again without reading.
    """
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # dataclasses and pickles look their module up by name
    try:
        code = code or compiled(file)
        exec(code, vars(module))
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        sys.modules.pop(module.__name__, None)
        raise SpecError(
            f"{path} does not load: {headline(error)}\n{their_traceback(error)}"
        ) from error
    return code
