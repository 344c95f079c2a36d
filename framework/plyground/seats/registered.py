"""Players that plugins have registered.

A match between two of these usually starts no process and reads no files. So the modules for that
are imported only where they are used, which shortens the start of such a match.
"""

import inspect
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from plyground.core.settings import MatchSettings
from plyground.core.spec import Spec
from plyground.errors import SpecError
from plyground.registry.registry import Registry
from plyground.seats.base import DEFAULT_OPTIONS, PlayerSource, Seat, SeatOptions
from plyground.seats.host import registered_factory
from plyground.seats.local import InterruptingSeat, LocalSeat


@dataclass(frozen=True, kw_only=True)
class RegisteredSource(PlayerSource):
    """A player that a plugin named."""

    def is_sandboxed(self, settings: MatchSettings) -> bool:
        # Plyground's own players need no sandbox, and in one could not keep their compiled code.
        return not self.is_bundled and super().is_sandboxed(settings)

    def digests(self, registry: Registry) -> dict[str, str]:
        from plyground.bots.bundle import Bundle, file_digest
        from plyground.bots.installed import plugin_files

        entry = registry.players[Spec.parse(self.spec).name]
        file = getattr(inspect.getmodule(entry.target), "__file__", None)
        if self.is_bundled or not (file and Path(file).is_file()):
            return {}
        if Path(file).parent.name.endswith("-packages"):  # beside it is everything installed
            return {name: file_digest(path) for name, path in plugin_files(entry, registry).items()}
        return Bundle.gather(file).digests()

    def open(
        self,
        board: str,
        registry: Registry,
        settings: MatchSettings,
        options: SeatOptions = DEFAULT_OPTIONS,
    ) -> Seat:
        if self.boards:
            _check_board(self.spec, board, registry)
        factory = registered_factory(self.spec, registry)
        if self.kind == "person":
            return LocalSeat(self, settings, options, factory)
        if settings.isolate or self.is_sandboxed(settings):
            from plyground.seats.isolated import IsolatedSeat

            return IsolatedSeat(self, board, registry, settings, options)
        if self.is_bundled:  # it watches its own time
            return LocalSeat(self, settings, options, factory)
        return InterruptingSeat(self, settings, options, factory)


@lru_cache(maxsize=128)
def _check_board(player: str, board: str, registry: Registry) -> None:
    entry = registry.players[Spec.parse(player).name]
    name = Spec.parse(board).name
    if entry.boards and name not in entry.boards:
        raise SpecError(
            f"{entry.name} plays only {', '.join(entry.boards)}, not {name}; "
            "choose another player or board"
        )
