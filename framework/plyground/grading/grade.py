"""From a download and a rubric to a grades folder, which each run brings up to date."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from plyground.bots.bundle import Bundle
from plyground.errors import SpecError
from plyground.frontend import setting
from plyground.grading.class_list import ClassList, Student
from plyground.grading.feedback import Feedback
from plyground.grading.folder import GradesFolder
from plyground.grading.gauntlet import GAUNTLET, baselines_of, play_gauntlet, students_in
from plyground.grading.marks import Marks
from plyground.grading.migration import labels_in, migrate
from plyground.grading.reseeding import reseeded
from plyground.grading.rubric import Rubric
from plyground.grading.uploads import MOODLE, MOODLE_FEEDBACK
from plyground.grading.worksheet import WORKSHEET
from plyground.seats.resolving import require_sandbox
from plyground.storage.lock import sole_writer
from plyground.text import listing
from plyground.tournaments.config import TournamentConfig
from plyground.tournaments.entrants import Entrant, holds_submissions

log = logging.getLogger("plyground")


def grade(
    path: Path,
    rubric: Rubric,
    out: Path,
    *,
    one: bool = False,
    seed: int | None = None,
    withdraw: Collection[str] = (),
    revert: Collection[str] = (),
    force: bool = False,
    no_sandbox: bool = False,
    ponder: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
) -> list[Marks]:
    """Grade a class, a file, or `one` student's folder or zip, and write the folder `out`.

    Returns the marks of everyone in `out`, whether or not they are in this download.
    A `seed` takes the place of the rubric's, also in later runs into `out`.
    """
    if path.is_dir() and out.resolve().is_relative_to(path.resolve()):
        raise SpecError(
            f"{out} is inside {path}, and would be graded too; choose another {setting('out')}"
        )
    registry = rubric.registry
    one = one or not holds_submissions(path, registry)
    folder = GradesFolder(out, force=force)
    baselines = baselines_of(rubric)
    download = students_in(path, rubric.board, registry, one=one, known=labels_in(folder))
    settings = replace(
        rubric.settings,
        sandbox=False if no_sandbox else None,
        private=tuple(str(each.absolute()) for each in (path, out, rubric.folder)),
    )
    require_sandbox([each.source for each in download], settings)

    folder.create()
    with sole_writer(folder.games), registry.as_the_runs():
        class_list = folder.read_class_list() or migrate(folder)
        folder.check_games(class_list, rubric.board)
        present = _enrol(download, class_list, withdraw, revert)
        results_of = _single_student(present if one else [], class_list)
        folder.checked_overrides(class_list, results_of)
        seed = _class_seed(rubric, seed, class_list)
        if seed is not None:
            rubric = reseeded(rubric, seed)
        folder.make_private()
        folder.write_class_list(class_list)

        config = TournamentConfig(
            entrants=[*present, *baselines],
            board=rubric.board,
            games=rubric.games,
            seed=rubric.seed,
            openings=rubric.openings,
            settings=settings,
            plugins=tuple(map(Bundle.of_plugin, registry.files)),
            format=GAUNTLET,
            for_grades=True,
            ponder=ponder,
            workers=workers,
            cluster=cluster,
        )
        with folder.store_for(config, registry) as store:
            marks, lessons = play_gauntlet(config, class_list.current, rubric, store)
        _require_everyone(class_list.current, marks)

        # The instructor may have edited the folder while the games were played.
        overrides = folder.checked_overrides(class_list, results_of)
        marks = [replace(each, override=overrides.get(each.label)) for each in marks]
        class_list.seed = seed  # only now, as a run that fails must leave the class as it was
        folder.write(class_list, marks, Feedback(rubric, lessons, registry), results_of)
        _say_what_to_upload(folder, class_list, marks)
    return marks


def _class_seed(rubric: Rubric, seed: int | None, class_list: ClassList) -> int | None:
    """Return any seed but the rubric's. A class keeps its own, so late work meets its openings."""
    if seed is None:
        seed = class_list.seed
    if seed is None or seed == rubric.seed:
        return None
    log.info(
        "This class is graded with the seed %d, until you go back to the rubric's with %s %d.",
        seed,
        setting("seed"),
        rubric.seed,
    )
    return seed


def _say_what_to_upload(
    folder: GradesFolder, class_list: ClassList, marks: Sequence[Marks]
) -> None:
    uploads = folder.uploads(class_list)
    if uploads.files:
        log.info("Wrote %s.", " and ".join(str(folder.path / name) for name in uploads.files))
    worksheet = folder.path / WORKSHEET
    if MOODLE_FEEDBACK in uploads.files and not worksheet.exists():
        log.info(
            "If groups handed this in, save Moodle's grading worksheet as %s, and grade again.",
            worksheet,
        )
    missing = uploads.left_out(class_list.current)
    if missing:
        log.warning(
            "These are in no file of grades to upload, as no student's id is known for them: %s",
            listing(missing),
        )
    above = [each.label for each in marks if each.points > each.out_of]
    if above and MOODLE in uploads.files:
        log.warning("Moodle skips a grade above the assignment's maximum: %s", listing(above))


def _enrol(
    download: Sequence[Entrant],
    class_list: ClassList,
    withdraw: Collection[str],
    revert: Collection[str],
) -> list[Entrant]:
    """Bring the class list up to date, and return those of the download who are to be graded."""
    enrolled = class_list.enrol(download, revert)
    class_list.withdraw(withdraw)
    class_list.refuse_two_marks()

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
    """Return whose results go at the top of the folder: one submission's, or the only student's."""
    if submitted:
        return submitted[0].label
    if len(class_list.current) == 1:
        return class_list.current[0].label
    return None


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
