"""Importing a registry's plugins: one at a time, so that a broken one spoils nothing else."""

import importlib
import pkgutil
import re
import sys
import threading
import time
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import pluggy

from plyground.errors import PlygroundError, SpecError, headline, their_traceback
from plyground.registry.catalog import Entry
from plyground.registry.deferred import DeferredEntry, facts_of
from plyground.registry.offers import HookCaller
from plyground.registry.plugin_modules import PluginModules
from plyground.registry.plugins import Plugin, Summary
from plyground.registry.siblings import SiblingModules, without_siblings

importing = threading.RLock()

_LIBRARIES = (pkgutil.__file__, importlib.__file__, str(Path(pluggy.__file__).parent))
"""The code that stands between the registry and a plugin in a traceback."""


class Importer:
    """A plugin that has a summary is imported only when it is used. Then `on_change` is called."""

    def __init__(self, modules: PluginModules, on_change: Callable[[], None]) -> None:
        self.broken: dict[str, str] = {}
        """For each plugin that failed to load, its origin and the cause."""
        self._modules = modules
        self._on_change = on_change
        self._hooks = HookCaller()
        self._offers: dict[str, dict[str, list[Entry]]] = {}
        """The entries by kind, for the origin of each plugin whose import has been tried."""

    def add(self, plugin: Plugin) -> None:
        """Learn what a plugin offers. One with no summary has to be imported for that."""
        self.broken.pop(plugin.origin, None)
        if plugin.summary is None:
            self._import(plugin)
        elif plugin.summary.problem:
            self.broken[plugin.origin] = plugin.summary.problem

    def entries(self, plugin: Plugin, kind: str) -> list[Entry]:
        """A plugin's entries of one kind; or, until it is imported, those of its summary."""
        if plugin.origin in self._offers or not plugin.summary:
            return self._offers[plugin.origin].get(kind, [])
        entries: list[Entry] = []
        for facts in plugin.summary.entries.get(kind, []):
            load = partial(self._loaded_entry, plugin, kind, facts["name"])
            entries.append(DeferredEntry.of(facts, plugin.origin, plugin.summary.seconds, load))
        return entries

    def commands(self, plugin: Plugin) -> list[Entry]:
        """A plugin's commands. Its hook is called only now, since that imports typer."""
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
        return self.entries(plugin, "command")

    def observers(self, plugin: Plugin) -> list[tuple[str, pluggy.HookImpl]]:
        """A plugin's functions that hear of games, each with the name of its hook."""
        if plugin.summary and plugin.summary.observes:
            self._import_late(plugin)
        return self._hooks.observers(plugin.origin)

    def _loaded_entry(self, plugin: Plugin, kind: str, name: str) -> Entry:
        self._import_late(plugin)
        entries = self.commands(plugin) if kind == "command" else self.entries(plugin, kind)
        for entry in entries:
            if entry.name == name:
                return entry
        cause = self.broken.get(plugin.origin, "it no longer registers that name")
        raise SpecError(f"the {kind} '{name}' cannot be loaded from {plugin.origin}: {cause}")

    def _import_late(self, plugin: Plugin) -> None:
        """Import a plugin in the middle of a command, whose output it must leave alone."""
        with importing:
            if plugin.origin in self._offers:
                return
            with redirect_stdout(sys.stderr):
                self._import(plugin)
            self._on_change()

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
            return self._modules.module_of(plugin.origin)
        if plugin.top_module in SiblingModules.of_plugin_files:  # those of another registry
            self._modules.activate()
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


def _cause(error: BaseException) -> str:
    if isinstance(error, PlygroundError):
        return str(error)
    theirs = re.findall(r'File "(.*)", line (\d+)', their_traceback(error))
    places = [(file, line) for file, line in theirs if not file.startswith(_LIBRARIES)]
    if not places:
        return headline(error)
    return f"{headline(error)} (at {places[0][0]}, line {places[0][1]})"
