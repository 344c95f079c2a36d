"""A player's life in its own process, whether that is the referee's or a child."""

import logging
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, Protocol

from plyground.core.board import Board
from plyground.core.limit import is_on_the_clock
from plyground.core.spec import Spec
from plyground.core.turn import Player, Turn
from plyground.errors import headline
from plyground.registry.registry import Registry

log = logging.getLogger("plyground")


class PlayerFactory(Protocol):
    """Gives the player for a game."""

    @property
    def code(self) -> object:
        """What the player's author wrote: a `choose_move`, a registered factory or a function."""

    @property
    def is_file(self) -> bool:
        """Whether it runs a bot file. That is done once, and gives the player of every game."""

    def __call__(self) -> Player: ...


@dataclass(frozen=True)
class CodeFactory:
    """The factory of a player whose code has been imported already."""

    make: Callable[[], Player]
    code: object
    is_file = False

    def __call__(self) -> Player:
        return self.make()


@lru_cache(maxsize=128)
def registered_factory(player: str, registry: Registry) -> CodeFactory:
    """The factory for a registered player's spec. Bad options raise `SpecError`."""
    spec = Spec.parse(player)
    entry = registry.players[spec.name]
    return CodeFactory(partial(entry.build, entry.values(spec.options), registry), entry.target)


class PlayerHost:
    """Builds a player for each game, prepares it, asks it for moves, and closes it afterwards.

    A `wrapper` is the `module:name` of a function. Before any of the player's code runs, it is
    called with the factory and the set `findings`. It returns a function to use as the factory
    instead, and whatever it adds to the set reaches the seat's `findings`.
    """

    def __init__(self, name: str, factory: PlayerFactory, wrapper: str = "") -> None:
        self.player: Any = None
        """The player of the game in progress."""
        self.findings: set[str] = set()
        self._name = name
        self._is_file = factory.is_file
        self._make: Callable[[], Player] = factory
        if wrapper:
            self._make = pkgutil.resolve_name(wrapper)(factory, self.findings)

    def load(self) -> None:
        """Run a bot file's own code, before any game."""
        if self._is_file:
            self._make()

    def start(self, board: Board) -> None:
        """Begin a game."""
        self.player = self._make()
        if hasattr(self.player, "prepare"):
            self.player.prepare(board)

    def ask(self, turn: Turn) -> object:
        """Return the player's reply. Meanwhile, no search of its will stop to start an engine."""
        token = is_on_the_clock.set(True)
        try:
            return self.player(turn)
        finally:
            is_on_the_clock.reset(token)

    def finish(self) -> None:
        """End a game. It has its result by now, so a failure here is only logged."""
        player = self.player
        self.player = None
        try:
            if hasattr(player, "close"):
                player.close()
        except (Exception, SystemExit) as error:  # noqa: BLE001
            log.warning("%s failed to close: %s", self._name, headline(error))
