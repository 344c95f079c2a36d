"""A bot that names the folder in which another framework puts its files finds them here too.

No such folder can be made on the user's machine, so the texts in its code are changed instead.
"""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path, PurePosixPath
from types import CodeType

from plyground.registry.loader import compiled, source_of


class HostedPaths:
    """Puts the bot's own `folder` in place of the path `hosted`."""

    def __init__(self, hosted: str, folder: Path) -> None:
        self._hosted = hosted
        self._above = str(PurePosixPath(hosted).parent)
        self._folder = folder

    def code_of(self, file: Path) -> CodeType:
        """Compile one of the bot's files."""
        return self._changed_code(compiled(file))

    @contextmanager
    def applied_to_imports(self) -> Iterator[None]:
        """Meanwhile, change the modules that are imported from the bot's folder too."""
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        """As a finder, give the bot's modules that mention the path a loader that changes it."""
        spec = PathFinder.find_spec(name, path)
        if not (spec and spec.origin and isinstance(spec.loader, SourceFileLoader)):
            return None
        file = Path(spec.origin)
        if not file.is_relative_to(self._folder) or self._above not in source_of(file):
            return None
        spec.loader = _Loader(name, spec.origin, self.code_of(file))
        return spec

    def _changed_code(self, code: CodeType) -> CodeType:
        return code.replace(co_consts=tuple(map(self._changed, code.co_consts)))

    def _changed(self, constant: object) -> object:
        if isinstance(constant, CodeType):
            return self._changed_code(constant)
        if isinstance(constant, tuple):
            return tuple(map(self._changed, constant))
        if not isinstance(constant, str):
            return constant
        if constant.removesuffix("/") == self._above:  # a bot asks whether that is there
            return f"{self._folder.parent.as_posix()}/"
        return constant.replace(self._hosted, self._folder.as_posix())


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, code: CodeType) -> None:
        super().__init__(name, path)
        self._code = code

    def get_code(self, fullname: str) -> CodeType:
        return self._code
