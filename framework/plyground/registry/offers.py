"""Calling the hooks of one imported plugin at a time, to learn what it offers."""

import inspect
import os
from functools import cache
from pathlib import Path
from typing import Any

import pluggy

from plyground.core.engine import Engine, FunctionEngine, FunctionSolver
from plyground.core.spec import NAME
from plyground.errors import PlygroundError
from plyground.registry import hooks, observers
from plyground.registry.catalog import Entry
from plyground.registry.options import options_of, signature_of
from plyground.text import suggestion


class HookCaller:
    """Knows the imported plugins by their origins."""

    def __init__(self) -> None:
        self._manager = pluggy.PluginManager("plyground")
        self._manager.add_hookspecs(hooks)
        self._hook_names = set(vars(self._manager.hook))

    def add(self, origin: str, plugin: object) -> dict[str, list[Entry]]:
        """Give all that a plugin registers but its commands, by kind. Or raise, and take none."""
        if self._manager.is_registered(plugin):
            return {}
        try:
            self._manager.register(plugin, origin)
            self._check_hooks(plugin)
            return self._offers_of(plugin)
        except BaseException:
            if self._manager.has_plugin(origin):
                self._manager.unregister(name=origin)
            raise

    def commands(self, origin: str) -> list[Entry]:
        """A plugin's commands. They are not collected with the rest, as they import typer."""
        return self._entries_of(self._manager.get_plugin(origin), "command")

    def observers(self, origin: str) -> list[tuple[str, pluggy.HookImpl]]:
        """A plugin's functions that hear of games, each with the name of its hook."""
        plugin = self._manager.get_plugin(origin)
        return [
            (name, function)
            for name in observers.HOOKS
            for function in self._functions_of(plugin, name)
        ]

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

    def _offers_of(self, plugin: object) -> dict[str, list[Entry]]:
        kinds = "board", "player", "transport", "protocol", "format", "adapter", "schedule"
        offers = {kind: self._entries_of(plugin, kind) for kind in kinds}
        searches = self._entries_of(plugin, "solver") + self._entries_of(plugin, "engine")
        offers["solver"] = [entry for entry in searches if entry.target.solves]
        offers["engine"] = [entry for entry in searches if entry.target.plays]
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
    if "models" in keywords:
        keywords["models"] = _paths(keywords["models"], hook)
    keywords["title"] = keywords.get("title") or name
    priority = observers.priority(hook)
    return Entry(name=name, origin=hook.plugin_name, target=target, priority=priority, **keywords)


def _paths(given: Any, hook: pluggy.HookImpl) -> tuple[Path, ...]:
    """One path or several, from the folder of a hook's file."""
    folder = Path(inspect.getfile(inspect.unwrap(hook.function))).absolute().parent
    paths = [given] if isinstance(given, str | os.PathLike) else given
    return tuple(folder / path for path in paths)
