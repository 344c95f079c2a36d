"""The registry: what the plugins offer. One that has a summary is imported only when it is used.

Plugins load one at a time, so that a broken one spoils nothing else.
"""

import importlib
import logging
import os
import pkgutil
import re
import sys
import threading
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from contextvars import ContextVar
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, ClassVar, Self

import pluggy

from plyground.core.board import Board
from plyground.core.engine import Engine
from plyground.errors import PlygroundError, SpecError, headline, their_traceback
from plyground.registry.catalog import Catalog, Entry
from plyground.registry.deferred import DeferredEntry, facts_of
from plyground.registry.hooks import BotAdapter
from plyground.registry.loader import is_copy
from plyground.registry.observers import Observers
from plyground.registry.offers import HookCaller
from plyground.registry.plugin_modules import PluginModules
from plyground.registry.plugins import (
    PLUGINS_VARIABLE,
    Installation,
    Plugin,
    Summary,
    file_plugins,
    files_in_variable,
)
from plyground.registry.siblings import SiblingModules, without_siblings

log = logging.getLogger("plyground")

_LIBRARIES = (pkgutil.__file__, importlib.__file__, str(Path(pluggy.__file__).parent))
"""The code that stands between the registry and a plugin in a traceback."""
_importing = threading.RLock()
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
        beside: "Registry | None" = None,
    ) -> None:
        """If it has all the files of the registry `beside`, they are not run a second time."""
        self.installation = installation = installation or Installation([])
        self.plugins = [*installation.plugins, *files]
        self.files = tuple(plugin.origin for plugin in files)
        self.broken = dict(installation.unreadable)
        """For each plugin that failed to load, its origin and the cause."""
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
        self._hooks = HookCaller()
        self._offers: dict[str, dict[str, list[Entry]]] = {}
        """The entries by kind, for the origin of each plugin whose import has been tried."""
        self.modules: PluginModules = PluginModules(installation.modules())
        if beside and beside.files and set(beside.files) <= set(self.files):
            self.modules = beside.modules
        self.modules.add(self.files)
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
        if unknown := installation.without_summaries():
            from plyground.registry import index  # which most users and all children do without

            index.summarise(unknown, installation)
        return cls(installation, given, beside=cls.of_the_run())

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
        return type(self)(self.installation, [*loaded, *added], beside=self)

    def with_only(self, files: Collection[str]) -> Self:
        """A registry with just these of its files, to tell a child or a reader of no others."""
        if set(self.files) <= set(files):
            return self
        kept = [plugin for plugin in self.plugins if plugin.is_file and plugin.origin in files]
        narrowed = type(self)(self.installation, kept)
        narrowed.modules = self.modules
        return narrowed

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
        return self._recipe([plugin for plugin in self.plugins if self._entries(plugin, kind)])

    @classmethod
    def from_recipe(cls, recipe: Any) -> Self:
        """The registry that gave this `recipe`. It needs no index, so it works in a sandbox."""
        plugins = [Plugin.from_json(fields) for fields in recipe["plugins"]]
        installed = [plugin for plugin in plugins if not plugin.is_file]
        installation = Installation(installed, left_out=recipe["left_out"])
        is_a_child = installation.inherit()
        files = [plugin for plugin in plugins if plugin.is_file]
        registry = cls(installation, files, beside=cls.of_the_run())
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
        catalog.fill(entry for plugin in self.plugins for entry in self._commands(plugin))
        return catalog

    @cached_property
    def observers(self) -> Observers:
        """The hooks that hear of games. Their plugins are imported now, so only by a referee."""
        observers = Observers()
        for plugin in self.plugins:
            if plugin.summary and plugin.summary.observes:
                self._import_late(plugin)
            for name, function in self._hooks.observers(plugin.origin):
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
        entries = (entry for plugin in others for entry in self._commands(plugin))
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
        from plyground.registry import index

        with _importing:
            index.summarise(failed, self.installation, afresh=True)
            self._take(failed)

    def _take(self, plugins: Iterable[Plugin]) -> None:
        """Put what these offer in the catalogs. One with no summary has to be imported for that."""
        SiblingModules.plugin_modules |= self.installation.modules()
        for plugin in plugins:
            self.broken.pop(plugin.origin, None)
            if plugin.summary is None:
                self._import(plugin)
            elif plugin.summary.problem:
                self.broken[plugin.origin] = plugin.summary.problem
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
            kind = catalog.kind
            catalog.fill(entry for plugin in self.plugins for entry in self._entries(plugin, kind))
        vars(self).pop("commands", None)  # to be collected again when they are next wanted

    def _entries(self, plugin: Plugin, kind: str) -> list[Entry]:
        """A plugin's entries of one kind; or, until it is imported, those of its summary."""
        if plugin.origin in self._offers or not plugin.summary:
            return self._offers[plugin.origin].get(kind, [])
        entries: list[Entry] = []
        for facts in plugin.summary.entries.get(kind, []):
            load = partial(self._loaded_entry, plugin, kind, facts["name"])
            entries.append(DeferredEntry.of(facts, plugin.origin, plugin.summary.seconds, load))
        return entries

    def _commands(self, plugin: Plugin) -> list[Entry]:
        if plugin.summary and plugin.summary.entries and "command" not in plugin.summary.entries:
            self._import_late(plugin)
        offers = self._offers.get(plugin.origin)
        if offers and "command" not in offers:
            offers["command"] = []
            try:
                with redirect_stdout(sys.stderr):
                    offers["command"] = self._hooks.commands(plugin.origin)
            except (Exception, SystemExit) as error:  # noqa: BLE001
                self.broken[plugin.origin] = _cause(error)
        return self._entries(plugin, "command")

    def _loaded_entry(self, plugin: Plugin, kind: str, name: str) -> Entry:
        self._import_late(plugin)
        entries = self._commands(plugin) if kind == "command" else self._entries(plugin, kind)
        for entry in entries:
            if entry.name == name:
                return entry
        cause = self.broken.get(plugin.origin, "it no longer registers that name")
        raise SpecError(f"the {kind} '{name}' cannot be loaded from {plugin.origin}: {cause}")

    def _import_late(self, plugin: Plugin) -> None:
        """Import a plugin in the middle of a command, whose output it must leave alone."""
        with _importing:
            if plugin.origin in self._offers:
                return
            with redirect_stdout(sys.stderr):
                self._import(plugin)
            self._fill_catalogs()

    def _import(self, plugin: Plugin) -> None:
        """Take all that a plugin offers, or else none of it."""
        origin = plugin.origin
        began = time.perf_counter()
        self._offers[origin] = {}  # as it is imported, it may ask this registry for something
        try:
            with without_siblings():
                self._offers[origin] = self._hooks.add(origin, self._imported(plugin))
        except (Exception, SystemExit) as error:  # noqa: BLE001
            self.broken[origin] = _cause(error)
        except BaseException:  # an interruption, after which it may be tried again
            del self._offers[origin]
            raise
        if not plugin.is_bundled:
            self._correct_summary(plugin, time.perf_counter() - began)

    def _imported(self, plugin: Plugin) -> object:
        """The module or the object that has a plugin's hooks."""
        if plugin.is_file:
            return self.modules.module_of(plugin.origin)
        if plugin.top_module in SiblingModules.of_plugin_files:  # those of another registry
            self.modules.activate()
        return pkgutil.resolve_name(plugin.location)

    def _correct_summary(self, plugin: Plugin, seconds: float) -> None:
        """Let children know the plugin as it has turned out, and the index if that was wrong."""
        offers = self._offers[plugin.origin]
        found = Summary(
            entries={kind: list(map(facts_of, entries)) for kind, entries in offers.items()},
            observes=bool(self._hooks.observers(plugin.origin)),
            seconds=seconds,
            problem=self.broken.get(plugin.origin, ""),
        )
        expected = plugin.summary
        if expected is None:
            plugin.summary = found
        elif (found.names(), found.observes) != (expected.names(), expected.observes):
            plugin.summary = replace(found, modules=expected.modules)
            plugin.is_recalled = False
            if plugin.record:
                with suppress(OSError):
                    plugin.record.unlink()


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


def _stands_for(new: Path, old: Path) -> bool:
    return new.name == old.name or is_copy(new, old)


def _cause(error: BaseException) -> str:
    if isinstance(error, PlygroundError):
        return str(error)
    theirs = re.findall(r'File "(.*)", line (\d+)', their_traceback(error))
    places = [(file, line) for file, line in theirs if not file.startswith(_LIBRARIES)]
    if not places:
        return headline(error)
    return f"{headline(error)} (at {places[0][0]}, line {places[0][1]})"
