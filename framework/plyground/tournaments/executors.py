"""Where games run: here, in local workers, or on a Dask cluster."""

import base64
import contextlib
import logging
import math
import os
import pickle
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from plyground.core.settings import MAX_WORKERS, check_count
from plyground.core.turn import Forfeit
from plyground.errors import PlygroundError, SpecError
from plyground.frontend import setting
from plyground.isolation.launch import SCRATCH_VARIABLE, Launch, new_scratch
from plyground.isolation.processors import cores
from plyground.isolation.worker import LaunchedWorker
from plyground.seats.sources import FunctionPlayer
from plyground.tournaments.entrants import Entrant
from plyground.tournaments.runner import Runner, Task, WorkerLost, result_of, run_task

log = logging.getLogger("plyground")

_STARTUP_SECONDS = 120
_FROZEN_SECONDS = 10
_MAX_RESULT_BYTES = 1 << 30


class InThisProcess(Runner):
    """One task at a time, for players that cannot leave the caller's process."""

    def submit(self, task: Task) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(task())
        return future

    def count(self) -> int:
        return 1


class TaskHandler:
    """A `Worker` handler. Both ends of its pipe are the framework's, so they can use pickles."""

    def __init__(self, processors: list[int]) -> None:
        if processors and sys.platform == "linux":
            os.sched_setaffinity(0, processors)  # which its bots inherit

    def process_id(self) -> int:
        """The worker's own, and not its supervisor's."""
        return os.getpid()

    def run(self, task: str) -> str:
        """The result of a task."""
        return base64.b64encode(run_task(base64.b64decode(task))).decode()


class _LocalWorker(LaunchedWorker):
    """A supervised process that runs tasks on these `processors`, or on any."""

    def __init__(self, processors: list[int]) -> None:
        # It needs the service's token, which it keeps from the bots that it starts.
        scratch = new_scratch()
        environment = {**os.environ, SCRATCH_VARIABLE: str(scratch)}
        launch = Launch(environment=environment, scratch=scratch, max_line=_MAX_RESULT_BYTES)
        super().__init__(launch, f"{__name__}:TaskHandler", processors, seconds=_STARTUP_SECONDS)
        self._process_id = self.call("process_id", timeout=_STARTUP_SECONDS)
        self._next_look = 0.0
        self._seconds_stopped = 0

    def is_frozen(self) -> bool:
        """Whether Linux has shown it as stopped, as by SIGSTOP, at each look for a while."""
        if time.monotonic() >= self._next_look:
            self._next_look = time.monotonic() + 1
            self._seconds_stopped = self._seconds_stopped + 1 if self._is_stopped() else 0
        return self._seconds_stopped > _FROZEN_SECONDS

    def _is_stopped(self) -> bool:
        try:
            return b"\nState:\tT" in Path(f"/proc/{self._process_id}/status").read_bytes()
        except OSError:
            return False


class LocalWorkers(Runner):
    """`count` processes, each fed by a thread.

    If `pinned`, and there are enough, each keeps to its own share of the processors. A bot with
    many threads then takes nothing from another game.
    """

    def __init__(self, count: int, *, pinned: bool) -> None:
        processors = sorted(os.sched_getaffinity(0)) if pinned and sys.platform == "linux" else []
        shares = [processors[i::count] if count <= len(processors) else [] for i in range(count)]
        self._count = count
        self._share_of_thread: dict[int, list[int]] = defaultdict(shares.pop)
        self._worker_of_thread: dict[int, _LocalWorker] = {}
        self._closing = threading.Event()
        self._threads = ThreadPoolExecutor(count)

    def submit(self, task: Task) -> Future[Any]:
        return self._threads.submit(self._run, task)

    def count(self) -> int:
        return self._count

    def close(self) -> None:
        """End them at once."""
        self._closing.set()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._worker_of_thread.values():
            worker.close()

    def _run(self, task: Task) -> object:
        try:
            worker = self._worker()
        except Forfeit as failure:
            raise _lost(failure) from None

        def is_wanted() -> bool:
            return not self._closing.is_set() and not worker.is_frozen()

        try:
            packed = base64.b64encode(pickle.dumps(task)).decode()
            reply = worker.call("run", packed, timeout=math.inf, wanted=is_wanted)
        except Forfeit as failure:
            if worker.is_frozen():
                worker.close()
                raise WorkerLost("the last was frozen") from None
            if worker.alive:
                raise PlygroundError(f"a worker {failure.message}\n{failure.traceback}") from None
            raise _lost(failure) from None
        if printed := worker.output().rstrip():
            log.info("%s", printed)
        return result_of(base64.b64decode(reply))

    def _worker(self) -> _LocalWorker:
        """This thread's, which is replaced if it has died."""
        thread = threading.get_ident()
        worker = self._worker_of_thread.get(thread)
        if worker and worker.alive:
            return worker
        if worker:
            worker.close()
        worker = self._worker_of_thread[thread] = _LocalWorker(self._share_of_thread[thread])
        return worker


def _lost(failure: Forfeit) -> WorkerLost:
    return WorkerLost(f"the last {failure.message}\n{failure.output}".strip())


@contextlib.contextmanager
def _local_workers(count: int, *, pinned: bool) -> Iterator[Runner]:
    with contextlib.closing(LocalWorkers(count, pinned=pinned)) as workers:
        yield workers


def runner_for(
    entrants: Sequence[Entrant],
    workers: int | None,
    cluster: str | None,
    *,
    ponder: bool,
    sandbox: bool | None,
) -> contextlib.AbstractContextManager[Runner]:
    """Where these entrants' games will run. Nothing starts until it is entered."""
    if workers is not None:
        check_count("workers", workers, 1, MAX_WORKERS)
    if cluster and workers:
        raise SpecError(
            f"{setting('workers')} is for this machine, and a cluster has its own; use one"
        )
    if functions := [each.label for each in entrants if isinstance(each.source, FunctionPlayer)]:
        if cluster or sandbox:
            raise SpecError(
                f"{functions[0]} is a function, "
                f"which {setting('cluster' if cluster else 'sandbox')} "
                "cannot take; put it in a bot file"
            )
        return contextlib.nullcontext(InThisProcess())
    if cluster:
        from plyground.tournaments.cluster import cluster_workers

        return cluster_workers(cluster)
    return _local_workers(workers or cores(), pinned=not ponder)
