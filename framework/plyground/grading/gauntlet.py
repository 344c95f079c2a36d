"""The games of a class against a rubric's baselines, brought up to date."""

import logging
from collections import deque
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property, partial

from plyground.frontend import progress
from plyground.grading.class_list import Student
from plyground.grading.entrants import baseline_label
from plyground.grading.lessons import Lesson, find_lesson
from plyground.grading.marks import Played
from plyground.registry.registry import Registry
from plyground.storage import queries
from plyground.storage.lessons import read_lessons, write_lesson
from plyground.storage.roster import read_roster
from plyground.storage.store import Store
from plyground.tournaments.coordinator import Coordinator
from plyground.tournaments.dispatch import Dispatcher
from plyground.tournaments.plan import TournamentConfig
from plyground.tournaments.runner import Runner

log = logging.getLogger("plyground")


class Gauntlet(ExitStack):
    """Use it in `with`, which stops the workers. None starts until there is work for one.

    `students` are the whole class. Those who are not among the config's entrants keep their
    games, and play no more.
    """

    def __init__(
        self,
        config: TournamentConfig,
        students: Sequence[Student],
        opponents: Collection[str],
        store: Store,
        runner: AbstractContextManager[Runner],
        registry: Registry,
    ) -> None:
        super().__init__()
        self._opponents = opponents
        self._store = store
        self._runner = runner
        self._registry = registry

        present = {entrant.label for entrant in config.entrants}
        absent = [each.label for each in students if each.label not in present]
        coordinator = partial(Coordinator, config, store, registry, update=True, absent=absent)
        self._coordinator = coordinator()
        self._roster = {each.label: each for each in read_roster(store)}
        void = [each.label for each in students if self._has_void_games(each)]
        if void:
            self._coordinator = coordinator(replay=void)

    def play(self) -> None:
        """Play the games that the students who are at hand lack."""
        self._coordinator.announce()
        if not self._coordinator.remaining():
            return
        for entrant in self._coordinator.try_entrants(self._dispatcher):
            assert entrant.failure
            log.info("%s will forfeit its games: it %s", entrant.label, entrant.failure.message)
        self._coordinator.play(self._dispatcher)

    def games_of(self, student: Student) -> dict[str, list[Played]]:
        """Those that count, by opponent."""
        games: dict[str, list[Played]] = {opponent: [] for opponent in self._opponents}
        if student.label not in self._roster:
            return games
        for opponent, played in games.items():
            pair = self._roster[student.label].id, self._roster[baseline_label(opponent)].id
            for index, (game_id, game) in enumerate(queries.games_between(self._store, *pair)):
                played.append(Played(game_id, index, opponent, game))
        return games

    def lessons(self, losses: Sequence[Played]) -> dict[int, Lesson]:
        """Those of these losses, by the game's id. Each is found once, and stored."""
        stored = read_lessons(self._store)
        lessons = {game_id: Lesson.from_json(each) for game_id, each in stored.items()}
        waiting = deque(loss for loss in losses if loss.game_id not in lessons)
        if not waiting:
            return lessons
        dispatcher = self._dispatcher
        with progress("Reviewing", len(waiting)) as advance:
            for loss, lesson in dispatcher.run(
                lambda _: waiting.popleft() if waiting else None,
                lambda loss: partial(find_lesson, dispatcher.conditions, loss),
            ):
                lessons[loss.game_id] = lesson
                write_lesson(self._store, loss.game_id, lesson.to_json())
                advance(1)
        return lessons

    @cached_property
    def _dispatcher(self) -> Dispatcher:
        return self.enter_context(self._coordinator.dispatcher(self._runner))

    def _has_void_games(self, student: Student) -> bool:
        """Whether the store counts games of theirs that no grade may rest on."""
        games = [each for played in self.games_of(student).values() for each in played]
        if not games:
            return False
        # A store that was set aside knows nothing of what has been handed in since.
        is_outdated = self._roster[student.label].facts["files"] != student.files
        return is_outdated or any(each.baseline_was_cut_short(self._registry) for each in games)
