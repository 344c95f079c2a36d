"""One run of training: the workers play, while this process learns and keeps the file fresh."""

import logging
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from plyground.core.limit import Limit
from plyground.core.seeds import derive
from plyground.errors import NoResult, SpecError
from plyground.frontend import setting
from plyground.learning import tasks
from plyground.learning.background import BackgroundLearning
from plyground.learning.checkpoints import OPPONENT, Checkpoints
from plyground.learning.deadline import Deadline
from plyground.learning.matches import OVERTIME, Pair, PairedGames, Tally
from plyground.learning.training import Stage, Status
from plyground.matches.stopping import Uninterrupted
from plyground.models.format import LastMatch, Progress, Totals
from plyground.models.model import Model
from plyground.models.saved import SavedModel
from plyground.models.saving import write_model
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.tournaments.workers.pool import Conditions
from plyground.tournaments.workers.runner import Runner, Task
from plyground.tournaments.workers.workload import Workload

if TYPE_CHECKING:
    from plyground.learning.coach import Coach

log = logging.getLogger("plyground")

_POLL_SECONDS = 0.05
_SAVING_SECONDS = 5.0
_PATIENCE_SECONDS = 60.0  # for the steps that even the shortest run cannot do without
_LEAST_SELF_PLAY_SECONDS = 1.0
_LAST_LEARNING_SECONDS = 1.0
_MATCH_SHARE = 0.07
_LEAST_MATCH_SECONDS = 1.5
_MOST_MOVE_SECONDS, _LEAST_MOVE_SECONDS = 0.05, 0.01
_PAIRS_WANTED = 10  # for which the moves of a short run's match are made quicker


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What a run was asked for."""

    start: Position
    registry: Registry
    conditions: Conditions
    file: Path
    force: bool
    began: float
    """By the monotonic clock."""
    seconds: float
    end: Deadline
    on_progress: Callable[[Status], object]


class Session:
    """Goes on from what is `saved`, if anything is.

    Ctrl-C is made to wait for a save, and while JAX starts, since that can swallow it.
    """

    def __init__(
        self, plan: Plan, saved: SavedModel | None, runner: Runner, uninterrupted: Uninterrupted
    ) -> None:
        self._plan = plan
        self._runner = runner
        self._uninterrupted = uninterrupted
        self._workload = Workload(runner)
        self._earlier = saved.totals if saved else Totals()
        self._progress = list(self._earlier.progress)
        self._pairs: list[Pair] = []
        self._last_checked: Model | None = None
        self._lots_out = 0
        self._next_save = Deadline(0)

        plan.on_progress(Status("setting up", self._seconds(), plan.seconds, self._earlier))
        self._study, self.saved, self._coach = self._set_up(saved)
        self._learning = BackgroundLearning(self._coach)
        self._checkpoints = Checkpoints(
            plan.seconds, runner.count(), self._study.openings, plan.end
        )

    def run(self) -> tuple[Tally, float]:
        """Train, and give the last match with its seconds a move."""
        try:
            self._learn_by_self_play()
            return self._play_the_last_match()
        except KeyboardInterrupt:
            self._save()
            if self.saved.totals.games:
                log.info("The model is saved in %s; the same command goes on.", self._plan.file)
            raise
        except NoResult:  # the workers have failed, and what they played before is sound
            self._save()
            raise
        finally:
            self._learning.close()

    def _set_up(self, saved: SavedModel | None) -> tuple[tasks.Study, SavedModel, "Coach"]:
        """The workers start, and one of them studies the board, while this process loads JAX."""
        plan = self._plan
        patience = Deadline(max(plan.end.left, _PATIENCE_SECONDS))
        features = tasks.packed(saved.latest.features) if saved else None
        self._workload.add(partial(tasks.study, plan.conditions, features))
        self._workload.fill(lambda: partial(tasks.warm_up, plan.conditions), per_worker=1)
        with self._uninterrupted:
            from plyground.learning.coach import Coach
            from plyground.learning.learner import new_model

        study = None
        while not study:
            self._require_time(patience)
            self._runner.count()  # which raises if a cluster has failed
            study = next(filter(None, self._workload.results(_POLL_SECONDS)), None)
            plan.on_progress(Status("setting up", self._seconds(), plan.seconds, self._earlier))

        seed = plan.conditions.seed
        if not saved:
            model = new_model(tasks.unpacked(study.features, plan.start, plan.registry), seed)
            saved = SavedModel(study.identity, model, Totals())
        with self._uninterrupted:
            return study, saved, Coach(saved.latest, study.symmetries, seed, saved.totals.positions)

    def _learn_by_self_play(self) -> None:
        plan, coach, learning = self._plan, self._coach, self._learning
        match_seconds = max(_LEAST_MATCH_SECONDS, _MATCH_SHARE * plan.seconds)
        length = plan.end.left - match_seconds - _LAST_LEARNING_SECONDS
        length = max(_LEAST_SELF_PLAY_SECONDS, length)
        lots_end, end = Deadline(length), Deadline(length + _LAST_LEARNING_SECONDS)
        patience = Deadline(length + _PATIENCE_SECONDS)

        def next_task() -> Task | None:
            if lots_end.left:
                return self._lot(lots_end)
            return None if coach.games else self._lot(Deadline(_LEAST_SELF_PLAY_SECONDS))

        first_model = learning.model
        while True:
            self._workload.fill(next_task, per_worker=2)
            self._check_progress(1 - lots_end.left / length)
            self._take_results("learning")
            learning.go_on(lots_end.left / length)
            if not self._next_save.left:
                self._save()
            if coach.games and learning.is_idle and not (lots_end.left or self._lots_out):
                return
            if learning.model is first_model:  # even the shortest run learns something
                self._require_time(patience)
            elif not end.left:
                return

    def _play_the_last_match(self) -> tuple[Tally, float]:
        plan = self._plan
        workers = max(1, self._runner.count())
        plies = 2 * _PAIRS_WANTED * self._coach.positions / self._coach.games
        move_seconds = plan.end.left * workers / plies
        move_seconds = round(max(_LEAST_MOVE_SECONDS, min(_MOST_MOVE_SECONDS, move_seconds)), 3)

        model = self._packed_model()
        for first in range(workers):
            games = PairedGames(
                numbers=range(first, sys.maxsize, workers),
                openings=self._study.openings,
                seed=derive(plan.conditions.seed, self._totals().positions),
                model_limit=Limit(seconds=move_seconds),
                opponent_limit=Limit(seconds=move_seconds),
                deadline=plan.end,
            )
            self._workload.add(partial(tasks.play_pairs, plan.conditions, games, model))
        self._save()
        cut_off = Deadline(plan.end.left + OVERTIME + 1)
        while cut_off.left and not self._workload.is_done:
            self._take_results("last match")

        tally = Tally(self._pairs)
        match = LastMatch("untrained computer", tally.games, tally.score or 0.0, tally.is_clear_win)
        self._save(match)
        return tally, move_seconds

    def _lot(self, deadline: Deadline) -> Task:
        self._lots_out += 1
        lot = replace(self._coach.next_lot(deadline.left), model=self._packed_model())
        return partial(tasks.play_lot, self._plan.conditions, lot, deadline)

    def _check_progress(self, share_done: float) -> None:
        if self._learning.model is self._last_checked:
            return
        if games := self._checkpoints.due(share_done):
            self._last_checked = self._learning.model
            check = partial(tasks.play_pairs, self._plan.conditions, games, self._packed_model())
            self._workload.add(partial(check, checkpoint=self._totals().seconds))

    def _take_results(self, stage: Stage) -> None:
        for result in self._workload.results(_POLL_SECONDS):
            match result:
                case tasks.LotResult(played):
                    self._lots_out -= 1
                    if played:
                        self._learning.add(played)
                case tasks.PlayedPairs(pairs, _, None):
                    self._pairs += pairs
                case tasks.PlayedPairs(pairs, seconds, float(checkpoint)):
                    self._checkpoints.finished(seconds)
                    if (score := Tally(pairs).score) is not None:
                        self._progress.append(Progress(checkpoint, OPPONENT, round(score, 3)))
        self._plan.on_progress(Status(stage, self._seconds(), self._plan.seconds, self._totals()))

    def _save(self, match: LastMatch | None = None) -> None:
        if not self._coach.games:
            return
        saved = replace(self.saved, latest=self._learning.model, totals=self._totals())
        with self._uninterrupted:
            self.saved = saved.after_match(match) if match else saved
            write_model(self._plan.file, self.saved, force=self._plan.force)
        self._next_save = Deadline(_SAVING_SECONDS)

    def _packed_model(self) -> Model:
        return replace(self._learning.model, features=self._study.features)

    def _totals(self) -> Totals:
        return Totals(
            games=self._earlier.games + self._coach.games,
            positions=self._earlier.positions + self._coach.positions,
            seconds=round(self._earlier.seconds + self._seconds(), 1),
            progress=tuple(self._progress),
        )

    def _seconds(self) -> float:
        return time.monotonic() - self._plan.began

    def _require_time(self, patience: Deadline) -> None:
        if not patience.left:
            raise SpecError(
                f"learning {self._plan.start.spec} had not begun after {self._seconds():.0f} s; "
                f"give more {setting('minutes')}, or make the board quicker"
            )
