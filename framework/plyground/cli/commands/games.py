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
from plyground.core.spec import Spec
from plyground.errors import SpecError
from plyground.files.places import scores_file
from plyground.files.textfiles import suffix_of
from plyground.files.writing import check_output
from plyground.frontend import progress
from plyground.positions.origin import board_problem
from plyground.registry.registry import Registry
from plyground.storage import queries, saved_games
from plyground.storage.store import Store
from plyground.terminal import say
from plyground.text import count, one_line, quoted, suggestion

GamesFile = Annotated[
    Path | None,
    typer.Option(
        "--file",
        metavar="FILE",
        help="Read another store, or PGN, PDN or JSON Lines (also as .gz or .zip) instead.",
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
            metavar="OUT", help="Write them in the suffix's format, like .pgn; or as JSON Lines."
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
    if unfinished and (file or export or player):
        raise SpecError("--unfinished goes with no other flag but --json")
    archive = archives.archive_or_none(file, registry)
    with json_output(as_json) as emit, ExitStack() as stack:
        found: Iterable[tuple[int, GameRecord]]
        counted = None  # the ids of the games that count, unless all do
        if archive:
            found = _archived(archive, player)
        else:
            store = stack.enter_context(Store(flags.store_path(file)))
            if unfinished:
                found = [(saved.id, saved.record) for saved in saved_games.unfinished(store)]
            else:
                _check_player(player, {row["player"] for row in queries.totals(store)["scores"]})
                found = queries.all_games(store, player)
                counted = queries.current_ids(store)

        if export:
            check_output(export, force=force, inputs=[file or scores_file()])
            with progress("Exporting"):
                total = archives.export(found, export, registry, force=force)
            note = "" if export.suffix[1:].lower() in registry.formats else " as JSON Lines"
            if archive and suffix_of(archive.path) in registry.formats:
                note += ", without comments or variations"
            say(f"Wrote {count(total, 'game')} to {export}{note}", error=True)
        elif as_json:
            for game_id, game in found:
                emit(game.to_full_json(game_id))
        else:
            is_empty = True
            for game_id, game in found:
                is_empty = False
                line = f"{game_id:>5}  {summary(game, registry)}"
                if counted is not None and game_id not in counted:
                    line += " (No longer counted.)"
                say(line, wrap=False)
            if is_empty and unfinished:
                say("There is no game to continue. `plyground play` starts one.")
            elif is_empty:
                say("No games have been stored yet. `plyground play` starts one.")


def _archived(archive: archives.Archive, player: str | None) -> Iterator[tuple[int, GameRecord]]:
    """Yield an archive's games. Only if none is the player's is it read again, for its names."""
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


def summary(game: GameRecord, registry: Registry) -> str:
    """Give a game's players, board, length and result in one line."""
    players = " against ".join(game.players)
    name = Spec.name_of(game.board)
    board = game.board_origin.added_to(name)
    length = len(game.moves)
    is_here = not board_problem(game.board, game.board_origin, registry)
    if is_here and any(entry.name == name and entry.move_number for entry in registry.boards):
        length = (length + 1) // 2  # its players count a move by each side as one
    return one_line(f"{players}, {board}, {count(length, 'move')}. {game.result()}", 2000)
