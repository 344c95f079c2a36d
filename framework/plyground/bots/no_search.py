"""Keeping a graded bot from Plyground's own searches and players.

This stops the ordinary ways of using them. It cannot stop a determined bot, which can read their
code from the disk.
"""

import sys
from collections.abc import Callable, Iterator
from typing import NoReturn

from plyground.core.engine import Engine
from plyground.registry.catalog import Catalog, Entry
from plyground.registry.registry import Registry

RULE = "a graded bot must choose its own moves, unless the rubric has allow-search = true"

_FUNCTIONS = (
    "analyse",
    "solve",
    "review_game",
    "audit_player",
    "trained_search",
    "Adviser",
    "MonteCarlo",
    "TrainedSearch",
)
_PACKAGES = (
    "plyground.search",
    "plyground.models",
    "plyground_plugins.players",
    "plyground_plugins.engines",
)
_CATALOGS = ("player", "solver", "engine")


def forbid_search(registry: Registry) -> None:
    """Call this in a submission's process, before its code runs. It cannot be undone."""
    # These fail when they are called, so that an import that is never used costs no grade.
    for name in _FUNCTIONS:
        setattr(sys.modules["plyground"], name, _stand_in(f"plyground.{name}"))
    _hide_in_plugin_files(registry)
    _hide_packages()
    _close_catalogs()


def _refuse(what: str) -> NoReturn:
    raise RuntimeError(f"this bot may not use {what}: {RULE}")


def _stand_in(what: str) -> Callable[..., NoReturn]:
    def refuse(*arguments: object, **keywords: object) -> NoReturn:
        _refuse(what)

    return refuse


def _hide_in_plugin_files(registry: Registry) -> None:
    """A player or an engine may be in the game's own file, which a bot can import."""
    hidden = [entry.target for entry in registry.move_choosers() if entry.origin in registry.files]
    hidden += [type(each) for each in hidden if isinstance(each, Engine)]
    for module in registry.modules.names() & sys.modules.keys():
        names = vars(sys.modules[module])
        for name, value in names.items():
            if any(value is each for each in hidden):
                names[name] = _stand_in(f"{module}.{name}")


def _is_forbidden(module: str) -> bool:
    return any(module == package or module.startswith(f"{package}.") for package in _PACKAGES)


class _ImportRefuser:
    """A finder for `sys.meta_path`."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if _is_forbidden(name):
            _refuse(name)


def _hide_packages() -> None:
    """Loading the plugins has imported them already, and Python asks no finder a second time."""
    for name in list(sys.modules):
        if _is_forbidden(name):
            del sys.modules[name]
    for package in _PACKAGES:
        parent, _, child = package.rpartition(".")
        if parent in sys.modules:
            vars(sys.modules[parent]).pop(child, None)
    sys.meta_path.insert(0, _ImportRefuser())


def _close_catalogs() -> None:
    """Players are found in catalogs. This changes their class, as a bot can load a registry."""
    look_up = Catalog.__getitem__
    iterate = Catalog.__iter__

    def guarded_look_up(self: Catalog, name: str) -> Entry:
        if self.kind in _CATALOGS:
            _refuse(f"the {self.kind} {name}")
        return look_up(self, name)

    def guarded_iterate(self: Catalog) -> Iterator[Entry]:
        if self.kind in _CATALOGS:
            _refuse(f"the registry's {self.kind}s")
        return iterate(self)

    Catalog.__getitem__ = guarded_look_up  # type: ignore[method-assign]
    Catalog.__iter__ = guarded_iterate  # type: ignore[method-assign]
