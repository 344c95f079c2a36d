"""`plyground engine`."""

from contextlib import closing
from typing import Annotated

import typer

from plyground.cli import flags
from plyground.cli.bot_output import BotOutput
from plyground.core.settings import Limits, MatchSettings
from plyground.errors import SpecError
from plyground.hosting.caller import standard_caller
from plyground.hosting.player import HostedPlayer
from plyground.registry.registry import Registry
from plyground.seats.resolving import board_for, require_sandbox, resolve


@flags.with_groups(without=["clock", "max_plies", "adjudicate", "forfeit_unreachable"])
def engine(
    ctx: typer.Context,
    player: Annotated[
        str,
        typer.Argument(metavar="PLAYER", help="A player, a bot file, a program or NAME@HOST:PORT."),
    ] = "computer",
    *,
    protocol: Annotated[
        str, typer.Option(metavar="NAME", help="uci, gtp, gomocup, lines, or a plugin's.")
    ],
    board: Annotated[
        str | None,
        typer.Option("--board", metavar="SPEC", help="The game; by default the protocol's own."),
    ] = None,
    seed: flags.Seed = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Show what a bot prints, on standard error.")
    ] = False,
    limits: Limits,
    insecure: flags.Insecure = False,
) -> None:
    """Make a player an engine for other programs.

    It talks on standard input and output. A bot has --move-time wherever the other program sets no
    time.

    \b
    Examples:
      plyground engine computer --protocol uci
      plyground engine mybot.py --protocol lines --board {board}
    """
    registry: Registry = ctx.obj
    entry = registry.protocols[protocol.lower()]
    if entry.serve is None:
        raise SpecError(f"the protocol {entry.name} can only talk to an engine, and not be one")
    settings = MatchSettings.from_keywords(**limits)
    source = resolve(player, registry)
    require_sandbox([source], settings)
    board = board_for([source], board or entry.usual_board)
    with (
        standard_caller() as caller,
        closing(HostedPlayer(source, board, registry, settings, seed)) as hosted,
    ):
        if verbose:
            hosted.after_turn = BotOutput([hosted.seat]).end_move
        entry.serve(caller, hosted)
