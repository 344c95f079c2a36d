"""The service over HTTP: each method as a unary call of Connect, in JSON or in binary."""

import asyncio
import json
import re
import time
from collections.abc import Coroutine, Mapping
from functools import cache, partial
from typing import Any, TypeVar

from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp

from plyground.text import quoted
from plyground_services.backend.answering import answer
from plyground_services.backend.call import METHODS, REQUEST_ID_KEY, Call, Method
from plyground_services.backend.calls import Backend
from plyground_services.backend.network import join_address
from plyground_services.backend.status import FORFEIT_KEY, INFO_KEY, UNAVAILABLE_KEY, CallError
from plyground_services.web.bodies import HTTP_STATUSES, media_type, read_body
from plyground_services.web.origins import OriginCheck, allowed_origins

_JSON = "application/json"
_BINARY = "application/proto"
_TRAILERS = [f"trailer-{key}" for key in (FORFEIT_KEY, INFO_KEY, UNAVAILABLE_KEY)]
_QUICK_SECONDS = 0.02
_Result = TypeVar("_Result")


def connect_app(backend: Backend) -> ASGIApp:
    """Return the app that has the calls, and a path for load balancers to check."""
    config = backend.limits.config
    routes = [Route("/healthz", partial(_health, backend))]
    for method in METHODS:
        routes.append(Route(method.path, partial(_call, backend, method), methods=["POST"]))
    paths = ", ".join(method.path for method in METHODS)
    not_found = _error_response(CallError("UNIMPLEMENTED", f"POST to one of {paths}"), 404)
    app: ASGIApp = Router(routes, redirect_slashes=False, default=not_found)
    if origins := allowed_origins(config):
        app = CORSMiddleware(
            app,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            allow_private_network=True,
            expose_headers=[REQUEST_ID_KEY, *_TRAILERS],
            max_age=7200,
        )
    return OriginCheck(app, config)


async def _health(backend: Backend, request: Request) -> Response:
    headers = {"cache-control": "no-store"}
    if backend.pool.why_not_ready:
        return JSONResponse({"status": "NOT_SERVING"}, 503, headers)
    return JSONResponse({"status": "SERVING"}, 200, headers)


async def _call(backend: Backend, method: Method, request: Request) -> Response:
    peer = join_address(*request.client) if request.client else ""
    call = Call(method.name, peer, request.headers, None)
    try:
        response = await _respond(backend, method, request, call)
    except CallError as error:
        response = _error_response(error, HTTP_STATUSES[error.code])
    response.headers.append(REQUEST_ID_KEY, call.id)
    return response


async def _respond(backend: Backend, method: Method, request: Request, call: Call) -> Response:
    media = media_type(request)
    if media not in (_JSON, _BINARY):
        wrong_type = CallError("INVALID_ARGUMENT", f"send 'Content-Type: {_JSON}'")
        response = _error_response(wrong_type, 415)
        response.headers["accept-post"] = f"{_JSON}, {_BINARY}"
        return response
    timeout = _timeout(request.headers)
    body = await read_body(request)
    if media == _JSON:
        parse = partial(_from_json, method.request_type, body)
    else:
        parse = partial(method.request_type.FromString, body)
    if timeout is not None:
        call.deadline = time.monotonic() + timeout
    try:
        async with asyncio.timeout(timeout):
            message = await _while_connected(request, answer(backend, call, parse))
    except TimeoutError:
        raise CallError("DEADLINE_EXCEEDED", "the deadline passed") from None
    if media == _BINARY:
        return Response(message.SerializeToString(), media_type=media)
    # Zeros and empty lists are written too, so that a script need not know protobuf's defaults.
    return JSONResponse(
        json_format.MessageToDict(message, always_print_fields_with_no_presence=True)
    )


def _timeout(headers: Mapping[str, str]) -> float | None:
    if headers.get("connect-protocol-version", "1") != "1":
        raise CallError("INVALID_ARGUMENT", "Connect-Protocol-Version must be 1")
    if "connect-timeout-ms" not in headers:
        return None
    if not re.fullmatch("[0-9]{1,10}", headers["connect-timeout-ms"]):
        raise CallError("INVALID_ARGUMENT", "Connect-Timeout-Ms must be 1 to 10 digits")
    return int(headers["connect-timeout-ms"]) / 1000


async def _while_connected(request: Request, work: Coroutine[Any, Any, _Result]) -> _Result:
    """Do the work, but cancel it if the caller hangs up."""
    working = asyncio.current_task()
    assert working is not None
    watcher: asyncio.Task[None] | None = None

    async def cancel_on_hang_up() -> None:
        await request.receive()  # the body has been read, so this is the end of the connection
        working.cancel()

    def start_watching() -> None:
        nonlocal watcher
        watcher = asyncio.create_task(cancel_on_hang_up())

    # Most calls are over too soon to be worth a task that watches them.
    timer = asyncio.get_running_loop().call_later(_QUICK_SECONDS, start_watching)
    try:
        return await work
    except asyncio.CancelledError:
        if not (watcher and watcher.done()):
            raise
        working.uncancel()
        raise CallError("CANCELLED", "the caller stopped waiting") from None
    finally:
        timer.cancel()
        if watcher:
            watcher.cancel()


def _from_json(request_type: Any, body: bytes) -> Any:
    """Unknown fields are passed over, as they are in binary, so that newer clients work."""
    try:
        fields = json.loads(body or b"{}")
        if not isinstance(fields, dict):
            raise TypeError("it must be an object")
        _refuse_slips(fields, request_type.DESCRIPTOR)
        return json_format.ParseDict(fields, request_type(), ignore_unknown_fields=True)
    except (ValueError, TypeError, RecursionError, OverflowError, SystemError) as error:
        raise json_format.ParseError(str(error)) from None


def _refuse_slips(fields: dict[str, Any], message: Descriptor) -> None:
    """Refuse an unknown key that can only be a known one, misspelt or out of its place."""
    known = _nested_by_key(message)
    for key, value in fields.items():
        if key not in known:
            if advice := _advice_on(key, message):
                raise ValueError(f"{quoted(key)} is not a field here; {advice}")
        elif (nested := known[key]) and isinstance(value, dict):
            _refuse_slips(value, nested)


@cache
def _nested_by_key(message: Descriptor) -> dict[str, Descriptor | None]:
    """Return the keys that a message takes, each with the message that it holds, if any."""
    return {
        key: each.message_type for each in message.fields for key in (each.name, each.json_name)
    }


def _advice_on(key: str, message: Descriptor) -> str:
    letters = key.replace("_", "").lower()
    for field in message.fields:
        if field.json_name.lower() == letters:
            return f'write "{field.json_name}"'
    for field in message.fields:
        for inner in field.message_type.fields if field.message_type else ():
            if inner.json_name.lower() == letters:
                return f'write "{field.json_name}": {{"{inner.json_name}": ...}}'
    return ""


def _error_response(error: CallError, status: int) -> Response:
    code = "canceled" if error.code == "CANCELLED" else error.code.lower()  # as Connect spells it
    headers = {f"trailer-{key}": value for key, value in error.trailers.items()}
    return JSONResponse({"code": code, "message": str(error)}, status, headers)
