"""Keeping finished games in the user's scores, without ever getting in a game's way."""

import logging
import time
from typing import Self

from plyground.core.record import GameRecord
from plyground.errors import StoreError
from plyground.storage.names import BotNames
from plyground.storage.store import Store, scores_file

log = logging.getLogger("plyground")

_WRITE_SECONDS = 0.25  # quick games share a write, which costs more than they do


class ScoreWriter:
    """Stores games. A store that cannot be used is named once, and left alone."""

    def __init__(self, *, enabled: bool = True, at_once: bool = False) -> None:
        self._pause = 0.0 if at_once else _WRITE_SECONDS
        self._enabled = enabled
        self._waiting: list[GameRecord] = []
        self._due = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.flush()

    def keep(self, game: GameRecord) -> None:
        """Store a game, now or with the next few."""
        if self._enabled:
            self._waiting.append(game)
            if time.monotonic() >= self._due:
                self.flush()

    def flush(self) -> None:
        """Store the games that are waiting."""
        games, self._waiting = self._waiting, []
        if not games:
            return
        try:
            with Store(scores_file(), write=True) as store, store.transaction():
                names = BotNames(store)
                store.add([names.given_to(game) for game in games])
        except StoreError as error:
            self._enabled = False
            log.warning("games are not being saved: %s", error)
        self._due = time.monotonic() + self._pause
