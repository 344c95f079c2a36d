"""`plyground solve`."""

import io
import sys
import time
from collections.abc import Callable, Iterator
from typing import Annotated

import typer

from plyground.cli import flags
from plyground.cli.output import json_output
from plyground.core.analysis import Solution
from plyground.core.board import Board, move_name, side_name
from plyground.core.limit import Limit
from plyground.core.settings import check_seconds
from plyground.errors import SpecError, blaming_board
from plyground.files.textfiles import lines_in
from plyground.frontend import progress
from plyground.positions.fen import with_fen
from plyground.positions.file import PositionReader, filled_lines, lines_of
from plyground.positions.position import DEFAULT_BOARD, Position
from plyground.registry.registry import Registry
from plyground.search.solve import UNKNOWN, Prover
from plyground.terminal import draw, say
from plyground.text import count, listing, one_line

# A win in one can stand beside hopelessly hard moves. So unless the user asks to wait, the moves'
# values get this long, or this many times what the position's own value took.
_MOVES_SECONDS = 5.0
_MOVES_FACTOR = 20


@flags.with_groups()
def solve(
    ctx: typer.Context,
    *,
    board: flags.Board = DEFAULT_BOARD,
    start: flags.Start,
    file: Annotated[
        str | None,
        typer.Option(
            "--file",
            metavar="FILE",
            help="Solve the moves or the FEN on each line. It may be .gz or .zip; - is the input.",
        ),
    ] = None,
    each_move: Annotated[
        bool, typer.Option("--each-move", help="Give every move's value too.")
    ] = False,
    threads: Annotated[
        int, typer.Option(metavar="N", min=1, max=64, help="For solvers that can use them.")
    ] = 1,
    seconds: Annotated[
        float | None,
        typer.Option("--seconds", metavar="SECONDS", help="Give up on a position after this long."),
    ] = None,
    as_json: flags.Json = False,
) -> None:
    """Find the exact value of a position, for the side to move.

    \b
    Examples:
      plyground solve --from "1 2"
      plyground solve --board {board} --file games.txt
    """
    if file is not None and (start["opening"] or start["fen"] is not None):
        flag = "--from" if start["opening"] else "--fen"
        raise SpecError(f"{flag} and --file both give the position; use one")
    if seconds is not None:
        check_seconds("seconds", seconds)
    registry: Registry = ctx.obj
    limit = Limit(seconds=seconds, threads=threads)
    prover = Prover(registry, limit)
    with json_output(as_json) as emit:
        spec = with_fen(board, start["fen"], registry)
        position = Position.load(spec, start["opening"], registry=registry)
        if file is not None:
            reader = PositionReader(position.spec, registry)
            _solve_file(file, reader, prover, each_move, emit if as_json else None)
        elif as_json:
            with progress("Solving"):
                solution = prover.solve(position.board, each_move=each_move)
            emit(_to_json(position, solution, each_move))
        else:
            _solve_and_draw(position.board, prover, limit, is_patient=bool(seconds or each_move))


def _solve_and_draw(board: Board, prover: Prover, limit: Limit, *, is_patient: bool) -> None:
    """Say the value as soon as it is known, since the moves' values often take far longer."""
    with progress("Solving"), blaming_board():
        prover.prepare(board)
        began = time.perf_counter()
        deadline = limit.deadline()
        solution = prover.value(board, deadline)
        say(_sentence(board, solution))
        if not is_patient:
            taken = time.perf_counter() - began
            deadline = began + max(_MOVES_SECONDS, _MOVES_FACTOR * taken)
        values = prover.move_values(board, deadline)

    if all(value == UNKNOWN for value in values.values()):
        draw(board)
        return
    draw(board, notes={move: value.worth for move, value in values.items()})
    say("W wins, L loses, D draws, ? is unknown; the number is the plies to the end.")
    best = [move_name(board, move) for move in values if _is_best(values[move], solution)]
    if best:
        say(f"Best: {listing(best)}")


def _is_best(move: Solution, position: Solution) -> bool:
    if position == UNKNOWN or move.value != position.value:
        return False
    # A solver may prove the result alone, and then no move is known to be quicker than another.
    return position.plies is None or move.plies == position.plies


def _solve_file(
    name: str,
    reader: PositionReader,
    prover: Prover,
    each_move: bool,
    emit: Callable[[object], None] | None,
) -> None:
    """Solve each line. A bad line is reported, and the others are still solved."""
    has_failed = False
    for number, line in _lines_with_progress(name):
        try:
            position, written = reader.read(line)
        except SpecError as error:
            say(f"Error: line {number}: {error}", error=True)
            has_failed = True
            continue
        solution = prover.solve(position.board, each_move=each_move)
        if emit:
            emit(_to_json(position, solution, each_move) | {"line": number})
        else:
            moves = "".join(f" {move}:{value.worth}" for move, value in solution.moves.items())
            say(f"{one_line(written, 2000)} {_in_words(solution)}{moves}", wrap=False)
    if has_failed:
        raise typer.Exit(SpecError.exit_code)


def _lines_with_progress(name: str) -> Iterator[tuple[int, str]]:
    """The numbered lines. Standard input's come one by one, so a program can wait for answers."""
    if name == "-":
        assert isinstance(sys.stdin.buffer, io.BufferedReader)
        yield from filled_lines(lines_in(sys.stdin.buffer, "standard input"))
        return
    lines = list(lines_of(name))
    if not lines:
        raise SpecError(f"{name} has no positions; put the moves of one on each line")
    with progress("Solving", len(lines)) as advance:
        for line in lines:
            yield line
            advance(1)


def _to_json(position: Position, solution: Solution, each_move: bool) -> dict[str, object]:
    fields = solution.to_json()
    if each_move:
        fields.setdefault("moves", {})  # a finished game has none
    fields["from"] = list(position.moves)
    return fields


def _in_words(solution: Solution) -> str:
    if solution.plies is None:
        return solution.value
    return f"{solution.value} in {count(solution.plies, 'ply', 'plies')}"


def _sentence(board: Board, solution: Solution) -> str:
    mover = side_name(board, board.to_move())
    if board.outcome():
        return f"The game is over: a {solution.value} for {mover}."
    if solution == UNKNOWN:
        return f"{mover} to move: unknown, as it could not be solved in time."
    return f"{mover} to move: a {_in_words(solution)}, with best play."
