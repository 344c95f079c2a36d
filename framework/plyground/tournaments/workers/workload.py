"""Keeping a runner's workers busy, whatever the work is."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from plyground.errors import NoResult
from plyground.tournaments.workers.runner import Runner, Task, WorkerLost

_LOSSES_IN_A_ROW = 20


class Workload:
    """The tasks that are running, or waiting for a worker. A lost worker's are run again."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._running: dict[Future[object], Task] = {}
        self._room = 0
        self._losses = 0

    @property
    def is_done(self) -> bool:
        """Whether every task's result has been taken."""
        return not self._running

    def add(self, task: Task) -> None:
        """Start a task as soon as a worker is free."""
        self._running[self._runner.submit(task)] = task

    def fill(self, next_task: Callable[[], Task | None], per_worker: int) -> None:
        """Add tasks until there are so many, or `next_task` gives None.

        With two tasks `per_worker`, one is always waiting, and so the worker is never idle.
        """
        self._room = per_worker * max(1, self._runner.count())
        while len(self._running) < self._room and (task := next_task()):
            self.add(task)

    def results(self, timeout: float) -> Iterator[Any]:
        """Wait up to so many seconds for a task to end, and yield the result of each that has."""
        for future in wait(self._running, timeout, return_when=FIRST_COMPLETED).done:
            task = self._running.pop(future)
            try:
                result = future.result()
            except WorkerLost as error:
                self._losses += 1
                if self._losses > _LOSSES_IN_A_ROW + self._room:
                    raise NoResult(
                        f"the workers keep dying; check their memory, and resume\n{error}"
                    ) from error
                self.add(task)
            else:
                self._losses = 0
                yield result
