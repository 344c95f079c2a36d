"""Players that plugins have registered.

A match between two of these usually starts no process and reads no files. So the modules for that
are imported only where they are used, which shortens the start of such a match.
"""

import inspect
from dataclasses import dataclass
from pathlib import Path

from plyground.core.settings import MatchSettings
from plyground.core.spec import Spec
from plyground.errors import SpecError
from plyground.registry.registry import Registry
from plyground.seats.base import PlayerSource, Seat, SeatContext
from plyground.seats.host import files_of, registered_factory
from plyground.seats.local import InterruptingSeat, LocalSeat


@dataclass(frozen=True, kw_only=True)
class RegisteredSource(PlayerSource):
    """A player that a plugin named."""

    has_files: bool = False
    """Whether it was registered with `files`."""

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

    def why_effort_varies(self, registry: Registry) -> str | None:
        spec = Spec.parse(self.spec)
        player = registry.players[spec.name]
        if not player.fixed_effort:
            return None
        return player.fixed_effort(**player.values(spec.options))

    def _new_seat(self, context: SeatContext) -> Seat:
        if self.boards:
            self._check_board(Spec.parse(context.board).name)
        factory = registered_factory(self.spec, context.registry, context.board)
        if self.has_files:  # one that it refuses is the user's mistake, and must cost no game
            files_of(self.spec, context.board, context.registry)
        if self.kind == "person":
            return LocalSeat(self, context, factory)
        if context.settings.isolate or self.is_sandboxed(context.settings):
            from plyground.seats.child import IsolatedSeat

            return IsolatedSeat(self, context)
        if self.is_bundled:  # it watches its own time
            return LocalSeat(self, context, factory)
        return InterruptingSeat(self, context, factory)

    def _check_board(self, board: str) -> None:
        if board not in self.boards:
            raise SpecError(
                f"{Spec.name_of(self.spec)} plays only {', '.join(self.boards)}, not {board}; "
                "choose another player or board"
            )
