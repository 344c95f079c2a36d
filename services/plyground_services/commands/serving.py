"""What `plyground serve` does: listen, answer calls while the workers load and after, and drain."""

from collections.abc import Iterable
from contextlib import AsyncExitStack

from plyground import Registry, Spec, SpecError
from plyground.terminal import say
from plyground.text import quoted
from plyground_services.backend import running
from plyground_services.backend.config import Config
from plyground_services.backend.limits import RequestLimits
from plyground_services.backend.network import is_loopback
from plyground_services.backend.server_secrets import ServerSecrets
from plyground_services.rpc.server import GrpcServer
from plyground_services.web import require_extra


async def serve(config: Config, registry: Registry) -> None:
    """Serve until SIGTERM, which lets the calls in hand finish, or Ctrl-C, which does not."""
    secrets = ServerSecrets(config)
    secrets.read()
    terminated = running.catch_sigterm()
    limits = RequestLimits(config, registry)
    require_plain_names(limits.players)
    require_protection(config, has_token=bool(secrets.token))
    grpc_server = GrpcServer(config, secrets)
    http_server = None
    if config.http_port is not None:
        require_extra("--http-port")
        # These need the extra.
        from plyground_services.web.connect import connect_app
        from plyground_services.web.origins import allowed_origins
        from plyground_services.web.server import HttpServer

        allowed_origins(config)  # so that a bad one is refused before any worker starts
        http_server = HttpServer(config, config.http_port, "--http-port", secrets.http_context())
    elif config.allow_origin or config.allow_host:
        raise SpecError("--allow-origin and --allow-host are for HTTP; give --http-port too")

    async with (
        running.open_backend(limits, config.players, secrets) as backend,
        grpc_server.serving(backend),
        AsyncExitStack() as stack,
    ):
        lines = [f"Serving on {grpc_server.address}"]
        if backend.metrics:
            lines.append(f"Metrics at {backend.metrics.url}")
        if http_server:
            await stack.enter_async_context(http_server.serving(connect_app(backend)))
            lines.append(f"HTTP at {http_server.url}")
        say("\n".join(lines))
        await terminated.wait()
        backend.log.note("draining")
        # The ports stay open meanwhile, so that health checks can see why calls are refused.
        await backend.drain(config.drain_seconds)


def require_plain_names(players: Iterable[str]) -> None:
    """A request names its player in a spec, and so does a client in NAME@HOST:PORT."""
    for name in players:
        if Spec.name_of(name) != name:
            raise SpecError(
                f"--player: clients could not ask for {quoted(name)}, since they name a player "
                "in a spec; use lower-case letters, digits, '-' and '_', starting with a letter"
            )


def require_protection(config: Config, *, has_token: bool) -> None:
    """Refuse to listen beyond loopback if anybody could then call, or read the calls."""
    if is_loopback(config.host) or config.insecure:
        return
    missing = []
    if not config.tls_cert:
        missing.append("TLS (--tls-cert and --tls-key)")
    if not (has_token or config.tls_client_ca):
        missing.append("a token (PLYGROUND_TOKEN or --token-file)")
    if missing:
        raise SpecError(
            f"other machines can reach {config.host}, so the server needs {' and '.join(missing)}; "
            "or, behind a proxy or on a network that you trust, give --insecure"
        )
