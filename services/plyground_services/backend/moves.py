"""Getting a move from the workers, and telling a player's own fault from any other failure."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from plyground import BoardError, Forfeit, NoResult
from plyground.core.turn import as_forfeit
from plyground.isolation import ChildError, Killed, Overdue
from plyground.seats.blame import Cause, Retries
from plyground_services.backend.call import Call
from plyground_services.backend.config import BOT_STARTUP_SECONDS, GRACE_SECONDS
from plyground_services.backend.limits import RequestLimits
from plyground_services.backend.messages import ForfeitFields, MoveRequest
from plyground_services.backend.pool import Job, Pool
from plyground_services.backend.status import GameOver, WorkerLost

_CHECK_BOARD_SECONDS = 30.0


class MoveAnswer(NamedTuple):
    """What a player answered."""

    move: str | None
    """None if it resigns."""
    info: str
    """Its remarks in JSON, or "" if it made none."""
    seconds: float
    """Its own time, leaving out the wait for a worker."""
    after: dict[str, Any] | None
    """The fields of a DescribeResponse, if they were asked for."""
    failures: Sequence[ForfeitFields]
    """How its `close` failed, if the move stood alone. The move stands all the same."""


async def ask_player(
    pool: Pool,
    limits: RequestLimits,
    request: MoveRequest,
    deadline: float = math.inf,
    call: Call | None = None,
) -> MoveAnswer:
    """Ask for a move. Only the player's own fault comes out as a `Forfeit`."""
    player = request.player
    is_bundled = limits.is_bundled(player)
    job = Job("choose", request.seconds, (request,), deadline, call)
    if player in limits.bots:
        # Its seat times it, and may start it again to ask once more.
        job = job._replace(game=request.game, grace=request.seconds + BOT_STARTUP_SECONDS)
    elif not is_bundled:
        # Its seat stops it if it can, which spares the worker and the games that it keeps.
        job = job._replace(game=request.game, grace=2 * GRACE_SECONDS)
    retries = Retries()
    while True:
        try:
            return _answer(*await pool.run_once(job))
        except (Forfeit, ChildError) as failure:
            # This also waits for a worker that answers, in case all were killed at once.
            await _check_board(pool, request, failure.traceback)
            # A bundled player has no loss to escape, so any failure is put down to its worker.
            was_killed = isinstance(failure, Killed) or is_bundled
            if not retries.allows(Cause.KILLED if was_killed else Cause.MISTAKE):
                raise _verdict(failure, player, limits) from None


def _answer(reply: dict[str, Any] | None, workers_seconds: float) -> MoveAnswer:
    if reply is None:
        raise GameOver
    # Only the worker's seconds leave out what a busy machine took from a bundled player.
    seconds = min(reply["seconds"], workers_seconds)
    return MoveAnswer(
        reply["move"], reply["info"], seconds, reply.get("after"), reply.get("failures", ())
    )


async def _check_board(pool: Pool, request: MoveRequest, traceback: str) -> None:
    """Raise `BoardError` if the position fails, hangs or dies with no player at all."""
    try:
        await pool.run(Job("check_board", _CHECK_BOARD_SECONDS, (request, traceback)))
    except (Forfeit, ChildError) as failure:
        problem = f"the board failed: it {failure.message}"
        if isinstance(failure, Overdue):
            problem += "; it hangs or is too slow to search, and `plyground check` may say which"
        raise BoardError(problem) from None


def _verdict(failure: Forfeit | ChildError, player: str, limits: RequestLimits) -> Exception:
    """Return what to raise once the board is cleared, and the player has no retry left."""
    # A published bot has a process of its own, so what befalls the worker is not its doing.
    if isinstance(failure, ChildError) and player in limits.bots:
        return NoResult(f"the worker of {player} {failure.message}")
    # Any other player runs in the worker itself, but a bundled one never kills it.
    if isinstance(failure, Killed) and limits.is_bundled(player):
        return WorkerLost()
    forfeit = as_forfeit(failure)
    if forfeit.code == "disconnect":  # no network lies between them, so it made that up
        return Forfeit("crash", forfeit.message, forfeit.traceback, forfeit.output)
    return forfeit
