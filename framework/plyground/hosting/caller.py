"""The program that has started ours, and talks to it on standard input and output."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from plyground.text import one_line

MAX_LINE_BYTES = 1 << 20
_MAX_SENT_CHARS = 4000


class Caller:
    """The other program, as a protocol's `serve` sees it."""

    def __init__(self, source: BinaryIO, target: BinaryIO) -> None:
        self._source = source
        self._target = target
        self._sending = threading.Lock()

    def lines(self) -> Iterator[str]:
        """Each line that it sends, without the outer spaces. One that is too long is cut short."""
        while line := self._source.readline(MAX_LINE_BYTES):
            rest = line
            while rest and not rest.endswith(b"\n"):
                rest = self._source.readline(MAX_LINE_BYTES)
            yield line.decode("utf-8-sig", "replace").strip()

    def send(self, *lines: str) -> None:
        """Write lines, from any thread. Whatever text is in one, it stays one line."""
        text = "".join(f"{one_line(line, _MAX_SENT_CHARS)}\n" for line in lines)
        with self._sending, suppress(OSError):  # a caller that has gone will end our input too
            self._target.write(text.encode())


@contextmanager
def standard_caller() -> Iterator[Caller]:
    """Keep standard input and output for the protocol. A player's prints go to standard error."""
    sys.stdout.flush()
    # The input is never closed, as that would wait for any thread that is still reading it.
    source = os.fdopen(os.dup(0), "rb", closefd=False)
    with os.fdopen(os.dup(1), "wb", buffering=0) as target, open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        yield Caller(source, target)
