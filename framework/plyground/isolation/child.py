"""The child's end of a `Worker`: it reads a request, calls the handler and writes the reply.

Each message is a line of JSON. A request is `[method, argument, ...]`, and its reply is one of:

    ["ok", result]
    ["error", class name, message]               the handler raised a PlygroundError
    ["unavailable", message, retry_after]        it raised Unavailable
    ["forfeit", code, message, traceback, info]  it raised a Forfeit
    ["raised", message, traceback, is_spent]     it raised anything else

A child is spent, and must be replaced, once it has run out of memory. At any time it may also send
`["note", text]`. At the request `[]`, it runs its `atexit` handlers and exits.
"""

import atexit
import faulthandler
import json
import os
import pkgutil
import sys
import threading
from functools import partial
from typing import Any, BinaryIO

from plyground.clocks.interrupts import Interrupter
from plyground.core.replies import json_ready
from plyground.core.turn import Forfeit, as_forfeit
from plyground.errors import PlygroundError, Unavailable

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


def _renew_lock() -> None:
    """A fork has none of the other threads, so a lock that one of them held would stay held."""
    global _writing
    _writing = threading.RLock()


class _Server:
    """Answers requests. The first is always `begin`, which builds the handler of the others."""

    def __init__(self) -> None:
        self._is_busy = False
        self._handler: Any = self
        interrupter = Interrupter("SIGUSR1")
        interrupter.is_wanted = self._give_up
        interrupter.listen()

    def begin(self, handler: str, arguments: list[object]) -> None:
        self._handler = pkgutil.resolve_name(handler)(*arguments)

    def answer(self, method: str, *arguments: object) -> list[object]:
        try:
            try:
                self._is_busy = True
                return ["ok", getattr(self._handler, method)(*arguments)]
            finally:
                self._is_busy = False
        except Unavailable as error:
            return ["unavailable", str(error), error.retry_after]
        except PlygroundError as error:
            return ["error", type(error).__name__, str(error)]
        except BaseException as error:  # noqa: BLE001
            failure = as_forfeit(error)
            is_spent = isinstance(error, MemoryError) or isinstance(error.__context__, MemoryError)
            if isinstance(error, Forfeit) and not is_spent:
                details = str(failure.message), str(failure.traceback), json_ready(failure.info)
                return ["forfeit", failure.code, *details]
            return ["raised", str(failure.message), str(failure.traceback), is_spent]

    def _give_up(self) -> bool:
        """Return whether there is a call to interrupt. Each is interrupted only once."""
        was_busy = self._is_busy
        self._is_busy = False
        return was_busy


def serve() -> None:
    """Answer requests until the parent goes."""
    global _notes
    # The protocol moves to private descriptors. Whatever is printed, even from C, then goes to the
    # output pipe, and input() meets the end of a file.
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    _notes = os.fdopen(os.dup(1), "wb")
    null_device = os.open(os.devnull, os.O_RDWR)
    os.dup2(null_device, 0)
    os.dup2(2, 1)
    faulthandler.enable()
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=_renew_lock)
        # A fork of the child may send notes, but it must not answer requests too.
        for stream in (requests, replies):
            os.register_at_fork(after_in_child=partial(os.dup2, null_device, stream.fileno()))
    server = _Server()
    decode = json.JSONDecoder().decode
    for line in requests:
        request = decode(line.decode())
        if not request:
            break
        _write(replies, server.answer(*request))
    _exit()


def _exit() -> None:
    """End as a script does, but wait for no thread or process: a bot may never end its own."""
    if multiprocessing := sys.modules.get("multiprocessing"):
        for child in multiprocessing.active_children():  # its `atexit` handler would wait for them
            child.kill()
    atexit._run_exitfuncs()  # noqa: SLF001 - there is no public way
    os._exit(0)
