"""Grading: from a download and a rubric to a grades folder, brought up to date on each run."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from plyground.bots.bundle import Bundle
from plyground.errors import SpecError
from plyground.frontend import setting
from plyground.grading.class_list import ClassList, Student
from plyground.grading.entrants import baselines_of, students_in
from plyground.grading.feedback import Feedback
from plyground.grading.folder import GAMES, GradesFolder
from plyground.grading.gauntlet import Gauntlet
from plyground.grading.marks import Marks
from plyground.grading.migration import labels_in, migrate
from plyground.grading.overrides import OVERRIDES, Overrides, read_overrides
from plyground.grading.rubric import Rubric
from plyground.grading.stores import refuse_another_board, refuse_other_games, store_for
from plyground.registry.registry import Registry
from plyground.seats.placement import require_sandbox
from plyground.storage.lock import sole_writer
from plyground.text import listing
from plyground.tournaments.entrants import Entrant, holds_submissions
from plyground.tournaments.executors import runner_for
from plyground.tournaments.plan import TournamentConfig

log = logging.getLogger("plyground")


def grade(
    path: Path,
    rubric: Rubric,
    out: Path,
    registry: Registry,
    *,
    one: bool,
    withdraw: Collection[str],
    force: bool,
    no_sandbox: bool,
    ponder: bool,
    workers: int | None,
    revert: Collection[str] = (),
) -> list[Marks]:
    """Grade a class, or `one` student's folder or zip, or a file; and write the folder `out`.

    The marks are those of everyone in `out`, whether or not they are in this download.
    """
    if path.is_dir() and out.resolve().is_relative_to(path.resolve()):
        raise SpecError(
            f"{out} is inside {path}, and would be graded too; choose another {setting('out')}"
        )
    one = one or not holds_submissions(path, registry)
    baselines = baselines_of(rubric, registry)
    found = students_in(path, rubric.board, registry, one=one, known=labels_in(out))
    settings = replace(
        rubric.settings,
        sandbox=False if no_sandbox else None,
        private=tuple(str(each.absolute()) for each in (path, out, rubric.folder)),
    )
    require_sandbox([each.source for each in found], settings)
    runner = runner_for([*found, *baselines], workers, None, ponder=ponder, sandbox=False)

    folder = GradesFolder(out, force=force)
    with sole_writer(out / GAMES):
        refuse_other_games(out)
        class_list = folder.read_class_list() or migrate(folder)
        if not force and _holds_a_classes_grades(out, class_list):
            refuse_another_board(out, rubric.board)
        enrolled = class_list.enrol(found, revert)
        class_list.withdraw(withdraw)
        class_list.refuse_two_marks()
        present = _present(enrolled, class_list)
        results_of = _single_student(present if one else [], class_list)
        _checked_overrides(folder, class_list, results_of)
        folder.make_private()
        folder.write_class_list(class_list)

        config = TournamentConfig(
            entrants=[*present, *baselines],
            board=rubric.board,
            games=rubric.games,
            seed=rubric.seed,
            openings=rubric.openings,
            gauntlet=True,
            ponder=ponder,
            whole_pairs=True,
            settings=settings,
            plugins=tuple(map(Bundle.gather, registry.files)),
        )
        opponents = [level.opponent for level in rubric.levels]
        with (
            store_for(config, out) as store,
            Gauntlet(config, class_list.current, opponents, store, runner, registry) as gauntlet,
        ):
            gauntlet.play()
            marks = _complete_marks(class_list.current, rubric, gauntlet, registry)
            lessons = gauntlet.lessons([loss for each in marks for loss in each.losses])
        _require_everyone(class_list.current, marks)

        # Again, as the instructor may have edited the folder while the games were played.
        overrides = _checked_overrides(folder, class_list, results_of)
        marks = [replace(each, override=overrides.by_label.get(each.label)) for each in marks]
        folder.write(class_list, marks, Feedback(rubric, lessons, registry), results_of)
    return marks


def _holds_a_classes_grades(out: Path, class_list: ClassList) -> bool:
    """Not so if nobody has a mark yet, or one person has been trying rubrics."""
    if not class_list.gradebook:
        return False
    return not class_list.is_one_persons or (out / OVERRIDES).exists()


def _present(enrolled: Sequence[Entrant], class_list: ClassList) -> list[Entrant]:
    """Those of the download who are to be graded. It logs who else there is."""
    current = [each.label for each in class_list.current]
    downloaded = [each.label for each in enrolled]
    left_out = [label for label in downloaded if label not in current]
    if left_out:
        log.info(
            "Withdrawn, but in the download, and so back in a run without %s: %s",
            setting("withdraw"),
            listing(left_out),
        )
    kept = [label for label in current if label not in downloaded]
    if kept:
        log.info("Kept, though their latest work is not in this download: %s", listing(kept, 10))
    return [each for each in enrolled if each.label in current]


def _single_student(submitted: Sequence[Entrant], class_list: ClassList) -> str | None:
    """Whose results go at the top of the folder: the one submission's, or the only student's."""
    if submitted:
        return submitted[0].label
    if len(class_list.current) == 1:
        return class_list.current[0].label
    return None


def _checked_overrides(
    folder: GradesFolder, class_list: ClassList, results_of: str | None
) -> Overrides:
    """The instructor's overrides, once it is sure that writing the folder would lose nothing."""
    overrides = read_overrides(folder.path, class_list.labels)
    folder.check(class_list, overrides, with_results=results_of is not None)
    return overrides


def _complete_marks(
    students: Sequence[Student], rubric: Rubric, gauntlet: Gauntlet, registry: Registry
) -> list[Marks]:
    """Those of the students who have played all their games."""
    marks = []
    for student in students:
        games = gauntlet.games_of(student)
        if all(len(played) == rubric.games for played in games.values()):
            marks.append(Marks.of(student.label, student.id, rubric.levels, games, registry))
    return marks


def _require_everyone(students: Sequence[Student], marks: Sequence[Marks]) -> None:
    """A gradebook leaves nobody out, and never has marks from two rubrics."""
    marked = {each.label for each in marks}
    lacking = [each.label for each in students if each.label not in marked]
    if lacking:
        raise SpecError(
            "these have games to play, and their latest work is not in this download: "
            f"{listing(lacking)}. "
            "The games so far are stored, and the gradebook and the pages are as they were. "
            f"Now grade their submissions into the same {setting('out')}, "
            f"or take each out with {setting('withdraw')} LABEL"
        )
