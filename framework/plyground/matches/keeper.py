"""Keeping a match's finished games, so that a stop at any moment loses none of them."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from plyground.core.record import GameRecord
from plyground.frontend import Advance, progress
from plyground.matches.game import Game
from plyground.matches.match import Match
from plyground.matches.referee import Listener
from plyground.matches.stopping import Uninterrupted, deferring_signals

if TYPE_CHECKING:
    from plyground.matches.recorder import Recorder


@dataclass
class Keeper(Listener):
    """Gives each game to the scores and to the caller's `keep`: to both, or to neither."""

    keep: Callable[[GameRecord], object]
    uninterrupted: Uninterrupted
    recorder: "Recorder | None" = None
    advance: Advance | None = None
    kept: int = 0

    def add(self, record: GameRecord) -> None:
        """Keep a finished game."""
        with self.uninterrupted:
            if self.recorder:
                self.recorder.add(record)
            self.keep(record)
            self.kept += 1
        if self.advance:
            self.advance(1)

    def wants_moves(self, game: Game) -> bool:
        return False

    def finished(self, game: Game) -> None:
        self.add(game.record())

    def close(self) -> None:
        """Store the last games."""
        if self.recorder:
            with self.uninterrupted:
                self.recorder.close()


@contextmanager
def keeping(
    match: Match, games: int | None, keep: Callable[[GameRecord], object], *, save: bool
) -> Iterator[Keeper]:
    """Give a match's keeper. If it is told that there are several `games`, it reports progress."""
    with deferring_signals() as uninterrupted, ExitStack() as stack:
        keeper = Keeper(keep, uninterrupted)
        stack.callback(keeper.close)
        if save:
            from plyground.matches.recorder import Recorder  # SQLite is slow to import

            keeper.recorder = Recorder([seat.source for seat in match.seats], saved=match.resumed)
        may_be_in_a_debugger = match.settings.isolate is False  # whose prompt a bar would hide
        if games and games > 1 and not may_be_in_a_debugger:
            keeper.advance = stack.enter_context(progress("Playing", games))
        yield keeper
