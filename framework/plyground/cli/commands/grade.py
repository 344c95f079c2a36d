"""`plyground grade`."""

from pathlib import Path
from typing import Annotated

import typer

from plyground.cli import flags
from plyground.cli.output import json_output, table
from plyground.grading import grade as grading
from plyground.grading.folder import GRADEBOOK, STUDENTS
from plyground.grading.marks import percent
from plyground.grading.rubric import read_rubric
from plyground.terminal import say


def grade(
    ctx: typer.Context,
    path: Annotated[
        Path,
        typer.Argument(metavar="FILE_FOLDER_OR_ZIP", help="A class's submissions, or one bot."),
    ],
    rubric: Annotated[Path, typer.Option(metavar="FILE", help="The baselines and their points.")],
    out: Annotated[
        Path, typer.Option(metavar="FOLDER", help="Where the gradebook and the feedback go.")
    ] = Path("grades"),
    one: Annotated[
        bool, typer.Option("--one", help="The folder or zip is one student's submission.")
    ] = False,
    no_sandbox: Annotated[
        bool, typer.Option("--no-sandbox", help="Run the bots with your own permissions.")
    ] = False,
    insecure: flags.Insecure = False,
    ponder: flags.Ponder = False,
    workers: flags.Workers = None,
    as_json: flags.Json = False,
) -> None:
    """Give each student points and feedback. Run it again for changes.

    \b
    Examples:
      plyground grade download.zip --rubric rubric.toml --out grades
      plyground grade mybot.py --rubric rubric.toml
    """
    with json_output(as_json) as emit:
        students = grading.grade(
            path,
            read_rubric(rubric, ctx.obj),
            out,
            ctx.obj,
            one=one,
            no_sandbox=no_sandbox,
            ponder=ponder,
            workers=workers,
        )
        if as_json:
            emit({"students": [marks.to_json() for marks in students]})
            return
        levels = [each.level for each in students[0].levels]
        say()
        for number, level in enumerate(levels, 1):
            say(
                f"Level {number}: {percent(level.score)} against {level.opponent}, "
                f"worth {level.points:g}"
            )
        say()
        table(
            ("Student", "Points", *map(str, range(1, len(levels) + 1)), "Forfeits"),
            (
                (
                    marks.label,
                    f"{marks.points:g}/{marks.out_of:g}",
                    *("*" * each.passed + percent(each.score.share) for each in marks.levels),
                    marks.to_json()["forfeits"],
                )
                for marks in students
            ),
            text=[0],
        )
        say(f"\n* is a level passed. See {out / GRADEBOOK}, and the pages in {out / STUDENTS}.")
