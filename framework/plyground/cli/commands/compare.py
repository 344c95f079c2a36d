"""`plyground compare`."""

from pathlib import Path
from typing import Annotated

import typer

from plyground.cli import flags
from plyground.cli.commands.tournament import Cluster
from plyground.cli.output import explain, json_output, show_totals
from plyground.cli.progress import live_line
from plyground.core.settings import MAX_GAMES, Limits
from plyground.stats.sprt import Sprt
from plyground.terminal import say
from plyground.text import count
from plyground.tournaments.compare import MOST_GAMES, compare_players


@flags.with_groups(without=["isolate"])
def compare(
    ctx: typer.Context,
    new: Annotated[str, typer.Argument(metavar="NEW", help="The bot that may be stronger.")],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot to beat.")],
    *,
    board: flags.DefaultBoard = None,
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
    openings: flags.OpeningFlags,
    out: Annotated[
        Path | None,
        typer.Option(metavar="STORE", help="Keep the games here; the same command goes on."),
    ] = None,
    workers: flags.Workers = None,
    cluster: Cluster = None,
    limits: Limits,
    insecure: flags.Insecure = False,
    ponder: flags.Ponder = False,
    as_json: flags.Json = False,
) -> None:
    """Test whether a new bot is stronger, stopping once it knows.

    Exits with 0 if it is stronger, and otherwise with 1.

    \b
    Examples:
      plyground compare v2.py v1.py --board {board}
      plyground compare new=bot.py old=v1/bot.py --out v2.db
      plyground compare ada.py:c=0.7 ada.py --elo1 50 --clock 10+0.1
    """
    with json_output(as_json) as emit:
        with live_line() as show:
            found = compare_players(
                new,
                old,
                Sprt(elo0=elo0, elo1=elo1, alpha=alpha, beta=beta),
                ctx.obj,
                board=board,
                seed=seed,
                max_games=max_games,
                out=out,
                workers=workers,
                cluster=cluster,
                ponder=ponder,
                on_progress=lambda comparison: show(comparison.progress),
                **openings,
                **limits,
            )
        for name, faults in zip(found.names, found.evidence.faults, strict=True):
            for kind in faults.shown():
                assert kind.game.fault
                explain(f"{name} forfeited {count(kind.games, 'game')}.", kind.game.fault)
                say()
            if faults.left_out():
                say(f"{faults.left_out()}\n")
        if as_json:
            emit(found.to_json())
        else:
            say(f"{found}\nSeed: {found.seed}")
            show_totals(found.totals())
    if found.evidence.verdict != "stronger":
        raise typer.Exit(1)
