"""One place in a pool: its worker process, and the calls to that which the event loop awaits."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from plyground import Forfeit, PlygroundError
from plyground.isolation import ChildError, Overdue, Worker, cores
from plyground_services.backend.messages import ForfeitFields, GameKey

_CLOSE_SECONDS = 10.0
_POLLING_SECONDS = 0.0003
_Result = TypeVar("_Result")


class Slot:
    """It outlives its worker, which is replaced when it dies. `on_free` is told when it is free."""

    worker: Worker

    def __init__(self, on_free: Callable[["Slot"], None], *, is_spare: bool = False) -> None:
        self.is_spare = is_spare
        """Whether it only stands in while the others load. It loads nothing, and keeps no game."""
        self.is_live = False
        self.is_loaded = False
        self.loading = ""
        """What its job is the first in the pool to load."""
        self.games: dict[GameKey, float] = {}
        """The games whose players it keeps, each with when it was last used; the oldest first."""
        self.game_in_hand: GameKey | None = None
        self.seconds = 0.0
        """How long its job has thought."""
        self.has_died = asyncio.Event()
        self.users = 0
        """A job uses it, and so does a call that goes on after its job was cancelled."""
        self._on_free = on_free
        self._is_closing = False
        self._polling_seconds = _POLLING_SECONDS if cores() > 1 else 0  # the worker needs one
        self._thread = ThreadPoolExecutor(1)
        self._loop = asyncio.get_running_loop()

    async def start(self, start_worker: Callable[[], Worker]) -> None:
        """Give it a new worker."""
        self.worker = await _in_daemon_thread(start_worker)
        self.has_died.clear()
        self.is_live = True

    def lose_worker(self) -> None:
        """Note that its worker has died."""
        self.is_live = False
        self.is_loaded = False
        self.games.clear()
        self.has_died.set()

    async def clear_up(self) -> None:
        """Free what is left of a worker that has died."""
        await _in_daemon_thread(self.worker.close)

    async def call(
        self, *request: Any, timeout: float, blocks_for: float = 0, must_finish: bool = False
    ) -> Any:
        """Call the worker. Cancelling this interrupts it, unless it `must_finish`.

        The loop itself waits for up to `blocks_for` seconds, since handing the wait to a thread
        costs more than a quick call does.
        """
        self.worker.send(*request, timeout=timeout)
        if blocks_for and self._has_result_within(blocks_for):
            return self.worker.result()
        answer = self._loop.create_future()

        def is_wanted() -> bool:
            return not self._is_closing and (must_finish or not answer.cancelled())

        self.users += 1
        self._thread.submit(self._wait_in_thread, answer, is_wanted)
        return await answer

    def keep(self, game: GameKey) -> None:
        """Note that a game is in use here."""
        self.games.pop(game, None)
        self.games[game] = time.monotonic()

    def release(self) -> None:
        """Say that one of its users has done with it."""
        self.users -= 1
        if not self.users:
            self._on_free(self)

    async def close_players(self, most_experience: int) -> list[ForfeitFields]:
        """Interrupt any call, and have the worker do its `close`."""
        self._is_closing = True
        if not self.is_live:
            return []
        return await self._loop.run_in_executor(self._thread, self._close_players, most_experience)

    async def close(self) -> None:
        """Interrupt any call, and end the worker once its `atexit` handlers have run."""
        self._is_closing = True
        if self.is_live:
            self.is_live = False
            await self._loop.run_in_executor(self._thread, self.worker.stop, _CLOSE_SECONDS)
        self._thread.shutdown(wait=False)

    def _has_result_within(self, seconds: float) -> bool:
        """At first this polls, as to wake a processor from sleep takes as long as a quick move."""
        until = time.monotonic() + self._polling_seconds
        while time.monotonic() < until:
            if self.worker.has_result(0):
                return True
        return self.worker.has_result(seconds)

    def _wait_in_thread(self, answer: asyncio.Future[Any], is_wanted: Callable[[], bool]) -> None:
        outcome: object
        try:
            outcome = self.worker.result(is_wanted)
        except Exception as error:  # noqa: BLE001 - it is raised where the answer is awaited
            if isinstance(error, Overdue) and is_wanted():
                self.worker.close()
            outcome = error
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self._finish, answer, outcome)

    def _finish(self, answer: asyncio.Future[Any], outcome: object) -> None:
        self.release()
        if answer.cancelled():
            return
        if isinstance(outcome, Exception):
            answer.set_exception(outcome)
        else:
            answer.set_result(outcome)

    def _close_players(self, most_experience: int) -> list[ForfeitFields]:
        if self.worker.alive:
            with suppress(ChildError, Forfeit, PlygroundError):
                return list(self.worker.call("close", most_experience, timeout=_CLOSE_SECONDS))
        return []


async def _in_daemon_thread(function: Callable[[], _Result]) -> _Result:
    """As `asyncio.to_thread`, but the server's exit does not wait for it."""
    outcome: Future[_Result] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(function())
        except Exception as error:  # noqa: BLE001 - it is raised where the outcome is awaited
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)
