"""A seat whose player runs in this process."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from plyground.errors import headline
from plyground.game.player import PLAYING, Player, Turn
from plyground.game.watch import Watch, WatchedTurn, note_unseen
from plyground.registry.position import Position
from plyground.seats.base import Seat
from plyground.seats.blame import Kind

log = logging.getLogger("plyground")


class LocalSeat(Seat):
    """The player is made afresh for each game. It is never interrupted."""

    def __init__(self, name: str, kind: Kind, make: Callable[[], Player]) -> None:
        super().__init__(name, kind)
        self.player: Any = None
        self._make = make
        self._noted = False
        self._watch: Watch | None = None

    def watch(self) -> None:
        self.randomness = set()
        self._watch = Watch(self.randomness)

    def load(self) -> None:
        """Make the player once before any game, so that a bot file's own code has run."""
        try:
            if self._watch:
                self._watch.run(None, self._make)
            else:
                self._make()
        except BaseException as error:  # noqa: BLE001
            raise self._judged(error, "starting")  # noqa: B904

    def finish(self) -> None:
        PLAYING.discard(self)
        player, self.player = self.player, None
        try:
            if hasattr(player, "close"):
                player.close()
        except (Exception, SystemExit) as error:  # noqa: BLE001
            log.warning("%s failed to close: %s", self.name, headline(error))

    def close(self) -> None:
        LocalSeat.finish(self)
        if self._watch:
            self._watch.close()

    def _start(self, position: Position) -> None:
        if self._watch:
            self._watch.run(None, partial(self._prepare, position))
        else:
            self._prepare(position)

    def _prepare(self, position: Position) -> None:
        self.player = self._make()
        if self._watch and not self._noted:
            self._noted = True
            note_unseen(self.player)
        if hasattr(self.player, "prepare"):
            self.player.prepare(position.board)
        PLAYING.add(self)

    def _ask(self, turn: Turn) -> object:
        if self._watch:
            return self._watch.run(turn.seed, partial(self.player, WatchedTurn(turn)))
        return self.player(turn)
