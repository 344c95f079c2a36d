"""Making Ctrl-C and SIGTERM wait for a few steps that must all happen, or none."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from types import FrameType
from typing import TypeAlias

_Handler: TypeAlias = Callable[[int, FrameType | None], object]
_STOPPING = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class Uninterrupted:
    """Within this, a first signal waits for the end of the block. A second one does not."""

    def __init__(self) -> None:
        self._is_inside = False
        self._waiting: Callable[[], object] | None = None

    def __enter__(self) -> None:
        self._is_inside = True

    def __exit__(self, *error: object) -> None:
        self._is_inside = False
        if handle := self._waiting:
            self._waiting = None
            handle()

    def receive(self, handler: _Handler, number: int, frame: FrameType | None) -> None:
        """Pass a signal on to its own handler, now or later."""
        if self._is_inside and not self._waiting:
            self._waiting = partial(handler, number, frame)
        else:
            self._waiting = None
            handler(number, frame)


@contextmanager
def deferring_signals() -> Iterator[Uninterrupted]:
    """Give an `Uninterrupted` to enter many times, as setting handlers is slow beside a game."""
    uninterrupted = Uninterrupted()
    replaced = []
    for number in _STOPPING:
        handler = signal.getsignal(number)
        if callable(handler) and threading.current_thread() is threading.main_thread():
            ours = partial(uninterrupted.receive, handler)
            signal.signal(number, ours)
            replaced.append((number, ours, handler))
    try:
        yield uninterrupted
    finally:
        for number, ours, handler in replaced:
            if signal.getsignal(number) is ours:
                signal.signal(number, handler)
