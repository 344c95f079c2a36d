"""Errors whose message is fit to show a user: each names the cause and the way out."""

import traceback
from pathlib import Path

_OURS = str(Path(__file__).parent / "_")[:-1]
TRACEBACK_CHARS = 4000


class PlygroundError(Exception):
    """The run cannot go on. The command line prints the message and exits with `exit_code`."""

    exit_code = 1


class SpecError(PlygroundError, ValueError):
    """Bad input: a spec, an option or a file that cannot be used as given."""

    exit_code = 2


class UnknownNameError(SpecError):
    """No plugin registers this name."""


class IllegalMoveError(SpecError):
    """The text is not a legal move in this position."""


class BoardError(PlygroundError):
    """A board's own code failed. That fails the run and forfeits nobody."""


class NoResult(PlygroundError):
    """Something failed that is no player's fault, so the game has no result and nobody loses it."""


class MachineError(NoResult):
    """This machine cannot run a player, through no fault of the player's."""


class StoreError(PlygroundError):
    """A file of stored games cannot be used. It has been left as it was."""


def headline(error: BaseException) -> str:
    """The exception on one line: its type and its message."""
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__} on line {error.lineno}: {error.msg}"
    summary = traceback.TracebackException.from_exception(error, limit=0)
    return " ".join(next(summary.format_exception_only()).split())[:500]


def their_traceback(error: BaseException) -> str:
    """The end of the traceback, without the framework's own frames."""
    summary = traceback.TracebackException.from_exception(error)
    summary.stack[:] = [f for f in summary.stack if not f.filename.startswith((_OURS, "<frozen"))]
    return "".join(summary.format()).rstrip()[-TRACEBACK_CHARS:]


def without_our_frames(output: str) -> str:
    """A crashed process's output, whose dump of its stack has a line for each frame."""
    return "".join(line for line in output.splitlines(True) if f'File "{_OURS}' not in line)


def board_error(error: Exception) -> BoardError:
    """Blame the board for an exception that one of its methods raised."""
    return BoardError(f"the board failed; `plyground check` may say why\n{their_traceback(error)}")


class blaming_board:
    """Around code that calls only board methods: whatever they raise is a `BoardError`."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, Exception) and not isinstance(error, PlygroundError):
            raise board_error(error) from error
