"""Reading a file that may turn out to be huge, or a pipe or a device that never ends."""

import os
import select
import sys
import time
from pathlib import Path

from plyground.errors import SpecError

MAX_BYTES = 32 << 20
"""Of any input that is held in memory, unless it has a smaller limit of its own."""
MAX_PIPE_SECONDS = 10


def read_whole(path: Path, limit: int = MAX_BYTES) -> bytes:
    """All of a file, a pipe or a device. `SpecError` says that it is too large or too slow."""
    try:
        if path.is_file() or sys.platform == "win32":
            with path.open("rb") as opened:
                content = opened.read(limit + 1)
        else:
            content = _read_pipe(path, limit + 1)
    except OSError as error:
        raise SpecError(f"cannot read {path}: {error.strerror}") from error
    check_size(str(path), len(content), limit)
    return content


def check_size(name: str, size: int, limit: int = MAX_BYTES) -> None:
    """Refuse an input of more than `limit` bytes."""
    if size > limit:
        most = f"{limit >> 20} MB" if limit >> 20 else f"{limit >> 10} KB"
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
