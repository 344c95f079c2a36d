"""Compiled functions, and the memory that they share with Python."""

import atexit
import gc
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import binding as llvm  # type: ignore[import-untyped]
from numba.core import event
from numpy.typing import NDArray

from plyground_plugins.engines.jit.cache import CacheFile, identity_of

log = logging.getLogger("plyground")

_Function = TypeVar("_Function", bound=Callable[..., Any])
_njit: Any = numba.njit
_NO_WRAPPERS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}  # they slow compilation
_CACHE_LINE = 64  # bytes; a vector that straddles two lines takes twice as long to read
_HUGE_PAGE = 2 << 20  # bytes; a large table is quicker to reach on huge pages


def compiled(function: _Function) -> _Function:
    """Compile a function that only compiled code calls. A call from Python would crash."""
    return cast(_Function, _njit(**_NO_WRAPPERS)(_uniquely_named(function)))


def inlined(function: _Function) -> _Function:
    """As `compiled`, but the function is copied into each caller."""
    return cast(_Function, _njit(forceinline=True, **_NO_WRAPPERS)(_uniquely_named(function)))


def expanded(function: _Function) -> _Function:
    """As `inlined`, but the function is copied like a macro, before anything is compiled.

    Numba optimises a function together with all that it calls. So this is for a step that has one
    caller and calls much code itself, which would otherwise be optimised once more.
    """
    return cast(_Function, _njit(inline="always")(_uniquely_named(function)))


def load(function: _Function, *argument_types: Any, title: str = "") -> _Function:
    """Compile a function for Python to call, or fetch it from disk. Its calls release the GIL.

    An edit to a Python file beside any function that it calls makes it compile again. Other files
    are not watched, so pass weights as arguments. A closure may enclose compiled functions and
    plain constants. If there is a `title`, a line of the log says what is being compiled.
    """
    _uniquely_named(function)
    _stop_optimisers_leaking()
    loaded = _with_disk_cache(function) or _njit(nogil=True)(function)
    with event.install_listener("numba:compile", _CompilingNotice(title)):
        loaded.compile(tuple(numba.from_dtype(np.dtype(each)) for each in argument_types))
    loaded.disable_compile()  # convert Python's integers, and never compile again for their type
    _shorten_garbage_collections()
    return cast(_Function, loaded)


def _stop_optimisers_leaking() -> None:
    """llvmlite 0.50 never frees a pass manager, which wastes 40 MB in compiling the chess engine.

    It has a method that does so, but the empty one of another base class hides it.
    """
    with suppress(AttributeError):  # a later version may have mended it in another way
        for manager in (llvm.ModulePassManager, llvm.FunctionPassManager):
            manager._dispose = llvm.NewPassManager._dispose  # noqa: SLF001


def _shorten_garbage_collections() -> None:
    """Numba keeps 100,000 objects, and one pass over them can take all of a quick move's time.

    So the collector is told to skip whatever is alive now, until the program ends.
    """
    gc.collect()
    gc.freeze()
    atexit.register(gc.unfreeze)  # so that a file which nobody closed is still written


def _with_disk_cache(function: Callable[..., Any]) -> Any:
    """Numba's wrapper for a function, which keeps its code in a `CacheFile`; or None if it cannot.

    Numba has no public way to replace its cache file. If a later version has moved the private
    attribute, no cache is better than Numba's own, which could run stale code.
    """
    try:
        loaded = _njit(nogil=True, cache=True)(function)
    except RuntimeError:  # no folder can be written
        return None
    cache: Any = getattr(loaded, "_cache", None)
    if not hasattr(cache, "_cache_file"):
        log.warning("Numba %s must compile the engines on every run", numba.__version__)
        return None
    cache._cache_file = CacheFile(loaded.stats.cache_path, function)  # noqa: SLF001
    return loaded


class _CompilingNotice(event.Listener):
    """Says once why there is a wait. Numba reports nothing for code that it finds in its cache."""

    def __init__(self, title: str) -> None:
        self._title = title

    def on_start(self, _: object) -> None:
        if self._title:
            log.info("Compiling %s, which takes 10 to 20 seconds the first time.", self._title)
        self._title = ""

    def on_end(self, _: object) -> None:
        pass


def _uniquely_named(function: _Function) -> _Function:
    """Machine code is linked by name, so two games' copies of one search must not share a name."""
    if function.__closure__:
        function.__qualname__ += f"_{identity_of(function)}"
    return function


def record(layout: np.dtype[np.void], **fields: object) -> Any:
    """A struct that Python and compiled code share. Fields that are not given start as zero.

    Numba passes a record as a bare pointer, where an array would cost seven words and an atomic
    reference count at every call.
    """
    struct = _aligned_zeros(layout.itemsize, _CACHE_LINE).view(layout)[0]
    for name, value in fields.items():
        struct[name] = value
    return struct


def address_of(struct: Any) -> int:
    """Where a `record` is in memory."""
    return int(struct.base.ctypes.data)


def table_memory(size: int) -> NDArray[np.uint8]:
    """Zero bytes for a transposition table. Keep them alive while their address is in use."""
    return _aligned_zeros(size, _HUGE_PAGE)


def _aligned_zeros(size: int, alignment: int) -> NDArray[np.uint8]:
    memory = np.empty(size + alignment, np.uint8)
    start = -memory.ctypes.data % alignment
    aligned = memory[start : start + size]
    aligned.fill(0)  # unlike `np.zeros`, this takes the page faults now and not on a move's clock
    return aligned
