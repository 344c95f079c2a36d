"""Running an ASGI app on uvicorn, so that no slow or idle connection can starve the others."""

import asyncio
import re
import ssl
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from typing import Any, ClassVar

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from plyground_services.backend.config import MAX_MESSAGE_BYTES, Config
from plyground_services.backend.network import join_address, listen

REQUEST_SECONDS = 10.0
IDLE_SECONDS = 75.0  # longer than load balancers keep a connection, so that they close it first
MAX_WAITING = 4000
_MAX_HEAD_BYTES = 32 * 1024
_PIECE_BYTES = 4096
_SWEEP_SECONDS = 0.5
_OFFER_OF_HTTP2 = re.compile(rb"\r\nupgrade: *h2c(?=\r|$)", re.IGNORECASE)
_HTTP2_PREFACE = b"PRI * HTTP/2.0"
# Two frames of RFC 9113, each a length, a type, no flags and stream 0: an empty SETTINGS, and a
# GOAWAY that has handled no stream, with the error HTTP_1_1_REQUIRED.
_HTTP2_REFUSAL = bytes.fromhex("000000 04 00 00000000  000008 07 00 00000000 00000000 0000000d")


class _Protocol(HttpToolsProtocol):
    """One connection. Left alone, uvicorn would wait for ever, and keep a head of any length."""

    waiting: ClassVar[dict["_Protocol", float]] = {}
    """The connections that owe us a request, oldest first, each with its deadline."""

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._room = _MAX_HEAD_BYTES
        """How many more bytes the head, or the body, that is arriving may have."""
        self._is_refused = False
        self._wait(IDLE_SECONDS)
        if len(self.waiting) > MAX_WAITING:
            oldest = next(iter(self.waiting))
            oldest.cut_off()

    def connection_lost(self, exc: Exception | None) -> None:
        self.waiting.pop(self, None)
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._room == _MAX_HEAD_BYTES and data.startswith(_HTTP2_PREFACE):
            self.transport.write(_HTTP2_REFUSAL)
            self._is_refused = True  # closing now could reset it before the refusal is read
            self._wait(_SWEEP_SECONDS)
        if self._room == _MAX_HEAD_BYTES:
            # curl and Java offer HTTP/2 like this. uvicorn declines, but then loses the body.
            head, gap, body = data.partition(b"\r\n\r\n")
            data = _OFFER_OF_HTTP2.sub(b"", head) + gap + body
        # The parser does not say where in its input a head ended, so it is fed a little at a time.
        while data and self._is_reading():
            piece = data[: min(self._room, _PIECE_BYTES)]
            data = data[len(piece) :]
            self._room -= len(piece)
            super().data_received(piece)
            if not self._room:
                self.cut_off()

    def on_message_begin(self) -> None:
        self._wait(REQUEST_SECONDS)
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        # A body that is a little too large is read to its end, so that its sender hears why.
        self._room = 8 * MAX_MESSAGE_BYTES
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._room = _MAX_HEAD_BYTES
        self.waiting.pop(self, None)
        super().on_message_complete()
        if self.cycle and self.cycle.response_complete and not self.parser.should_upgrade():
            self._wait(IDLE_SECONDS)

    def on_response_complete(self) -> None:
        if self not in self.waiting and not self.pipeline and not self.transport.is_closing():
            self._wait(IDLE_SECONDS)
        super().on_response_complete()

    def cut_off(self) -> None:
        """Drop the connection, with whatever it has yet to send or to read."""
        self.waiting.pop(self, None)
        self.transport.abort()

    def _is_reading(self) -> bool:
        if self._is_refused or self.transport.is_closing():
            return False
        return self.transport.get_protocol() is self  # or else it has become a WebSocket

    def _wait(self, seconds: float) -> None:
        self.waiting.pop(self, None)  # so that it goes to the end of the order
        self.waiting[self] = time.monotonic() + seconds


class _Uvicorn(uvicorn.Server):
    def capture_signals(self) -> Any:
        """Leave signals to the command, which may be running other servers too."""
        return nullcontext()


class HttpServer:
    """It takes its port when it is made. `flag` is the one with which the operator chose that."""

    def __init__(
        self, config: Config, port: int, flag: str, tls: ssl.SSLContext | None = None
    ) -> None:
        self._tls = tls
        self._socket = listen(config.host, port, flag)
        self.port: int = self._socket.getsockname()[1]
        scheme = "https" if tls else "http"
        self.url = f"{scheme}://{join_address(config.host, self.port)}"

    @asynccontextmanager
    async def serving(self, app: ASGIApp) -> AsyncIterator[None]:
        """Serve `app`, for as long as this is entered."""
        tls = self._tls
        settings = uvicorn.Config(
            app,
            http=_Protocol,
            ws="websockets-sansio",
            ws_max_size=1024,
            ws_per_message_deflate=False,
            lifespan="off",
            log_config=None,
            log_level="critical",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=int(IDLE_SECONDS),
            timeout_graceful_shutdown=1,
            ssl_context_factory=(lambda *_: tls) if tls else None,
        )
        server = _Uvicorn(settings)
        self._socket.listen(settings.backlog)
        serving = asyncio.create_task(server.serve([self._socket]))
        sweeper = asyncio.create_task(_cut_off_late_connections())
        try:
            yield
        finally:
            sweeper.cancel()
            server.should_exit = True
            await serving


async def _cut_off_late_connections() -> None:
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        now = time.monotonic()
        for connection, deadline in list(_Protocol.waiting.items()):
            if deadline < now:
                connection.cut_off()
