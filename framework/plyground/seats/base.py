"""A player that has been found, and the seat where it sits for a match."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from time import perf_counter, sleep
from typing import TYPE_CHECKING

from plyground.core.settings import MatchSettings
from plyground.core.turn import Forfeit, Turn
from plyground.positions.position import DEFAULT_BOARD, Position
from plyground.registry.registry import Registry
from plyground.seats.blame import SECOND_CHANCES, Cause, Kind, Role, Stage, cause_of, judge
from plyground.seats.timing import BaselineTimekeeper, Timekeeper, Untimed

if TYPE_CHECKING:
    from plyground.bots.bundle import Bundle

_QUICK_SECONDS = 0.02  # of a move this short, and in time, nobody need ask what delayed it
_RETRY_SECONDS = 0.5


class Seat(ABC):
    """A place for one player, for many games. The referee sees nothing else of it.

    What loses the player its game is a `Forfeit`. Any other exception leaves it with no result.
    """

    def __init__(self, name: str, kind: Kind, role: Role, timekeeper: Timekeeper) -> None:
        self.name = name
        self.kind = kind
        self.role = role
        self.interactive = kind == "person"
        self.spec = name
        """What names the player on a command line; empty if nothing can."""
        self.timekeeper = timekeeper
        self.seconds = 0.0
        """How long its last move took, less any time that was taken from it."""
        self.failure: Forfeit | None = None
        """Why it cannot start. A bot that hangs on import costs that time once, not once a game."""
        self.randomness: set[str] | None = None
        """The sources that the player has been seen to use, once `watch` has been called."""
        self.dependencies: set[str] = set()
        """What its process has said that it used or lacked, as `seats.dependencies` names it."""
        self._mishaps: list[Cause] = []
        self._opening: Position

    def start(self, position: Position) -> None:
        """Begin a game, off the clock. `SpecError` means that the player cannot be set up."""
        if self.failure:
            raise self.blamed(self.failure.with_traceback(None), "starting")
        self.timekeeper.new_game()
        self._mishaps.clear()
        self._opening = position
        self._start_patiently(position)

    def ask(self, turn: Turn) -> object:
        """The player's reply, as it gave it, if that came in time."""
        began = perf_counter()
        try:
            reply = self._ask(turn)
            self.seconds = seconds = perf_counter() - began
            if seconds > _QUICK_SECONDS or seconds > (turn.limit.seconds or 0):
                self.seconds = max(0.0, seconds - self._lost_since(began))
                self.timekeeper.charge(turn.limit, self.seconds)
        except BaseException as error:  # noqa: BLE001
            if not self._gets_another_try(error, "moving"):
                raise self.blamed(error, "moving")  # noqa: B904
            self._resume()
            return self.ask(turn)
        return reply

    def settings_to_repeat(self, settings: MatchSettings) -> MatchSettings:
        """Those that give the player the same conditions when it is named by itself."""
        return replace(settings, sandbox=None)

    def blamed(self, error: BaseException, stage: Stage) -> BaseException:
        """What to raise for something that went wrong with this player."""
        return judge(error, self._cause_of(error, stage), self.role, self.name)

    def finish(self) -> None:  # noqa: B027
        """End a game."""

    def close(self) -> None:  # noqa: B027
        """End the match, and free whatever outlived its games."""

    def watch(self) -> None:  # noqa: B027
        """Before the first game: start to fill `randomness`, if it can be seen from here."""

    def output(self) -> str:
        """The end of what the player has printed since this was last asked, if it is captured."""
        return ""

    @abstractmethod
    def _start(self, position: Position) -> None: ...

    @abstractmethod
    def _ask(self, turn: Turn) -> object: ...

    @abstractmethod
    def _lost_since(self, began: float) -> float:
        """The seconds of the last move, which began then, that were not the player's to use."""

    def _resume(self) -> None:
        """Get ready to be given a turn again. This is off the clock, so the turn is not shown."""
        self._start_patiently(self._opening)

    def _cause_of(self, error: BaseException, stage: Stage) -> Cause:
        return cause_of(error, self.kind, stage)

    def _start_patiently(self, position: Position) -> None:
        while True:
            try:
                self._start(position)
                return
            except BaseException as error:  # noqa: BLE001
                if not self._gets_another_try(error, "starting"):
                    raise self.blamed(error, "starting")  # noqa: B904

    def _gets_another_try(self, error: BaseException, stage: Stage) -> bool:
        cause = self._cause_of(error, stage)
        tries = self._mishaps.count(cause)
        if self.role is Role.CONTESTANT or tries >= SECOND_CHANCES.get(cause, 0):
            return False
        self._mishaps.append(cause)
        sleep(_RETRY_SECONDS * tries)
        return True


@dataclass(frozen=True, kw_only=True)
class PlayerSource(ABC):
    """A player that has been found. None of its code has run."""

    spec: str
    """What names it on a command line; empty if nothing can."""
    kind: Kind
    boards: Collection[str] = ()
    """The only boards that it plays, if it says."""
    path: str = ""
    """Its main file, if it has one."""
    bundle: "Bundle | None" = None
    """Its files as they were when it was entered. It goes on playing as it was then."""
    is_submission: bool = False
    """Somebody else's work: it was found in a folder or a download, or it is being graded."""
    is_baseline: bool = False
    """What others are graded against. No clock cuts it short, and no failure of its is a result."""

    @property
    def label(self) -> str:
        """Its name in a table."""
        return self.spec

    @property
    def default_board(self) -> str:
        """The board to try it on when none is named."""
        return next(iter(self.boards), DEFAULT_BOARD)

    def is_sandboxed(self, settings: MatchSettings) -> bool:
        """Whether it must run in the sandbox, or not at all."""
        if settings.sandbox is None:
            return self.is_submission
        return settings.sandbox

    def role(self, settings: MatchSettings) -> Role:
        """What it is to a match, which decides what it can lose for."""
        if self.kind == "person":
            return Role.PERSON
        if self.is_baseline:
            return Role.BASELINE
        if self.kind == "remote" and settings.forfeit_unreachable:
            return Role.CONTESTANT
        return Role.NAMED

    def timekeeper(self, settings: MatchSettings) -> Timekeeper:
        """What holds it to its time."""
        if self.is_baseline:
            return BaselineTimekeeper(0)
        if settings.isolate is False and not settings.clock and self.kind != "remote":
            return Untimed(settings.grace)
        return Timekeeper(settings.grace)

    def files(self, others: Collection[Path] | None = None) -> "Bundle | None":
        """Read the files that must travel with it. `others` is as in `Bundle.gather`."""
        return None

    def digests(self, registry: Registry) -> dict[str, str]:
        """Fingerprints of its code. Plyground's own players and remote ones have none."""
        return self.bundle.digests() if self.bundle else {}

    @abstractmethod
    def open(self, board: str, registry: Registry, settings: MatchSettings) -> Seat:
        """A seat for it on the board spec `board`. No process or connection is opened yet."""
