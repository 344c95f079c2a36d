"""What the seats whose players run in a child process have in common."""

import weakref
from collections.abc import Callable
from typing import Any

from plyground.errors import PlygroundError
from plyground.game.board import Board
from plyground.game.player import Forfeit, Turn
from plyground.isolation.launch import Launch
from plyground.isolation.pausing import PauseGroup
from plyground.isolation.worker import Overdue
from plyground.registry.position import Position
from plyground.registry.registry import Registry
from plyground.seats.base import PlayerSource, Seat
from plyground.seats.blame import Stage
from plyground.seats.placement import Placement
from plyground.seats.settings import MatchSettings


class ChildSeat(Seat):
    """The child is kept from game to game, and replaced after it hangs or dies."""

    def __init__(self, source: PlayerSource, registry: Registry, settings: MatchSettings) -> None:
        super().__init__(source.spec, source.kind)
        self.group: PauseGroup | None = None
        self.before_launch: Callable[[], None] = lambda: None
        self._registry = registry
        self._settings = settings
        self._placement = Placement(Launch())
        self._has_started = False

    def launch(self) -> None:
        """Start a child and load the player in it, unless one is running."""
        raise NotImplementedError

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
        self._has_started = self.contained = True

    def _start_game(self, position: Position) -> None:
        """Launch a child if there is none, and get it ready."""
        raise NotImplementedError

    def _new_launch(self) -> Launch:
        self.before_launch()
        return Launch(memory=self._settings.memory, group=self.group)

    def _judged(self, error: BaseException, stage: Stage) -> BaseException:
        """Only these can have come from the child."""
        self._placement.with_original_paths(error)
        theirs = isinstance(error, Forfeit | PlygroundError)
        return super()._judged(error, stage) if theirs else error


class SeatedPlayer:
    """A player in a child, as a plain callable. The child runs for as long as this is kept."""

    def __init__(self, source: PlayerSource, registry: Registry, settings: MatchSettings) -> None:
        self.__name__ = source.spec
        seat = source.open("", registry, settings)
        assert isinstance(seat, ChildSeat)
        self._seat = seat
        self._start: Position | None = None
        weakref.finalize(self, seat.close)
        seat.launch()

    def prepare(self, board: Board) -> None:
        """A new game is about to begin."""
        self._start = None

    def __call__(self, turn: Turn) -> Any:
        start, self._start = self._start, None  # should it fail, it has to be started again
        if start is None or start.spec != turn.board_spec:
            start = Position(turn.board_spec, turn.history, turn.board)
            self._seat.finish()
            self._seat.start(start)
        reply = self._seat.ask(turn)
        self._start = start
        return reply
