"""A player that has been found, and the seat where it sits for a match."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from plyground.game.player import Forfeit, Limit, Turn
from plyground.registry.position import DEFAULT_BOARD, Position
from plyground.registry.registry import Registry
from plyground.seats.blame import Kind, Stage, judge
from plyground.seats.settings import MatchSettings

if TYPE_CHECKING:
    from plyground.seats.bundle import Bundle


class Seat(ABC):
    """A place for one player, for many games. The referee sees nothing else of it.

    Whatever the player does wrong is a `Forfeit`.
    """

    def __init__(self, name: str, kind: Kind) -> None:
        self.name = name
        self.kind = kind
        self.interactive = kind == "person"
        self.spec = name
        """What names the player on a command line; empty if nothing can."""
        self.contained = False
        """Whether even a bot that cannot be set up must only forfeit."""
        self.failure: Forfeit | None = None
        """Why it cannot start. A bot that hangs on import costs that time once, not once a game."""
        self.randomness: set[str] | None = None
        """The sources that the player has been seen to use, once `watch` has been called."""
        self.dependencies: set[str] = set()
        """What its process has said that it used or lacked, as `seats.dependencies` names it."""

    def start(self, position: Position) -> None:
        """Begin a game, off the clock. `SpecError` means that the player cannot be set up."""
        if self.failure:
            raise self.failure.with_traceback(None)
        try:
            self._start(position)
        except BaseException as error:  # noqa: BLE001
            raise self._judged(error, "starting")  # noqa: B904

    def ask(self, turn: Turn) -> object:
        """The player's reply, as it gave it."""
        try:
            return self._ask(turn)
        except BaseException as error:  # noqa: BLE001
            raise self._judged(error, "moving")  # noqa: B904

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

    def _judged(self, error: BaseException, stage: Stage) -> BaseException:
        return judge(error, self.kind, stage, contained=self.contained)


def allowance(limit: Limit, grace: float) -> str:
    """The time that a late player had, for the end of a message."""
    had = (
        f"{limit.seconds:g} s a move"
        if limit.clock is None
        else f"{limit.clock:.3g} s left on its clock"
    )
    return f" ({had}, and {grace:g} s of grace)"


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

    def files(self, others: Collection[Path] | None = None) -> "Bundle | None":
        """Read the files that must travel with it. `others` is as in `Bundle.gather`."""
        return None

    def digests(self, registry: Registry) -> dict[str, str]:
        """Fingerprints of its code. Plyground's own players and remote ones have none."""
        return self.bundle.digests() if self.bundle else {}

    @abstractmethod
    def open(self, board: str, registry: Registry, settings: MatchSettings) -> Seat:
        """A seat for it on the board spec `board`. No process or connection is opened yet."""
