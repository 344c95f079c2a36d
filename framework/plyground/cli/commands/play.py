"""`plyground play`."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from enum import StrEnum
from typing import Annotated

import typer

from plyground.cli import flags
from plyground.cli.game_view import BotOutput, GameView
from plyground.cli.output import explain, json_output
from plyground.core import seeds
from plyground.core.record import GameRecord
from plyground.core.settings import MAX_GAMES, Limits, MatchSettings, check_seconds
from plyground.errors import SpecError
from plyground.matches.play import open_match, run_match
from plyground.matches.recorder import resume_match
from plyground.matches.result import winning_player
from plyground.positions.position import DEFAULT_BOARD
from plyground.terminal import say
from plyground.text import count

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
        str, typer.Argument(metavar="A", help="A player, a bot file, a program or NAME@HOST:PORT.")
    ] = "human",
    b: Annotated[str, typer.Argument(metavar="B", help="The opponent.")] = "minimax",
    *,
    board: flags.Board = DEFAULT_BOARD,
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
      plyground play random minimax --watch
      plyground play mybot.py minimax --games 100
      plyground play minimax:depth=4 --board {board}
      plyground play human minimax@127.0.0.1:50051
    """
    check_seconds("delay", delay, or_zero=True)
    with json_output(as_json) as emit, ExitStack() as stack:
        if resume:
            match = stack.enter_context(resume_match(_id_to_resume(ctx, a), ctx.obj))
        else:
            match = open_match(
                (a, b),
                ctx.obj,
                MatchSettings.from_keywords(**limits),
                board=board,
                seed=seed,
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
        if match.has_people or watch or explain_moves or (games == 1 and not as_json):
            view = GameView(match=match, mark=mark, watch=watch, delay=delay, explain=explain_moves)

        result = run_match(match, games, save=not no_save, view=view)

        if len(result.games) < games:
            say("The game was left unfinished.")
        if not view:
            _explain_forfeits(result.games, verbose=verbose)
        if as_json:
            emit(replace(result, times=times).to_json())
            return
        if len(result.games) > 1:
            say(str(result))
        if not match.has_people and game_seed is None:
            say(f"Seed: {result.seed}")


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


def _explain_forfeits(games: Sequence[GameRecord], *, verbose: bool) -> None:
    """Explain each player's first forfeit of each kind; or, if `verbose`, every forfeit."""
    explained = set()
    passed_over = 0
    for number, game in enumerate(games, 1):
        if not game.fault:
            continue
        kind = (winning_player(game), game.forfeit)
        if kind in explained and not verbose:
            passed_over += 1
        else:
            explained.add(kind)
            explain(f"Game {number}: {game.result()}", game.fault)
    if passed_over:
        say(f"\n--verbose explains the other {count(passed_over, 'forfeit')}.")
    if explained:
        say()
