"""Bot files: a `.py` file that defines `choose_move(turn)`, or a Kaggle ConnectX agent."""

import inspect
import os
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from plyground.bots.script import Script, missing_file_advice
from plyground.checks.audit.watch import Watch, seed_of
from plyground.core.board import Board
from plyground.core.moves import Move
from plyground.core.randomness import Seeded
from plyground.core.settings import MatchSettings
from plyground.core.spec import parse_options
from plyground.core.turn import Choice, Player, Turn, as_forfeit
from plyground.errors import SpecError
from plyground.registry.catalog import Entry
from plyground.registry.options import options_by_default, signature_of
from plyground.registry.registry import Registry
from plyground.seats import kaggle
from plyground.seats.base import PlayerSource, Seat
from plyground.seats.local import LocalSeat

if TYPE_CHECKING:
    from plyground.bots.bundle import Bundle
    from plyground.isolation.launch import Launch
    from plyground.seats.placement import Placement

SPEC = re.compile(r"(.*?\.py)(?::(.*))?", re.IGNORECASE | re.DOTALL)
"""The path, and the options."""


@dataclass(frozen=True, kw_only=True)
class BotFile(PlayerSource):
    """A Python file. `options` are as they were written."""

    options: str = ""
    folder: Path | None = None
    """A folder that is all its own, if it has one."""
    runs_at_home: bool = False
    """Whether its working folder is its own, and not the referee's."""
    referee_folder: str = field(default_factory=os.getcwd, compare=False)
    """The working folder in which it was named, which a cluster's worker does not share."""

    @property
    def label(self) -> str:
        file = Path(self.path)
        name = (file.parent.name or file.stem) if file.name == "bot.py" else file.stem
        return self._with_options(name)

    def option_values(self) -> Mapping[str, str]:
        """The options, by name."""
        return parse_options(self.options, self.spec) if self.options else {}

    def files(self, others: Collection[Path] | None = None) -> "Bundle":
        from plyground.bots.bundle import Bundle

        bundle = Bundle.gather(self.path, folder=self.folder, others=others)
        home = PurePosixPath(bundle.name).parent
        named = {str(home / file.as_posix()): file for file in self._files_in_options()}
        own = {name: Path(file) for name, file in bundle.originals.items()}
        return Bundle.of(bundle.path, bundle.name, named | own) if named else bundle

    def open(self, board: str, registry: Registry, settings: MatchSettings) -> Seat:
        options = self.option_values()
        if settings.isolate is False and not self.is_submission:
            load = cache(partial(load_file, self.path, options))
            role, timekeeper = self.role(settings), self.timekeeper(settings)
            return LocalSeat(self.spec, self.kind, load, role, timekeeper)
        from plyground.seats.isolated import IsolatedSeat

        return IsolatedSeat(self, registry, settings, partial(self._locate, registry, settings))

    def _locate(
        self, registry: Registry, settings: MatchSettings, launch: "Launch"
    ) -> tuple["Placement", str]:
        from plyground.seats.placement import is_kept_apart, place

        bundle, kept_apart = self.bundle, is_kept_apart(self, settings)
        if kept_apart and not bundle:
            bundle = self.files(others=())
        at_home, below = kept_apart, None
        if bundle and not kept_apart:
            at_home = self._needs_its_own_folder(bundle)
            below = None if at_home else self._path_from_the_referee(bundle)
        placement = place(launch, self, bundle, settings, registry, below=below)
        if not (placement.copy and bundle):
            # By an absolute path, even a worker in another folder finds the originals.
            if Path(self.path).is_absolute() and Path(self.referee_folder).is_dir():
                placement = placement.working_in(Path(self.referee_folder))
            return placement, self._with_options(self.path)
        main = placement.copy / bundle.name
        if at_home:  # as `python bot.py` would be run
            placement = placement.working_in(Path(main.parent))
        return placement, self._with_options(str(main))

    def _needs_its_own_folder(self, bundle: "Bundle") -> bool:
        """In a copy, the files that its options name are found from its own folder."""
        names = {PurePosixPath(name).name for name in bundle.files}
        named = {Path(value).name for value in self.option_values().values()}
        return self.runs_at_home or bool(names & named)

    def _path_from_the_referee(self, bundle: "Bundle") -> Path | None:
        """Where its copy goes in a stand-in for the referee's folder; None if it needs none."""
        folder = Path(os.path.normpath(Path(self.referee_folder, bundle.path)))
        folder = folder.parents[len(PurePosixPath(bundle.name).parts) - 1]
        if not folder.is_relative_to(self.referee_folder):
            return None
        below = folder.relative_to(self.referee_folder)
        if below != Path() and Path.cwd() == Path(self.referee_folder):
            return None  # it was edited in mid-run, and may use more of that folder than its own
        return below

    def _files_in_options(self) -> list[Path]:
        """Those that options name from the working folder, as in `weights=w.json`."""
        paths = map(Path, self.option_values().values())
        inside = (path for path in paths if not path.is_absolute() and ".." not in path.parts)
        return [path for path in inside if os.path.isfile(path)]  # noqa: PTH113

    def _with_options(self, name: str) -> str:
        return f"{name}:{self.options}" if self.options else name


def load_file(path: str, options: Mapping[str, str]) -> Player:
    """Run a bot file in this process, and return it as a player. `SpecError` says why not."""
    script = _run(path)
    function = vars(script.module).get("choose_move")
    Watch.examine_source(function)
    if callable(function):
        return _FileBot(script, _with_options(_checked(function, path), path, options))
    from plyground.bots.scan import is_kaggle_agent

    if not is_kaggle_agent(script.file):
        found = [
            f"{name} on line {value.__code__.co_firstlineno}"
            for name, value in vars(script.module).items()
            if inspect.isfunction(value) and value.__module__ == script.module.__name__
        ]
        seen = f" (it has {', '.join(found[:5])})" if found else ""
        raise SpecError(f"{path} has no choose_move{seen}; add `def choose_move(turn):`")
    if options:
        raise SpecError(f"{path} is a Kaggle ConnectX agent, which takes no options")
    return _KaggleAgent(script)


class _FileBot:
    def __init__(self, script: Script, function: Player) -> None:
        self.__name__ = script.path
        self._script = script
        self._function = function

    def __call__(self, turn: Turn) -> Move | Choice:
        with self._script, Seeded(seed_of(turn)):
            try:
                return self._function(turn)
            except OSError as error:
                if not (advice := missing_file_advice(error, self._script.file)):
                    raise
                forfeit = as_forfeit(error)
                forfeit.message += advice
                raise forfeit from error


class _KaggleAgent(_FileBot):
    """As on Kaggle, the file is run afresh for each game, and its last callable is the agent."""

    def __init__(self, script: Script) -> None:
        super().__init__(script, self._ask)
        self._has_played = False
        self.episode = kaggle.Episode()

    def prepare(self, board: Board) -> None:
        kaggle.check_board(board, self._script.path)
        if self._has_played:
            with Seeded(0):
                self._script.run()
        self._has_played = False
        self.episode = kaggle.Episode()

    def _ask(self, turn: Turn) -> Move:
        self._has_played = True
        agent = [value for value in vars(self._script.module).values() if callable(value)][-1]
        return self.episode.ask(agent, turn, self._script.path)


def _run(path: str) -> Script:
    script = Script(path)
    with Seeded(0):  # so that a table of random numbers built on import is the same everywhere
        script.run()
    return script


def _checked(function: Callable[..., Move | Choice], path: str) -> Callable[..., Move | Choice]:
    if inspect.isfunction(function) and inspect.iscoroutinefunction(function):
        where = f"{path}, line {function.__code__.co_firstlineno}"
        raise SpecError(f"{where}: choose_move must be a plain def, not an async def")
    return function


def _with_options(
    function: Callable[..., Move | Choice], path: str, given: Mapping[str, str]
) -> Player:
    values: dict[str, object] = {}
    if given:
        entry = Entry(name=path, origin=path, target=function, options=options_by_default(function))
        values = {name: value for name, value in entry.values(given).items() if name in given}
    if inspect.isfunction(function):
        try:
            signature_of(function).bind("turn", **values)
        except TypeError:
            where = f"{path}, line {function.__code__.co_firstlineno}"
            raise SpecError(
                f"{where}: choose_move must take one argument, the turn; give any others defaults"
            ) from None
    return partial(function, **values) if values else function
