"""One game that the server has open: its changes, whose turn it is, and the pages that follow it.

It holds no board. The rules run in another process, which gives back a record and a `view`.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any, Self

from plyground import (
    BoardError,
    GameRecord,
    IllegalMoveError,
    PlygroundError,
    Side,
    SpecError,
    StoreError,
)
from plyground.matches.observers import replay_to_observers
from plyground.storage import saved_games
from plyground.storage.saved_games import SavedGame, Stale
from plyground_services.backend.calls import Backend
from plyground_services.backend.pool import Job
from plyground_services.backend.status import CallError
from plyground_services.web.app import bot_turns, playing, presenting, proposals
from plyground_services.web.app.bot_turns import OUT_OF_TIME, Change
from plyground_services.web.app.clocks import Stopwatch, TurnClock
from plyground_services.web.app.rules import Rules
from plyground_services.web.app.store_thread import with_store

# A move that comes any sooner is hard to see, and two bots are there to be watched.
_REPLY_SECONDS = 0.35
_WATCHED_MOVE_SECONDS = 0.7
_HINT_SECONDS = 1.0
_SHORTEST_WAIT_SECONDS = 0.01
_TROUBLE_FOR_GUESTS = "your host's page says why"


class MovedOn(CallError):
    """The request was about a position that the game has since left."""

    def __init__(self) -> None:
        super().__init__("ABORTED", "the game has moved on")


class LiveGame:
    """A game in play, or a finished one on show. Each change is stored before anybody is told.

    To change it, first enter `held`.
    """

    def __init__(
        self, saved: SavedGame, view: dict[str, Any], backend: Backend, rules: Rules
    ) -> None:
        self._backend = backend
        self._rules = rules
        self._registry = backend.limits.registry
        self._view = view
        self.saved = _with_movers(saved, view)
        self.watchers: set[asyncio.Event] = set()
        """An event for each page that follows it, which is set when `state` changes."""
        self.review: asyncio.Task[Any] | None = None
        self.is_deleted = False
        self._lock = asyncio.Lock()
        self._frame_lock = asyncio.Lock()
        self._moved_at = saved.revision
        """The revision at which the moves last changed, or the game ended."""
        self._clock = TurnClock(self.saved, self.side, Stopwatch(saved.turn_seconds))
        self._hint: asyncio.Task[Any] | None = None
        self._turn: asyncio.Task[None] | None = None
        """It waits for the bot's move, or for the person's time to run out."""
        self._trouble = ""
        """Why the game cannot go on for now."""
        self._cached_state: dict[str, Any] | None = None

    @classmethod
    async def open(cls, saved: SavedGame, backend: Backend, rules: Rules) -> Self:
        """Replay a stored game. It stands still until `refresh` is called."""
        return cls(saved, await _view_of(saved.record, rules), backend, rules)

    @property
    def side(self) -> Side:
        """The side to move."""
        side: Side = self._view["movers"][-1]
        return side

    @property
    def is_in_use(self) -> bool:
        """Whether anything would miss it if it were closed."""
        return bool(self.watchers or self._turn or self._lock.locked())

    @property
    def bots_are_playing(self) -> bool:
        """Whether it is going on with no person in it."""
        return bool(self._turn) and not self.saved.record.people

    def beat(self) -> SavedGame | None:
        """Let the clock run on. If it is a person's, return the game with that time."""
        self._clock.stopwatch.confirm()
        if self._turn and self._clock.times_a_person and not self._lock.locked():
            return self._with_turn_seconds()
        return None

    def state(self, *, private: bool) -> dict[str, Any]:
        """Return what a page that shows this game is sent. The `private` state is the owner's."""
        if self._cached_state is None:
            self._cached_state = presenting.game_state(self.saved, self._view, self._registry)
        state = self._cached_state | {"clock": self._clock.to_json()}
        if private:
            return state | presenting.private_state(self.saved.record) | {"trouble": self._trouble}
        return state | {"trouble": _TROUBLE_FOR_GUESTS if self._trouble else ""}

    async def refresh(self) -> None:
        """Catch up with the store, which a terminal may have written to, and let the game go on."""
        if self._lock.locked():  # a change is catching up, and may be slow
            return
        async with self._lock:
            if not self.saved.record.finished:
                await self._reload()

    @asynccontextmanager
    async def held(self, revision: int | None = None) -> AsyncIterator[float | None]:
        """Keep other changes away. It gives the time to record for a move, taken before any wait.

        It raises `MovedOn` if the game has moved or ended since `revision`, so a repeat does
        nothing. A proposal is no reason to: a friend could then keep every move from counting.
        """
        clock = self._clock
        seconds = clock.stopwatch.seconds
        is_late = clock.times_a_person and clock.seconds_left < 0
        async with self._lock:
            if revision is not None and not self._moved_at <= revision <= self.saved.revision:
                raise MovedOn
            is_same_turn = clock.stopwatch is self._clock.stopwatch
            if is_late and is_same_turn and not self.saved.record.finished:
                await self.change(OUT_OF_TIME)
            yield None if clock.is_free else seconds

    async def change(self, change: Change, *, must_go_on: bool = False) -> None:
        """Make a change by the rules. With `must_go_on`, one that would end the game is refused."""
        saved = self.saved
        if saved.record.finished:
            raise CallError("FAILED_PRECONDITION", "the game is over")
        if problem := bot_turns.missing_bot(saved, self._backend.limits):
            raise CallError("FAILED_PRECONDITION", problem)
        seconds = self._clock.stopwatch.seconds
        try:
            record, view = await self._after(change)
            if record.finished and must_go_on:
                message = "that ends the game; let your friend join first"
                raise CallError("FAILED_PRECONDITION", message)
            proposal = proposals.still_standing(saved, record)
            await self._store(view, record=record, proposal=proposal)
        except (BoardError, StoreError) as error:
            self._clock.stopwatch = Stopwatch(seconds)  # the failure may have taken a while
            self._halt(error)
            raise
        if record.finished:
            bot_turns.tell_bots_the_end(self.saved, self._backend)
            if self._registry.observers:
                await asyncio.to_thread(replay_to_observers, record, self._registry)

    async def amend(self, **fields: Any) -> None:
        """Store new values for fields of the `SavedGame` that the rules know nothing of."""
        await self._store(self._view, **fields)

    async def earlier_frame(self, ply: int, better: str | None) -> Any:
        """Return the board after so many moves, on which a `better` move may be marked."""
        board, moves = self.saved.record.board, self.saved.record.moves
        async with self._frame_lock:  # so that however many are asked for, a move waits for one
            return await self._rules.run(board, playing.earlier_frame, board, moves[:ply], better)

    async def hint(self) -> Any:
        """Return what each move is worth. Pages that ask about one position share a search."""
        if self._hint is None or has_failed(self._hint):
            board, moves = self.saved.record.board, self.saved.record.moves
            job = Job("hint", _HINT_SECONDS, (board, moves))
            self._hint = asyncio.create_task(self._backend.pool.run(job))
        search = self._hint
        await asyncio.wait([search])  # unlike a plain `await`, this passes no cancellation on
        if search.cancelled():
            raise MovedOn
        return search.result()

    def mark_deleted(self) -> None:
        """Stop the game, and send away the pages that follow it."""
        self.stop()
        bot_turns.tell_bots_the_end(self.saved, self._backend)
        self.is_deleted = True
        self._notify_watchers()

    def stop(self) -> None:
        """Stop any bot's thinking, and the clock."""
        if self._turn and self._turn is not asyncio.current_task():
            self._turn.cancel()
        self._turn = None
        self._clock.stopwatch.stop()

    async def _after(self, change: Change) -> tuple[GameRecord, dict[str, Any]]:
        record = self.saved.record
        name, *arguments = change
        game = playing.packed(record), self.saved.settings.to_json()
        answer = await self._rules.run(record.board, playing.change, *game, name, arguments)
        return playing.unpacked(answer["record"]), answer.get("view", self._view)

    def _with_turn_seconds(self) -> SavedGame:
        if not self._clock.times_a_person:
            return self.saved
        return replace(self.saved, turn_seconds=self._clock.stopwatch.seconds)

    async def _store(self, view: dict[str, Any], **fields: Any) -> None:
        saved = replace(self._with_turn_seconds(), **fields)
        if saved.record.moves != self.saved.record.moves:
            saved = replace(saved, turn_seconds=0.0)
        try:
            saved = await with_store(saved_games.write, saved)
        except Stale:
            await self._reload()
            raise MovedOn from None
        self._adopt(saved, view)

    async def _reload(self) -> None:
        saved = await with_store(saved_games.read, self.saved.id)
        if saved is None:
            self.stop()
            raise CallError("NOT_FOUND", "this game has been deleted")
        if saved.revision != self.saved.revision:
            view = await _view_of(saved.record, self._rules)
            self._adopt(_with_movers(saved, view), view)
        elif not self._clock.stopwatch.is_running:
            self._go_on()

    def _adopt(self, saved: SavedGame, view: dict[str, Any]) -> None:
        """Take the game as it has just been stored."""
        stopwatch = self._clock.stopwatch
        has_moved = saved.record.moves != self.saved.record.moves
        if has_moved or saved.record.finished != self.saved.record.finished:
            self._moved_at = saved.revision
        if has_moved:
            stopwatch = Stopwatch(saved.turn_seconds)
            if self._hint:
                self._hint.cancel()
            self._hint = None
        self.saved = saved
        self._view = view
        self._clock = TurnClock(saved, self.side, stopwatch)
        self._cached_state = None
        self._go_on()

    def _go_on(self) -> None:
        """Begin the turn of whoever is to move, and tell the pages."""
        self.stop()
        record = self.saved.record
        self._trouble = ""
        if not record.finished:
            self._trouble = bot_turns.missing_bot(self.saved, self._backend.limits)
        if not (record.finished or self._trouble):
            self._clock.stopwatch.start()
            if self.side not in record.people or self._clock.times_a_person:
                self._turn = asyncio.create_task(self._wait_out_turn(self.saved.revision))
        self._notify_watchers()

    def _halt(self, error: Exception) -> None:
        """Let the game stand, after a failure that is no player's fault."""
        self.stop()
        self._trouble = str(error).partition("\n")[0] or type(error).__name__
        self._backend.log.note(f"game {self.saved.id} has stopped: {error}")
        self._notify_watchers()

    def _notify_watchers(self) -> None:
        for watcher in self.watchers:
            watcher.set()

    async def _wait_out_turn(self, revision: int) -> None:
        try:
            change = await self._change_that_ends_turn()
            async with self._lock:
                if revision == self.saved.revision:
                    await self.change(change)
        except (PlygroundError, CallError) as error:
            if self._turn is asyncio.current_task():  # or else the game has gone on without it
                if self.side not in self.saved.record.people:
                    self._clock.stopwatch = Stopwatch()  # a bot is charged only for an answer
                self._halt(error)

    async def _change_that_ends_turn(self) -> Change:
        people = self.saved.record.people
        if self.side in people:
            while self._clock.seconds_left > 0:
                await asyncio.sleep(max(self._clock.seconds_left, _SHORTEST_WAIT_SECONDS))
            return OUT_OF_TIME
        not_before = time.monotonic() + (_REPLY_SECONDS if people else _WATCHED_MOVE_SECONDS)
        change = await bot_turns.bots_change(self.saved, self.side, self._backend)
        await asyncio.sleep(not_before - time.monotonic())
        return change


def has_failed(search: asyncio.Task[Any]) -> bool:
    """Say whether a search has ended with no result, so that it must be started again."""
    return search.done() and (search.cancelled() or search.exception() is not None)


async def _view_of(record: GameRecord, rules: Rules) -> dict[str, Any]:
    try:
        return dict(await rules.run(record.board, playing.view, record.board, record.moves))
    except IllegalMoveError as error:  # which guests are shown, but this one quotes the spec
        raise SpecError(f"the board's rules have changed since this game: {error}") from None


def _with_movers(saved: SavedGame, view: dict[str, Any]) -> SavedGame:
    """A store does not say who made each move, as the rules do."""
    return replace(saved, record=replace(saved.record, movers=tuple(view["movers"][:-1])))
