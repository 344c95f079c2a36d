"""Where a bot's child runs, and with what.

A bot that the user named runs as the user would run it. A submission is kept apart, in the same
way with and without a sandbox: in a copy of its files, with a clean environment, under limits.
"""

import contextlib
import errno
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.machinery import PathFinder
from pathlib import Path, PurePath
from typing import Self

from plyground.bots.bundle import Bundle
from plyground.bots.plugin_paths import needed_from_pythonpath, needed_modules, plugin_paths
from plyground.core.settings import MatchSettings
from plyground.core.turn import Forfeit
from plyground.errors import MachineError, PlygroundError, SpecError
from plyground.isolation import environment
from plyground.isolation.folders import Files, write_folder
from plyground.isolation.launch import Launch, new_scratch
from plyground.isolation.limits import Limits
from plyground.isolation.runtimes import parts_of
from plyground.registry.registry import Registry
from plyground.seats.base import PlayerSource

MEMORY, ROOM = 1024, 64
"""The megabytes of a bot that is kept apart: of memory, and to write in each of its folders."""
THREADS = 256
MAX_COMMAND_BYTES, MAX_COMMAND_WORDS = 100_000, 5000  # bubblewrap takes 9,000 words in all

_BUILD_MEMORY, _BUILD_ROOM = 4096, 512  # compilers need more than bots do
_POINTER_BYTES = 9  # what the system adds to each word of a command
_NO_MODULE = re.compile(r"No module named '(\w+)'$", re.MULTILINE)


@dataclass(frozen=True)
class Placement:
    """How to start one child, and where it will find its files."""

    launch: Launch
    copy: PurePath | None = None
    """The folder that holds a copy of the bundle; None if the originals are used."""
    original: str = ""
    """What people call that folder."""

    def working_in(self, folder: Path) -> Self:
        """The same, with another working folder."""
        return replace(self, launch=replace(self.launch, folder=folder))

    def with_original_paths(self, error: BaseException) -> None:
        """Make an error name the files that people know, and not the copies."""
        if not self.copy:
            return
        if isinstance(error, Forfeit):
            error.message = self._explained(self._reworded(error.message))
            error.traceback = self._reworded(error.traceback)
            error.output = self._reworded(error.output)
        elif isinstance(error, PlygroundError):
            error.args = (self._explained(self._reworded(str(error))),)

    def _reworded(self, text: str) -> str:
        return text.replace(f"{self.copy}{os.sep}", self.original)

    def _explained(self, message: str) -> str:
        """With the reason why a module that its author can import was not found."""
        summary, newline, details = message.partition("\n")
        missing, folders = _NO_MODULE.search(summary), os.environ.get("PYTHONPATH")
        if not (missing and folders and self.launch.environment):
            return message
        if not PathFinder.find_spec(missing[1], folders.split(os.pathsep)):
            return message
        advice = "a submission gets no PYTHONPATH, so put that module beside the bot"
        return f"{summary} ({advice}){newline}{details}"


def is_kept_apart(source: PlayerSource, settings: MatchSettings) -> bool:
    """Whether it runs under a submission's conditions."""
    return source.is_submission or source.is_sandboxed(settings)


def require_sandbox(sources: Iterable[PlayerSource], settings: MatchSettings) -> None:
    """Raise `MachineError` if any of these players needs a sandbox, and none starts here."""
    if any(source.is_sandboxed(settings) for source in sources):
        from plyground.isolation import sandbox

        sandbox.require()


def place(
    launch: Launch,
    source: PlayerSource,
    bundle: Bundle | None,
    settings: MatchSettings,
    registry: Registry,
    *,
    below: Path | None = Path(),
    building: bool = False,
) -> Placement:
    """Put a bundle where a child can use it, and set the child's limits.

    A bot that is not kept apart gets a copy only if its files are not here, or are to be built.
    The copy goes `below` a new working folder. With None, the working folder stays the referee's.
    """
    _check_length(launch.argv)
    with _copying():
        if source.is_sandboxed(settings):
            return _in_a_sandbox(launch, bundle, settings, registry, building)
        if source.is_submission:
            return _in_a_private_copy(launch, bundle, settings, registry, building)
        if settings.memory and not building:
            launch = replace(launch, limits=Limits(memory=settings.memory))
        if not bundle or (bundle.is_here() and not building):
            return Placement(launch)
        with _scratch() as scratch:
            copy = scratch / (below or "")
            bundle.unpack(copy)
        launch = replace(launch, scratch=scratch, folder=scratch if below else None)
        return Placement(launch, copy, _original_folder(bundle))


def _in_a_sandbox(
    launch: Launch,
    bundle: Bundle | None,
    settings: MatchSettings,
    registry: Registry,
    building: bool,
) -> Placement:
    from plyground.isolation import sandbox

    limits, packages = _limits(settings, building), needed_from_pythonpath(registry)
    program = _program(launch.argv)
    walls = sandbox.Sandbox(
        _files(bundle),
        room=limits.room,
        visible=[*program, *plugin_paths(registry)],
        hidden=_private_paths(bundle, settings),
        packages=packages,
        returns_files=building,
    )
    variables = environment.clean(sandbox.TEMPORARY, program[:1])
    if packages:
        variables["PYTHONPATH"] = str(sandbox.PACKAGES)
    launch = replace(launch, sandbox=walls, folder=None, environment=variables, limits=limits)
    return Placement(launch, sandbox.FOLDER, _original_folder(bundle))


def _in_a_private_copy(
    launch: Launch,
    bundle: Bundle | None,
    settings: MatchSettings,
    registry: Registry,
    building: bool,
) -> Placement:
    """The folders that a sandbox would have, on the disk and with no walls."""
    packages = needed_from_pythonpath(registry)
    with _scratch() as scratch:
        copy, temporary, links = scratch / "bot", scratch / "tmp", scratch / "packages"
        for folder in (copy, temporary, links):
            folder.mkdir()
        write_folder(_files(bundle), copy)
        for package in packages:
            (links / package.name).symlink_to(package)
    variables = environment.clean(temporary, _program(launch.argv)[:1])
    if packages:
        variables["PYTHONPATH"] = str(links)
    limits = replace(_limits(settings, building), folders=(str(copy), str(temporary)))
    launch = replace(launch, scratch=scratch, folder=copy, environment=variables, limits=limits)
    launch = replace(launch, added_modules=needed_modules(registry))
    return Placement(launch, copy, _original_folder(bundle))


def _limits(settings: MatchSettings, building: bool) -> Limits:
    memory = settings.memory or MEMORY
    if building:
        return Limits(memory=max(memory, _BUILD_MEMORY), threads=THREADS, room=_BUILD_ROOM)
    return Limits(memory=memory, threads=THREADS, room=ROOM)


def _files(bundle: Bundle | None) -> Files:
    return bundle.contents() if bundle else {}


def _original_folder(bundle: Bundle | None) -> str:
    if not bundle:
        return ""
    return bundle.path.removesuffix(bundle.name).removesuffix(bundle.name.replace("/", "\\"))


def _check_length(argv: Sequence[str]) -> None:
    """The system would refuse it, and that would pass for a failure of the machine."""
    if sum(len(os.fsencode(word)) + _POINTER_BYTES for word in argv) > MAX_COMMAND_BYTES:
        raise SpecError(f"its command is over {MAX_COMMAND_BYTES:,} bytes long; use a script")
    if len(argv) > MAX_COMMAND_WORDS:
        raise SpecError(f"its command has over {MAX_COMMAND_WORDS:,} words; use a script")


@contextlib.contextmanager
def _copying() -> Iterator[None]:
    """Around copying a bot's files. Only their names can be the bot's fault."""
    try:
        yield
    except OSError as error:
        if error.errno == errno.ENAMETOOLONG:
            raise SpecError("the path of one of its files is too long; shorten it") from error
        advice = ""
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            advice = "; make room in the temporary folder, or set TMPDIR to another"
        raise MachineError(f"cannot copy a bot's files: {error.strerror}{advice}") from error


@contextlib.contextmanager
def _scratch() -> Iterator[Path]:
    """A new folder to fill, which is deleted if that fails."""
    scratch = new_scratch()
    try:
        yield scratch
    except BaseException:
        shutil.rmtree(scratch, ignore_errors=True)
        raise


def _program(argv: Sequence[str]) -> list[Path]:
    """The file that a command's first word names on a PATH, and then whatever else that needs.

    It may lie outside the system's folders, as in ~/bin or /opt.
    """
    if not argv or Path(argv[0]).name != argv[0]:
        return []
    in_the_system = shutil.which(argv[0], path=os.pathsep.join(environment.system_path()))
    found = in_the_system or shutil.which(argv[0])
    # A relative folder on the PATH would let a submission name a file in the referee's.
    if not found or not Path(found).is_absolute():
        return []
    needed = parts_of(Path(found))
    if not (needed or in_the_system):
        needed = [Path(found)]
    if needed and needed[0].is_relative_to("/usr") and in_the_system:
        return []
    return needed


def _private_paths(bundle: Bundle | None, settings: MatchSettings) -> Iterator[Path]:
    """What must stay hidden even if it lies among the system's files, as in /usr/src/app."""
    from plyground.storage.store import data_folder

    yield from (Path.cwd(), Path.home(), data_folder(), *map(Path, settings.private))
    if bundle and bundle.name in bundle.originals:
        yield Path(bundle.originals[bundle.name]).parent
