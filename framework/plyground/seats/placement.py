"""Where a bot's child runs: among its original files, in a copy of them, or in a sandbox."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from plyground.errors import MachineError, PlygroundError
from plyground.game.player import Forfeit
from plyground.isolation.launch import Launch, new_scratch
from plyground.registry.registry import Registry
from plyground.seats.base import PlayerSource
from plyground.seats.bundle import Bundle
from plyground.seats.settings import MatchSettings


@dataclass(frozen=True)
class Placement:
    """How to start one child, and where it will find its files."""

    launch: Launch
    copy: PurePath | None = None
    """The folder that holds a copy of the bundle; None if the originals are used."""
    original: str = ""
    """What people call that folder."""

    def with_original_paths(self, error: BaseException) -> None:
        """Make an error name the files that people know, and not the copies."""
        if not self.copy:
            return

        def reworded(text: str) -> str:
            return text.replace(f"{self.copy}{os.sep}", self.original)

        if isinstance(error, Forfeit):
            error.message, error.traceback, error.output = map(
                reworded, (error.message, error.traceback, error.output)
            )
        elif isinstance(error, PlygroundError):
            error.args = (reworded(str(error)),)


def place(
    launch: Launch,
    bundle: Bundle | None,
    settings: MatchSettings,
    registry: Registry,
    *,
    own_folder: bool,
    programs: Sequence[Path] = (),
    building: bool = False,
) -> Placement:
    """Put a bundle where a child can use it.

    With `own_folder`, a copy is the child's working folder. A sandbox also shows `programs`.
    """
    original = (
        bundle.path.removesuffix(bundle.name).removesuffix(bundle.name.replace("/", "\\"))
        if bundle
        else ""
    )
    try:
        if settings.sandbox:
            from plyground.isolation import sandbox

            sandbox.require()
            walls = sandbox.Sandbox(
                bundle.contents() if bundle else {},
                visible=[*programs, *_plugin_paths(registry)],
                hidden=_private_paths(bundle, settings),
                memory=max(settings.memory or 0, _BUILD_MEMORY)
                if building
                else settings.memory or sandbox.MEMORY,
                room=_BUILD_ROOM if building else sandbox.ROOM,
                returns_files=building,
            )
            return Placement(replace(launch, sandbox=walls, folder=None), sandbox.FOLDER, original)
        if not bundle or (bundle.is_here() and not building):
            return Placement(launch)
        scratch = new_scratch()
        try:
            bundle.unpack(scratch)
        except BaseException:
            shutil.rmtree(scratch, ignore_errors=True)
            raise
    except OSError as error:
        raise MachineError(
            f"cannot copy a bot's files: {error.strerror}; is the disk full?"
        ) from error
    return Placement(
        replace(launch, scratch=scratch, folder=scratch if own_folder else None), scratch, original
    )


_BUILD_MEMORY, _BUILD_ROOM = 4096, 512  # megabytes; compilers need more than bots do


def _plugin_paths(registry: Registry) -> Iterator[Path]:
    """What a child needs to load the plugins, wherever they are installed."""
    for file in registry.files:
        yield from map(Path, Bundle.gather(file, others=()).originals.values())
    for name in registry._packages:
        module = sys.modules[name]
        for home in map(Path, getattr(module, "__path__", [module.__file__])):
            yield home
            if not home.parent.name.endswith("-packages"):
                yield from home.parent.glob("*.*-info")


def _private_paths(bundle: Bundle | None, settings: MatchSettings) -> Iterator[Path]:
    """What must stay hidden even if it lies among the system's files, as in /usr/src/app."""
    from plyground.storage.store import data_folder

    yield from (Path.cwd(), Path.home(), data_folder(), *map(Path, settings.private))
    if bundle and bundle.name in bundle.originals:
        yield Path(bundle.originals[bundle.name]).parent


def require_sandbox(sources: Iterable[PlayerSource], settings: MatchSettings) -> None:
    """Raise `MachineError` if any of these players needs a sandbox, and none starts here."""
    if any(source.is_sandboxed(settings) for source in sources):
        from plyground.isolation import sandbox

        sandbox.require()
