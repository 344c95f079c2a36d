"""Who plays in a grading run: the students of a download, and the rubric's baselines."""

import contextlib
import logging
import os
import tempfile
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from plyground.core.spec import Spec
from plyground.errors import SpecError
from plyground.grading.class_list import plain_name
from plyground.grading.rubric import Rubric
from plyground.registry.options import REQUIRED, options_by_default
from plyground.registry.registry import Registry
from plyground.seats.base import PlayerSource
from plyground.seats.program import ProgramSource
from plyground.seats.sources import RegisteredPlayer
from plyground.submissions.find import find_one, names_around
from plyground.text import listing
from plyground.tournaments.entrants import Entrant, at_home, entrant_of, gather, holds_submissions

log = logging.getLogger("plyground")

_BASELINE = "baseline "


def baseline_label(opponent: str) -> str:
    """What the store calls a level's opponent."""
    return f"{_BASELINE}{opponent}"


def students_in(
    path: Path, board: str, registry: Registry, *, one: bool, known: Collection[str] = ()
) -> list[Entrant]:
    """Each has the same key, and so the same seeds; and runs in a copy of its own files.

    `known` are the labels of the students who have been graded before.
    """
    owner = _known_owner(path, known)
    if path.is_file() and path.suffix in ("", ".exe") and os.access(path, os.X_OK):
        with contextlib.chdir(path.parent):
            found = gather([f"./{path.name}"], board, registry, sandbox=True)
    elif one or owner or not holds_submissions(path, registry):
        with tempfile.TemporaryDirectory(prefix="plyground-") as scratch:
            submission = find_one(path, Path(scratch).resolve())
            found = [entrant_of(submission, registry)]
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
    return [_as_student(at_home(each)) for each in found]


def _known_owner(path: Path, known: Collection[str]) -> str:
    """The name of a known student that this has, or that a folder around it has; or nothing."""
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
    return replace(entrant, label=label, source=source, key="student")


def baselines_of(rubric: Rubric, registry: Registry) -> list[Entrant]:
    """One for each opponent that a level names. They are the instructor's own."""
    baselines = []
    for opponent in dict.fromkeys(level.opponent for level in rubric.levels):
        try:
            with contextlib.chdir(rubric.folder):
                baselines.append(_baseline(opponent, rubric.board, registry))
        except SpecError as error:
            raise SpecError(f"the rubric's opponent {opponent}: {error}") from None
    return baselines


def _baseline(opponent: str, board: str, registry: Registry) -> Entrant:
    found = gather([opponent], board, registry, sandbox=True)
    if len(found) != 1:
        raise SpecError("it must be one player")
    entrant = at_home(found[0])
    reason = _why_effort_varies(entrant.source, registry)
    if reason:
        raise SpecError(f"grades against it would not repeat, as {reason}")
    source = replace(entrant.source, is_submission=False, is_baseline=True)
    return replace(entrant, label=baseline_label(opponent), source=source, key=opponent, argument=1)


def _why_effort_varies(source: PlayerSource, registry: Registry) -> str:
    """As the player or its protocol says. One that says nothing is judged as it plays."""
    if isinstance(source, RegisteredPlayer):
        spec = Spec.parse(source.spec)
        player = registry.players[spec.name]
        if player.fixed_effort:
            return player.fixed_effort(**player.values(spec.options))
    if isinstance(source, ProgramSource):
        protocol = registry.protocols[source.manifest.protocol]
        if protocol.fixed_effort:
            options = options_by_default(protocol.target).items()
            settings = {name: each for name, each in options if each.default is not REQUIRED}
            values = replace(protocol, options=settings).values(source.manifest.settings)
            return protocol.fixed_effort(**values)
    return ""
