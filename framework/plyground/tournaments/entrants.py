"""Entrants: the players that some arguments name, each with a label and its files read."""

import glob
import os
import re
import tempfile
from collections.abc import Container, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from plyground.bots.bundle import Bundle
from plyground.bots.manifest import read_manifest
from plyground.core.settings import MatchSettings
from plyground.core.turn import Forfeit
from plyground.errors import SpecError
from plyground.registry.registry import Registry
from plyground.seats.base import PlayerSource
from plyground.seats.botfile import BotFile
from plyground.seats.program import ProgramSource
from plyground.seats.sources import PlayerLike, resolve
from plyground.submissions import names
from plyground.submissions.reader import Reader
from plyground.submissions.submission import MAX_LABEL, Submission
from plyground.text import one_line

NO_BOT = "(no bot).py"
"""Among an entrant's digests, this stands for the files that it lacks."""
_NOBODY = BotFile(spec="", kind="file")


@dataclass(frozen=True, kw_only=True)
class Entrant:
    """One row of a table."""

    label: str
    source: PlayerSource
    player: str
    """Its spec, or where a person finds its main file."""
    argument: int = 0
    """Which of the caller's arguments it came from."""
    key: int | str = 0
    """What its games' seeds are made from.

    A submission has its label, so that it moves nobody's seeds. A player that is named outright
    has its place among those.
    """
    student_id: str = ""
    emails: tuple[str, ...] = ()
    upload: int = 0
    """These three are its `Submission`'s."""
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
    arguments: Sequence[PlayerLike], board: str, registry: Registry, *, sandbox: bool | None
) -> list[Entrant]:
    """The entrants, with unique labels: the named ones first. What is left out is logged.

    `sandbox` says that the named ones will be sandboxed too, and so get nothing of the others'.
    """
    named, found = [], []
    with closing(Reader()) as reader:
        for place, argument in enumerate(arguments):
            for match in _expanded(argument):
                if holds_submissions(match, registry):
                    students = _found_in(Path(str(match)), registry, reader)
                    found += [replace(each, argument=place) for each in students]
                else:
                    named.append(replace(_named(match, board, registry), argument=place))
    others = _belongings([*named, *found]) if sandbox else None
    entrants: dict[str, Entrant] = {}
    for number, entrant in enumerate(named):
        label = _unused(entrant.label, entrants)
        entrants[label] = replace(_with_files(entrant, registry, others), label=label, key=number)
    for entrant in found:
        label = _unused(entrant.label, entrants)
        entrants[label] = replace(entrant, label=label, key=label)
    return list(entrants.values())


def entrant_of(submission: Submission, registry: Registry) -> Entrant:
    """One student's entrant. It holds its files, and always runs in a private copy of them."""
    entrant = Entrant(
        label=submission.label,
        key=submission.label,
        source=replace(_NOBODY, is_submission=True),
        player=submission.origin,
        student_id=submission.student_id,
        emails=submission.emails,
        upload=submission.upload,
    )
    if submission.problem:
        return _unable(entrant, submission.problem)
    try:
        source = _source_of(submission, registry)
    except SpecError as error:
        # The path of the folder means nothing to the student.
        folder = submission.files[submission.main].parents[submission.main.count("/")]
        return _unable(entrant, str(error).replace(f"{folder}{os.sep}", ""))
    player = str(submission.original or submission.origin)
    if _lies_as_named(submission):
        player = source.spec  # which for a program is its folder
    return replace(entrant, source=source, player=player, digests=source.digests(registry))


def at_home(entrant: Entrant) -> Entrant:
    """The same, to run in a copy of its files, and name them as its author's machine does."""
    return replace(entrant, source=_detached(entrant.source))


def _found_in(path: Path, registry: Registry, reader: Reader) -> list[Entrant]:
    from plyground.submissions.find import find  # a large import, which specs do not need

    # Only its owner can enter such a folder, and it is removed however the block ends.
    with tempfile.TemporaryDirectory(prefix="plyground-") as scratch:
        return [entrant_of(each, registry) for each in find(path, Path(scratch).resolve(), reader)]


def _source_of(submission: Submission, registry: Registry) -> PlayerSource:
    """It is known by its path in the user's folder, if it has one, though it never runs there."""
    name, file = submission.main, submission.files[submission.main]
    path = str(submission.original or name)
    # Messages put the bundle's folder before a file's name, which must then be the name on disk.
    known_as = path if _lies_as_named(submission) else name
    bundle = replace(Bundle.of(known_as, name, submission.files), originals={})
    if not names.is_manifest(name):
        return BotFile(
            spec=path, kind="file", path=path, bundle=bundle, runs_at_home=True, is_submission=True
        )
    manifest = read_manifest(file)
    manifest.adapter(registry)  # so that an unknown protocol is this student's problem
    folder = f"{Path(known_as).parent}{os.sep}"  # with the slash, it cannot be taken for a player
    return ProgramSource(
        spec=folder, kind="file", path=path, bundle=bundle, manifest=manifest, is_submission=True
    )


def _lies_as_named(submission: Submission) -> bool:
    """Whether its main file is in the user's folder, under a name that no download has changed."""
    if not submission.original:
        return False
    return f"/{submission.original.as_posix()}".endswith(f"/{submission.main}")


def _with_files(entrant: Entrant, registry: Registry, others: set[Path] | None) -> Entrant:
    """Read a named entrant's files, so that it goes on playing as it is now."""
    try:
        source = replace(entrant.source, bundle=entrant.source.files(others))
        return replace(entrant, source=source, digests=source.digests(registry))
    except SpecError as error:
        return _unable(replace(entrant, source=_NOBODY), str(error))


def _unused(name: str, taken: Container[str]) -> str:
    label = name = one_line(name, MAX_LABEL)
    repeat = 1
    while label in taken:
        repeat += 1
        label = f"{name} #{repeat}"
    return label


def _expanded(argument: PlayerLike) -> Sequence[PlayerLike]:
    """The files that a pattern matches. Windows' shells and Python's callers leave that to us."""
    if isinstance(argument, os.PathLike):
        argument = os.fspath(argument)
    if isinstance(argument, str) and {"*", "?"} & set(argument) and not os.path.lexists(argument):
        return sorted(glob.glob(argument)) or [argument]  # noqa: PTH207
    return [argument]


def _named(argument: PlayerLike, board: str, registry: Registry) -> Entrant:
    if isinstance(argument, str) and re.fullmatch(r"(?i)[^:@]*([/\\]|\.zip)", argument):
        raise SpecError(f"there is no folder or zip {argument}; check the path")
    source = resolve(argument, registry)
    if source.open(board, registry, MatchSettings()).interactive:
        raise SpecError(f"{argument} needs a person at the terminal; leave it out")
    return Entrant(label=source.label, source=source, player=source.spec or source.label)


def _unable(entrant: Entrant, why: str) -> Entrant:
    failure = Forfeit("crash", f"could not play: {why}")
    return replace(entrant, failure=failure, digests={NO_BOT: why})


def _belongings(entrants: Sequence[Entrant]) -> set[Path]:
    """The main files of these entrants, where they are in the user's folders."""
    paths = (each.player if each.source.is_submission else each.source.path for each in entrants)
    return {Path(os.path.realpath(path)) for path in paths if path}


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


in_private_copy = at_home  # TEMPORARY
