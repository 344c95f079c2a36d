"""The games whose players the workers keep: how many, for how long, and how each ends."""

import asyncio
import math
import time
from collections.abc import Coroutine
from typing import Any

from plyground import PlygroundError, Side, SpecError
from plyground.core.seeds import new_game_id
from plyground_services.backend.call import Call
from plyground_services.backend.limits import RequestLimits
from plyground_services.backend.messages import Ending, GameKey, MoveRequest
from plyground_services.backend.moves import MoveAnswer, ask_player
from plyground_services.backend.pool import Job, Pool
from plyground_services.backend.slot import Slot
from plyground_services.backend.status import CallError

_END_SECONDS = 60.0
_MAX_ENDS_IN_HAND = 1000
_ENDS_REMEMBERED = 10_000
_SWEEP_SECONDS = 0.5
_LAST_ENDS_SECONDS = 5.0


class Games:
    """A game that is not kept, or no longer, costs only the building of its player again."""

    def __init__(self, pool: Pool, limits: RequestLimits) -> None:
        self._pool = pool
        self._limits = limits
        self._ends: dict[tuple[GameKey, Side], asyncio.Task[None]] = {}
        """The latest results that players were told, so that none is told one twice."""
        self._in_hand: set[asyncio.Task[None]] = set()

    async def ask(
        self, request: MoveRequest, deadline: float = math.inf, call: Call | None = None
    ) -> MoveAnswer:
        """As `ask_player`. A request with no `game_id` is a game of its own, of one move."""
        pool = self._pool
        if self._limits.is_bundled(request.player):
            return await ask_player(pool, self._limits, request, deadline, call)
        if not request.game_id:
            request = request._replace(game_id=new_game_id(), stands_alone=True)
        try:
            answer = await ask_player(pool, self._limits, request, deadline, call)
            if request.stands_alone:
                self._note_closed(request.game)
            return answer
        finally:
            if slot := pool.slot_of(request.game):
                if request.stands_alone:
                    self._forget(slot, request.game)
                self._evict(slot)

    def end(self, ending: Ending, call: Call | None = None) -> asyncio.Task[None]:
        """Start to tell a player that is not bundled of its game's end, unless that was done."""
        key = ending.game, ending.side
        if key in self._ends:
            return self._ends[key]
        if len(self._in_hand) >= _MAX_ENDS_IN_HAND:
            raise CallError("RESOURCE_EXHAUSTED", "every worker is busy; try again")
        task = self._begin(self._end(ending, call))
        if not ending.is_abandoned:  # such a game may yet be taken up again, and finished
            self._ends[key] = task
            if len(self._ends) > _ENDS_REMEMBERED:
                del self._ends[next(iter(self._ends))]
        return task

    async def keep_evicting(self) -> None:
        """Close the players of idle games, until cancelled."""
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            for slot in self._pool.slots:
                self._evict(slot)

    async def close(self) -> None:
        """Give the players a moment to hear the results that have come."""
        if self._in_hand and self._pool.has_loaded:
            await asyncio.wait(self._in_hand, timeout=_LAST_ENDS_SECONDS)
        for task in self._in_hand:
            task.cancel()

    async def _end(self, ending: Ending, call: Call | None) -> None:
        game = ending.game
        job = Job("end", _END_SECONDS, (ending,), call=call, game=game, is_own=True)
        was_kept = bool(self._pool.slot_of(game))
        try:
            keeps_other_side, _seconds = await self._pool.run_once(job)
        except PlygroundError:  # it has not been told, so the caller may try again
            if not ending.is_abandoned:
                self._ends.pop((game, ending.side), None)
            if not was_kept:
                self._note_closed(game)
            raise
        if not keeps_other_side:
            self._note_closed(game)

    def _note_closed(self, game: GameKey) -> None:
        if slot := self._pool.slot_of(game):
            del slot.games[game]

    def _evict(self, slot: Slot) -> None:
        config = self._limits.config
        idle_since = time.monotonic() - config.game_idle_seconds
        for game, last_used in list(slot.games.items()):
            if len(slot.games) <= config.max_games and last_used > idle_since:
                return
            if game != slot.game_in_hand:
                self._forget(slot, game)

    def _forget(self, slot: Slot, game: GameKey) -> None:
        del slot.games[game]
        self._begin(self._pool.run(Job("forget", _END_SECONDS, (game,), slot=slot, is_own=True)))

    def _begin(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Start work that goes on even if its caller leaves."""
        task = asyncio.create_task(work)
        self._in_hand.add(task)
        task.add_done_callback(self._note_done)
        return task

    def _note_done(self, task: asyncio.Task[None]) -> None:
        self._in_hand.discard(task)
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, SpecError):  # that is logged as its call's own mistake
            self._pool.note(f"a game could not be ended: {error}")
