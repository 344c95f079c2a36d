"""One move's calls: to a replica, and to another if that one fails, is busy or falls silent."""

import math
import time
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any

from grpc import StatusCode

from plyground import Forfeit
from plyground_api.v1 import plyground_pb2 as wire
from plyground_services.rpc import failures
from plyground_services.rpc.replica import Replica

# How long a move may wait for a server that is alive and busy: one that referees, and any other.
_QUEUE_SECONDS, _BUSY_SECONDS = 600.0, 30.0
_WAKE_SECONDS = 3.0  # for a silent server to answer a health check, before it counts as frozen
_FIRST_QUEUE_SECONDS = 20.0
_PAUSE_SECONDS = 0.05
_PATIENCE_SECONDS = 0.25


@dataclass
class _Sent:
    """A call in flight."""

    replica: Replica
    began: float
    was_silent: bool = False
    """Whether its server has left a health check unanswered meanwhile."""


class Question:
    """`seconds` is the most that the move may take, and `outage` how long a server may be away.

    A server that `referees` says how long its player took, and when it has lost. Any other is
    timed from here, and is taken to be the player.
    """

    def __init__(
        self,
        replicas: list[Replica],
        request: wire.ChooseMoveRequest,
        *,
        seconds: float,
        outage: float,
        referees: bool,
    ) -> None:
        self._replicas, self._request = replicas, request
        self._seconds, self._outage, self._referees = seconds, outage, referees
        self._patience = min(_PATIENCE_SECONDS, seconds / 8)
        self._began = self._last_sign_of_life = time.monotonic()
        self._calls: dict[Any, _Sent] = {}
        self._finished: SimpleQueue[tuple[Any, float]] = SimpleQueue()
        self._next_look = self._began + self._patience
        self._first_cut_off = math.inf
        self._failures = 0
        self._overslept: set[Replica] = set()

    def ask(self) -> tuple[wire.ChooseMoveResponse, float]:
        """The first answer, and the seconds that were the player's own."""
        try:
            self._send()
            while True:
                try:
                    wait = max(0.0, self._next_look - time.monotonic())
                    call, ended = self._finished.get(timeout=wait)
                except Empty:
                    self._look_into_silence()
                    self._next_look = time.monotonic() + self._patience
                    continue
                sent = self._calls.pop(call, None)
                if sent is None:  # it was on a connection that has been given up
                    continue
                if call.code() is StatusCode.OK:
                    return self._timed(call.result(), sent, ended)
                self._outlast(call, sent)
                self._send()
        finally:
            for call in self._calls:
                call.cancel()

    def _send(self) -> None:
        replica = self._next_replica()
        if self._referees:
            # Not for ever: behind one address, a frozen server can hide among live ones.
            spare = max(_FIRST_QUEUE_SECONDS, time.monotonic() - self._began)
        else:
            replica.measure_round_trip()
            spare = replica.round_trip or 0.0
        sent = _Sent(replica, time.monotonic())
        call = replica.stub.ChooseMove.future(
            self._request, timeout=self._seconds + spare, metadata=replica.metadata
        )
        self._calls[call] = sent
        call.add_done_callback(lambda done: self._finished.put((done, time.monotonic())))

    def _next_replica(self) -> Replica:
        """The one that has waited longest, resting ones last."""
        now = time.monotonic()
        asked = [sent.replica for sent in self._calls.values()]
        idle = [replica for replica in self._replicas if replica not in asked]
        chosen = min(idle, key=lambda replica: max(replica.resting_until, now))
        self._replicas.remove(chosen)
        self._replicas.append(chosen)
        return chosen

    def _timed(
        self, response: wire.ChooseMoveResponse, sent: _Sent, ended: float
    ) -> tuple[wire.ChooseMoveResponse, float]:
        taken = ended - sent.began
        if self._referees and 0 <= response.seconds <= taken and response.HasField("seconds"):
            return response, response.seconds
        return response, max(0.0, taken - (sent.replica.round_trip or 0.0))

    def _outlast(self, call: Any, sent: _Sent) -> None:
        """Return if the move is worth asking for again, and otherwise raise what the call means."""
        if forfeit := failures.own_fault(call):
            raise forfeit
        now = time.monotonic()
        if call.code() is StatusCode.DEADLINE_EXCEEDED:
            if not self._referees:  # whose deadline passes only in its queue
                self._judge_lateness(sent)
        elif failures.was_cut_off(call):
            self._first_cut_off = min(self._first_cut_off, now)
            if now - self._first_cut_off > self._outage and not self._calls:
                raise failures.unreachable(failures.details_of(call), sent.replica)
        elif not failures.is_busy(call):
            size = self._request.ByteSize()
            raise failures.lasting(call, sent.replica, size, referees=self._referees)
        self._give_up_in_the_end(sent.replica)
        sent.replica.rest()
        self._failures += 1
        if self._failures >= len(self._replicas):
            time.sleep(_PAUSE_SECONDS)

    def _judge_lateness(self, sent: _Sent) -> None:
        """A server that was alive all along is late. One that does not come round is frozen.

        One that fell silent and came round was either held up, or thinks on its only thread. It
        is asked again, and is late if the same move silences it twice.
        """
        replica = sent.replica
        late = Forfeit("timeout", f"gave no answer in {self._seconds:.3g} s")
        if not (sent.was_silent or replica.is_frozen(self._patience)):
            raise late
        if not replica.is_awake(_WAKE_SECONDS):
            if not self._calls or self._has_been_silent_too_long():
                raise _frozen(replica)
        elif replica in self._overslept:
            raise late
        self._overslept.add(replica)

    def _give_up_in_the_end(self, replica: Replica) -> None:
        waited = time.monotonic() - self._began
        spare = _QUEUE_SECONDS if self._referees else _BUSY_SECONDS
        if waited > self._seconds + self._outage + spare:
            raise failures.unreachable(f"it had no room for the call in {waited:.0f} s", replica)

    def _look_into_silence(self) -> None:
        """Silence may be thought, so the calls stay open. If all look frozen, another is added."""
        for sent in self._calls.values():
            if not sent.replica.is_frozen(self._patience):
                self._last_sign_of_life = time.monotonic()
                return
            sent.was_silent = True
        if not self._finished.empty():
            return
        if self._referees and self._has_been_silent_too_long():  # as its deadline is far off
            self._give_up_unless_awake()
        if len(self._calls) < len(self._replicas):
            for sent in self._calls.values():
                sent.replica.rest()
            self._send()
        elif self._reconnect():
            self._send()

    def _give_up_unless_awake(self) -> None:
        replicas = [sent.replica for sent in self._calls.values()]
        if not any(replica.is_awake(_WAKE_SECONDS) for replica in replicas):
            raise _frozen(replicas[0])
        self._last_sign_of_life = time.monotonic()

    def _reconnect(self) -> bool:
        """Whether a silent replica answers on a new connection. Its old call is then dropped."""
        for call, sent in list(self._calls.items()):
            if sent.replica.reconnect(self._patience):
                del self._calls[call]
                return True
        return False

    def _has_been_silent_too_long(self) -> bool:
        return time.monotonic() - self._last_sign_of_life > self._outage


def _frozen(replica: Replica) -> Exception:
    return failures.unreachable("it gives no answer, even to a health check", replica)
