"""The app's life, and its routes."""

from collections.abc import Sequence

from starlette.routing import BaseRoute

from plyground import Registry
from plyground.terminal import say
from plyground_services.backend import running
from plyground_services.backend.config import Config
from plyground_services.backend.limits import RequestLimits
from plyground_services.web.app.analysis_routes import AnalysisRoutes
from plyground_services.web.app.api import Api
from plyground_services.web.app.app_server import AppServer
from plyground_services.web.app.game_routes import GameRoutes
from plyground_services.web.app.list_routes import ListRoutes
from plyground_services.web.app.offers import OfferRoutes
from plyground_services.web.app.open_games import OpenGames
from plyground_services.web.app.owner_routes import OwnerRoutes
from plyground_services.web.app.page_files import page_routes
from plyground_services.web.app.store_thread import with_store


async def serve(
    config: Config, named: Sequence[str], registry: Registry, server: AppServer
) -> None:
    """Serve until SIGTERM or Ctrl-C. `named` is what the owner gave to `--player`."""
    limits = RequestLimits(config, registry)
    await with_store(lambda store: None)  # a store that cannot be written is refused before play
    async with (
        running.open_backend(limits, named, announce=_announce) as backend,
        OpenGames(backend) as games,
    ):
        routes = _routes(games, Api(server.key, backend.log), server.guests_address())
        advice = "Friends need only a game's link. Press Ctrl-C to stop; every game is kept."
        await server.run(routes, advice)


def _announce(news: str) -> None:
    say(f"{news[0].upper()}{news[1:]}.", error=True)


def _routes(games: OpenGames, api: Api, address: str) -> list[BaseRoute]:
    return [
        *OfferRoutes(games, api).routes,
        *OwnerRoutes(games, api).routes,
        *GameRoutes(games, api, address).routes,
        *ListRoutes(games, api, address).routes,
        *AnalysisRoutes(games, api).routes,
        *page_routes(),
    ]
