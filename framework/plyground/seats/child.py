"""What the seats whose players run in a child process have in common."""

from abc import abstractmethod
from dataclasses import replace

from plyground.bots.placement import Placement, Placer
from plyground.core.settings import MatchSettings
from plyground.core.turn import Forfeit, as_forfeit
from plyground.errors import ChildError, NoResult, PlygroundError
from plyground.isolation.launch import Launch
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.seats.base import PlayerSource, Seat, SeatOptions
from plyground.seats.blame import Cause, Stage


class ChildSeat(Seat):
    """The child is kept from game to game, and replaced after it hangs or dies."""

    is_child = True

    def __init__(
        self,
        source: PlayerSource,
        registry: Registry,
        settings: MatchSettings,
        options: SeatOptions,
    ) -> None:
        super().__init__(source, settings, options)
        self._registry = registry
        self._settings = settings
        self._options = options
        self._placer = Placer(
            registry=registry,
            settings=settings,
            is_submission=source.is_submission,
            is_sandboxed=source.is_sandboxed(settings),
        )
        self._placement = Placement(Launch())

    def settings_to_repeat(self, settings: MatchSettings) -> MatchSettings:
        """Spell out a submission's conditions, since named alone it is taken for the user's own."""
        return replace(settings, sandbox=self._placer.is_sandboxed, memory=self._placer.memory)

    def blamed(self, error: BaseException, stage: Stage) -> BaseException:
        self._placement.name_originals(error)
        return super().blamed(error, stage)

    @abstractmethod
    def _launch(self) -> None:
        """Start a child and load the player in it, unless one is running."""

    @abstractmethod
    def _start_game(self, position: Position) -> None:
        """Tell the running child that a game begins."""

    def _prepare(self, position: Position | None) -> None:
        try:
            self._launch()
            if position is not None:
                self._start_game(position)
        except BaseException as error:
            self.close()
            if isinstance(error, Forfeit | ChildError) and error is not self.failure:
                self._note_failure_to_start(error)
            raise

    def _note_failure_to_start(self, error: Forfeit | ChildError) -> None:
        what, semicolon, advice = error.message.partition("; ")
        error.message = f"{what}, while starting up{semicolon}{advice}"
        forfeit = as_forfeit(error)
        if forfeit.code == "timeout" and not self._has_started:
            self.failure = forfeit  # trying again would only cost the whole start-up time again

    def _new_launch(self) -> Launch:
        if self._options.before_launch:
            self._options.before_launch()
        return Launch(group=self._options.pause_group)

    def _cause_of(self, error: BaseException, stage: Stage) -> Cause:
        """Blame the player only for what can have come from its child, and not from our code."""
        is_refusal = isinstance(error, PlygroundError) and not isinstance(error, NoResult)
        if isinstance(error, Forfeit | ChildError) or (is_refusal and stage == "starting"):
            return super()._cause_of(error, stage)
        return Cause.ELSEWHERE
