"""Lines of text to and from a person, and what their terminal can show."""

import os
import shutil
import sys
import textwrap
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, TextIO

from plyground.errors import PlygroundError
from plyground.text import plain

if TYPE_CHECKING:
    from rich.console import Console

_UNLIMITED = 10_000


class EndOfInput(PlygroundError):
    """Standard input ended while an answer was awaited."""


def say(text: str = "", *, wrap: bool = True, error: bool = False) -> None:
    """Print text, with lines broken at spaces to fit a terminal unless `wrap` is off."""
    stream = sys.stderr if error else sys.stdout
    text = plain(text)
    if wrap:
        columns = width(stream)
        text = "\n".join(_wrapped(line, columns) for line in text.split("\n"))
    # What the stream cannot encode becomes a question mark, and is no error.
    encoding = getattr(stream, "encoding", None) or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding), file=stream, flush=True)


def ask(prompt: str) -> str:
    """A line of input without its outer spaces. It also works from piped answers."""
    is_terminal = sys.stdin is not None and sys.stdin.isatty()
    if is_terminal:
        with suppress(ImportError):  # Windows lacks it, and edits lines by itself
            import_module("readline")  # from now on, `input` has line editing and a history
    try:
        answer = input(plain(prompt))
    except (EOFError, RuntimeError):  # the second, if the process has no standard input
        say()
        raise EndOfInput(
            "the input ended while an answer was awaited; give more, or use a terminal"
        ) from None
    if not is_terminal:
        say(answer, wrap=False)  # nothing echoed it
    # Windows PowerShell puts a byte order mark before the answers that it pipes as UTF-8, and
    # Python leaves that in the first of them.
    return answer.replace("\ufeff", "").strip()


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
    from rich.console import Console  # slow to import, and most commands never need it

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
    if len(line) <= columns:
        return line
    indent = line[: len(line) - len(line.lstrip())]
    return textwrap.fill(
        line, columns, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
