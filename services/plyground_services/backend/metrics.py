"""Prometheus metrics, for the `metrics` extra."""

import socket
import ssl
import threading
from socketserver import ThreadingMixIn
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer

from plyground import SpecError
from plyground_services.backend.config import Config
from plyground_services.backend.credentials import is_authorized
from plyground_services.backend.network import host_of, is_loopback, join_address, listen
from plyground_services.backend.pool import Pool

_PLAIN_TEXT = ("Content-Type", "text/plain")


class Metrics:
    """The metrics, served over HTTP from the moment that they are made.

    Beyond loopback they have the server's own TLS and token. No label holds a caller's text.
    """

    def __init__(self, config: Config, port: int, token: str | None) -> None:
        try:
            import prometheus_client as prometheus  # an extra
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
        self._page = prometheus.make_wsgi_app()
        self._is_local = is_loopback(config.host)
        self._token = token

        listener = listen(config.host, port, "--metrics-port")
        scheme = "http"
        if config.tls_cert and not self._is_local:
            listener = _with_tls(listener, config)
            scheme = "https"
        self.url = f"{scheme}://{join_address(config.host, listener.getsockname()[1])}/metrics"
        threading.Thread(target=_Server(listener, self._answer).serve_forever, daemon=True).start()

    def watch(self, pool: Pool) -> None:
        """Report on the workers too."""
        self._active.set_function(lambda: pool.active_jobs)
        self._replaced.set_function(lambda: pool.workers_replaced)

    def observe(self, method: str, code: str, seconds: float) -> None:
        """Count a call."""
        self._calls.labels(method, code).inc()
        self._seconds.labels(method).observe(seconds)

    def _answer(self, environ: dict[str, Any], start_response: Any) -> Any:
        """Answer one request, as a WSGI application."""
        if self._is_local:
            # Another site's page could reach this port by pointing its own name at loopback.
            if not is_loopback(host_of(environ.get("HTTP_HOST", "localhost"))):
                start_response("403 Forbidden", [_PLAIN_TEXT])
                return [b"Ask for the metrics at localhost, or at a loopback address.\n"]
        elif not is_authorized(environ.get("HTTP_AUTHORIZATION", ""), self._token):
            start_response("401 Unauthorized", [_PLAIN_TEXT, ("WWW-Authenticate", "Bearer")])
            return [b"Send 'Authorization: Bearer TOKEN', with the server's token.\n"]
        return self._page(environ, start_response)


class _Handler(WSGIRequestHandler):
    timeout = 10.0

    def log_message(self, format: str, *args: object) -> None:
        """Say nothing, as standard error is for the log of calls."""


class _Server(ThreadingMixIn, WSGIServer):
    """prometheus_client's own server does TLS handshakes in turn, so a silent peer stalls it."""

    daemon_threads = True

    def __init__(self, listener: socket.socket, app: Any) -> None:
        address = listener.getsockname()[:2]
        super().__init__(address, _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        self.server_name, self.server_port = address
        self.setup_environ()
        self.set_app(app)

    def handle_error(self, request: object, client_address: object) -> None:
        """Say nothing of a peer that hangs up, or that fails its handshake."""


def _with_tls(listener: socket.socket, config: Config) -> socket.socket:
    assert config.tls_cert
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(config.tls_cert, config.tls_key)
    if config.tls_client_ca:
        context.load_verify_locations(config.tls_client_ca)
        context.verify_mode = ssl.CERT_REQUIRED
    return context.wrap_socket(listener, server_side=True, do_handshake_on_connect=False)
