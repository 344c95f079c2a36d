"""Reading a user's file. It may turn out to be huge, or a pipe or a device that never ends."""

import os
import re
import select
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from plyground.errors import SpecError
from plyground.text import decoded

MAX_BYTES = 32 << 20
"""The limit on any input that is held in memory, unless it has a smaller one of its own."""
MAX_TOML_BYTES = 64 << 10
MAX_PIPE_SECONDS = 10

CTRL_Z = "\x1a"  # DOS programs end a text file with it


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Start the message of any `SpecError` with the place in the input that is being read."""
    try:
        yield
    except SpecError as error:
        raise SpecError(f"{place}: {error}") from None


@contextmanager
def reading(path: Path | None = None) -> Iterator[None]:
    """Turn a failure of the system into a `SpecError` that names the file."""
    try:
        yield
    except OSError as error:
        raise SpecError(f"cannot read {path or error.filename}: {error.strerror}") from error


def read_whole(path: Path, limit: int = MAX_BYTES) -> bytes:
    """All of a file, a pipe, or `-` for standard input. `SpecError` says if it is too much."""
    with reading(path):
        if str(path) == "-":
            content = sys.stdin.buffer.read(limit + 1)
        elif path.is_file() or sys.platform == "win32":
            with path.open("rb") as opened:
                content = opened.read(limit + 1)
        else:
            content = _read_pipe(path, limit + 1)
    check_size(str(path), len(content), limit)
    return content


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    """All of a text file, with a plain newline at each line's end, whichever system saved it."""
    text = decoded(read_whole(path, limit))
    return re.sub("\r\n?", "\n", text).rstrip(CTRL_Z)


def read_toml(path: Path) -> dict[str, Any]:
    """The table that a TOML file holds."""
    import tomllib  # slow to import, and most commands read no TOML

    # Text that was copied from a web page often has no-break spaces, which TOML forbids.
    text = read_text(path, MAX_TOML_BYTES).replace("\N{NO-BREAK SPACE}", " ")
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        advice = 'write each line as key = "text" or key = 1.5, with straight quotes'
        raise SpecError(f"{path}: {error}; {advice}") from None
    except ValueError:  # Python's own limit on the digits of a number
        raise SpecError(f"{path} has a number of thousands of digits; make it smaller") from None


def check_size(name: str, size: int, limit: int = MAX_BYTES) -> None:
    """Refuse an input of more than `limit` bytes."""
    if size > limit:
        most = f"{limit >> 20} MB" if limit >= 1 << 20 else f"{limit >> 10} KB"
        raise SpecError(f"{name} is over {most}, which is the limit; is it the right file?")


def _read_pipe(path: Path, most: int) -> bytes:
    content = bytearray()
    deadline = time.monotonic() + MAX_PIPE_SECONDS
    # To open a pipe in the usual way is to wait for ever, if nothing writes to it.
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        while len(content) < most:
            left = deadline - time.monotonic()
            if left <= 0 or not select.select([descriptor], [], [], left)[0]:
                raise SpecError(
                    f"{path} did not end within {MAX_PIPE_SECONDS} s, which is the limit for a pipe"
                    " or a device; save its text in a file, and give that"
                )
            piece = os.read(descriptor, 1 << 20)
            if not piece:
                break
            content += piece
    finally:
        os.close(descriptor)
    return bytes(content)
