"""The child's end of an `IsolatedSeat`: rebuilds each turn, and asks the player in process."""

import sys
from typing import Any

from plyground.bots import watching
from plyground.bots.script import Script
from plyground.core.limit import Limit
from plyground.core.moves import Move
from plyground.core.randomness import Seeded
from plyground.core.replies import accept, json_ready
from plyground.core.settings import MatchSettings
from plyground.core.turn import as_forfeit
from plyground.errors import NoResult
from plyground.isolation.child import note
from plyground.positions.position import History
from plyground.registry.registry import Registry
from plyground.seats import kaggle
from plyground.seats.local import LocalSeat
from plyground.seats.sources import resolve


class ChildPlayer:
    """A `Worker` handler for one player."""

    def __init__(
        self, spec: str, board: str, files: list[str], watched: bool, may_search: bool
    ) -> None:
        """None of the player's code runs here, so no failure here is the player's."""
        Seeded.restores, Script.owns_the_process = False, True
        self._registry = Registry.load(files)
        if board:
            History(board, (), self._registry)
        self._source = resolve(spec, self._registry)
        self._watched = watched
        self._seat: LocalSeat | None = None
        self._limit, self._times = Limit(), list[Any]()
        # Bots' folders stay free of litter, and an edit within the same second is not missed.
        sys.dont_write_bytecode = self._source.kind == "file"
        if not may_search:
            from plyground.bots.no_search import forbid_search

            forbid_search()
        watching.watch(note)

    def load(self) -> None:
        """Run a bot file. A registered player is made for each game."""
        if self._source.kind == "file":
            self._open("").load()

    def _open(self, board: str) -> LocalSeat:
        seat = self._source.open(board, self._registry, MatchSettings(isolate=False))
        assert isinstance(seat, LocalSeat)
        self._seat = seat
        if self._watched:
            seat.watch()
        return seat

    def start(self, board: str, moves: list[Move]) -> str:
        """Begin a game. Of later games' starts and ends it wants `both`, `starts` or `neither`.

        A Kaggle agent wants its `overage`, and so the starts too.
        """
        seat = self._seat or self._open(board)
        self._history = History(board, moves, self._registry)
        seat.start(self._history.fresh_position())
        if hasattr(seat.player, "close"):
            return "both"
        if isinstance(getattr(seat.player, "episode", None), kaggle.Episode):
            return "overage"
        loaded_once = seat.kind == "file" and not hasattr(seat.player, "prepare")
        return "neither" if loaded_once else "starts"

    def move(self, kept: int, moves: list[Move], seed: int, times: list[Any]) -> object:
        """The checked reply after the first `kept` moves and then `moves`."""
        seat, history = self._seat, self._history
        assert seat
        history.rewind(kept)
        for played in moves:
            history.play(played)
        if times != self._times:
            seconds, clock, increment = self._times = times
            self._limit = Limit(seconds=seconds, clock=clock, increment=increment)
        turn = history.turn(seed, self._limit)
        try:
            if seat.kind == "file":  # which is seeded wherever it runs
                reply = seat.ask(turn)
            else:
                with Seeded(seed):
                    reply = seat.ask(turn)
        except NoResult as error:  # such as for `breakpoint()`, where there is nobody to debug
            raise as_forfeit(error.__context__ or error) from None
        move, info = accept(reply, history.boards[-1].legal_moves(), history.boards[-1])
        if not (info or move is None or seat.randomness):
            return move
        seen = sorted(seat.randomness or ())
        if seat.randomness:
            seat.randomness.clear()
        return move, json_ready(info), seen

    def finish(self) -> None:
        """End a game."""
        assert self._seat
        self._seat.finish()
