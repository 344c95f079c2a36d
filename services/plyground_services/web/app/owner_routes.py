"""The routes for whoever runs the server: starting, continuing and deleting games."""

from typing import Any

from starlette.requests import Request
from starlette.routing import Route

from plyground_services.backend.status import CallError
from plyground_services.web.app.api import Api, read_fields, read_number
from plyground_services.web.app.new_games import Choices
from plyground_services.web.app.open_games import OpenGames, host_links
from plyground_services.web.app.store_thread import with_store


class OwnerRoutes:
    """Every one of these needs the key."""

    def __init__(self, games: OpenGames, api: Api) -> None:
        self._games = games
        self.routes: list[Route] = [
            api.key_route(),
            api.route("POST", "/unfinished/{id}/resume", self.resume, owner_only=True),
            api.route("POST", "/unfinished/{id}/delete", self.delete, owner_only=True),
            api.route("POST", "/games", self.start, owner_only=True),
        ]

    async def resume(self, request: Request) -> Any:
        """Give an unfinished game's links. A seat against a friend stays with its own browser."""
        live = await self._games.saved_game(read_number(request.path_params["id"]))
        if problem := self._games.problem_of(live.saved):
            raise CallError("FAILED_PRECONDITION", problem)
        links = await with_store(host_links, live.saved.id, live.saved.record.people)
        seat = None if live.saved.with_friend else links["host"].token
        return {"game": links["watch"].token, "seat": seat}

    async def delete(self, request: Request) -> Any:
        """Forget an unfinished game."""
        await self._games.delete(read_number(request.path_params["id"]))
        return {}

    async def start(self, request: Request) -> Any:
        """Begin a game, and give its links."""
        links = await self._games.start(await read_fields(request, Choices))
        return {"game": links["watch"].token, "seat": links["host"].token}
