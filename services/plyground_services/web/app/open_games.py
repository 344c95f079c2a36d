"""The server's games: starting them, finding them, ending them and reviewing them."""

import asyncio
from contextlib import suppress
from typing import Any, Literal, Self, TypeAlias

from plyground import PlygroundError, Side, StoreError
from plyground.positions.origin import board_problem
from plyground.storage import queries, saved_games
from plyground.storage.saved_games import Link, Role, SavedGame
from plyground.storage.store import Store
from plyground_services.backend.calls import Backend
from plyground_services.backend.pool import Job
from plyground_services.backend.status import CallError
from plyground_services.web.app import new_games
from plyground_services.web.app.api import MAX_DIGITS, NO_KEY, read_number
from plyground_services.web.app.bot_turns import missing_bot
from plyground_services.web.app.live_game import LiveGame, has_failed
from plyground_services.web.app.new_games import Choices, NewGame
from plyground_services.web.app.rules import Rules
from plyground_services.web.app.store_thread import with_store

MAX_UNFINISHED = 500
MAX_OPEN = 200
MAX_BOT_GAMES = 32
MAX_REVIEWS = 8
MAX_REVIEW_SECONDS = 120.0
NO_SUCH_GAME = "there is no game at this link; it may have been withdrawn or deleted"
_SECONDS_BETWEEN_BEATS = 0.5  # a player gets back at most this much after a power cut

_Key: TypeAlias = tuple[Literal["saved", "scored"], int]
"""Saved games and the finished games in the scores each have ids of their own."""


class OpenGames:
    """A game is opened when it is asked for, and closed once it is idle and room is needed.

    Enter this for as long as the server runs.
    """

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.registry = backend.limits.registry
        self.rules = Rules(self.registry)
        self.rules_for_analysis = Rules(self.registry)
        """These have processes of their own, so that no move in a game waits for a long record."""
        self._games: dict[_Key, LiveGame] = {}
        self._reviews_in_hand = 0
        self._review_lock = asyncio.Lock()
        self._bots_lock = asyncio.Lock()

    async def __aenter__(self) -> Self:
        self._beating = asyncio.create_task(self._keep_beating())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._beating.cancel()
        await self._beat()
        for live in self._games.values():
            live.stop()
        self.rules.close()
        self.rules_for_analysis.close()

    async def start(self, choices: Choices) -> dict[Role, Link]:
        """Store a new game, and return its links."""
        new = await new_games.from_choices(choices, self.backend.limits, self.rules)
        if not new.saved.record.people:
            self._check_room_for_bots()
        return await with_store(_add, new, "invite")

    async def rematch(self, old: LiveGame) -> None:
        """Store the next game between the players of one that is `held`, and lead them to it."""
        if problem := missing_bot(old.saved, self.backend.limits):
            raise CallError("FAILED_PRECONDITION", problem)
        links = await with_store(saved_games.links_to, old.saved.id)
        new = await new_games.rematch_of(old.saved, links["host"].sides, self.rules)
        new_links = await with_store(_add, new, "friend")
        await old.amend(rematch=new_links["watch"].game_id, proposal=None)

    async def wake(self, live: LiveGame) -> None:
        """Let a game go on, now that somebody has come to it."""
        record = live.saved.record
        if record.people or record.finished or live.bots_are_playing:
            await live.refresh()
            return
        async with self._bots_lock:  # so that games that are woken together are all counted
            self._check_room_for_bots()
            await live.refresh()

    def problem_of(self, saved: SavedGame) -> str:
        """Say why an unfinished game cannot be continued here, or return "" if it can."""
        record = saved.record
        no_board = board_problem(record.board, record.board_origin, self.registry)
        return no_board or missing_bot(saved, self.backend.limits)

    async def find(self, name: str, *, is_owner: bool) -> LiveGame:
        """An address names a game by its link for watching, or by its id in the scores."""
        if name.isdecimal() and len(name) <= MAX_DIGITS:
            if not is_owner:
                raise CallError("PERMISSION_DENIED", NO_KEY)
            return await self._scored_game(max(1, read_number(name)))
        link = await with_store(saved_games.link, name)
        if not link or link.role != "watch":
            raise CallError("NOT_FOUND", NO_SUCH_GAME)
        return await self.saved_game(link.game_id)

    async def saved_game(self, saved_id: int) -> LiveGame:
        """Return a game that has links, or that can be continued."""
        key: _Key = ("saved", saved_id)
        if key in self._games:
            return self._games[key]
        saved = await with_store(saved_games.read, saved_id)
        if saved is None:
            raise CallError("NOT_FOUND", "this game has been deleted")
        return await self._open(key, saved)

    async def _scored_game(self, game_id: int) -> LiveGame:
        """Return a finished game from the scores, wherever it was played."""
        key: _Key = ("scored", game_id)
        _, record = await with_store(queries.game_by_id, game_id)
        if key in self._games and self._games[key].saved.record == record:
            return self._games[key]
        self._games.pop(key, None)  # the scores may have been reset, and another game has the id
        return await self._open(key, SavedGame(record=record, specs=()))

    async def delete(self, saved_id: int) -> None:
        """Forget an unfinished game."""
        await with_store(saved_games.delete, saved_id)
        self._close_deleted(saved_id)

    async def withdraw(self, saved_id: int) -> bool:
        """Forget a game if its invitation is still open, and say whether it was."""
        is_withdrawn = await with_store(_withdraw, saved_id)
        if is_withdrawn:
            self._close_deleted(saved_id)
        return is_withdrawn

    async def review(self, live: LiveGame) -> Any:
        """Return a finished game's review, which is made only once."""
        if live.review is None or has_failed(live.review):
            if self._reviews_in_hand >= MAX_REVIEWS:
                raise _no_room("many games are being reviewed; try again soon")
            self._reviews_in_hand += 1
            live.review = asyncio.create_task(self._make_review(live.saved))
        return await asyncio.shield(live.review)

    async def _keep_beating(self) -> None:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_BEATS)
            await self._beat()

    async def _beat(self) -> None:
        """Let the clocks run on, and note their times in the store, in case the server dies."""
        timed = [saved for live in self._games.values() if (saved := live.beat())]
        if not timed:
            return
        try:
            moved_on = await with_store(saved_games.note_turn_seconds, timed)
        except StoreError:  # the next move will report it
            return
        for saved_id in moved_on:  # as when a second server has the same store
            if live := self._games.get(("saved", saved_id)):
                with suppress(CallError, PlygroundError):
                    await live.refresh()

    def _check_room_for_bots(self) -> None:
        bot_games = sum(live.bots_are_playing for live in self._games.values())
        if bot_games >= MAX_BOT_GAMES:
            raise _no_room(f"{bot_games} pairs of bots are playing; wait for one")

    async def _make_review(self, saved: SavedGame) -> Any:
        board, moves = saved.record.board, saved.record.moves
        job = Job("review", MAX_REVIEW_SECONDS, (board, moves), grace=10)
        try:
            async with self._review_lock:  # one at a time, so that a worker is left for moves
                return await self.backend.pool.run(job)
        finally:
            self._reviews_in_hand -= 1

    async def _open(self, key: _Key, saved: SavedGame) -> LiveGame:
        origin = saved.record.board_origin.without_folder()  # as whoever has a link is told
        if problem := board_problem(saved.record.board, origin, self.registry):
            raise CallError("FAILED_PRECONDITION", problem)
        opened = await LiveGame.open(saved, self.backend, self.rules)
        if key in self._games:  # another request has opened it meanwhile
            return self._games[key]
        if len(self._games) >= MAX_OPEN:
            idle = [each for each, live in self._games.items() if not live.is_in_use]
            if not idle:
                raise _no_room(f"{MAX_OPEN} games are open; close one")
            del self._games[idle[0]]
        self._games[key] = opened
        return opened

    def _close_deleted(self, saved_id: int) -> None:
        if live := self._games.pop(("saved", saved_id), None):
            live.mark_deleted()


def awaits_friend(store: Store, saved_id: int) -> bool:
    """Say whether the game has a seat that nobody has taken yet."""
    return "invite" in saved_games.links_to(store, saved_id)


def host_links(store: Store, saved_id: int, sides: frozenset[Side]) -> dict[Role, Link]:
    """Return a game's links. One that was begun in a terminal gets them now."""
    with store.transaction():
        if "watch" not in saved_games.links_to(store, saved_id):
            saved_games.add_link(store, saved_id, "watch")
            saved_games.add_link(store, saved_id, "host", sides)
        return saved_games.links_to(store, saved_id)


def _add(store: Store, new: NewGame, friends_role: Role) -> dict[Role, Link]:
    with store.transaction():
        if saved_games.count_unfinished(store) >= MAX_UNFINISHED:
            raise _no_room(f"{MAX_UNFINISHED} games are unfinished; delete some")
        saved = saved_games.write(store, new.saved)
        if saved.with_friend:
            friends_sides = saved.record.people - new.hosts_sides
            saved_games.add_link(store, saved.id, friends_role, friends_sides)
        return host_links(store, saved.id, new.hosts_sides)


def _withdraw(store: Store, saved_id: int) -> bool:
    with store.transaction():  # so that a friend joins wholly before this, or not at all
        saved = saved_games.read(store, saved_id)
        if not saved or saved.record.finished or not awaits_friend(store, saved_id):
            return False
        saved_games.delete(store, saved_id)
        return True


def _no_room(message: str) -> CallError:
    return CallError("RESOURCE_EXHAUSTED", message)
