"""Importing one plugin in a child, for `registry.index`, to see what it offers and uses."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from plyground.bots.watching import OUR_PACKAGES, watch
from plyground.isolation.child import note
from plyground.registry.deferred import facts_of
from plyground.registry.plugins import Installation, Plugin
from plyground.registry.registry import Registry

_STANDARD_LIBRARY = str(Path(os.__file__).parent)


class Probe:
    """A `Worker` handler. It notes each thing as it is used, since the import may never end."""

    def __init__(self, path: list[str], others: list[dict[str, Any]]) -> None:
        sys.path[:] = path
        Installation([Plugin.from_json(fields) for fields in others]).inherit()
        self._own_module = ""

    def summary(self, fields: dict[str, Any]) -> dict[str, Any]:
        """Import the plugin, and return the fields of its summary."""
        plugin = Plugin.from_json(fields)
        self._own_module = plugin.top_module
        imported_before = set(sys.modules)
        sys.addaudithook(self._note_code)
        watch(note, own=[plugin.top_module])
        registry = Registry(Installation([plugin]))
        modules = {name.partition(".")[0] for name in sys.modules.keys() - imported_before}
        commands = [facts_of(entry) for entry in registry.commands]
        if commands:
            from plyground.registry.commands import listed_commands

            listed_commands(registry)  # which finds those that typer cannot build

        assert plugin.summary
        entries = plugin.summary.entries
        if entries:
            entries = entries | {"command": commands}
        summary = replace(
            plugin.summary,
            entries=entries,
            modules=sorted(modules - sys.stdlib_module_names - OUR_PACKAGES),
            problem=registry.broken.get(plugin.origin, ""),
        )
        return vars(summary)

    def _note_code(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Note each file that runs or fails to compile, but for those that only pip changes."""
        if event == "exec":
            file = getattr(arguments[0], "co_filename", "")
        elif event == "compile":
            file = str(arguments[1])
        else:
            return
        _, is_installed, inside = file.rpartition(f"-packages{os.sep}")
        if is_installed:
            may_be_edited = Path(inside).parts[0].removesuffix(".py") == self._own_module
        else:
            may_be_edited = Path(file).is_absolute() and not file.startswith(_STANDARD_LIBRARY)
        if may_be_edited:
            note(f"code:{file}")
