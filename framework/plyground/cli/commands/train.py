"""`plyground train`."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from plyground.cli import flags
from plyground.cli.commands.tournament import Cluster
from plyground.cli.output import json_output
from plyground.cli.progress import live_line
from plyground.isolation.processors import cores
from plyground.positions.position import DEFAULT_BOARD
from plyground.terminal import say
from plyground.text import count

if TYPE_CHECKING:
    from plyground.learning.matches import Tally
    from plyground.learning.training import Status, Training

_WORKERS_FOR_A_THREAD = 3  # about how many one of the learner's threads can keep up with


def train(
    ctx: typer.Context,
    *,
    board: flags.Board = DEFAULT_BOARD,
    minutes: Annotated[
        float, typer.Option(metavar="N", help="The whole run's time; fractions work.")
    ] = 10,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The model; by default in the data folder, for `computer` to use."
        ),
    ] = None,
    workers: flags.Workers = None,
    cluster: Cluster = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Decides the first weights and games.")
    ] = None,
    chart: Annotated[
        Path | None, typer.Option(metavar="FILE.svg", help="Draw the score over time.")
    ] = None,
    force: Annotated[
        bool,
        typer.Option("--force", help="Replace a file that is in the way. A sound model goes on."),
    ] = False,
    as_json: flags.Json = False,
) -> None:
    """Learn a game by self-play. The same command goes on training.

    \b
    Examples:
      plyground train --board mygame --plugin mygame.py
      plyground train --board {board} --minutes 2 --out m.npz --chart curve.svg
    """
    from plyground.learning import run  # with numpy, which `plyground --help` is spared

    if not cluster:  # JAX would have a thread for each core, to compete with the workers
        threads = max(1, (workers or cores()) // _WORKERS_FOR_A_THREAD)
        os.environ.setdefault("PJRT_NPROC", str(threads))
    with json_output(as_json) as emit:
        with _showing_progress(board) as show:
            training = run.train(
                board,
                minutes=minutes,
                out=out,
                workers=workers,
                cluster=cluster,
                seed=seed,
                chart=chart,
                force=force,
                on_progress=show,
                registry=ctx.obj,
            )
        _show_result(training)
        if as_json:
            emit(training.to_json())


@contextmanager
def _showing_progress(board: str) -> Iterator[Callable[["Status"], None]]:
    """Keep a line up to date, and print each new score above it."""
    scores_shown: int | None = None

    with live_line() as update:

        def show(status: "Status") -> None:
            nonlocal scores_shown
            totals = status.totals
            if scores_shown is None:
                scores_shown = len(totals.progress)
                say(f"Learning {board}.", error=True)
                if totals.positions:
                    say(f"Going on after {_clock(totals.seconds)} of training.", error=True)
            for each in totals.progress[scores_shown:]:
                score = f"{each.score:.0%} in {count(status.games_scored, 'game')}"
                age = _clock(each.seconds)
                say(f"Trained {age}: {score} against the {each.opponent}.", error=True)
            scores_shown = len(totals.progress)
            update(lambda: _status_line(status))

        yield show


def _status_line(status: "Status") -> str:
    played = f"{count(status.totals.games, 'game')}, {count(status.totals.positions, 'position')}"
    return f"{_clock(status.seconds)} of {_clock(status.length)}, {status.stage}: {played}"


def _show_result(training: "Training") -> None:
    totals = training.totals
    played = f"{count(totals.games, 'game')} and {count(totals.positions, 'position')}"
    say(f"\nTrained on {training.board} for {_clock(totals.seconds)}: {played}.")
    say(f"The model is in {training.file}", wrap=False)
    if training.against_approved:
        say(f"Against the weights approved before, it {_results(training.against_approved)}.")
    terms = f"at {training.move_seconds:g} s a move and from random openings"
    say(f"Against the untrained computer, {terms}, it {_results(training.last_match)}.\n")
    for line in training.verdict.splitlines():
        say(line, wrap=not line.startswith(" "))


def _results(match: "Tally") -> str:
    results = f"won {match.count(1)}, drew {match.count(0.5)} and lost {match.count(0)}"
    if match.count(None):
        results += f", with {match.count(None)} unfinished"
    return results


def _clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes}:{seconds:02}"
