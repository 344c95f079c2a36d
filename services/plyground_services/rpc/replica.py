"""One server, as the client sees it: a channel that is kept open, and probes of its health."""

import json
import socket
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import grpc
from grpc import StatusCode
from grpc_health.v1.health_pb2 import HealthCheckResponse

from plyground_api.v1.plyground_pb2_grpc import PlayerServiceStub
from plyground_services.backend import credentials
from plyground_services.backend.credentials import file_named_by
from plyground_services.backend.network import is_loopback, join_address, split_address

GAME_KEY = "plyground-game"
"""The header that holds the game's id, by which a proxy can keep a game on one server."""

_HEALTH_CHECK = "/grpc.health.v1.Health/Check"
_AVOID_SECONDS = 5.0
_DIAGNOSIS_SECONDS = 2.0
_LONGEST_ROUND_TRIP = 0.5  # or a server could buy time to think by answering health checks slowly
# A name with several addresses is a set of replicas too, and the header keeps a game on one.
# gRPC takes the first of these policies that it knows.
_BALANCING = [{"ring_hash_experimental": {"requestHashHeader": GAME_KEY}}, {"round_robin": {}}]
_OPTIONS = [
    # By default a channel that has seen an outage waits up to minutes before it looks again,
    # and a new channel inherits the wait.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
    ("grpc.use_local_subchannel_pool", 1),
    # A server may come back at another address, and by default a name is believed for 30 s.
    ("grpc.dns_min_time_between_resolutions_ms", 500),
    ("grpc.service_config", json.dumps({"loadBalancingConfig": _BALANCING})),
]


class Replica:
    """A connection to one server. Its token and TLS files come from `PLYGROUND_*` variables.

    If `tls` is None, TLS is used if one of those names a file for it.
    """

    def __init__(self, address: str, *, tls: bool | None) -> None:
        self.address = address
        self.host, self.port = split_address(address)
        self.is_local = is_loopback(self.host)
        self.avoid_until = 0.0
        """Until this time on `time.monotonic`, other replicas are preferred."""
        self.round_trip = 0.0
        """The seconds that a call spends on the way, or 0 until that has been measured."""
        self.is_loading = False
        """Whether its last answer to a health check was NOT_SERVING."""
        self.is_lost = False
        """Whether the user has been told of its present outage."""
        self.hears_endings = True
        """False once it has said that it does not implement EndGame."""
        self.tls = None if tls is False else _tls_credentials(required=bool(tls))
        token = credentials.client_token(address, tls=self.tls is not None)
        self.metadata = (("authorization", f"Bearer {token}"),) if token else ()
        self._channel = self._connect()
        self._spare_channel: grpc.Channel | None = None
        self.stub = PlayerServiceStub(self._channel)

    def headers_for(self, game_id: str) -> tuple[tuple[str, str], ...]:
        """Return the metadata of a call in that game."""
        if not game_id:
            return self.metadata
        return (*self.metadata, (GAME_KEY, quote(game_id)))

    def avoid(self) -> None:
        """Leave it out of the rotation for a while, unless nothing else answers."""
        self.avoid_until = time.monotonic() + _AVOID_SECONDS

    def is_silent(self, seconds: float) -> bool:
        """Say whether a health check gets nothing back in that time, not even a refusal."""
        return self._check_health(self._channel, seconds) is StatusCode.DEADLINE_EXCEEDED

    def answers(self, seconds: float) -> bool:
        """Say whether the server itself answers a health check in that time."""
        return self._answers(self._channel, seconds)

    def measure_round_trip(self) -> None:
        """Connect, and then time a health check, once. So no move pays for connecting."""
        if self.round_trip or not self.answers(_LONGEST_ROUND_TRIP):
            return
        began = time.monotonic()
        if self.answers(_LONGEST_ROUND_TRIP):
            self.round_trip = min(time.monotonic() - began, _LONGEST_ROUND_TRIP)

    def reconnect(self, seconds: float) -> bool:
        """Change to a new connection if that answers and the old one does not; say if it did.

        A router can forget a connection and tell neither end. A server that is merely busy is as
        silent on a new connection, and so is not asked twice.
        """
        spare = self._spare_channel or self._connect()
        if not self._answers(spare, seconds):
            self._spare_channel = spare  # it may still be connecting, so keep it for next time
            return False
        self._spare_channel = None
        if not self.is_silent(seconds):
            spare.close()
            return False
        self._channel.close()
        self._channel = spare
        self.stub = PlayerServiceStub(spare)
        return True

    def failures_by_address(self) -> Iterator[str]:
        """Try each of the host's addresses alone, and give the details of those that fail."""
        try:
            found = socket.getaddrinfo(self.host, self.port, type=socket.SOCK_STREAM)
        except OSError:
            return
        for *_, address in found:
            with self._connect(join_address(str(address[0]), self.port)) as channel:
                check: Any = channel.unary_unary(_HEALTH_CHECK)
                try:
                    check(b"", timeout=_DIAGNOSIS_SECONDS)
                except grpc.RpcError as error:
                    if error.code() is StatusCode.UNAVAILABLE:
                        yield str(error.details())

    def close(self) -> None:
        """Drop the connections."""
        self._channel.close()
        if self._spare_channel:
            self._spare_channel.close()

    def _answers(self, channel: grpc.Channel, seconds: float) -> bool:
        code = self._check_health(channel, seconds)
        return code not in (StatusCode.DEADLINE_EXCEEDED, StatusCode.UNAVAILABLE)

    def _check_health(self, channel: grpc.Channel, seconds: float) -> StatusCode:
        check: Any = channel.unary_unary(
            _HEALTH_CHECK, response_deserializer=HealthCheckResponse.FromString
        )
        self.is_loading = False
        try:
            response = check(b"", timeout=seconds)
        except grpc.RpcError as error:
            return error.code()
        self.is_loading = response.status == HealthCheckResponse.NOT_SERVING
        return StatusCode.OK

    def _connect(self, address: str = "") -> grpc.Channel:
        """Connect to all of the host's addresses, or to the one that is given."""
        options = [*_OPTIONS, ("grpc.enable_http_proxy", 0 if self.is_local else 1)]
        if address:
            options.append(("grpc.ssl_target_name_override", self.host))
        target = f"dns:///{address or self.address}"  # so that a host called "unix" is still a host
        if self.tls:
            return grpc.secure_channel(target, self.tls, options)
        return grpc.insecure_channel(target, options)


def preferred(replicas: list[Replica]) -> Replica:
    """Return the first that is not being avoided, or else the one that soonest will not be."""
    now = time.monotonic()
    return min(replicas, key=lambda replica: max(replica.avoid_until, now))


def _tls_credentials(*, required: bool) -> grpc.ChannelCredentials | None:
    trusted = credentials.trusted_certificates(file_named_by("PLYGROUND_TLS_CA"))
    identity = credentials.key_and_chain(
        file_named_by("PLYGROUND_TLS_CLIENT_CERT"), file_named_by("PLYGROUND_TLS_CLIENT_KEY")
    )
    if not (required or trusted or identity):
        return None
    key, chain = identity or (None, None)
    return grpc.ssl_channel_credentials(trusted, key, chain)
