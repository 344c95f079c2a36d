"""A player that has been found, and the seat in which it plays a match."""

import json
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from time import perf_counter, sleep
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from plyground.clocks.garbage import without_garbage_collection
from plyground.core.moves import Side
from plyground.core.record import GameRecord
from plyground.core.replies import info_of, json_ready
from plyground.core.settings import MatchSettings
from plyground.core.turn import Choice, Forfeit, Turn, as_forfeit
from plyground.errors import PlygroundError, Unavailable
from plyground.positions.position import DEFAULT_BOARD, Position
from plyground.registry.registry import Registry
from plyground.seats.blame import Cause, Retries, Role, Stage, cause_of, judge
from plyground.seats.results import told_fields
from plyground.seats.timing import BaselineTimekeeper, Timekeeper, Untimed
from plyground.text import one_line, secrets_in_environment, without_secrets

if TYPE_CHECKING:
    from plyground.bots.bundle import Bundle
    from plyground.isolation.pausing import PauseGroup

log = logging.getLogger("plyground")

Kind: TypeAlias = Literal["person", "code", "file", "remote"]
"""`code` is a registered player or a function, and `file` is a bot file or a program."""

_QUICK_SECONDS = 0.02  # finding out what delayed a move would cost more than so short a move
_UNDISTURBED_SECONDS = 1.0  # in a longer move, too much garbage could pile up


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
    has_started: bool = False
    """Whether the player has begun a game in another seat, so that this is not its first build."""
    warns: bool = True
    """Whether to log its `failure_to_finish`."""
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

    def why_effort_varies(self, registry: Registry) -> str | None:
        """Why its moves depend on the machine's speed: "" if they do not, and None if unknown."""
        return None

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
        self.wants_result = False
        """Whether its player listens for the result of the game that it has started."""
        self.failure_to_finish: Forfeit | None = None
        """How its `on_game_end` or `close` first failed, if either has. That costs it no game."""
        self.on_output: Callable[[bytes], None] | None = None
        """If set before it starts, this is given what its child prints or logs, as that arrives."""
        self._options = context.options
        self._has_started = context.options.has_started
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
        reply = None
        try:
            # Most of what the collector would go through is the referee's, and not the player's.
            with without_garbage_collection(turn.limit.seconds, up_to=_UNDISTURBED_SECONDS):
                reply = self._ask(turn)
                self.seconds = seconds = perf_counter() - began
            if seconds > _QUICK_SECONDS or seconds > (turn.limit.seconds or 0):
                self.seconds = max(0.0, seconds - self._lost_since(began))
                self.timekeeper.charge(turn.limit, self.seconds)
        except BaseException as error:  # noqa: BLE001
            if not self._wait_to_retry(error, "moving"):
                if reply is not None and isinstance(error, Forfeit):
                    error.info = info_of(reply)
                raise self.blamed(error, "moving")  # noqa: B904
            if not isinstance(error, Unavailable):
                self._recover()
            reply = self.ask(replace(turn))  # the copy has an unused `rng`
            self._retries.forget(Cause.UNAVAILABLE)
        if isinstance(reply, Choice) and not self.source.is_bundled:
            return Choice(reply.move, self._blanked(info_of(reply)))
        return reply

    def finish(self, record: GameRecord | None = None, side: Side = 0) -> None:
        """End a game in which the player had `side`. With no `record`, it is told no result."""
        try:
            if record and self.wants_result:
                hides_opponent = self.source.is_submission or self.kind == "remote"
                self._finish(told_fields(record, side, hides_opponent=hides_opponent), side)
            else:
                self._finish(None, side)
        except (Exception, SystemExit) as error:  # noqa: BLE001 - the game has its result by now
            self._note_failure_to_finish(error)

    def close(self) -> None:  # noqa: B027
        """End the match, and free whatever outlived its games."""

    def set_options(self, options: Mapping[str, str]) -> None:  # noqa: B027
        """Give a bot file in a child these options, on top of its spec's, without loading it again.

        `SpecError` means that it does not take them, and keeps the ones that it had.
        """

    def blamed(self, error: BaseException, stage: Stage) -> BaseException:
        """Return what to raise for something that went wrong with this player."""
        if isinstance(error, Forfeit):
            error.info = self._blanked(error.info)
        return _blank_secrets(judge(error, self._cause_of(error, stage), self.role, self.name))

    def settings_to_repeat(self, settings: MatchSettings) -> MatchSettings:
        """Return the settings that give the player the same conditions when it is named alone."""
        return replace(settings, sandbox=None)

    def registry_to_repeat(self, registry: Registry, board: str) -> Registry:
        """Return the plugins that the player's author needs in order to repeat a game."""
        return registry

    @abstractmethod
    def _prepare(self, position: Position | None) -> None:
        """Load the player if that has not been done. Given a position, begin a game from it."""

    @abstractmethod
    def _ask(self, turn: Turn) -> object:
        """Get the player's reply."""

    @abstractmethod
    def _finish(self, result: dict[str, Any] | None, side: Side) -> None:
        """End the player's game, if it is in one. `result` is as `told_fields` gives it."""

    @abstractmethod
    def _lost_since(self, began: float) -> float:
        """The seconds of the last move, which began then, that were not the player's to use."""

    def _cause_of(self, error: BaseException, stage: Stage) -> Cause:
        cause = cause_of(error, stage, is_bundled=self.source.is_bundled)
        if self.source.is_submission:  # it could say anything to escape a loss
            return Cause.MISTAKE if cause is Cause.UNAVAILABLE else cause
        is_first_build = self.kind == "code" and stage == "starting" and not self._has_started
        if is_first_build and cause is Cause.MISTAKE and as_forfeit(error).code == "crash":
            return Cause.BUILDING
        return cause

    def _blanked(self, info: Mapping[str, object]) -> Mapping[str, object]:
        """Remarks are shown, stored and served, and may quote a request that held a key."""
        if not (info and self._secrets):
            return info
        ready = json_ready(info)
        written = json.dumps(ready, ensure_ascii=False)
        if not any(secret in written for secret in self._secrets):
            return ready
        try:
            return dict(json.loads(without_secrets(written)))
        except ValueError:  # the secret was written as a number
            return {"dropped": "info held a secret"}

    @cached_property
    def _secrets(self) -> Collection[str]:
        return secrets_in_environment()

    def _note_failure_to_finish(self, error: BaseException) -> None:
        if self.failure_to_finish:
            return  # it would say the same after every game
        self.failure_to_finish = failure = as_forfeit(error)
        _blank_secrets(failure)
        if self._options.warns:
            message = f"after a game, {self.name} {failure.message}\n{failure.traceback}"
            log.warning("%s", message.rstrip())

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
        if self.role is Role.CONTESTANT:
            return False
        if cause is Cause.UNAVAILABLE and isinstance(error, Unavailable):
            return self._wait_until_available(error)
        if not self._retries.allows(cause):
            return False
        sleep(self._retries.wait())
        return True

    def _wait_until_available(self, error: Unavailable) -> bool:
        # A player that has never started most likely lacks a key, so the user hears at once.
        if not (self._has_started and self._options.waits_when_unavailable):
            return False
        seconds = self._retries.wait_after(error)
        if seconds is None:
            return False
        why = one_line(without_secrets(str(error)))
        log.info("%s is unavailable (%s); asking again in %g s", self.name, why, seconds)
        sleep(seconds)
        return True


def _blank_secrets(error: BaseException) -> BaseException:
    """A player that calls a service often has its key in its errors, which are stored and shown."""
    if isinstance(error, Forfeit):
        error.message = without_secrets(error.message)
        error.traceback = without_secrets(error.traceback)
        error.output = without_secrets(error.output)
    elif isinstance(error, PlygroundError):
        error.args = (without_secrets(str(error)),)
    return error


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
