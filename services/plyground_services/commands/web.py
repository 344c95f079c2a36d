"""`plyground web`."""

from pathlib import Path
from typing import Annotated

import typer

from plyground import PlygroundError, Registry, SpecError
from plyground_services.backend.config import Config
from plyground_services.web import require_extra

_DEFAULT_PORT = 8642
_MAX_WAITING_SEARCHES = 64


def web(
    ctx: typer.Context,
    file: Annotated[
        Path | None,
        typer.Option("--file", metavar="STORE", help="Show this tournament, live, and no more."),
    ] = None,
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
            help=f"By default {_DEFAULT_PORT}, or a free port if that is taken.",
        ),
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not open a browser.")] = False,
    hide_key: Annotated[
        bool, typer.Option("--hide-key", help="Do not print the key, as others see the output.")
    ] = False,
    player: Annotated[
        list[str] | None,
        typer.Option("--player", metavar="NAME=BOT", help="Offer this bot as well. Repeatable."),
    ] = None,
    sandbox: Annotated[
        bool,
        typer.Option("--sandbox", help="Keep the --player bots from your files and the network."),
    ] = False,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(
            "--allow-host",
            metavar="NAME",
            help="The name or URL that guests use to reach this server.",
        ),
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=256, help="Thinking processes; by default, 2 to 4."),
    ] = None,
) -> None:
    """Play in a browser, or show a tournament there.

    \b
    Examples:
      plyground web
      plyground web --host 0.0.0.0 --sandbox --player ada=bots/ada.py --player bo=bots/bo.py
      plyground web --file class.db
    """
    require_extra("plyground web")
    if file and (player or sandbox or workers):
        raise SpecError("--file only shows a tournament; drop --player, --sandbox and --workers")
    # Imported late, to keep other commands quick to start.
    from plyground.isolation import cores
    from plyground_services.backend import limits, network, running
    from plyground_services.web.app import projector, site
    from plyground_services.web.app.app_server import AppServer
    from plyground_services.web.server import HttpServer

    registry: Registry = ctx.obj
    offered = [
        name for name in limits.computer_players(registry) if registry.players[name].in_menus
    ]
    config = Config(
        host=network.host_to_listen_on(host),
        workers=workers or max(2, min(4, cores())),
        queue=_MAX_WAITING_SEARCHES,
        players=offered + (player or []),
        # Only the owner starts games, and may set whatever they could at a terminal.
        allow_option=[f"{board.name}.{key}" for board in registry.boards for key in board.options],
        allow_host=allow_host or (),
        max_moves=100_000,
        rules_workers=0,
        loads_all=False,
        sandbox=sandbox,
    )
    try:
        http = HttpServer(config, _DEFAULT_PORT if port is None else port, "--port")
    except PlygroundError:
        if port is not None:
            raise
        http = HttpServer(config, 0, "--port")
    server = AppServer(config, http, open_browser=not no_open, hide_key=hide_key)
    if file:
        running.run(projector.serve(file, registry, server))
    else:
        running.run(site.serve(config, player or [], registry, server))
