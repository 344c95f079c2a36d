"""What the seats whose players run in a child process have in common."""

import weakref
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from plyground.clocks.clock import ChildClock
from plyground.core.board import Board
from plyground.core.settings import MatchSettings
from plyground.core.turn import Forfeit, Turn
from plyground.errors import NoResult, PlygroundError
from plyground.isolation.launch import Launch
from plyground.isolation.pausing import PauseGroup
from plyground.isolation.worker import Overdue
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.seats.base import PlayerSource, Seat
from plyground.seats.blame import Cause, Role, Stage
from plyground.seats.placement import MEMORY, Placement, is_kept_apart


class ChildSeat(Seat):
    """The child is kept from game to game, and replaced after it hangs or dies."""

    def __init__(self, source: PlayerSource, registry: Registry, settings: MatchSettings) -> None:
        super().__init__(
            source.spec, source.kind, source.role(settings), source.timekeeper(settings)
        )
        self.group: PauseGroup | None = None
        self.before_launch: Callable[[], None] = lambda: None
        self._found = source
        self._registry = registry
        self._settings = settings
        self._placement = Placement(Launch())
        self._has_started = False

    def settings_to_repeat(self, settings: MatchSettings) -> MatchSettings:
        """A submission that is named by itself would be taken for the user's own."""
        memory = settings.memory or (MEMORY if is_kept_apart(self._found, settings) else None)
        return replace(settings, sandbox=self._found.is_sandboxed(settings), memory=memory)

    def blamed(self, error: BaseException, stage: Stage) -> BaseException:
        self._placement.with_original_paths(error)
        return super().blamed(error, stage)

    @abstractmethod
    def launch(self) -> None:
        """Start a child and load the player in it, unless one is running."""

    def _start(self, position: Position) -> None:
        try:
            self._start_game(position)
        except BaseException as error:
            self.close()
            if isinstance(error, Forfeit) and error is not self.failure:
                said, semicolon, advice = error.message.partition("; ")
                error.message = f"{said}, while starting up{semicolon}{advice}"
            if isinstance(error, Overdue) and not self._has_started:
                self.failure = error  # trying again would only cost the whole allowance again
            raise
        # It has been shown to start, so a later failure to is no mistake of the caller's.
        self._has_started = True
        if self.role is Role.NAMED:
            self.role = Role.ENTRANT

    @abstractmethod
    def _start_game(self, position: Position) -> None:
        """Launch a child if there is none, and get it ready."""

    @abstractmethod
    def _clock(self) -> ChildClock:
        """The clock of the child that is running."""

    def _lost_since(self, began: float) -> float:
        return self._clock().lost_since_start()

    def _new_launch(self) -> Launch:
        self.before_launch()
        return Launch(group=self.group)

    def _cause_of(self, error: BaseException, stage: Stage) -> Cause:
        """Only these can have come from the child. Any other was raised by code in this process."""
        is_refusal = isinstance(error, PlygroundError) and not isinstance(error, NoResult)
        if isinstance(error, Forfeit) or (is_refusal and stage == "starting"):
            return super()._cause_of(error, stage)
        return Cause.ELSEWHERE


class SeatedPlayer:
    """A program as a plain player. It runs for as long as this is kept."""

    def __init__(self, source: PlayerSource, registry: Registry, settings: MatchSettings) -> None:
        self.__name__ = source.spec
        seat = source.open("", registry, settings)
        assert isinstance(seat, ChildSeat)
        self._seat = seat
        self._is_ready = False
        weakref.finalize(self, seat.close)
        seat.launch()

    def prepare(self, board: Board) -> None:
        """Begin a game."""
        self._seat.start(Position("", (), board))
        self._is_ready = True

    def __call__(self, turn: Turn) -> Any:
        if not self._is_ready:
            self.prepare(turn.board)
        self._is_ready = False  # should it fail, it has to be started again
        reply = self._seat.ask(turn)
        self._is_ready = True
        return reply
