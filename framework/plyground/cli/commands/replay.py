"""`plyground replay`."""

import sys
from typing import Annotated

import typer

from plyground.archives.reading import archive_or_none
from plyground.cli import flags
from plyground.cli.commands.games import GamesFile
from plyground.cli.output import explain, json_output
from plyground.cli.review_view import show_review
from plyground.core.board import move_name
from plyground.core.record import GameRecord
from plyground.positions.position import History, Position
from plyground.registry.registry import Registry
from plyground.search.review import SECONDS, review_game
from plyground.storage.queries import game_by_id
from plyground.storage.store import Store
from plyground.terminal import EndOfInput, ask, draw, say, who
from plyground.terminal.boards import name_sides


def replay(
    ctx: typer.Context,
    game_id: Annotated[
        int | None,
        typer.Argument(
            metavar="ID", min=1, max=2**62, help="Games count from 1. By default, the latest."
        ),
    ] = None,
    file: GamesFile = None,
    review: Annotated[
        bool, typer.Option("--review", help="Score each move, and mark the mistakes.")
    ] = False,
    seconds: Annotated[
        float, typer.Option(metavar="S", help="How long a review looks at each position.")
    ] = SECONDS,
    as_json: flags.Json = False,
) -> None:
    """Step through a stored game, or one in an archive.

    \b
    Examples:
      plyground replay
      plyground replay 12 --file class.db
      plyground replay 3 --file masters.pgn --review
    """
    archive = archive_or_none(file, ctx.obj)
    if archive:
        game_id, game = archive.game(game_id)
    else:
        with Store(flags.store_path(file)) as store:
            game_id, game = game_by_id(store, game_id)
    if as_json:
        with json_output(True) as emit:
            told = game._stored_json(game_id)
            if review:
                reviewed = review_game(game, seconds=seconds, registry=ctx.obj)
                told["review"] = [each.to_json() for each in reviewed]
            emit(told)
        return

    show_game(game_id, game, ctx.obj, review_seconds=seconds if review else None)


def show_game(
    game_id: int, game: GameRecord, registry: Registry, *, review_seconds: float | None = None
) -> None:
    """Step through a game; or, given `review_seconds`, review it."""
    moves = Position.load(game.board, game.moves, registry=registry, played=True).moves
    boards = History(game.board, moves, registry).boards
    stepping = sys.stdin.isatty() and sys.stdout.isatty()
    name_sides(game.players, boards[0])
    helped = ", with a hint or an undo" * game.assisted + ", from a set-up" * game._set_up
    say(f"Game {game_id}: {who(0)} against {who(1)}, on {game.board}{helped}.")
    if review_seconds is not None:
        say(game.result((who(0), who(1))))
        show_review(boards, review_game(game, seconds=review_seconds, registry=registry))
        return
    if stepping:
        say("Enter steps on; b goes back, e to the end, q quits.")
    ply: int | None = 0
    while ply is not None:
        if ply:
            before = boards[ply - 1]
            say(f"Move {ply}: {who(before.to_move())} plays {move_name(before, moves[ply - 1])}.")
        draw(boards[ply], before=boards[ply - 1] if ply else None)
        if ply == len(moves):
            ending = game.result((who(0), who(1)))
            explain(ending, game.fault) if game.fault else say(ending)
            return
        ply = _step(ply, len(moves)) if stepping else ply + 1


def _step(ply: int, last: int) -> int | None:
    try:
        key = ask(f"[{ply}/{last}] ").lower()[:1]
    except EndOfInput:
        return None
    return {"b": max(0, ply - 1), "e": last, "q": None}.get(key, ply + 1)
