"""The app's life, and its routes."""

import asyncio
import ipaddress
import re
import socket
from collections.abc import Sequence
from contextlib import closing, suppress

from starlette.middleware.exceptions import ExceptionMiddleware
from starlette.routing import Router
from starlette.types import ASGIApp

from plyground import Registry
from plyground.terminal import say
from plyground_services.backend import running
from plyground_services.backend.config import Config
from plyground_services.backend.limits import RequestLimits
from plyground_services.backend.network import is_loopback, join_address
from plyground_services.web.app.api import Api, with_security_headers
from plyground_services.web.app.game_routes import GameRoutes
from plyground_services.web.app.key import open_in_browser, owners_key
from plyground_services.web.app.offers import OfferRoutes
from plyground_services.web.app.open_games import OpenGames
from plyground_services.web.app.owner_routes import OwnerRoutes
from plyground_services.web.app.page_files import page_routes
from plyground_services.web.app.store_thread import with_store
from plyground_services.web.origins import OriginCheck
from plyground_services.web.server import HttpServer

_ALL_ADDRESSES = ("0.0.0.0", "::")


async def serve(
    config: Config,
    named: Sequence[str],
    registry: Registry,
    server: HttpServer,
    *,
    open_browser: bool,
) -> None:
    """Serve until SIGTERM or Ctrl-C. `named` is what the owner gave to `--player`."""
    limits = RequestLimits(config, registry)
    await with_store(lambda store: None)  # a store that cannot be written is refused before play
    key = owners_key()
    host = "127.0.0.1" if config.host in _ALL_ADDRESSES else config.host
    url = f"http://{join_address(host, server.port)}/#key={key}"
    async with running.open_backend(limits, named, announce=_announce) as backend:
        with closing(OpenGames(backend)) as games:
            app = _app(config, games, Api(key, backend.log), _guests_address(config, server.port))
            async with server.serving(app):
                await _run_until_stopped(url, open_browser)


def _announce(news: str) -> None:
    say(f"{news[0].upper()}{news[1:]}.", error=True)


async def _run_until_stopped(url: str, open_browser: bool) -> None:
    terminated = running.catch_sigterm()
    say(url, wrap=False)
    say("That address holds your key. Friends need only a game's link.", error=True)
    say("Press Ctrl-C to stop. Every game is kept.", error=True)
    opening = asyncio.create_task(open_in_browser(url)) if open_browser else None
    try:
        await terminated.wait()
    finally:
        if opening:
            opening.cancel()


def _app(config: Config, games: OpenGames, api: Api, address: str) -> ASGIApp:
    routes = [
        *OfferRoutes(games.backend.limits, api).routes,
        *OwnerRoutes(games, api).routes,
        *GameRoutes(games, api, address).routes,
        *page_routes(),
    ]
    app = ExceptionMiddleware(Router(routes, redirect_slashes=False))
    return with_security_headers(OriginCheck(app, config, has_pages=True))


def _guests_address(config: Config, port: int) -> str:
    """Return where a friend's machine is likeliest to reach this one, or "" if it cannot."""
    if config.allow_host:  # even on loopback, as guests may come by a tunnel or a proxy
        given = config.allow_host[0].rstrip("/")
        if "://" in given:
            return given
        has_port = re.search(r":\d+$", given)
        return f"http://{given}" if has_port else f"http://{given}:{port}"
    if is_loopback(config.host):
        return ""
    host = _own_name() if config.host in _ALL_ADDRESSES else config.host
    return f"http://{join_address(host, port)}"


def _own_name() -> str:
    """Return this machine's address on its network, or else the name that it announces there."""
    name = socket.gethostname()
    with suppress(OSError):
        for address in socket.gethostbyname_ex(name)[2]:
            if not ipaddress.ip_address(address).is_loopback:
                return address
    return f"{name.partition('.')[0].lower()}.local"
