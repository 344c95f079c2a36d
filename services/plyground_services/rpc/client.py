"""The remote player: asks a service for each move, and outlasts the loss of a replica."""

import json
import math
import time
from queue import SimpleQueue
from typing import Any

from grpc import StatusCode

from plyground import (
    Choice,
    Forfeit,
    NoResult,
    PlygroundError,
    Spec,
    SpecError,
    Turn,
    UnknownNameError,
)
from plyground_api.v1 import plyground_pb2 as wire
from plyground_services.rpc import failures
from plyground_services.rpc.question import Question
from plyground_services.rpc.replica import Replica

MAX_REPLICAS = 32
_CONNECT_SECONDS = 5.0
_UNLIMITED_SECONDS = 3600.0
_LONGEST_OUTAGE_SECONDS = 60.0
_STILL_DOWN_SECONDS = 1.0


class BadSettings(SpecError, NoResult):
    """Our own address, token or TLS files cannot be used. No contestant loses for that."""


class RemotePlayer:
    """A player on one or more replicas, which take turns. A failure never becomes a move.

    What may pass is raised as the `Forfeit` called `disconnect`, and what will not as a
    `PlygroundError`. Any other `Forfeit` is the player's own fault.
    """

    def __init__(self, player: str, address: str, grace: float, *, tls: bool = False) -> None:
        addresses = address.split(",")
        if len(addresses) > MAX_REPLICAS:
            raise SpecError(f"a player may have at most {MAX_REPLICAS} replicas")
        self.delay = 0.0
        """The seconds of its last move that went on fail-over, queueing and the round trip."""
        self._player = player
        self._address = address
        self._grace = grace
        self._down = False
        self._replicas: list[Replica] = []
        try:
            for each in addresses:
                self._replicas.append(_replica(each, tls))
            self._referees = self._greet()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Drop the connections."""
        for replica in self._replicas:
            replica.close()

    def __call__(self, turn: Turn) -> Choice:
        began, self.delay = time.monotonic(), 0.0
        request = self._request(turn)
        allowed = turn.limit.seconds if turn.limit.clock is None else turn.limit.clock
        seconds = self._grace + min(math.inf if allowed is None else allowed, _UNLIMITED_SECONDS)
        # A service that has just been given up is not waited for in full again.
        outage = _STILL_DOWN_SECONDS if self._down else min(seconds, _LONGEST_OUTAGE_SECONDS)
        question = Question(
            self._replicas, request, seconds=seconds, outage=outage, referees=self._referees
        )
        try:
            response, own_seconds = question.ask()
        except Forfeit as forfeit:
            self._down = forfeit.code == "disconnect"
            raise
        self._down = False
        self.delay = time.monotonic() - began - own_seconds
        return self._choice(response, request)

    def _request(self, turn: Turn) -> wire.ChooseMoveRequest:
        limit = turn.limit
        return wire.ChooseMoveRequest(
            player=self._player,
            position=wire.Position(board=turn.board_spec, moves=turn.history),
            limit=wire.Limit(seconds=limit.seconds, clock=limit.clock, increment=limit.increment),
            seed=turn.seed,
            legal_moves=turn.board.legal_moves(),
            side=turn.side,
            view_json=json.dumps(dict(turn.board.view())),
            full_time=self._referees,
        )

    def _choice(self, response: wire.ChooseMoveResponse, request: wire.ChooseMoveRequest) -> Choice:
        if response.resigned:
            return Choice(None, _info(response.info_json))
        if not response.HasField("move"):
            raise Forfeit("illegal_move", "answered with neither a move nor a resignation")
        if self._referees and response.move not in request.legal_moves:
            raise PlygroundError(
                f"{self._address} has other rules for {request.position.board}: it allowed "
                f"{response.move[:60]!r}, which is not legal here; use one version of the board"
            )
        return Choice(response.move, _info(response.info_json))

    def _greet(self) -> bool:
        """Find one replica that answers, before any game. Give whether it referees its players."""
        finished: SimpleQueue[Any] = SimpleQueue()
        calls: dict[Any, Replica] = {}
        for replica in self._replicas:
            call = replica.stub.ListPlayers.future(
                wire.ListPlayersRequest(), timeout=_CONNECT_SECONDS, metadata=replica.metadata
            )
            calls[call] = replica
            call.add_done_callback(finished.put)
        for _ in calls:
            call = finished.get()
            if failures.was_cut_off(call) or call.code() is StatusCode.DEADLINE_EXCEEDED:
                continue
            if error := failures.no_entry(call, calls[call]):
                raise error
            if call.code() is not StatusCode.OK:
                return False  # a bot need not implement ListPlayers
            listing: wire.ListPlayersResponse = call.result()
            self._require_served(listing, calls[call])
            return listing.referees
        raise failures.cannot_connect(failures.details_of(call), calls[call])

    def _require_served(self, listing: wire.ListPlayersResponse, replica: Replica) -> None:
        name, names = Spec.parse(self._player).name, [player.name for player in listing.players]
        if names and name not in names:
            raise UnknownNameError(
                f"{replica.address} serves no player '{name}'; choose from {', '.join(names)[:500]}"
            )


def _replica(address: str, tls: bool) -> Replica:
    try:
        return Replica(address, tls=tls)
    except SpecError as error:
        raise BadSettings(str(error)) from None


def _info(text: str) -> dict[str, object]:
    """Remarks are a courtesy, so bad ones are dropped and cost nothing."""
    try:
        info = json.loads(text or "{}")
    except (ValueError, RecursionError):
        return {}
    return info if isinstance(info, dict) else {}
