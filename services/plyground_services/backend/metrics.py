"""Prometheus metrics, for the `metrics` extra."""

import socket
import ssl
import threading
from functools import partial
from socketserver import ThreadingMixIn
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer

from plyground import SpecError
from plyground_services.backend.config import Config
from plyground_services.backend.credentials import Token
from plyground_services.backend.network import host_of, is_loopback, join_address, listener
from plyground_services.backend.pool import Pool

_REQUEST_SECONDS = 10.0


class Metrics:
    """Served over HTTP from the moment that it is made. No label holds a caller's text.

    Beyond loopback they have the server's own TLS and token.
    """

    def __init__(self, config: Config, port: int, bearer: str | None) -> None:
        try:
            import prometheus_client as prometheus
        except ImportError:
            raise SpecError(
                '--metrics-port needs an extra; in Plyground\'s folder: pip install ".[metrics]"'
            ) from None
        self._calls = prometheus.Counter("plyground_calls", "Calls answered.", ["method", "code"])
        self._seconds = prometheus.Histogram(
            "plyground_call_seconds",
            "Time to answer a call.",
            ["method"],
            buckets=(0.001, 0.005, 0.025, 0.1, 0.5, 1, 2.5, 10, 60),
        )
        self._active = prometheus.Gauge("plyground_active_calls", "Calls thinking or queued.")
        self._replaced = prometheus.Gauge(
            "plyground_workers_replaced", "Workers that hung or died."
        )
        app, scheme = prometheus.make_wsgi_app(), "http"
        listening = listener(config.host, port, "--metrics-port")
        if is_loopback(config.host):
            app = partial(_for_loopback_names, app)
        else:
            app = partial(_for_the_token, Token(bearer), app)
            if config.tls_cert:
                listening, scheme = _encrypted(listening, config), "https"
        self.url = f"{scheme}://{join_address(config.host, listening.getsockname()[1])}/metrics"
        threading.Thread(target=_Server(listening, app).serve_forever, daemon=True).start()

    def watch(self, pool: Pool) -> None:
        """Report on the workers."""
        self._active.set_function(lambda: pool.calls)
        self._replaced.set_function(lambda: pool.replaced)

    def observe(self, method: str, code: str, seconds: float) -> None:
        """Count a call."""
        self._calls.labels(method, code).inc()
        self._seconds.labels(method).observe(seconds)


class _Handler(WSGIRequestHandler):
    timeout = _REQUEST_SECONDS

    def log_message(self, format: str, *args: object) -> None:
        """Standard error is for the log of calls."""


class _Server(ThreadingMixIn, WSGIServer):
    """prometheus_client's own shakes hands as it accepts, so one silent peer would stall it."""

    daemon_threads = True

    def __init__(self, listening: socket.socket, app: Any) -> None:
        address = listening.getsockname()[:2]
        super().__init__(address, _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listening
        self.server_name, self.server_port = address
        self.setup_environ()
        self.set_app(app)

    def handle_error(self, request: object, client_address: object) -> None:
        """A peer that hangs up, or fails its handshake, is not worth a traceback."""


def _encrypted(listening: socket.socket, config: Config) -> socket.socket:
    assert config.tls_cert
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(config.tls_cert, config.tls_key)
    if config.tls_client_ca:
        context.load_verify_locations(config.tls_client_ca)
        context.verify_mode = ssl.CERT_REQUIRED
    return context.wrap_socket(listening, server_side=True, do_handshake_on_connect=False)


def _for_the_token(token: Token, app: Any, environ: dict[str, Any], start_response: Any) -> Any:
    if token.admits(environ.get("HTTP_AUTHORIZATION", "")):
        return app(environ, start_response)
    headers = [("Content-Type", "text/plain"), ("WWW-Authenticate", "Bearer")]
    start_response("401 Unauthorized", headers)
    return [b"Send 'Authorization: Bearer TOKEN', with the server's token.\n"]


def _for_loopback_names(app: Any, environ: dict[str, Any], start_response: Any) -> Any:
    """A page can reach this port by pointing its own site's name at the loopback address."""
    if is_loopback(host_of(environ.get("HTTP_HOST", "localhost"))):
        return app(environ, start_response)
    start_response("403 Forbidden", [("Content-Type", "text/plain")])
    return [b"Ask for the metrics at localhost, or at a loopback address.\n"]
