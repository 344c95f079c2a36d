"""Talking to a person: for the command line, interactive players and plugins' commands.

All text is shown as text. Colour and box drawing are used only where the terminal has them.
"""

import os
import shutil
import sys
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TextIO

from plyground.board import Board, Move, Side
from plyground.drawing import Look, arrivals, as_text, lay_out
from plyground.errors import PlygroundError
from plyground.text import plain

if TYPE_CHECKING:
    from rich.console import Console

__all__ = ["EndOfInput", "ask", "draw", "say", "who"]

_UNLIMITED = 10_000
_sides: ContextVar[tuple[Sequence[str], bool]] = ContextVar("sides", default=(("", ""), False))


class EndOfInput(PlygroundError):
    """Standard input ended while an answer was awaited."""


def say(text: str = "", *, wrap: bool = True, error: bool = False) -> None:
    """Print text, with lines broken at spaces to fit a terminal unless `wrap` is off."""
    stream = sys.stderr if error else sys.stdout
    lines, columns = plain(text).split("\n"), width(stream)
    if wrap:
        lines = [_wrapped(line, columns) if len(line) > columns else line for line in lines]
    encoding = getattr(stream, "encoding", None) or "utf-8"
    print("\n".join(lines).encode(encoding, "replace").decode(encoding), file=stream, flush=True)


def ask(prompt: str) -> str:
    """A line of input without its outer spaces. It also works from piped answers."""
    try:
        answer = input(plain(prompt)) if sys.stdin else ""
    except EOFError:
        answer = None
    if answer is None or not sys.stdin:
        say()
        raise EndOfInput(
            "the input ended while an answer was awaited; give more, or use a terminal"
        )
    if not sys.stdin.isatty():
        say(answer, wrap=False)  # nothing echoed it
    return answer.replace("\ufeff", "").strip()


def draw(
    board: Board, *, before: Board | None = None, notes: Mapping[Move, str] | None = None
) -> None:
    """Show a board, marking what changed since `before`, and each note where its move lands."""
    diagram = board.diagram()
    if diagram is None or (draws_itself(board) and not (notes and diagram.targets)):
        say(f"\n{board}\n", wrap=False)
        return
    earlier = before.diagram() if before else None
    look = Look(
        width=width(sys.stdout),
        box_drawing=is_fancy(sys.stdout),
        swap_marks=_sides.get()[1],
        last=arrivals(earlier, diagram) if earlier else (),
        notes={
            diagram.targets[m]: note for m, note in (notes or {}).items() if m in diagram.targets
        },
    )
    if not look.box_drawing:
        say(f"\n{as_text(diagram, look)}\n", wrap=False)
        return
    from rich.text import Text

    lines = [[], *lay_out(diagram, look), []]
    styled = (Text.assemble(*((plain(text), style) for text, style in line)) for line in lines)
    console(sys.stdout).print(Text("\n").join(styled), soft_wrap=True)


def draws_itself(board: Board) -> bool:
    """Whether the board has a drawing of its own, which comes before any diagram."""
    return type(board).__str__ is not Board.__str__


def who(side: Side) -> str:
    """A side's name and mark in the game being shown: `Ada (X)`, or just `X`."""
    names, swapped = _sides.get()
    mark = "XO"[side != swapped]
    return f"{names[side]} ({mark})" if names[side] else mark


@contextmanager
def sides(names: Sequence[str], *, swap_marks: bool = False) -> Iterator[None]:
    """Set what `who` calls each side, and whether side 0 is drawn as O."""
    token = _sides.set((names, swap_marks))
    try:
        yield
    finally:
        _sides.reset(token)


def is_fancy(stream: TextIO) -> bool:
    """Whether colour and box drawing will look right."""
    return (
        stream.isatty()
        and (stream.encoding or "").lower().startswith("utf")
        and not os.environ.get("NO_COLOR")
        and os.environ.get("TERM") != "dumb"
    )


def width(stream: TextIO) -> int:
    """The columns available. Lines in a pipe are never broken."""
    return shutil.get_terminal_size().columns if stream.isatty() else _UNLIMITED


def console(stream: TextIO) -> "Console":
    """A rich console that gives brackets and colons no meaning."""
    from rich.console import Console

    return Console(
        file=stream,
        width=width(stream),
        markup=False,
        emoji=False,
        highlight=False,
        force_terminal=stream.isatty(),
        color_system="auto" if is_fancy(stream) else None,
    )


def _wrapped(line: str, columns: int) -> str:
    indent = line[: len(line) - len(line.lstrip())]
    return textwrap.fill(
        line, columns, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
