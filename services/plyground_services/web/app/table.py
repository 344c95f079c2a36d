"""One game in the server: its changes, the pages that follow it, and its bots' turns."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from plyground import Forfeit, NoResult, PlygroundError, Registry, SpecError
from plyground.core.settings import MatchSettings
from plyground.matches.hosted import HostedGame
from plyground.matches.observers import replay_to_observers
from plyground.storage import kept
from plyground_services.backend.calls import Backend
from plyground_services.backend.moves import Answer, MoveRequest
from plyground_services.backend.pool import Refusal
from plyground_services.web.app import presenting
from plyground_services.web.app.storing import stored

# A reply that comes sooner is hard to see, and two bots are there to be watched.
_REPLY_SECONDS, _WATCHED_SECONDS = 0.35, 0.7
_RETRY_SECONDS = 1.0
_ATTEMPTS = 2  # within each, the backend also replaces a dead worker and asks the new one
_TROUBLE_FOR_GUESTS = "its bot cannot be asked for a move; your host's page says why"
_MOVED_ON = "ABORTED", "the game has moved on"


class Table:
    """Every change is stored before anybody is told of it."""

    def __init__(self, found: kept.Kept, backend: Backend, registry: Registry) -> None:
        self._backend, self._registry = backend, registry
        self.watchers: set[asyncio.Event] = set()
        """Each is set when `state` changes."""
        self.hint: tuple[tuple[str, ...], asyncio.Future[Any]] | None = None
        self.is_deleted = False
        self.review: asyncio.Future[Any] | None = None
        self._lock, self._trouble = asyncio.Lock(), ""
        self._thinking: asyncio.Task[None] | None = None
        self.kept, self.game = found, self._hosted(found)
        self._state: dict[str, Any] | None = None

    @property
    def is_busy(self) -> bool:
        """Whether anything is using it."""
        return bool(self.watchers or self._thinking or self._lock.locked())

    @property
    def bots_are_playing(self) -> bool:
        """Whether it goes on with no person."""
        return bool(self._thinking and not self.kept.game._people)

    def state(self, *, private: bool = False) -> dict[str, Any]:
        """What a page that shows this game is sent. The `private` state is for the owner."""
        if self._state is None:
            self._state = presenting.state(self.kept, self.game, self._registry)
        if private:
            return self._state | presenting.private_state(self.kept) | {"trouble": self._trouble}
        return self._state | {"trouble": _TROUBLE_FOR_GUESTS if self._trouble else ""}

    async def refresh(self) -> None:
        """Catch up with the store, which a terminal may have written to, and let any bot move."""
        async with self._lock:
            await self._reload()

    async def change(self, revision: int | None, make: Callable[[HostedGame], None]) -> None:
        """Change the game, if it is still at `revision`. So a move sent twice counts once."""
        async with self._lock:
            if revision not in (None, self.kept.revision):
                raise Refusal(*_MOVED_ON)
            if self.game.outcome():
                raise Refusal("FAILED_PRECONDITION", "the game is over")
            # On a copy, so that nobody sees a change that then fails to be stored.
            game = self._hosted(self.kept)
            make(game)
            try:
                written = await stored(kept.write, replace(self.kept, game=game.record()))
            except kept.Stale:
                await self._reload()
                raise Refusal(*_MOVED_ON) from None
            self.kept, self.game, self._state = written, game, None
            self._changed()
        if written.game.finished:
            replay_to_observers(written.game, self._registry)

    def delete(self) -> None:
        """Send the pages that follow it away."""
        self.close()
        self.is_deleted = True
        self._tell()

    def close(self) -> None:
        """Stop any bot's thinking."""
        if self._thinking and self._thinking is not asyncio.current_task():
            self._thinking.cancel()
        self._thinking = None

    def _hosted(self, found: kept.Kept) -> HostedGame:
        most = found.seating.settings.get("max_plies", MatchSettings.max_plies)
        return HostedGame(found.game, self._registry, most)

    async def _reload(self) -> None:
        found = await stored(kept.read, self.kept.id) if self.kept.id else self.kept
        if found is None:
            self.close()
            raise Refusal("NOT_FOUND", "this game has been deleted")
        if found.revision != self.kept.revision:
            self.kept, self.game, self._state = found, self._hosted(found), None
            self._changed()
        elif not self._thinking:
            self._changed()

    def _changed(self) -> None:
        self.close()
        self._trouble, side = "", self.game.boards[-1].to_move()
        if not (self.game.outcome() or self.kept.game._people >> side & 1):
            self._thinking = asyncio.create_task(self._bots_turn(self.kept.revision))
        self._tell()

    def _tell(self) -> None:
        for watcher in self.watchers:
            watcher.set()

    async def _bots_turn(self, revision: int) -> None:
        pause = _REPLY_SECONDS if self.kept.game._people else _WATCHED_SECONDS
        until = time.monotonic() + pause
        try:
            make = await self._bots_move()
            await asyncio.sleep(until - time.monotonic())
            await self.change(revision, make)
        except (PlygroundError, Refusal) as error:
            if self._thinking is asyncio.current_task():
                self._thinking = None
                self._trouble = str(error).partition("\n")[0] or type(error).__name__
                self._backend.log.note(f"game {self.kept.id} has stopped: {error}")
                self._tell()

    async def _bots_move(self) -> Callable[[HostedGame], None]:
        """The change that the bot's turn makes. A failure that is not its own makes none."""
        turn = self.game.turn()
        request = MoveRequest(
            player=self._served(self.kept.seating.specs[turn.side]),
            board=turn.board_spec,
            moves=turn.history,
            seed=turn.seed,
            seconds=self.kept.seating.settings.get("move_time", MatchSettings.move_time),
        )
        try:
            answer = await self._ask(request)
        except Forfeit as forfeit:
            return partial(HostedGame.forfeit, forfeit=forfeit)
        info = json.loads(answer.info or "{}")
        return lambda game: game.move(answer.move, info, None)

    async def _ask(self, request: MoveRequest) -> Answer:
        """Wait for as long as the workers are busy, and ask again a few times if one fails."""
        failures = 0
        while True:
            try:
                return await self._backend.moves.choose(request, prepare=True)
            except (Refusal, NoResult) as error:
                is_busy = isinstance(error, Refusal) and error.code == "RESOURCE_EXHAUSTED"
                if not is_busy:
                    failures += 1
                if failures == _ATTEMPTS:
                    raise
            await asyncio.sleep(_RETRY_SECONDS)

    def _served(self, spec: str) -> str:
        """A game from the terminal may have a bot that this server was not told to run."""
        limits = self._backend.limits
        is_here = spec not in limits.bots or self.kept.seating.folder == str(Path.cwd())
        if spec in limits.served.values() and is_here:
            return spec
        with suppress(SpecError):
            if (served := limits.player(spec)) not in limits.bots:
                return served
        raise SpecError(
            f"its bot is not on offer here; continue with: plyground play --resume {self.kept.id}"
        )
