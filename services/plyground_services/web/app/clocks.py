"""A browser game's clocks. What each side has left follows from the times of the stored moves.

The clocks stand until every person in the game has made a move, so that nobody loses a game that
they never came to. They also stand while the server is down, or cannot take a move.
"""

import time

from plyground import Side
from plyground.matches.referee import Clocks
from plyground.storage.saved_games import SavedGame


class Stopwatch:
    """Times one turn. It is stopped at first, showing `seconds`."""

    def __init__(self, seconds: float = 0.0) -> None:
        self._counted = seconds
        self._started_at: float | None = None

    @property
    def seconds(self) -> float:
        """How long it has run."""
        if self._started_at is None:
            return self._counted
        return self._counted + time.monotonic() - self._started_at

    def start(self) -> None:
        """Let it run, if it is not running."""
        if self._started_at is None:
            self._started_at = time.monotonic()

    def stop(self) -> None:
        """Let it stand."""
        self._counted = self.seconds
        self._started_at = None


def clocks_of(saved: SavedGame) -> Clocks | None:
    """Return the clocks as they stood when the turn began, or None if the game has none."""
    return Clocks.of(saved.record, saved.settings.clock)


def has_clock(saved: SavedGame, side: Side) -> bool:
    """Say whether a side can lose the game on time."""
    return bool(saved.settings.clock) and (saved.times_people or side not in saved.record.people)


def is_on_the_clock(saved: SavedGame, side: Side) -> bool:
    """Say whether a side's next move is charged to its clock. A bot's thinking always is."""
    record = saved.record
    if not has_clock(saved, side):
        return False
    have_moved = set(record.movers[record.opening_plies :])
    return side not in record.people or record.people <= have_moved
