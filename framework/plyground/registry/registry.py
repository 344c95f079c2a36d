"""The registry: it loads plugins one at a time, so that a broken one spoils nothing else."""

import inspect
import logging
import os
import sys
from collections.abc import Callable, Iterable
from functools import cache, cached_property, partial
from typing import Any, Self

import pluggy

from plyground.core.board import Board
from plyground.core.engine import Engine, FunctionEngine, FunctionSolver
from plyground.core.spec import NAME
from plyground.errors import PlygroundError, headline
from plyground.registry import hooks, observers
from plyground.registry.catalog import Catalog, Entry, is_bundled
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

    @property
    def recipe(self) -> Any:
        """What another process on this machine needs to load the same plugins, ready for JSON."""
        return self.files

    @classmethod
    def from_recipe(cls, recipe: Any) -> Self:
        """The registry that gave this `recipe`."""
        return cls.load(recipe)

    def __reduce__(self) -> tuple[object, ...]:
        return Registry.from_recipe, (self.recipe,)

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

    def replaces_command(self, name: str) -> bool:
        """Whether a plugin takes the name of one of the command line's own commands."""
        # The bundled plugins take none, and collecting their commands would slow every start.
        functions = self._manager.hook.register_commands.get_hookimpls()
        if all(is_bundled(function.plugin_name) for function in functions):
            return False
        return any(entry.name == name and not entry.fallback for entry in self.commands)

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
        entries = []

        def register(*arguments: object, **keywords: object) -> None:
            given = _signature_of_register(kind).bind(None, *arguments, **keywords).arguments
            del given["self"]
            entries.append(_new_entry(kind, functions[0], given))

        others = self._manager.get_plugins() - {plugin}
        self._manager.subset_hook_caller(hook_name, others)(register=register)
        return entries

    def _functions_of(self, plugin: object, hook_name: str) -> list[pluggy.HookImpl]:
        caller: pluggy.HookCaller = getattr(self._manager.hook, hook_name)
        return [function for function in caller.get_hookimpls() if function.plugin is plugin]


@cache
def installed() -> Registry:
    """The registry that `registry=None` stands for."""
    return Registry.load()


def prepare(engines: Catalog, board: Board, *, unless_ready: bool = False) -> None:
    """Start those of the engines that accept the board. One that fails to start is left out."""
    for entry in engines:
        engine: Engine = entry.target
        try:
            if engine.accepts(board) and not (unless_ready and engine.is_ready(board)):
                engine.prepare(board)
        except Exception as error:  # noqa: BLE001
            log.warning("the %s %s failed to start: %s", engines.kind, entry.name, headline(error))


def _cause(error: BaseException) -> str:
    return str(error) if isinstance(error, PlygroundError) else headline(error)


@cache
def _signature_of_register(kind: str) -> inspect.Signature:
    """The parameters that `hooks.py` promises for this kind's `register`, `self` among them."""
    return signature_of(getattr(hooks, f"Register{kind.capitalize()}").__call__)


def _new_entry(kind: str, hook: pluggy.HookImpl, arguments: dict[str, Any]) -> Entry:
    """The entry for one call of `register`, whose keywords are all fields of `Entry`."""
    (_, name), (_, target), *others = arguments.items()
    keywords = dict(others)
    if not NAME.fullmatch(name):
        raise PlygroundError(f"the name {name!r} must match {NAME.pattern}")
    if not (callable(target) or isinstance(target, Engine)):
        raise PlygroundError(f"the {kind} '{name}' must be a function or a class")

    if kind in ("board", "player"):
        keywords["options"] = options_of(target)
        keywords["wants_registry"] = "registry" in signature_of(target).parameters
    elif kind == "solver" and not isinstance(target, Engine):
        target = FunctionSolver(target)
    elif kind == "engine" and not isinstance(target, Engine):
        target = FunctionEngine(target)
    if boards := keywords.get("boards"):
        keywords["boards"] = (boards,) if isinstance(boards, str) else tuple(boards)
    keywords["title"] = keywords.get("title") or name
    priority = observers.priority(hook)
    return Entry(name=name, origin=hook.plugin_name, target=target, priority=priority, **keywords)
