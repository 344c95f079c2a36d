"""The child's end of a `Worker`: read a request, call the handler, write the reply.

Both are a line of JSON. A request is `[method, argument, ...]`. A reply is `["ok", result]`,
`["error", class name, message]` or `["forfeit", code, message, traceback, spent]`. A child is
spent, and must be replaced, once it has run out of memory. At any time it may also send
`["note", text]`.
"""

import faulthandler
import json
import os
import pkgutil
import signal
import sys
import threading
from functools import partial
from typing import Any, BinaryIO

from plyground.core.turn import as_forfeit
from plyground.errors import PlygroundError


class Interrupted(BaseException):
    """The parent stopped waiting. This is where the child was."""


_notes: BinaryIO | None = None
_writing = threading.RLock()
_encode = json.JSONEncoder().encode  # bound now, in case the code that we run rebinds it


def note(text: str) -> None:
    """Tell the parent something at once, so that it hears even if this process then dies."""
    if _notes:
        _write(_notes, ["note", text])


def _write(stream: BinaryIO, message: list[object]) -> None:
    with _writing:
        stream.write(_encode(message).encode() + b"\n")
        stream.flush()


def _after_a_fork() -> None:
    """The thread that held the lock has not come along."""
    global _writing
    _writing = threading.RLock()


class _Child:
    def __init__(self) -> None:
        self.busy = False
        self.handler: Any = self

    def begin(self, handler: str, arguments: list[object]) -> None:
        self.handler = pkgutil.resolve_name(handler)(*arguments)

    def interrupt(self, *_: object) -> None:
        if self.busy:
            self.busy = False
            raise Interrupted

    def answer(self, method: str, *arguments: object) -> list[object]:
        try:
            try:
                self.busy = True
                return ["ok", getattr(self.handler, method)(*arguments)]
            finally:
                self.busy = False
        except PlygroundError as error:
            return ["error", type(error).__name__, str(error)]
        except BaseException as error:  # noqa: BLE001
            forfeit = as_forfeit(error)
            spent = isinstance(error, MemoryError) or isinstance(error.__context__, MemoryError)
            return ["forfeit", forfeit.code, str(forfeit.message), str(forfeit.traceback), spent]


def serve() -> None:
    """Answer requests until the parent goes."""
    global _notes
    # The protocol moves to private descriptors. Whatever is printed, even from C, then goes to the
    # output pipe, and input() meets the end of a file.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    _notes = os.fdopen(os.dup(1), "wb")  # which a fork of the child keeps
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(2, 1)
    faulthandler.enable()
    child = _Child()
    if sys.platform != "win32":
        signal.signal(signal.SIGUSR1, child.interrupt)
        os.register_at_fork(after_in_child=_after_a_fork)
        for stream in (requests, replies):  # a fork of the child must not answer too
            os.register_at_fork(after_in_child=partial(os.dup2, nothing, stream.fileno()))
    decode = json.JSONDecoder().decode
    for line in requests:
        _write(replies, child.answer(*decode(line.decode())))
    os._exit(0)
