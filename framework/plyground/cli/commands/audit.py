"""`plyground audit`."""

from typing import Annotated

import typer

from plyground.checks.audit.audit import MAX_SAMPLES, SAMPLES, SECONDS, audit_player
from plyground.checks.audit.result import AuditResult, headline_of, method_of
from plyground.cli import flags
from plyground.cli.output import explain, json_output
from plyground.core.settings import Limits
from plyground.terminal import draw, say


@flags.with_groups(without=["adjudicate"])
def audit(
    ctx: typer.Context,
    player: Annotated[
        str,
        typer.Argument(metavar="PLAYER", help="A player, a bot file, a program or NAME@HOST:PORT."),
    ],
    board: flags.DefaultBoard = None,
    seed: flags.Seed = 0,
    seconds: Annotated[
        float, typer.Option("--seconds", metavar="SECONDS", help="Stop asking after this long.")
    ] = SECONDS,
    samples: Annotated[
        int,
        typer.Option(
            metavar="N", min=1, max=MAX_SAMPLES, help="Positions to try on a large board."
        ),
    ] = SAMPLES,
    *,
    start: flags.Start,
    limits: Limits,
    insecure: flags.Insecure = False,
    as_json: flags.Json = False,
) -> None:
    """Find how a player can be beaten, or prove it cannot.

    Exits with 1 if it can be beaten, or if nothing could be shown.

    \b
    Examples:
      plyground audit mybot.py
      plyground audit sensible --board {board}
    """
    with json_output(as_json) as emit:
        result = audit_player(
            player,
            board=board,
            seed=seed or 0,
            seconds=seconds,
            samples=samples,
            registry=ctx.obj,
            **start,
            **limits,
        )
        if as_json:
            emit(result.to_json())
        else:
            _show(result)
    if not result.passed:
        raise typer.Exit(1)


def _show(result: AuditResult) -> None:
    say(headline_of(result))
    loss = result.loss
    if loss and loss.fault:
        explain(loss.headline(), loss.fault)
    elif loss:
        say(f"\n{loss.headline()}")
        draw(loss.boards[-1], before=loss.boards[-2] if loss.moves else None)
        say(loss.mistake())
        draw(loss.boards[loss.wrong_ply], notes=dict.fromkeys(loss.would_have_held, "*"))
    say("\n" + "\n".join(method_of(result)))
