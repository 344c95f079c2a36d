"""Whose fault it is. One table decides between "this player lost" and "something failed"."""

from enum import Enum, IntEnum, auto
from typing import Literal, TypeAlias

from plyground.core.turn import Forfeit, ForfeitCode, as_forfeit
from plyground.errors import (
    BoardError,
    ChildError,
    Killed,
    NoResult,
    PlygroundError,
    SpecError,
    Unavailable,
    was_in_debugger,
)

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
    BUILDING = auto()
    """A registered player failed as it was first built or prepared, as with a missing model."""
    UNAVAILABLE = auto()
    """It says that something it depends on is down."""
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
    Role.CONTESTANT: _OWN_FAULTS | {Cause.UNAVAILABLE, Cause.UNREACHABLE, Cause.REFUSED},
    Role.BASELINE: set(),
}
"""Any other cause gives no result, and stops the run."""

RETRY_WAITS = {
    Cause.KILLED: (0.0,),  # a bot that kills itself will do so again, and lose
    Cause.UNREACHABLE: (0.0, 0.5),
    Cause.UNAVAILABLE: (0.25, 0.5, 1.0, 2.0, 4.0, 8.0),
}
"""Before either, a turn is given again after each of these waits, which are in seconds."""
LONGEST_WAIT = 120.0
"""A player that asks for a longer wait than this is not asked again."""


class Retries:
    """Counts the retries that one player has had."""

    def __init__(self) -> None:
        self.causes: list[Cause] = []
        """The cause of each retry so far."""

    def allows(self, cause: Cause) -> bool:
        """Return whether the player may try again after this, and count the retry if it may."""
        if self.causes.count(cause) >= len(RETRY_WAITS.get(cause, ())):
            return False
        self.causes.append(cause)
        return True

    def wait(self) -> float:
        """The seconds to wait before the retry that was last allowed."""
        cause = self.causes[-1]
        return RETRY_WAITS[cause][self.causes.count(cause) - 1]

    def wait_after(self, error: Unavailable) -> float | None:
        """The seconds to wait before asking an unavailable player again; None to give up."""
        if error.retry_after > LONGEST_WAIT or not self.allows(Cause.UNAVAILABLE):
            return None
        return max(self.wait(), error.retry_after)

    def forget(self, cause: Cause) -> None:
        """Note that an outage is over, so that the next gets its own retries."""
        self.causes = [each for each in self.causes if each is not cause]


def cause_of(error: BaseException, stage: Stage, *, is_bundled: bool = False) -> Cause:
    """Find the cause of an exception that came from a player on this machine."""
    if isinstance(error, KeyboardInterrupt) or was_in_debugger(error):
        return Cause.ELSEWHERE
    if isinstance(error, Killed):
        return Cause.KILLED
    if isinstance(error, Unavailable):
        return Cause.UNAVAILABLE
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
    if isinstance(error, Unavailable):
        return Cause.UNAVAILABLE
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
    if was_in_debugger(error):
        return NoResult("the debugger was quit, so the game has no result")
    if role is Role.BASELINE and cause is not Cause.ELSEWHERE:
        failure = _as_loss(error, cause)
        summary = f"the baseline {name} {failure.message}, so nobody can be graded against it"
        return NoResult(with_details(f"{summary}; mend that, and run this again", failure))
    if cause is Cause.BUILDING:
        failure = as_forfeit(error)
        return NoResult(with_details(f"{name} cannot start: it {failure.message}", failure))
    if isinstance(error, Unavailable):
        return Unavailable(f"{name} is unavailable: {error}", error.retry_after)
    if isinstance(error, Forfeit | ChildError):
        return NoResult(f"{name} {error.message}, so its game has no result")
    return error


def with_details(summary: str, failure: Forfeit | ChildError) -> str:
    """Follow a message with the failure's traceback, or else with what the player last printed."""
    return f"{summary}\n{failure.traceback or failure.output}".rstrip()


def _as_loss(error: BaseException, cause: Cause) -> Forfeit:
    if cause in _OWN_FAULTS or cause is Cause.BUILDING or isinstance(error, Forfeit):
        return as_forfeit(error)
    summary, _, details = str(error).partition("\n")
    code: ForfeitCode = "crash" if cause is Cause.SET_UP else "disconnect"
    return Forfeit(code, f"could not play: {summary}", details)
