"""`plyground play`."""

import sys
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from plyground.cli import flags
from plyground.cli.bot_output import BotOutput
from plyground.cli.game_view import GameView
from plyground.cli.match_report import MatchReport
from plyground.cli.output import json_output
from plyground.core import seeds
from plyground.core.settings import MAX_GAMES, MAX_WORKERS, Limits, MatchSettings, check_seconds
from plyground.errors import SpecError
from plyground.matches.play import open_match
from plyground.matches.recorder import resume_match
from plyground.registry.registry import Registry
from plyground.seats.resolving import names_a_board
from plyground.storage.roster import require_stored_board
from plyground.terminal import say
from plyground.text import command_line, quoted
from plyground.tournaments.play import needs_workers, play_anywhere, seed_for

_DEFAULT_PLAYERS = ["human", "computer"]
_ALLOWED_WITH_RESUME = {
    "resume",
    "mark",
    "watch",
    "delay",
    "explain_moves",
    "verbose",
    "times",
    "as_json",
}
_MOST_DIGITS = 18  # of a number that SQLite can hold


class Mark(StrEnum):
    X = "X"
    O = "O"  # noqa: E741


class Starter(StrEnum):
    A = "a"
    B = "b"
    RANDOM = "random"


@flags.with_groups()
def play(
    ctx: typer.Context,
    a: Annotated[
        str,
        typer.Argument(
            metavar="A", help="[LABEL=] a player, a bot file, a program or NAME@HOST:PORT."
        ),
    ] = _DEFAULT_PLAYERS[0],
    b: Annotated[str, typer.Argument(metavar="B", help="The opponent.")] = _DEFAULT_PLAYERS[1],
    *,
    board: flags.DefaultBoard = None,
    games: Annotated[int, typer.Option(metavar="N", min=1, max=MAX_GAMES, help="How many.")] = 1,
    seed: flags.Seed = None,
    start: flags.Start,
    openings: flags.OpeningFlags,
    first: Annotated[
        Starter, typer.Option(case_sensitive=False, help="Who starts the first game.")
    ] = Starter.A,
    no_swap: Annotated[
        bool, typer.Option("--no-swap", help="Keep the same sides in every game.")
    ] = False,
    name: Annotated[
        list[str] | None,
        typer.Option("--name", metavar="NAME", help="Your name; twice for two people."),
    ] = None,
    mark: Annotated[
        Mark | None, typer.Option(case_sensitive=False, help="Draw your pieces as X or as O.")
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Draw every move.")] = False,
    delay: Annotated[
        float,
        typer.Option(metavar="SECONDS", help="The pause between watched moves."),
    ] = GameView.delay,
    explain_moves: Annotated[
        bool, typer.Option("--explain", help="Show what players say of their moves.")
    ] = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Show what bots print, and every forfeit.")
    ] = False,
    limits: Limits,
    insecure: flags.Insecure = False,
    game_seed: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=0, max=seeds.SEED_LIMIT, help="Play again the game that had this seed."
        ),
    ] = None,
    follow: Annotated[
        str, typer.Option(metavar="MOVES", help="Ask the players as usual, but play these moves.")
    ] = "",
    workers: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=MAX_WORKERS, help="Games at once; by default, one."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="STORE",
            help="Keep the games here, and not in the scores. The same command goes on.",
        ),
    ] = None,
    no_save: Annotated[
        bool, typer.Option("--no-save", help="Keep these games out of the scores.")
    ] = False,
    resume: Annotated[
        bool,
        typer.Option("--resume", help="Continue your last unfinished game; or give its ID next."),
    ] = False,
    times: flags.Times = False,
    as_json: flags.Json = False,
) -> None:
    """Play a match between any two players.

    \b
    Examples:
      plyground play
      plyground play human sensible --mark O --first b
      plyground play --resume
      plyground play random computer --watch
      plyground play mybot.py minimax --games 100
      plyground play new=v2.py old=v1.py --games 1000 --workers 4 --out v2.db
      plyground play human computer:level=4 --board {board}
      plyground play human minimax@127.0.0.1:50051
    """
    check_seconds("delay", delay, or_zero=True)
    on_workers = needs_workers(workers, out)
    if on_workers and (watch or explain_moves or verbose):
        raise SpecError(
            "--watch, --explain and --verbose follow each move here, and --workers and --out play "
            "in other processes; drop one or the other"
        )
    stdout = sys.stdout
    with json_output(as_json), ExitStack() as stack:
        if resume:
            match = stack.enter_context(resume_match(_id_to_resume(ctx, a), ctx.obj))
        else:
            _refuse_a_board(a, b, ctx.obj)
            require_stored_board(out, board, ctx.obj)
            match = open_match(
                (a, b),
                ctx.obj,
                MatchSettings.from_keywords(**limits),
                board=board,
                seed=seed_for(out, seed),
                **start,
                **openings,
                games=games,
                first=first.value,
                swap=not no_swap,
                people=name or (),
                game_seed=game_seed,
                follow=follow,
            )
            stack.enter_context(match)
        if verbose:
            match.listeners.append(BotOutput(match.seats))
        view = None
        is_shown = match.has_people or watch or explain_moves or (games == 1 and not as_json)
        if is_shown and not on_workers:
            view = GameView(match=match, mark=mark, watch=watch, delay=delay, explain=explain_moves)

        report = MatchReport(
            match,
            has_view=view is not None,
            verbose=verbose,
            json_to=stdout if as_json else None,
            times=times,
        )
        with report:
            play_anywhere(
                match, games, report.add, save=not no_save, workers=workers, out=out, view=view
            )
            if report.tally.games < games:
                say("The game was left unfinished.")


def _refuse_a_board(a: str, b: str, registry: Registry) -> None:
    """If a board stands where a player belongs, show the command that was meant."""
    players = [a, b]
    for place, word in enumerate(players):
        if names_a_board(word, registry):
            players[place] = _DEFAULT_PLAYERS[place]
            words = [] if players == _DEFAULT_PLAYERS else players
            command = command_line(["plyground", "play", *words, "--board", word])
            raise SpecError(f"{quoted(word)} is a board, and not a player; type:\n  {command}")


def _id_to_resume(ctx: typer.Context, first_argument: str) -> int | None:
    """Return the ID that follows --resume, if any. Refuse any flag that would change the game."""
    given = set()
    for parameter in ctx.command.params:
        source = ctx.get_parameter_source(str(parameter.name))
        if source is not None and source.name != "DEFAULT":
            given.add(parameter.name)
    given -= _ALLOWED_WITH_RESUME
    if not given:
        return None
    if given == {"a"} and first_argument.isdecimal() and len(first_argument) <= _MOST_DIGITS:
        return int(first_argument)
    raise SpecError(
        "--resume continues a game with its own players, board and limits; give it only an ID "
        "from `plyground games --unfinished`"
    )
