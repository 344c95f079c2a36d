"""The worker processes that do the thinking, and the bounded queue in front of them."""

import asyncio
import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from plyground import Forfeit, Spec
from plyground.isolation import Killed
from plyground_services.backend.call import Call
from plyground_services.backend.config import GRACE_SECONDS, STARTUP_SECONDS
from plyground_services.backend.copies import Experience
from plyground_services.backend.messages import ForfeitFields, GameKey, Reply
from plyground_services.backend.slot import Slot
from plyground_services.backend.status import CallError, WorkerLost, account_of

_POLL_SECONDS = 0.02
_QUICK_SECONDS = 0.001
# Of the time until a deadline, this share and these seconds are kept for the answer to get there.
_ANSWER_SHARE = 0.05
_ANSWER_SECONDS = 0.02
_STOPPING = "this server is stopping"
_NO_WORKER = "this server cannot start a worker; its log has the cause"


class Job(NamedTuple):
    """A call of a method of `worker.Handler`, which takes the seconds and then the arguments."""

    method: str
    seconds: float
    arguments: Sequence[object]
    deadline: float = math.inf
    """When the caller stops waiting, on `time.monotonic`. The seconds are cut down to fit."""
    call: Call | None = None
    """The call that is told how long this waited, and how long it thought."""
    grace: float = GRACE_SECONDS
    """How long the worker may run over the seconds before it is replaced."""
    game: GameKey | None = None
    """The game that it is part of, if the player is kept. A game stays with one worker."""
    slot: Slot | None = None
    """The only slot that may run it, if there is one."""
    loads: str = ""
    """What it loads. One worker does that first, so that the others find it compiled."""
    is_own: bool = False
    """Whether it is the server's own work. That is never refused, and what it prints is logged."""


class Pool:
    """Gives each job to a worker, in the order in which they came. `Upkeep` supplies the workers.

    `note` adds a line to the log, and `announce` is told what is being loaded.
    """

    def __init__(
        self, size: int, queue: int, note: Callable[[str], None], announce: Callable[[str], None]
    ) -> None:
        self.slots = [Slot(self.offer) for _ in range(size)]
        self.active_jobs = 0
        """How many callers' jobs are running, or waiting for a worker."""
        self.workers_replaced = 0
        self.failures_to_finish = 0
        """How many times a player's `on_game_end` or `close` has failed."""
        self.has_loaded = False
        """Whether all of its first workers have loaded all that they should."""
        self._max_jobs = size + queue
        self.note = note
        self.announce = cache(announce)  # each thing is said once
        self._refusal = ""
        self._idle: list[Slot] = []  # the last used comes last
        self._waiting: dict[asyncio.Future[Slot], Job] = {}
        self._loaded = {""}
        self._last_slots: dict[str, Slot] = {}
        """Where each player had its last game, by its name."""

    @property
    def why_not_ready(self) -> str:
        """Why calls should go to another replica, or "" while this one is fit for them."""
        if self._refusal:
            return self._refusal
        if not (self.has_loaded and any(slot.is_loaded for slot in self.slots)):
            return "this server is loading"
        return ""

    @property
    def waiting_jobs(self) -> int:
        """How many callers' jobs are in the queue."""
        return sum(not job.is_own for job in list(self._waiting.values()))

    @property
    def kept_games(self) -> int:
        """How many games have a player kept for them."""
        return sum(len(slot.games) for slot in self.slots)

    def slot_of(self, game: GameKey) -> Slot | None:
        """Return the slot that keeps a game's player, if any does."""
        return next((slot for slot in self.slots if game in slot.games), None)

    async def run(self, job: Job) -> Any:
        """Return a job's result. If its worker is killed, it is given to one more."""
        for _ in range(2):
            with suppress(Killed):
                value, _seconds = await self.run_once(job)
                return value
        raise WorkerLost

    async def run_once(self, job: Job) -> tuple[Any, float]:
        """Return one worker's result and seconds, which leave out the queue and preparing.

        Cancelling this interrupts the job, and frees the worker.
        """
        if job.is_own:
            return await self._run(job)
        if self._refusal:
            raise CallError("UNAVAILABLE", self._refusal)
        if self.active_jobs >= self._max_jobs:
            raise CallError("RESOURCE_EXHAUSTED", "every worker is busy; try again")
        self.active_jobs += 1
        try:
            return await self._run(job)
        finally:
            self.active_jobs -= 1

    def offer(self, slot: Slot) -> None:
        """Take a slot that has no job, and give the idle workers whatever they can now do."""
        self._loaded.add(slot.loading)
        slot.loading = ""
        if slot.game_in_hand:
            slot.keep(slot.game_in_hand)  # it has been idle only from now
            slot.game_in_hand = None
        if slot.is_live:
            self._idle.append(slot)
        if self._refusal == _NO_WORKER:
            self._refusal = ""
        self.dispatch()

    def dispatch(self) -> None:
        """Start the jobs that can start. One that waits for its own worker holds up no other."""
        for waiter, job in list(self._waiting.items()):
            if not self._idle:
                return
            if not waiter.done() and (slot := self._claim(job)):
                waiter.set_result(slot)

    def drop_dead_workers(self) -> None:
        """Have the idle workers that have died replaced. Their games are lost."""
        for slot in [slot for slot in self._idle if not slot.worker.alive]:
            self._idle.remove(slot)
            slot.lose_worker()

    def note_failed_start(self) -> None:
        """Refuse jobs, if no worker is left to do them."""
        if not any(slot.is_live for slot in self.slots):
            self._refusal = self._refusal or _NO_WORKER
            self._refuse_waiting_jobs()

    def note_failures_to_finish(
        self, player: str, failures: Sequence[ForfeitFields], call: Call | None = None
    ) -> None:
        """Count them, and log each: in its call's line, unless that has been written."""
        for fields in failures:
            self.failures_to_finish += 1
            failure = Forfeit(*fields)
            if call and not call.failure:
                call.note_failure(failure)
            else:
                self.note(f"{player} failed after a game: {account_of(failure)}")

    async def retire(self, slot: Slot) -> None:
        """Take a spare slot away, once it has no job."""
        await _wait_until(lambda: not slot.users, math.inf)
        if slot in self._idle:
            self._idle.remove(slot)

    async def drain(self, seconds: float) -> None:
        """Refuse new jobs, and wait up to that long for those that are here."""
        self._refusal = _STOPPING
        if not self.has_loaded:  # it was never said to be serving, and loading may take long
            self._refuse_waiting_jobs()
            seconds = min(seconds, GRACE_SECONDS)
        await _wait_until(lambda: not self.active_jobs, seconds)

    async def close(self) -> None:
        """End the workers. A copy of a player is closed after those with less experience."""
        self._refusal = _STOPPING
        self._idle.clear()
        for experience in Experience:
            closing = [slot.close_players(experience.value) for slot in self.slots]
            for failures in await asyncio.gather(*closing):
                self.note_failures_to_finish("a player", failures)
        await asyncio.gather(*(slot.close() for slot in self.slots))

    async def _run(self, job: Job) -> tuple[Any, float]:
        began = time.monotonic()
        thought = 0.0
        try:
            while True:
                slot = self._claim(job) or await self._wait_for_slot(job)
                slot.seconds = 0.0
                try:
                    reply = await self._work(slot, job)
                    if not reply.is_unprepared:
                        return reply.result(), slot.worker.elapsed()
                finally:
                    thought += slot.seconds
                    slot.release()
                self.announce(f"loading {reply.engines}")
                job = job._replace(loads=reply.engines)
        finally:
            if job.call:
                job.call.thought += thought
                job.call.waited += time.monotonic() - began - thought

    async def _work(self, slot: Slot, job: Job) -> Reply:
        """Do a job, unless it turns out to need engines that it must queue again for."""
        slot.worker.forget_output()  # it was printed for another job
        reply = await self._ask(slot, job)
        while reply.is_unprepared and reply.engines in ("", job.loads):
            prepared = await slot.call("run", "prepare", timeout=STARTUP_SECONDS, must_finish=True)
            Reply(*prepared).result()
            reply = await self._ask(slot, job)
        if job.is_own and (output := slot.worker.output().strip()):
            self.note(f"a worker printed: {output}")
        return reply

    async def _ask(self, slot: Slot, job: Job) -> Reply:
        began = time.monotonic()
        time_left = (job.deadline - began) * (1 - _ANSWER_SHARE) - _ANSWER_SECONDS
        seconds = max(0.0, min(job.seconds, time_left))
        request = "run", job.method, seconds, *job.arguments
        blocks_for = _QUICK_SECONDS if self.active_jobs == 1 else 0
        try:
            fields = await slot.call(*request, timeout=seconds + job.grace, blocks_for=blocks_for)
        finally:
            slot.seconds += time.monotonic() - began
        reply = Reply(*fields)
        for warning in reply.warnings:
            self.note(warning)
        return reply

    async def _wait_for_slot(self, job: Job) -> Slot:
        waiter: asyncio.Future[Slot] = asyncio.get_running_loop().create_future()
        self._waiting[waiter] = job
        try:
            return await waiter
        except asyncio.CancelledError:
            if waiter.done() and not (waiter.cancelled() or waiter.exception()):
                waiter.result().release()
            raise
        finally:
            del self._waiting[waiter]

    def _claim(self, job: Job) -> Slot | None:
        """Give a job the best of the idle slots, if any will do."""
        is_first_load = job.loads not in self._loaded
        if is_first_load and any(slot.loading == job.loads for slot in self.slots):
            return None
        slot = self._choose(job)
        while slot and not slot.worker.alive:
            self.drop_dead_workers()
            slot = self._choose(job)
        if not slot:
            return None
        self._idle.remove(slot)
        slot.users += 1
        if is_first_load:
            slot.loading = job.loads
        if job.game:
            slot.game_in_hand = job.game
            slot.keep(job.game)
            self._last_slots[Spec.name_of(job.game.player)] = slot
        return slot

    def _choose(self, job: Job) -> Slot | None:
        own = job.slot or (job.game and self.slot_of(job.game))
        if own:
            return own if own in self._idle else None
        if self._idle and not job.game:
            warmest = self._idle[-1]
            if warmest.is_loaded and not warmest.games:  # the usual case, found at less cost
                return warmest
        fit = [slot for slot in reversed(self._idle) if self._may_run(slot, job)]
        last = self._last_slots.get(Spec.name_of(job.game.player)) if job.game else None
        # Games are spread out, so that they seldom wait for each other. Where that allows, a
        # learner is met again, or else the worker with the warmest caches.
        return min(fit, key=lambda slot: (len(slot.games), slot is not last), default=None)

    def _may_run(self, slot: Slot, job: Job) -> bool:
        if slot.is_spare:
            return not (job.game or job.loads or self.has_loaded)
        return slot.is_loaded or not self.has_loaded  # the first ones work between their loads

    def _refuse_waiting_jobs(self) -> None:
        for waiter, job in self._waiting.items():
            if not (job.is_own or waiter.done()):
                waiter.set_exception(CallError("UNAVAILABLE", self._refusal))


async def _wait_until(condition: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        await asyncio.sleep(_POLL_SECONDS)
