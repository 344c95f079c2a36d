"""Showing that a cluster's worker has all that decides a game, just as this machine has it.

A cause of refusal completes a sentence that begins with the worker's name.
"""

import hashlib
import os
import platform
import sys
import tempfile
import time
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from plyground.bots import installed
from plyground.bots.bundle import ABSENT
from plyground.bots.scan import files_in
from plyground.errors import NoResult, PlygroundError
from plyground.isolation import sandbox
from plyground.registry.registry import Registry
from plyground.seats.program import ProgramSource
from plyground.tournaments import dependencies
from plyground.tournaments.dependencies import Fingerprints
from plyground.tournaments.entrants import Entrant
from plyground.tournaments.workers.pool import Conditions, borrow, close_run
from plyground.tournaments.workers.tasks import try_entrant
from plyground.version import VERSION

_LOADED_AT = time.time()


def _build() -> str:
    """The two ends exchange pickles and must referee alike, so one release number is not enough."""
    folder = Path(__file__).parents[2]
    digest = hashlib.sha256()
    for name in sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*.py")):
        digest.update((folder / name).read_bytes().replace(b"\r\n", b"\n"))
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return f"Plyground {VERSION} (build {digest.hexdigest()[:8]}) on Python {python}"


BUILD = _build()
"""The build as it was loaded. A worker that is upgraded runs its old code until it restarts."""


@dataclass(frozen=True)
class Folders:
    """Where a worker's bots look for files that they name by relative paths."""

    working: str
    temporary: str


@dataclass(frozen=True, kw_only=True)
class Needs:
    """What a run is known to need before it begins. This travels to each worker."""

    conditions: Conditions
    fingerprints: Mapping[str, str]
    """Those of the dependencies, by name, as they are on the machine that runs the tournament."""
    sandbox: bool
    system: str | None
    """The kind of machine, if there are programs, which may be compiled for it."""
    services: Mapping[int, Entrant]
    """The remote entrants that a worker must be able to play against, by id."""

    def check(self) -> Folders:
        """On a worker: raise `NoResult` with the cause, if this machine falls short."""
        if self.system not in (None, _system()):
            raise NoResult(f"it is {_system()}, and the bots' programs are for {self.system}")
        if self.sandbox:
            sandbox.require()
        with borrow(self.conditions) as pool:
            for name, wanted in self.fingerprints.items():
                found = dependencies.fingerprint(name, pool.registry)
                if found != wanted:
                    raise NoResult(_difference(name, found, wanted))
                if _is_stale(name, pool.registry):
                    what = dependencies.described(name)
                    raise NoResult(f"it started before {what} last changed; restart it")
        for entrant_id, entrant in self.services.items():
            problem = _cannot_start(self.conditions, entrant_id, entrant)
            if problem:
                raise NoResult(f"it cannot play against {entrant.label}: {problem}")
        return Folders(str(Path.cwd()), str(Path(tempfile.gettempdir()).resolve()))


class Admission:
    """What this machine has, to hold each worker to."""

    def __init__(
        self, conditions: Conditions, entrants: Mapping[int, Entrant], registry: Registry
    ) -> None:
        self._entrants = entrants
        self._fingerprints = Fingerprints(registry)
        self._written: set[str] = set()
        """The paths that bots have written on any worker. Those files are allowed to differ."""

        sources = [entrant.source for entrant in entrants.values() if not entrant.failure]
        programs = [source for source in sources if isinstance(source, ProgramSource)]
        names = dependencies.of_board(conditions.board, registry)
        for source in sources:
            names |= dependencies.of_player(source, conditions.board)
        for program in programs:
            names.update(_system_files(program))
        services = {key: each for key, each in entrants.items() if each.source.kind == "remote"}
        if conditions.settings.forfeit_unreachable:  # one that is down from here too must lose
            services = {
                key: each
                for key, each in services.items()
                if not _cannot_start(conditions, key, each)
            }
        self.needs = Needs(
            conditions=conditions,
            fingerprints=self._fingerprints.of_all(sorted(names)),
            sandbox=any(source.is_sandboxed(conditions.settings) for source in sources),
            system=_system() if programs else None,
            services=services,
        )

    def confirmed(
        self, entrant_id: int, used: Mapping[str, str], folders: Folders
    ) -> dict[str, str]:
        """What an entrant used on a worker, under the names that those things have here.

        `NoResult` gives the cause if any of it differs here.
        """
        entrant = self._entrants[entrant_id]
        self._written |= dependencies.subjects(used, "wrote")
        root, travelled = _copy_of(entrant, used)
        confirmed = {}
        for name, found in used.items():
            kind, _, path = name.partition(":")
            if kind == "wrote" or (kind == "file" and path in self._written):
                confirmed[name] = found
            elif kind == "file":
                files = _files_meant_by(Path(path), folders, root)
                confirmed[self._same_file(entrant, found, files)] = found
            elif kind == "copy":
                place = root / path
                if not (place.exists() and travelled.issuperset(files_in(place))):
                    confirmed[self._same_file(entrant, found, [place, Path.cwd() / path])] = found
            elif found == self._fingerprints[name]:
                confirmed[name] = found
            else:
                difference = _difference(name, found, self._fingerprints[name])
                raise NoResult(f"{difference}; {entrant.label} uses that")
        return confirmed

    def _same_file(self, entrant: Entrant, found: str, candidates: list[Path]) -> str:
        """Hold a worker's file to each of the `candidates` that exists here, and name the first."""
        files = list(filter(os.path.exists, candidates)) or candidates
        for file in files:
            if self._fingerprints[f"file:{file}"] != found:
                raise NoResult(
                    f"{entrant.label} reads {file}, which did not travel and is not the same "
                    "there; put that file in a folder of the bot's own, beside its bot.py"
                )
        return f"file:{files[0]}"


def _copy_of(entrant: Entrant, used: Collection[str]) -> tuple[Path, set[Path]]:
    """The folder here that a worker's copy of a bot stands for, and the files that travelled."""
    bundle = entrant.source.bundle
    if bundle is None:
        return Path.cwd(), set()
    main = Path(os.path.abspath(bundle.path))  # noqa: PTH100 - which also takes out any `..`
    own_folder = main.parents[len(PurePosixPath(bundle.name).parts) - 1]
    travelled = {own_folder / name for name in bundle.files}
    # It copies the working folder or the bot's own. Where the main file was shows which.
    if f"copy:{Path(os.path.relpath(main)).as_posix()}" in used:
        return Path.cwd(), travelled
    return own_folder, travelled


def _files_meant_by(path: Path, folders: Folders, root: Path) -> list[Path]:
    """The files here that a path on a worker may stand for, the likeliest first.

    The bot may have named it outright, from its working folder, or from its copy of `root`.
    """
    from_working = _moved(path, folders.working, Path.cwd())
    from_copy = _moved(path, f"{folders.temporary}/copy", root)
    # A path that climbs with `..` nearly always ends at some folder, so only files count.
    others = [file for file in (from_working, from_copy) if file.is_file()]
    if path.is_relative_to(folders.working):
        return [from_working, path, *others]
    return [path, *others]


def _moved(path: Path, old_folder: str, new_folder: Path) -> Path:
    """Where the way from `old_folder` to `path` leads, when it is taken from `new_folder`."""
    return Path(os.path.normpath(new_folder / os.path.relpath(path, old_folder)))


def _difference(name: str, found: str, wanted: str) -> str:
    what = dependencies.described(name)
    if found == ABSENT:
        return f"it lacks {what}"
    if wanted == ABSENT:
        return f"it has {what}, which this machine lacks"
    return f"it has another version of {what} ({found}, where this machine has {wanted})"


def _system() -> str:
    return f"{platform.system()} on {platform.machine()}"


def _system_files(program: ProgramSource) -> Iterator[str]:
    """The files that its command names by full paths, such as /usr/games/stockfish."""
    for word in program.manifest.run:
        if program.is_submission and not os.path.normpath(word).startswith(("/usr/", "/bin/")):
            continue  # it could name a file that differs even between like machines
        if Path(word).is_absolute() and word not in program.copies:
            yield f"file:{word}"


def _is_stale(name: str, registry: Registry) -> bool:
    """Whether an installed board's files are newer than the code that this process has loaded."""
    kind, _, subject = name.partition(":")
    if kind != "board":
        return False
    entry = registry.boards[subject]
    if entry.is_bundled or entry.origin in registry.files:
        return False
    files = installed.plugin_files(entry, registry).values()
    return any(file.stat().st_ctime > _LOADED_AT for file in files)


def _cannot_start(conditions: Conditions, entrant_id: int, entrant: Entrant) -> str | None:
    """Why this machine cannot begin a game with a remote entrant, as when it lacks the token."""
    trial = replace(conditions, run=f"{conditions.run} {entrant_id}")
    try:
        failure = try_entrant(trial, entrant_id, entrant).failure
    except PlygroundError as error:
        return str(error)
    finally:
        close_run(trial.run)
    return failure.message if failure else None
