"""What every call goes through: the token, a status, the log and the metrics."""

import asyncio
import time
from collections.abc import Callable, Container
from typing import Any

from google.protobuf.message import Message

from plyground_services.backend.call import Call
from plyground_services.backend.calls import Backend
from plyground_services.backend.credentials import is_authorized
from plyground_services.backend.status import CallError, status_of, trailers_of

_MAX_DETAILS_CHARS = 600  # longer details make gRPC replace the status


async def answer(backend: Backend, call: Call, parse: Callable[[], Any]) -> Message:
    """Return the response, or raise `CallError`. Only a caller who is let in is `parse`d.

    The transport cancels this at the call's deadline.
    """
    try:
        if not is_authorized(call.authorization, backend.secrets.token):
            raise CallError(
                "UNAUTHENTICATED", "send 'authorization: Bearer TOKEN', with the right token"
            )
        request = parse()
        call.note_request(request)
        if time.monotonic() >= call.deadline:  # a quick answer would not wait to be cancelled
            raise TimeoutError
        response: Message = await getattr(backend, call.method)(request, call)
        return response
    except asyncio.CancelledError:
        # The transport's clock may be a little ahead.
        is_early = time.monotonic() < call.deadline - 0.01
        call.code = "CANCELLED" if is_early else "DEADLINE_EXCEEDED"
        call.failure = {"error": "the caller stopped waiting"}
        raise
    except Exception as error:
        call.code, details = status_of(error)
        call.note_failure(error, details)
        details = backend.secrets.hidden_in(details)[:_MAX_DETAILS_CHARS]
        details = details.encode("ascii", "backslashreplace").decode()
        raise CallError(call.code, details, trailers_of(error)) from error
    finally:
        call.seconds = time.monotonic() - call.began
        backend.log.record(call)
        if backend.metrics:
            player = _served_name(call.player, backend.limits.players)
            board = _served_name(call.board, backend.limits.boards)
            backend.metrics.observe(call, player, board)


def _served_name(spec: str, served: Container[str]) -> str:
    """A caller could make up options and names without end, so only a served name is a label."""
    name = spec.partition(":")[0]
    return name if name in served else ""
