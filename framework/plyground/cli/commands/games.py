"""`plyground games`."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from plyground.archives import reading as archives
from plyground.cli import flags
from plyground.cli.output import json_output
from plyground.core.record import GameRecord
from plyground.errors import SpecError
from plyground.files.writing import check_output
from plyground.frontend import progress
from plyground.registry.registry import Registry
from plyground.storage import kept, queries
from plyground.storage.store import Store, scores_file
from plyground.terminal import say
from plyground.text import count, one_line, quoted, suggestion

GamesFile = Annotated[
    Path | None,
    typer.Option(
        "--file", metavar="FILE", help="Read a tournament's file, PGN, PDN or JSON Lines instead."
    ),
]
Force = Annotated[
    bool, typer.Option("--force", help="Replace a file even if Plyground did not write it.")
]


def games(
    ctx: typer.Context,
    file: GamesFile = None,
    player: Annotated[
        str | None, typer.Option("--player", metavar="NAME", help="Only this player's games.")
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option(
            metavar="OUT", help="Write them to a .pgn or .pdn file; to any other, as JSON Lines."
        ),
    ] = None,
    force: Force = False,
    unfinished: Annotated[
        bool, typer.Option("--unfinished", help="List the games that can be continued instead.")
    ] = False,
    as_json: flags.Json = False,
) -> None:
    """List stored games or those of an archive, or export them.

    \b
    Examples:
      plyground games
      plyground games --file class.db --player ada --export ada.jsonl
      plyground games --file masters.pgn
    """
    registry: Registry = ctx.obj
    with json_output(as_json) as emit, ExitStack() as stack:
        current: set[int] | None = None
        found: Iterable[tuple[int, GameRecord]]
        archive = archives.archive_or_none(file, registry)
        if unfinished:
            if file or export or player:
                raise SpecError("--unfinished goes with no other flag but --json")
            store = stack.enter_context(Store(scores_file()))
            found = ((each.id, each.game) for each in kept.unfinished(store))
        elif archive:
            found = _archived(archive, player)
        else:
            store = stack.enter_context(Store(flags.store_path(file)))
            _check_player(player, {row["player"] for row in queries.totals(store)["scores"]})
            found, current = queries.all_games(store, player), queries.current_ids(store)
        if export:
            check_output(export, force=force, inputs=[file or scores_file()])
            with progress("Exporting"):
                total = archives.export(found, export, registry, force=force)
            notes = ", without comments or variations" if archive else ""
            say(f"Wrote {count(total, 'game')} to {export}{notes}", error=True)
        elif as_json:
            for number, game in found:
                emit(game._stored_json(number))
        else:
            none = "There is no game to continue" if unfinished else "No games have been stored yet"
            _list(found, current, none)


def _archived(archive: archives.Archive, player: str | None) -> Iterator[tuple[int, GameRecord]]:
    is_empty = True
    for each in archive.games(player):
        is_empty = False
        yield each
    if is_empty:
        _check_player(player, archive.players())


def _check_player(player: str | None, names: Collection[str]) -> None:
    if player is not None and player not in names:
        advice = suggestion(player, names) if names else "no games have been stored yet"
        raise SpecError(f"there are no games of {quoted(player)}; {advice}")


def _list(
    found: Iterable[tuple[int, GameRecord]], current: Collection[int] | None, none: str
) -> None:
    number = 0
    for number, game in found:
        old = " (No longer counted.)" * (current is not None and number not in current)
        say(f"{number:>5}  {summary(game)}{old}", wrap=False)
    if not number:
        say(f"{none}. `plyground play` starts one.")


def summary(game: GameRecord) -> str:
    """A game in one line."""
    what = f"{game.board.partition(':')[0]}, {count(len(game.moves), 'move')}"
    return one_line(f"{' against '.join(game.players)}, {what}. {game.result()}", 2000)
