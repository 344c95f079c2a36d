"""Outlining students' Python files in a child process, where they can cost the grader little."""

import signal
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from plyground.bots.outline import Outline, outline_of
from plyground.core.turn import Forfeit, Killed
from plyground.errors import NoResult
from plyground.isolation.worker import Overdue, Worker
from plyground.submissions.submission import Unusable

MAX_SECONDS = 5.0
"""Of processor time, for one student's files. A busy machine does not use it up."""
_MAX_MEGABYTES = 1024
_PATIENCE_SECONDS = 300  # after which the machine is at fault

_TOO_COSTLY = (
    "the Python files take too much time or memory to read; "
    "name the bot bot.py, move data into data files, and leave out what the bot does not need"
)


class Reader:
    """Remembers each file's outline. Its child starts when first needed, and ends with `close`."""

    def __init__(self) -> None:
        self._worker: Worker | None = None
        self._known: dict[Path, Outline] = {}
        self._too_costly: set[Path] = set()

    def outline(self, file: Path) -> Outline:
        return self.outlines([file])[file]

    def outlines(self, files: Sequence[Path]) -> dict[Path, Outline]:
        """Of one student's files. Raises `Unusable` if together they cost too much to read."""
        paths = [file.absolute() for file in files]
        if not self._too_costly.isdisjoint(paths):
            raise Unusable(_TOO_COSTLY)
        unread = [path for path in paths if path not in self._known]
        seconds = MAX_SECONDS
        try:
            for path in unread:
                self._known[path], seconds = self._read(path, seconds)
        except Unusable:
            self._too_costly.update(unread)
            raise
        return {file: self._known[file.absolute()] for file in files}

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def _read(self, file: Path, seconds: float) -> tuple[Outline, float]:
        """A file's outline, and how much of `seconds` is left."""
        worker = self._running_worker()
        try:
            fields, spent = worker.call("outline", str(file), seconds, timeout=_PATIENCE_SECONDS)
        except Forfeit as failure:
            worker.close()
            if isinstance(failure, Overdue | Killed):
                raise _machines_fault(failure) from failure
            raise Unusable(_TOO_COSTLY) from failure
        if spent >= seconds:
            raise Unusable(_TOO_COSTLY)
        return Outline(**fields), seconds - spent

    def _running_worker(self) -> Worker:
        if not (self._worker and self._worker.alive):
            self.close()
            try:
                self._worker = Worker(f"{__name__}:Child", memory=_MAX_MEGABYTES)
            except Forfeit as failure:
                raise _machines_fault(failure) from failure
        return self._worker


class Child:
    """The other end of a `Reader`. It runs none of the code that it reads."""

    def outline(self, file: str, seconds: float) -> tuple[dict[str, Any], float]:
        """A file's outline, and the processor time that it took. At `seconds` the process ends."""
        if sys.platform != "win32":
            # SIGPROF ends a process even inside the parser, where no Python handler would run.
            signal.signal(signal.SIGPROF, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_PROF, seconds)
        began = time.process_time()
        outline = outline_of(Path(file))
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_PROF, 0)
        return vars(outline), time.process_time() - began


def _machines_fault(failure: Forfeit) -> NoResult:
    return NoResult(f"the process that reads the submissions {failure.message}; run this again")
