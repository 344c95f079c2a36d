"""The `plyground` command: loads the plugins, runs a command, and turns errors into exits."""

import io
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from plyground import frontend
from plyground.cli.app import build_app, has_own_plugin_flag
from plyground.cli.loading import (
    load_plugins,
    read_ahead,
    warn_of_broken,
    warn_of_taken_names,
    with_later_plugins,
)
from plyground.cli.progress import progress_bar, progress_lines
from plyground.errors import PlygroundError, headline
from plyground.terminal import say
from plyground.text import command_line
from plyground.version import VERSION

_INTERRUPTED = 130  # the exit code that typer turns Ctrl-C into
_COMPLETION_VARIABLE = "_PLYGROUND_COMPLETE"  # typer's scripts set it at the Tab key


def run() -> None:
    """Run the command line, and exit."""
    _prepare_streams()
    log = logging.getLogger("plyground")
    log.addHandler(_LogPrinter())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        with frontend.using(CommandLine()):
            _run_command(sys.argv[1:])
    except SystemExit as ending:
        if ending.code == _INTERRUPTED:
            raise KeyboardInterrupt from None
        raise
    except PlygroundError as error:
        first_line, _, details = str(error).partition("\n")
        say(f"Error: {first_line}", error=True)
        if details:
            say(details, wrap=False, error=True)
        sys.exit(error.exit_code)
    except Exception as error:
        if os.environ.get("PLYGROUND_DEBUG"):
            raise
        say(f"Error: {headline(error)} (set PLYGROUND_DEBUG=1 to see where)", error=True)
        sys.exit(1)


def _run_command(words: list[str]) -> None:
    if os.environ.get(_COMPLETION_VARIABLE):
        from plyground.cli.completion import complete

        complete()
    ahead = read_ahead(words)
    if ahead.command == "--version":
        say(f"plyground {VERSION}")
        return
    with redirect_stdout(sys.stderr):  # a plugin's prints must not reach --json
        registry = load_plugins(ahead)
        arguments = ahead.arguments
        later = read_ahead(arguments, after_the_command=True)
        if later.files and not has_own_plugin_flag(registry, ahead.command):
            registry = with_later_plugins(registry, later)
            arguments = later.arguments
        registry.take_over_process()
        app = build_app(registry, ahead.command)
    if ahead.command != "plugins":  # which lists them itself
        warn_of_broken(registry)
    warn_of_taken_names(registry)
    app.main(arguments, "plyground", obj=registry)


def _prepare_streams() -> None:
    """No character, and no stream that the caller has closed, may crash a command."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, open(os.devnull, mode, errors="replace"))  # noqa: PTH123, SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


class _LogPrinter(logging.Handler):
    """Prints what the library logs, on standard error."""

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if record.levelno > logging.INFO:
            message = f"Warning: {message}"
        say(message, error=True)


class CommandLine(frontend.FrontEnd):
    """The command line as the library sees it: settings are flags, and progress is shown."""

    _is_showing_progress = False

    def setting(self, keyword: str) -> str:
        return "--from" if keyword == "opening" else f"--{keyword.replace('_', '-')}"

    def again_with(self, keyword: str) -> str:
        flag = self.setting(keyword)
        opposite = flag.replace("--no-", "--")
        words = ["plyground", *(word for word in sys.argv[1:] if word != opposite)]
        end_of_flags = words.index("--") if "--" in words else len(words)
        words.insert(end_of_flags, flag)
        return command_line(words)

    @contextmanager
    def progress(self, what: str, total: int | None, done: int) -> Iterator[frontend.Advance]:
        # Work that is a part of other work gets no bar of its own.
        if self._is_showing_progress or total == 0:
            yield lambda _: None
            return
        show = progress_bar if sys.stderr.isatty() else progress_lines
        self._is_showing_progress = True
        try:
            with show(what, total, done) as advance:
                yield advance
        finally:
            self._is_showing_progress = False
