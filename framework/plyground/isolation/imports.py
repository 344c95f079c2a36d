"""Folders that Python imports from, though they are no part of its installation.

`pip install -e` adds such a folder, which may well hold the model answer too. A sandbox shows only
what the plugins need from it. With no sandbox, `hide_all_but` does the same to `import`.
"""

import os
import pkgutil
import site
import sys
from collections.abc import Collection
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType


def added_folders() -> list[str]:
    """The absolute paths of the added folders that this process imports from."""
    installation = sys.prefix, sys.base_prefix, sys.base_exec_prefix, site.getusersitepackages()
    folders = (Path(entry).absolute() for entry in sys.path)
    return [str(each) for each in folders if not any(map(each.is_relative_to, installation))]


def hide_all_but(names: Collection[str]) -> None:
    """In a child, before the bot's code: let only these modules be imported from such folders."""
    for folder in added_folders():
        if folder != os.environ.get("PYTHONPATH"):  # the links that were made for this child
            sys.path_importer_cache[folder] = _LimitedFinder(names, folder)


class _LimitedFinder:
    """Finds a folder's modules, if they have one of these names."""

    def __init__(self, names: Collection[str], folder: str) -> None:
        self._names = names
        self._finder = pkgutil.get_importer(folder)

    def find_spec(self, name: str, target: ModuleType | None = None) -> ModuleSpec | None:
        if self._finder and name in self._names:
            return self._finder.find_spec(name, target)
        return None
