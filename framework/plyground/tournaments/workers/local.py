"""Running tasks on this machine: in worker processes, or in this one."""

import base64
import logging
import math
import os
import pickle
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from plyground.errors import ChildError, PlygroundError
from plyground.isolation.launch import SCRATCH_VARIABLE, Launch, new_scratch
from plyground.isolation.worker import Worker
from plyground.registry.registry import Registry
from plyground.tournaments.workers.runner import Runner, Task, WorkerLost, result_of, run_task

log = logging.getLogger("plyground")

_STARTUP_SECONDS = 120
_STOP_SECONDS = 60
_FROZEN_SECONDS = 10
_MAX_RESULT_BYTES = 1 << 30


class InThisProcess(Runner):
    """One task at a time, for players that cannot leave the caller's process."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry

    def submit(self, task: Task) -> Future[Any]:
        future: Future[Any] = Future()
        with self._registry.as_the_runs():
            future.set_result(task())
        return future

    def count(self) -> int:
        return 1

    def finish(self, last_task: Task, patience: float) -> list[Any]:
        return [last_task()]


class LocalWorkers(Runner):
    """`count` processes, and as many threads to feed them.

    If `pinned`, and there are enough, each keeps to its own share of the processors. A bot with
    many threads then takes nothing from another game.
    """

    def __init__(self, count: int, registry: Registry, *, pinned: bool) -> None:
        processors = []
        if pinned and sys.platform == "linux":
            processors = sorted(os.sched_getaffinity(0))
        if len(processors) < count:
            processors = []
        self._workers = [_LocalWorker(processors[n::count], registry) for n in range(count)]
        self._idle = self._workers.copy()
        self._threads = ThreadPoolExecutor(count)

    def submit(self, task: Task) -> Future[Any]:
        return self._threads.submit(self._run, task)

    def count(self) -> int:
        return len(self._workers)

    def finish(self, last_task: Task, patience: float) -> list[Any]:
        self._end_tasks(patience)
        self._threads = ThreadPoolExecutor(len(self._workers))
        answers = self._threads.map(lambda worker: worker.run_last(last_task), self._workers)
        return [answer for answer in answers if answer is not None]

    def close(self) -> None:
        """End them at once."""
        self._end_tasks(patience=0)
        for worker in self._workers:
            worker.close()

    def _end_tasks(self, patience: float) -> None:
        for worker in self._workers:
            worker.give_up_at = time.monotonic() + patience
        self._threads.shutdown(cancel_futures=True)

    def _run(self, task: Task) -> object:
        worker = self._idle.pop()
        try:
            return worker.run(task)
        finally:
            self._idle.append(worker)


class _LocalWorker:
    """A supervised process that runs tasks on these `processors`, or on any if there are none.

    It starts when it is first needed, and is replaced if it has died.
    """

    def __init__(self, processors: list[int], registry: Registry) -> None:
        self.give_up_at = math.inf
        """When to interrupt its task, by the monotonic clock."""
        self._processors = processors
        self._recipe = registry.recipe
        self._child: Worker | None = None
        self._process_id = 0
        self._next_look = 0.0
        self._seconds_stopped = 0

    def run(self, task: Task) -> object:
        """The task's result. `WorkerLost` means that the process died or froze."""
        packed = base64.b64encode(pickle.dumps(task)).decode()
        try:
            child = self._running_child()
            answer = child.call("run", packed, timeout=math.inf, wanted=self._is_wanted)
        except ChildError as error:
            if self._is_frozen():
                self.close()
                raise WorkerLost("the last was frozen") from None
            if self._child and self._child.alive:
                raise PlygroundError(f"a worker {error.message}\n{error.traceback}") from None
            raise WorkerLost(f"the last {error.message}\n{error.output}".strip()) from None
        _pass_on(child.output())
        return result_of(base64.b64decode(answer))

    def run_last(self, task: Task) -> object:
        """If the process is still there, run a task, and then let it close any reused players."""
        self.give_up_at = math.inf
        answer = None
        if self._child and self._child.alive:
            with suppress(WorkerLost, PlygroundError):
                answer = self.run(task)
            self._child.stop(_STOP_SECONDS)
            _pass_on(self._child.output())
        return answer

    def close(self) -> None:
        if self._child:
            self._child.close()

    def _running_child(self) -> Worker:
        if self._child and self._child.alive:
            return self._child
        self.close()
        self._seconds_stopped = 0
        # It needs any service's token, which it keeps from the bots that it starts.
        scratch = new_scratch()
        environment = {**os.environ, SCRATCH_VARIABLE: str(scratch)}
        launch = Launch(environment=environment, scratch=scratch, max_line=_MAX_RESULT_BYTES)
        self._child = Worker(
            f"{__name__}:TaskHandler",
            self._processors,
            self._recipe,
            startup_time=_STARTUP_SECONDS,
            launch=launch,
        )
        self._process_id = self._child.call("process_id", timeout=_STARTUP_SECONDS)
        return self._child

    def _is_wanted(self) -> bool:
        """Whether to go on waiting for an answer. Once a second, this looks at the process."""
        if time.monotonic() >= self._next_look:
            self._next_look = time.monotonic() + 1
            self._seconds_stopped = self._seconds_stopped + 1 if self._is_stopped() else 0
        return time.monotonic() < self.give_up_at and not self._is_frozen()

    def _is_frozen(self) -> bool:
        return self._seconds_stopped > _FROZEN_SECONDS

    def _is_stopped(self) -> bool:
        """Whether Linux shows it as stopped, as by SIGSTOP."""
        try:
            return b"\nState:\tT" in Path(f"/proc/{self._process_id}/status").read_bytes()
        except OSError:
            return False


def _pass_on(printed: str) -> None:
    if printed.strip():
        log.info("%s", printed.rstrip())


class TaskHandler:
    """A worker's own end. Both ends of its pipe are the framework's, so they can use pickles."""

    def __init__(self, processors: list[int], recipe: Any) -> None:
        Registry.from_recipe(recipe)  # so that this process knows the run's plugins
        if processors and sys.platform == "linux":
            os.sched_setaffinity(0, processors)  # which its bots inherit

    def process_id(self) -> int:
        """The worker's own, and not its supervisor's."""
        return os.getpid()

    def run(self, task: str) -> str:
        return base64.b64encode(run_task(base64.b64decode(task))).decode()
