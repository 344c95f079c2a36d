"""`plyground replay`."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated
from urllib.parse import unquote

import typer

from plyground.archives.reading import archive_or_none, review_writer
from plyground.cli import flags
from plyground.cli.commands.games import Force, GamesFile
from plyground.cli.game_view import show_ending
from plyground.cli.output import json_output
from plyground.core.board import Board, move_name, move_names
from plyground.core.limit import Limit
from plyground.core.moves import Move, other
from plyground.core.record import GameRecord
from plyground.files.places import scores_file
from plyground.files.writing import check_output, written
from plyground.positions.numbering import move_number
from plyground.positions.position import History, Position
from plyground.registry.registry import Registry
from plyground.reviews.judges import judge_for
from plyground.reviews.review import SECONDS, Review
from plyground.reviews.reviewed import ReviewedMove
from plyground.reviews.turning_point import turning_point
from plyground.storage.queries import game_by_id
from plyground.storage.store import Store
from plyground.terminal import EndOfInput, ask, draw, say, who
from plyground.terminal.boards import name_sides
from plyground.text import count

_HALF_BAR = 6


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
        float, typer.Option(metavar="S", help="About how long a review looks at each position.")
    ] = SECONDS,
    engine: Annotated[
        str | None,
        typer.Option(metavar="SPEC", help="Let this player judge, such as uci:run=stockfish."),
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the review as annotated PGN or PDN."),
    ] = None,
    force: Force = False,
    as_json: flags.Json = False,
) -> None:
    """Step through a stored game, or one in an archive.

    \b
    Examples:
      plyground replay
      plyground replay 12 --file class.db
      plyground replay 3 --file masters.pgn --review
      plyground replay --review --engine uci:run=stockfish --export notes.pgn
    """
    registry: Registry = ctx.obj
    archive = archive_or_none(file, registry)
    if archive:
        game_id, game = archive.game(game_id)
    else:
        with Store(flags.store_path(file)) as store:
            game_id, game = game_by_id(store, game_id)

    if review or engine or export:
        if export:
            check_output(export, force=force, inputs=[file or scores_file()])
        annotate = review_writer(game, export, registry) if export else None
        moves = _review(game_id, game, registry, seconds, engine, as_json=as_json)
        if export and annotate:
            with written(export, force=force) as out:
                out.write(annotate(moves).encode(errors="replace"))
            say(f"Wrote the review to {export}", error=True)
    elif as_json:
        with json_output(True) as emit:
            emit(game.to_full_json(game_id))
    else:
        step_through(game_id, game, registry)


def _review(
    game_id: int,
    game: GameRecord,
    registry: Registry,
    seconds: float,
    engine: str | None,
    *,
    as_json: bool,
) -> list[ReviewedMove]:
    end = Position.at_end_of(game, registry=registry)
    with json_output(as_json) as emit, judge_for(end.spec, engine, registry) as judge:
        review = Review(end.spec, end.moves, registry, Limit(seconds=seconds), judge=judge)
        if as_json:
            reviewed = [each.to_json() for each in review.all_moves()]
            emit(game.to_full_json(game_id) | {"review": reviewed})
        else:
            show_review(game_id, game, registry, review)
        return list(review.backwards())[::-1]


def step_through(game_id: int, game: GameRecord, registry: Registry) -> None:
    """Draw each position in turn. At a terminal, wait for a key between them."""
    boards = _introduce(game_id, game, registry)
    is_stepping = sys.stdin.isatty() and sys.stdout.isatty()
    if is_stepping:
        say("Enter steps on; b goes back, e to the end, q quits.")
    last = len(game.moves)
    ply = 0
    while True:
        if ply == 0:
            draw(boards[0])
        else:
            before = boards[ply - 1]
            number = move_number(game.board, before, ply - 1, registry)
            name = move_name(before, game.moves[ply - 1])
            say(f"{number} {who(before.to_move())} plays {name}.")
            draw(boards[ply], before=before)
        if ply == last:
            break
        key = _ask_key(f"[{ply}/{last}] ") if is_stepping else ""
        if key == "q":
            return
        if key == "b":
            ply = max(0, ply - 1)
        elif key == "e":
            ply = last
        else:
            ply += 1

    show_ending(game)


def show_review(
    game_id: int, game: GameRecord, registry: Registry, review: Review | None = None
) -> None:
    """Show a line for each move, each side's count of errors, and the turning point."""
    _introduce(game_id, game, registry)
    say(game.result((who(0), who(1))))
    review = review or Review(game.board, game.moves, registry)
    moves = review.all_moves()
    if not moves:
        say("There are no moves to review.")
        return
    _show_moves(moves, review.boards)
    say()
    for side in (0, 1):
        say(f"{who(side)}: {_counted_errors([each for each in moves if each.side == side])}.")

    if game.winner is not None and not game.forfeit:
        loser = other(game.winner)
        point = turning_point(review, loser)
        say(f"\n{point.sentence(review, who(loser))}")
        if point.ply is not None:
            _draw_moment(review.boards[point.ply], point.better)
        return
    worst = max(moves, key=lambda each: each.cost)
    if worst.verdict and worst.better:
        say(f"\nThe costliest move was {worst.number} {worst.name}. {worst.comment}")
        _draw_moment(review.boards[worst.ply], [worst.better])


def _draw_moment(board: Board, better: Sequence[Move]) -> None:
    say("This was the board then. Any * shows where a better move goes.")
    draw(board, notes=dict.fromkeys(better, "*"))


def _introduce(game_id: int, game: GameRecord, registry: Registry) -> list[Board]:
    """Say which game this is, and give its boards."""
    Position.at_end_of(game, registry=registry)  # refuses another board, and illegal moves
    boards = History(game.board, game.moves, registry).boards
    name_sides(game.players, boards[0])
    board = unquote(game.board_origin.added_to(game.board))
    heading = f"Game {game_id}: {who(0)} against {who(1)}, on {board}"
    if game.assisted:
        heading += ", with a hint or an undo"
    if game.set_up:
        heading += ", from a set-up"
    say(f"{heading}.")
    return boards


def _ask_key(prompt: str) -> str:
    try:
        return ask(prompt).lower()[:1]
    except EndOfInput:
        return "q"


def _show_moves(moves: Sequence[ReviewedMove], boards: Sequence[Board]) -> None:
    say(f"\nScores are for {who(0)}: +1 is a win, and -1 a loss. W, D and L are proven.\n")
    number_width = max(len(each.number) for each in moves)
    name_width = max(len(each.name + each.mark) for each in moves)
    for each in moves:
        score = each.score if each.side == 0 else -each.score
        line = f"  {each.number:>{number_width}} {each.name + each.mark:<{name_width}}"
        line += f"  {_score_in_brief(each, score):>5}  {_bar(score)}  {each.comment}"
        say(f"{line} {each.lost_chances}".rstrip(), wrap=False)
        if each.verdict:
            indent = " " * (number_width + 3)
            _show_line(f"{indent}Then:  ", boards[each.ply + 1], each.line[1:])
            if len(each.better_line) > 1:
                _show_line(f"{indent}Better:", boards[each.ply], each.better_line)


def _show_line(heading: str, board: Board, line: Sequence[Move]) -> None:
    if line:
        say(f"{heading} {' '.join(move_names(board, line))}", wrap=False)


def _score_in_brief(move: ReviewedMove, score: float) -> str:
    if move.value == "unknown":
        return f"{score:+z.2f}"
    if move.value == "draw":
        return "D"
    return "W" if score > 0 else "L"


def _bar(score: float) -> str:
    """A bar that grows to the right of a middle line for side 0, and to the left for side 1."""
    bar = "#" * round(abs(score) * _HALF_BAR)
    if score < 0:
        return f"{bar:>{_HALF_BAR}}|{'':{_HALF_BAR}}"
    return f"{'':{_HALF_BAR}}|{bar:<{_HALF_BAR}}"


def _counted_errors(moves: Sequence[ReviewedMove]) -> str:
    verdicts = Counter(each.verdict for each in moves)
    counts = [
        count(verdicts["blunder"], "blunder"),
        count(verdicts["mistake"], "mistake"),
        count(verdicts["inaccuracy"], "inaccuracy", "inaccuracies"),
    ]
    if unjudged := sum(not each.judged for each in moves):
        counts.append(f"and {count(unjudged, 'move')} that cannot be judged")
    return ", ".join(counts)
