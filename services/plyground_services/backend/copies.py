"""One worker's copies of the players that outlast a game: the bots, and those with `reuse`.

Every worker has such a copy, and a learner's copies all save to one file as they are closed. So
those that can have learnt least are closed first, in every worker.
"""

from collections.abc import Callable, Hashable
from enum import IntEnum
from functools import partial

from plyground import Registry
from plyground.seats.base import Seat
from plyground.seats.host import ReusingFactory, registered_factory
from plyground.seats.reuse import reused_players


class Experience(IntEnum):
    """The most that a copy has been through."""

    NO_GAME = 0
    A_GAME = 1
    A_RESULT = 2


class Copies:
    """The copies that were loaded ahead of any game. Any other was built for a game of its own."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._closers: dict[Hashable, Callable[[], None]] = {}
        self._experience: dict[Hashable, Experience] = {}

    def add(self, seat: Seat) -> None:
        """Note that a seat's player has been loaded."""
        key = self._key_of(seat)
        if key is None or key in self._closers:
            return
        self._closers[key] = seat.close if seat.is_child else partial(reused_players.close_one, key)
        self._experience[key] = Experience.NO_GAME

    def note(self, seat: Seat, experience: Experience) -> None:
        """Note what a seat's player has been through."""
        key = self._key_of(seat)
        if key in self._experience:
            self._experience[key] = max(self._experience[key], experience)

    def close(self, most: int) -> None:
        """Close those that have no more `Experience` than this."""
        for key in list(self._closers):
            if self._experience[key] <= most:
                self._closers.pop(key)()

    def _key_of(self, seat: Seat) -> Hashable:
        """Return None for a player that is built for each game."""
        if seat.is_child:
            return seat
        factory = registered_factory(seat.spec, self._registry)
        return (factory.code, factory.spec) if isinstance(factory, ReusingFactory) else None
