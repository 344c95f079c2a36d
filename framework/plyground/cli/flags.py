"""Flags that several commands share."""

import os
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

import typer

from plyground.core.settings import (
    MAX_OPENING_PLIES,
    MAX_PLIES,
    MAX_WORKERS,
    MEMORY_RANGE,
    GameClock,
    MatchSettings,
)
from plyground.errors import SpecError
from plyground.storage.store import scores_file


def limits(ctx: typer.Context) -> dict[str, Any]:
    """Those of a command's flags that are fields of `MatchSettings`."""
    names = [field.name for field in fields(MatchSettings)]
    return {name: ctx.params[name] for name in names if name in ctx.params}


def match_settings(ctx: typer.Context, **more: Any) -> MatchSettings:
    """The settings that a command's flags give."""
    given: dict[str, Any] = {**limits(ctx), "clock": GameClock.parse(ctx.params.get("clock"))}
    return MatchSettings(**given, **more)


def store_path(file: Path | None) -> Path:
    """The store that the user named, or else the scores."""
    if file and not file.is_file():
        raise SpecError(f"there is no file {file}; give the one that a tournament's --out named")
    return file or scores_file()


def _allow_insecure(given: bool) -> bool:
    """A transport finds its tokens in the environment, also in a worker; so this goes there too."""
    if given:
        os.environ["PLYGROUND_INSECURE"] = "1"
    return given


Board = Annotated[
    str, typer.Option("--board", metavar="SPEC", help="The game; `plyground plugins` lists them.")
]
DefaultBoard = Annotated[
    str | None,
    typer.Option(
        "--board",
        metavar="SPEC",
        help="The game; by default the player's own, or else the usual one.",
    ),
]
From = Annotated[
    str, typer.Option("--from", metavar="MOVES", help='Start after these moves, such as "5 1".')
]
Fen = Annotated[
    str | None,
    typer.Option("--fen", metavar="TEXT", help="Set up this position, on a board that reads FEN."),
]
Seed = Annotated[
    int | None,
    typer.Option(metavar="N", help="The same seed gives the same games."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]
MoveTime = Annotated[float, typer.Option(metavar="SECONDS", help="The time for each move.")]
Grace = Annotated[
    float,
    typer.Option(metavar="SECONDS", help="How late a move may be before it forfeits."),
]
StartupTime = Annotated[float, typer.Option(metavar="SECONDS", help="The time for a bot to load.")]
MaxPlies = Annotated[
    int, typer.Option(metavar="N", min=1, max=MAX_PLIES, help="Draw a game after this many moves.")
]
Memory = Annotated[
    int | None,
    typer.Option(
        metavar="MB",
        min=MEMORY_RANGE[0],
        max=MEMORY_RANGE[1],
        help="Cap an isolated bot's memory (Linux); numpy wants 512.",
    ),
]
Isolate = Annotated[
    bool | None,
    typer.Option(
        "--isolate/--in-process",
        show_default=False,
        help="Run every local bot in a child process, or none. By default, bot files alone.",
    ),
]
Sandbox = Annotated[
    bool | None,
    typer.Option(
        "--sandbox/--no-sandbox",
        show_default=False,
        help="Keep every bot from your files and the network, or none. By default, submissions.",
    ),
]
ForfeitUnreachable = Annotated[
    bool,
    typer.Option("--forfeit-unreachable", help="A remote player that cannot be reached loses."),
]
Insecure = Annotated[
    bool,
    typer.Option(
        "--insecure",
        callback=_allow_insecure,
        help="Send a token to another machine without TLS.",
    ),
]
Clock = Annotated[
    str | None,
    typer.Option(
        "--clock", metavar="60+0.5", help="Seconds for a game, and added after each move."
    ),
]
OpeningsFile = Annotated[
    Path | None,
    typer.Option(
        "--openings",
        metavar="FILE",
        help="Open each pair of games with a line's moves, or a PGN or PDN game's.",
    ),
]
Times = Annotated[bool, typer.Option("--times", help="Put timings in the JSON, which then varies.")]
Ponder = Annotated[bool, typer.Option("--ponder", help="Let bots run while they wait their turn.")]
Workers = Annotated[
    int | None,
    typer.Option(
        metavar="N", min=1, max=MAX_WORKERS, help="Games at once; by default, one a core."
    ),
]
OpeningPlies = Annotated[
    int,
    typer.Option(
        metavar="N",
        min=0,
        max=MAX_OPENING_PLIES,
        help="Open each pair of games with N random moves.",
    ),
]
VariedPlies = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        min=0,
        max=MAX_OPENING_PLIES,
        help="Random moves before each pair of games; by default, a few to suit the board.",
    ),
]
StoreFile = Annotated[
    Path | None, typer.Option("--file", metavar="FILE", help="Read a tournament's file instead.")
]
