"""Players that are registered with `reuse`, and so are built once for each process."""

import atexit
import logging
from collections import Counter
from collections.abc import Callable, Hashable
from typing import Any

from plyground.core.awaiting import awaited
from plyground.core.turn import Player
from plyground.errors import headline

log = logging.getLogger("plyground")

MOST_IDLE = 8
"""How many are kept between games. Each set of options is another, and may hold a large model."""


class ReusedPlayers:
    """The players that have been built, each by a key that stands for its factory and options."""

    def __init__(self) -> None:
        self._players: dict[Hashable, Any] = {}
        """The one that was taken longest ago comes first."""
        self._games = Counter[Hashable]()

    def take(self, key: Hashable, build: Callable[[], Player]) -> Player:
        """Return the player for one game, after which it must be given back."""
        if key in self._players:
            player: Player = self._players.pop(key)
        else:
            player = build()
            # The last to be registered runs first, so it is closed before the libraries it uses.
            atexit.unregister(self.close)
            atexit.register(self.close)
        self._players[key] = player
        self._games[key] += 1
        return player

    def give_back(self, key: Hashable) -> None:
        """Note that one of its games is over."""
        self._games[key] -= 1
        if not self._games[key]:
            del self._games[key]
        idle = [each for each in self._players if each not in self._games]
        if len(idle) > MOST_IDLE:
            self.close_one(idle[0])

    def close(self) -> None:
        """Close them all."""
        for key in list(self._players):
            self.close_one(key)

    def close_one(self, key: Hashable) -> None:
        """Close the player with that key, if it has been built."""
        player = self._players.pop(key, None)
        try:
            if hasattr(player, "close"):
                awaited(player.close())
        except (Exception, SystemExit) as error:  # noqa: BLE001
            log.warning("a reused player failed to close: %s", headline(error))


reused_players = ReusedPlayers()
