"""A browser game's clocks. What each side has left follows from the times of the stored moves.

The clocks stand until every person in the game has made a move, so that nobody loses a game that
they never came to. They also stand while the server is down, or cannot take a move.
"""

import time
from typing import Any

from plyground import Side
from plyground.core.moves import SIDES
from plyground.matches.referee import Clocks
from plyground.storage.saved_games import SavedGame

_MAX_UNCONFIRMED_SECONDS = 1.0


class Stopwatch:
    """Times one turn. It is stopped at first, showing `seconds`.

    It runs on for only a second after it was last confirmed. So a server that is suspended, or is
    waiting for its store, costs a player no more than that.
    """

    def __init__(self, seconds: float = 0.0) -> None:
        self._counted = seconds
        self._confirmed_at: float | None = None

    @property
    def is_running(self) -> bool:
        """Whether it has been started, and not stopped."""
        return self._confirmed_at is not None

    @property
    def seconds(self) -> float:
        """How long it has run."""
        if self._confirmed_at is None:
            return self._counted
        return self._counted + min(time.monotonic() - self._confirmed_at, _MAX_UNCONFIRMED_SECONDS)

    def start(self) -> None:
        """Let it run."""
        self._counted = self.seconds
        self._confirmed_at = time.monotonic()

    def confirm(self) -> None:
        """Note that the server could have taken a move just now."""
        if self.is_running:
            self.start()

    def stop(self) -> None:
        """Let it stand."""
        self._counted = self.seconds
        self._confirmed_at = None


class TurnClock:
    """The clocks during one turn, in which `side` is to move."""

    def __init__(self, saved: SavedGame, side: Side, stopwatch: Stopwatch) -> None:
        self.stopwatch = stopwatch
        self._saved = saved
        self._side = side
        self._clocks = Clocks.of(saved.record, saved.settings.clock)
        record = saved.record
        is_a_persons = side in record.people
        have_moved = set(record.movers[record.opening_plies :])
        self.is_free = is_a_persons and self._has_clock(side) and not record.people <= have_moved
        """Whether this is a person's move from before the clocks start."""
        self.times_a_person = is_a_persons and self._has_clock(side) and not self.is_free

    @property
    def seconds_left(self) -> float:
        """What the mover has by now. It is below zero once they are late."""
        assert self._clocks
        return self._clocks.left[self._side] - self.stopwatch.seconds

    def to_json(self) -> dict[str, Any] | None:
        """Return the `clock` of a page's `Game`, or None if there is none."""
        if self._clocks is None:
            return None
        record = self._saved.record
        left = [self._clocks.left[side] if self._has_clock(side) else None for side in SIDES]
        is_charged = self._has_clock(self._side) and not self.is_free
        if record.forfeit == "timeout" or record.reason.startswith("timeout"):
            left[self._side] = 0.0
        elif is_charged:
            left[self._side] = max(0.0, self.seconds_left)
        return {"left": left, "isRunning": is_charged and self.stopwatch.is_running}

    def _has_clock(self, side: Side) -> bool:
        is_a_bot = side not in self._saved.record.people
        return bool(self._clocks) and (is_a_bot or self._saved.times_people)
