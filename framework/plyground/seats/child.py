"""Seats whose players run in a child process. Only specs and moves cross its pipe."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from plyground.bots.placement import Placement, Placer
from plyground.bots.plugin_paths import ShownPlugins, files_of_the_game
from plyground.core.limit import Limit
from plyground.core.moves import Move, Side
from plyground.core.settings import MatchSettings
from plyground.core.spec import Spec
from plyground.core.turn import Choice, Forfeit, Turn, as_forfeit
from plyground.errors import (
    BoardError,
    ChildError,
    Killed,
    MachineError,
    NoResult,
    Overdue,
    PlygroundError,
    Unavailable,
)
from plyground.isolation.launch import Launch
from plyground.isolation.worker import Worker
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.seats.base import PlayerSource, Seat, SeatContext
from plyground.seats.blame import Cause, Stage, with_details
from plyground.seats.child_player import ChildPlayer, ChildSetup

_HANDLER = f"{ChildPlayer.__module__}:{ChildPlayer.__name__}"
_SUBMISSIONS_SECONDS_TO_END = 5.0
_MAX_DEPENDENCIES = 5000
_MAX_DEPENDENCY_CHARS = 4096


class ChildSeat(Seat):
    """What all such seats share. The child is kept for every game, unless it hangs or dies."""

    is_child = True

    def __init__(self, source: PlayerSource, context: SeatContext) -> None:
        super().__init__(source, context)
        self._registry = context.registry
        self._settings = context.settings
        is_sandboxed = source.is_sandboxed(context.settings)
        self._may_search = context.settings.allow_search or not source.is_submission
        shown = None
        if source.is_submission or is_sandboxed:
            player, board = Spec.name_of(source.spec), Spec.name_of(context.board)
            shown = ShownPlugins(self._registry, player, board, may_search=self._may_search)
            self._registry = shown.registry
        self._placer = Placer(
            registry=self._registry,
            settings=context.settings,
            is_submission=source.is_submission,
            is_sandboxed=is_sandboxed,
            shown=shown,
        )
        self._placement = Placement(Launch())
        self._hangs_on_results = False
        self._seconds_to_end = context.settings.startup_time
        """The time that it has to hear a result, and to exit."""
        if source.is_submission:  # it must not hold up a whole class after every game
            self._seconds_to_end = min(self._seconds_to_end, _SUBMISSIONS_SECONDS_TO_END)

    def settings_to_repeat(self, settings: MatchSettings) -> MatchSettings:
        """Spell out a submission's conditions, since named alone it is taken for the user's own."""
        limits = self._placer.limits
        memory = limits.memory if limits else None
        return replace(settings, sandbox=self._placer.is_sandboxed, memory=memory)

    def registry_to_repeat(self, registry: Registry, board: str) -> Registry:
        """A submission's author has the plugin of the game, but not all of the instructor's."""
        if not self.source.is_submission:
            return registry
        files = files_of_the_game(registry, Spec.name_of(board))
        if self._may_search:
            files.update(entry.origin for entry in (*registry.solvers, *registry.engines))
        return registry.with_only(files)

    def blamed(self, error: BaseException, stage: Stage) -> BaseException:
        self._placement.name_originals(error)
        if isinstance(error, Unavailable) and self._placer.is_sandboxed:
            error.args = (f"{error} (the sandbox has no network, and none of your variables)",)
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

    def _note_failure_to_finish(self, error: BaseException) -> None:
        self._placement.name_originals(error)
        super()._note_failure_to_finish(error)
        if as_forfeit(error).code == "timeout":  # it would cost as much after every game
            self._hangs_on_results = True

    def _new_launch(self) -> Launch:
        if self._options.before_launch:
            self._options.before_launch()
        return Launch(group=self._options.pause_group, on_output=self.on_output)

    def _cause_of(self, error: BaseException, stage: Stage) -> Cause:
        """Blame the player only for what can have come from its child, and not from our code."""
        is_refusal = isinstance(error, PlygroundError) and not isinstance(error, NoResult)
        is_its_own = isinstance(error, Forfeit | ChildError | Unavailable)
        if is_its_own or (is_refusal and stage == "starting"):
            return super()._cause_of(error, stage)
        return Cause.ELSEWHERE


class IsolatedSeat(ChildSeat):
    """Runs a registered player in a `Worker`. A subclass does the same for a bot file."""

    def __init__(self, source: PlayerSource, context: SeatContext) -> None:
        super().__init__(source, context)
        if context.options.wrapper:
            self.findings = set()
        self._worker: Worker | None = None
        self._first_board = context.board
        self._childs_board = ""
        """The spec of the board on which the child last began a game."""
        self._childs_moves: tuple[Move, ...] = ()
        """The moves of the last position that the child was told."""
        self._childs_limit: Limit | None = None
        self._adapter = ""
        """The name of the adapter that plays a bot file, if one does."""
        self._has_overage = False
        self._more_options: Mapping[str, str] = {}
        self._wants_finish = False
        self._is_spent = False
        """Whether it was interrupted in a call, which leaves it unfit for another game."""

    def start(self, position: Position) -> None:
        super().start(position)
        self._has_overage = self._adapter in self._registry.adapters and not self._settings.clock
        if self._has_overage:
            adapter = self._registry.adapters[self._adapter].target
            self.timekeeper.new_game(adapter.overage(position.board))

    def close(self) -> None:
        self._is_spent = False
        if self._worker:
            self._worker.stop(self._seconds_to_end)

    def set_options(self, options: Mapping[str, str]) -> None:
        if options != self._more_options:
            self.load()
            self._send_options(options)
            self._more_options = options

    def _send_options(self, options: Mapping[str, str]) -> None:
        assert self._worker
        self._worker.call("set_options", dict(options), timeout=self._settings.startup_time)

    def _place(self, launch: Launch) -> tuple[Placement, str, Mapping[str, str]]:
        """Place a new child. Also return the path of a bot file there, and that file's options."""
        return self._placer.place(launch, None), "", {}

    def _launch(self) -> None:
        if self._worker and self._worker.alive and not self._is_spent:
            self._worker.forget_output()
            return
        self.close()
        self._placement, path, file_options = self._place(self._new_launch())
        setup = ChildSetup(
            spec=self.spec,
            path=path,
            file_options=dict(file_options),
            board=self._first_board,
            registry=self._registry.recipe,
            wrapper=self._options.wrapper,
            is_bundled=self.source.is_bundled,
            is_submission=self.source.is_submission,
            shows_logs=self.on_output is not None,
            may_search=self._may_search,
            finds_models=not (self.source.is_submission or self.source.is_baseline),
            modules=sorted(self._placer.shown.modules) if self._placer.shown else None,
            reports_dependencies=self._options.dependencies is not None,
        )
        self._childs_board = ""
        self._childs_limit = None
        self._worker = self._new_worker(setup)
        self._adapter = str(self._worker.call("load", timeout=self._settings.startup_time))
        if self._more_options:
            self._send_options(self._more_options)

    def _new_worker(self, setup: ChildSetup) -> Worker:
        """None of the player's code runs yet, so a failure here is not the player's."""
        try:
            return Worker(
                _HANDLER,
                setup,
                startup_time=max(self._settings.startup_time, MatchSettings.startup_time),
                launch=self._placement.launch,
                on_note=self._add_dependency,
            )
        except Killed:
            raise  # so that it is tried again
        except ChildError as error:
            summary = f"cannot start a process for {self.name}: it {error.message}"
            raise MachineError(with_details(summary, error)) from None
        except PlygroundError as error:
            raise MachineError(f"cannot start a process for {self.name}: {error}") from None

    def _add_dependency(self, name: str) -> None:
        names = self._options.dependencies
        if names is None or len(names) >= _MAX_DEPENDENCIES or len(name) > _MAX_DEPENDENCY_CHARS:
            return
        names.add(name)

    def _start_game(self, position: Position) -> None:
        assert self._worker
        is_plain_function = self.kind == "file" and not (self._adapter or self._wants_finish)
        if is_plain_function and position.spec == self._childs_board:
            return  # it has nothing to prepare, and each turn brings its own moves
        self._childs_board = position.spec
        self._childs_moves = position.moves
        timeout = self._settings.startup_time
        reply = self._worker.call("start", position.spec, position.moves, timeout=timeout)
        self._wants_finish = reply in ("result", "close")
        self.wants_result = reply == "result" and not self._hangs_on_results

    def _finish(self, result: dict[str, Any] | None, side: Side) -> None:
        try:
            if self._wants_finish and self._worker and self._worker.alive:
                self._worker.call("finish", result, side, timeout=self._seconds_to_end)
        except Overdue:
            self._is_spent = True
            raise
        finally:
            if self._is_spent:
                self.close()

    def _ask(self, turn: Turn) -> object:
        assert self._worker
        kept = len(self._childs_moves)
        if turn.history[:kept] != self._childs_moves:
            kept = 0
        self._childs_moves = turn.history
        limit = None
        if turn.limit is not self._childs_limit or self._has_overage:
            self._childs_limit = turn.limit
            limit = self._limit_fields(turn.limit)
        timeout = self.timekeeper.deadline(turn.limit)
        arguments = kept, turn.history[kept:], turn.seed, limit, turn.game_id
        try:
            reply = self._worker.call("move", *arguments, timeout=timeout)
        except Overdue as error:
            error.message += self.timekeeper.terms(turn.limit)
            self._is_spent = True
            raise
        except Unavailable:
            raise
        except PlygroundError as error:
            if isinstance(error, BoardError) and self.source.is_bundled:
                raise
            raise as_forfeit(error) from None  # nothing that a bot sends can excuse it
        match reply:
            case [move, info, list(findings)]:
                if self.findings is not None:
                    self.findings.update(map(str, findings))
                return Choice(move, info)
        return reply

    def _limit_fields(self, limit: Limit) -> dict[str, float | None]:
        """The keywords from which the child makes its `Limit`."""
        fields = {"seconds": limit.seconds}
        if limit.clock is not None:
            fields["clock"] = limit.clock
            fields["opponent_clock"] = limit.opponent_clock
            fields["increment"] = limit.increment
            fields["moves_to_go"] = limit.moves_to_go
        if limit.binding:
            fields |= {"depth": limit.depth, "nodes": limit.nodes, "threads": limit.threads}
            fields["binding"] = True
        if self._has_overage:
            fields["overage"] = self.timekeeper.grace_left
        return fields

    def _lost_since(self, began: float) -> float:
        assert self._worker
        return self._worker.clock.lost_since_start()
