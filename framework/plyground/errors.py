"""The framework's errors, and how any exception is shown to a user."""

import os
import traceback
from pathlib import Path

from plyground.text import without_secrets

TRACEBACK_CHARS = 4000
_HEADLINE_CHARS = 500
_FRAMEWORK_FOLDER = f"{Path(__file__).parent}{os.sep}"


class PlygroundError(Exception):
    """The run cannot go on. The message is fit for users: it names the cause and the way out.

    The command line prints it, and exits with `exit_code`.
    """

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


class Unavailable(NoResult):
    """Raised by a player: what it depends on is down. This is no move and no loss.

    It is asked again after a wait, which is at least `retry_after` seconds.
    """

    def __init__(self, message: str = "", retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.retry_after = float(retry_after or 0)


class StoreError(PlygroundError):
    """A file of stored games cannot be used. It has been left as it was."""


class ChildError(Exception):
    """A child process died, or its code raised an exception. This does not say whose fault it is.

    `message` completes the sentence "It ...", and `output` is the end of what the child printed.
    """

    def __init__(self, message: str, traceback: str = "", output: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.traceback = traceback
        self.output = output

    def __str__(self) -> str:
        return self.message


class Overdue(ChildError):
    """The child did not answer in time, so its parent stopped waiting."""


class Killed(ChildError):
    """The child was ended by a signal that operators send, as does a system short of memory."""


def headline(error: BaseException) -> str:
    """The exception on one line: its type and its message."""
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__} on line {error.lineno}: {error.msg}"
    summary = traceback.TracebackException.from_exception(error, limit=0)
    text = next(summary.format_exception_only())
    # Secrets are blanked before any cut, after which a part of one could not be recognised.
    return " ".join(without_secrets(text).split())[:_HEADLINE_CHARS] + debugger_advice(error)


def was_in_debugger(error: BaseException) -> bool:
    """Whether the exception came through pdb, as when that is quit or has no terminal."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return any(frame.f_globals.get("__name__") in ("bdb", "pdb") for frame in frames)


def debugger_advice(error: BaseException) -> str:
    """The end of a message about a player that failed in pdb. For any other failure, ""."""
    return " (to use the debugger, add --in-process)" if was_in_debugger(error) else ""


def their_traceback(error: BaseException) -> str:
    """The end of the traceback, without the framework's own frames."""
    summary = traceback.TracebackException.from_exception(error)
    hidden = _FRAMEWORK_FOLDER, "<frozen"
    summary.stack[:] = [frame for frame in summary.stack if not frame.filename.startswith(hidden)]
    return without_secrets("".join(summary.format())).rstrip()[-TRACEBACK_CHARS:]


def without_our_frames(output: str) -> str:
    """Remove the framework's frames from the stack that a crashed process has printed."""
    lines = output.splitlines(keepends=True)
    return "".join(line for line in lines if f'File "{_FRAMEWORK_FOLDER}' not in line)


def board_error(error: Exception) -> BoardError:
    """Blame the board for an exception that one of its methods raised."""
    return BoardError(f"the board failed; `plyground check` may say why\n{their_traceback(error)}")


class blaming_board:
    """Put this around code that calls only a board's methods, to raise `BoardError` if they fail.

    It is a class because it is entered at every move, and `contextlib.contextmanager` is slow.
    """

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, Exception) and not isinstance(error, PlygroundError):
            raise board_error(error) from error
