"""What `plyground serve` does: listen, start the workers, serve on each front, and drain."""

from contextlib import AsyncExitStack

from plyground import Registry, SpecError
from plyground.terminal import say
from plyground_services.backend import credentials, running
from plyground_services.backend.config import Config
from plyground_services.backend.limits import RequestLimits
from plyground_services.backend.network import is_loopback
from plyground_services.rpc.server import GrpcFront
from plyground_services.web import require_extra


async def serve(config: Config, registry: Registry) -> None:
    """Serve until SIGTERM, which drains, or Ctrl-C, which does not."""
    limits, bearer = RequestLimits(config, registry), credentials.bearer(config.token_file)
    if credentials.identity(config.tls_cert, config.tls_key) and config.tls_cert:
        credentials.require_usable_key(config.tls_cert)
    elif config.tls_client_ca:
        raise SpecError("--tls-client-ca needs TLS; give --tls-cert and --tls-key too")
    require_protection(config, has_token=bool(bearer))
    http = None
    if config.http_port is not None:
        require_extra("--http-port")
        from plyground_services.web.connect import connect_app
        from plyground_services.web.guard import origins
        from plyground_services.web.server import HttpFront

        origins(config)
        http = HttpFront(config, config.http_port, "--http-port")
    elif config.allowed_origins or config.allowed_hosts:
        raise SpecError("--allow-origin and --allow-host are for HTTP; give --http-port too")
    rpc = GrpcFront(config)

    async with AsyncExitStack() as stack:
        backend = await stack.enter_async_context(running.started(config, registry, limits, bearer))
        await stack.enter_async_context(rpc.serving(backend))
        lines = [f"Serving on {rpc.address}"]
        if backend.metrics:
            lines.append(f"Metrics at {backend.metrics.url}")
        if http:
            await stack.enter_async_context(http.serving(connect_app(config, backend)))
            lines.append(f"HTTP at {http.url}")
        terminated = running.until_terminated()
        say("\n".join(lines))
        await terminated
        backend.log.note("draining")
        # The listeners stay open meanwhile, so that health checks can see why.
        await backend.pool.drain(config.drain_seconds)


def require_protection(config: Config, *, has_token: bool) -> None:
    """Refuse to listen beyond loopback where anybody could call, or read the calls."""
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
