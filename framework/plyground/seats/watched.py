"""TEMPORARY: today's audit as a wrapper, for `Seat.watch`."""

from functools import partial
from typing import Any

from plyground.checks.audit.watch import Watch, WatchedTurn

WRAPPER = f"{__name__}:watched"


class _Watched:
    def __init__(self, watch: Watch, player: Any) -> None:
        self._watch, self._player = watch, player
        if hasattr(player, "close"):
            self.close = player.close

    def prepare(self, board: Any) -> None:
        if hasattr(self._player, "prepare"):
            self._watch.run(None, partial(self._player.prepare, board))

    def __call__(self, turn: Any) -> Any:
        return self._watch.run(turn.seed, partial(self._player, WatchedTurn(turn)))


def watched(factory: Any, findings: set[str]) -> Any:
    watch = Watch(findings)

    def build() -> Any:
        if not factory.is_file and getattr(factory.make, "__name__", "") != "<lambda>":
            Watch.examine_source(factory.code)
        player = factory()
        if factory.is_file and factory.code:
            Watch.examine_source(factory.code)
        else:
            watch.examine(player)
        return player

    return lambda: _Watched(watch, watch.run(None, build))
