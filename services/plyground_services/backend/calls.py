"""What each call does."""

import math
import secrets
from dataclasses import dataclass

from google.protobuf.message import Message

from plyground_api.v1 import plyground_pb2 as wire
from plyground_services.backend.access_log import AccessLog
from plyground_services.backend.call import Call
from plyground_services.backend.limits import RequestLimits
from plyground_services.backend.metrics import Metrics
from plyground_services.backend.moves import ask_player
from plyground_services.backend.pool import Job, Pool
from plyground_services.backend.server_secrets import ServerSecrets
from plyground_services.backend.status import GameOver
from plyground_services.backend.worker import MoveRequest

# How long each call may think if its request does not say.
_MOVE_SECONDS = 10.0
_SOLVE_SECONDS = 10.0
_ANALYSE_SECONDS = 1.0
_DESCRIBE_SECONDS = 1.0
_MOVES_TO_GO = 20  # a game clock is shared among this many moves


@dataclass(frozen=True)
class Backend:
    """Answers calls, however they came. The methods that do so are named as in the protos."""

    limits: RequestLimits
    pool: Pool
    log: AccessLog
    metrics: Metrics | None
    secrets: ServerSecrets

    async def ChooseMove(self, request: wire.ChooseMoveRequest, call: Call) -> Message:
        seed = secrets.randbits(53) if request.random_seed else request.seed
        call.seed = seed
        deadline = math.inf if request.full_time else call.deadline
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

    async def EndGame(self, request: wire.EndGameRequest, call: Call) -> Message:
        self.limits.player_spec(request.player)
        self.limits.position(request.position)
        return wire.EndGameResponse()

    async def ListPlayers(self, request: wire.ListPlayersRequest, call: Call) -> Message:
        return self.limits.listing()

    async def Solve(self, request: wire.SolveRequest, call: Call) -> Message:
        board, moves = self.limits.position(request.position)
        seconds = self.limits.seconds(request.limit, _SOLVE_SECONDS)
        job = Job("solve", seconds, (board, moves, not request.skip_moves), call.deadline)
        return wire.SolveResponse(**await self.pool.run(job))

    async def Analyse(self, request: wire.AnalyseRequest, call: Call) -> Message:
        position = self.limits.position(request.position)
        seconds = self.limits.seconds(request.limit, _ANALYSE_SECONDS)
        fields = await self.pool.run(Job("analyse", seconds, position, call.deadline))
        if fields is None:
            raise GameOver
        return wire.AnalyseResponse(**fields)

    async def Describe(self, request: wire.DescribeRequest, call: Call) -> Message:
        position = self.limits.position(request.position)
        job = Job("describe", _DESCRIBE_SECONDS, position, call.deadline)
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
