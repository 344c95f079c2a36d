"""Whose fault it is. One table decides between "this player lost" and "something failed"."""

import traceback
from enum import Enum, IntEnum, auto
from typing import Literal, TypeAlias

from plyground.core.turn import Forfeit, as_forfeit
from plyground.errors import BoardError, ChildError, Killed, NoResult, PlygroundError, SpecError

Stage: TypeAlias = Literal["starting", "moving"]


class Role(IntEnum):
    """What a player is to the run."""

    PERSON = auto()
    NAMED = auto()
    """A player that the user named for a match. If it cannot be set up, the user must hear."""
    ENTRANT = auto()
    """One of many players, or one that has been seen to start. The run goes on without it."""
    CONTESTANT = auto()
    """A remote player whose job it is to stay reachable."""
    BASELINE = auto()
    """A player that students are graded against."""


class Cause(Enum):
    """What went wrong."""

    MISTAKE = auto()
    """The player raised an exception, exited, was late, or played an illegal move."""
    SET_UP = auto()
    """Its file does not load, or it does not take these options or this board."""
    KILLED = auto()
    """Its process was killed: perhaps by the machine, and perhaps by itself."""
    UNREACHABLE = auto()
    """A service could not be reached."""
    REFUSED = auto()
    """A service would not take the call, as with a wrong token."""
    ELSEWHERE = auto()
    """The board, the machine, a debugger or Plyground itself failed."""


_OWN_FAULTS = {Cause.MISTAKE, Cause.KILLED}
LOSES_FOR: dict[Role, set[Cause]] = {
    Role.PERSON: set(),
    Role.NAMED: _OWN_FAULTS,
    Role.ENTRANT: _OWN_FAULTS | {Cause.SET_UP},
    Role.CONTESTANT: _OWN_FAULTS | {Cause.UNREACHABLE, Cause.REFUSED},
    Role.BASELINE: set(),
}
"""Any other cause gives no result, and stops the run."""

RETRIES = {Cause.KILLED: 1, Cause.UNREACHABLE: 2}
"""How often a turn is given again first. A bot that kills itself will do so again, and lose."""


class Retries:
    """Counts the retries that one player has had."""

    def __init__(self) -> None:
        self.causes: list[Cause] = []
        """The cause of each retry so far."""

    def allows(self, cause: Cause) -> bool:
        """Return whether the player may try again after this, and count the retry if it may."""
        if self.causes.count(cause) >= RETRIES.get(cause, 0):
            return False
        self.causes.append(cause)
        return True


def cause_of(error: BaseException, stage: Stage, *, is_bundled: bool = False) -> Cause:
    """Find the cause of an exception that came from a player on this machine."""
    if isinstance(error, KeyboardInterrupt) or _ends_debugging(error):
        return Cause.ELSEWHERE
    if isinstance(error, Killed):
        return Cause.KILLED
    if isinstance(error, SpecError) and stage == "starting":
        return Cause.SET_UP
    # Any other player could raise this to escape a loss, so the referee tests the board itself.
    if isinstance(error, BoardError) and is_bundled:
        return Cause.ELSEWHERE
    return Cause.MISTAKE


def remote_cause_of(error: BaseException, stage: Stage) -> Cause:
    """Find the cause of an exception that came from a transport."""
    if isinstance(error, Forfeit):
        return Cause.UNREACHABLE if error.code == "disconnect" else Cause.MISTAKE
    if isinstance(error, OSError):
        return Cause.UNREACHABLE
    if isinstance(error, BoardError | NoResult) or not isinstance(error, PlygroundError):
        return Cause.ELSEWHERE
    if stage == "starting" and not isinstance(error, SpecError):
        return Cause.UNREACHABLE
    return Cause.REFUSED


def judge(error: BaseException, cause: Cause, role: Role, name: str) -> BaseException:
    """Return what to raise: a `Forfeit` if the player `name` loses, or else what ends the run."""
    if cause in LOSES_FOR[role]:
        return _as_loss(error, cause)
    if role is Role.PERSON and not isinstance(error, Forfeit):
        return error
    if _ends_debugging(error):
        return NoResult("the debugger was quit, so the game has no result")
    if role is Role.BASELINE and cause is not Cause.ELSEWHERE:
        failure = _as_loss(error, cause)
        return NoResult(
            f"the baseline {name} {failure.message}, so nobody can be graded against it; "
            f"mend that, and run this again\n{failure.traceback or failure.output}".rstrip()
        )
    if isinstance(error, Forfeit | ChildError):
        return NoResult(f"{name} {error.message}, so its game has no result")
    return error


def _as_loss(error: BaseException, cause: Cause) -> Forfeit:
    if cause in _OWN_FAULTS or isinstance(error, Forfeit):
        return as_forfeit(error)
    summary, _, details = str(error).partition("\n")
    if cause is Cause.SET_UP:
        return Forfeit("crash", f"could not play: {summary}", details)
    return Forfeit("disconnect", f"could not play: {summary}", details)


def _ends_debugging(error: BaseException) -> bool:
    """Whether a person quit pdb, which raises `BdbQuit`, or from Python 3.14 may call `exit`."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return bool(frames) and frames[-1].f_globals.get("__name__") in ("bdb", "pdb")
