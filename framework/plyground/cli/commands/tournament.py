"""`plyground tournament`."""

from pathlib import Path
from typing import Annotated

import typer

from plyground.cli import flags
from plyground.cli.commands.report import show_standings
from plyground.cli.output import json_output
from plyground.core.settings import MAX_GAMES, Limits
from plyground.terminal import say
from plyground.text import command_line
from plyground.tournaments.formats import DEFAULT_FORMAT
from plyground.tournaments.formats.schedule import MAX_ROUNDS
from plyground.tournaments.run import DATA_FOLDER, GAMES, run_tournament

Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers.")
]


@flags.with_groups(without=["isolate"])
def tournament(
    ctx: typer.Context,
    players: Annotated[
        list[str],
        typer.Argument(
            metavar="PLAYER_OR_FOLDER...",
            help="Players, bots, NAME@HOST:PORT, LABEL=PLAYER, and folders or zips of submissions.",
        ),
    ],
    *,
    board: flags.DefaultBoard = None,
    games: Annotated[
        int, typer.Option(metavar="N", min=1, max=MAX_GAMES, help="Games for each pair.")
    ] = GAMES,
    seed: flags.Seed = None,
    openings: flags.OpeningFlags,
    format: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="Who meets whom: round-robin, swiss, gauntlet or a plugin's format.",
        ),
    ] = DEFAULT_FORMAT,
    rounds: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            max=MAX_ROUNDS,
            help="The rounds of a Swiss; by default, log2 of the entrants, rounded up.",
        ),
    ] = None,
    gauntlet: Annotated[
        bool,
        typer.Option("--gauntlet", help="Only the first argument's entrants against the others."),
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Where games are stored; by default, in the data folder."
        ),
    ] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Play only what new or changed entrants need.")
    ] = False,
    replay: Annotated[
        list[str] | None,
        typer.Option(metavar="LABEL", help="In an update, play this entrant's games again."),
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="LABEL", help="In an update, keep its games though its files differ."),
    ] = None,
    workers: flags.Workers = None,
    cluster: Cluster = None,
    limits: Limits,
    insecure: flags.Insecure = False,
    ponder: flags.Ponder = False,
    times: flags.Times = False,
    as_json: flags.Json = False,
) -> None:
    """Rank players and folders of bots. The same command resumes it.

    \b
    Examples:
      plyground tournament random sensible minimax
      plyground tournament submissions/ minimax --board {board} --games 20 --out class.db
      plyground tournament download.zip --format swiss --rounds 9
      plyground tournament mybot.py rivals/ --gauntlet
    """
    with json_output(as_json) as emit:
        standings = run_tournament(
            players,
            board=board,
            games=games,
            seed=seed,
            out=out or DATA_FOLDER,
            workers=workers,
            update=update,
            replay=replay or (),
            keep=keep or (),
            times=times,
            format=format,
            rounds=rounds,
            gauntlet=gauntlet,
            cluster=cluster,
            ponder=ponder,
            registry=ctx.obj,
            **openings,
            **limits,
        )
        if as_json:
            emit(standings.to_json())
        else:
            show_standings(standings)
            words = ["plyground", "report", str(standings.file), "--html", "report.html"]
            command = command_line([*words, *ctx.obj.arguments])
            say(f"\nFor a page to hand out: {command}", wrap=False)
