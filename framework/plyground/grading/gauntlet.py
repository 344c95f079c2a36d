"""The tournament behind a grade, in which each student meets each of the rubric's baselines."""

import contextlib
import itertools
import logging
import os
import tempfile
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from plyground.core.spec import Spec
from plyground.errors import SpecError
from plyground.files.inputs import naming
from plyground.frontend import progress
from plyground.grading.class_list import Student, plain_name
from plyground.grading.marks import Marks, Played
from plyground.grading.rubric import Rubric
from plyground.registry.registry import Registry
from plyground.reviews.turning_point import TurningPoint
from plyground.seats.host import files_of
from plyground.seats.registered import RegisteredSource
from plyground.storage import queries
from plyground.storage.lessons import read_lessons, write_lesson
from plyground.storage.roster import read_roster
from plyground.storage.store import Store
from plyground.submissions.find import find_one, names_around
from plyground.text import listing
from plyground.tournaments.config import TournamentConfig
from plyground.tournaments.entrants import (
    Entrant,
    entrant_of,
    gather,
    holds_submissions,
    in_private_copy,
)
from plyground.tournaments.formats import Format
from plyground.tournaments.formats.schedule import Rounds, Schedule
from plyground.tournaments.tournament import Tournament

log = logging.getLogger("plyground")

STUDENT_KEY = "student"
"""Every student has this key, and so the same seeds."""
_BASELINE = "baseline "
"""In a store, a baseline's label is this and then its spec, whatever a rubric labels it."""


class _StudentsAgainstBaselines(Schedule):
    """The students are the challengers. As `games` is even, it does not matter who starts."""

    plays_in_rounds = False
    has_challengers = True

    def total(self) -> int:
        return self.games * len(self.next_round([]))

    def next_round(self, played: Rounds) -> list[tuple[int, int]]:
        baselines = [entrant for entrant in self.entrants if entrant not in self.challengers]
        return list(itertools.product(self.challengers, baselines))


GAUNTLET = Format("gauntlet", _StudentsAgainstBaselines)
"""It is not the registry's, since a plugin may take that name, and must change no grade."""


def students_in(
    path: Path, board: str, registry: Registry, *, one: bool, known: Collection[str] = ()
) -> list[Entrant]:
    """Return an entrant for each student in a download, or for `one` student's work.

    `known` are the labels of the students who have been graded before.
    """
    owner = _known_owner(path, known)
    if path.is_file() and path.suffix in ("", ".exe") and os.access(path, os.X_OK):
        with contextlib.chdir(path.parent):
            found = gather([f"./{path.name}"], board, registry, sandbox=True)
    elif one or owner or not holds_submissions(path, registry):
        with tempfile.TemporaryDirectory(prefix="plyground-") as scratch:
            found = [
                entrant_of(find_one(path, Path(scratch).resolve(), registry=registry), registry)
            ]
    else:
        # With the slash, a folder cannot be taken for a player of that name.
        argument = f"{path}/" if path.is_dir() else str(path)
        found = gather([argument], board, registry, sandbox=True)
    if not found:
        raise SpecError(
            f"{path} holds no submission; give a bot's file, or a folder or zip of them"
        )
    if owner and not found[0].student_id and found[0].label != owner:
        log.info("All of %s is taken as the work of %s, as a folder has that name.", path, owner)
        found = [replace(found[0], label=owner)]
    return [_as_student(in_private_copy(each)) for each in found]


def baselines_of(rubric: Rubric) -> list[Entrant]:
    """Return an entrant for each opponent that a level names. They are the instructor's own."""
    baselines = []
    for opponent in rubric.opponents.values():
        with naming(f"the rubric's opponent {opponent}"), contextlib.chdir(rubric.folder):
            baselines.append(_baseline(opponent, rubric.board, rubric.registry))
    return baselines


def play_gauntlet(
    config: TournamentConfig,
    students: Sequence[Student],
    rubric: Rubric,
    store: Store,
) -> tuple[list[Marks], dict[int, TurningPoint]]:
    """Play the missing games. Return the marks of those who have played all, and their lessons.

    `students` are the whole class. Those who are not among the config's entrants keep their
    games, and play no more.
    """
    registry = rubric.registry
    present = {entrant.label for entrant in config.entrants}
    absent = [each.label for each in students if each.label not in present]
    void = _students_with_void_games(students, absent, rubric, store)
    with Tournament(config, store, registry, update=True, absent=absent, replay=void) as tournament:
        tournament.play()
        marks = []
        for student, games in _games_of(students, rubric, store).items():
            if len(games) == rubric.games * len(rubric.opponents):
                marks.append(Marks.of(student.label, student.id, rubric, games, registry))
        return marks, lessons_for(marks, tournament, store)


def _games_of(
    students: Sequence[Student], rubric: Rubric, store: Store
) -> dict[Student, list[Played]]:
    """Return the games that count of each student, against each of the rubric's baselines."""
    ids = {each.label: each.id for each in read_roster(store)}
    games: dict[Student, list[Played]] = {student: [] for student in students}
    for student, opponent in itertools.product(students, rubric.opponents):
        baseline = _BASELINE + rubric.opponents[opponent]
        if student.label in ids and baseline in ids:
            stored = queries.games_between(store, ids[student.label], ids[baseline])
            for number, (game_id, game) in enumerate(stored):
                games[student].append(Played(game_id, number, opponent, game))
    return games


def _students_with_void_games(
    students: Sequence[Student],
    absent: Collection[str],
    rubric: Rubric,
    store: Store,
) -> list[str]:
    """Return the labels of the students who have stored games that no grade may rest on."""
    stored_files = {each.label: each.files for each in read_roster(store)}
    void = []
    for student, games in _games_of(students, rubric, store).items():
        if not games:
            continue
        # A store that was set aside knows nothing of what has been handed in since.
        is_outdated = student.label in absent and stored_files[student.label] != student.files
        if is_outdated or any(each.baseline_was_cut_short(rubric.registry) for each in games):
            void.append(student.label)
    return void


def lessons_for(
    marks: list[Marks], tournament: Tournament, store: Store
) -> dict[int, TurningPoint]:
    """Review the losses that will be shown. That is slow, so each is stored, by its game's id."""
    lessons = {}
    for game_id, stored in read_lessons(store).items():
        lessons[game_id] = TurningPoint(stored["kind"], stored["ply"], tuple(stored["better"]))
    while True:
        losses = [loss for each in marks for loss in each.losses(lessons)]
        unreviewed = [loss for loss in losses if loss.game_id not in lessons]
        if not unreviewed:
            return lessons
        with progress("Reviewing", len(unreviewed)) as advance:
            for loss, lesson in tournament.run_on_workers(Played.lesson, unreviewed):
                lessons[loss.game_id] = lesson
                stored = {"kind": lesson.kind, "ply": lesson.ply, "better": lesson.better}
                write_lesson(store, loss.game_id, stored)
                advance(1)


def _known_owner(path: Path, known: Collection[str]) -> str:
    """Return the name of a known student that the path or a folder around it has, if any."""
    students = set(map(plain_name, known))
    owners = {plain_name(name): name for name in names_around(path) if plain_name(name) in students}
    if len(owners) > 1:
        raise SpecError(
            f"{path} could be the work of any of {listing(list(owners.values()))}; "
            "put it in a folder that is named after its student, and give that folder"
        )
    return next(iter(owners.values()), "")


def _as_student(entrant: Entrant) -> Entrant:
    label = entrant.label
    if label.startswith(_BASELINE):
        label = f"{label} (student)"
    source = replace(entrant.source, is_submission=True)
    return replace(entrant, label=label, source=source, key=STUDENT_KEY)


def _baseline(opponent: str, board: str, registry: Registry) -> Entrant:
    found = gather([opponent], board, registry, sandbox=True)
    if len(found) != 1:
        raise SpecError("it must be one player")
    entrant = in_private_copy(found[0])
    reason = entrant.source.why_effort_varies(registry)
    if reason:  # one that does not say is judged as it plays
        raise SpecError(f"grades against it would not repeat, as {reason}")
    source = replace(entrant.source, is_submission=False, is_baseline=True)
    if isinstance(source, RegisteredSource) and source.has_files:
        source = replace(source, spec=_with_whole_paths(source.spec, board, registry))
    # In a gauntlet, the entrants of argument 0 meet all the others.
    return replace(entrant, label=_BASELINE + opponent, source=source, key=opponent, argument=1)


def _with_whole_paths(player: str, board: str, registry: Registry) -> str:
    """Return a spec whose options name the same files from any folder."""
    spec = Spec.parse(player)
    files = {file.absolute() for file in files_of(player, board, registry)}
    paths = {key: Path(value).absolute() for key, value in spec.options.items()}
    return str(spec.with_options({key: str(path) for key, path in paths.items() if path in files}))
