"""Getting a move from the workers, and telling a player's own fault from any other failure."""

import math
from typing import NamedTuple

from plyground import BoardError, Forfeit, NoResult
from plyground.core.turn import as_forfeit
from plyground.isolation import ChildError, Killed
from plyground.seats.blame import Cause, Retries
from plyground_services.backend.config import BOT_STARTUP_SECONDS, GRACE_SECONDS
from plyground_services.backend.limits import RequestLimits
from plyground_services.backend.pool import Job, Pool
from plyground_services.backend.status import GameOver, WorkerLost
from plyground_services.backend.worker import MoveRequest

_CHECK_BOARD_SECONDS = 30.0


class MoveAnswer(NamedTuple):
    """What a player answered."""

    move: str | None
    """None if it resigns."""
    info: str
    """Its remarks in JSON, or "" if it made none."""
    seconds: float
    """Its own time, leaving out the wait for a worker."""


class ServedPlayers:
    """The players that a server offers. Only a player's own fault comes out as a `Forfeit`."""

    def __init__(self, pool: Pool, limits: RequestLimits) -> None:
        self._pool = pool
        self._limits = limits

    async def ask(
        self, request: MoveRequest, *, deadline: float = math.inf, prepare: bool = False
    ) -> MoveAnswer:
        """Ask for a move. With `prepare`, what the player needs is first started off the clock."""
        retries = Retries()
        while True:
            try:
                return await self._ask_once(request, deadline, prepare)
            except (Forfeit, ChildError) as failure:
                # This also waits for a worker that answers, in case all were killed at once.
                await self._check_board(request, failure.traceback)
                if not retries.allows(self._cause_of(failure, request.player)):
                    raise self._verdict(failure, request.player) from None
            prepare = True

    async def _ask_once(self, request: MoveRequest, deadline: float, prepare: bool) -> MoveAnswer:
        grace = GRACE_SECONDS
        if request.player in self._limits.bots:
            # Its seat times it, and may start it again to ask once more.
            grace = request.seconds + BOT_STARTUP_SECONDS
            prepare = True
        preparation = (request.board, request.player) if prepare else ()
        job = Job("choose", request.seconds, (request,), deadline, preparation, grace)
        reply, workers_seconds = await self._pool.run_once(job)
        if reply is None:
            raise GameOver
        if "forfeit" in reply:
            raise Forfeit(*reply["forfeit"])
        if "no_result" in reply:
            raise NoResult(reply["no_result"])
        return MoveAnswer(reply["move"], reply["info"], reply.get("seconds", workers_seconds))

    def _cause_of(self, failure: Forfeit | ChildError, player: str) -> Cause:
        """A bundled player has no loss to escape, so any failure is put down to its worker."""
        if isinstance(failure, Killed) or self._limits.is_bundled(player):
            return Cause.KILLED
        return Cause.MISTAKE

    def _verdict(self, failure: Forfeit | ChildError, player: str) -> Exception:
        """Return what to raise once the board is cleared, and the player has no retry left."""
        # A published bot has a process of its own, so what befalls the worker is not its doing.
        if isinstance(failure, ChildError) and player in self._limits.bots:
            return NoResult(f"the worker of {player} {failure.message}")
        # Any other player runs in the worker itself, but a bundled one never kills it.
        if isinstance(failure, Killed) and self._limits.is_bundled(player):
            return WorkerLost()
        forfeit = as_forfeit(failure)
        if forfeit.code == "disconnect":  # no network lies between them, so it made that up
            return Forfeit("crash", forfeit.message, forfeit.traceback, forfeit.output)
        return forfeit

    async def _check_board(self, request: MoveRequest, traceback: str) -> None:
        """Raise `BoardError` if the position fails, hangs or dies with no player at all."""
        try:
            await self._pool.run(Job("check_board", _CHECK_BOARD_SECONDS, (request, traceback)))
        except (Forfeit, ChildError) as failure:
            raise BoardError(f"the board failed: it {failure.message}") from None
