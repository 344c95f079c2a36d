"""Serving pages to browsers: at which addresses, under which paths, and for how long."""

import asyncio
import gc
import ipaddress
import socket
from collections.abc import Sequence
from contextlib import suppress

from starlette.middleware.exceptions import ExceptionMiddleware
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.routing import BaseRoute, Mount, Route, Router
from starlette.types import ASGIApp

from plyground.terminal import say
from plyground_services.backend import running
from plyground_services.backend.config import Config
from plyground_services.backend.network import is_loopback, join_address
from plyground_services.web.app.api import with_security_headers
from plyground_services.web.app.key import key_file, open_in_browser, owners_key
from plyground_services.web.origins import OriginCheck, allowed_sites
from plyground_services.web.server import HttpServer

_ALL_ADDRESSES = ("0.0.0.0", "::")


class AppServer:
    """The server of `plyground web`. With `hide_key`, it prints its addresses without the key."""

    def __init__(
        self, config: Config, http: HttpServer, *, open_browser: bool, hide_key: bool
    ) -> None:
        self._config = config
        self._http = http
        self._open_browser = open_browser
        self._hide_key = hide_key
        self._sites = allowed_sites(config)
        self.key = owners_key()

    def guests_address(self) -> str:
        """Return where a friend's machine is likeliest to reach this one, or "" if it cannot."""
        host = self._config.host
        if self._sites:  # even on loopback, as guests may come by a tunnel or a proxy
            return self._sites[0].address(self._http.port)
        if is_loopback(host):
            return ""
        if host in _ALL_ADDRESSES:
            host = _own_name()
        return f"http://{join_address(host, self._http.port)}"

    async def run(self, routes: Sequence[BaseRoute], advice: str) -> None:
        """Serve these routes until SIGTERM or Ctrl-C. `advice` is printed after the addresses."""
        host = "127.0.0.1" if self._config.host in _ALL_ADDRESSES else self._config.host
        own_address = f"http://{join_address(host, self._http.port)}"
        async with self._http.serving(self._app(routes)):
            gc.freeze()  # or each full collection would walk every module, and hold up the pages
            terminated = running.catch_sigterm()
            self._print([own_address, *(site.address(self._http.port) for site in self._sites)])
            say(advice, error=True)
            opening = None
            if self._open_browser:
                opening = asyncio.create_task(open_in_browser(f"{own_address}/#key={self.key}"))
            try:
                await terminated.wait()
            finally:
                if opening:
                    opening.cancel()

    def _print(self, addresses: Sequence[str]) -> None:
        for address in addresses:
            say(f"{address}/" if self._hide_key else f"{address}/#key={self.key}", wrap=False)
        if self._hide_key:
            say(f"In a new browser, add #key= and the key that is in {key_file()}", error=True)
        else:
            say("What follows #key= is your key, so keep it to yourself.", error=True)

    def _app(self, routes: Sequence[BaseRoute]) -> ASGIApp:
        """A proxy may pass its path on or strip it, so the routes are there and at the root."""
        own = Router([Route("/healthz", PlainTextResponse("ok")), *routes], redirect_slashes=False)
        mounts: list[BaseRoute] = []
        paths = {site.path for site in self._sites if site.path}
        for path in sorted(paths, key=len, reverse=True):  # one may be inside another
            # Without its final slash, a page's relative addresses would leave the path.
            mounts += [Route(path, RedirectResponse(f"{path}/")), Mount(path, own)]
        app = ExceptionMiddleware(Router([*mounts, Mount("", own)], redirect_slashes=False))
        return with_security_headers(OriginCheck(app, self._config, has_pages=True))


def _own_name() -> str:
    """Return this machine's address on its network, or else the name that it announces there."""
    name = socket.gethostname()
    with suppress(OSError):
        for address in socket.gethostbyname_ex(name)[2]:
            if not ipaddress.ip_address(address).is_loopback:
                return address
    return f"{name.partition('.')[0].lower()}.local"
