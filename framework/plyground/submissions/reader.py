"""Outlining students' Python files in a child process, so that none can stall or fill ours."""

import signal
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from plyground.bots.outline import Outline, outline_of
from plyground.errors import ChildError, Killed, NoResult, Overdue
from plyground.isolation.launch import Launch
from plyground.isolation.worker import Worker
from plyground.registry.hooks import BotAdapter
from plyground.registry.registry import Registry, installed
from plyground.submissions.submission import Unusable

MAX_SECONDS = 5.0
"""The processor time for one student's files. A busy machine does not use it up."""
_MAX_MEGABYTES = 1024
_MAX_WAIT_SECONDS = 300  # after which the machine is at fault

_TOO_COSTLY = (
    "the Python files take too much time or memory to read; "
    "name the bot bot.py, move data into data files, and leave out what the bot does not need"
)


class Reader:
    """Remembers each file's outline. Its child starts when first needed, and ends with `close`."""

    def __init__(self, registry: Registry | None = None) -> None:
        self._registry = registry
        self._worker: Worker | None = None
        self._known: dict[Path, Outline] = {}
        self._too_costly: set[Path] = set()

    def outline(self, file: Path) -> Outline:
        return self.outlines({file.name: file})[file.name]

    def outlines(self, files: Mapping[str, Path]) -> dict[str, Outline]:
        """Outline one student's files. Raises `Unusable` if together they cost too much to read."""
        paths = {name: file.absolute() for name, file in files.items()}
        if not self._too_costly.isdisjoint(paths.values()):
            raise Unusable(_TOO_COSTLY)
        unread = [path for path in paths.values() if path not in self._known]
        seconds_left = MAX_SECONDS
        try:
            for path in unread:
                self._known[path], spent = self._read(path, seconds_left)
                seconds_left -= spent
        except Unusable:
            self._too_costly.update(unread)
            raise
        return {name: self._known[path] for name, path in paths.items()}

    def plugin_names(self) -> set[str]:
        """The names of the run's plugin files."""
        return {Path(file).name for file in (self._registry or installed()).files}

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def _read(self, file: Path, seconds: float) -> tuple[Outline, float]:
        """Return a file's outline, and how much of `seconds` it took."""
        worker = self._running_worker()
        try:
            fields, spent = worker.call("outline", str(file), seconds, timeout=_MAX_WAIT_SECONDS)
        except ChildError as failure:
            worker.close()
            if isinstance(failure, Overdue | Killed):
                raise _machines_fault(failure) from failure
            raise Unusable(_TOO_COSTLY) from failure
        if spent >= seconds:
            raise Unusable(_TOO_COSTLY)
        return Outline(**fields), spent

    def _running_worker(self) -> Worker:
        if self._worker and self._worker.alive:
            return self._worker
        self.close()
        recipe = (self._registry or installed()).recipe_for("adapter")
        try:
            launch = Launch(memory=_MAX_MEGABYTES)
            self._worker = Worker(f"{__name__}:Child", recipe, launch=launch)
        except ChildError as failure:
            raise _machines_fault(failure) from failure
        return self._worker


class Child:
    """The other end of a `Reader`. It runs none of the code that it reads."""

    def __init__(self, recipe: object) -> None:
        self._registry = Registry.from_recipe(recipe)
        self._began = 0.0

    def outline(self, file: str, seconds: float) -> tuple[dict[str, Any], float]:
        """Return a file's outline, and the processor time that it took."""
        _end_process_after(seconds)
        self._began = time.process_time()
        outline = outline_of(Path(file), self._adapters)
        _end_process_after(0)
        return vars(outline), time.process_time() - self._began

    def _adapters(self) -> Mapping[str, BotAdapter]:
        """The time that their plugins take to import is not the student's."""
        seconds_left = _end_process_after(0)
        paused = time.process_time()
        adapters = self._registry.bot_adapters()
        self._began += time.process_time() - paused
        _end_process_after(seconds_left)
        return adapters


def _end_process_after(seconds: float) -> float:
    """Set an alarm on processor time, or clear it with 0. Return what the last one had left."""
    seconds_left = 0.0
    if sys.platform != "win32":  # which has no such alarm
        # SIGPROF ends a process even inside the parser, where no Python handler would run.
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        seconds_left, _ = signal.setitimer(signal.ITIMER_PROF, seconds)
    return seconds_left


def _machines_fault(failure: ChildError) -> NoResult:
    return NoResult(f"the process that reads the submissions {failure.message}; run this again")
