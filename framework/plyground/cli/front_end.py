"""The command line as the library sees it: flags for settings, progress bars, and messages."""

import logging
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from plyground.frontend import Advance, FrontEnd
from plyground.terminal.console import console, is_fancy, say, width

_FLAGS = {"opening": "--from"}
_QUIET_SECONDS = 10.0
_REDRAW_SECONDS = 0.1


class CommandLine(FrontEnd, logging.Handler):
    """It also prints the library's log, on standard error."""

    _reporting = False

    def setting(self, keyword: str) -> str:
        return _FLAGS.get(keyword, f"--{keyword.replace('_', '-')}")

    def again_with(self, keyword: str) -> str:
        flag = self.setting(keyword)
        opposite = flag.replace("--no-", "--")
        words = ["plyground", *(word for word in sys.argv[1:] if word != opposite)]
        words.insert(words.index("--") if "--" in words else len(words), flag)
        if sys.platform == "win32":
            return subprocess.list2cmdline(words)
        return shlex.join(words)

    @contextmanager
    def progress(self, what: str, total: int | None, done: int) -> Iterator[Advance]:
        if self._reporting or total == 0:  # a part of what is being reported, or nothing
            yield lambda _: None
            return
        self._reporting = True
        try:
            lines = nullcontext(_Lines(what, total, done).advance)
            with _bar(what, total, done) if sys.stderr.isatty() else lines as advance:
                yield advance
        finally:
            self._reporting = False

    def emit(self, record: logging.LogRecord) -> None:
        say("Warning: " * (record.levelno > logging.INFO) + record.getMessage(), error=True)


@contextmanager
def live_line() -> Iterator[Callable[[Callable[[], str]], None]]:
    """A function that redraws a line on a terminal, and elsewhere prints it now and then."""
    on_screen, due, shown = sys.stderr.isatty(), time.monotonic(), 0
    due += 0 if on_screen else _QUIET_SECONDS

    def show(text: Callable[[], str]) -> None:
        nonlocal due, shown
        if time.monotonic() >= due:
            due = time.monotonic() + (_REDRAW_SECONDS if on_screen else _QUIET_SECONDS)
            line = text()[: width(sys.stderr) - 1]
            print(
                f"\r{line:<{shown}}" if on_screen else f"{line}\n",
                end="",
                file=sys.stderr,
                flush=True,
            )
            shown = len(line) * on_screen

    try:
        yield show
    finally:
        if shown:
            print(f"\r{'':<{shown}}\r", end="", file=sys.stderr, flush=True)


class _Lines:
    """Where no bar can be drawn, a slow run says how far it has got, less and less often."""

    def __init__(self, what: str, total: int | None, done: int) -> None:
        self._what, self._total, self._done = what, total, done
        self._began, self._due = time.monotonic(), _QUIET_SECONDS

    def advance(self, amount: int) -> None:
        self._done += amount
        if self._total and time.monotonic() - self._began > self._due:
            self._due = 2 * (time.monotonic() - self._began)
            say(f"{self._what}: {self._done:,} of {self._total:,}", error=True)


@contextmanager
def _bar(what: str, total: int | None, done: int) -> Iterator[Advance]:
    """It vanishes at the end."""
    from rich import progress as bars

    fancy = is_fancy(sys.stderr)
    columns: list[str | bars.ProgressColumn] = [what]
    if total is None:
        columns += [bars.SpinnerColumn("dots" if fancy else "line"), bars.TimeElapsedColumn()]
    else:
        columns += [bars.BarColumn()] if fancy else []
        columns += [bars.MofNCompleteColumn(), bars.TimeRemainingColumn(compact=True), "left"]
    # Lines printed meanwhile appear above the bar; those bound for a pipe must stay in it.
    shared = sys.stdout.isatty()
    with bars.Progress(
        *columns, console=console(sys.stderr), transient=True, redirect_stdout=shared
    ) as bar:
        task = bar.add_task(what, total=total, completed=done)
        yield lambda amount: bar.advance(task, amount)
