"""Keeping other sites' pages away from a server.

A page can aim a request at any address, and the browser then says where the page came from. Or its
site can point its own name at our address, and then the request arrives under that name. So both
the origin and the host name are checked.
"""

import ipaddress
import re
import socket
from typing import NamedTuple

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from plyground import SpecError
from plyground_services.backend.config import Config
from plyground_services.backend.network import host_of, is_loopback

_SITE = re.compile(
    r"""
    (?:(?P<scheme>[a-z][a-z0-9+.-]*)://)?
    (?P<host>[\w.-]+|\[[0-9a-f:.]+\])
    (?P<port>:[0-9]{1,5})?
    (?P<path>(?:/[\w~-][\w.~-]*)*)/?
    """,
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_DEFAULT_PORTS = {("http", ":80"), ("https", ":443")}


class Site(NamedTuple):
    """An address that the operator gave, in its parts. All but the host may be empty."""

    scheme: str
    host: str
    port: str
    """With its colon. It is empty if it is the scheme's usual one."""
    path: str
    """With no final slash."""

    def origin(self) -> str:
        """Return its origin, as a browser writes that."""
        return f"{self.scheme}://{self.host}{self.port}"

    def address(self, own_port: int) -> str:
        """Return its whole address. A name with no scheme is one of this very server's."""
        if self.scheme:
            return self.origin() + self.path
        port = self.port or f":{own_port}"
        return f"http://{self.host}{port}{self.path}"


def allowed_origins(config: Config) -> list[str]:
    """Return the origins that `--allow-origin` names."""
    origins = []
    for text in config.allow_origin:
        site = _site(text)
        if not site or not site.scheme or site.path:
            raise SpecError(
                f"--allow-origin {text[:80]!r}: name one site, as in https://example.org, "
                "with no path and no wildcard"
            )
        origins.append(site.origin())
    return origins


def allowed_sites(config: Config) -> list[Site]:
    """Return what `--allow-host` names."""
    sites = []
    for text in config.allow_host:
        site = _site(text)
        if not site or site.scheme not in ("", "http", "https"):
            raise SpecError(
                f"--allow-host {text[:80]!r}: give a name, or an address such as "
                "https://games.example.org/play, whose path has only a-z, 0-9 and - _ . ~"
            )
        if f"{site.path}/".startswith("/api/"):
            raise SpecError(f"--allow-host {text[:80]!r}: /api is the app's own; use another path")
        sites.append(site)
    return sites


def _site(text: str) -> Site | None:
    found = _SITE.fullmatch(text.strip())
    if not found:
        return None
    scheme, host, port, path = found.groups(default="")
    if (scheme.lower(), port) in _DEFAULT_PORTS:
        port = ""
    return Site(scheme.lower(), host.lower(), port, path)


class OriginCheck:
    """Middleware that refuses a request from another site, or under a name that is not ours.

    With `has_pages`, the server's own pages may call it, and other sites may link to them.
    """

    def __init__(self, app: ASGIApp, config: Config, *, has_pages: bool = False) -> None:
        self._app = app
        self._has_pages = has_pages
        self._is_local = is_loopback(config.host)
        self._origins = allowed_origins(config)
        self._names = {config.host.lower()}
        for site in allowed_sites(config):
            self._names.add(host_of(site.host))
            if has_pages and site.scheme:  # a proxy may change the host name, but not the origin
                self._origins.append(site.origin())
        if not self._is_local:
            machine = socket.gethostname().lower()
            self._names |= {machine, f"{machine.partition('.')[0]}.local"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        problem = self._problem(Headers(scope=scope))
        if not problem:
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            error = {"code": "permission_denied", "message": problem}
            await JSONResponse(error, 403)(scope, receive, send)

    def _problem(self, headers: Headers) -> str:
        host = headers.get("host")
        if host is not None and not self._answers_to(host_of(host)):
            return "this server does not answer to that name; its operator can give --allow-host"
        if not self._is_from_another_site(headers):
            return ""
        advice = "" if self._has_pages else "; its operator can give --allow-origin"
        return f"this server takes no requests from that site{advice}"

    def _answers_to(self, name: str) -> bool:
        if name in self._names or is_loopback(name):
            return True
        if self._is_local:
            return False
        # Beyond loopback, a service stands behind names that it cannot know. That is safe if it
        # has no pages, since no page's request then passes the check of origins.
        return not self._has_pages or _is_ip_address(name)

    def _is_from_another_site(self, headers: Headers) -> bool:
        origin = headers.get("origin")
        if origin is None:  # browsers give none for a link, a picture or a script
            is_link = self._has_pages and headers.get("sec-fetch-dest") == "document"
            return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link
        is_own = self._has_pages and origin.partition("://")[2] == headers.get("host", "").lower()
        return not is_own and origin not in self._origins


def _is_ip_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
