"""Showing how slow work is getting on: a bar on a terminal, and elsewhere a line now and then."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from plyground.frontend import Advance
from plyground.terminal.console import console, is_fancy, say
from plyground.text import plain

_QUIET_SECONDS = 10.0
"""How long a log file or a pipe waits for a line."""
_REDRAW_SECONDS = 0.1


@contextmanager
def progress_bar(what: str, total: int | None, done: int) -> Iterator[Advance]:
    """A bar that vanishes at the end, or a spinner if the `total` is not known."""
    from rich import progress  # slow to import, and not needed for a pipe

    columns: list[str | progress.ProgressColumn] = [what]
    if total is None:
        columns.append(progress.SpinnerColumn("dots" if is_fancy(sys.stderr) else "line"))
        columns.append(progress.TimeElapsedColumn())
    else:
        if is_fancy(sys.stderr):
            columns.append(progress.BarColumn())
        columns.append(progress.MofNCompleteColumn())
        columns += [progress.TimeRemainingColumn(compact=True), "left"]
    # Lines printed meanwhile appear above the bar; those bound for a pipe must stay in it.
    with progress.Progress(
        *columns, console=console(sys.stderr), transient=True, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        task = bar.add_task(what, total=total, completed=done)
        yield lambda amount: bar.advance(task, amount)


@contextmanager
def progress_lines(what: str, total: int | None, done: int) -> Iterator[Advance]:
    """Where no bar can be drawn, a slow run says how far it has got, less and less often."""
    began = time.monotonic()
    next_line_after = _QUIET_SECONDS

    def advance(amount: int) -> None:
        nonlocal done, next_line_after
        done += amount
        elapsed = time.monotonic() - began
        if total and elapsed > next_line_after:
            next_line_after = 2 * elapsed
            say(f"{what}: {done:,} of {total:,}", error=True)

    yield advance


@contextmanager
def live_line() -> Iterator[Callable[[Callable[[], str]], None]]:
    """Gives `show(make_text)`, which keeps one line up to date. The text is made only when due."""
    live = None
    if sys.stderr.isatty():
        from rich.live import Live  # slow to import, and not needed for a pipe

        # Lines that are printed meanwhile appear above this one.
        live = Live(console=console(sys.stderr), transient=True, redirect_stdout=False)
    interval = _REDRAW_SECONDS if live else _QUIET_SECONDS
    due = time.monotonic() + (0 if live else interval)

    def show(make_text: Callable[[], str]) -> None:
        nonlocal due
        if time.monotonic() < due:
            return
        due = time.monotonic() + interval
        if live:
            live.start()  # and no sooner, since a bar may have had the line until now
            live.update(plain(make_text()), refresh=True)
        else:
            say(make_text(), wrap=False, error=True)

    try:
        yield show
    finally:
        if live:
            live.stop()
