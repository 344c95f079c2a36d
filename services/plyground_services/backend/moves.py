"""Getting a move from the workers, and telling a player's own fault from any other failure."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from plyground import BoardError, Forfeit, NoResult
from plyground.isolation import Killed
from plyground_services.backend.config import BOT_STARTUP_SECONDS
from plyground_services.backend.limits import RequestLimits
from plyground_services.backend.pool import WORKER_LOST, Pool, Refusal

GAME_OVER = "FAILED_PRECONDITION", "the game is over; there is no move"
_BOARD_SECONDS = 30.0


class MoveRequest(NamedTuple):
    """With a `clock`, a share of `seconds` and an increment, `seconds` is the time left."""

    player: str
    board: str
    moves: Sequence[str]
    seed: int
    seconds: float
    clock: tuple[float, float] | None = None

    def arguments(self) -> tuple[object, ...]:
        """What a worker takes after the seconds."""
        return self.board, self.moves, self.player, self.seed, self.clock


class Answer(NamedTuple):
    """A move, or None to resign; the JSON of its info, or ""; and the player's own time."""

    move: str | None
    info: str
    seconds: float


class Moves:
    """Asks the served players. Only a player's own fault comes out as a `Forfeit`."""

    def __init__(self, pool: Pool, limits: RequestLimits) -> None:
        self._pool, self._limits = pool, limits

    async def choose(
        self, request: MoveRequest, *, deadline: float = math.inf, prepare: bool = False
    ) -> Answer:
        """The player's answer. With `prepare`, what it needs is first started off the clock.

        A `Refusal` or a `NoResult` may pass, and any other `PlygroundError` will not.
        """
        try:
            if request.player in self._limits.bots:
                return await self._from_bot(request, deadline)
            return await self._from_registered(request, deadline, prepare)
        except Forfeit as forfeit:
            await self._acquit_board(request, forfeit.traceback)
            if forfeit.code != "disconnect":
                raise
            # Nothing lies between a worker and its player, so the player made that up.
            raise Forfeit("crash", forfeit.message, forfeit.traceback, forfeit.output) from None

    async def _from_bot(self, request: MoveRequest, deadline: float) -> Answer:
        """Its seat times it, and may start it again to ask once more. The worker allows for it."""
        try:
            reply = await self._pool.call(
                "ask_bot",
                request.seconds,
                *request.arguments(),
                deadline=deadline,
                prepare=(request.board, request.player),
                grace=request.seconds + BOT_STARTUP_SECONDS,
            )
        except Forfeit as failure:
            await self._acquit_board(request)
            raise NoResult(f"the worker of {request.player} {failure.message}") from None
        if reply is None:
            raise Refusal(*GAME_OVER)
        if "forfeit" in reply:
            raise Forfeit(*reply["forfeit"])
        if "no_result" in reply:
            raise NoResult(reply["no_result"])
        return Answer(**reply)

    async def _from_registered(
        self, request: MoveRequest, deadline: float, prepare: bool
    ) -> Answer:
        """It runs in the worker itself, so a worker's failure looks like its own.

        So it is asked once more if it was killed. Plyground's own players have no loss to escape:
        they are asked once more after any failure, and never kill themselves.
        """
        try:
            return await self._ask_registered(request, deadline, prepare)
        except Forfeit as forfeit:
            is_bundled = self._limits.is_bundled(request.player)
            if not (is_bundled or isinstance(forfeit, Killed)):
                raise
        # This also waits for a worker that answers, in case they were all killed at once.
        await self._acquit_board(request)
        try:
            return await self._ask_registered(request, deadline, prepare=True)
        except Killed:
            if is_bundled:
                raise Refusal(*WORKER_LOST) from None
            raise

    async def _ask_registered(self, request: MoveRequest, deadline: float, prepare: bool) -> Answer:
        reply, seconds = await self._pool.attempt(
            "choose",
            request.seconds,
            *request.arguments(),
            deadline=deadline,
            prepare=(request.board, request.player) if prepare else (),
        )
        if reply is None:
            raise Refusal(*GAME_OVER)
        move, info = reply
        return Answer(move, info, seconds)

    async def _acquit_board(self, request: MoveRequest, traceback: str = "") -> None:
        """Raise `BoardError` if the position fails, hangs or dies with no player at all."""
        try:
            await self._pool.call(
                "try_board", _BOARD_SECONDS, request.board, request.moves, traceback
            )
        except Forfeit as failure:
            raise BoardError(f"the board failed: it {failure.message}") from None
