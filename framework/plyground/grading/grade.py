"""Grading: a gauntlet of students against a rubric's baselines, brought up to date on each run."""

import contextlib
import logging
import os
import tempfile
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from plyground.errors import MachineError, SpecError
from plyground.frontend import progress, setting
from plyground.grading.feedback import Feedback
from plyground.grading.folder import holds_a_class, write_folder
from plyground.grading.lessons import Lesson, find_lesson
from plyground.grading.marks import Marks, Played
from plyground.grading.rubric import Rubric
from plyground.isolation import sandbox
from plyground.registry.registry import Registry
from plyground.registry.specs import Spec
from plyground.seats.bundle import Bundle
from plyground.seats.sources import RegisteredPlayer
from plyground.storage import queries
from plyground.storage.lock import sole_writer
from plyground.storage.store import Store
from plyground.submissions.entrants import Entrant, at_home, entrant_of, gather, holds_submissions
from plyground.submissions.find import find_one
from plyground.tournaments.coordinator import Coordinator
from plyground.tournaments.dispatch import Dispatcher
from plyground.tournaments.executors import runner_for
from plyground.tournaments.plan import TournamentConfig

log = logging.getLogger("plyground")

GAMES = "games.db"
_LESSONS, _SETTINGS = "lessons", "settings_fingerprint"
_BASELINE = "baseline {}"


def grade(
    path: Path,
    rubric: Rubric,
    out: Path,
    registry: Registry,
    *,
    one: bool,
    no_sandbox: bool,
    ponder: bool,
    workers: int | None,
) -> list[Marks]:
    """Grade a class, or `one` student's folder or zip, or a file; and write the folder `out`."""
    students = _students(path, rubric, registry, out, one=one)
    if (one or not holds_submissions(path, registry)) and holds_a_class(out):
        raise SpecError(
            f"{out} holds the grades of a class, which this one submission would replace; "
            f"choose another {setting('out')}, or add it to the class and grade that again"
        )
    notes = [] if no_sandbox else _without_a_sandbox(len(students))
    private = tuple(str(each.absolute()) for each in (path, out, rubric.folder))
    config = TournamentConfig(
        entrants=[*students, *_baselines(rubric, registry)],
        board=rubric.board,
        games=rubric.games,
        seed=rubric.seed,
        openings=rubric.openings,
        gauntlet=True,
        ponder=ponder,
        whole_pairs=True,
        settings=replace(rubric.settings, sandbox=not (no_sandbox or notes), private=private),
        plugins=tuple(map(Bundle.gather, registry.files)),
    )
    with sole_writer(out / GAMES), _store_for(config.settings_fingerprint(), out) as store:
        coordinator = Coordinator(config, store, registry, update=True)
        coordinator.announce()
        runner = runner_for(config.entrants, workers, None, ponder=ponder, sandbox=False)
        with coordinator.dispatcher(runner) as dispatcher:
            for entrant in coordinator.try_entrants(dispatcher):
                assert entrant.failure
                if entrant.argument:  # every student would pass its level
                    raise SpecError(f"the {entrant.label} {entrant.failure.message}")
                log.info("%s will forfeit its games: it %s", entrant.label, entrant.failure.message)
            coordinator.play(dispatcher)
            marks = list(_marks(coordinator.entrants, rubric, store))
            lessons = _lessons(marks, store, dispatcher)
        marks.sort(key=lambda each: each.label.casefold())
        write_folder(out, marks, Feedback(rubric, lessons, notes, registry))
    return marks


def _store_for(settings: str, out: Path) -> Store:
    """The games under these settings. Any under others are set aside, for appeals."""
    with Store(out / GAMES) as current:
        before = current.setting(_SETTINGS)
    if before != settings:
        if before:
            (out / GAMES).replace(out / f"earlier-{before}.db")
        if (earlier := out / f"earlier-{settings}.db").exists():
            earlier.replace(out / GAMES)
    store = Store(out / GAMES, write=True)
    store.set(_SETTINGS, settings)
    return store


def _students(
    path: Path, rubric: Rubric, registry: Registry, out: Path, *, one: bool
) -> list[Entrant]:
    """Each has the same key, and so the same seeds; and runs in a copy of its own files."""
    if path.is_dir() and out.resolve().is_relative_to(path.resolve()):
        raise SpecError(
            f"{out} is inside {path}, and would be graded too; choose another {setting('out')}"
        )
    if path.is_file() and path.suffix in ("", ".exe") and os.access(path, os.X_OK):
        with contextlib.chdir(path.parent):
            found = gather([f"./{path.name}"], rubric.board, registry, sandbox=True)
    elif one or not holds_submissions(path, registry):
        with tempfile.TemporaryDirectory(prefix="plyground-") as scratch:
            found = [entrant_of(find_one(path, Path(scratch).resolve()), registry)]
    else:
        found = gather(
            [f"{path}{'/' * path.is_dir()}"],
            rubric.board,
            registry,
            sandbox=True,
        )
    if not found:
        raise SpecError(
            f"{path} holds no submission; give a bot's file, or a folder or zip of them"
        )
    taken = {_BASELINE.format(level.opponent) for level in rubric.levels}
    return [
        replace(
            at_home(each), key="student", label=each.label + " (student)" * (each.label in taken)
        )
        for each in found
    ]


def _baselines(rubric: Rubric, registry: Registry) -> Iterator[Entrant]:
    for opponent in dict.fromkeys(level.opponent for level in rubric.levels):
        try:
            with contextlib.chdir(rubric.folder):
                found = gather([opponent], rubric.board, registry, sandbox=True)
                if len(found) != 1:
                    raise SpecError("it must be one player")
                baseline = at_home(found[0])
        except SpecError as error:
            raise SpecError(f"the rubric's opponent {opponent}: {error}") from None
        if _plays_by_the_clock(baseline, registry):
            log.warning(
                "%s plays by the clock, so its moves, and the grades, may differ from run to run; "
                "give it a depth or a number of nodes",
                opponent,
            )
        yield replace(baseline, label=_BASELINE.format(opponent), key=opponent, argument=1)


def _plays_by_the_clock(baseline: Entrant, registry: Registry) -> bool:
    """Whether it takes `seconds`, and has been given that or no other limit."""
    if not isinstance(baseline.source, RegisteredPlayer):
        return False
    spec = Spec.parse(baseline.source.spec)
    has_seconds = "seconds" in registry.players[spec.name].options
    return has_seconds and ("seconds" in spec.options or not spec.options)


def _without_a_sandbox(students: int) -> list[str]:
    """A note, if one submission must be graded without a sandbox. A class is refused."""
    try:
        sandbox.require()
    except MachineError as error:
        why = str(error).partition(". Without")[0]
        if students > 1:
            raise MachineError(
                f"{why}. To grade a class with your own permissions, give {setting('no_sandbox')}"
            ) from None
        log.warning("this submission is graded with your permissions, as %s", why)
        return ["It was graded without a sandbox, as this machine has none."]
    return []


def _marks(entrants: Mapping[int, Entrant], rubric: Rubric, store: Store) -> Iterator[Marks]:
    ids = {entrant.label: number for number, entrant in entrants.items()}
    faulty = set()
    for number, student in entrants.items():
        if student.argument:
            continue
        games = {
            level.opponent: [
                Played(game_id, index, level.opponent, game)
                for index, (game_id, game) in enumerate(
                    queries.games_between(store, number, ids[_BASELINE.format(level.opponent)])
                )
            ]
            for level in rubric.levels
        }
        for opponent, played in games.items():
            if opponent not in faulty and any(map(_baseline_failed, played)):
                faulty.add(opponent)
                log.warning(
                    "the baseline %s forfeited games, which count as won; check it", opponent
                )
        yield Marks.of(student, rubric.levels, games)


def _baseline_failed(played: Played) -> bool:
    return bool(played.game.forfeit) and not played.is_lost


def _lessons(marks: Sequence[Marks], store: Store, dispatcher: Dispatcher) -> dict[int, Lesson]:
    """Those of the losses that will be shown. Each is found once, and stored."""
    lessons = {int(key): Lesson(*value) for key, value in (store.setting(_LESSONS) or {}).items()}
    waiting = deque(loss for each in marks for loss in each.losses if loss.game_id not in lessons)
    with progress("Reviewing", len(waiting)) as advance:
        for loss, lesson in dispatcher.run(
            lambda _: waiting.popleft() if waiting else None,
            lambda loss: partial(find_lesson, dispatcher.conditions, loss),
        ):
            lessons[loss.game_id] = lesson
            store.set(_LESSONS, lessons)
            advance(1)
    return lessons
