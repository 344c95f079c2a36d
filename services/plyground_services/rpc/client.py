"""The remote player: asks a service for each move, and outlasts the loss of a replica."""

import json
import time
from queue import SimpleQueue
from typing import Any

from grpc import StatusCode

from plyground import (
    Choice,
    Forfeit,
    Limit,
    NoResult,
    PlygroundError,
    Spec,
    SpecError,
    Turn,
    UnknownNameError,
)
from plyground_api.v1 import plyground_pb2 as wire
from plyground_services.rpc.failover import Failover
from plyground_services.rpc.failures import FailedCall, cannot_connect
from plyground_services.rpc.replica import Replica

MAX_REPLICAS = 32
_CONNECT_SECONDS = 5.0
_LONGEST_MOVE_SECONDS = 3600.0
_LONGEST_OUTAGE_SECONDS = 60.0
_KNOWN_OUTAGE_SECONDS = 1.0  # a service that has just been given up is not waited for in full again


class BadSettings(SpecError, NoResult):
    """Our own address, token or TLS files cannot be used. No contestant loses for that."""


class RemotePlayer:
    """A player on one or more replicas, which take turns. A failure never becomes a move.

    A failure that may pass is raised as the `Forfeit` called `disconnect`, and one that will not
    as a `PlygroundError`. Any other `Forfeit` is the player's own fault.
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
        self._is_down = False
        self._replicas: list[Replica] = []
        try:
            for each in addresses:
                self._replicas.append(_replica(each, tls))
            self._referees = self._connect()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Drop the connections."""
        for replica in self._replicas:
            replica.close()

    def __call__(self, turn: Turn) -> Choice:
        began = time.monotonic()
        self.delay = 0.0
        request = self._request(turn)
        seconds = _seconds_allowed(turn.limit) + self._grace
        max_outage = min(seconds, _LONGEST_OUTAGE_SECONDS)
        if self._is_down:
            max_outage = _KNOWN_OUTAGE_SECONDS
        failover = Failover(self._replicas, request, seconds, max_outage)
        try:
            response, own_seconds = failover.ask()
        except Forfeit as forfeit:
            self._is_down = forfeit.code == "disconnect"
            raise
        self._is_down = False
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

    def _connect(self) -> bool:
        """Find one replica that answers, and return whether it referees its players."""
        ended: SimpleQueue[Any] = SimpleQueue()
        calls: dict[Any, Replica] = {}
        for replica in self._replicas:
            call = replica.stub.ListPlayers.future(
                wire.ListPlayersRequest(), timeout=_CONNECT_SECONDS, metadata=replica.metadata
            )
            calls[call] = replica
            call.add_done_callback(ended.put)
        for _ in calls:
            call = ended.get()
            replica = calls[call]
            if call.code() is StatusCode.OK:
                listing: wire.ListPlayersResponse = call.result()
                self._require_served(listing, replica)
                return listing.referees
            failed = FailedCall(call, replica)
            if not (failed.was_cut_off or failed.code is StatusCode.DEADLINE_EXCEEDED):
                failed.raise_if_denied()
                return False  # a bot need not implement ListPlayers
        raise cannot_connect(replica, failed.details)

    def _require_served(self, listing: wire.ListPlayersResponse, replica: Replica) -> None:
        name = Spec.parse(self._player).name
        served = [player.name for player in listing.players]
        if served and name not in served:
            choices = ", ".join(served)[:500]
            raise UnknownNameError(
                f"{replica.address} serves no player '{name}'; choose from {choices}"
            )


def _seconds_allowed(limit: Limit) -> float:
    """Under a game clock, a move may take all the time that is left."""
    seconds = limit.seconds if limit.clock is None else limit.clock
    if seconds is None:
        return _LONGEST_MOVE_SECONDS
    return min(seconds, _LONGEST_MOVE_SECONDS)


def _replica(address: str, tls: bool) -> Replica:
    try:
        return Replica(address, tls=tls)
    except SpecError as error:
        raise BadSettings(str(error)) from None


def _info(text: str) -> dict[str, object]:
    """A move does not depend on its info, so info that is no JSON object is dropped."""
    try:
        info = json.loads(text or "{}")
    except (ValueError, RecursionError):
        return {}
    return info if isinstance(info, dict) else {}
