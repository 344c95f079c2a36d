"""A child's pipes: reading them as lines, and waiting on them where only sockets can be."""

import contextlib
import socket
import threading
from collections import deque
from typing import IO, cast

CHUNK_BYTES = 1 << 16


class LineBuffer:
    """Turns chunks of bytes into lines. Blank ones are dropped, and one that is too long is cut."""

    def __init__(self, max_line: int) -> None:
        self.lines: deque[bytes] = deque()
        self._max_line = max_line
        self._unended = bytearray()

    def add(self, chunk: bytes) -> None:
        """An empty chunk is the end of the stream, which also ends its last line."""
        *ended, rest = (chunk.replace(b"\r", b"\n") or b"\n").split(b"\n")
        if ended and self._unended:
            ended[0] = b"".join([self._unended, ended[0]])
            self._unended.clear()
        self.lines.extend(filter(bytes.strip, ended))
        self._unended += rest
        if len(self._unended) > self._max_line:
            self.add(b"\n")

    def pop_all(self) -> bytes:
        """Take all that it holds, even the start of a line."""
        everything = b"\n".join([*self.lines, self._unended])
        self.lines.clear()
        self._unended.clear()
        return everything


def relayed_output(pipe: IO[bytes]) -> socket.socket:
    """Return a socket on which arrives all that is read from a pipe. A thread copies it."""
    reading_end, writing_end = socket.socketpair()
    _relay(pipe, _as_file(writing_end))
    return reading_end


def relayed_input(pipe: IO[bytes]) -> IO[bytes]:
    """Return a file that never blocks. A thread copies what it takes to a pipe, in order."""
    reading_end, writing_end = socket.socketpair()
    _relay(_as_file(reading_end), pipe)
    writing_end.setblocking(False)
    return _as_file(writing_end)


def _as_file(end: socket.socket) -> IO[bytes]:
    with end:  # it stays open until the file is closed too
        return cast("IO[bytes]", end.makefile("rwb", buffering=0))


def _relay(source: IO[bytes], sink: IO[bytes]) -> None:
    def copy() -> None:
        with contextlib.suppress(OSError, ValueError), source, sink:
            while chunk := source.read(CHUNK_BYTES):
                while chunk:
                    chunk = chunk[sink.write(chunk) :]

    threading.Thread(target=copy, daemon=True).start()
