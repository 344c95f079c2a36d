"""The games whose players the workers keep: how many, for how long, and how each ends."""

import asyncio
import math
import secrets
import time
from collections.abc import Coroutine
from functools import partial
from typing import Any

from plyground import Forfeit, PlygroundError, Side, Spec, SpecError
from plyground_services.backend.call import Call
from plyground_services.backend.limits import RequestLimits
from plyground_services.backend.messages import Ending, ForfeitFields, GameKey, MoveRequest
from plyground_services.backend.moves import MoveAnswer, ask_player
from plyground_services.backend.pool import Job, Pool
from plyground_services.backend.slot import Slot
from plyground_services.backend.status import CallError, account_of

_END_SECONDS = 60.0
_MAX_ENDS_IN_HAND = 1000
_MOST_REMEMBERED = 10_000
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
        self._started: dict[tuple[str, str], None] = {}
        """The latest players to have begun a game, each with its board."""

    def note_started(self, player: str, board: str) -> None:
        """Note that a player has been built and prepared for a board."""
        self._started[player, board] = None
        _forget_oldest(self._started)

    async def ask(
        self, request: MoveRequest, deadline: float = math.inf, call: Call | None = None
    ) -> MoveAnswer:
        """As `ask_player`. A request with no `game_id` is a game of its own, of one move."""
        pool = self._pool
        if self._limits.is_bundled(request.player):
            return await ask_player(pool, self._limits, request, deadline, call)
        if not request.game_id:
            request = request._replace(game_id=secrets.token_hex(16), stands_alone=True)
        request = request._replace(has_started=(request.player, request.board) in self._started)
        try:
            answer = await ask_player(pool, self._limits, request, deadline, call)
        except Forfeit:
            self.note_started(request.player, request.board)
            raise
        else:
            self.note_started(request.player, request.board)
            if request.stands_alone:
                self._note_closed(request.game)
                pool.note_failures_to_finish(Spec.name_of(request.player), answer.failures, call)
            return answer
        finally:
            if slot := pool.slot_of(request.game):
                if request.stands_alone:
                    self._forget(slot, request.game)
                self._evict(slot)

    def end(self, ending: Ending, call: Call | None = None) -> asyncio.Task[None]:
        """Start to tell a player that is not bundled of its game's end, unless that was done.

        The task raises a `Forfeit` if the player's `on_game_end` or `close` fails.
        """
        key = ending.game, ending.side
        if key in self._ends:
            return self._ends[key]
        if len(self._in_hand) >= _MAX_ENDS_IN_HAND:
            raise CallError("RESOURCE_EXHAUSTED", "every worker is busy; try again")
        task = self._begin(self._end(ending, call), call)
        if not ending.is_abandoned:  # such a game may yet be taken up again, and finished
            self._ends[key] = task
            _forget_oldest(self._ends)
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
        was_kept = bool(self._pool.slot_of(game))
        # Anybody can make up a game, whose player must be built. So that counts in the queue.
        job = Job("end", _END_SECONDS, (ending,), call=call, game=game, is_own=was_kept)
        try:
            (keeps_other_side, failures), _seconds = await self._pool.run_once(job)
        except (PlygroundError, CallError):  # it has not been told, so the caller may try again
            if not ending.is_abandoned:
                self._ends.pop((game, ending.side), None)
            if not was_kept:
                self._note_closed(game)
            raise
        if not keeps_other_side:
            self._note_closed(game)
        if failures:
            self._pool.failures_to_finish += 1
            raise Forfeit(*failures[0])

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
        self._begin(self._close_players(slot, game))

    async def _close_players(self, slot: Slot, game: GameKey) -> None:
        job = Job("forget", _END_SECONDS, (game,), slot=slot, is_own=True)
        failures: list[ForfeitFields] = await self._pool.run(job)
        self._pool.note_failures_to_finish(Spec.name_of(game.player), failures)

    def _begin(
        self, work: Coroutine[Any, Any, None], call: Call | None = None
    ) -> asyncio.Task[None]:
        """Start work that goes on even if its caller leaves."""
        task = asyncio.create_task(work)
        self._in_hand.add(task)
        task.add_done_callback(partial(self._note_done, call))
        return task

    def _note_done(self, call: Call | None, task: asyncio.Task[None]) -> None:
        self._in_hand.discard(task)
        error = None if task.cancelled() else task.exception()
        is_awaited = call and not call.failure  # then the call's own line will have the error
        if error and not (is_awaited or isinstance(error, SpecError)):
            self._pool.note(f"the end of a game failed: {account_of(error)}")


def _forget_oldest(remembered: dict[Any, Any]) -> None:
    if len(remembered) > _MOST_REMEMBERED:
        del remembered[next(iter(remembered))]
