"""Showing boards, and naming their sides."""

import sys
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from dataclasses import replace
from typing import NamedTuple

from plyground.core.board import Board, move_name
from plyground.core.diagram import MARKS, Diagram
from plyground.core.moves import Move, Side
from plyground.drawing.colour import is_paintable, paint
from plyground.drawing.grid import Grid
from plyground.drawing.text import Line, Look, as_text, lay_out
from plyground.terminal.console import console, is_fancy, say, width
from plyground.text import plain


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
    diagram = board.diagram() if board else None
    marks = "OX" if swap_marks else "XO"
    side_names: Sequence[str] = marks
    if diagram and diagram.sides:
        side_names = diagram.sides
        if _is_drawn_with_marks(diagram):
            side_names = [f"{diagram.sides[side]}, {marks[side]}" for side in (0, 1)]
    _viewpoint.set(_Viewpoint(names, side_names, swap_marks, viewer))


def who(side: Side) -> str:
    """A side of the game being shown: `Ada (X)` or `Ada (White)`, or just `X` or `White`."""
    viewpoint = _viewpoint.get()
    if player := viewpoint.player_names[side]:
        return f"{player} ({viewpoint.side_names[side]})"
    return viewpoint.side_names[side]


def draws_itself(board: Board) -> bool:
    """Whether the board has a drawing of its own, which comes before any diagram."""
    return type(board).__str__ is not Board.__str__


def draw(
    board: Board, *, before: Board | None = None, notes: Mapping[Move, str] | None = None
) -> None:
    """Show a board, marking what changed since `before`, and each note where its move lands.

    If the notes cannot each have a cell, they are listed under the board.
    """
    diagram = board.diagram()
    notes = notes or {}
    cells = {diagram.targets.get(move) for move in notes} if diagram else set()
    notes_fit = None not in cells and len(cells) == len(notes)
    if diagram and notes and notes_fit:
        _draw_diagram(replace(diagram, dotted=()), before, notes)
        return
    if diagram and not draws_itself(board):
        _draw_diagram(diagram, before, {})
    else:
        say(f"\n{board}\n", wrap=False)
    if notes:
        say("  ".join(f"{move_name(board, move)}:{note}" for move, note in notes.items()))


def _draw_diagram(diagram: Diagram, before: Board | None, notes: Mapping[Move, str]) -> None:
    viewpoint = _viewpoint.get()
    turned = viewpoint.viewer is not None and diagram.bottom not in (None, viewpoint.viewer)
    grid = Grid(diagram, turned=turned)
    earlier = before.diagram() if before else None
    look = Look(
        width=width(sys.stdout),
        box_drawing=is_fancy(sys.stdout),
        swap_marks=viewpoint.swap_marks,
        last=grid.changed_since(Grid(earlier, turned=turned)) if earlier else (),
        notes={grid.drawn_at(diagram.targets[move]): note for move, note in notes.items()},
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


def _is_drawn_with_marks(diagram: Diagram) -> bool:
    """Whether the terminal shows its pieces as X and O, so that a side's name is not enough."""
    if is_fancy(sys.stdout) and is_paintable(diagram):
        return False
    return any(mark in row for row in diagram.rows for mark in MARKS)
