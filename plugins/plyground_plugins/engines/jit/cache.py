"""Machine code on disk, in files that are never run if they are stale or damaged.

Numba's own files have no checksum, so a damaged one crashes the process. Numba also watches only
the source file of the outermost function, and would miss an edit to a helper.
"""

import hashlib
import logging
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numba
from numba.core import serialize

log = logging.getLogger("plyground")

_UNRESOLVED_CALL = b".numba.unresolved$"  # marks a call that would crash once loaded from a file
_CHECKSUM_BYTES = hashlib.sha256().digest_size


class CacheFile:
    """Takes the place of Numba's `IndexDataCacheFile`. A file is a SHA-256 and then a pickle."""

    def __init__(self, folder: str, function: Callable[..., Any]) -> None:
        self._folder = Path(folder)
        self._folders_to_read = [self._folder]
        if not numba.config.CACHE_DIR:  # type: ignore[attr-defined]
            # Numba picks a folder that it can write to, and so would miss what an installer left.
            self._folders_to_read.append(Path(function.__code__.co_filename).parent / "__pycache__")
        self._name = f"{function.__name__}-{identity_of(function)}"
        self._sources = _digest_of_sources(function)

    def load(self, key: tuple[object, ...]) -> object:
        """What was saved, or None, which makes Numba compile."""
        for folder in self._folders_to_read:
            try:
                content = (folder / self._file_name(key)).read_bytes()
            except OSError:
                continue
            checksum, pickled = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
            if hashlib.sha256(pickled).digest() == checksum:
                return pickle.loads(pickled)
        return None

    def save(self, key: tuple[object, ...], code: object) -> None:
        """Keep the code in place of any from older sources. A full disk is no error."""
        pickled = serialize.dumps(code)  # type: ignore[no-untyped-call]
        if _UNRESOLVED_CALL in pickled:
            log.warning(
                "%s is compiled on every run, as Numba cannot keep a recursion through two "
                "functions, or through two signatures of one: pass np.int64(1) and not 1",
                self._name,
            )
            return
        path = self._folder / self._file_name(key)
        unfinished = path.with_suffix(f".{os.getpid()}")
        try:
            with suppress(OSError):
                unfinished.write_bytes(hashlib.sha256(pickled).digest() + pickled)
                unfinished.replace(path)
                self._remove_stale_files()
        finally:
            with suppress(OSError):
                unfinished.unlink()

    def _remove_stale_files(self) -> None:
        for path in self._folder.glob(f"{self._name}-*.nbc"):
            if self._sources not in path.name:
                path.unlink()

    def _file_name(self, key: tuple[object, ...]) -> str:
        signature, processor = key[:2]
        platform = _digest(signature, processor, numba.__version__, sys.version)
        return f"{self._name}-{self._sources}-{platform}.nbc"


def identity_of(function: Callable[..., Any]) -> str:
    """A name that is the same in every process, and differs between one factory's closures."""
    enclosed: list[object] = []
    for value in _enclosed_by(function):
        helper = _python_function(value)
        if helper is None:
            enclosed.append(value)
        elif helper is not function:
            enclosed.append((helper.__module__, helper.__qualname__))
    return _digest(function.__module__, function.__qualname__, enclosed)


def _digest_of_sources(function: Callable[..., Any]) -> str:
    """A digest of the Python files here, and beside each compiled function that this one uses."""
    reached = {function}
    waiting = [function]
    while waiting:
        for value in _values_used_by(waiting.pop()):
            helper = _python_function(value)
            if helper and helper not in reached:
                reached.add(helper)
                waiting.append(helper)
    folders = {Path(helper.__code__.co_filename).parent for helper in reached}
    folders.add(Path(__file__).parent)
    sources = sorted(source for folder in folders for source in folder.glob("*.py"))
    return _digest(*(source.read_bytes() for source in sources))


def _values_used_by(function: Callable[..., Any]) -> list[object]:
    """The globals that a function names, what it encloses, and those modules' members it names."""
    names = function.__code__.co_names
    values = [function.__globals__.get(name) for name in names] + _enclosed_by(function)
    modules = [value for value in values if isinstance(value, ModuleType)]
    for module in modules:
        values += [vars(module).get(name) for name in names]
    return values


def _python_function(value: object) -> FunctionType | None:
    """The Python function behind a compiled one, or None for any other value."""
    return getattr(value, "__dict__", {}).get("py_func")


def _enclosed_by(function: Callable[..., Any]) -> list[object]:
    values = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # empty while a function that calls itself is being defined
            values.append(cell.cell_contents)
    return values


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
