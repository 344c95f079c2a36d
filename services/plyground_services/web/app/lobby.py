"""The server's games: starting them, finding them, and the searches that people ask for."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from plyground import Game, Registry, Spec, SpecError
from plyground.matches.play import checked_name
from plyground.storage import kept, queries
from plyground.storage.store import Store
from plyground_services.backend.calls import Backend
from plyground_services.backend.pool import Refusal
from plyground_services.web.app.storing import stored
from plyground_services.web.app.table import Table

MAX_UNFINISHED = 500
MAX_OPEN = 200
MAX_BOT_GAMES = 32
MAX_REVIEWS = 8
_HINT_SECONDS = 1.0
_REVIEW_SECONDS, _REVIEW_SECONDS_A_MOVE = 16.0, 0.4
_PERSON = "human"


class Seat(NamedTuple):
    """`kind` is `you`, `friend` or `bot`. `name` is the person's, or the bot's spec."""

    kind: str
    name: str


class Lobby:
    """A table is made when a game is asked for, and dropped once it is idle and room is needed."""

    def __init__(self, backend: Backend, registry: Registry) -> None:
        self.backend, self.registry = backend, registry
        self._tables: dict[int, Table] = {}
        self._reviews, self._reviewing = 0, asyncio.Lock()

    async def start(
        self, board: str, seats: Sequence[Seat], moves: Sequence[str]
    ) -> dict[kept.Role, kept.Link]:
        """Store a new game, and give its links."""
        kinds = [seat.kind for seat in seats]
        if len(kinds) != 2 or {*kinds} - {"you", "friend", "bot"}:
            raise SpecError("a game has two seats, each for you, a friend or a bot")
        if "friend" in kinds and "you" not in kinds:
            raise SpecError("a friend plays against you")
        running = sum(table.bots_are_playing for table in self._tables.values())
        if kinds == ["bot", "bot"] and running >= MAX_BOT_GAMES:
            raise Refusal(
                "RESOURCE_EXHAUSTED", f"{running} pairs of bots are playing; wait for one"
            )
        self.backend.limits.check_board(board)
        game = Game(board, moves, registry=self.registry)
        if game.outcome():
            raise SpecError("the game is already over there")
        specs = [self._spec(seat, board) for seat in seats]
        record = replace(
            game.record(),
            players=tuple(s.name if s.kind == "bot" else checked_name(s.name) for s in seats),
            _people=_sides(kinds, "you") | _sides(kinds, "friend"),
            _set_up=bool(moves),
        )
        seating = kept.Seating(
            specs=tuple(specs), folder=str(Path.cwd()), with_friend="friend" in kinds
        )
        return await stored(_add, kept.Kept(game=record, seating=seating), kinds)

    async def table(self, kept_id: int) -> Table:
        """The table of a kept game."""
        if kept_id not in self._tables:
            found = await stored(kept.read, kept_id)
            if found is None:
                raise Refusal("NOT_FOUND", "this game has been deleted")
            return self._open(kept_id, found)
        return self._tables[kept_id]

    async def past_table(self, game_id: int) -> Table:
        """A table for looking at a finished game, wherever it was played."""
        _, game = await stored(queries.game_by_id, game_id)
        if (table := self._tables.get(-game_id)) and table.kept.game != game:
            del self._tables[-game_id]  # the scores have been reset since
        return self._open(-game_id, kept.Kept(game=game, seating=kept.Seating(specs=game.players)))

    async def delete(self, kept_id: int) -> None:
        """Forget an unfinished game."""
        await stored(kept.delete, kept_id)
        self._drop(kept_id)

    async def withdraw(self, kept_id: int) -> bool:
        """Forget a game if its invitation is still open, and say whether it was."""
        is_withdrawn = await stored(_withdraw, kept_id)
        if is_withdrawn:
            self._drop(kept_id)
        return is_withdrawn

    async def hint(self, table: Table) -> Any:
        """A score for every move. Pages that ask about one position share a search."""
        position = table.game.position
        if not (table.hint and table.hint[0] == position.moves and _is_good(table.hint[1])):
            if table.hint:
                table.hint[1].cancel()
            search = self._search("analyse", _HINT_SECONDS, position.spec, position.moves)
            table.hint = position.moves, asyncio.ensure_future(search)
        await asyncio.wait([found := table.hint[1]])
        if found.cancelled():
            raise Refusal("ABORTED", "the game has moved on")
        return found.result()

    async def review(self, table: Table) -> Any:
        """A finished game's review, which is made once."""
        if not (table.review and _is_good(table.review)):
            if self._reviews >= MAX_REVIEWS:
                raise Refusal("RESOURCE_EXHAUSTED", "many games are being reviewed; try again soon")
            self._reviews += 1
            table.review = asyncio.ensure_future(self._review(table))
        return await asyncio.shield(table.review)

    def close(self) -> None:
        """Stop the bots."""
        for table in self._tables.values():
            table.close()

    async def _review(self, table: Table) -> Any:
        game = table.kept.game
        seconds = min(_REVIEW_SECONDS, _REVIEW_SECONDS_A_MOVE * (len(game.moves) + 1))
        try:
            async with self._reviewing:  # one at a time, so that a worker is left for moves
                return await self._search("review", seconds, game.board, game.moves)
        finally:
            self._reviews -= 1

    async def _search(self, method: str, seconds: float, board: str, moves: Sequence[str]) -> Any:
        return await self.backend.pool.call(method, seconds, board, moves, prepare=(board, None))

    def _open(self, key: int, found: kept.Kept) -> Table:
        if key not in self._tables:
            if len(self._tables) >= MAX_OPEN:
                idle = next((k for k, table in self._tables.items() if not table.is_busy), None)
                if idle is None:
                    raise Refusal("RESOURCE_EXHAUSTED", f"{MAX_OPEN} games are open; close one")
                del self._tables[idle]
            self._tables[key] = Table(found, self.backend, self.registry)
        return self._tables[key]

    def _drop(self, kept_id: int) -> None:
        if table := self._tables.pop(kept_id, None):
            table.delete()

    def _spec(self, seat: Seat, board: str) -> str:
        if seat.kind != "bot":
            return _PERSON
        spec = self.backend.limits.player(seat.name)
        if spec not in self.backend.limits.bots:
            parsed = Spec.parse(spec)
            entry = self.registry.players[parsed.name]
            if entry.boards and Spec.parse(board).name not in entry.boards:
                raise SpecError(f"{entry.name} plays only {', '.join(entry.boards)}")
        return spec


def _add(store: Store, new: kept.Kept, kinds: Sequence[str]) -> dict[kept.Role, kept.Link]:
    with store.transaction():
        if kept.count_unfinished(store) >= MAX_UNFINISHED:
            raise Refusal(
                "RESOURCE_EXHAUSTED", f"{MAX_UNFINISHED} games are unfinished; delete some"
            )
        number = kept.write(store, new).id
        if "friend" in kinds:
            kept.add_link(store, number, "invite", _sides(kinds, "friend"))
        return links_for_host(store, number, _sides(kinds, "you"))


def awaits_friend(store: Store, kept_id: int) -> bool:
    """Whether the game has a seat that nobody has taken yet."""
    return "invite" in kept.links_to(store, kept_id)


def _withdraw(store: Store, kept_id: int) -> bool:
    with store.transaction():  # so that a friend joins wholly before this, or not at all
        found = kept.read(store, kept_id)
        if not found or found.game.finished or not awaits_friend(store, kept_id):
            return False
        kept.delete(store, kept_id)
        return True


def links_for_host(store: Store, kept_id: int, sides: int) -> dict[kept.Role, kept.Link]:
    """A game's links. One that was begun in a terminal gets them now."""
    with store.transaction():
        if not kept.links_to(store, kept_id).get("watch"):
            kept.add_link(store, kept_id, "watch")
            kept.add_link(store, kept_id, "host", sides)
        return kept.links_to(store, kept_id)


def _sides(kinds: Sequence[str], kind: str) -> int:
    return sum(1 << side for side, each in enumerate(kinds) if each == kind)


def _is_good(search: asyncio.Future[Any]) -> bool:
    return not search.done() or not (search.cancelled() or search.exception())
