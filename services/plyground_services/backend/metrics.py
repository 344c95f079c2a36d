"""Prometheus metrics, for the `metrics` extra."""

import socket
import threading
from collections.abc import Callable
from functools import cache, partial
from socketserver import ThreadingMixIn
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer

from plyground import SpecError
from plyground_services.backend.call import Call
from plyground_services.backend.config import Config
from plyground_services.backend.credentials import is_authorized
from plyground_services.backend.network import host_of, is_loopback, join_address, listen
from plyground_services.backend.pool import Pool
from plyground_services.backend.server_secrets import ServerSecrets

_PLAIN_TEXT = ("Content-Type", "text/plain")
_SUBJECT = ("method", "player", "board")
_BUCKETS = (0.001, 0.005, 0.025, 0.1, 0.5, 1, 2.5, 10, 60)


class Metrics:
    """The metrics, served over HTTP from the moment that they are made.

    Beyond loopback they have the server's own TLS and token. No label holds a caller's text.
    """

    def __init__(self, config: Config, port: int, secrets: ServerSecrets) -> None:
        try:
            import prometheus_client as prometheus  # an extra
        except ImportError:
            raise SpecError(
                '--metrics-port needs an extra; in Plyground\'s folder: pip install ".[metrics]"'
            ) from None
        self._calls = prometheus.Counter("plyground_calls", "Calls answered.", ["method", "code"])
        self._player_calls = prometheus.Counter(
            "plyground_player_calls", "Calls answered, by player and board.", [*_SUBJECT, "code"]
        )
        histogram = partial(prometheus.Histogram, buckets=_BUCKETS)
        self._seconds = histogram("plyground_call_seconds", "Time to answer a call.", ["method"])
        self._waited = histogram("plyground_wait_seconds", "Time in the queue.", _SUBJECT)
        self._thought = histogram("plyground_think_seconds", "Time in a worker.", _SUBJECT)
        self._new_gauge = prometheus.Gauge
        self._series = cache(self._find_series)  # finding one costs more than counting in it
        self._page = prometheus.make_wsgi_app()
        self._is_local = is_loopback(config.host)
        self._secrets = secrets

        listener = listen(config.host, port, "--metrics-port")
        scheme = "http"
        tls = secrets.http_context()
        if tls and not self._is_local:
            listener = tls.wrap_socket(listener, server_side=True, do_handshake_on_connect=False)
            scheme = "https"
        self.url = f"{scheme}://{join_address(config.host, listener.getsockname()[1])}/metrics"
        threading.Thread(target=_Server(listener, self._answer).serve_forever, daemon=True).start()

    def watch(self, pool: Pool) -> None:
        """Report on the workers too."""
        gauges: list[tuple[str, str, Callable[[], float]]] = [
            ("ready", "1 while health is SERVING.", lambda: not pool.why_not_ready),
            ("active_calls", "Calls thinking or queued.", lambda: pool.active_jobs),
            ("queued_calls", "Calls waiting for a worker.", lambda: pool.waiting_jobs),
            ("kept_games", "Games whose player is being kept.", lambda: pool.kept_games),
            ("workers_replaced", "Workers that hung or died.", lambda: pool.workers_replaced),
            (
                "failures_to_finish",
                "Failures of on_game_end or close.",
                lambda: pool.failures_to_finish,
            ),
        ]
        for name, meaning, read in gauges:
            self._new_gauge(f"plyground_{name}", meaning).set_function(read)

    def observe(self, call: Call, player: str, board: str) -> None:
        """Count a call. `player` and `board` are served names, or empty."""
        series = self._series(call.method, player, board, call.code)
        calls, player_calls, total, waited, thought = series
        calls.inc()
        player_calls.inc()
        total.observe(call.seconds)
        if call.waited or call.thought:  # a call that was refused would flatter the averages
            waited.observe(call.waited)
        if call.thought:
            thought.observe(call.thought)

    def _find_series(self, method: str, player: str, board: str, code: str) -> tuple[Any, ...]:
        return (
            self._calls.labels(method, code),
            self._player_calls.labels(method, player, board, code),
            self._seconds.labels(method),
            self._waited.labels(method, player, board),
            self._thought.labels(method, player, board),
        )

    def _answer(self, environ: dict[str, Any], start_response: Any) -> Any:
        """Answer one request, as a WSGI application."""
        if self._is_local:
            # Another site's page could reach this port by pointing its own name at loopback.
            if not is_loopback(host_of(environ.get("HTTP_HOST", "localhost"))):
                start_response("403 Forbidden", [_PLAIN_TEXT])
                return [b"Ask for the metrics at localhost, or at a loopback address.\n"]
        elif not is_authorized(environ.get("HTTP_AUTHORIZATION", ""), self._secrets.token):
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
