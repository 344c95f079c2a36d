"""Keeping the garbage collector off the clock: one pass can take longer than a quick move has."""

import gc
import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

_NO_PAUSE = nullcontext()


def without_garbage_collection(
    seconds: float | None, *, up_to: float = math.inf
) -> AbstractContextManager[None]:
    """Hold off the collector, in work that has so many seconds, unless that is over `up_to`."""
    if seconds is None or seconds > up_to:
        return _NO_PAUSE
    return paused_collector()


@contextmanager
def paused_collector() -> Iterator[None]:
    """Hold off the collector, and then leave it as it was."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
