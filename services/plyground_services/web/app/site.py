"""The app's life, and its routes."""

import asyncio
import ipaddress
import re
import socket
from contextlib import closing, suppress
from importlib.resources import files

from starlette.middleware.exceptions import ExceptionMiddleware
from starlette.responses import FileResponse
from starlette.routing import Mount, Route, Router, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from plyground import Registry
from plyground.terminal import say
from plyground_services.backend import running
from plyground_services.backend.config import Config
from plyground_services.backend.limits import RequestLimits
from plyground_services.backend.network import is_loopback, join_address
from plyground_services.web.app.key import open_in_browser, owners_key
from plyground_services.web.app.lobby import Lobby
from plyground_services.web.app.owner import Owner
from plyground_services.web.app.playing import Playing
from plyground_services.web.app.requests import route, with_headers
from plyground_services.web.app.storing import stored
from plyground_services.web.guard import SiteGuard
from plyground_services.web.server import HttpFront

_EVERYWHERE = ("0.0.0.0", "::")


async def serve(config: Config, registry: Registry, front: HttpFront, *, show: bool) -> None:
    """Serve until SIGTERM or Ctrl-C. With `show`, a browser is opened."""
    limits = RequestLimits(config, registry)
    await stored(lambda store: None)  # a store that cannot be written is refused now, not mid-game
    key = owners_key()
    here = "127.0.0.1" if config.host in _EVERYWHERE else config.host
    url = f"http://{join_address(here, front.port)}/#key={key}"
    # A name on loopback is for a tunnel or a proxy, which other machines come through.
    is_shared = bool(config.allowed_hosts) or not is_loopback(config.host)
    address = _outer_address(config, front.port) if is_shared else ""
    async with running.started(config, registry, limits) as backend:
        with closing(Lobby(backend, registry)) as lobby:
            site = _site(lobby, Owner(lobby, key), address)
            async with front.serving(with_headers(SiteGuard(site, config, has_pages=True))):
                terminated = running.until_terminated()
                say(url, wrap=False)
                say("That address holds your key. Friends need only a game's link.", error=True)
                say("Press Ctrl-C to stop. Every game is kept.", error=True)
                opening = asyncio.create_task(open_in_browser(url)) if show else None
                try:
                    await terminated
                finally:
                    if opening:
                        opening.cancel()


def _site(lobby: Lobby, owner: Owner, address: str) -> ASGIApp:
    playing, log = Playing(lobby, owner, address), lobby.backend.log
    calls = [
        ("GET", "/key", owner.check_key),
        ("GET", "/offers", owner.offers),
        ("GET", "/scores", owner.scores),
        ("GET", "/past", owner.past),
        ("GET", "/unfinished", owner.unfinished),
        ("POST", "/unfinished/{id}/resume", owner.resume),
        ("POST", "/unfinished/{id}/delete", owner.delete),
        ("POST", "/games", owner.start),
        ("GET", "/games/{game}", playing.open),
        ("GET", "/games/{game}/frame", playing.frame),
        ("POST", "/games/{game}/move", playing.move),
        ("POST", "/games/{game}/undo", playing.undo),
        ("POST", "/games/{game}/resign", playing.resign),
        ("POST", "/games/{game}/hint", playing.hint),
        ("POST", "/games/{game}/review", playing.review),
        ("GET", "/invitations/{invite}", playing.invitation),
        ("POST", "/invitations/{invite}/join", playing.join),
    ]
    board = FileResponse(str(files("plyground.drawing") / "board.js"), media_type="text/javascript")
    pages = StaticFiles(directory=str(files(__package__) / "pages"), html=True)
    routes = [
        *(route(*call, log, owner.is_owner) for call in calls),
        WebSocketRoute("/api/games/{game}/live", playing.follow),
        Route("/board.js", board),
        Mount("/", pages),
    ]
    return ExceptionMiddleware(Router(routes, redirect_slashes=False))


def _outer_address(config: Config, port: int) -> str:
    """Where a friend's machine is likeliest to reach this one."""
    if not config.allowed_hosts:
        host = _own_name() if config.host in _EVERYWHERE else config.host
        return f"http://{join_address(host, port)}"
    given = config.allowed_hosts[0].rstrip("/")
    return (
        given
        if "://" in given
        else f"http://{given}" + f":{port}" * (not re.search(r":\d+$", given))
    )


def _own_name() -> str:
    name = socket.gethostname()
    with suppress(OSError):
        for address in socket.gethostbyname_ex(name)[2]:
            if not ipaddress.ip_address(address).is_loopback:
                return address
    return f"{name.partition('.')[0].lower()}.local"
