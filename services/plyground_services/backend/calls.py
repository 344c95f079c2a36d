"""What each call does."""

import asyncio
import math
import secrets
from dataclasses import dataclass
from typing import cast

from google.protobuf.message import Message

from plyground import Limit, Side, Spec, SpecError
from plyground_api.v1 import plyground_pb2 as wire
from plyground_services.backend.access_log import AccessLog
from plyground_services.backend.call import Call
from plyground_services.backend.games import Games
from plyground_services.backend.limits import RequestLimits
from plyground_services.backend.messages import Ending, GameKey, MoveRequest
from plyground_services.backend.metrics import Metrics
from plyground_services.backend.pool import Job, Pool
from plyground_services.backend.server_secrets import ServerSecrets
from plyground_services.backend.status import GameOver

# How long each call may think if its request does not say.
_MOVE_SECONDS = 10.0
_SOLVE_SECONDS = 10.0
_ANALYSE_SECONDS = 1.0
_DESCRIBE_SECONDS = 1.0
_MAX_GAME_ID_CHARS = 200


@dataclass(frozen=True)
class Backend:
    """Answers calls, however they came. The methods that do so are named as in the protos."""

    limits: RequestLimits
    pool: Pool
    rules_pool: Pool
    """It runs only the boards' own code, so its calls never wait behind a search."""
    games: Games
    log: AccessLog
    metrics: Metrics | None
    secrets: ServerSecrets

    async def ChooseMove(self, request: wire.ChooseMoveRequest, call: Call) -> Message:
        seed = secrets.randbits(53) if request.random_seed else request.seed
        call.seed = seed
        deadline = math.inf if request.full_time else call.deadline
        move_request = self._move_request(request, seed)
        answer = await self.games.ask(move_request, deadline, call)

        response = wire.ChooseMoveResponse(info_json=answer.info)
        if answer.after:
            response.after.CopyFrom(wire.DescribeResponse(**answer.after))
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
        ending = self._ending(request)
        if self.limits.is_bundled(ending.player):  # it keeps nothing, so the ending is only checked
            await self.rules_pool.run(Job("end", _DESCRIBE_SECONDS, (ending,), call=call))
        else:
            await asyncio.shield(self.games.end(ending, call))
        return wire.EndGameResponse()

    async def ListPlayers(self, request: wire.ListPlayersRequest, call: Call) -> Message:
        return self.limits.listing()

    async def Solve(self, request: wire.SolveRequest, call: Call) -> Message:
        board, moves = self.limits.position(request.position)
        seconds = self.limits.seconds(request.limit, _SOLVE_SECONDS)
        job = Job("solve", seconds, (board, moves, not request.skip_moves), call.deadline, call)
        return wire.SolveResponse(**await self.pool.run(job))

    async def Analyse(self, request: wire.AnalyseRequest, call: Call) -> Message:
        position = self.limits.position(request.position)
        seconds = self.limits.seconds(request.limit, _ANALYSE_SECONDS)
        fields = await self.pool.run(Job("analyse", seconds, position, call.deadline, call))
        if fields is None:
            raise GameOver
        return wire.AnalyseResponse(**fields)

    async def Describe(self, request: wire.DescribeRequest, call: Call) -> Message:
        position = self.limits.position(request.position)
        job = Job("describe", _DESCRIBE_SECONDS, position, call.deadline, call)
        return wire.DescribeResponse(**await self.rules_pool.run(job))

    async def drain(self, seconds: float) -> None:
        """Refuse new calls, and wait up to that long for those in hand."""
        await asyncio.gather(self.pool.drain(seconds), self.rules_pool.drain(seconds))

    def _move_request(self, request: wire.ChooseMoveRequest, seed: int) -> MoveRequest:
        game, moves = self._game_and_moves(request)
        limit = request.limit
        share = None
        if limit.HasField("clock"):
            seconds = self.limits.time_left(limit)
            if limit.HasField("seconds"):
                share = limit.seconds
            else:
                share = Limit.on_the_clock(
                    limit.clock, limit.increment, moves_to_go=limit.moves_to_go
                ).seconds
        else:
            seconds = self.limits.seconds(limit, _MOVE_SECONDS)
        return MoveRequest(
            *game,
            moves=moves,
            seed=seed,
            seconds=seconds,
            share=share,
            increment=limit.increment,
            moves_to_go=limit.moves_to_go or None,
            options=dict(self.limits.bot_options(request.player)),
            describe=request.describe,
        )

    def _ending(self, request: wire.EndGameRequest) -> Ending:
        game, moves = self._game_and_moves(request)
        if not request.game_id:
            raise SpecError("EndGame needs the game_id that the game's moves had")
        if not request.HasField("side"):
            raise SpecError("EndGame needs the side that the player had: 0 if it moves first, or 1")
        if request.side > 1 or request.winner > 1:
            raise SpecError("side and winner are each 0 or 1")
        names = ["opponent", "opponent"]
        names[request.side] = request.player
        return Ending(
            *game,
            moves=moves,
            side=cast(Side, request.side),
            names=names,
            winner=cast(Side, request.winner) if request.HasField("winner") else None,
            reason=request.reason,
            forfeit=request.forfeit,
            opening_plies=request.opening_plies,
            is_abandoned=request.abandoned,
        )

    def _game_and_moves(
        self, request: wire.ChooseMoveRequest | wire.EndGameRequest
    ) -> tuple[GameKey, list[str]]:
        player = self.limits.player_spec(request.player)
        board, moves = self.limits.position(request.position)
        if len(request.game_id) > _MAX_GAME_ID_CHARS:
            raise SpecError(f"a game_id has at most {_MAX_GAME_ID_CHARS} characters")
        if request.game_id:  # a board is the same however its options are written
            spec = Spec.parse(board)
            entry = self.limits.boards[spec.name]
            board = entry.canonical(entry.listed_values(spec.options))
        return GameKey(request.game_id, player, board), moves
