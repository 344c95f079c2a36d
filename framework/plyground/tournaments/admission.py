"""Showing that a cluster's worker has all that decides a game, just as the coordinator has it.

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
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import Self

from plyground.bots import installed
from plyground.bots.bundle import ABSENT
from plyground.bots.scan import files_in
from plyground.errors import NoResult, PlygroundError
from plyground.registry.registry import Registry
from plyground.seats import dependencies
from plyground.seats.program import ProgramSource
from plyground.tournaments import seat_pool
from plyground.tournaments.entrants import Entrant
from plyground.tournaments.seat_pool import Conditions
from plyground.tournaments.tasks import try_entrant
from plyground.version import VERSION

_LOADED_AT = time.time()


def _build() -> str:
    """The two ends exchange pickles and must referee alike, so one release number is not enough."""
    folder = Path(__file__).parent.parent
    digest = hashlib.sha256()
    for name in sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*.py")):
        digest.update((folder / name).read_bytes().replace(b"\r\n", b"\n"))
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return f"Plyground {VERSION} (build {digest.hexdigest()[:8]}) on Python {python}"


BUILD = _build()
"""As it was loaded: a worker that has been upgraded still runs its old code until it restarts."""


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
    sandbox: bool
    system: str | None
    """The kind of machine, if there are programs, which may be compiled for it."""
    remote_entrants: Mapping[int, Entrant]

    def check(self) -> Folders:
        """On a worker: raise `NoResult` with the cause, if this machine falls short."""
        if self.system not in (None, _system()):
            raise NoResult(f"it is {_system()}, and the bots' programs are for {self.system}")
        if self.sandbox:
            from plyground.isolation import sandbox

            sandbox.require()
        with seat_pool.borrow(self.conditions) as pool:
            for name, wanted in self.fingerprints.items():
                found = dependencies.fingerprint(name, pool.registry)
                if found != wanted:
                    raise NoResult(_difference(name, found, wanted))
                if _is_stale(name, pool.registry):
                    what = dependencies.described(name)
                    raise NoResult(f"it started before {what} last changed; restart it")
        for number, entrant in self.remote_entrants.items():
            if problem := _cannot_start(self.conditions, number, entrant):
                raise NoResult(f"it cannot play against {entrant.label}: {problem}")
        return Folders(str(Path.cwd()), str(Path(tempfile.gettempdir()).resolve()))


class Admission:
    """The coordinator's side: what it has itself, to hold each worker to."""

    def __init__(
        self, conditions: Conditions, entrants: Mapping[int, Entrant], registry: Registry
    ) -> None:
        self._entrants = entrants
        self._settings = conditions.settings
        self._fingerprint = cache(partial(dependencies.fingerprint, registry=registry))
        self._written: set[str] = set()

        sources = [entrant.source for entrant in entrants.values() if not entrant.failure]
        names = dependencies.of_board(conditions.board, registry)
        for source in sources:
            names |= dependencies.of_player(source)
        programs = [source for source in sources if isinstance(source, ProgramSource)]
        for program in programs:
            names.update(_system_files(program))
        remote = {n: entrant for n, entrant in entrants.items() if entrant.source.kind == "remote"}
        if self._settings.forfeit_unreachable:  # one that is down from here too must lose its games
            remote = {
                n: each for n, each in remote.items() if not _cannot_start(conditions, n, each)
            }
        self.needs = Needs(
            conditions=conditions,
            fingerprints={name: self._fingerprint(name) for name in sorted(names)},
            sandbox=any(source.is_sandboxed(self._settings) for source in sources),
            system=_system() if programs else None,
            remote_entrants=remote,
        )

    def confirmed(self, number: int, used: Mapping[str, str], folders: Folders) -> dict[str, str]:
        """What an entrant used on a worker, under the names that it has here.

        `NoResult` gives the cause if any of it differs here.
        """
        entrant = self._entrants[number]
        self._written.update(name.partition(":")[2] for name in used if name.startswith("wrote:"))
        copy = _Copy.of(entrant, used)
        confirmed = {}
        for name, found in used.items():
            kind, _, path = name.partition(":")
            if kind == "wrote" or (kind == "file" and path in self._written):
                confirmed[name] = found
            elif kind == "copy" and copy.has_all_of(copy.root / path):
                continue
            elif kind == "copy":
                confirmed |= self._same_file(entrant, found, copy.root / path, [Path.cwd() / path])
            elif kind == "file":
                # The bot may have named it outright, from its working folder, or from its copy.
                from_working = _moved(path, folders.working, Path.cwd())
                from_copy = _moved(path, f"{folders.temporary}/copy", copy.root)
                meant = Path(path)
                if meant.is_relative_to(folders.working) and self._of_file(from_working) == found:
                    meant = from_working
                others = [place for place in (from_working, from_copy) if place.is_file()]
                # Some folder lies at the end of most ways, so only a way down is followed to one.
                if Path(path).is_relative_to(folders.working):
                    others.append(from_working)
                confirmed |= self._same_file(entrant, found, meant, others)
            elif found == self._fingerprint(name):
                confirmed[name] = found
            else:
                difference = _difference(name, found, self._fingerprint(name))
                raise NoResult(f"{difference}; {entrant.label} uses that")
        return confirmed

    def _same_file(
        self, entrant: Entrant, found: str, meant: Path, others: list[Path]
    ) -> dict[str, str]:
        """Hold a worker's file to the one `meant` here, and to any `others` that it may be."""
        for file in (meant, *filter(os.path.exists, others)):
            if self._of_file(file) != found:
                raise NoResult(
                    f"{entrant.label} reads {file}, which did not travel and is not the same "
                    "there; put that file in a folder of the bot's own, beside its bot.py"
                )
        return {f"file:{meant}": found}

    def _of_file(self, file: Path) -> str:
        return self._fingerprint(f"file:{file}")


@dataclass(frozen=True)
class _Copy:
    """What a worker's copy of a bot's files stands for on this machine."""

    root: Path
    travelled: set[Path]
    """The files that are in it."""

    def has_all_of(self, place: Path) -> bool:
        """Whether that file is in the copy; or, of a folder, all that it holds."""
        return place.exists() and all(file in self.travelled for file in files_in(place))

    @classmethod
    def of(cls, entrant: Entrant, used: Collection[str]) -> Self:
        bundle = entrant.source.bundle
        if bundle is None:
            return cls(Path.cwd(), set())
        main = Path(os.path.abspath(bundle.path))  # noqa: PTH100 - which also takes out any `..`
        home = main.parents[len(PurePosixPath(bundle.name).parts) - 1]
        travelled = {home / name for name in bundle.files}
        # It is of the working folder or of the bot's own. Where the main file was shows which.
        if f"copy:{Path(os.path.relpath(main)).as_posix()}" in used:
            return cls(Path.cwd(), travelled)
        return cls(home, travelled)


def _moved(path: str, old_folder: str, new_folder: Path) -> Path:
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
    """Those that its command names by full paths, as /usr/games/stockfish. They do not travel."""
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


def _cannot_start(conditions: Conditions, number: int, entrant: Entrant) -> str | None:
    """Why this machine cannot begin a game with a remote entrant, as when it lacks the token."""
    trial = replace(conditions, run=f"{conditions.run} {number}")
    try:
        failure = try_entrant(trial, number, entrant).failure
    except PlygroundError as error:
        return str(error)
    finally:
        seat_pool.close_run(trial.run)
    return failure.message if failure else None
