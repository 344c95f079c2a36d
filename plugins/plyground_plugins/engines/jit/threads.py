"""Running a compiled search on other threads, while the calling thread stays in Python.

Compiled code cannot notice Ctrl-C or `Limit.stop`, so even one long search gets its own thread.
"""

import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

from plyground_plugins.engines.jit.table import State

_POLL_SECONDS = 0.02  # a signal does not end a wait on Windows, nor if another thread receives it

_Result = TypeVar("_Result")


def usable_threads(wanted: int) -> int:
    """No more threads than there are processors."""
    return min(wanted, os.cpu_count() or 1)


def run_threads(
    search: Callable[[State], _Result],
    states: Sequence[State],
    deadline: float,
    stop: threading.Event | None,
    while_waiting: Callable[[], None] = lambda: None,
) -> list[_Result]:
    """Call `search` with each state on a thread of its own, and give the results in order.

    All are halted as soon as one finishes, `time.perf_counter` passes the deadline, or `stop` is
    set. A search is halted by setting its state's `max_nodes` to 0, so it must keep reading that.
    Meanwhile `while_waiting` is called every few hundredths of a second.
    """
    results: dict[int, _Result] = {}
    finished: SimpleQueue[None] = SimpleQueue()

    def work(number: int) -> None:
        try:
            results[number] = search(states[number])
        finally:
            finished.put(None)

    threads = [
        threading.Thread(target=work, args=[number], name="engine", daemon=True)
        for number in range(len(states))
    ]
    try:
        for thread in threads:
            thread.start()
        _wait_for_one(finished, deadline, stop, while_waiting)
    finally:
        for state in states:
            state["max_nodes"] = 0
        for thread in threads:
            if thread.is_alive():
                thread.join()
    return [results[number] for number in sorted(results)]


def _wait_for_one(
    finished: SimpleQueue[None],
    deadline: float,
    stop: threading.Event | None,
    while_waiting: Callable[[], None],
) -> None:
    while stop is None or not stop.is_set():
        while_waiting()
        seconds_left = deadline - time.perf_counter()
        if seconds_left <= 0:
            return
        with suppress(Empty):
            finished.get(timeout=min(seconds_left, _POLL_SECONDS))
            return
