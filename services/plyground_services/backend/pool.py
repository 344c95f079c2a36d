"""The worker processes that do the thinking, and the bounded queue in front of them.

All of this runs on the event loop, but for the threads that wait on a worker or start one.
"""

import asyncio
import math
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple

from plyground import Forfeit, PlygroundError
from plyground.isolation import ChildError, Killed, Overdue, Worker
from plyground_services.backend.config import GRACE_SECONDS, STARTUP_SECONDS
from plyground_services.backend.status import CallError, WorkerLost

_POLL_SECONDS = 0.02
_CHECK_IDLE_SECONDS = 0.2
_RESTART_SECONDS = 1.0
# Of the time until a deadline, this share and these seconds are kept for the answer to get there.
_ANSWER_SHARE = 0.05
_ANSWER_SECONDS = 0.02


class Job(NamedTuple):
    """A call of a method of `worker.Handler`, which takes the seconds and then the arguments."""

    method: str
    seconds: float
    arguments: Sequence[object]
    deadline: float = math.inf
    """When the caller stops waiting, on `time.monotonic`. The seconds are cut down to fit."""
    prepare: Sequence[object] = ()
    """If there are any, the arguments of `Handler.prepare`, which runs first and off the clock."""
    grace: float = GRACE_SECONDS
    """How long the worker may run over the seconds before it is replaced."""


class Pool:
    """Workers, each replaced by `start_worker` when it dies. `log` hears of starts that fail."""

    def __init__(
        self,
        workers: Sequence[Worker],
        start_worker: Callable[[], Worker],
        queue: int,
        log: Callable[[str], None],
    ) -> None:
        self.active_jobs = 0
        """How many jobs are running, or waiting for a worker."""
        self.workers_replaced = 0
        self._start_worker = start_worker
        self._log = log
        self._max_jobs = len(workers) + queue
        self._live_workers = len(workers)
        self._is_draining = False
        self._is_closed = False
        self._last_start_failed = False
        self._idle = list(workers)  # the last used is taken first, as it has the warmest caches
        self._queue = asyncio.Lock()  # it is given to jobs in the order in which they came
        self._has_changed = asyncio.Event()
        self._threads = ThreadPoolExecutor(len(workers))
        self._loop = asyncio.get_running_loop()
        self._idle_checks = self._loop.create_task(self._check_idle_workers())

    @property
    def why_unavailable(self) -> str:
        """Why no job can be run now, or "" while they can."""
        if self._is_draining:
            return "this server is stopping"
        if self._last_start_failed and not self._live_workers:
            return "this server cannot start a worker; its log has the cause"
        return ""

    async def run(self, job: Job) -> Any:
        """Return a job's result. If its worker is killed, it is given to one more."""
        for _ in range(2):
            with suppress(Killed):
                value, _seconds = await self.run_once(job)
                return value
        raise WorkerLost

    async def run_once(self, job: Job) -> tuple[Any, float]:
        """Return one worker's result and seconds, which leave out the queue and `prepare`.

        Cancelling this interrupts the job, and frees the worker.
        """
        if reason := self.why_unavailable:
            raise CallError("UNAVAILABLE", reason)
        if self.active_jobs >= self._max_jobs:
            raise CallError("RESOURCE_EXHAUSTED", "every worker is busy; try again")
        self.active_jobs += 1
        try:
            worker = await self._take()
            answer: asyncio.Future[tuple[Any, float]] = self._loop.create_future()
            self._threads.submit(self._call_in_thread, worker, job, answer)
            return await answer
        finally:
            self.active_jobs -= 1

    async def drain(self, seconds: float) -> None:
        """Refuse new jobs, and wait up to that long for those that are here."""
        self._is_draining = True
        await _wait_until(lambda: not self.active_jobs, seconds)

    async def close(self) -> None:
        """End the workers, once their jobs have been cancelled."""
        self._is_draining = True
        self._is_closed = True
        self._idle_checks.cancel()
        await _wait_until(lambda: len(self._idle) >= self._live_workers, GRACE_SECONDS)
        self._threads.shutdown(wait=False)
        for worker in self._idle:
            worker.close()

    def _call_in_thread(self, worker: Worker, job: Job, answer: asyncio.Future[Any]) -> None:
        time_left = (job.deadline - time.monotonic()) * (1 - _ANSWER_SHARE) - _ANSWER_SECONDS
        seconds = max(0.0, min(job.seconds, time_left))
        outcome: object
        try:
            worker.forget_output()  # it was printed for another job
            if job.prepare:
                worker.call("prepare", *job.prepare, timeout=STARTUP_SECONDS, wanted=self._is_open)
            value = worker.call(
                job.method,
                seconds,
                *job.arguments,
                timeout=seconds + job.grace,
                wanted=lambda: not answer.cancelled(),
            )
            outcome = value, worker.elapsed()
        except Exception as error:  # noqa: BLE001 - it is raised where the answer is awaited
            if isinstance(error, Overdue) and not answer.cancelled():
                worker.close()
            outcome = error
        self._on_loop(self._finish, worker, answer, outcome)

    def _finish(self, worker: Worker, answer: asyncio.Future[Any], outcome: object) -> None:
        self._give_back(worker)
        if answer.cancelled():
            return
        if isinstance(outcome, Exception):
            answer.set_exception(outcome)
        else:
            answer.set_result(outcome)

    async def _take(self) -> Worker:
        async with self._queue:
            while True:
                while self._idle:
                    worker = self._idle.pop()
                    if worker.alive:
                        return worker
                    self._replace(worker)
                if self._last_start_failed and not self._live_workers:
                    raise CallError("UNAVAILABLE", self.why_unavailable)
                self._has_changed.clear()
                await self._has_changed.wait()

    def _give_back(self, worker: Worker) -> None:
        if worker.alive:
            self._idle.append(worker)
            self._has_changed.set()
        else:
            self._replace(worker)

    async def _check_idle_workers(self) -> None:
        """Notice workers that die while idle, so that health is known before a job finds out."""
        while True:
            await asyncio.sleep(_CHECK_IDLE_SECONDS)
            for worker in list(self._idle):
                if not worker.alive:
                    self._idle.remove(worker)
                    self._replace(worker)

    def _replace(self, worker: Worker) -> None:
        self._live_workers -= 1
        self.workers_replaced += 1
        threading.Thread(target=self._replace_in_thread, args=[worker], daemon=True).start()

    def _replace_in_thread(self, worker: Worker) -> None:
        worker.close()
        while self._is_open():
            try:
                self._on_loop(self._add, self._start_worker())
                return
            except (ChildError, Forfeit, PlygroundError, OSError) as error:
                self._on_loop(self._note_failed_start, error)
                time.sleep(_RESTART_SECONDS)

    def _add(self, worker: Worker) -> None:
        self._live_workers += 1
        self._last_start_failed = False
        self._give_back(worker)

    def _note_failed_start(self, error: Exception) -> None:
        self._log(f"a worker failed to start: {error}")
        self._last_start_failed = True
        self._has_changed.set()

    def _is_open(self) -> bool:
        return not self._is_closed

    def _on_loop(self, function: Callable[..., None], *arguments: object) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(function, *arguments)


async def _wait_until(condition: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        await asyncio.sleep(_POLL_SECONDS)
