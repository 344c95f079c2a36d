"""What every call goes through: the token, a status, the log and the metrics."""

import asyncio
import re
import time
from collections.abc import Callable, Container
from typing import Any

from google.protobuf.message import Message

from plyground import Forfeit
from plyground.isolation import ChildError
from plyground_services.backend.call import Call
from plyground_services.backend.calls import Backend
from plyground_services.backend.credentials import is_authorized
from plyground_services.backend.status import CallError, status_of, trailers_of

_MAX_DETAILS_CHARS = 600  # longer details make gRPC replace the status
_MAX_LOGGED_TEXT_CHARS = 200
_MAX_LOGGED_ERROR_CHARS = 4000
_SECRET_OPTION = re.compile(r"((?:key|token|secret|password) *=)[^,]*")


async def answer(backend: Backend, call: Call, parse: Callable[[], Any]) -> Message:
    """Return the response, or raise `CallError`. Only a caller who is let in is `parse`d.

    The transport cancels this at the call's deadline.
    """
    line: dict[str, Any] = {
        "method": call.method,
        "code": "OK",
        "request_id": call.id,
        "peer": call.peer,
    }
    try:
        if not is_authorized(call.headers.get("authorization", ""), backend.secrets.token):
            raise CallError(
                "UNAUTHENTICATED", "send 'authorization: Bearer TOKEN', with the right token"
            )
        request = parse()
        _note_request(line, call.method, request)
        response: Message = await getattr(backend, call.method)(request, call)
        return response
    except asyncio.CancelledError:
        # The transport's clock may be a little ahead.
        is_early = time.monotonic() < call.deadline - 0.01
        line["code"] = "CANCELLED" if is_early else "DEADLINE_EXCEEDED"
        line["error"] = "the caller stopped waiting"
        raise
    except Exception as error:
        code, details = status_of(error)
        line.update(code=code, error=str(error)[:_MAX_LOGGED_ERROR_CHARS] or details)
        if isinstance(error, Forfeit | ChildError):
            line.update(traceback=error.traceback, output=error.output)
        details = backend.secrets.hidden_in(details)[:_MAX_DETAILS_CHARS]
        details = details.encode("ascii", "backslashreplace").decode()
        raise CallError(code, details, trailers_of(error)) from error
    finally:
        _record(backend, call, line)


def _note_request(line: dict[str, Any], method: str, request: Any) -> None:
    if method == "ListPlayers":
        return
    position = request.position
    line["board"] = position.board[:_MAX_LOGGED_TEXT_CHARS]
    line["plies"] = len(position.moves)
    if method in ("ChooseMove", "EndGame"):
        line["player"] = _SECRET_OPTION.sub(r"\1...", request.player[:_MAX_LOGGED_TEXT_CHARS])
        if request.game_id:
            line["game_id"] = request.game_id[:_MAX_LOGGED_TEXT_CHARS]


def _record(backend: Backend, call: Call, line: dict[str, Any]) -> None:
    seconds = time.monotonic() - call.began
    if call.seed is not None:
        line["seed"] = call.seed
    if forwarded_for := call.headers.get("x-forwarded-for"):
        line["forwarded_for"] = forwarded_for[:_MAX_LOGGED_TEXT_CHARS]
    line["ms"] = round(seconds * 1000, 2)
    line["wait_ms"] = round(call.waited * 1000, 2)
    line["think_ms"] = round(call.thought * 1000, 2)
    backend.log.record(line)
    if backend.metrics:
        player = _served_name(line.get("player", ""), backend.limits.players)
        board = _served_name(line.get("board", ""), backend.limits.boards)
        backend.metrics.observe(call, line["code"], seconds, player, board)


def _served_name(spec: str, served: Container[str]) -> str:
    """A caller could make up options and names without end, so only a served name is a label."""
    name = spec.partition(":")[0]
    return name if name in served else ""
