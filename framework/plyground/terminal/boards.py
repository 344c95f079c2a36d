"""Showing boards, and naming their sides."""

import sys
from collections.abc import Collection, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import replace
from typing import NamedTuple

from plyground.core.board import Board, move_name
from plyground.core.diagram import MARKS, Cell
from plyground.core.moves import Move, Side
from plyground.drawing.colour import is_paintable, paint
from plyground.drawing.grid import Grid, grid_of
from plyground.drawing.sheet import Line
from plyground.drawing.text import Look, as_text, draws_itself, lay_out
from plyground.terminal.console import console, is_fancy, say, width
from plyground.text import listing, plain


class _Viewpoint(NamedTuple):
    """How the game in hand is shown. A player's plugin draws it with no need to be told."""

    player_names: Sequence[str] = ("", "")
    side_names: Sequence[str] = "XO"
    swap_marks: bool = False
    viewer: Side | None = None
    """The side that sits at the bottom, on a board that has a bottom."""


_NO_GAME = _Viewpoint()
_viewpoint = ContextVar("viewpoint", default=_NO_GAME)


def name_sides(
    names: Sequence[str] = ("", ""),
    board: Board | None = None,
    *,
    swap_marks: bool = False,
    viewer: Side | None = None,
) -> None:
    """Set what `who` calls each side, whether side 0 is drawn as O, and who sits at the bottom."""
    grid = grid_of(board) if board else None
    marks = "OX" if swap_marks else "XO"
    side_names: Sequence[str] = marks
    if grid and grid.diagram.sides:
        side_names = grid.diagram.sides
        if _is_drawn_with_marks(grid):
            side_names = [f"{side_names[side]}, {marks[side]}" for side in (0, 1)]
    _viewpoint.set(_Viewpoint(names, side_names, swap_marks, viewer))


def who(side: Side) -> str:
    """A side of the game being shown: `Ada (X)` or `Ada (White)`, or just `X` or `White`."""
    viewpoint = _viewpoint.get()
    player = viewpoint.player_names[side]
    side_name = viewpoint.side_names[side]
    if player and player != side_name:
        return f"{player} ({side_name})"
    return side_name


def draw(
    board: Board, *, before: Board | None = None, notes: Mapping[Move, str] | None = None
) -> None:
    """Show a board, marking what changed since `before`, and each note where its move lands.

    A note that cannot have a cell of its own is listed under the board. A `*` is a better move.
    """
    grid = grid_of(board)
    notes = notes or {}
    cells = _cells_for(notes, grid) if grid else {}
    if grid and (cells or not draws_itself(board)):
        _draw_grid(board, grid, before, {cell: notes[move] for move, cell in cells.items()})
    else:
        say(f"\n{board}\n", wrap=False)
    listed = [move for move in notes if move not in cells]
    if {notes[move] for move in listed} == {"*"}:
        say(f"Better: {listing([move_name(board, move) for move in listed], 8)}")
    elif listed:
        say("  ".join(f"{move_name(board, move)}:{notes[move]}" for move in listed))


def _cells_for(moves: Collection[Move], grid: Grid) -> dict[Move, Cell]:
    """Where those moves land that land anywhere. If two share a cell, none is given one."""
    cells = {move: cell for move in moves if (cell := grid.target(move)) is not None}
    return cells if len(set(cells.values())) == len(cells) else {}


def _draw_grid(board: Board, grid: Grid, before: Board | None, notes: Mapping[Cell, str]) -> None:
    viewpoint = _viewpoint.get()
    diagram = replace(grid.diagram, dotted=()) if notes else grid.diagram
    turned = viewpoint.viewer is not None and diagram.bottom not in (None, viewpoint.viewer)
    grid = Grid(diagram, turned=turned)
    earlier = grid_of(before) if before else None
    look = Look(
        width=width(sys.stdout),
        box_drawing=is_fancy(sys.stdout),
        swap_marks=viewpoint.swap_marks,
        last=grid.changed_since(earlier) if earlier else (),
        notes=notes,
        moves=board.legal_moves(),
    )
    if not is_fancy(sys.stdout):
        say(f"\n{as_text(grid, look)}\n", wrap=False)
        return
    painted = paint(grid, look) if is_paintable(diagram) else None
    _print_styled([[], *(painted or lay_out(grid, look)), []])


def _print_styled(lines: list[Line]) -> None:
    from rich.text import Text  # slow to import, and not needed for a pipe

    styled = Text()
    for line in lines:
        for text, style in line:
            styled.append(plain(text), style)
        styled.append("\n")
    console(sys.stdout).print(styled, soft_wrap=True, end="")


def _is_drawn_with_marks(grid: Grid) -> bool:
    """Whether the terminal shows its pieces as X and O, so that a side's name is not enough."""
    if is_fancy(sys.stdout) and is_paintable(grid.diagram):
        return False
    # The pieces that will come to an empty board are taken to be plain ones.
    return not grid.pieces or any(piece.character in MARKS for piece in grid.pieces.values())
