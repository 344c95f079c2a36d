"""What every request from a page goes through: the key, its fields, its errors and its headers."""

import hmac
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, TypeAlias, TypeVar

import msgspec
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from plyground import IllegalMoveError, SpecError, StoreError
from plyground.storage.saved_games import Stale
from plyground_services.backend.access_log import AccessLog
from plyground_services.backend.status import CallError, status_of
from plyground_services.web.bodies import HTTP_STATUSES, media_type, read_body

Handler: TypeAlias = Callable[[Request], Awaitable[Any]]
_Fields = TypeVar("_Fields")

MAX_DIGITS = 17
"""A number in an address has at most this many, so that SQLite can hold it. A token has more."""
NO_KEY = (
    "this page needs the key. If you started the app, open the whole address that the command "
    '"plyground web" printed in your terminal. If you are a guest, ask your host for a game\'s link'
)
_SECURITY_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-cache",
}


class Credentials(NamedTuple):
    """What a page shows: the owner's key, and a seat's token. Either may be empty, or wrong."""

    key: str
    seat: str


def credentials(connection: HTTPConnection) -> Credentials:
    """They are never in an address, which proxies log, nor in a cookie, which other ports get."""
    if connection.scope["type"] != "websocket":
        key = connection.headers.get("authorization", "").removeprefix("Bearer ")
        return Credentials(key, connection.headers.get("plyground-seat", ""))
    # A page can give a socket no header but its list of protocols: `key.KEY`, `seat.TOKEN`.
    given = {}
    for protocol in connection.scope["subprotocols"]:
        name, _, value = protocol.partition(".")
        given[name] = value
    return Credentials(given.get("key", ""), given.get("seat", ""))


class Api:
    """Makes the routes under /api. The owner, who runs the server, is whoever shows the `key`."""

    def __init__(self, key: str, log: AccessLog) -> None:
        self._key = key
        self._log = log

    def is_owner(self, connection: HTTPConnection) -> bool:
        """Even a request on loopback must show the key, as a machine may have other users."""
        given = credentials(connection).key.encode(errors="replace")
        return hmac.compare_digest(given, self._key.encode())

    def require_owner(self, request: Request) -> None:
        """Refuse a guest."""
        if not self.is_owner(request):
            raise CallError("PERMISSION_DENIED", NO_KEY)

    def route(self, method: str, path: str, handler: Handler, *, owner_only: bool = False) -> Route:
        """Make a route that answers with what its handler returns, as JSON."""

        async def answer(request: Request) -> Response:
            try:
                # Another site's form can post to us, but it cannot send this type.
                if method == "POST" and media_type(request) != "application/json":
                    raise bad_request("send 'Content-Type: application/json'")
                if owner_only:
                    self.require_owner(request)
                # This encodes a large board several times as fast as `JSONResponse` does.
                body = msgspec.json.encode(await handler(request))
                return Response(body, media_type="application/json")
            except Exception as error:  # noqa: BLE001 - a plugin's board may raise anything
                code, message = self._status(error, request)
                if code == "INTERNAL":
                    self._log.note(f"{method} {path} failed: {type(error).__name__}: {error}")
                message = message.encode(errors="replace").decode()
                return JSONResponse({"code": code.lower(), "message": message}, HTTP_STATUSES[code])

        return Route(f"/api{path}", answer, methods=[method])

    def key_route(self) -> Route:
        """Make the route at which a page tries a key, before it gives up the one that it has."""

        async def accept(request: Request) -> Any:
            return {}

        return self.route("GET", "/key", accept, owner_only=True)

    def _status(self, error: Exception, request: Request) -> tuple[str, str]:
        if isinstance(error, Stale):
            return "ABORTED", str(error)
        if isinstance(error, StoreError):
            return "INTERNAL", "the game could not be stored or read; the log has the cause"
        # Such an error may name a plugin's file, or quote the board's options.
        is_private = isinstance(error, SpecError) and not isinstance(error, IllegalMoveError)
        if is_private and not self.is_owner(request):
            return "INTERNAL", "that failed; your host's terminal has the cause"
        return status_of(error)


def bad_request(message: str) -> CallError:
    """Return the error for a mistake in the request itself, which any visitor may be told of."""
    return CallError("INVALID_ARGUMENT", message)


async def read_fields(request: Request, kind: type[_Fields]) -> _Fields:
    """Read a request's JSON as the dataclass `kind`."""
    try:
        return msgspec.json.decode(await read_body(request), type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise bad_request(f"the request is wrong: {error}") from None


def read_number(text: str) -> int:
    """Read an id or a count in an address."""
    if not (text.isascii() and text.isdecimal() and len(text) <= MAX_DIGITS):
        raise bad_request(f"{text[:20]!r} is not a number")
    return int(text)


def with_security_headers(app: ASGIApp) -> ASGIApp:
    """Add the headers by which a page runs no script but ours, and loads nothing from elsewhere."""

    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        async def add_and_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SECURITY_HEADERS)
            await send(message)

        await app(scope, receive, add_and_send)

    return wrapped
