"""The command `plyground grade`."""

from pathlib import Path
from typing import Annotated

import typer

from plyground.cli import flags
from plyground.cli.commands.tournament import Cluster
from plyground.cli.output import json_output, table
from plyground.grading import grade as grading
from plyground.grading.folder import GAMES, GRADEBOOK, STUDENTS
from plyground.grading.marks import Marks, in_figures, needed, percent
from plyground.grading.overrides import OVERRIDES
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
    seed: Annotated[
        int | None,
        typer.Option(metavar="N", help="Other openings than the rubric's. The folder keeps it."),
    ] = None,
    withdraw: Annotated[
        list[str] | None,
        typer.Option(metavar="LABEL", help="Take a student out of the gradebook. Repeatable."),
    ] = None,
    revert: Annotated[
        list[str] | None,
        typer.Option(metavar="LABEL", help="Go back to a student's earlier work. Repeatable."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace your own files, or another game's grades.")
    ] = False,
    no_sandbox: Annotated[
        bool, typer.Option("--no-sandbox", help="Run the bots with your own permissions.")
    ] = False,
    insecure: flags.Insecure = False,
    ponder: flags.Ponder = False,
    workers: flags.Workers = None,
    cluster: Cluster = None,
    as_json: flags.Json = False,
) -> None:
    """Give each student points and feedback. Run it again for changes.

    \b
    Examples:
      plyground grade download.zip --rubric rubric.toml --out grades
      plyground grade late.zip --rubric rubric.toml --out grades --withdraw "Jane Doe"
      plyground grade mybot.py --rubric rubric.toml
    """
    with json_output(as_json) as emit:
        students = grading.grade(
            path,
            read_rubric(rubric, ctx.obj, None if force else out / GAMES),
            out,
            one=one,
            seed=seed,
            withdraw=withdraw or (),
            revert=revert or (),
            force=force,
            no_sandbox=no_sandbox,
            ponder=ponder,
            workers=workers,
            cluster=cluster,
        )
        if as_json:
            emit({"students": [marks.to_json() for marks in students]})
        else:
            _show(students, out)


def _show(students: list[Marks], out: Path) -> None:
    levels = [each.level for each in students[0].levels]
    say()
    for number, level in enumerate(levels, 1):
        say(
            f"Level {number}: {needed(level)} against {level.opponent}, "
            f"worth {in_figures(level.points)}"
        )
    say()
    numbers = [str(number) for number in range(1, len(levels) + 1)]
    table(("Student", "Points", *numbers, "Forfeits"), map(_row, students), text=[0])
    say()
    for marks in students:
        if marks.override:
            say(
                f"{marks.label} has {in_figures(marks.points)} from {OVERRIDES}, "
                f"and earned {in_figures(marks.earned)}."
            )
    say(f"* is a level passed. See {out / GRADEBOOK}, and the pages in {out / STUDENTS}.")


def _row(marks: Marks) -> list[object]:
    row: list[object] = [marks.label, f"{in_figures(marks.points)}/{in_figures(marks.out_of)}"]
    for result in marks.levels:
        share = percent(result.score.share)
        row.append(f"*{share}" if result.passed else share)
    return [*row, marks.forfeits]
