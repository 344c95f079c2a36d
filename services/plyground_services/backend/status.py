"""The status with which a failed call ends. The codes are gRPC's, which Connect shares."""

import json

from google.protobuf.json_format import ParseError
from google.protobuf.message import DecodeError

from plyground import BoardError, Forfeit, NoResult, SpecError, Unavailable, UnknownNameError
from plyground.isolation import ChildError, Overdue
from plyground_services.backend.messages import CannotStart

FORFEIT_KEY = "plyground-forfeit"
"""The trailer that holds a forfeit's code, when a move failed by the player's own fault."""
UNAVAILABLE_KEY = "plyground-unavailable"
"""The trailer that says that a player is `Unavailable`. It holds the seconds to wait."""
INFO_KEY = "plyground-info"
"""The trailer that holds, in JSON, what a player said of the move that it forfeited."""

NO_RETRY_SECONDS = 86_400
"""The wait that means that asking again will not help. Not every language reads "inf"."""

_MAX_INFO_CHARS = 2000  # gRPC drops trailers of over 8 KB in all


class CallError(Exception):
    """A call ends with this status `code`, such as `UNAVAILABLE`, and this message."""

    def __init__(self, code: str, message: str, trailers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.trailers = trailers or {}


class GameOver(CallError):
    """A move was asked of a finished game."""

    def __init__(self) -> None:
        super().__init__("FAILED_PRECONDITION", "the game is over; there is no move")


class WorkerLost(CallError):
    """The worker that had a call was killed, and so was the next."""

    def __init__(self) -> None:
        super().__init__("UNAVAILABLE", "the worker that had this call was lost; try again")


def account_of(error: BaseException) -> str:
    """Return what an event in the log says of a failure."""
    if isinstance(error, Forfeit | ChildError):
        return f"it {error.message}\n{error.traceback or error.output}".rstrip()
    return str(error)


def trailers_of(error: Exception) -> dict[str, str]:
    """Return the trailers that tell a client what the failure means for the player."""
    if isinstance(error, Unavailable):
        return {UNAVAILABLE_KEY: f"{min(error.retry_after, NO_RETRY_SECONDS):g}"}
    if isinstance(error, CannotStart):
        return {UNAVAILABLE_KEY: str(NO_RETRY_SECONDS)}
    if not isinstance(error, Forfeit):
        return {}
    trailers = {FORFEIT_KEY: str(error.code)}
    info = json.dumps(error.info)
    if error.info and len(info) <= _MAX_INFO_CHARS:
        trailers[INFO_KEY] = info
    return trailers


def status_of(error: Exception) -> tuple[str, str]:
    """Return the code and the message for the caller. A failure's own text is only for the log."""
    match error:
        case CallError():
            return error.code, str(error)
        case TimeoutError():
            return "DEADLINE_EXCEEDED", "the deadline passed"
        case DecodeError():
            return "INVALID_ARGUMENT", "the request is not a message of this method's type"
        case ParseError():
            return "INVALID_ARGUMENT", f"the request is not this method's JSON: {error}"
        case UnknownNameError():
            return "NOT_FOUND", str(error)
        case SpecError():
            return "INVALID_ARGUMENT", str(error)
        case Overdue():
            return "DEADLINE_EXCEEDED", "the search ran over its time"
        case Unavailable():
            return "UNAVAILABLE", "what the player depends on is down; the server's log has more"
        case CannotStart():
            return "UNAVAILABLE", "that player cannot start; the server's log has the cause"
        case NoResult():
            return "UNAVAILABLE", "that player cannot be had now; the server's log has the cause"
        case BoardError():
            return "INTERNAL", "the board failed; the server's log has the cause"
        case Forfeit(code="timeout"):
            return "DEADLINE_EXCEEDED", "the player ran over its time"
        case Forfeit(code="illegal_move"):
            return "INTERNAL", f"the player {error.message}"
    return "INTERNAL", "the player or the board failed; the server's log has the cause"
