"""The calls, and what every call goes through: the token, a deadline, a status and the log."""

import asyncio
import math
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from google.protobuf.message import Message

from plyground import Forfeit
from plyground.isolation import ChildError
from plyground_api.v1 import plyground_pb2 as wire
from plyground_services.backend.access_log import AccessLog
from plyground_services.backend.credentials import is_authorized
from plyground_services.backend.limits import RequestLimits
from plyground_services.backend.metrics import Metrics
from plyground_services.backend.moves import ask_player
from plyground_services.backend.pool import Job, Pool
from plyground_services.backend.status import CallError, GameOver, status_of
from plyground_services.backend.worker import MoveRequest

# How long each call may think if its request does not say.
_MOVE_SECONDS = 10.0
_SOLVE_SECONDS = 10.0
_ANALYSE_SECONDS = 1.0
_DESCRIBE_SECONDS = 1.0
_MOVES_TO_GO = 20  # a game clock is shared among this many moves

_MAX_DETAILS_CHARS = 600  # longer details make gRPC replace the status
_MAX_LOGGED_SPEC_CHARS = 200
_MAX_LOGGED_ERROR_CHARS = 4000


class Method(NamedTuple):
    """One method in the protos."""

    service: str
    name: str
    request_type: Any

    @property
    def path(self) -> str:
        """Its path, which is the same over gRPC and over HTTP."""
        return f"/{self.service}/{self.name}"


METHODS = [
    Method(service.full_name, method.name, getattr(wire, method.input_type.name))
    for service in wire.DESCRIPTOR.services_by_name.values()
    for method in service.methods
]


class Caller(NamedTuple):
    """Who makes a call."""

    peer: str
    authorization: str
    timeout: float | None
    """For how many seconds they will wait."""


@dataclass(frozen=True)
class Backend:
    """Answers calls, however they came. The methods that do so are named as in the protos."""

    limits: RequestLimits
    pool: Pool
    log: AccessLog
    metrics: Metrics | None
    token: str | None = field(repr=False)

    async def answer(self, method: str, parse: Callable[[], Any], caller: Caller) -> Message:
        """Return the response, or raise `CallError`. Only a caller who is let in is `parse`d."""
        began = time.monotonic()
        deadline = math.inf if caller.timeout is None else began + caller.timeout
        logged: dict[str, Any] = {"method": method, "code": "OK", "peer": caller.peer}
        try:
            if not is_authorized(caller.authorization, self.token):
                raise CallError(
                    "UNAUTHENTICATED", "send 'authorization: Bearer TOKEN', with the right token"
                )
            request = parse()
            if method == "ChooseMove":
                logged["player"] = request.player[:_MAX_LOGGED_SPEC_CHARS]
            if method != "ListPlayers":
                logged["board"] = request.position.board[:_MAX_LOGGED_SPEC_CHARS]
                logged["plies"] = len(request.position.moves)
            async with asyncio.timeout(caller.timeout):
                response: Message = await getattr(self, method)(request, deadline)
            return response
        except asyncio.CancelledError:
            # gRPC cancels a call at its deadline too, by a clock that may be a little ahead.
            is_early = time.monotonic() < deadline - 0.01
            logged["code"] = "CANCELLED" if is_early else "DEADLINE_EXCEEDED"
            logged["error"] = "the caller stopped waiting"
            raise
        except Exception as error:
            code, details = status_of(error)
            logged.update(code=code, error=str(error)[:_MAX_LOGGED_ERROR_CHARS] or details)
            if isinstance(error, Forfeit | ChildError):
                logged.update(traceback=error.traceback, output=error.output)
            details = details[:_MAX_DETAILS_CHARS].encode("ascii", "backslashreplace").decode()
            forfeit = error.code if isinstance(error, Forfeit) else ""
            raise CallError(code, details, forfeit) from error
        finally:
            seconds = time.monotonic() - began
            logged["ms"] = round(seconds * 1000, 2)
            self.log.record(logged)
            if self.metrics:
                self.metrics.observe(method, logged["code"], seconds)

    async def ChooseMove(self, request: wire.ChooseMoveRequest, deadline: float) -> Message:
        seed = secrets.randbits(53) if request.random_seed else request.seed
        if request.full_time:
            deadline = math.inf
        move_request = self._move_request(request, seed)
        answer = await ask_player(self.pool, self.limits, move_request, deadline=deadline)

        response = wire.ChooseMoveResponse(info_json=answer.info)
        if answer.move is None:
            response.resigned = True
        else:
            response.move = answer.move
        if request.random_seed:
            response.seed = seed
        if request.full_time:  # without it, the same request always gets the same response
            response.seconds = answer.seconds
        return response

    async def EndGame(self, request: wire.EndGameRequest, deadline: float) -> Message:
        self.limits.player_spec(request.player)
        self.limits.position(request.position)
        return wire.EndGameResponse()

    async def ListPlayers(self, request: wire.ListPlayersRequest, deadline: float) -> Message:
        return self.limits.listing()

    async def Solve(self, request: wire.SolveRequest, deadline: float) -> Message:
        board, moves = self.limits.position(request.position)
        seconds = self.limits.seconds(request.limit, _SOLVE_SECONDS)
        job = Job("solve", seconds, (board, moves, not request.skip_moves), deadline)
        return wire.SolveResponse(**await self.pool.run(job))

    async def Analyse(self, request: wire.AnalyseRequest, deadline: float) -> Message:
        position = self.limits.position(request.position)
        seconds = self.limits.seconds(request.limit, _ANALYSE_SECONDS)
        fields = await self.pool.run(Job("analyse", seconds, position, deadline))
        if fields is None:
            raise GameOver
        return wire.AnalyseResponse(**fields)

    async def Describe(self, request: wire.DescribeRequest, deadline: float) -> Message:
        position = self.limits.position(request.position)
        job = Job("describe", _DESCRIBE_SECONDS, position, deadline)
        return wire.DescribeResponse(**await self.pool.run(job))

    def _move_request(self, request: wire.ChooseMoveRequest, seed: int) -> MoveRequest:
        player = self.limits.player_spec(request.player)
        board, moves = self.limits.position(request.position)
        limit = request.limit
        if not limit.HasField("clock"):
            seconds = self.limits.seconds(limit, _MOVE_SECONDS)
            return MoveRequest(player, board, moves, seed, seconds)
        time_left = self.limits.time_left(limit)
        share = limit.seconds if limit.HasField("seconds") else limit.clock / _MOVES_TO_GO
        return MoveRequest(player, board, moves, seed, time_left, share, limit.increment)
