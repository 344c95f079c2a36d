"""Seating a registered player or a bot file in this process."""

from functools import cache, partial

from plyground.botfile import load_bot
from plyground.errors import SpecError
from plyground.registry import Registry
from plyground.seat import LocalSeat
from plyground.sources import existing_file
from plyground.specs import Spec


def local_seat(player: str, board: str, registry: Registry) -> LocalSeat:
    """Check the spec `player` against the board spec, and seat it. None of its code runs yet."""
    spec = Spec.parse(player)
    if spec.path:
        existing_file(spec.path)
        # A bot may search a board of its own making, so even a BoardError is its own fault.
        return LocalSeat(player, cache(partial(load_bot, spec.path)), fatal=())
    entry = registry.players[spec.name]
    if entry.boards and (name := Spec.parse(board).name) not in entry.boards:
        raise SpecError(
            f"{entry.name} plays only {', '.join(entry.boards)}, not {name}; "
            "choose another player or board"
        )
    make = partial(entry.build, entry.values(spec.options), registry)
    return LocalSeat(player, make, interactive=entry.interactive)
