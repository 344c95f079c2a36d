"""A player that has been found, and the seat in which it plays a match."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path
from time import perf_counter, sleep
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from plyground.core.moves import Side
from plyground.core.record import GameRecord
from plyground.core.settings import MatchSettings
from plyground.core.turn import Forfeit, Turn
from plyground.positions.position import DEFAULT_BOARD, Position
from plyground.registry.registry import Registry
from plyground.seats.blame import Cause, Retries, Role, Stage, cause_of, judge
from plyground.seats.timing import BaselineTimekeeper, Timekeeper, Untimed

if TYPE_CHECKING:
    from plyground.bots.bundle import Bundle
    from plyground.isolation.pausing import PauseGroup

Kind: TypeAlias = Literal["person", "code", "file", "remote"]
"""`code` is a registered player or a function, and `file` is a bot file or a program."""

RETRY_SECONDS = 0.5
"""Each retry but the first waits this much longer than the last."""
_QUICK_SECONDS = 0.02  # finding out what delayed a move would cost more than so short a move


@dataclass(frozen=True, kw_only=True)
class SeatOptions:
    """What the caller wants of one seat. A seat ignores the options that do not apply to it."""

    is_entrant: bool = False
    """Whether it is one of many players. A bot that cannot be set up then loses its games."""
    pause_group: "PauseGroup | None" = None
    """The children that are paused while its own child works, and the other way round."""
    before_launch: Callable[[], None] | None = None
    """Called before each start of its child."""
    dependencies: set[str] | None = None
    """A set to fill with what its child uses or lacks, as `bots.watching` names them."""
    connect_seconds: float = 0.0
    """For how long a first connection is tried. By default, a wrong address fails at once."""
    waits_when_unavailable: bool = True
    """Whether a player that raises `Unavailable` is asked again. If not, the caller sees that."""
    wrapper: str = ""
    """A `module:callable` to put around the player in its own process. See `PlayerHost`."""


DEFAULT_OPTIONS = SeatOptions()


class SeatContext(NamedTuple):
    """All that a seat was opened with."""

    board: str
    registry: Registry
    settings: MatchSettings
    options: SeatOptions


@dataclass(frozen=True, kw_only=True)
class PlayerSource(ABC):
    """A player that has been found. None of its code has run."""

    spec: str
    """What names it on a command line. It is empty if nothing can."""
    kind: Kind
    given_label: str = ""
    """The LABEL of `LABEL=SPEC`, if it was named so. Its `spec` leaves that out."""
    boards: Collection[str] = ()
    """The only boards that it plays, if it says."""
    path: str = ""
    """Its main file, if it has one."""
    bundle: "Bundle | None" = None
    """Its files as they were when it was entered. It goes on playing as it was then."""
    is_bundled: bool = False
    """Whether it comes with Plyground."""
    is_submission: bool = False
    """Whether it is somebody else's work: found in a folder or a download, or being graded."""
    is_baseline: bool = False
    """Whether others are graded against it. No clock cuts it short, and it never forfeits."""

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

    def files(self, others: Collection[Path] | None = None) -> "Bundle | None":
        """Read the files that must travel with it. `others` is as in `Bundle.gather`."""
        return None

    def digests(self, registry: Registry) -> dict[str, str]:
        """Fingerprints of its code. Plyground's own players and remote ones have none."""
        return self.bundle.digests() if self.bundle else {}

    def open(
        self,
        board: str,
        registry: Registry,
        settings: MatchSettings,
        options: SeatOptions = DEFAULT_OPTIONS,
    ) -> "Seat":
        """Make a seat for it on the board spec `board`. No process or connection is opened yet."""
        return self._new_seat(SeatContext(board, registry, settings, options))

    @abstractmethod
    def _new_seat(self, context: SeatContext) -> "Seat":
        """Choose the kind of seat that it needs."""


class Seat(ABC):
    """The place of one player, for many games. The referee sees nothing else of the player.

    Each game is `start`, an `ask` for each move, and `finish`. The match ends with `close`.
    A `Forfeit` from these means that the player loses the game. Any other exception leaves the
    game with no result.
    """

    is_child = False
    """Whether the player runs in a child process."""

    def __init__(self, source: PlayerSource, context: SeatContext) -> None:
        self.source = source
        self.spec = source.spec
        self.name = source.given_label or source.spec or source.label
        self.kind = source.kind
        self.interactive = source.kind == "person"
        self.role = _role(source, context)
        self.timekeeper = _timekeeper(source, context.settings)
        self.seconds = 0.0
        """How long its last move took, less any time that was taken from it."""
        self.failure: Forfeit | None = None
        """Why it cannot start. A bot that hangs on import costs that time once, not once a game."""
        self.findings: set[str] | None = None
        """What its wrapper has reported. This is None if no wrapper runs."""
        self._has_started = False
        self._retries = Retries()
        self._opening: Position | None = None

    @property
    def took_a_hint(self) -> bool:
        """Whether the player is a person who has been shown a hint."""
        return False

    def load(self) -> None:
        """Start its process and run its file now. Otherwise the first game does that."""
        self._set_up(None)

    def start(self, position: Position) -> None:
        """Begin a game, off the clock. `SpecError` means that the player cannot be set up."""
        self.timekeeper.new_game()
        self._retries.causes.clear()
        self._opening = position
        self._set_up(position)
        if not self._has_started:
            self._has_started = True
            if self.role is Role.NAMED:  # a later failure to start is not the user's mistake
                self.role = Role.ENTRANT

    def ask(self, turn: Turn) -> object:
        """Return the player's reply as it gave it, if that came in time."""
        began = perf_counter()
        try:
            reply = self._ask(turn)
            self.seconds = seconds = perf_counter() - began
            if seconds > _QUICK_SECONDS or seconds > (turn.limit.seconds or 0):
                self.seconds = max(0.0, seconds - self._lost_since(began))
                self.timekeeper.charge(turn.limit, self.seconds)
        except BaseException as error:  # noqa: BLE001
            if not self._wait_to_retry(error, "moving"):
                raise self.blamed(error, "moving")  # noqa: B904
            self._recover()
            return self.ask(turn)
        return reply

    def finish(self, record: GameRecord | None = None, side: Side = 0) -> None:  # noqa: B027
        """End a game, which the player had `side` of. With no `record`, it had no result."""

    def close(self) -> None:  # noqa: B027
        """End the match, and free whatever outlived its games."""

    def output(self) -> str:
        """The end of what the player has printed since this was last asked, if it is captured."""
        return ""

    def blamed(self, error: BaseException, stage: Stage) -> BaseException:
        """Return what to raise for something that went wrong with this player."""
        return judge(error, self._cause_of(error, stage), self.role, self.name)

    def settings_to_repeat(self, settings: MatchSettings) -> MatchSettings:
        """Return the settings that give the player the same conditions when it is named alone."""
        return replace(settings, sandbox=None)

    @abstractmethod
    def _prepare(self, position: Position | None) -> None:
        """Load the player if that has not been done. Given a position, begin a game from it."""

    @abstractmethod
    def _ask(self, turn: Turn) -> object:
        """Get the player's reply."""

    @abstractmethod
    def _lost_since(self, began: float) -> float:
        """The seconds of the last move, which began then, that were not the player's to use."""

    def _cause_of(self, error: BaseException, stage: Stage) -> Cause:
        return cause_of(error, stage, is_bundled=self.source.is_bundled)

    def _recover(self) -> None:
        """Get ready to repeat a turn. This is off the clock, so only the opening is shown."""
        self._set_up(self._opening)

    def _set_up(self, position: Position | None) -> None:
        if self.failure:
            raise self.blamed(self.failure.with_traceback(None), "starting")
        while True:
            try:
                self._prepare(position)
                return
            except BaseException as error:  # noqa: BLE001
                if not self._wait_to_retry(error, "starting"):
                    raise self.blamed(error, "starting")  # noqa: B904

    def _wait_to_retry(self, error: BaseException, stage: Stage) -> bool:
        """Return False at once if the player gets no retry after this error."""
        cause = self._cause_of(error, stage)
        earlier_retries = self._retries.causes.count(cause)
        if self.role is Role.CONTESTANT or not self._retries.allows(cause):
            return False
        sleep(RETRY_SECONDS * earlier_retries)
        return True


def _role(source: PlayerSource, context: SeatContext) -> Role:
    if source.kind == "person":
        return Role.PERSON
    if source.is_baseline:
        return Role.BASELINE
    if source.kind == "remote" and context.settings.forfeit_unreachable:
        return Role.CONTESTANT
    # Even among many, a registered player that refuses its options is the user's mistake.
    if source.kind == "file" and context.options.is_entrant:
        return Role.ENTRANT
    return Role.NAMED


def _timekeeper(source: PlayerSource, settings: MatchSettings) -> Timekeeper:
    if source.is_baseline:
        return BaselineTimekeeper(0)
    may_be_in_a_debugger = settings.isolate is False and source.kind != "remote"
    if may_be_in_a_debugger and not settings.clock:
        return Untimed(settings.grace)
    return Timekeeper(settings.grace)
