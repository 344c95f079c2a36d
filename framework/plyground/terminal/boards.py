"""Showing boards, and naming their sides."""

import sys
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from dataclasses import replace
from typing import NamedTuple

from plyground.core.board import Board
from plyground.core.diagram import (
    MARKS,
    Look,
    arrivals,
    as_text,
    contents,
    lay_out,
    seen_by,
)
from plyground.core.moves import Move, Side
from plyground.drawing.painting import is_paintable, paint
from plyground.terminal.console import console, is_fancy, say, width
from plyground.text import plain


class _Showing(NamedTuple):
    """The game that is being shown."""

    names: Sequence[str] = ("", "")
    sides: Sequence[str] = "XO"
    swap_marks: bool = False
    viewer: Side | None = None


_NOTHING = _Showing()
_showing = ContextVar("showing", default=_NOTHING)


def draw(
    board: Board, *, before: Board | None = None, notes: Mapping[Move, str] | None = None
) -> None:
    """Show a board, marking what changed since `before`, and each note where its move lands."""
    diagram, showing = board.diagram(), _showing.get()
    if diagram is None or (draws_itself(board) and not (notes and diagram.targets)):
        say(f"\n{board}\n", wrap=False)
        return
    diagram = seen_by(replace(diagram, dotted=()) if notes else diagram, showing.viewer)
    earlier = before.diagram() if before else None
    look = Look(
        width=width(sys.stdout),
        box_drawing=is_fancy(sys.stdout),
        swap_marks=showing.swap_marks,
        last=arrivals(seen_by(earlier, showing.viewer), diagram) if earlier else (),
        notes={
            diagram.targets[m]: note for m, note in (notes or {}).items() if m in diagram.targets
        },
    )
    if not look.box_drawing:
        say(f"\n{as_text(diagram, look)}\n", wrap=False)
        return
    from rich.text import Text

    lines = [[], *((is_paintable(diagram) and paint(diagram, look)) or lay_out(diagram, look)), []]
    styled = (Text.assemble(*((plain(text), style) for text, style in line)) for line in lines)
    console(sys.stdout).print(Text("\n").join(styled), soft_wrap=True)


def draws_itself(board: Board) -> bool:
    """Whether the board has a drawing of its own, which comes before any diagram."""
    return type(board).__str__ is not Board.__str__


def who(side: Side) -> str:
    """A side of the game being shown: `Ada (X)` or `Ada (White)`, or just `X` or `White`."""
    showing = _showing.get()
    name, called = showing.names[side], showing.sides[side]
    return f"{name} ({called})" if name else called


def name_sides(
    names: Sequence[str] = ("", ""),
    board: Board | None = None,
    *,
    swap_marks: bool = False,
    viewer: Side | None = None,
) -> None:
    """Set what `who` calls each side, whether side 0 is drawn as O, and who sits at the bottom."""
    diagram = board.diagram() if board else None
    sides: Sequence[str] = "OX" if swap_marks else "XO"
    if diagram and diagram.sides:
        painted = is_fancy(sys.stdout) and is_paintable(diagram)
        marked = not painted and any(c.character in MARKS for c in contents(diagram).values())
        named = zip(diagram.sides, sides, strict=False)
        sides = [f"{name}, {mark}" if marked else name for name, mark in named]
    _showing.set(_Showing(names, sides, swap_marks, viewer))
