"""`plyground scores`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from plyground.cli import flags
from plyground.cli.output import json_output, table
from plyground.core.spec import Spec
from plyground.errors import SpecError
from plyground.files.places import scores_file
from plyground.positions.origin import board_title
from plyground.registry.registry import Registry
from plyground.storage.queries import by_board, people_first, totals
from plyground.storage.saved_games import count_unfinished
from plyground.storage.store import Store
from plyground.terminal import ask, say
from plyground.text import count, one_line


def scores(
    ctx: typer.Context,
    reset: Annotated[
        bool, typer.Option("--reset", help="Delete every stored game, once you confirm.")
    ] = False,
    yes: Annotated[
        bool, typer.Option("--yes", help="Confirm --reset without being asked.")
    ] = False,
    file: flags.StoreFile = None,
    as_json: flags.Json = False,
) -> None:
    """Show wins, losses and draws by player and board.

    \b
    Examples:
      plyground scores
      plyground scores --reset
    """
    path = flags.store_path(file)
    if reset and file:
        raise SpecError(
            "--reset is for your own scores; to be rid of another store, delete its file"
        )
    with json_output(as_json) as emit:
        if reset:
            _reset(confirmed=yes)
        if as_json:
            with Store(path) as store:
                emit(totals(store))
        elif not reset:
            show_scores(path, ctx.obj)


def show_scores(path: Path, registry: Registry) -> None:
    """Print a table for each board."""
    with Store(path) as store:
        rows = people_first(totals(store)["scores"])
    if not rows:
        say("No games have been stored yet. `plyground play` starts one.")
    for board, origin, its_rows in by_board(rows):
        title = board_title(board, origin, registry)
        heading = title if Spec.name_of(board) == board else f"{title} ({board})"
        say(f"\n{one_line(heading, 2000)}")
        _show_table(its_rows)
    if any(row["assisted"] for row in rows):
        say("\nHelped: games with a hint or an undo.")
    if any(row["set_up"] for row in rows):
        say("\nSet up: games that began from a chosen position.")


def _show_table(rows: list[dict[str, Any]]) -> None:
    headers = ["Player", "Wins", "Losses", "Draws", "Helped"]
    cells = [
        [row["player"], row["wins"], row["losses"], row["draws"], row["assisted"] or ""]
        for row in rows
    ]
    if any(row["set_up"] for row in rows):
        headers.append("Set up")
        for line, row in zip(cells, rows, strict=True):
            line.append(row["set_up"] or "")
    table(headers, cells, text=[0])


def _reset(*, confirmed: bool) -> None:
    with Store(scores_file(), write=True) as store:
        games = count(totals(store)["games"] + count_unfinished(store), "stored game")
        if confirmed or ask(f"Delete {games}, for good? [y/N]: ").lower() in ("y", "yes"):
            store.reset()
            say(f"Deleted {games}.")
        else:
            say("Nothing was deleted.")
