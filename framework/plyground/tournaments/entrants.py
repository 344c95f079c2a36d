"""Entrants: the players that some arguments name, each with a label and its files read."""

import glob
import os
import re
import tempfile
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from plyground.bots.bundle import Bundle
from plyground.bots.installed import is_python
from plyground.bots.manifest import read_manifest
from plyground.bots.scan import is_zip_or_tar
from plyground.core.settings import MatchSettings
from plyground.core.turn import Forfeit
from plyground.errors import SpecError
from plyground.registry.registry import Registry
from plyground.seats.base import PlayerSource
from plyground.seats.botfile import BotFileSource
from plyground.seats.local import FunctionSource
from plyground.seats.program import ProgramSource
from plyground.seats.registered import RegisteredSource
from plyground.seats.resolving import PlayerLike, board_for, resolve, split_label
from plyground.submissions.names import first_free
from plyground.submissions.reader import Reader
from plyground.submissions.submission import MAX_LABEL, Person, Submission
from plyground.text import count, one_line

NO_BOT = "(no bot).py"
"""Among an entrant's digests, this stands for the files that it lacks."""
_NOBODY = BotFileSource(spec="", kind="file")
_DATA_ENDINGS = (".bin", ".csv", ".dat", ".db", ".json", ".out", ".txt")
_FOLDER_OR_ZIP = re.compile(r"[^:@]*([/\\]|\.zip|\.tar\.gz|\.tgz)", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Entrant:
    """A player that has been entered. It will have one row of the table."""

    label: str
    own_name: str = ""
    """If the user gave it its label, the one that it would have had, with any options."""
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
    people: tuple[Person, ...] = ()
    upload: int = 0
    """This and the two fields above are as in its `Submission`."""
    digests: Mapping[str, str] = field(default_factory=dict)
    """The fingerprint of each of its own files, by name."""
    failure: Forfeit | None = None
    """Why it forfeits every game, if that is known before they are played."""
    tried: bool = False
    """Whether it has been started in this run, to find that out."""

    @property
    def is_function(self) -> bool:
        """Whether it is a callable, which cannot leave the caller's process."""
        return isinstance(self.source, FunctionSource)

    @property
    def is_users_own(self) -> bool:
        """Whether it is the user's own code, which runs among the user's files by default."""
        source = self.source
        if isinstance(source, RegisteredSource) and source.is_bundled:
            return False
        return not (source.is_submission or source.is_baseline or source.kind == "remote")

    @property
    def originals(self) -> Mapping[str, str]:
        """Where each of its own files was read from, by name."""
        return self.source.bundle.originals if self.source.bundle else {}

    @property
    def folder(self) -> str:
        """Where its main file is. One that always runs in a copy has no such place."""
        bundle = self.source.bundle
        if self.source.is_submission or not bundle or bundle.name not in bundle.originals:
            return ""
        return str(Path(bundle.originals[bundle.name]).parent.resolve())

    def paths(self) -> dict[str, str]:
        """Its `originals` as its own process would name them."""
        return {name: real_path(path) for name, path in self.originals.items()}

    def is_code(self, name: str) -> bool:
        """Whether one of its files is code. Any other is data, which it might write itself."""
        if isinstance(self.source, ProgramSource):
            return not name.lower().endswith(_DATA_ENDINGS)
        return is_python(name)

    def code_digests(self) -> list[str]:
        """The fingerprints of those of its files that are code."""
        return [digest for name, digest in self.digests.items() if self.is_code(name)]


class _Download(NamedTuple):
    """A folder or a zip of submissions, and the label that the user gave it, if any."""

    path: Path
    label: str


def real_path(path: str) -> str:
    """A file's whole path, with links to folders followed. A link to a file stays a link."""
    file = Path(path)
    return str(file.parent.resolve() / file.name)


def unused_label(name: str, taken: Container[str]) -> str:
    """The first of `ada`, `ada #2`, `ada #3` and so on that is not taken."""
    return first_free(name, " #", lambda label: label in taken)


def without_number(label: str) -> str:
    """The name that `unused_label` was given."""
    return re.sub(r" #\d+$", "", label)


def holds_submissions(argument: PlayerLike, registry: Registry) -> bool:
    """Whether this is a folder or a zip. A folder that shares a player's name needs a slash."""
    if not isinstance(argument, str | os.PathLike):
        return False
    text = os.fspath(argument)
    if text in registry.players:
        return False
    # Unlike those of `Path`, these do not raise when a long spec is no possible path.
    is_zip = is_zip_or_tar(text) and os.path.isfile(text)  # noqa: PTH113
    return is_zip or os.path.isdir(text)  # noqa: PTH112


def downloads_among(arguments: Sequence[PlayerLike], registry: Registry) -> list[Path]:
    """The folders and zips of submissions that these arguments name."""
    return [each.path for _, each in _found(arguments, registry) if isinstance(each, _Download)]


def board_of(arguments: Sequence[PlayerLike], given: str | None, registry: Registry) -> str:
    """The board that was `given`, or else one that all the named players play."""
    sources = (each for _, each in _found(arguments, registry) if isinstance(each, PlayerSource))
    return board_for(sources, given)


def gather(
    arguments: Sequence[PlayerLike], board: str, registry: Registry, *, sandbox: bool | None
) -> list[Entrant]:
    """The entrants, with unique labels: the named ones first. What is left out is logged.

    `sandbox` says that the named ones will be sandboxed too, and so get nothing of the others'.
    """
    named, submitted = [], []
    with closing(Reader(registry)) as reader:
        for place, found in _found(arguments, registry):
            if isinstance(found, _Download):
                students = _submitted_in(found, registry, reader)
                submitted += [replace(student, argument=place) for student in students]
            # Opening a seat starts nothing, but it does check the player's options and the board.
            elif found.open(board, registry, MatchSettings()).interactive:
                raise SpecError(f"{found.spec} needs a person at the terminal; leave it out")
            else:
                named.append((place, found))

    others = None
    if sandbox:
        main_files = [source.path for _, source in named] + [each.player for each in submitted]
        others = {Path(os.path.realpath(path)) for path in main_files if path}
    entrants = [
        replace(named_entrant(source, registry, others), argument=place, key=key)
        for key, (place, source) in enumerate(named)
    ]
    return _with_unique_labels(entrants + submitted)


def named_entrant(
    source: PlayerSource, registry: Registry, others: set[Path] | None = None
) -> Entrant:
    """A named player's entrant. Its files are read, so that it goes on playing as it is now."""
    own_name = replace(source, given_label="").label
    entrant = Entrant(
        label=one_line(source.given_label or own_name, MAX_LABEL),
        own_name=own_name if source.given_label else "",
        source=source,
        player=source.spec or own_name,
    )
    try:
        source = replace(source, bundle=source.files(others))
        return replace(entrant, source=source, digests=source.digests(registry))
    except SpecError as error:
        nobody = replace(_NOBODY, given_label=source.given_label)
        return _unable_to_play(replace(entrant, source=nobody), str(error))


def entrant_of(submission: Submission, registry: Registry) -> Entrant:
    """One student's entrant. It holds its files, and always runs in a private copy of them."""
    entrant = Entrant(
        label=submission.label,
        key=submission.label,
        source=replace(_NOBODY, is_submission=True),
        player=submission.origin,
        student_id=submission.student_id,
        people=submission.people,
        upload=submission.upload,
    )
    if submission.problem:
        return _unable_to_play(entrant, submission.problem)
    try:
        source = _source_of(submission, registry)
    except SpecError as error:
        # The path of the folder means nothing to the student.
        folder = submission.files[submission.main].parents[submission.main.count("/")]
        return _unable_to_play(entrant, str(error).replace(f"{folder}{os.sep}", ""))
    player = str(submission.original or submission.origin)
    if _has_its_own_name(submission):
        player = source.spec  # which for a program is its folder
    return replace(entrant, source=source, player=player, digests=source.digests(registry))


def in_private_copy(entrant: Entrant) -> Entrant:
    """The same, to run in a copy of its files, and name them as its author's machine does."""
    source = entrant.source
    if not source.bundle:
        return entrant
    bundle = source.bundle.detached()
    if isinstance(source, BotFileSource):
        spec = f"{bundle.name}:{source.options}" if source.options else bundle.name
        source = replace(source, path=bundle.name, spec=spec, works_in_own_folder=True)
    elif source.path:  # a command has none, as it names its own files
        source = replace(source, path=bundle.name, spec="./")
    return replace(entrant, source=replace(source, bundle=bundle))


def _found(
    arguments: Sequence[PlayerLike], registry: Registry
) -> Iterator[tuple[int, PlayerSource | _Download]]:
    """What the arguments stand for, each with the place of its argument."""
    for place, argument in enumerate(arguments):
        for match in _expanded(argument):
            yield place, _player_or_download(match, registry)


def _expanded(argument: PlayerLike) -> Sequence[PlayerLike]:
    """The files that a pattern matches. Windows' shells and Python's callers leave that to us."""
    if not isinstance(argument, str | os.PathLike):
        return [argument]
    text = os.fspath(argument)
    is_pattern = ("*" in text or "?" in text) and not os.path.lexists(text)
    if not is_pattern:
        return [text]
    # To those shells a bracket is no wildcard, and may be part of a name: `class [2027]\*.py`.
    matches = glob.glob(text.replace("[", "[[]")) or glob.glob(text)  # noqa: PTH207
    return sorted(matches) or [text]


def _player_or_download(argument: PlayerLike, registry: Registry) -> PlayerSource | _Download:
    if not isinstance(argument, str):
        return resolve(argument, registry)
    label, spec = split_label(argument)
    if holds_submissions(spec, registry):
        return _Download(Path(spec), label)
    if _FOLDER_OR_ZIP.fullmatch(spec):
        raise SpecError(f"there is no folder or zip {spec}; check the path")
    if _expanded(spec) != [spec]:
        raise SpecError(
            f"the label {label} is for one player, and {spec} is a pattern; name one file, or "
            "drop the label"
        )
    return resolve(argument, registry)


def _with_unique_labels(entrants: Sequence[Entrant]) -> list[Entrant]:
    """A label that the user gave is kept, and any other that is taken gets a number."""
    taken = set()
    for entrant in entrants:
        if entrant.source.given_label:
            if entrant.label in taken:
                raise SpecError(f"the label {entrant.label} is used twice; give each its own")
            taken.add(entrant.label)

    labelled = []
    for entrant in entrants:
        if entrant.source.given_label:
            labelled.append(entrant)
            continue
        label = unused_label(one_line(entrant.label, MAX_LABEL), taken)
        taken.add(label)
        key = label if entrant.source.is_submission else entrant.key
        labelled.append(replace(entrant, label=label, key=key))
    return labelled


def _submitted_in(download: _Download, registry: Registry, reader: Reader) -> list[Entrant]:
    from plyground.submissions.find import find  # slow to import, and specs do not need it

    path, label = download
    # Only its owner can enter such a folder, and it is removed however the block ends.
    with tempfile.TemporaryDirectory(prefix="plyground-") as scratch:
        submissions = find(path, Path(scratch).resolve(), reader)
        entrants = [entrant_of(submission, registry) for submission in submissions]
    if not label:
        return entrants
    if len(entrants) != 1:
        raise SpecError(
            f"the label {label} is for one player, and {path} holds "
            f"{count(len(entrants), 'submission')}; name one bot, or drop the label"
        )
    source = replace(entrants[0].source, given_label=label)
    return [replace(entrants[0], label=label, source=source)]


def _source_of(submission: Submission, registry: Registry) -> PlayerSource:
    """It is known by its path in the user's folder, if it has one, though it never runs there."""
    main = submission.main
    path = str(submission.original or main)
    # Messages put the bundle's folder before a file's name, which must then be the name on disk.
    known_as = path if _has_its_own_name(submission) else main
    bundle = replace(Bundle.of(known_as, main, submission.files), originals={})
    if not submission.is_program:
        return BotFileSource(
            spec=path,
            kind="file",
            path=path,
            bundle=bundle,
            works_in_own_folder=True,
            is_submission=True,
        )
    manifest = read_manifest(submission.files[main])
    manifest.adapter(registry)  # so that an unknown protocol is this student's problem
    folder = f"{Path(known_as).parent}{os.sep}"  # with the slash, it cannot be taken for a player
    return ProgramSource(
        spec=folder, kind="file", path=path, bundle=bundle, manifest=manifest, is_submission=True
    )


def _has_its_own_name(submission: Submission) -> bool:
    """Whether its main file is in the user's folder, under a name that no download has changed."""
    if not submission.original:
        return False
    return f"/{submission.original.as_posix()}".endswith(f"/{submission.main}")


def _unable_to_play(entrant: Entrant, why: str) -> Entrant:
    failure = Forfeit("crash", f"could not play: {why}")
    return replace(entrant, failure=failure, digests={NO_BOT: why})
