"""The server's games: starting them, finding them, ending them and reviewing them."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

from plyground import Game, Side, Spec, SpecError
from plyground.matches.play import checked_name
from plyground.positions.origin import board_problem
from plyground.storage import queries, saved_games
from plyground.storage.saved_games import Link, Role, SavedGame
from plyground.storage.store import Store
from plyground_services.backend.calls import Backend
from plyground_services.backend.pool import Job
from plyground_services.backend.status import CallError
from plyground_services.web.app.api import MAX_DIGITS, NO_KEY, read_number
from plyground_services.web.app.live_game import LiveGame, has_failed
from plyground_services.web.app.rules import Rules
from plyground_services.web.app.store_thread import with_store

MAX_UNFINISHED = 500
MAX_OPEN = 200
MAX_BOT_GAMES = 32
MAX_REVIEWS = 8
MAX_REVIEW_SECONDS = 120.0
NO_SUCH_GAME = "there is no game at this link; it may have been withdrawn or deleted"
_PERSON_SPEC = "human"  # who plays a person's side if the game is continued in a terminal

_Key: TypeAlias = tuple[Literal["saved", "scored"], int]
"""Saved games and the finished games in the scores each have ids of their own."""


@dataclass(frozen=True)
class Participant:
    """Who is to play one side of a new game."""

    kind: Literal["you", "friend", "bot"]
    name: str
    """A person's name, or a bot's spec."""

    def display_name(self) -> str:
        """Return its name in the game's record, or raise `SpecError`."""
        return self.name if self.kind == "bot" else checked_name(self.name)


class OpenGames:
    """A game is opened when it is asked for, and closed once it is idle and room is needed."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.registry = backend.limits.registry
        self.rules = Rules(self.registry)
        self._games: dict[_Key, LiveGame] = {}
        self._reviews_in_hand = 0
        self._review_lock = asyncio.Lock()

    async def start(
        self, board: str, participants: tuple[Participant, Participant], moves: Sequence[str]
    ) -> dict[Role, Link]:
        """Store a new game, and return its links."""
        yours = _sides_of("you", participants)
        friends = _sides_of("friend", participants)
        if friends and not yours:
            raise SpecError("a friend plays against you")
        bot_games = sum(live.bots_are_playing for live in self._games.values())
        if not yours and bot_games >= MAX_BOT_GAMES:
            raise _no_room(f"{bot_games} pairs of bots are playing; wait for one")
        self.backend.limits.check_board(board)
        game = Game(
            board,
            moves,
            registry=self.registry,
            players=[each.display_name() for each in participants],
            people=yours | friends,
            set_up=bool(moves),
        )
        if game.outcome():
            raise SpecError("the game is already over there")
        saved = SavedGame(
            record=game.record(),
            specs=tuple(self._spec_of(each, board) for each in participants),
            folder=str(Path.cwd()),
            with_friend=bool(friends),
        )
        return await with_store(_add, saved, yours, friends)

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
        return self._open(key, saved)

    async def _scored_game(self, game_id: int) -> LiveGame:
        """Return a finished game from the scores, wherever it was played."""
        key: _Key = ("scored", game_id)
        _, record = await with_store(queries.game_by_id, game_id)
        if key in self._games and self._games[key].saved.record != record:
            del self._games[key]  # the scores have been reset, and another game has the id
        return self._open(key, SavedGame(record=record, specs=()))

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

    def close(self) -> None:
        """Stop the bots and the rules."""
        for live in self._games.values():
            live.stop_bot()
        self.rules.close()

    async def _make_review(self, saved: SavedGame) -> Any:
        board, moves = saved.record.board, saved.record.moves
        job = Job("review", MAX_REVIEW_SECONDS, (board, moves), grace=10)
        try:
            async with self._review_lock:  # one at a time, so that a worker is left for moves
                return await self.backend.pool.run(job)
        finally:
            self._reviews_in_hand -= 1

    def _open(self, key: _Key, saved: SavedGame) -> LiveGame:
        if key in self._games:  # another request may have opened it while this one read the store
            return self._games[key]
        origin = saved.record.board_origin.without_folder()  # as whoever has a link is told
        if problem := board_problem(saved.record.board, origin, self.registry):
            raise CallError("FAILED_PRECONDITION", problem)
        if len(self._games) >= MAX_OPEN:
            idle = [each for each, live in self._games.items() if not live.is_in_use]
            if not idle:
                raise _no_room(f"{MAX_OPEN} games are open; close one")
            del self._games[idle[0]]
        self._games[key] = LiveGame(saved, self.backend)
        return self._games[key]

    def _close_deleted(self, saved_id: int) -> None:
        if live := self._games.pop(("saved", saved_id), None):
            live.mark_deleted()

    def _spec_of(self, participant: Participant, board: str) -> str:
        if participant.kind != "bot":
            return _PERSON_SPEC
        spec = self.backend.limits.player_spec(participant.name)
        if spec not in self.backend.limits.bots:
            entry = self.backend.limits.entry_of(spec)
            if entry.boards and Spec.name_of(board) not in entry.boards:
                raise SpecError(f"{entry.name} plays only {', '.join(entry.boards)}")
        return spec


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


def _add(
    store: Store, saved: SavedGame, yours: frozenset[Side], friends: frozenset[Side]
) -> dict[Role, Link]:
    with store.transaction():
        if saved_games.count_unfinished(store) >= MAX_UNFINISHED:
            raise _no_room(f"{MAX_UNFINISHED} games are unfinished; delete some")
        saved = saved_games.write(store, saved)
        if friends:
            saved_games.add_link(store, saved.id, "invite", friends)
        return host_links(store, saved.id, yours)


def _withdraw(store: Store, saved_id: int) -> bool:
    with store.transaction():  # so that a friend joins wholly before this, or not at all
        saved = saved_games.read(store, saved_id)
        if not saved or saved.record.finished or not awaits_friend(store, saved_id):
            return False
        saved_games.delete(store, saved_id)
        return True


def _sides_of(kind: str, participants: Sequence[Participant]) -> frozenset[Side]:
    sides: tuple[Side, Side] = (0, 1)
    return frozenset(side for side in sides if participants[side].kind == kind)


def _no_room(message: str) -> CallError:
    return CallError("RESOURCE_EXHAUSTED", message)
