"""A bot file as a player: its source, and the seat that runs it in a child."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from plyground.bots.botfile import BotFileFactory
from plyground.bots.bundle import Bundle
from plyground.bots.placement import Placement
from plyground.core.spec import Spec
from plyground.isolation.launch import Launch
from plyground.seats.base import PlayerSource, Seat, SeatContext
from plyground.seats.child import IsolatedSeat
from plyground.seats.local import LocalSeat


@dataclass(frozen=True, kw_only=True)
class BotFileSource(PlayerSource):
    """A Python file."""

    options: str = ""
    """What follows the colon in its spec."""
    folder: Path | None = None
    """A folder that is all its own, if it has one."""
    works_in_own_folder: bool = False
    """Whether its working folder is its own, and not the referee's."""
    referee_folder: str = field(default_factory=os.getcwd, compare=False)
    """The working folder in which it was named, which a cluster's worker does not share."""

    @property
    def label(self) -> str:
        file = Path(self.path)
        name = file.stem
        if (file.name == "bot.py" or self.folder) and file.parent.name:
            name = file.parent.name
        return f"{name}:{self.options}" if self.options else name

    def option_values(self) -> Mapping[str, str]:
        """The options, by name."""
        return Spec.parse(self.spec).options if self.options else {}

    def files(self, others: Collection[Path] | None = None) -> Bundle:
        bundle = Bundle.gather(self.path, folder=self.folder, others=others)
        folder = PurePosixPath(bundle.name).parent
        named = {str(folder / file.as_posix()): file for file in self._files_in_options()}
        if not named:
            return bundle
        own = {name: Path(file) for name, file in bundle.originals.items()}
        return Bundle.of(bundle.path, bundle.name, named | own)

    def _new_seat(self, context: SeatContext) -> Seat:
        if context.settings.isolate is False and not self.is_submission:
            factory = BotFileFactory(self.path, self.option_values(), context.registry)
            return LocalSeat(self, context, factory)
        return BotFileSeat(self, context)

    def _files_in_options(self) -> list[Path]:
        """The files that options name below the working folder, as in `weights=w.json`."""
        paths = map(Path, self.option_values().values())
        below = [path for path in paths if not path.is_absolute() and ".." not in path.parts]
        return [path for path in below if os.path.isfile(path)]  # noqa: PTH113


class BotFileSeat(IsolatedSeat):
    """Runs a bot file in a child, where it finds the files that it would find here."""

    source: BotFileSource

    def _place(self, launch: Launch) -> tuple[Placement, str, Mapping[str, str]]:
        source = self.source
        bundle = source.bundle
        if self._placer.is_restricted and not bundle:
            bundle = source.files(others=())
        subfolder = self._folder_below_the_referees(bundle) if bundle else None
        placement = self._placer.place(launch, bundle, subfolder=subfolder)
        if bundle and placement.copy:
            main = Path(placement.copy / bundle.name)
            if self._needs_own_folder(bundle):
                placement = placement.working_in(main.parent)
            return placement, str(main), source.option_values()
        # By an absolute path, even a worker in another folder finds the originals.
        if Path(source.path).is_absolute() and Path(source.referee_folder).is_dir():
            placement = placement.working_in(Path(source.referee_folder))
        return placement, source.path, source.option_values()

    def _needs_own_folder(self, bundle: Bundle) -> bool:
        """Whether a copy of the bot must be run from its own folder, as by `python bot.py`."""
        if self._placer.is_restricted or self.source.works_in_own_folder:
            return True
        # The files that its options name were copied to beside it.
        copied = {PurePosixPath(name).name for name in bundle.files}
        return any(Path(value).name in copied for value in self.source.option_values().values())

    def _folder_below_the_referees(self, bundle: Bundle) -> Path | None:
        """Where a copy goes in a stand-in for the referee's folder. None means it needs none."""
        if self._needs_own_folder(bundle):
            return None
        referees = Path(self.source.referee_folder)
        main = Path(os.path.normpath(referees / bundle.path))
        folder = main.parents[len(PurePosixPath(bundle.name).parts) - 1]
        if not folder.is_relative_to(referees):
            return None
        if folder != referees and Path.cwd() == referees:
            return None  # it was edited in mid-run, and may use more of that folder than its own
        return folder.relative_to(referees)
