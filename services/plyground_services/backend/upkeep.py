"""Keeping a pool in workers: starting them, having them load, and replacing those that die."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from plyground import Forfeit, PlygroundError
from plyground.isolation import ChildError, Worker
from plyground_services.backend.pool import Pool
from plyground_services.backend.slot import Slot
from plyground_services.backend.status import account_of

_CHECK_SECONDS = 0.2
_RESTART_SECONDS = 1.0
_USUAL_LOADING_SECONDS = 1.5
_START_FAILURES = ChildError, Forfeit, PlygroundError, OSError


@dataclass(frozen=True)
class Upkeep:
    """`load` is run for each new worker, which may take other jobs between its steps."""

    pool: Pool
    start_worker: Callable[[], Worker]
    load: Callable[[Slot], Coroutine[Any, Any, None]] | None = None

    async def run(self) -> None:
        """Go on until cancelled. If the first workers cannot start or load, raise a group."""
        async with asyncio.TaskGroup() as tasks:
            for slot in self.pool.slots:
                tasks.create_task(self._keep_filled(slot))
            if self.load:
                tasks.create_task(self._stand_in_while_loading())
            while True:
                await asyncio.sleep(_CHECK_SECONDS)
                self.pool.drop_dead_workers()  # so that health is known before a job finds out

    async def _keep_filled(self, slot: Slot) -> None:
        while True:
            await self._start(slot)
            async with asyncio.TaskGroup() as tasks:
                loading = tasks.create_task(self._load(slot))
                await slot.has_died.wait()
                loading.cancel()
            self.pool.workers_replaced += 1
            self.pool.dispatch()  # its games can go to other workers now
            await slot.clear_up()

    async def _start(self, slot: Slot) -> None:
        while not slot.is_live:
            try:
                await slot.start(self.start_worker)
            except _START_FAILURES as error:
                if not self.pool.has_loaded:
                    raise _cannot_start(error) from None
                self.pool.note(f"a worker failed to start: {error}")
                self.pool.note_failed_start()
                await asyncio.sleep(_RESTART_SECONDS)
        self.pool.offer(slot)

    async def _load(self, slot: Slot) -> None:
        if self.load:
            await self.load(slot)
        slot.is_loaded = slot.worker.alive
        if all(each.is_loaded for each in self.pool.slots):
            self.pool.has_loaded = True
            self.pool.announce("ready")
        self.pool.dispatch()

    async def _stand_in_while_loading(self) -> None:
        """If loading is slow, have one more worker answer the calls that need nothing loaded."""
        pool = self.pool
        while not any(slot.is_live for slot in pool.slots):
            await asyncio.sleep(_CHECK_SECONDS)
        expected_by = time.monotonic() + _USUAL_LOADING_SECONDS
        while True:
            await asyncio.sleep(_CHECK_SECONDS)
            if pool.has_loaded:
                return
            if pool.waiting_jobs or time.monotonic() > expected_by:
                break
        spare = Slot(pool.offer, is_spare=True)
        try:
            with suppress(*_START_FAILURES):
                await spare.start(self.start_worker)
                pool.offer(spare)
            while not pool.has_loaded:
                await asyncio.sleep(_CHECK_SECONDS)
            await pool.retire(spare)
        finally:
            await spare.close()


def _cannot_start(error: Exception) -> Exception:
    if isinstance(error, ChildError | Forfeit):
        return PlygroundError(f"a worker could not start: {account_of(error)}")
    return error
