"""One game that the server has open: its changes, the pages that follow it, and its bots' turns."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from plyground import Forfeit, Game, PlygroundError, Side, SpecError, Unavailable
from plyground.matches.observers import replay_to_observers
from plyground.matches.recorder import Recorder
from plyground.seats.blame import Retries
from plyground.storage import saved_games
from plyground.storage.saved_games import SavedGame, Stale
from plyground_services.backend.calls import Backend
from plyground_services.backend.messages import Ending, MoveRequest
from plyground_services.backend.moves import MoveAnswer
from plyground_services.backend.pool import Job
from plyground_services.backend.status import CallError
from plyground_services.web.app import presenting
from plyground_services.web.app.store_thread import with_store

Change: TypeAlias = Callable[[Game], None]

# A move that comes any sooner is hard to see, and two bots are there to be watched.
_REPLY_SECONDS = 0.35
_WATCHED_MOVE_SECONDS = 0.7
_RETRY_SECONDS = 1.0
_HINT_SECONDS = 1.0
_SIDES: frozenset[Side] = frozenset({0, 1})
_TROUBLE_FOR_GUESTS = "its bot cannot be asked for a move; your host's page says why"


class MovedOn(CallError):
    """The request was about a position that the game has since left."""

    def __init__(self) -> None:
        super().__init__("ABORTED", "the game has moved on")


class LiveGame:
    """A game in play, or a finished one on show. Each change is stored before anybody is told."""

    def __init__(self, saved: SavedGame, backend: Backend) -> None:
        self._backend = backend
        self._registry = backend.limits.registry
        self.saved = saved
        self.game = self._game_of(saved)
        self.watchers: set[asyncio.Event] = set()
        """An event for each page that follows it, which is set when `state` changes."""
        self.review: asyncio.Task[Any] | None = None
        self.is_deleted = False
        self._lock = asyncio.Lock()
        self._turn_began = time.monotonic()
        self._hint: asyncio.Task[Any] | None = None
        self._bots_turn: asyncio.Task[None] | None = None
        self._trouble = ""
        """Why the bot that is to move cannot be asked."""
        self._cached_state: dict[str, Any] | None = None

    @property
    def is_in_use(self) -> bool:
        """Whether anything would miss it if it were closed."""
        return bool(self.watchers or self._bots_turn or self._lock.locked())

    @property
    def bots_are_playing(self) -> bool:
        """Whether it is going on with no person in it."""
        return bool(self._bots_turn) and not self.game.people

    def seconds_this_turn(self) -> float:
        """Return how long this server has been waiting for the next move."""
        return time.monotonic() - self._turn_began

    def state(self, *, private: bool) -> dict[str, Any]:
        """Return what a page that shows this game is sent. The `private` state is the owner's."""
        if self._cached_state is None:
            self._cached_state = presenting.game_state(self.saved, self.game, self._registry)
        if private:
            more = presenting.private_state(self.saved.record)
            return self._cached_state | more | {"trouble": self._trouble}
        return self._cached_state | {"trouble": _TROUBLE_FOR_GUESTS if self._trouble else ""}

    def require_no_clock(self) -> None:
        """Send a game that is on a clock back to the terminal."""
        if self.saved.settings.clock:
            raise CallError(
                "FAILED_PRECONDITION",
                f"this game is on a clock, which the browser lacks; {self._resume_advice()}",
            )

    async def refresh(self) -> None:
        """Catch up with the store, which a terminal may have written to, and let any bot move."""
        async with self._lock:
            if not self.saved.record.finished:
                await self._reload()

    async def change(self, make: Change, revision: int | None = None) -> None:
        """Change the game, if it is still at any `revision` given. So a repeat does nothing."""
        async with self._lock:
            if revision not in (None, self.saved.revision):
                raise MovedOn
            if self.game.outcome():
                raise CallError("FAILED_PRECONDITION", "the game is over")
            self.require_no_clock()
            # This is a copy, so that nobody sees a change that then fails to be stored.
            game = self._game_of(self.saved)
            make(game)
            try:
                saved = await with_store(Recorder(saved=self.saved).save, game)
            except Stale:
                await self._reload()
                raise MovedOn from None
            self._adopt(saved, game)
        if saved.record.finished:
            self._end_for_bots()
            replay_to_observers(saved.record, self._registry)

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
        self.stop_bot()
        self._end_for_bots()
        self.is_deleted = True
        self._notify_watchers()

    def stop_bot(self) -> None:
        """Stop any bot's thinking."""
        if self._bots_turn and self._bots_turn is not asyncio.current_task():
            self._bots_turn.cancel()
        self._bots_turn = None

    def _end_for_bots(self) -> None:
        """Tell its bots the result; or if it has none, that the game has been left."""
        record = self.game.record()
        for side in _SIDES - self.game.people:
            with suppress(SpecError, CallError):  # the bot is not on offer, or there is no room
                player = self._served_spec(self.saved.specs[side])
                if not self._backend.limits.is_bundled(player):
                    self._backend.games.end(Ending.of(record, player, side))

    def _game_of(self, saved: SavedGame) -> Game:
        return Game.from_record(saved.record, self._registry, saved.settings)

    async def _reload(self) -> None:
        saved = await with_store(saved_games.read, self.saved.id)
        if saved is None:
            self.stop_bot()
            raise CallError("NOT_FOUND", "this game has been deleted")
        if saved.revision != self.saved.revision:
            self._adopt(saved, self._game_of(saved))
        elif not self._bots_turn:
            self._go_on()

    def _adopt(self, saved: SavedGame, game: Game) -> None:
        """Take the game as it has just been stored."""
        if game.moves != self.game.moves:
            self._turn_began = time.monotonic()
            if self._hint:
                self._hint.cancel()
            self._hint = None
        self.saved = saved
        self.game = game
        self._cached_state = None
        self._go_on()

    def _go_on(self) -> None:
        """Start the bot's turn if it has come, and tell the pages."""
        self.stop_bot()
        self._trouble = ""
        if not self.game.outcome() and self.game.side not in self.game.people:
            self._bots_turn = asyncio.create_task(self._take_bots_turn(self.saved.revision))
        self._notify_watchers()

    def _notify_watchers(self) -> None:
        for watcher in self.watchers:
            watcher.set()

    async def _take_bots_turn(self, revision: int) -> None:
        pause = _REPLY_SECONDS if self.game.people else _WATCHED_MOVE_SECONDS
        not_before = time.monotonic() + pause
        try:
            make = await self._bots_change()
            await asyncio.sleep(not_before - time.monotonic())
            await self.change(make, revision)
        except (PlygroundError, CallError) as error:
            if self._bots_turn is not asyncio.current_task():
                return  # the game has gone on without it
            self._bots_turn = None
            self._trouble = str(error).partition("\n")[0] or type(error).__name__
            self._backend.log.note(f"game {self.saved.id} has stopped: {error}")
            self._notify_watchers()

    async def _bots_change(self) -> Change:
        """Ask the bot, and return the change that it makes: a move, resigning or a forfeit."""
        turn = self.game.turn()
        request = MoveRequest(
            game_id=turn.game_id,
            player=self._served_spec(self.saved.specs[turn.side]),
            board=turn.board_spec,
            moves=turn.history,
            seed=turn.seed,
            seconds=self.saved.settings.move_time,
            is_stored=True,
        )
        try:
            answer = await self._ask(request)
        except Forfeit as forfeit:
            return partial(Game.forfeit, forfeit=forfeit)
        if answer.move is None:
            return partial(Game.resign, side=turn.side)
        info = json.loads(answer.info or "{}")
        return partial(Game.play, move=answer.move, info=info, seconds=answer.seconds)

    async def _ask(self, request: MoveRequest) -> MoveAnswer:
        """Wait for as long as the workers are busy, and for a while if the bot is unavailable."""
        retries = Retries()
        while True:
            try:
                return await self._backend.games.ask(request)
            except Unavailable as error:
                seconds = retries.wait_after(error)
                if seconds is None:
                    raise
                await asyncio.sleep(seconds)
            except CallError as error:
                if error.code != "RESOURCE_EXHAUSTED":
                    raise
                await asyncio.sleep(_RETRY_SECONDS)

    def _served_spec(self, spec: str) -> str:
        """A game from the terminal may have a bot that this server was not told to run."""
        limits = self._backend.limits
        if spec in limits.bots:
            if self.saved.folder == str(Path.cwd()):  # or else the same path is another file
                return spec
        elif spec in limits.players.values():
            return spec
        with suppress(SpecError):
            served = limits.player_spec(spec)
            if served not in limits.bots:
                return served
        raise SpecError(f"its bot is not on offer here; {self._resume_advice()}")

    def _resume_advice(self) -> str:
        return f"continue it in a terminal with: plyground play --resume {self.saved.id}"


def has_failed(search: asyncio.Task[Any]) -> bool:
    """Say whether a search has ended with no result, so that it must be started again."""
    return search.done() and (search.cancelled() or search.exception() is not None)
