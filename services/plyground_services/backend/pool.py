"""The worker processes that do the thinking, and the bounded queue in front of them.

All of this runs on the event loop, but for the threads that wait on a worker or start one.
"""

import asyncio
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from plyground import Forfeit, PlygroundError
from plyground.isolation import Killed, Worker
from plyground_services.backend.config import GRACE_SECONDS, STARTUP_SECONDS

_WATCH_SECONDS = 0.2
_RESPAWN_SECONDS = 1.0
# Of the time to a deadline, this much is kept for the answer to get there.
_ANSWER_SHARE, _ANSWER_SECONDS = 0.05, 0.02
WORKER_LOST = "UNAVAILABLE", "the worker that had this call was lost; try again"


class Refusal(Exception):
    """A call ends with this status, such as `UNAVAILABLE`. `forfeit` is a player's fault's code."""

    def __init__(self, code: str, message: str, forfeit: str = "") -> None:
        super().__init__(message)
        self.code, self.forfeit = code, forfeit


class Timed(NamedTuple):
    """What a worker answered, and how long it took, the queue and `prepare` aside."""

    result: Any
    seconds: float


class Pool:
    """Workers, each replaced by `spawn` when it dies. `note` hears of replacements that fail."""

    def __init__(
        self,
        workers: Sequence[Worker],
        spawn: Callable[[], Worker],
        queue: int,
        note: Callable[[str], None],
    ) -> None:
        self.calls = 0
        """How many are thinking or waiting to."""
        self.replaced = 0
        self._spawn, self._note = spawn, note
        self._room, self._alive = len(workers) + queue, len(workers)
        self._draining = self._cannot_start = False
        self._idle = list(workers)  # the last used is taken first, as it has the warmest caches
        self._waiting: deque[asyncio.Future[Worker]] = deque()
        self._threads = ThreadPoolExecutor(len(workers))
        self._loop = asyncio.get_running_loop()
        self._watcher = self._loop.create_task(self._watch())

    @property
    def trouble(self) -> str:
        """Why no call can be answered; empty while they can."""
        if self._draining:
            return "this server is stopping"
        broken = self._cannot_start and not self._alive
        return "this server cannot start a worker; its log has the cause" if broken else ""

    async def call(
        self,
        method: str,
        seconds: float,
        *arguments: object,
        deadline: float = math.inf,
        prepare: Sequence[object] = (),
        grace: float = GRACE_SECONDS,
    ) -> Any:
        """The result of an `attempt`, which is made once more if its worker is killed."""
        for _ in range(2):
            with suppress(Killed):
                timed = await self.attempt(
                    method, seconds, *arguments, deadline=deadline, prepare=prepare, grace=grace
                )
                return timed.result
        raise Refusal(*WORKER_LOST)

    async def attempt(
        self,
        method: str,
        seconds: float,
        *arguments: object,
        deadline: float = math.inf,
        prepare: Sequence[object] = (),
        grace: float = GRACE_SECONDS,
    ) -> Timed:
        """Call an `AnalysisBackend` method. Cancelling this interrupts it, and frees its worker.

        It is given `seconds`, or what is left of them before `deadline` on `time.monotonic`, and
        is stopped `grace` after that. Any `prepare` are arguments for the method of that name,
        which runs first and off the clock. A `Forfeit` does not yet say whose fault it was.
        """
        if trouble := self.trouble:
            raise Refusal("UNAVAILABLE", trouble)
        if self.calls >= self._room:
            raise Refusal("RESOURCE_EXHAUSTED", "every worker is busy; try again")
        self.calls += 1
        answer: asyncio.Future[Timed] = self._loop.create_future()
        try:
            worker = await self._take()
            left = (deadline - time.monotonic()) * (1 - _ANSWER_SHARE) - _ANSWER_SECONDS
            budget = max(0.0, min(seconds, left))
            request = method, budget, *arguments
            self._threads.submit(self._ask, worker, answer, prepare, request, budget + grace)
            return await answer
        finally:
            self.calls -= 1

    async def drain(self, seconds: float) -> None:
        """Refuse new calls, and wait that long for those that are here."""
        self._draining, until = True, time.monotonic() + seconds
        while self.calls and time.monotonic() < until:
            await asyncio.sleep(0.02)

    async def close(self) -> None:
        """End the workers, once their calls have been cancelled."""
        self._watcher.cancel()
        self._draining, until = True, time.monotonic() + GRACE_SECONDS
        while len(self._idle) < self._alive and time.monotonic() < until:
            await asyncio.sleep(0.02)
        self._threads.shutdown(wait=False)
        for worker in self._idle:
            worker.close()

    def _ask(
        self,
        worker: Worker,
        answer: asyncio.Future[Any],
        prepare: Sequence[object],
        request: Sequence[Any],
        timeout: float,
    ) -> None:
        """Runs on a thread. `request` is a method's name and its arguments."""
        try:
            worker.forget_output()  # it was printed for another call
            if prepare:
                worker.call("prepare", *prepare, timeout=STARTUP_SECONDS, wanted=self._is_open)
            result = worker.call(*request, timeout=timeout, wanted=lambda: not answer.done())
            settle = partial(answer.set_result, Timed(result, worker.elapsed()))
        except Exception as error:  # noqa: BLE001
            if isinstance(error, Forfeit) and error.code == "timeout" and not answer.done():
                worker.close()
            settle = partial(answer.set_exception, error)
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self._finish, worker, answer, settle)

    def _is_open(self) -> bool:
        return not self._watcher.done()

    def _finish(
        self, worker: Worker, answer: asyncio.Future[Any], settle: Callable[[], None]
    ) -> None:
        self._give_back(worker)
        if not answer.done():
            settle()

    async def _take(self) -> Worker:
        while self._idle:
            if (worker := self._idle.pop()).alive:
                return worker
            self._give_back(worker)
        turn: asyncio.Future[Worker] = self._loop.create_future()
        self._waiting.append(turn)
        try:
            return await turn
        except asyncio.CancelledError:
            if turn in self._waiting:
                self._waiting.remove(turn)
            elif not turn.cancelled() and not turn.exception():
                self._give_back(turn.result())
            raise

    def _give_back(self, worker: Worker) -> None:
        if not worker.alive:
            self._alive, self.replaced = self._alive - 1, self.replaced + 1
            threading.Thread(target=self._replace, args=[worker], daemon=True).start()
            return
        while self._waiting:
            if not (turn := self._waiting.popleft()).done():
                turn.set_result(worker)
                return
        self._idle.append(worker)

    async def _watch(self) -> None:
        """Notice workers that die while idle, so that health is known before a call finds out."""
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            for worker in [worker for worker in self._idle if not worker.alive]:
                self._idle.remove(worker)
                self._give_back(worker)

    def _replace(self, worker: Worker) -> None:
        """Runs on a thread."""
        worker.close()
        with suppress(RuntimeError):  # the loop has closed
            while self._is_open():
                try:
                    self._loop.call_soon_threadsafe(self._started, self._spawn())
                    return
                except (Forfeit, PlygroundError, OSError) as error:
                    self._loop.call_soon_threadsafe(self._failed_to_start, error)
                    time.sleep(_RESPAWN_SECONDS)

    def _started(self, worker: Worker) -> None:
        self._alive, self._cannot_start = self._alive + 1, False
        self._give_back(worker)

    def _failed_to_start(self, error: Exception) -> None:
        self._note(f"a worker failed to start: {error}")
        self._cannot_start = True
        while not self._alive and self._waiting:
            if not (turn := self._waiting.popleft()).done():
                turn.set_exception(Refusal("UNAVAILABLE", self.trouble))
