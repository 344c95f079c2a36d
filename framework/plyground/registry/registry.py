"""The registry: loads plugins one at a time, so that a broken one spoils nothing else."""

import logging
import os
import sys
import threading
from collections.abc import Callable, Collection, Iterable
from functools import cache, cached_property, partial
from typing import Any, Self

import pluggy

from plyground.core.board import Board
from plyground.core.spec import NAME
from plyground.errors import PlygroundError, headline
from plyground.registry import hooks, observers
from plyground.registry.catalog import Catalog, Entry
from plyground.registry.loader import existing_file, run_file
from plyground.registry.options import options_of
from plyground.text import suggestion

log = logging.getLogger("plyground")

# A plugin from before these hooks may have had its own use for their names.
_LATER_HOOKS = {"register_protocols", "register_formats", "register_engines"}
_prepared: set[tuple[str, str, type]] = set()  # in this process, by any registry
_managing = threading.Lock()


class Registry:
    """What the plugins offer. Build one with `Registry.load()`."""

    def __init__(self) -> None:
        self.files: tuple[str, ...] = ()
        self.broken: dict[str, str] = {}
        """Why each plugin that failed to load did, by its origin."""
        self.boards = Catalog("board", self.broken)
        self.players = Catalog("player", self.broken)
        self.solvers = Catalog("solver", self.broken)
        self.engines = Catalog("engine", self.broken)
        self.transports = Catalog("transport", self.broken)
        self.protocols = Catalog("protocol", self.broken)
        self.formats = Catalog("format", self.broken)
        self._packages: set[str] = set()  # of the installed plugins, by their top-level names
        self._observers = observers.Observers()
        self._plugins: list[object] = []
        self._command_hooks: list[pluggy.HookImpl] = []

    @classmethod
    def load(cls, files: Iterable[str | os.PathLike[str]] = ()) -> Self:
        """The installed plugins, and those in `files`, which child processes load again."""
        registry = cls()
        registry.files = tuple(dict.fromkeys(str(existing_file(os.fspath(f))) for f in files))
        registry._load_installed()
        for file in registry.files:
            registry._add(file, partial(run_file, file))
        return registry

    def __reduce__(self) -> tuple[object, ...]:
        return Registry.load, (self.files,)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @cached_property
    def commands(self) -> Catalog:
        """Asked for only by the command line, since a plugin's commands import typer."""
        catalog = Catalog("command", self.broken)
        for hook in self._command_hooks:
            try:
                for entry in _offers(catalog, hook):
                    catalog.add(entry, observers.priority(hook))
            except (Exception, SystemExit) as error:  # noqa: BLE001
                self.broken[hook.plugin_name] = _cause(error)
        return catalog

    def prepare_solvers(self, board: Board) -> None:
        """Let solvers and engines do their slow start-up for this kind of board, off any clock."""
        prepare(self.solvers, board)
        prepare(self.engines, board)

    def _load_installed(self) -> None:
        from importlib.metadata import distributions  # slow to import, and not every user needs it

        seen: set[tuple[str, str]] = set()
        for package in distributions():
            try:
                if "[plyground]" not in (package.read_text("entry_points.txt") or ""):
                    continue
                points = package.entry_points.select(group="plyground")
                name, version = package.name, package.version
            except Exception as error:  # noqa: BLE001
                self.broken[str(package.locate_file(""))] = f"bad entry points: {headline(error)}"
                continue
            for point in points:
                if (name, point.name) not in seen:  # a package can be on the path twice
                    seen.add((name, point.name))
                    self._add(f"{name} {version} ({point.value})", point.load)
                    self._packages |= {point.module.partition(".")[0]} & sys.modules.keys()

    def _add(self, origin: str, load: Callable[[], object]) -> None:
        """Take all that a plugin offers, or none of it."""
        try:
            plugin = load()
            if plugin in self._plugins:
                return
            implementations = _implementations(plugin, origin)
            offers = [
                (catalog, entry, observers.priority(hook))
                for catalog in (
                    self.boards,
                    self.players,
                    self.solvers,
                    self.engines,
                    self.transports,
                    self.protocols,
                    self.formats,
                )
                for hook in implementations.get(f"register_{catalog.kind}s", ())
                for entry in _offers(catalog, hook)
            ]
        except (Exception, SystemExit) as error:  # noqa: BLE001
            self.broken[origin] = _cause(error)
            return
        self._plugins.append(plugin)
        for catalog, entry, priority in offers:
            catalog.add(entry, priority)
        self._command_hooks += implementations.get("register_commands", ())
        for name in implementations.keys() & observers.HOOKS:
            self._observers.add(name, implementations[name])


@cache
def installed() -> Registry:
    """The registry that `registry=None` stands for."""
    return Registry.load()


def prepare(catalog: Catalog, board: Board) -> None:
    """Call the `prepare` of each solver, or of each engine, that has one."""
    for entry in catalog:
        try:
            if hasattr(entry.target, "prepare"):
                entry.target.prepare(board)
            _prepared.add((catalog.kind, entry.name, type(board)))
        except Exception as error:  # noqa: BLE001
            log.warning("the %s %s failed to start: %s", catalog.kind, entry.name, headline(error))


def is_prepared(engine: Entry, board: Board) -> bool:
    """Whether an engine can start on a board of this class at once."""
    return (
        not hasattr(engine.target, "prepare") or ("engine", engine.name, type(board)) in _prepared
    )


def _cause(error: BaseException) -> str:
    return str(error) if isinstance(error, PlygroundError) else headline(error)


@cache
def _manager() -> tuple[pluggy.PluginManager, set[str]]:
    """It checks one plugin at a time, and keeps none. With it come the names of the hooks."""
    manager = pluggy.PluginManager("plyground")
    manager.add_hookspecs(hooks)
    return manager, set(vars(manager.hook))


def _implementations(plugin: object, origin: str) -> dict[str, list[pluggy.HookImpl]]:
    """A plugin's hooks by name. Misspelt and undecorated ones are errors, not silence."""
    manager, known = _manager()
    with _managing:
        manager.register(plugin, origin)
        found = {name: caller.get_hookimpls() for name, caller in vars(manager.hook).items()}
        manager.unregister(plugin)
    for name, implementations in found.items():
        if name not in known and not all(each.optionalhook for each in implementations):
            raise PlygroundError(f"'{name}' is not a hook; {suggestion(name, known)}")
        if not implementations and name in known - _LATER_HOOKS and hasattr(plugin, name):
            raise PlygroundError(f"put @plyground.hookimpl on the line above {name}")
    if not any(found.values()):
        raise PlygroundError("it has no hooks (a bot file is a player, and no plugin)")
    return {name: implementations for name, implementations in found.items() if implementations}


def _offers(catalog: Catalog, hook: pluggy.HookImpl) -> list[Entry]:
    """Run a `register_` hook, giving it a `register` with the parameter names it was promised."""
    offers: list[Entry] = []

    def offer(name: str, target: Callable[..., Any], **details: Any) -> None:
        if not NAME.fullmatch(name):
            raise PlygroundError(f"the name {name!r} must match {NAME.pattern}")
        if not callable(target):
            raise PlygroundError(f"the {catalog.kind} '{name}' must be a function or a class")
        offers.append(Entry(name=name, origin=hook.plugin_name, target=target, **details))

    def board(name: str, factory: Callable[..., Any], **details: Any) -> None:
        options, wants_registry = options_of(factory) if callable(factory) else ({}, False)
        offer(name, factory, options=options, wants_registry=wants_registry, **details)

    def player(
        name: str,
        factory: Callable[..., Any],
        *,
        boards: Collection[str] | None = None,
        interactive: bool = False,
        fallback: bool = False,
        revision: int = 1,
        fixed_effort: Callable[..., str] | None = None,
    ) -> None:
        names = (boards,) if isinstance(boards, str) else boards and tuple(boards)
        board(
            name,
            factory,
            boards=names,
            interactive=interactive,
            fallback=fallback,
            revision=revision,
            fixed_effort=fixed_effort,
        )

    registrars: dict[str, Callable[..., None]] = {
        "board": board,
        "player": player,
        "solver": lambda name, solver: offer(name, solver),
        "engine": lambda name, engine: offer(name, engine),
        "transport": lambda scheme, connect: offer(scheme, connect),
        "protocol": lambda name, connect, *, fixed_effort=None: offer(
            name, connect, fixed_effort=fixed_effort
        ),
        "format": lambda suffix, factory: offer(suffix, factory),
        "command": lambda name, function, *, menu="", fallback=False: offer(
            name, function, menu=menu, fallback=fallback
        ),
    }
    observers.begin(hook, {"register": registrars[catalog.kind]})()
    return offers
