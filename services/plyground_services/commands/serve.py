"""`plyground serve`."""

import math
from pathlib import Path
from typing import Annotated, Any

import typer

from plyground import SpecError
from plyground_services.backend.config import Config


def _option(name: str, metavar: str, text: str, **bounds: Any) -> Any:
    """Make a flag that can also be given as a variable, such as PLYGROUND_MAX_SECONDS."""
    variable = f"PLYGROUND_{name.upper().replace('-', '_')}"
    return typer.Option(f"--{name}", metavar=metavar, help=text, envvar=variable, **bounds)


def _port(name: str, text: str, default: int | None = None) -> Any:
    def read(value: object) -> int | None:
        # Kubernetes sets NAME_PORT like this in every pod, for each Service, not for us.
        if str(value).startswith("tcp://"):
            return default
        if not (str(value).strip().isdecimal() and int(str(value)) < 65536):
            raise typer.BadParameter(f"{value!r} is not a port from 0 to 65535")
        return int(str(value))

    return _option(name, "PORT", text, parser=read)


def serve(
    ctx: typer.Context,
    host: Annotated[str, _option("host", "HOST", "The address to listen on.")] = Config.host,
    port: Annotated[int, _port("port", "For gRPC. 0 picks a free one.", Config.port)] = Config.port,
    workers: Annotated[
        int | None,
        _option("workers", "N", "Thinking processes; by default, one a core.", min=1, max=256),
    ] = None,
    queue: Annotated[
        int, _option("queue", "N", "Calls that may wait for a worker.", min=0, max=1000)
    ] = Config.queue,
    player: Annotated[
        list[str] | None,
        _option("player", "NAME[=SPEC]", "Serve only these: a player, or NAME=BOT. Repeatable."),
    ] = None,
    allow_option: Annotated[
        list[str] | None,
        _option(
            "allow-option", "NAME.OPTION", "Let requests set a text option, such as checkers.fen."
        ),
    ] = None,
    max_seconds: Annotated[
        float,
        _option(
            "max-seconds", "SECONDS", "The most thinking a call may ask for.", min=0.001, max=86400
        ),
    ] = Config.max_seconds,
    max_squares: Annotated[
        int, _option("max-squares", "N", "The largest board.", min=1)
    ] = Config.max_squares,
    max_moves: Annotated[
        int, _option("max-moves", "N", "The longest history.", min=0)
    ] = Config.max_moves,
    memory: Annotated[
        int | None,
        _option("memory", "MB", "Cap each worker and bot (Linux).", min=512, max=1 << 24),
    ] = None,
    sandbox: Annotated[
        bool, _option("sandbox", "", "Keep published bots from your files and the network.")
    ] = False,
    drain_seconds: Annotated[
        float,
        _option("drain-seconds", "SECONDS", "How long SIGTERM waits for calls.", min=0, max=86400),
    ] = Config.drain_seconds,
    token_file: Annotated[
        Path | None,
        _option("token-file", "FILE", "Require the token in it; or set PLYGROUND_TOKEN."),
    ] = None,
    tls_cert: Annotated[
        Path | None, _option("tls-cert", "FILE", "Serve TLS with this PEM chain.")
    ] = None,
    tls_key: Annotated[Path | None, _option("tls-key", "FILE", "Its private key.")] = None,
    tls_client_ca: Annotated[
        Path | None, _option("tls-client-ca", "FILE", "Require client certificates that it signed.")
    ] = None,
    insecure: Annotated[
        bool, _option("insecure", "", "Listen beyond loopback without TLS or a token.")
    ] = False,
    metrics_port: Annotated[
        int | None, _port("metrics-port", "Serve Prometheus metrics here.")
    ] = None,
    http_port: Annotated[int | None, _port("http-port", "Also answer JSON over HTTP here.")] = None,
    allow_origin: Annotated[
        list[str] | None,
        _option("allow-origin", "URL", "Let this site's pages call over HTTP. Repeatable."),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        _option("allow-host", "NAME", "On loopback, answer HTTP under this name too. Repeatable."),
    ] = None,
    serve_board: Annotated[
        list[str] | None, _option("serve-board", "NAME", "Serve only these boards. Repeatable.")
    ] = None,
) -> None:
    """Serve moves and analysis over gRPC, and over HTTP.

    \b
    Examples:
      plyground serve
      plyground serve --http-port 8080 --allow-origin https://example.org
      plyground serve --port 0 --player ada=bots/ada.py
    Then, in another terminal:
      plyground play human minimax@127.0.0.1:50051
    """
    if math.isnan(max_seconds) or math.isnan(drain_seconds):
        raise SpecError("--max-seconds and --drain-seconds must be numbers")
    # Every command loads this module, and must not wait for these.
    from plyground.isolation import cores
    from plyground_services.backend import credentials, network, running
    from plyground_services.commands import serving

    # typer takes an empty variable as not set, and without any of these the server is more open.
    protections = {
        "PLYGROUND_TOKEN_FILE": token_file,
        "PLYGROUND_TLS_CERT": tls_cert,
        "PLYGROUND_TLS_KEY": tls_key,
        "PLYGROUND_TLS_CLIENT_CA": tls_client_ca,
        "PLYGROUND_PLAYER": player,
        "PLYGROUND_SERVE_BOARD": serve_board,
    }
    for variable, value in protections.items():
        if not value:
            credentials.require_not_empty(variable)
    config = Config(
        host=network.host_to_listen_on(host),
        port=port,
        workers=workers or cores(),
        queue=queue,
        players=player or (),
        allowed_options=allow_option or (),
        max_seconds=max_seconds,
        max_squares=max_squares,
        max_moves=max_moves,
        memory=memory,
        sandbox=sandbox,
        insecure=insecure,
        drain_seconds=drain_seconds,
        token_file=token_file,
        tls_cert=tls_cert,
        tls_key=tls_key,
        tls_client_ca=tls_client_ca,
        metrics_port=metrics_port,
        http_port=http_port,
        allowed_origins=allow_origin or (),
        allowed_hosts=allow_host or (),
        boards=serve_board or (),
    )
    running.run(serving.serve(config, ctx.obj))
