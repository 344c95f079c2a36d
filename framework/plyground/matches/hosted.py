"""TEMPORARY: the web app is moving to `Game`."""

from collections.abc import Mapping

from plyground.core.moves import Move, Side
from plyground.core.record import GameRecord
from plyground.core.settings import MatchSettings
from plyground.matches.game import Game
from plyground.registry.registry import Registry


class HostedGame(Game):  # TEMPORARY
    def __init__(self, record: GameRecord, registry: Registry, max_plies: int) -> None:
        game = Game.from_record(record, registry, MatchSettings(max_plies=max_plies))
        vars(self).update(vars(game))

    def move(self, move: Move | None, info: Mapping[str, object], seconds: float | None) -> None:
        if move is None:
            self.resign(self.side)
        else:
            self.play(move, info, seconds)

    def note_hint(self, side: Side | None = None) -> None:
        super().note_hint(self.side if side is None else side)

    def rename(self, side: Side, name: str) -> None:
        self.players[side] = name
