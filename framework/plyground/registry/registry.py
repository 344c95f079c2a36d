"""The registry: what the plugins offer. It is the one way to a board, a player or an engine."""

import logging
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar, Self

from plyground.core.board import Board
from plyground.core.engine import Engine
from plyground.errors import SpecError, headline
from plyground.registry import index
from plyground.registry.catalog import Catalog, Entry
from plyground.registry.hooks import BotAdapter
from plyground.registry.importer import Importer, importing
from plyground.registry.loader import is_copy
from plyground.registry.observers import Observers
from plyground.registry.plugin_modules import PluginModules
from plyground.registry.plugins import (
    PLUGINS_VARIABLE,
    Installation,
    Plugin,
    file_plugins,
    files_in_variable,
)
from plyground.registry.siblings import SiblingModules

log = logging.getLogger("plyground")

_of_this_call: ContextVar["Registry | None"] = ContextVar("registry", default=None)


class Registry:
    """What the plugins offer. Build one with `Registry.load()`."""

    finds_models: ClassVar[bool] = True
    """False in the process of a submission or a baseline, which must play alike on any machine."""
    _of_this_process: ClassVar["Registry | None"] = None

    def __init__(
        self,
        installation: Installation | None = None,
        files: Sequence[Plugin] = (),
        *,
        modules: PluginModules | None = None,
    ) -> None:
        """Given the `modules` of another registry, it runs none of their files a second time."""
        self.installation = installation = installation or Installation([])
        self.plugins = [*installation.plugins, *files]
        self.files = tuple(plugin.origin for plugin in files)
        self.modules = modules or PluginModules(installation.modules())
        self.modules.add(self.files)
        self._importer = Importer(self.modules, on_change=self._fill_catalogs)
        self.broken = self._importer.broken
        """For each plugin that failed to load, its origin and the cause."""
        self.broken.update(installation.unreadable)
        self.boards = Catalog("board", self._on_miss)
        self.players = Catalog("player", self._on_miss)
        self.solvers = Catalog("solver", self._on_miss)
        """The engines that can prove a value, whichever hook they came by."""
        self.engines = Catalog("engine", self._on_miss)
        """The engines that choose moves. One that can do both is in both catalogs."""
        self.transports = Catalog("transport", self._on_miss)
        self.protocols = Catalog("protocol", self._on_miss)
        self.formats = Catalog("format", self._on_miss)
        self.adapters = Catalog("adapter", self._on_miss)
        self.schedules = Catalog("schedule", self._on_miss)
        self._take(self.plugins)

    @classmethod
    def load(
        cls,
        files: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] = (),
        *,
        without: Iterable[str] = (),
    ) -> Self:
        """The installed plugins but those named in `without`, and the plugins in `files`.

        It also has the files in PLYGROUND_PLUGINS; or in a command or a bot, those of the run.
        """
        if isinstance(files, str | os.PathLike):
            files = [files]
        run = cls.of_the_run()
        ambient = run.files if run else files_in_variable()
        return cls.load_only([*ambient, *files], without=without)

    @classmethod
    def load_only(
        cls, files: Iterable[str | os.PathLike[str]], *, without: Iterable[str] = ()
    ) -> Self:
        """Like `load`, but with no other files than these."""
        given = file_plugins(files)
        installation = Installation.find(without)
        index.summarise(installation.without_summaries(), installation)
        return cls(installation, given, modules=_shared_modules(cls.of_the_run(), given))

    def with_files(
        self, files: Iterable[str | os.PathLike[str]], *, replacing: bool = True
    ) -> Self:
        """A registry with the plugins in `files` too. One that it has, or a copy, adds nothing.

        If `replacing`, a new file takes the place of one that has its name or its content.
        """
        loaded = [Plugin(origin=file) for file in self.files]
        added = file_plugins(files, loaded)[len(loaded) :]
        if not added:
            return self
        if replacing:
            for new in (Path(plugin.origin) for plugin in added):
                loaded = [old for old in loaded if not _stands_for(new, Path(old.origin))]
        plugins = [*loaded, *added]
        return type(self)(self.installation, plugins, modules=_shared_modules(self, plugins))

    def with_only(self, files: Collection[str]) -> Self:
        """A registry with just these of its files, to tell a child or a reader of no others."""
        if set(self.files) <= set(files):
            return self
        kept = [plugin for plugin in self.plugins if plugin.is_file and plugin.origin in files]
        return type(self)(self.installation, kept, modules=self.modules)

    @classmethod
    def of_the_run(cls) -> "Registry | None":
        """The registry of the command or the game that this code is running in, if there is one."""
        return _of_this_call.get() or Registry._of_this_process

    def take_over_process(self) -> None:
        """From now on, be what `registry=None` stands for, and let its files be imported."""
        Registry._of_this_process = self
        if self.files:
            self.modules.activate()

    @contextmanager
    def as_the_runs(self) -> Iterator[None]:
        """Do the same for the code within, in a process that may have other registries."""
        if self.files:
            self.modules.activate()
        token = _of_this_call.set(self)
        try:
            yield
        finally:
            _of_this_call.reset(token)

    @property
    def packages(self) -> set[str]:
        """The top-level packages of the installed plugins, but for those that do not load."""
        return {plugin.top_module for plugin in self.installation.plugins if not plugin.has_failed}

    @property
    def arguments(self) -> list[str]:
        """The words that give a command these same plugins."""
        words = []
        for file in self.files:
            words += ["--plugin", file]
        for name in self.installation.left_out:
            words += ["--no-plugin", name]
        return words

    @property
    def recipe(self) -> Any:
        """What another process on this machine needs to load the same plugins, ready for JSON."""
        return self._recipe(self.plugins)

    def recipe_for(self, kind: str) -> Any:
        """A recipe of only the plugins that offer this kind of thing, which is quicker to load."""
        return self._recipe(each for each in self.plugins if self._importer.entries(each, kind))

    @classmethod
    def from_recipe(cls, recipe: Any) -> Self:
        """The registry that gave this `recipe`. It needs no index, so it works in a sandbox."""
        plugins = [Plugin.from_json(fields) for fields in recipe["plugins"]]
        installed = [plugin for plugin in plugins if not plugin.is_file]
        installation = Installation(installed, left_out=recipe["left_out"])
        is_a_child = installation.inherit()
        files = [plugin for plugin in plugins if plugin.is_file]
        registry = cls(installation, files, modules=_shared_modules(cls.of_the_run(), files))
        if is_a_child and not Registry._of_this_process:
            registry.take_over_process()
        return registry

    def __reduce__(self) -> tuple[object, ...]:
        return Registry.from_recipe, (self.recipe,)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @cached_property
    def commands(self) -> Catalog:
        """The plugins' commands. They are collected on first use, as they import typer."""
        catalog = Catalog("command", self._on_miss)
        catalog.fill(entry for plugin in self.plugins for entry in self._importer.commands(plugin))
        return catalog

    @cached_property
    def observers(self) -> Observers:
        """The hooks that hear of games. Their plugins are imported now, so only by a referee."""
        observers = Observers()
        for plugin in self.plugins:
            for name, function in self._importer.observers(plugin):
                observers.add(name, function)
        return observers

    def catalogs(self) -> list[Catalog]:
        """Every catalog, in the order in which they are listed."""
        return [*self._catalogs_but_commands(), self.commands]

    def move_choosers(self) -> list[Entry]:
        """The players, engines and solvers, any of which could do a student's work."""
        return [*self.players, *self.engines, *self.solvers]

    def bot_adapters(self) -> dict[str, BotAdapter]:
        """The adapters themselves, by name. Their plugins are imported now."""
        adapters = {}
        for entry in self.adapters:
            with suppress(SpecError):  # it is among the `broken` now
                adapters[entry.name] = entry.target
        return adapters

    def replaces_command(self, name: str) -> bool:
        """Whether a plugin takes the name of one of the command line's own commands."""
        # The bundled plugins take none, and collecting their commands would slow every start.
        others = [plugin for plugin in self.plugins if not plugin.is_bundled]
        entries = (entry for plugin in others for entry in self._importer.commands(plugin))
        return any(entry.name == name and not entry.fallback for entry in entries)

    def prepare_solvers(self, board: Board) -> None:
        """Let the engines and solvers for this board do their slow start-up, off any clock."""
        prepare(self.solvers, board)
        prepare(self.engines, board)

    def import_engines(self) -> None:
        """Import the plugins that offer engines or solvers now, and not in the middle of a move."""
        for entry in (*self.solvers, *self.engines):
            with suppress(SpecError):  # it is among the `broken` now
                entry.loaded()

    def retry_broken(self) -> None:
        """Probe again the plugins that raised in an earlier run, as the cause may have passed."""
        failed = [plugin for plugin in self.installation.plugins if plugin.may_have_recovered]
        if not failed:
            return
        with importing:
            index.summarise(failed, self.installation, afresh=True)
            self._take(failed)

    def _take(self, plugins: Iterable[Plugin]) -> None:
        """Put what these offer in the catalogs."""
        SiblingModules.plugin_modules |= self.installation.modules()
        for plugin in plugins:
            self._importer.add(plugin)
        self._fill_catalogs()

    def _recipe(self, plugins: Iterable[Plugin]) -> Any:
        told = [plugin.to_json() for plugin in plugins]
        return {"plugins": told, "left_out": self.installation.left_out}

    def _on_miss(self) -> str:
        self.retry_broken()
        if self.broken:
            return ". `plyground plugins` shows a plugin that failed to load"
        if any(plugin.is_recalled for plugin in self.plugins):
            return ". If an installed plugin should offer it, run `plyground plugins --refresh`"
        return ""

    def _catalogs_but_commands(self) -> list[Catalog]:
        others = self.transports, self.protocols, self.formats, self.adapters, self.schedules
        return [self.boards, self.players, self.solvers, self.engines, *others]

    def _fill_catalogs(self) -> None:
        for catalog in self._catalogs_but_commands():
            offers = [self._importer.entries(plugin, catalog.kind) for plugin in self.plugins]
            catalog.fill(chain.from_iterable(offers))
        vars(self).pop("commands", None)  # to be collected again when they are next wanted


def installed() -> Registry:
    """The registry that `registry=None` stands for."""
    return Registry.of_the_run() or _outside_any_run(os.environ.get(PLUGINS_VARIABLE))


@cache
def _outside_any_run(variable: str | None) -> Registry:
    """`variable` is there for the cache, since a script may set it after its first call."""
    return Registry.load()


def prepare(engines: Catalog, board: Board, *, unless_ready: bool = False) -> None:
    """Start those of the engines that accept the board. One that fails to start is left out."""
    for entry in engines:
        try:
            engine: Engine = entry.target
            if engine.accepts(board) and not (unless_ready and engine.is_ready(board)):
                engine.prepare(board)
        except Exception as error:  # noqa: BLE001
            log.warning("the %s %s failed to start: %s", engines.kind, entry.name, headline(error))


def _shared_modules(registry: Registry | None, files: Sequence[Plugin]) -> PluginModules | None:
    """A registry's modules, if all of its files are among these."""
    if registry and registry.files and set(registry.files) <= {each.origin for each in files}:
        return registry.modules
    return None


def _stands_for(new: Path, old: Path) -> bool:
    return new.name == old.name or is_copy(new, old)
