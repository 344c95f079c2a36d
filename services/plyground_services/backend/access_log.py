"""The log: a line of JSON for each call, on standard error."""

import contextlib
import json
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from functools import lru_cache

from plyground_services.backend.call import Call

_MAX_WAITING_LINES = 10_000
_FLUSH_SECONDS = 0.05
_STANDARD_ERROR = 2
_encode = json.JSONEncoder(check_circular=False).encode


class AccessLog:
    """A thread writes the lines, so no call waits. If nothing reads them, the oldest are lost.

    `hide_secrets` is given whatever a failure or a note says.
    """

    def __init__(self, hide_secrets: Callable[[str], str]) -> None:
        self._hide_secrets = hide_secrets
        self._waiting: deque[tuple[float, Call | str]] = deque(maxlen=_MAX_WAITING_LINES)
        self._closed = threading.Event()
        self._writer = threading.Thread(target=self._keep_writing, daemon=True)
        self._writer.start()

    def record(self, call: Call) -> None:
        """Add a line for a call that has ended."""
        self._waiting.append((time.time(), call))

    def note(self, message: str) -> None:
        """Add a line about the server itself."""
        self._waiting.append((time.time(), message))

    def close(self) -> None:
        """Write what is left, unless the reader is stuck."""
        self._closed.set()
        self._writer.join(timeout=1)

    def _fields(self, entry: Call | str) -> dict[str, object]:
        if isinstance(entry, str):
            return {"event": self._hide_secrets(entry)}
        fields = entry.to_json()
        if entry.failure:
            for key, value in fields.items():
                if isinstance(value, str):
                    fields[key] = self._hide_secrets(value)
        return fields

    def _keep_writing(self) -> None:
        while not self._closed.wait(_FLUSH_SECONDS):
            self._flush()
        self._flush()

    def _flush(self) -> None:
        if len(self._waiting) == _MAX_WAITING_LINES:
            self.note("the log was not read in time, and some lines were dropped")
        lines = []
        for _ in range(len(self._waiting)):
            moment, entry = self._waiting.popleft()
            lines.append(_encode({"time": _stamp(moment), **self._fields(entry)}) + "\n")
        unwritten = "".join(lines).encode()
        # This avoids sys.stderr, whose lock a stuck write would still hold as Python exits.
        with contextlib.suppress(OSError):
            while unwritten:
                written = os.write(_STANDARD_ERROR, unwritten)
                unwritten = unwritten[written:]


def _stamp(moment: float) -> str:
    """The time in ISO 8601, to the millisecond. `datetime` would cost as much as the rest."""
    second, millisecond = divmod(int(moment * 1000), 1000)
    return f"{_whole_second(second)}.{millisecond:03}+00:00"


@lru_cache(maxsize=1)
def _whole_second(second: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(second))
