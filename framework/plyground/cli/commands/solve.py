"""`plyground solve`."""

import io
import sys
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import Annotated

import typer

from plyground.cli import flags
from plyground.cli.output import json_output
from plyground.core.analysis import Solution
from plyground.core.board import move_name, side_name
from plyground.core.limit import Limit
from plyground.core.settings import check_seconds
from plyground.errors import SpecError
from plyground.frontend import progress
from plyground.positions.fen import with_fen
from plyground.positions.file import arriving_lines, lines_of
from plyground.positions.position import DEFAULT_BOARD, Position
from plyground.positions.position_lines import LineReader
from plyground.registry.registry import Registry
from plyground.search.solve import Prover
from plyground.terminal import draw, say
from plyground.text import count, listing, one_line


def solve(
    ctx: typer.Context,
    board: flags.Board = DEFAULT_BOARD,
    start: flags.From = "",
    fen: flags.Fen = None,
    file: Annotated[
        str | None,
        typer.Option(
            "--file",
            metavar="FILE",
            help="Solve the moves or the FEN on each line; - is standard input.",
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
        typer.Option(
            "--seconds",
            metavar="SECONDS",
            help="Give up on a position after this long.",
        ),
    ] = None,
    as_json: flags.Json = False,
) -> None:
    """Find the exact value of a position, for the side to move.

    \b
    Examples:
      plyground solve --from "1 2"
      plyground solve --board {board} --file games.txt
    """
    if file is not None and (start or fen is not None):
        flag = "--from" if start else "--fen"
        raise SpecError(f"{flag} and --file both give the position; use one")
    if seconds is not None:
        check_seconds("seconds", seconds)
    registry: Registry = ctx.obj
    with json_output(as_json) as emit:
        position = Position.load(with_fen(board, fen, registry), start, registry=registry)
        prover = Prover(registry, Limit(seconds=seconds, threads=threads))
        if file is not None:
            _solve_file(file, position.spec, registry, prover, each_move, emit if as_json else None)
            return
        with progress("Solving"):
            if as_json:
                solution = prover.solve(position.board, each_move=each_move)
                emit(_to_json(position, solution, each_move))
                return
            stages = prover.value_then_moves(position.board, patient=bool(seconds or each_move))
            say(_sentence(position, next(stages)))
            solution = next(stages)
        _show_moves(position, solution)


def _solve_file(
    name: str,
    board: str,
    registry: Registry,
    prover: Prover,
    each_move: bool,
    emit: Callable[[object], None] | None,
) -> None:
    lines: Iterable[tuple[int, str]]
    if name == "-":
        assert isinstance(sys.stdin.buffer, io.BufferedReader)
        lines = arriving_lines(sys.stdin.buffer, "standard input")
    else:
        lines = list(lines_of(name))
    if lines == []:
        raise SpecError(f"{name} has no positions; put the moves of one on each line")
    reader, failed = LineReader(board, registry), False
    with (
        progress("Solving", len(lines))
        if isinstance(lines, list)
        else nullcontext(lambda _: None) as advance
    ):
        for number, line in lines:
            try:
                position, field, doubt = reader.read(line)
            except SpecError as error:
                say(f"Error: line {number}: {error}", error=True)
                failed = True
            else:
                if doubt:
                    say(f"Warning: line {number}: {doubt}", error=True)
                solution = prover.solve(position.board, each_move=each_move)
                if emit:
                    emit(_to_json(position, solution, each_move) | {"line": number})
                else:
                    moves = "".join(f" {m}:{_short(s)}" for m, s in solution.moves.items())
                    say(f"{one_line(field, 2000)} {_words(solution)}{moves}", wrap=False)
            advance(1)
    if failed:
        raise typer.Exit(SpecError.exit_code)


def _to_json(position: Position, solution: Solution, each_move: bool) -> dict[str, object]:
    no_moves: dict[str, object] = {"moves": {}} if each_move and not solution.moves else {}
    return solution.to_json() | no_moves | {"from": list(position.moves)}


def _words(solution: Solution) -> str:
    plies = solution.plies
    return (
        solution.value if plies is None else f"{solution.value} in {count(plies, 'ply', 'plies')}"
    )


def _short(solution: Solution) -> str:
    letter = {"win": "W", "loss": "L", "draw": "D", "unknown": "?"}[solution.value]
    return f"{letter}{solution.plies or ''}"


def _sentence(position: Position, solution: Solution) -> str:
    mover = side_name(position.board, position.board.to_move())
    if position.board.outcome():
        return f"The game is over: a {solution.value} for {mover}."
    if solution.value == "unknown":
        return f"{mover} to move: unknown, as it could not be solved in time."
    return f"{mover} to move: a {_words(solution)}, with best play."


def _show_moves(position: Position, solution: Solution) -> None:
    moves = solution.moves
    notes = {move: _short(each) for move, each in moves.items()}
    if set(notes.values()) <= {"?"}:
        draw(position.board)
        return
    diagram = position.board.diagram()
    # Two pieces may land on one square, and then the board has no room for both values.
    laid_out = diagram and len({diagram.targets.get(m) for m in notes} - {None}) == len(notes)
    draw(position.board, notes=notes if laid_out else None)
    if not laid_out:
        say("  ".join(f"{move_name(position.board, move)}:{note}" for move, note in notes.items()))
    say("W wins, L loses, D draws, ? is unknown; the number is the plies to the end.")
    keeping = [move for move in notes if moves[move].value == solution.value != "unknown"]
    # A solver may prove the result alone, and then no move is known to be quicker than another.
    if best := [move for move in keeping if solution.plies in (None, moves[move].plies)]:
        say(f"Best: {listing([move_name(position.board, move) for move in best])}")
