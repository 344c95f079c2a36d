"""One run of training: the workers play, while this process learns and keeps the file fresh."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from plyground.core.limit import Limit
from plyground.core.seeds import derive
from plyground.encoding.sample import MAX_PLIES
from plyground.errors import NoResult, SpecError
from plyground.frontend import setting
from plyground.learning import evaluation, tasks
from plyground.learning.background import LearningThread
from plyground.learning.deadline import Deadline
from plyground.learning.matches import OVERTIME, Match, Pair, Tally, has_time_for_another
from plyground.learning.pickled import Pickled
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
_LEAST_MATCH_SECONDS, _AMPLE_MATCH_SECONDS = 1.5, 40.0
_MOST_MOVE_SECONDS, _LEAST_MOVE_SECONDS = 0.05, 0.01
_PAIRS_WANTED = 25  # for which the moves of the last match are made quicker
_MOST_PAIRS = 200
_SHARE_AGAINST_APPROVED = 0.25  # of the time for matches
_INTERRUPTED = (
    "The model is saved in %s; the same command goes on. `computer` will not use what it has"
    " learnt until a run ends with its last match, for which %s 1 is enough."
)


@dataclass(frozen=True, kw_only=True)
class TrainingConfig:
    """What a run was asked for."""

    start: Position
    registry: Registry
    conditions: Conditions
    file: Path
    is_default_file: bool
    chart: Path | None
    force: bool
    end: Deadline
    on_progress: Callable[[Status], object]


class TrainingLoop:
    """Goes on from what is `saved`, if anything is.

    Ctrl-C is made to wait for a save, and while JAX starts, since that can swallow it.
    """

    def __init__(
        self,
        config: TrainingConfig,
        saved: SavedModel | None,
        runner: Runner,
        uninterrupted: Uninterrupted,
    ) -> None:
        self._config = config
        self._runner = runner
        self._uninterrupted = uninterrupted
        self._workload = Workload(runner)
        self._earlier = saved.totals if saved else Totals()
        self._progress = list(self._earlier.progress)
        self._evaluations = evaluation.EvaluationSchedule(config.end.seconds)
        self._games_scored = 0
        self._last_evaluated: Model | None = None
        self._pair_numbers = count()
        self._pairs: dict[int, Pair] = {}
        self._lots_out = 0
        self._next_save = Deadline(0)

        self._report("setting up", self._earlier)
        self._board, self.saved, self._coach = self._set_up(saved)
        self._learning = LearningThread(self._coach)

    def run(self) -> tuple[Tally, float, Tally | None]:
        """Train. Give the last match, its seconds a move, and any against the approved weights."""
        try:
            self._learn_by_self_play()
            self._save()
            return self._play_for_approval()
        except KeyboardInterrupt:
            self._save()
            if self.saved.totals.positions:
                log.info(_INTERRUPTED, self._config.file, setting("minutes"))
            raise
        except NoResult:  # the workers have failed, and what they played before is sound
            self._save()
            raise
        finally:
            self._learning.close()

    def _set_up(self, saved: SavedModel | None) -> tuple[tasks.BoardInfo, SavedModel, "Coach"]:
        """The workers start, and one of them describes the board, while this process loads JAX."""
        config = self._config
        patience = Deadline(max(config.end.left, _PATIENCE_SECONDS))
        features = Pickled(saved.latest.features) if saved else None
        self._workload.add(partial(tasks.describe_board, config.conditions, features))
        self._workload.fill(lambda: partial(tasks.warm_up, config.conditions), per_worker=1)
        with self._uninterrupted:
            from plyground.learning.coach import Coach
            from plyground.learning.learner import new_model

        board = None
        while not board:
            self._require_time(patience)
            self._runner.count()  # which raises if a cluster has failed
            board = next(filter(None, self._workload.results(_POLL_SECONDS)), None)
            self._report("setting up", self._earlier)

        seed = config.conditions.seed
        if not saved:
            model = new_model(board.features.load(config.start, config.registry), seed)
            saved = SavedModel(board.identity, model, Totals())
        with self._uninterrupted:
            return board, saved, Coach(saved.latest, board.symmetries, seed, saved.totals.positions)

    def _learn_by_self_play(self) -> None:
        config, coach, learning = self._config, self._coach, self._learning
        length = config.end.left - self._match_seconds() - _LAST_LEARNING_SECONDS
        length = max(_LEAST_SELF_PLAY_SECONDS, length)
        lots_end, end = Deadline(length), Deadline(length + _LAST_LEARNING_SECONDS)
        patience = Deadline(length + _PATIENCE_SECONDS)

        def next_task() -> Task | None:
            if lots_end.left:
                return self._lot(lots_end)
            return None if coach.positions else self._lot(Deadline(_LEAST_SELF_PLAY_SECONDS))

        first_model = learning.model
        while True:
            self._workload.fill(next_task, per_worker=2)
            self._evaluate_if_due(1 - lots_end.left / length)
            self._take_results("learning")
            learning.go_on(lots_end.left / length)
            if not self._next_save.left:
                self._save()
            if coach.positions and learning.is_idle and not (lots_end.left or self._lots_out):
                return
            if learning.model is first_model:  # even the shortest run learns something
                self._require_time(patience)
            elif not end.left:
                return

    def _match_seconds(self) -> float:
        """A short run that goes on from long training has all of that to test."""
        seconds = self._config.end.seconds
        for_all = _MATCH_SHARE * (seconds + self._earlier.seconds)
        affordable = min(for_all, seconds / 2, _AMPLE_MATCH_SECONDS)
        return max(_LEAST_MATCH_SECONDS, _MATCH_SHARE * seconds, affordable)

    def _play_for_approval(self) -> tuple[Tally, float, Tally | None]:
        against_approved = None
        if self.saved.approved:
            limit = evaluation.MODEL_LIMIT
            match = self._match(limit, limit, opponent=self.saved.approved.model)
            against_approved = self._play(match, _SHARE_AGAINST_APPROVED * self._config.end.left)

        move_seconds = self._move_seconds()
        limit = Limit(seconds=move_seconds)
        tally = self._play(self._match(limit, limit), self._config.end.left)
        result = LastMatch("untrained computer", tally.games, tally.score or 0, tally.is_clear_win)
        is_weaker = against_approved is not None and not against_approved.has_half_the_points
        self.saved = self.saved.after_match(result, is_weaker=is_weaker)
        self._save()
        return tally, move_seconds, against_approved

    def _move_seconds(self) -> float:
        plies = min(MAX_PLIES, self._coach.positions / max(1, self._coach.games))
        seconds = self._config.end.left * self._runner.count() / (2 * _PAIRS_WANTED * plies)
        return round(max(_LEAST_MOVE_SECONDS, min(_MOST_MOVE_SECONDS, seconds)), 3)

    def _match(
        self, model_limit: Limit, opponent_limit: Limit, opponent: Model | None = None
    ) -> Pickled[Match]:
        match = Match(
            model=self._learning.model,
            model_limit=model_limit,
            opponent=opponent,
            opponent_limit=opponent_limit,
            openings=self._board.openings,
            seed=derive(self._config.conditions.seed, self._totals().positions),
        )
        return Pickled(match)

    def _play(self, match: Pickled[Match], seconds: float) -> Tally:
        """Play pairs for about so long. One whose result does not come in time is unfinished."""
        config = self._config
        deadline = Deadline(seconds)
        cut_off = Deadline(config.end.left + OVERTIME + 1)
        numbers: list[int] = []

        def next_pair() -> Task | None:
            rounds = len(numbers) // max(1, self._runner.count())
            if len(numbers) == _MOST_PAIRS or not has_time_for_another(rounds, deadline):
                return None
            numbers.append(next(self._pair_numbers))
            return partial(tasks.play_pair, config.conditions, match, numbers[-1], config.end)

        while cut_off.left:
            self._workload.fill(next_pair, per_worker=1)
            if numbers and all(number in self._pairs for number in numbers):
                break
            self._take_results("last match")
        return Tally([self._pairs.get(number, (None, None)) for number in numbers])

    def _lot(self, deadline: Deadline) -> Task:
        self._lots_out += 1
        lot = replace(self._coach.next_lot(deadline.left), model=self._learning.model)
        return partial(tasks.play_lot, self._config.conditions, Pickled(lot), deadline)

    def _evaluate_if_due(self, share_done: float) -> None:
        model, schedule = self._learning.model, self._evaluations
        if model is self._last_evaluated or not schedule.begin(share_done):
            return
        self._last_evaluated = model
        match = self._match(evaluation.MODEL_LIMIT, evaluation.OPPONENT_LIMIT)
        times = self._totals().seconds, schedule.seconds_each, self._config.end
        self._workload.add(partial(tasks.evaluate, self._config.conditions, match, *times))

    def _take_results(self, stage: Stage) -> None:
        for result in self._workload.results(_POLL_SECONDS):
            match result:
                case tasks.LotResult(played):
                    self._lots_out -= 1
                    if played:
                        self._learning.add(played)
                case tasks.PairResult(number, pair):
                    self._pairs[number] = pair
                case tasks.EvaluationResult(seconds, tally, took):
                    self._evaluations.finish(took)
                    if tally.score is not None:
                        point = Progress(seconds, evaluation.OPPONENT, round(tally.score, 3))
                        self._progress.append(point)
                        self._games_scored = tally.games
        self._report(stage, self._totals())

    def _report(self, stage: Stage, totals: Totals) -> None:
        end = self._config.end
        status = Status(stage, end.elapsed, end.seconds, totals, self._games_scored)
        self._config.on_progress(status)

    def _save(self) -> None:
        if not self._coach.positions:
            return
        with self._uninterrupted:
            self.saved = replace(self.saved, latest=self._learning.model, totals=self._totals())
            write_model(self._config.file, self.saved, force=self._config.force)
        self._next_save = Deadline(_SAVING_SECONDS)

    def _totals(self) -> Totals:
        return Totals(
            games=self._earlier.games + self._coach.games,
            positions=self._earlier.positions + self._coach.positions,
            seconds=round(self._earlier.seconds + self._config.end.elapsed, 1),
            progress=tuple(self._progress),
        )

    def _require_time(self, patience: Deadline) -> None:
        config = self._config
        if not patience.left:
            raise SpecError(
                f"learning {config.start.spec} had not begun after {config.end.elapsed:.0f} s; "
                f"give more {setting('minutes')}, or see with `plyground check` why it is slow"
            )
