"""The routes for whoever runs the server: new games, and the lists of games."""

from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
from starlette.requests import Request
from starlette.routing import Route

from plyground.storage import queries, saved_games
from plyground_services.web.app import presenting
from plyground_services.web.app.api import Api, read_fields, read_number
from plyground_services.web.app.open_games import OpenGames, Participant, host_links
from plyground_services.web.app.store_thread import with_store

_GAMES_ON_A_PAGE = 30
_MAX_SCORES = 1000


@dataclass(frozen=True)
class _NewGame:
    board: str
    seats: tuple[Participant, Participant]
    moves: Annotated[tuple[str, ...], msgspec.Meta(max_length=2000)] = ()


class OwnerRoutes:
    """Every one of these needs the key."""

    def __init__(self, games: OpenGames, api: Api) -> None:
        self._games = games
        self._registry = games.registry
        self.routes: list[Route] = [
            api.route(method, path, handler, owner_only=True)
            for method, path, handler in (
                ("GET", "/key", self.check_key),
                ("GET", "/scores", self.scores),
                ("GET", "/past", self.past),
                ("GET", "/unfinished", self.unfinished),
                ("POST", "/unfinished/{id}/resume", self.resume),
                ("POST", "/unfinished/{id}/delete", self.delete),
                ("POST", "/games", self.start),
            )
        ]

    async def check_key(self, request: Request) -> Any:
        """Do nothing. A page calls this to try a key before it gives up the one that it has."""
        return {}

    async def scores(self, request: Request) -> Any:
        """List the wins, losses and draws on each board, with people first."""
        totals = await with_store(queries.totals)
        rows = queries.people_first(totals["scores"])[:_MAX_SCORES]
        return presenting.score_tables(rows, self._registry)

    async def past(self, request: Request) -> Any:
        """List a page of finished games, newest first."""
        before = None
        if "before" in request.query_params:
            before = read_number(request.query_params["before"])
        found = await with_store(queries.latest_games, _GAMES_ON_A_PAGE + 1, before)
        games = [
            presenting.list_item(game_id, record, self._registry)
            for game_id, record in found[:_GAMES_ON_A_PAGE]
        ]
        return {"games": games, "more": len(found) > _GAMES_ON_A_PAGE}

    async def unfinished(self, request: Request) -> Any:
        """List the games that can be continued."""
        return [
            presenting.list_item(each.id, each.record, self._registry) | {"when": each.updated_at}
            for each in await with_store(saved_games.unfinished)
        ]

    async def resume(self, request: Request) -> Any:
        """Give an unfinished game's links. A seat against a friend stays with its own browser."""
        live = await self._games.saved_game(read_number(request.path_params["id"]))
        live.require_no_clock()
        links = await with_store(host_links, live.saved.id, live.game.people)
        seat = None if live.saved.with_friend else links["host"].token
        return {"game": links["watch"].token, "seat": seat}

    async def delete(self, request: Request) -> Any:
        """Forget an unfinished game."""
        await self._games.delete(read_number(request.path_params["id"]))
        return {}

    async def start(self, request: Request) -> Any:
        """Begin a game, and give its links."""
        new = await read_fields(request, _NewGame)
        links = await self._games.start(new.board, new.seats, new.moves)
        return {"game": links["watch"].token, "seat": links["host"].token}
