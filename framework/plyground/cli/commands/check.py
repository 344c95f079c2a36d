"""`plyground check`."""

from dataclasses import replace
from textwrap import indent
from typing import Annotated

import typer

from plyground.checks.contract import boards, players
from plyground.checks.contract.result import Checked
from plyground.checks.contract.targets import check_target
from plyground.cli import flags
from plyground.cli.output import json_output
from plyground.core.settings import Limits, MatchSettings
from plyground.seats.resolving import split_label
from plyground.terminal import say


@flags.with_groups(without=["isolate", "adjudicate"])
def check(
    ctx: typer.Context,
    target: Annotated[
        str,
        typer.Argument(metavar="TARGET", help="A bot, a board, or a folder or zip of submissions."),
    ],
    board: flags.DefaultBoard = None,
    games: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            max=10_000,
            help=(
                f"Games to try: {players.GAMES} for a player, and {boards.GAMES} for a board, "
                "or fewer if it is slow."
            ),
        ),
    ] = None,
    seed: flags.Seed = 0,
    *,
    ungraded: Annotated[
        bool,
        typer.Option(
            "--ungraded",
            help="Run a bot file as `play` does: in place, with your environment variables.",
        ),
    ] = False,
    limits: Limits,
    insecure: flags.Insecure = False,
    as_json: flags.Json = False,
) -> None:
    """Test that a bot or a board keeps the contract.

    Exits with 1 if it does not. A bot runs as it would when graded: in a copy of its own files,
    with none of your environment variables, and with 1,024 MB of memory. A board also gets a
    warning if its diagram disagrees with its moves, or if it is too slow to search well.

    \b
    Examples:
      plyground check mybot.py --board {board}
      plyground --plugin mygame.py check mygame
    """
    settings = replace(MatchSettings.from_keywords(**limits), isolate=True)
    with json_output(as_json) as emit:
        label, spec = split_label(target)
        checked = check_target(spec, board, games, seed or 0, ctx.obj, settings, ungraded=ungraded)
        if as_json:
            emit({"target": target, **checked.to_json()})
        else:
            _show(label or target, checked)
    if not checked.passed:
        raise typer.Exit(1)


def _show(target: str, checked: Checked) -> None:
    if not checked.problems:
        say(f"{target} is a person at the terminal, so there is nothing to check.")
        return
    for name, problem in checked.problems.items():
        if name in checked.not_run:
            say(f"-     {name}: not run")
        elif problem:
            say(f"FAIL  {name}")
            is_one_line = "\n" not in problem  # several are a traceback or a board
            say(indent(problem, "      "), wrap=is_one_line)
        else:
            say(f"ok    {name}")
    for name, warning in checked.warnings.items():
        say(f"WARN  {name}")
        say(indent(warning, "      "))
    if checked.submissions:
        sound = [each for each in checked.submissions.values() if each.passed]
        say(f"{len(sound)} of {len(checked.submissions)} submissions keep the contract.")
    else:
        say(f"{target} {'keeps' if checked.passed else 'breaks'} the contract.")
