"""Asking for one move: from a replica, and from another if that one fails, is busy or is silent.

There are two kinds of server. One that *referees*, as Plyground's own does, times its player and
says when that player has lost. Any other is taken to be the player itself, and is timed from here.
"""

import logging
import math
import time
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any

from grpc import StatusCode

from plyground import Forfeit, Unavailable
from plyground_api.v1 import plyground_pb2 as wire
from plyground_services.backend.status import NO_RETRY_SECONDS
from plyground_services.rpc.failures import FailedCall, plain_cause, unreachable
from plyground_services.rpc.replica import Replica, preferred

# How long a move may wait for a server that is alive and busy.
_REFEREE_BUSY_SECONDS = 600.0
_PLAYER_BUSY_SECONDS = 30.0
_FIRST_QUEUE_SECONDS = 20.0  # what the first call's deadline allows for a referee's queue
_PROBE_SECONDS = 0.25  # between health checks while a call is open, and for each to be answered
_LAST_PROBE_SECONDS = 3.0  # for a silent server to answer one, before it is given up
_RETRY_SECONDS = 0.05
_SILENT = "it gives no answer, even to a health check"
_UNTOLD_SECONDS = 2.0  # an outage that is over sooner is not worth a line

log = logging.getLogger("plyground")


@dataclass
class _Attempt:
    """A call that has been sent."""

    replica: Replica
    began: float
    was_silent: bool = False
    """Whether its server has left a health check unanswered since."""
    was_loading: bool = False
    """Whether its server has said since that it is not ready."""


class Failover:
    """The calls for one move, which may take `seconds`. A server may be away for `max_outage`."""

    def __init__(
        self,
        replicas: list[Replica],
        request: wire.ChooseMoveRequest,
        seconds: float,
        max_outage: float,
    ) -> None:
        self._replicas = replicas
        """Shared between moves, in the order of preference. Whichever answers is put first."""
        self._request = request
        self._seconds = seconds
        self._max_outage = max_outage
        self._referees = request.full_time  # which only a referee is asked for
        self._probe_seconds = min(_PROBE_SECONDS, seconds / 8)
        self._began = time.monotonic()
        self._last_sign_of_life = self._began
        self._next_probe = self._began + self._probe_seconds
        self._first_cut_off = math.inf
        self._failures = 0
        self._excused: set[Replica] = set()
        """Those that have been late once, and were given another try."""
        self._open_calls: dict[Any, _Attempt] = {}
        self._ended_calls: SimpleQueue[tuple[Any, float]] = SimpleQueue()

    def ask(self) -> tuple[wire.ChooseMoveResponse, float]:
        """Return the first answer, and how many seconds were the player's own."""
        try:
            while True:
                self._send()
                call, ended = self._wait_for_a_call()
                attempt = self._open_calls.pop(call)
                if call.code() is StatusCode.OK:
                    self._prefer(attempt.replica)
                    for overtaken in self._open_calls.values():
                        if overtaken.was_silent:
                            self._tell_of_loss(overtaken.replica, _SILENT)
                    response = call.result()
                    return response, self._players_time(response, attempt, ended)
                self._raise_unless_worth_retrying(FailedCall(call, attempt.replica), attempt)
                attempt.replica.avoid()
                self._failures += 1
                if self._failures >= len(self._replicas):
                    time.sleep(_RETRY_SECONDS)
        finally:
            for call in self._open_calls:
                call.cancel()

    def _send(self) -> None:
        replica = self._next_replica()
        if self._referees:
            # The wait has an end, as behind one address a frozen server can hide among live ones.
            allowance = max(_FIRST_QUEUE_SECONDS, time.monotonic() - self._began)
        else:
            replica.measure_round_trip()
            allowance = replica.round_trip
        game_id = self._request.game_id
        if self._failures >= len(self._replicas):
            game_id = ""  # so that whatever stands behind the address may choose another server
        attempt = _Attempt(replica, time.monotonic())
        call = replica.stub.ChooseMove.future(
            self._request, timeout=self._seconds + allowance, metadata=replica.headers_for(game_id)
        )
        self._open_calls[call] = attempt
        call.add_done_callback(lambda ended: self._ended_calls.put((ended, time.monotonic())))

    def _next_replica(self) -> Replica:
        asked = [attempt.replica for attempt in self._open_calls.values()]
        return preferred([replica for replica in self._replicas if replica not in asked])

    def _prefer(self, replica: Replica) -> None:
        """Keep the game on this one, which may be keeping a player for it."""
        replica.avoid_until = 0.0
        replica.is_lost = False
        self._replicas.remove(replica)
        self._replicas.insert(0, replica)

    def _tell_of_loss(self, replica: Replica, details: str) -> None:
        """Say once in each outage that a server is being waited for, or has been given up."""
        if replica.is_lost:
            return
        replica.is_lost = True
        plan = f"trying for about {self._max_outage:.0f} s"
        if not all(each.is_lost for each in self._replicas):
            plan = "going on with another replica"
        log.warning("%s cannot be reached (%s); %s", replica.address, plain_cause(details), plan)

    def _wait_for_a_call(self) -> tuple[Any, float]:
        """Return the next call to end, and when it did. Meanwhile, check that servers are alive."""
        while True:
            wait = max(0.0, self._next_probe - time.monotonic())
            try:
                call, ended = self._ended_calls.get(timeout=wait)
            except Empty:
                self._probe()
                self._next_probe = time.monotonic() + self._probe_seconds
                continue
            if call in self._open_calls:  # or else its connection has been replaced
                return call, ended

    def _players_time(
        self, response: wire.ChooseMoveResponse, attempt: _Attempt, ended: float
    ) -> float:
        taken = ended - attempt.began
        if self._referees and response.HasField("seconds") and 0 <= response.seconds <= taken:
            return response.seconds
        return max(0.0, taken - attempt.replica.round_trip)

    def _raise_unless_worth_retrying(self, failed: FailedCall, attempt: _Attempt) -> None:
        try:
            failed.raise_if_declared()
        except Unavailable as error:
            has_others_to_ask = self._failures + 1 < len(self._replicas)
            if error.retry_after >= NO_RETRY_SECONDS and has_others_to_ask:
                return  # the player cannot start there, but may elsewhere
            raise
        now = time.monotonic()
        if failed.code is StatusCode.DEADLINE_EXCEEDED:
            # At a server that referees, this only means that the call was still in the queue.
            if not (self._referees or attempt.was_loading):
                self._raise_if_late(attempt)
        elif failed.was_cut_off:
            self._first_cut_off = min(self._first_cut_off, now)
            if now - self._first_cut_off > self._max_outage and not self._open_calls:
                raise unreachable(attempt.replica, failed.details)
            if len(self._replicas) > 1 or now - self._first_cut_off > _UNTOLD_SECONDS:
                self._tell_of_loss(attempt.replica, failed.details)
        elif not failed.is_busy:
            failed.raise_if_denied()
            raise failed.permanent_error(self._request.ByteSize(), referees=self._referees)

        waited = time.monotonic() - self._began
        allowance = _PLAYER_BUSY_SECONDS
        if self._referees or attempt.was_loading:
            allowance = _REFEREE_BUSY_SECONDS
        if waited > self._seconds + self._max_outage + allowance:
            raise unreachable(attempt.replica, f"it had no room for the call in {waited:.0f} s")

    def _raise_if_late(self, attempt: _Attempt) -> None:
        """Judge a player's own server that has missed its deadline.

        If it was alive all along, it is late. If it stays silent, it is unreachable. If it was
        silent and now answers, it was held up or it thinks on its only thread, so it is asked
        once more.
        """
        replica = attempt.replica
        late = Forfeit("timeout", f"gave no answer in {self._seconds:.3g} s")
        if not (attempt.was_silent or replica.is_silent(self._probe_seconds)):
            raise late
        if not replica.answers(_LAST_PROBE_SECONDS):
            if not self._open_calls or self._has_been_silent_too_long():
                raise unreachable(replica, _SILENT)
        elif replica in self._excused:
            raise late
        self._excused.add(replica)

    def _probe(self) -> None:
        """If every server that has the call is silent, send it somewhere else too.

        The calls stay open, since a server may be silent only because it is thinking.
        """
        for attempt in self._open_calls.values():
            if not attempt.replica.is_silent(self._probe_seconds):
                self._last_sign_of_life = time.monotonic()
                if attempt.replica.is_loading and not self._referees:
                    attempt.was_loading = True
                    attempt.began = time.monotonic()  # the wait so far was not the player's
                return
            attempt.was_silent = True
        if not self._ended_calls.empty():
            return
        silent = [attempt.replica for attempt in self._open_calls.values()]
        if self._referees and time.monotonic() - self._last_sign_of_life > _UNTOLD_SECONDS:
            self._tell_of_loss(silent[0], _SILENT)  # a referee answers even while its players think
        # A call to a referee has a distant deadline, which would not end the wait in time.
        if self._referees and self._has_been_silent_too_long():
            if not any(replica.answers(_LAST_PROBE_SECONDS) for replica in silent):
                raise unreachable(silent[0], _SILENT)
            self._last_sign_of_life = time.monotonic()
        if len(silent) < len(self._replicas):
            for replica in silent:
                replica.avoid()
            self._send()
        else:
            self._try_new_connections()

    def _try_new_connections(self) -> None:
        for call, attempt in self._open_calls.items():
            if attempt.replica.reconnect(self._probe_seconds):
                del self._open_calls[call]
                self._send()
                return

    def _has_been_silent_too_long(self) -> bool:
        return time.monotonic() - self._last_sign_of_life > self._max_outage
