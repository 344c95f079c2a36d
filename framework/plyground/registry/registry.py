"""The registry: it loads plugins one at a time, so that a broken one spoils nothing else."""

import inspect
import logging
import os
import sys
from collections.abc import Callable, Collection, Iterable
from functools import cache, cached_property, partial
from typing import Any, Self

import pluggy

from plyground.core.board import Board
from plyground.core.engine import Engine, FunctionEngine, FunctionSolver
from plyground.core.spec import NAME
from plyground.errors import PlygroundError, headline
from plyground.registry import hooks, observers
from plyground.registry.catalog import Catalog, Entry
from plyground.registry.loader import existing_file, run_file
from plyground.registry.options import options_of, signature_of
from plyground.text import suggestion

log = logging.getLogger("plyground")


class Registry:
    """What the plugins offer. Build one with `Registry.load()`."""

    def __init__(self) -> None:
        self.files: tuple[str, ...] = ()
        self.packages: set[str] = set()
        """The top-level packages of the installed plugins."""
        self.broken: dict[str, str] = {}
        """For each plugin that failed to load, its origin and the cause."""
        self.boards = Catalog("board", self.broken)
        self.players = Catalog("player", self.broken)
        self.solvers = Catalog("solver", self.broken)
        """The engines that can prove a value, whichever hook they came by."""
        self.engines = Catalog("engine", self.broken)
        """The engines that choose moves. One that can do both is in both catalogs."""
        self.transports = Catalog("transport", self.broken)
        self.protocols = Catalog("protocol", self.broken)
        self.formats = Catalog("format", self.broken)
        self.adapters = Catalog("adapter", self.broken)
        self.observers = observers.Observers()
        self._manager = pluggy.PluginManager("plyground")
        self._manager.add_hookspecs(hooks)
        self._hook_names = set(vars(self._manager.hook))

    @classmethod
    def load(cls, files: Iterable[str | os.PathLike[str]] = ()) -> Self:
        """The installed plugins, and those in `files`, which child processes load again."""
        registry = cls()
        paths = [str(existing_file(os.fspath(file))) for file in files]
        registry.files = tuple(dict.fromkeys(paths))
        registry._load_installed()
        for file in registry.files:
            registry._load_plugin(file, partial(run_file, file))
        return registry

    def __reduce__(self) -> tuple[object, ...]:
        """Another process gets a registry by loading the same plugins."""
        return Registry.load, (self.files,)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @cached_property
    def commands(self) -> Catalog:
        """The plugins' commands. They are collected on first use, as they import typer."""
        catalog = Catalog("command", self.broken)
        for origin, plugin in self._manager.list_name_plugin():
            try:
                for entry in self._entries_of(plugin, "command"):
                    catalog.add(entry)
            except (Exception, SystemExit) as error:  # noqa: BLE001
                self.broken[origin] = _cause(error)
        return catalog

    def prepare_solvers(self, board: Board) -> None:
        """Let the engines and solvers for this board do their slow start-up, off any clock."""
        prepare(self.solvers, board)
        prepare(self.engines, board)

    def _load_installed(self) -> None:
        from importlib.metadata import distributions  # slow to import, and not every user needs it

        seen: set[tuple[str, str]] = set()
        for package in distributions():
            try:
                # Parsing every package's entry points would take longer than this quick look.
                if "[plyground]" not in (package.read_text("entry_points.txt") or ""):
                    continue
                points = package.entry_points.select(group="plyground")
                name = package.name
                release = f"{name} {package.version}"
            except Exception as error:  # noqa: BLE001
                self.broken[str(package.locate_file(""))] = f"bad entry points: {headline(error)}"
                continue
            for point in points:
                if (name, point.name) in seen:  # a package can be on the path twice
                    continue
                seen.add((name, point.name))
                self._load_plugin(f"{release} ({point.value})", point.load)
                top_package = point.module.partition(".")[0]
                if top_package in sys.modules:
                    self.packages.add(top_package)

    def _load_plugin(self, origin: str, load: Callable[[], object]) -> None:
        """Take all that a plugin offers, or else none of it."""
        try:
            plugin = load()
            if self._manager.is_registered(plugin):
                return
            self._manager.register(plugin, origin)
            self._check_hooks(plugin)
            offers = self._offers_of(plugin)
        except (Exception, SystemExit) as error:  # noqa: BLE001
            self.broken[origin] = _cause(error)
            if self._manager.has_plugin(origin):
                self._manager.unregister(name=origin)
            return
        for catalog, entry in offers:
            catalog.add(entry)
        for name in observers.HOOKS:
            for function in self._functions_of(plugin, name):
                self.observers.add(name, function)

    def _check_hooks(self, plugin: object) -> None:
        """Refuse a hook that is misspelt or has no decorator, which pluggy would pass over."""
        used = {caller.name for caller in self._manager.get_hookcallers(plugin) or ()}
        for name in sorted(used - self._hook_names):
            if not all(function.optionalhook for function in self._functions_of(plugin, name)):
                raise PlygroundError(
                    f"'{name}' is not a hook; {suggestion(name, self._hook_names)}"
                )
        for name in sorted(self._hook_names - used):
            if self._looks_like_hook(getattr(plugin, name, None), name):
                raise PlygroundError(f"put @plyground.hookimpl on the line above {name}")
        if not used:
            raise PlygroundError("it has no hooks (a bot file is a player, and no plugin)")

    def _looks_like_hook(self, function: object, hook_name: str) -> bool:
        """Whether it takes just what the hook gives. If not, the plugin has its own use for it."""
        if not inspect.isroutine(function):
            return False
        taken = set(signature_of(function).parameters)
        return bool(taken) and taken <= set(getattr(self._manager.hook, hook_name).spec.argnames)

    def _offers_of(self, plugin: object) -> list[tuple[Catalog, Entry]]:
        """All that a plugin registers but its commands, each with the catalog that it goes in."""
        offers = []
        for catalog in (
            self.boards,
            self.players,
            self.transports,
            self.protocols,
            self.formats,
            self.adapters,
        ):
            offers += [(catalog, entry) for entry in self._entries_of(plugin, catalog.kind)]
        for entry in self._entries_of(plugin, "solver") + self._entries_of(plugin, "engine"):
            if entry.target.solves:
                offers.append((self.solvers, entry))
            if entry.target.plays:
                offers.append((self.engines, entry))
        return offers

    def _entries_of(self, plugin: object, kind: str) -> list[Entry]:
        """Run one `register_` hook of this plugin alone, and give what it registered."""
        hook_name = f"register_{kind}s"
        functions = self._functions_of(plugin, hook_name)
        if not functions:
            return []
        registrar = _Registrar(functions[0].plugin_name, observers.priority(functions[0]))
        others = self._manager.get_plugins() - {plugin}
        self._manager.subset_hook_caller(hook_name, others)(register=getattr(registrar, kind))
        return registrar.entries

    def _functions_of(self, plugin: object, hook_name: str) -> list[pluggy.HookImpl]:
        caller: pluggy.HookCaller = getattr(self._manager.hook, hook_name)
        return [function for function in caller.get_hookimpls() if function.plugin is plugin]


@cache
def installed() -> Registry:
    """The registry that `registry=None` stands for."""
    return Registry.load()


def prepare(engines: Catalog, board: Board) -> None:
    """Start those of the engines that accept the board. One that fails to start is left out."""
    for entry in engines:
        engine: Engine = entry.target
        try:
            if engine.accepts(board) and not engine.is_ready(board):
                engine.prepare(board)
        except Exception as error:  # noqa: BLE001
            log.warning("the %s %s failed to start: %s", engines.kind, entry.name, headline(error))


def _cause(error: BaseException) -> str:
    return str(error) if isinstance(error, PlygroundError) else headline(error)


class _Registrar:
    """Collects one plugin's entries. Each public method is the `register` of one hook.

    Their parameters have the names that `hooks.py` promises, and their keywords go to `Entry`.
    """

    def __init__(self, origin: str, priority: int) -> None:
        self.entries: list[Entry] = []
        self._origin = origin
        self._priority = priority

    def board(self, name: str, factory: Callable[..., object], **keywords: Any) -> None:
        self._add_factory(name, factory, keywords)

    def player(
        self,
        name: str,
        factory: Callable[..., object],
        *,
        boards: Collection[str] | None = None,
        **keywords: Any,
    ) -> None:
        if isinstance(boards, str):
            boards = [boards]
        if boards is not None:
            keywords["boards"] = tuple(boards)
        self._add_factory(name, factory, keywords)

    def solver(self, name: str, solver: Any, **keywords: Any) -> None:
        if not isinstance(solver, Engine):
            solver = FunctionSolver(_checked_callable(name, solver))
        self._add(name, solver, keywords)

    def engine(self, name: str, engine: Any, **keywords: Any) -> None:
        if not isinstance(engine, Engine):
            engine = FunctionEngine(_checked_callable(name, engine))
        self._add(name, engine, keywords)

    def transport(self, scheme: str, connect: object, **keywords: Any) -> None:
        self._add(scheme, _checked_callable(scheme, connect), keywords)

    def protocol(self, name: str, connect: object, **keywords: Any) -> None:
        self._add(name, _checked_callable(name, connect), keywords)

    def format(self, suffix: str, factory: object, **keywords: Any) -> None:
        self._add(suffix, _checked_callable(suffix, factory), keywords)

    def adapter(self, name: str, adapter: object, **keywords: Any) -> None:
        self._add(name, _checked_callable(name, adapter), keywords)

    def command(self, name: str, function: object, **keywords: Any) -> None:
        self._add(name, _checked_callable(name, function), keywords)

    def _add_factory(self, name: str, factory: object, keywords: dict[str, Any]) -> None:
        factory = _checked_callable(name, factory)
        keywords["options"] = options_of(factory)
        keywords["wants_registry"] = "registry" in signature_of(factory).parameters
        self._add(name, factory, keywords)

    def _add(self, name: str, target: object, keywords: dict[str, Any]) -> None:
        if not NAME.fullmatch(name):
            raise PlygroundError(f"the name {name!r} must match {NAME.pattern}")
        keywords["title"] = keywords.get("title") or name
        self.entries.append(
            Entry(
                name=name, origin=self._origin, target=target, priority=self._priority, **keywords
            )
        )


def _checked_callable(name: str, target: object) -> Callable[..., Any]:
    if not callable(target):
        raise PlygroundError(f"what is registered as '{name}' must be a function or a class")
    return target
