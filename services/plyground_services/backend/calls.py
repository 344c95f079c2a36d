"""The calls, and what every call goes through: the token, a deadline, a status and the log."""

import asyncio
import math
import secrets
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from google.protobuf.json_format import ParseError
from google.protobuf.message import DecodeError, Message

from plyground import BoardError, Forfeit, NoResult, SpecError, UnknownNameError
from plyground_api.v1 import plyground_pb2 as wire
from plyground_services.backend.access_log import AccessLog
from plyground_services.backend.config import ANALYSE_SECONDS
from plyground_services.backend.credentials import Token
from plyground_services.backend.limits import RequestLimits
from plyground_services.backend.metrics import Metrics
from plyground_services.backend.moves import GAME_OVER, MoveRequest, Moves
from plyground_services.backend.pool import Pool, Refusal

METHODS = {
    f"/{service.full_name}/{method.name}": (method.name, getattr(wire, method.input_type.name))
    for service in wire.DESCRIPTOR.services_by_name.values()
    for method in service.methods
}
"""Each method's name and its request's type, by its path, which is the same on both fronts."""

_DESCRIBE_SECONDS = 1.0
_DETAILS_CHARS = 600  # long details make gRPC replace the status
_LOGGED_CHARS = 200


class Caller(NamedTuple):
    """Who asks. `seconds` is how long they will wait."""

    peer: str
    authorization: str
    seconds: float | None


class Backend:
    """What a front calls. The methods that answer are named as in the protos."""

    def __init__(
        self,
        limits: RequestLimits,
        pool: Pool,
        log: AccessLog,
        metrics: Metrics | None,
        bearer: str | None,
    ) -> None:
        self.limits, self.pool, self.log, self.metrics = limits, pool, log, metrics
        self.moves = Moves(pool, limits)
        self._token = Token(bearer)

    async def answer(self, method: str, parse: Callable[[], Any], caller: Caller) -> Message:
        """The response, or `Refusal`. `parse` gives the request, once the caller is let in."""
        began = time.monotonic()
        deadline = began + (math.inf if caller.seconds is None else caller.seconds)
        line: dict[str, object] = {"method": method, "code": "OK", "peer": caller.peer}
        try:
            if not self._token.admits(caller.authorization):
                raise Refusal(
                    "UNAUTHENTICATED", "send 'authorization: Bearer TOKEN', with the right token"
                )
            request = parse()
            if method == "ChooseMove":
                line["player"] = request.player[:_LOGGED_CHARS]
            if method != "ListPlayers":
                line["board"] = request.position.board[:_LOGGED_CHARS]
                line["plies"] = len(request.position.moves)
            async with asyncio.timeout(caller.seconds):
                response: Message = await getattr(self, method)(request, deadline)
            return response
        except asyncio.CancelledError:
            line["code"] = (
                "CANCELLED" if time.monotonic() < deadline - 0.01 else "DEADLINE_EXCEEDED"
            )
            line["error"] = "the caller stopped waiting"
            raise
        except Exception as error:
            code, details = status_of(error)
            line |= {"code": code, "error": str(error)[:4000] or details}
            if isinstance(error, Forfeit):
                line |= {"traceback": error.traceback, "output": error.output}
            details = details[:_DETAILS_CHARS].encode("ascii", "backslashreplace").decode()
            raise Refusal(
                code, details, error.code if isinstance(error, Forfeit) else ""
            ) from error
        finally:
            seconds = time.monotonic() - began
            self.log.record(line | {"ms": round(seconds * 1000, 2)})
            if self.metrics:
                self.metrics.observe(method, str(line["code"]), seconds)

    async def ChooseMove(self, request: wire.ChooseMoveRequest, deadline: float) -> Message:
        limits = self.limits
        player, position = limits.player(request.player), limits.position(request.position)
        seconds, clock = limits.times(request.limit)
        drawn = secrets.randbits(53) if request.random_seed else None
        seed = request.seed if drawn is None else drawn
        if request.full_time:
            deadline = math.inf
        move, info, taken = await self.moves.choose(
            MoveRequest(player, *position, seed, seconds, clock), deadline=deadline
        )
        # Only for those who ask, as otherwise the same request always gets the same answer.
        timed = taken if request.full_time else None
        if move is None:
            return wire.ChooseMoveResponse(resigned=True, info_json=info, seed=drawn, seconds=timed)
        return wire.ChooseMoveResponse(move=move, info_json=info, seed=drawn, seconds=timed)

    async def ListPlayers(self, request: wire.ListPlayersRequest, deadline: float) -> Message:
        return self.limits.listing()

    async def Solve(self, request: wire.SolveRequest, deadline: float) -> Message:
        position = self.limits.position(request.position)
        seconds, each_move = self.limits.seconds(request.limit), not request.skip_moves
        fields = await self.pool.call("solve", seconds, *position, each_move, deadline=deadline)
        return wire.SolveResponse(**fields)

    async def Analyse(self, request: wire.AnalyseRequest, deadline: float) -> Message:
        position = self.limits.position(request.position)
        seconds = self.limits.seconds(request.limit, ANALYSE_SECONDS)
        fields = await self.pool.call("analyse", seconds, *position, deadline=deadline)
        if fields is None:
            raise Refusal(*GAME_OVER)
        return wire.AnalyseResponse(**fields)

    async def Describe(self, request: wire.DescribeRequest, deadline: float) -> Message:
        position = self.limits.position(request.position)
        fields = await self.pool.call("describe", _DESCRIBE_SECONDS, *position, deadline=deadline)
        return wire.DescribeResponse(**fields)


def status_of(error: Exception) -> tuple[str, str]:
    """What the caller is told. A failure's own text stays in the log."""
    match error:
        case Refusal():
            return error.code, str(error)
        case TimeoutError():
            return "DEADLINE_EXCEEDED", "the deadline passed"
        case DecodeError():
            return "INVALID_ARGUMENT", "the request is not a message of this method's type"
        case ParseError():
            return "INVALID_ARGUMENT", f"the request is not this method's JSON: {error}"
        case UnknownNameError():
            return "NOT_FOUND", str(error)
        case SpecError():
            return "INVALID_ARGUMENT", str(error)
        case NoResult():
            return "UNAVAILABLE", "that player cannot be had now; the server's log has the cause"
        case BoardError():
            return "INTERNAL", "the board failed; the server's log has the cause"
        case Forfeit(code="timeout"):
            return "DEADLINE_EXCEEDED", "the player ran over its time"
        case Forfeit(code="illegal_move"):
            return "INTERNAL", f"the player {error.message}"
    return "INTERNAL", "the player or the board failed; the server's log has the cause"
