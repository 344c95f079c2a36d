"""Where a bot's child process runs: in which folder, with which files, and under what limits.

A bot that the user named runs as the user would run it. A submission is *restricted*, in the same
way with and without a sandbox: it runs in a copy of its files, with a clean environment and limits.
"""

import contextlib
import errno
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.machinery import PathFinder
from pathlib import Path, PurePath
from typing import Self

from plyground.bots.bundle import Bundle
from plyground.bots.plugin_paths import ShownPlugins
from plyground.core.settings import MatchSettings
from plyground.core.turn import Forfeit
from plyground.errors import ChildError, MachineError, PlygroundError, SpecError
from plyground.files.places import data_folder
from plyground.isolation import environment, sandbox
from plyground.isolation.folders import Files, write_folder
from plyground.isolation.launch import Launch, new_scratch
from plyground.isolation.limits import ResourceLimits
from plyground.registry.plugin_modules import STAND_IN
from plyground.registry.plugins import PLUGINS_VARIABLE
from plyground.registry.registry import Registry

BOT_LIMITS = ResourceLimits(memory=1024, threads=256, room=64)
"""What a restricted bot may use."""
BUILD_LIMITS = ResourceLimits(memory=4096, threads=256, room=512)
"""Compilers need more than bots do."""

MAX_COMMAND_BYTES = 100_000
MAX_COMMAND_WORDS = 5000  # bubblewrap takes 9,000 words, its own included
_BYTES_PER_WORD = 9  # the system adds a pointer and a zero byte to each word of a command
_NO_MODULE = re.compile(r"No module named '(\w+)'$")


@dataclass(frozen=True)
class Placement:
    """How to start one child, and where it will find its files."""

    launch: Launch
    copy: PurePath | None = None
    """The folder that holds a copy of the bot's files. It is None if the originals are used."""
    original: str = ""
    """The folder that was copied, as the user wrote it."""
    is_restricted: bool = False

    def working_in(self, folder: Path) -> Self:
        """The same placement, with another working folder."""
        return replace(self, launch=replace(self.launch, folder=folder))

    def name_originals(self, error: BaseException) -> None:
        """Change an error to name the files that the user knows, in place of their copies."""
        if not self.copy:
            return
        if isinstance(error, Forfeit | ChildError):
            error.message = self._with_advice(self._with_original_paths(error.message))
            error.traceback = self._with_original_paths(error.traceback)
            error.output = self._with_original_paths(error.output)
        elif isinstance(error, PlygroundError):
            error.args = (self._with_advice(self._with_original_paths(str(error))),)

    def _with_original_paths(self, text: str) -> str:
        return text.replace(f"{self.copy}{os.sep}", self.original)

    def _with_advice(self, message: str) -> str:
        """Explain why a module that its author can import was not found."""
        summary, newline, details = message.partition("\n")
        missing = _NO_MODULE.search(summary)
        pythonpath = os.environ.get("PYTHONPATH")
        if not (missing and pythonpath and self.is_restricted):
            return message
        if not PathFinder.find_spec(missing[1], pythonpath.split(os.pathsep)):
            return message
        advice = "a submission gets no PYTHONPATH, so put that module beside the bot"
        return f"{summary} ({advice}){newline}{details}"


@dataclass(frozen=True, kw_only=True)
class Placer:
    """Places the child processes of one bot."""

    registry: Registry
    settings: MatchSettings
    is_submission: bool
    is_sandboxed: bool
    shown: ShownPlugins | None
    """What the bot gets of the plugins, if it runs under a submission's conditions."""

    @property
    def is_restricted(self) -> bool:
        """Whether the bot runs under a submission's conditions."""
        return self.shown is not None

    @property
    def limits(self) -> ResourceLimits | None:
        """What the bot may use, if there is any limit."""
        memory = self.settings.memory
        if self.is_restricted:
            return replace(BOT_LIMITS, memory=memory or BOT_LIMITS.memory)
        return ResourceLimits(memory=memory) if memory else None

    def place(
        self, launch: Launch, bundle: Bundle | None, *, subfolder: Path | None = Path()
    ) -> Placement:
        """Put a bot's files where its child can use them, and set the child's limits.

        A bot that is not restricted gets a copy only if its files are not here as they were. That
        goes in `subfolder` of a new working folder. With None, the working folder is not changed.
        """
        _check_length(launch.argv)
        launch = replace(launch, limits=self.limits)
        if self.is_restricted:
            return self._restricted(launch, bundle)
        if not bundle or bundle.is_here():
            return self._with_plugins(Placement(launch))
        return self._with_plugins(_in_a_copy(launch, bundle, subfolder))

    def place_build(self, argv: Sequence[str], bundle: Bundle) -> Placement:
        """Place the command that builds a bot. It always works on a copy."""
        _check_length(argv)
        if not self.is_restricted:
            return _in_a_copy(Launch(argv=argv), bundle, Path())
        limits = replace(BUILD_LIMITS, memory=max(self.settings.memory or 0, BUILD_LIMITS.memory))
        return self._restricted(Launch(argv=argv, limits=limits), bundle, returns_files=True)

    def _restricted(
        self, launch: Launch, bundle: Bundle | None, *, returns_files: bool = False
    ) -> Placement:
        with _explaining_copy_errors():
            files = bundle.contents() if bundle else {}
            if self.is_sandboxed:
                launch = self._in_a_sandbox(launch, files, self._secrets(bundle), returns_files)
            else:
                launch = self._in_private_folders(launch, files)
        copy = sandbox.FOLDER if self.is_sandboxed else launch.folder
        return Placement(launch, copy, _original_folder(bundle), is_restricted=True)

    def _in_a_sandbox(
        self, launch: Launch, files: Files, hidden: list[Path], returns_files: bool
    ) -> Launch:
        assert launch.limits
        assert self.shown
        packages = self._packages()
        program = environment.program_files(launch.argv)
        box = sandbox.Sandbox(
            files,
            room=launch.limits.room,
            visible=[*program, *self.shown.paths()],
            hidden=hidden,
            packages=packages.items(),
            returns_files=returns_files,
        )
        variables = environment.clean(sandbox.TMP_FOLDER, program[:1])
        variables |= self._plugin_variables(sandbox.PACKAGES if packages else None)
        return replace(launch, sandbox=box, folder=None, environment=variables)

    def _in_private_folders(self, launch: Launch, files: Files) -> Launch:
        """Make the folders that a sandbox would have, on the disk."""
        assert launch.limits
        assert self.shown
        with _new_folder() as scratch:
            copy = scratch / "bot"
            temporary = scratch / "tmp"
            copy.mkdir()
            temporary.mkdir()
            write_folder(files, copy)
            packages = self._write_packages(scratch / "packages")
        variables = environment.clean(temporary, environment.program_files(launch.argv)[:1])
        return replace(
            launch,
            scratch=scratch,
            folder=copy,
            environment=variables | self._plugin_variables(packages),
            limits=replace(launch.limits, folders=(str(copy), str(temporary))),
            added_modules=self.shown.added_modules(),
        )

    def _with_plugins(self, placement: Placement) -> Placement:
        """Add the plugin files to the environment of a bot that is not restricted."""
        if not self.registry.files:
            return placement
        with _explaining_copy_errors():
            scratch = placement.launch.scratch or new_scratch()
            packages = self._write_packages(scratch / ".plugins")
        variables = environment.inherited()
        variables |= self._plugin_variables(packages, after=variables.get("PYTHONPATH", ""))
        launch = replace(placement.launch, scratch=scratch, environment=variables)
        return replace(placement, launch=launch)

    def _packages(self) -> dict[str, Path]:
        """What goes on the bot's PYTHONPATH, so that whatever it starts can import the plugins."""
        modules = self.shown.modules if self.shown else self.registry.modules.names()
        links = self.shown.from_pythonpath() if self.shown else []
        return {path.name: path for path in links} | {f"{name}.py": STAND_IN for name in modules}

    def _write_packages(self, folder: Path) -> Path | None:
        """Put those in a new folder, and return it, unless there are none."""
        packages = self._packages()
        if not packages:
            return None
        folder.mkdir()
        for name, path in packages.items():
            if path == STAND_IN:  # a link would do, but Windows lets few users make one
                shutil.copyfile(path, folder / name)
            else:
                (folder / name).symlink_to(path)
        return folder

    def _plugin_variables(self, packages: PurePath | None, after: str = "") -> dict[str, str]:
        """What gives the run's plugins to any `plyground` or Python that the bot starts."""
        variables = {}
        if self.registry.files:
            variables[PLUGINS_VARIABLE] = os.pathsep.join(self.registry.files)
        if packages:
            variables["PYTHONPATH"] = os.pathsep.join(filter(None, [after, str(packages)]))
        return variables

    def _secrets(self, bundle: Bundle | None) -> list[Path]:
        """What must stay hidden even if it lies among the system's files, as in /usr/src/app."""
        paths = [Path.cwd(), Path.home(), data_folder(), *map(Path, self.settings.private)]
        if bundle and bundle.name in bundle.originals:
            paths.append(Path(bundle.originals[bundle.name]).parent)
        return paths


def _in_a_copy(launch: Launch, bundle: Bundle, subfolder: Path | None) -> Placement:
    with _explaining_copy_errors(), _new_folder() as scratch:
        copy = scratch / subfolder if subfolder else scratch
        bundle.unpack(copy)
    launch = replace(launch, scratch=scratch, folder=scratch if subfolder else None)
    return Placement(launch, copy, _original_folder(bundle))


def _original_folder(bundle: Bundle | None) -> str:
    if not bundle:
        return ""
    name_on_windows = bundle.name.replace("/", "\\")
    return bundle.path.removesuffix(bundle.name).removesuffix(name_on_windows)


def _check_length(argv: Sequence[str]) -> None:
    """The system would refuse a huge command, and that would pass for a failure of the machine."""
    if sum(len(os.fsencode(word)) + _BYTES_PER_WORD for word in argv) > MAX_COMMAND_BYTES:
        raise SpecError(f"its command is over {MAX_COMMAND_BYTES:,} bytes long; use a script")
    if len(argv) > MAX_COMMAND_WORDS:
        raise SpecError(f"its command has over {MAX_COMMAND_WORDS:,} words; use a script")


@contextlib.contextmanager
def _explaining_copy_errors() -> Iterator[None]:
    """When a bot's files cannot be copied, only their names can be the bot's fault."""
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
def _new_folder() -> Iterator[Path]:
    """Give a new folder to fill, and delete it if that fails."""
    scratch = new_scratch()
    try:
        yield scratch
    except BaseException:
        shutil.rmtree(scratch, ignore_errors=True)
        raise
