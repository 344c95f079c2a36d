"""Entrants: the players that some arguments name, each with a label and its files read."""

import glob
import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from plyground.errors import SpecError
from plyground.game.player import Forfeit
from plyground.registry.registry import Registry
from plyground.seats.base import PlayerSource
from plyground.seats.botfile import BotFile
from plyground.seats.settings import MatchSettings
from plyground.seats.sources import PlayerLike, resolve
from plyground.submissions.submission import MAX_LABEL, Submission
from plyground.text import one_line

_NOBODY = BotFile(spec="", kind="file")


@dataclass(frozen=True, kw_only=True)
class Entrant:
    """One row of a table."""

    label: str
    source: PlayerSource
    player: str
    """Its spec, or where a person finds its files."""
    argument: int = 0
    """Which of the caller's arguments it came from."""
    key: int | str = 0
    """What its games' seeds are made from.

    Those that are named outright, or that Plyground 1.0 finds in a folder, are numbered in that
    order. Other finds have their label, so that they move nobody's seeds.
    """
    student_id: str = ""
    digests: Mapping[str, str] = field(default_factory=dict)
    failure: Forfeit | None = None
    """Why it forfeits every game, if that is known before they are played."""
    tried: bool = False
    """Whether it has been started in this run, to find that out."""


def holds_submissions(argument: PlayerLike, registry: Registry) -> bool:
    """Whether this is a folder or a zip. A folder that shares a player's name needs a slash."""
    if (
        not isinstance(argument, str | os.PathLike)
        or (text := os.fspath(argument)) in registry.players
    ):
        return False
    return os.path.isdir(text) or (text.lower().endswith(".zip") and os.path.isfile(text))  # noqa: PTH112, PTH113


def gather(
    arguments: Sequence[PlayerLike],
    board: str,
    registry: Registry,
    *,
    sandbox: bool,
) -> list[Entrant]:
    """The entrants, with unique labels: the numbered ones first. What is left out is logged."""
    with tempfile.TemporaryDirectory(prefix="plyground-") as scratch:
        found = [
            (replace(entrant, argument=place), submission)
            for place, argument in enumerate(arguments)
            for match in _expanded(argument)
            for entrant, submission in _named_by(match, board, registry, Path(scratch), False)
        ]
        found.sort(key=lambda each: bool(each[1] and not each[1].released))
        others = (
            {path.resolve() for each in found for path in _belongings(*each)} if sandbox else None
        )
        entrants: dict[str, Entrant] = {}
        for number, (entrant, submission) in enumerate(found):
            label = name = one_line(entrant.label, MAX_LABEL)
            for repeat in range(2, len(found) + 2):
                if label in entrants:
                    label = f"{name} #{repeat}"
            key = label if submission and not submission.released else number
            entrants[label] = _with_files(
                replace(entrant, label=label, key=key), submission, registry, others
            )
    return list(entrants.values())


def entrant_of(submission: Submission, registry: Registry) -> Entrant:
    """One student's entrant, with those files alone that a sandbox would get."""
    return _with_files(_unread(submission, registry), submission, registry, set())


def at_home(entrant: Entrant) -> Entrant:
    """The same, to run in a copy of its files, and name them as its author's machine does."""
    return replace(entrant, source=_detached(entrant.source))


def _with_files(
    entrant: Entrant, submission: Submission | None, registry: Registry, others: set[Path] | None
) -> Entrant:
    """Read an entrant's files, so that it goes on playing as it is now."""
    if entrant.failure:
        return entrant
    source = entrant.source
    try:
        # Without a sandbox, a file that 1.0 entered keeps the fingerprint that 1.0 gave it.
        as_released = submission and submission.released and others is None
        if submission and isinstance(source, BotFile) and (submission.unpacked or not as_released):
            source = replace(source, folder=submission.folder)
        source = replace(source, bundle=source.files(others))
        digests = source.digests(registry)
        if submission and as_released and source.path != submission.released:
            released = resolve(submission.released, registry).files()
            assert released
            digests = released.digests() | {f"{name} (its own)": d for name, d in digests.items()}
    except SpecError as error:
        return _unable(entrant, _in_own_terms(str(error), submission))
    if submission and submission.unpacked:
        source = _detached(source)
    return replace(entrant, source=source, digests=digests)


def _expanded(argument: PlayerLike) -> Sequence[PlayerLike]:
    """The files that a pattern matches. Windows' shells and Python's callers leave that to us."""
    if isinstance(argument, os.PathLike):
        argument = os.fspath(argument)
    if isinstance(argument, str) and {"*", "?"} & set(argument) and not os.path.lexists(argument):
        return sorted(glob.glob(argument)) or [argument]  # noqa: PTH207
    return [argument]


def _named_by(
    argument: PlayerLike, board: str, registry: Registry, scratch: Path, as_released: bool
) -> Iterator[tuple[Entrant, Submission | None]]:
    if holds_submissions(argument, registry):
        from plyground.submissions.find import find  # a large import, which specs do not need

        for submission in find(
            Path(str(argument)),
            Path(tempfile.mkdtemp(dir=scratch)).resolve(),
            as_released=as_released,
        ):
            yield _unread(submission, registry), submission
        return
    if isinstance(argument, str) and re.fullmatch(r"(?i)[^:@]*([/\\]|\.zip)", argument):
        raise SpecError(f"there is no folder or zip {argument}; check the path")
    source = resolve(argument, registry)
    if source.open(board, registry, MatchSettings()).interactive:
        raise SpecError(f"{argument} needs a person at the terminal; leave it out")
    yield Entrant(label=source.label, source=source, player=source.spec or source.label), None


def _unread(submission: Submission, registry: Registry) -> Entrant:
    entrant = Entrant(
        label=submission.label,
        source=_NOBODY,
        player=submission.released or submission.origin,
        student_id=submission.student_id,
    )
    if not submission.bot:
        return _unable(entrant, submission.problem)
    try:
        # With the slash, a folder cannot be taken for a player of that name.
        source = resolve(f"{submission.bot}{os.sep * submission.bot.is_dir()}", registry)
        source.open("", registry, MatchSettings())
    except SpecError as error:
        return _unable(entrant, _in_own_terms(str(error), submission))
    in_place = not (submission.unpacked or submission.released)
    return replace(entrant, source=source, player=source.spec if in_place else entrant.player)


def _unable(entrant: Entrant, why: str) -> Entrant:
    failure = Forfeit("crash", f"could not play: {why}")
    return replace(entrant, source=_NOBODY, failure=failure, digests={"(no bot).py": why})


def _in_own_terms(message: str, submission: Submission | None) -> str:
    """Without the path of the folder, which means nothing to the student."""
    if submission and submission.folder:
        return message.replace(f"{submission.folder}{os.sep}", "")
    return message


def _belongings(entrant: Entrant, submission: Submission | None) -> list[Path]:
    if submission and not submission.unpacked:
        return [submission.folder or Path(submission.origin)]
    return [Path(entrant.source.path)] if entrant.source.path else []


def _detached(source: PlayerSource) -> PlayerSource:
    if not source.bundle:
        return source
    bundle = source.bundle.detached()
    if isinstance(source, BotFile):
        spec = f"{bundle.name}:{source.options}" if source.options else bundle.name
        return replace(source, bundle=bundle, path=bundle.name, spec=spec, runs_at_home=True)
    if not source.path:  # a command, which names its own files
        return replace(source, bundle=bundle)
    return replace(source, bundle=bundle, path=bundle.name, spec="./")
