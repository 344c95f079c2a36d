"""The gRPC server. It runs on the event loop, so an idle stream holds no thread."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from plyground_services.backend.answering import answer
from plyground_services.backend.call import METHODS, REQUEST_ID_KEY, Call, Method
from plyground_services.backend.calls import Backend
from plyground_services.backend.config import MAX_MESSAGE_BYTES, Config
from plyground_services.backend.network import cannot_listen, join_address, listen
from plyground_services.backend.server_secrets import ServerSecrets
from plyground_services.backend.status import CallError

_SERVICES = sorted({method.service for method in METHODS})
_HEALTH_SECONDS = 0.02
_LAST_ANSWERS_SECONDS = 0.2
_OPTIONS = [
    ("grpc.so_reuseport", 0),  # or two servers share a port and its traffic, and neither says so
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ("grpc.max_concurrent_streams", 4096),  # on each connection
    ("grpc.server_handshake_timeout_ms", 10_000),
    ("grpc.max_connection_idle_ms", 600_000),
    # A peer that has vanished is dropped, with all of its streams.
    ("grpc.keepalive_time_ms", 120_000),
    ("grpc.keepalive_timeout_ms", 60_000),
]


class GrpcServer:
    """It takes its port when it is made, so that a port in use is found before any slow start."""

    def __init__(self, config: Config, secrets: ServerSecrets) -> None:
        self._server = grpc.aio.server(options=_OPTIONS)
        self.address = join_address(config.host, self._listen(config, secrets))

    @asynccontextmanager
    async def serving(self, backend: Backend) -> AsyncIterator[None]:
        """Answer calls, health checks and reflection, for as long as this is entered."""
        server = self._server
        server.add_generic_rpc_handlers([_handler(backend, service) for service in _SERVICES])
        checks = health.aio.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(checks, server)
        reflection.enable_server_reflection(
            [*_SERVICES, health.SERVICE_NAME, reflection.SERVICE_NAME], server
        )
        reporter = asyncio.create_task(_report_health(backend, checks))
        await server.start()
        try:
            yield
        finally:
            reporter.cancel()
            await server.stop(_LAST_ANSWERS_SECONDS)

    def _listen(self, config: Config, secrets: ServerSecrets) -> int:
        address = join_address(config.host, config.port)
        try:
            if not secrets.tls:
                return self._server.add_insecure_port(address)
            return self._server.add_secure_port(address, _newest_credentials(secrets))
        except RuntimeError as error:
            # gRPC gives no cause. A plain socket on the same port fails too, and says why.
            listen(config.host, config.port, "--port").close()
            cause = "no reason was given"
            raise cannot_listen(config.host, config.port, "--port", cause) from error


def _newest_credentials(secrets: ServerSecrets) -> Any:
    """gRPC asks before each handshake whether there are new files. Open connections go on."""
    given = None

    def if_renewed() -> Any:
        nonlocal given
        tls = secrets.tls
        if tls is None or tls is given:
            return None
        given = tls
        return grpc.ssl_server_certificate_configuration([tls.key_and_chain], tls.client_ca)

    checks_clients = bool(secrets.tls and secrets.tls.client_ca)
    return grpc.dynamic_ssl_server_credentials(if_renewed(), if_renewed, checks_clients)


def _handler(backend: Backend, service: str) -> Any:
    """Each method takes bytes and parses them itself, so that bad ones get a fitting status."""
    handlers: dict[str, Any] = {
        method.name: grpc.unary_unary_rpc_method_handler(partial(_answer, backend, method))
        for method in METHODS
        if method.service == service
    }
    return grpc.method_handlers_generic_handler(service, handlers)


async def _answer(backend: Backend, method: Method, data: bytes, context: Any) -> bytes:
    """gRPC cancels this when the caller's deadline passes."""
    headers = dict(context.invocation_metadata())
    call = Call(method.name, context.peer(), headers, context.time_remaining())
    trailers = ((REQUEST_ID_KEY, call.id),)
    try:
        response = await answer(backend, call, partial(method.request_type.FromString, data))
    except CallError as error:
        # This sends no headers before the trailers, so a proxy is free to try another server.
        await context.abort(
            grpc.StatusCode[error.code], str(error), (*trailers, *error.trailers.items())
        )
    context.set_trailing_metadata(trailers)
    return response.SerializeToString()


async def _report_health(backend: Backend, checks: Any) -> None:
    statuses = health_pb2.HealthCheckResponse
    reported = None
    while True:
        status = statuses.NOT_SERVING if backend.pool.why_not_ready else statuses.SERVING
        if status != reported:
            for service in ("", *_SERVICES):  # the empty name stands for the whole server
                await checks.set(service, status)
            reported = status
        await asyncio.sleep(_HEALTH_SECONDS)
