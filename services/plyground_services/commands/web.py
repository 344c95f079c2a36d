"""`plyground web`."""

from typing import Annotated

import typer

from plyground import PlygroundError, Registry, SpecError
from plyground_services.backend.config import Config
from plyground_services.web import require_extra

_USUAL_PORT = 8642
_QUEUE = 64


def web(
    ctx: typer.Context,
    host: Annotated[
        str, typer.Option("--host", metavar="HOST", help="0.0.0.0 lets other machines' guests in.")
    ] = Config.host,
    port: Annotated[
        int | None,
        typer.Option(
            "--port",
            metavar="PORT",
            min=0,
            max=65535,
            help=f"By default {_USUAL_PORT}, or any that is free.",
        ),
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not open a browser.")] = False,
    player: Annotated[
        list[str] | None,
        typer.Option("--player", metavar="NAME=BOT", help="Offer this bot as well. Repeatable."),
    ] = None,
    sandbox: Annotated[
        bool, typer.Option("--sandbox", help="Keep those bots from your files and the network.")
    ] = False,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(
            "--allow-host", metavar="NAME", help="The name, or the URL, that guests come by."
        ),
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=256, help="Thinking processes; by default, 2 to 4."),
    ] = None,
) -> None:
    """Play in a browser.

    \b
    Examples:
      plyground web
      plyground web --host 0.0.0.0 --sandbox --player ada=bots/ada.py --player bo=bots/bo.py
    """
    require_extra("plyground web")
    from plyground.isolation import cores
    from plyground_services.backend import running
    from plyground_services.web.app import site
    from plyground_services.web.server import HttpFront

    if not host.strip("[] "):
        raise SpecError("--host is empty; give an address, such as 127.0.0.1")
    registry: Registry = ctx.obj
    installed = [entry.name for entry in registry.players if not entry.interactive]
    config = Config(
        host=host.strip("[]"),
        workers=workers or max(2, min(4, cores())),
        queue=_QUEUE,
        players=[*(name for name in installed if installed.count(name) == 1), *(player or ())],
        # Only the owner starts games, and may set whatever they could at a terminal.
        allowed_options=[
            f"{board.name}.{key}" for board in registry.boards for key in board.options
        ],
        allowed_hosts=allow_host or (),
        max_moves=100_000,
        warm=False,
        sandbox=sandbox,
    )
    try:
        front = HttpFront(config, _USUAL_PORT if port is None else port, "--port")
    except PlygroundError:
        if port is not None:
            raise
        front = HttpFront(config, 0, "--port")
    running.run(site.serve(config, registry, front, show=not no_open))
