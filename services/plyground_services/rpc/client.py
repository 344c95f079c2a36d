"""The remote player: asks a service for each move, and outlasts the loss of a replica."""

import json
import logging
import secrets
import time
from queue import SimpleQueue
from typing import Any

from grpc import RpcError, StatusCode

from plyground import (
    Choice,
    Forfeit,
    GameRecord,
    Limit,
    NoResult,
    PlygroundError,
    Side,
    Spec,
    SpecError,
    Turn,
    UnknownNameError,
)
from plyground.text import quoted
from plyground_api.v1 import plyground_pb2 as wire
from plyground_services.rpc.failover import Failover
from plyground_services.rpc.failures import FailedCall, cannot_connect, json_object
from plyground_services.rpc.replica import Replica, preferred

MAX_REPLICAS = 32
_CONNECT_SECONDS = 5.0
_END_GAME_SECONDS = 2.0
_LEARNING_SECONDS = 8.0
_HEALTH_SECONDS = 0.5
_POLL_SECONDS = 0.1
_LONGEST_MOVE_SECONDS = 3600.0
_LONGEST_OUTAGE_SECONDS = 60.0
_KNOWN_OUTAGE_SECONDS = 1.0  # a service that has just been given up is not waited for in full again

log = logging.getLogger("plyground")


class BadSettings(SpecError, NoResult):
    """Our own address, token or TLS files cannot be used. No contestant loses for that."""


class RemotePlayer:
    """A player on one or more replicas, which take turns by game. A failure never becomes a move.

    A failure that may pass is raised as the `Forfeit` called `disconnect`, and one that will not
    as a `PlygroundError`. Any other `Forfeit` is the player's own fault.
    """

    def __init__(self, player: str, address: str, grace: float, *, tls: bool | None = None) -> None:
        addresses = address.split(",")
        if len(addresses) > MAX_REPLICAS:
            raise SpecError(f"a player may have at most {MAX_REPLICAS} replicas")
        self.delay = 0.0
        """The seconds of its last move that went on fail-over, queueing and the round trip."""
        self._player = player
        self._address = address
        self._grace = grace
        self._is_down = False
        self._has_warned_of_info = False
        self._boards: list[str] = []
        """The boards that it is served for, if its server has said."""
        self._last_request: wire.ChooseMoveRequest | None = None
        """Of the game in progress."""
        self._replicas: list[Replica] = []
        """The first has the game in progress, or will have the next."""
        # Each of many clients may play only one game, so they must not all begin with the first.
        start = secrets.randbelow(len(addresses))
        try:
            for each in addresses[start:] + addresses[:start]:
                self._replicas.append(_replica(each, tls))
            self._referees = self._connect()
            if not self._referees:  # a referee leaves its loading out of a move's time
                self.wait_until_ready()
        except BaseException:
            self.close()
            raise

    def wait_until_ready(self) -> None:
        """Wait, for up to a minute, while any replica's health is NOT_SERVING."""
        deadline = time.monotonic() + _LONGEST_OUTAGE_SECONDS
        for replica in self._replicas:
            while replica.answers(_HEALTH_SECONDS) and replica.is_loading:
                if time.monotonic() > deadline:
                    return
                time.sleep(_POLL_SECONDS)

    def on_game_end(self, record: GameRecord, side: Side) -> None:
        """Tell the replica that had the game how it ended. Raise if its player fails at that."""
        if self._last_request and self._last_request.game_id != record.game_id:
            self._leave_game()
        # The names, the fault and the remarks are not the server's to know.
        ending = wire.EndGameRequest(
            player=self._player,
            position=wire.Position(board=record.board, moves=record.moves),
            game_id=record.game_id,
            side=side,
            winner=record.winner,
            reason=record.reason,
            forfeit=record.forfeit or "",
            opening_plies=record.opening_plies,
        )
        if failed := self._end_game(ending):
            failed.raise_if_player_failed()

    def close(self) -> None:
        """Leave any game in progress, and drop the connections."""
        try:
            self._leave_game()
        finally:
            for replica in self._replicas:
                replica.close()

    def __call__(self, turn: Turn) -> Choice:
        began = time.monotonic()
        self.delay = 0.0
        if self._last_request and self._last_request.game_id != turn.game_id:
            self._leave_game()
        request = self._request(turn)
        if turn.game_id:
            self._last_request = request
        else:
            self._take_next_replica()  # each such move stands alone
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
        except SpecError as refusal:
            if self._boards and Spec.name_of(turn.board_spec) not in self._boards:
                advice = (
                    f"to play one that it is served for, give --board {self._boards[0][:60]}; "
                    "or, for a plugin's game, start the server with --plugin FILE.py"
                )
                raise SpecError(f"{refusal}; {advice}") from None
            raise
        self._is_down = False
        self.delay = time.monotonic() - began - own_seconds
        return self._choice(response, request)

    def _leave_game(self) -> None:
        """Let the server free whatever it keeps for a game that has had no result."""
        if last := self._last_request:
            ending = wire.EndGameRequest(
                player=self._player,
                position=last.position,
                game_id=last.game_id,
                side=last.side,
                abandoned=True,
            )
            self._end_game(ending)

    def _end_game(self, ending: wire.EndGameRequest) -> FailedCall | None:
        """Return the call if it fails. The game is decided by now, so nothing is tried again."""
        replica = preferred(self._replicas)
        self._last_request = None
        self._take_next_replica()
        if self._is_down or not replica.hears_endings:
            return None
        try:
            replica.stub.EndGame(
                ending, timeout=_END_GAME_SECONDS, metadata=replica.headers_for(ending.game_id)
            )
        except RpcError as error:
            replica.hears_endings = error.code() is not StatusCode.UNIMPLEMENTED
            is_late = error.code() is StatusCode.DEADLINE_EXCEEDED
            if is_late and not (self._referees or ending.abandoned):
                # A bot that learns on its only thread must not begin its next move late.
                replica.answers(_LEARNING_SECONDS)
            return FailedCall(error, replica)
        return None

    def _take_next_replica(self) -> None:
        self._replicas.append(self._replicas.pop(0))

    def _request(self, turn: Turn) -> wire.ChooseMoveRequest:
        limit = turn.limit
        return wire.ChooseMoveRequest(
            player=self._player,
            position=wire.Position(board=turn.board_spec, moves=turn.history),
            limit=wire.Limit(
                seconds=limit.seconds,
                clock=limit.clock,
                increment=limit.increment,
                moves_to_go=limit.moves_to_go or 0,
            ),
            seed=turn.seed,
            legal_moves=turn.board.legal_moves(),
            side=turn.side,
            view_json=json.dumps(dict(turn.board.view())),
            full_time=self._referees,
            game_id=turn.game_id,
        )

    def _choice(self, response: wire.ChooseMoveResponse, request: wire.ChooseMoveRequest) -> Choice:
        if response.resigned:
            return Choice(None, self._info(response.info_json))
        if not response.HasField("move"):
            raise Forfeit("illegal_move", "answered with neither a move nor a resignation")
        if self._referees and response.move not in request.legal_moves:
            raise PlygroundError(
                f"{self._address} has other rules for {request.position.board}: it allowed "
                f"{response.move[:60]!r}, which is not legal here; use one version of the board"
            )
        return Choice(response.move, self._info(response.info_json))

    def _info(self, text: str) -> dict[str, object]:
        """A move does not depend on its info, so bad info is reported and the move stands."""
        info = json_object(text)
        if info is not None:
            return info
        problem = f"info_json is not a JSON object: {quoted(text)}"
        if not self._has_warned_of_info:
            self._has_warned_of_info = True
            log.warning("%s@%s: its %s", self._player, self._address, problem)
        return {"error": problem}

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
        failures: dict[Replica, str] = {}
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
            failures[replica] = failed.details
        raise cannot_connect(failures)

    def _require_served(self, listing: wire.ListPlayersResponse, replica: Replica) -> None:
        name = Spec.parse(self._player).name
        served = [player.name for player in listing.players]
        if served and name not in served:
            choices = ", ".join(served)[:500]
            raise UnknownNameError(
                f"{replica.address} serves no player '{name}'; choose from {choices}"
            )
        own = [board for each in listing.players if each.name == name for board in each.boards]
        self._boards = [board for board in listing.boards if board in own or not own]


def _seconds_allowed(limit: Limit) -> float:
    """Under a game clock, a move may take all the time that is left."""
    seconds = limit.seconds if limit.clock is None else limit.clock
    if seconds is None:
        return _LONGEST_MOVE_SECONDS
    return min(seconds, _LONGEST_MOVE_SECONDS)


def _replica(address: str, tls: bool | None) -> Replica:
    try:
        return Replica(address, tls=tls)
    except SpecError as error:
        raise BadSettings(str(error)) from None
