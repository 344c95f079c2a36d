"""Keeping the garbage collector off the clock: one pass can take longer than a quick move has."""

import gc
import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from plyground.core.limit import Limit

_NO_PAUSE = nullcontext()


def without_garbage_collection(
    limit: Limit, *, up_to_seconds: float = math.inf
) -> AbstractContextManager[None]:
    """Hold off the collector, if the limit has a time and that is no longer than this."""
    if limit.seconds is None or limit.seconds > up_to_seconds or not gc.isenabled():
        return _NO_PAUSE
    return _paused_collector()


@contextmanager
def _paused_collector() -> Iterator[None]:
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
