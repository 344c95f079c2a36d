"""A published bot, as a worker holds it: in a seat, and so in a process of its own.

Here alone the backend uses the referee's own parts, so that it blames as a referee would.
"""

import json
from pathlib import Path
from typing import Any

from plyground import Forfeit, Limit, NoResult, PlygroundError, Position, Registry, SpecError
from plyground.core.replies import accept, json_ready
from plyground.core.settings import MatchSettings
from plyground.errors import blaming_board
from plyground.matches.board_faults import check_position
from plyground.positions.position import turn_at
from plyground.seats.child import ChildSeat
from plyground.seats.sources import on_disk

__all__ = ["PublishedBot", "blaming_board", "check_position"]


class PublishedBot:
    """A bot file or a program.

    Its own faults are returned, and never raised. So whatever a worker raises is not the bot's.
    """

    def __init__(self, spec: str, registry: Registry, settings: dict[str, Any]) -> None:
        self._spec, self._registry = spec, registry
        self._settings = MatchSettings(**settings)
        self._seat: ChildSeat | None = None
        self._failed_to_begin: Forfeit | NoResult | None = None

    def load(self) -> ChildSeat:
        """Start its process and run its file, unless that has been done."""
        if self._seat:
            return self._seat
        source = on_disk(self._spec, self._registry)
        if not source:
            raise SpecError(
                f"there is no file {self._spec}; check the path, which is taken from {Path.cwd()}"
            )
        seat = source.open("", self._registry, self._settings)
        assert isinstance(seat, ChildSeat)
        try:
            seat.launch()
        except BaseException:
            seat.close()
            raise
        self._seat = seat
        return seat

    def begin(self, start: Position) -> None:
        """Get ready for one move, off the clock. A process that has ended is started again."""
        self._failed_to_begin = None
        try:
            seat = self.load()
        except (PlygroundError, Forfeit) as error:
            # It loaded when the server started, so something else has changed.
            self._failed_to_begin = NoResult(f"{self._spec} could not be loaded: {error}")
            return
        try:
            seat.finish()
            seat.start(start)
        except (Forfeit, NoResult) as failure:
            self._failed_to_begin = failure

    def ask(self, position: Position, seed: int, limit: Limit) -> dict[str, Any]:
        """Its `move`, the JSON of its `info` and its `seconds`; a `forfeit`; or `no_result`."""
        if self._failed_to_begin:
            return _failed(self._failed_to_begin)
        assert self._seat
        with blaming_board():
            legal = position.board.legal_moves()
            turn = turn_at(position.spec, position.moves, position.board, seed, limit)
        try:
            move, info = accept(self._seat.ask(turn), legal, position.board)
        except (Forfeit, NoResult) as failure:
            return _failed(failure)
        except BaseException:
            self._seat.close()  # or its answer to a cancelled call would go to the next caller
            raise
        remarks = json.dumps(json_ready(info)) if info else ""
        return {"move": move, "info": remarks, "seconds": self._seat.seconds}


def _failed(failure: Forfeit | NoResult) -> dict[str, Any]:
    if isinstance(failure, NoResult):
        return {"no_result": str(failure)}
    return {"forfeit": [failure.code, failure.message, failure.traceback, failure.output]}
