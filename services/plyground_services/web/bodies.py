"""Reading a request's body, and the HTTP status of a call that fails."""

import zlib
from contextlib import suppress

from starlette.requests import ClientDisconnect, Request

from plyground_services.backend.config import MAX_MESSAGE_BYTES
from plyground_services.backend.status import CallError

HTTP_STATUSES = {
    "CANCELLED": 499,
    "INVALID_ARGUMENT": 400,
    "DEADLINE_EXCEEDED": 504,
    "NOT_FOUND": 404,
    "PERMISSION_DENIED": 403,
    "RESOURCE_EXHAUSTED": 429,
    "FAILED_PRECONDITION": 400,
    "ABORTED": 409,
    "UNIMPLEMENTED": 501,
    "INTERNAL": 500,
    "UNAVAILABLE": 503,
    "UNAUTHENTICATED": 401,
}
"""The HTTP status for each code of a `CallError`, as the Connect protocol has it."""

_GZIP = 16 + zlib.MAX_WBITS  # how zlib is told to expect gzip's header


def media_type(request: Request) -> str:
    """Return the content type, without its parameters."""
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


async def read_body(request: Request) -> bytes:
    """Return the body, unpacked if it came in gzip. One that is too large is never held whole."""
    encoding = request.headers.get("content-encoding", "identity").lower()
    if encoding not in ("identity", "gzip"):
        raise CallError("UNIMPLEMENTED", "this server reads only the encodings identity and gzip")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal():
        _check_size(int(declared))
    body = b""
    try:
        async for chunk in request.stream():
            body += chunk
            _check_size(len(body))
    except ClientDisconnect:
        raise CallError("CANCELLED", "the request was cut short") from None
    if encoding == "identity" or not body:
        return body
    unpacker = zlib.decompressobj(_GZIP)
    with suppress(zlib.error):
        body = unpacker.decompress(body, MAX_MESSAGE_BYTES + 1)
    _check_size(len(body))
    if not unpacker.eof or unpacker.unused_data:
        raise CallError("INVALID_ARGUMENT", "the body is not whole gzip, as its encoding says")
    return body


def _check_size(size: int) -> None:
    if size > MAX_MESSAGE_BYTES:
        message = f"a message may have at most {MAX_MESSAGE_BYTES:,} bytes"
        raise CallError("RESOURCE_EXHAUSTED", message)
