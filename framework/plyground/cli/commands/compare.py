"""`plyground compare`."""

from typing import Annotated

import typer

from plyground.cli import flags
from plyground.cli.front_end import live_line
from plyground.cli.output import explain, json_output
from plyground.core import seeds
from plyground.core.settings import MAX_GAMES, MatchSettings
from plyground.positions.position import DEFAULT_BOARD
from plyground.stats.sprt import Sprt
from plyground.terminal import say
from plyground.text import count
from plyground.tournaments.compare import MOST_GAMES, compare_players


def compare(
    ctx: typer.Context,
    new: Annotated[str, typer.Argument(metavar="NEW", help="The bot that may be stronger.")],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot to beat.")],
    board: flags.Board = DEFAULT_BOARD,
    elo0: Annotated[
        float, typer.Option(metavar="ELO", help="A lead that does not count as stronger.")
    ] = Sprt.elo0,
    elo1: Annotated[
        float, typer.Option(metavar="ELO", help="A lead that must not be missed.")
    ] = Sprt.elo1,
    alpha: Annotated[
        float, typer.Option(metavar="P", help='The risk of a wrong "stronger".')
    ] = Sprt.alpha,
    beta: Annotated[
        float, typer.Option(metavar="P", help='The risk of a wrong "not stronger".')
    ] = Sprt.beta,
    max_games: Annotated[
        int, typer.Option(metavar="N", min=2, max=MAX_GAMES, help="Give up after this many.")
    ] = MOST_GAMES,
    seed: flags.Seed = None,
    opening_plies: flags.VariedPlies = None,
    openings: flags.OpeningsFile = None,
    workers: flags.Workers = None,
    move_time: flags.MoveTime = MatchSettings.move_time,
    clock: flags.Clock = None,
    grace: flags.Grace = MatchSettings.grace,
    startup_time: flags.StartupTime = MatchSettings.startup_time,
    max_plies: flags.MaxPlies = MatchSettings.max_plies,
    memory: flags.Memory = None,
    sandbox: flags.Sandbox = None,
    forfeit_unreachable: flags.ForfeitUnreachable = False,
    insecure: flags.Insecure = False,
    ponder: flags.Ponder = False,
    as_json: flags.Json = False,
) -> None:
    """Test whether a new bot is stronger, stopping once it knows.

    Exits with 0 if it is stronger, and otherwise with 1.

    \b
    Examples:
      plyground compare v2.py v1.py --board {board}
      plyground compare ada.py:c=0.7 ada.py --elo1 50 --clock 10+0.1
    """
    with json_output(as_json) as emit:
        with live_line() as show:
            found = compare_players(
                new,
                old,
                Sprt(elo0=elo0, elo1=elo1, alpha=alpha, beta=beta),
                flags.match_settings(ctx, isolate=True),
                ctx.obj,
                board=board,
                seed=seeds.given_or_fresh(seed),
                max_games=max_games,
                opening_plies=opening_plies,
                openings=openings,
                workers=workers,
                ponder=ponder,
                on_progress=lambda comparison: show(comparison.progress),
            )
        for name, game in found.first_forfeits.items():
            assert game.fault
            explain(f"{name} forfeited {count(found.forfeits[name], 'game')}.", game.fault)
            say()
        if as_json:
            emit(found.to_json())
        else:
            say(f"{found}\nSeed: {found.seed}")
    if found.verdict != "stronger":
        raise typer.Exit(1)
