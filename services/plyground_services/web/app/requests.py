"""What every request to the app goes through: its fields, its errors and its headers."""

import json
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, TypeAlias, TypeVar

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from plyground import IllegalMoveError, SpecError, StoreError
from plyground.storage.kept import Stale
from plyground_services.backend.access_log import AccessLog
from plyground_services.backend.calls import status_of
from plyground_services.backend.pool import Refusal
from plyground_services.web.bodies import STATUSES, body_of, media_type

_Value = TypeVar("_Value")
_HEADERS = {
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
    if connection.scope["type"] == "websocket":
        # A page can give a socket no header but its list of protocols: `key.KEY`, `seat.TOKEN`.
        offers = (each.partition(".") for each in connection.scope["subprotocols"])
        given = {name: value for name, _, value in offers}
        return Credentials(given.get("key", ""), given.get("seat", ""))
    headers = connection.headers
    key = headers.get("authorization", "").removeprefix("Bearer ")
    return Credentials(key, headers.get("plyground-seat", ""))


def bad_request(message: str) -> Refusal:
    """A mistake in the request itself, which any visitor may be told of."""
    return Refusal("INVALID_ARGUMENT", message)


class Fields:
    """A JSON object from a page, which is not believed."""

    def __init__(self, values: object) -> None:
        if not isinstance(values, dict):
            raise bad_request("the request must be a JSON object")
        self._values = values

    def get(self, name: str, kind: type[_Value], default: _Value | None = None) -> _Value:
        """A field of that type; with no default, it must be there."""
        value = self._values.get(name, default)
        if type(value) is not kind:
            raise bad_request(f"the request's '{name}' must be a {kind.__name__}")
        assert isinstance(value, kind)
        return value


Handler: TypeAlias = Callable[[Request, Fields], Awaitable[Any]]


def route(
    method: str, path: str, handler: Handler, log: AccessLog, is_owner: Callable[[Request], bool]
) -> Route:
    """A route under /api whose handler takes and gives JSON."""

    async def answer(request: Request) -> Response:
        try:
            return JSONResponse(await handler(request, await _fields(request)))
        except Stale as error:
            code, message = "ABORTED", str(error)
        except Exception as error:  # noqa: BLE001
            code, message = status_of(error)
            # Such an error may name a plugin's file, or quote the board's options.
            is_private = isinstance(error, SpecError) and not isinstance(error, IllegalMoveError)
            if is_private and not is_owner(request):
                code, message = "INTERNAL", "that failed; your host's terminal has the cause"
            if code == "INTERNAL":
                log.note(f"{method} {path} failed: {type(error).__name__}: {error}")
            if isinstance(error, StoreError):
                message = "the game could not be stored or read; the server's log has the cause"
        error_json = {"code": code.lower(), "message": message.encode(errors="replace").decode()}
        return JSONResponse(error_json, STATUSES[code])

    return Route(f"/api{path}", answer, methods=[method])


def with_headers(app: ASGIApp) -> ASGIApp:
    """Middleware: a page runs no script but ours, and loads nothing from elsewhere."""

    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        async def add_and_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await app(scope, receive, add_and_send)

    return wrapped


async def _fields(request: Request) -> Fields:
    if request.method != "POST":
        return Fields(dict(request.query_params))
    if media_type(request) != "application/json":
        raise bad_request("send 'Content-Type: application/json'")
    body = await body_of(request)
    try:
        return Fields(json.loads(body))
    except (ValueError, RecursionError):
        raise bad_request("that is not JSON") from None
