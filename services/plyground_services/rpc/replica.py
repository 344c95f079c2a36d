"""One server, as the client sees it: a channel that is kept, and whether to favour it."""

import json
import time
from typing import Any

import grpc

from plyground_api.v1.plyground_pb2_grpc import PlayerServiceStub
from plyground_services.backend import credentials
from plyground_services.backend.network import is_loopback, split_address

_REST_SECONDS = 5.0
_LONGEST_ROUND_TRIP = 0.5  # or a server could buy time to think by answering health checks slowly
_SILENT = grpc.StatusCode.DEADLINE_EXCEEDED, grpc.StatusCode.UNAVAILABLE
_OPTIONS = [
    # By default a channel that has seen an outage waits up to minutes before it looks again,
    # and a new channel inherits the wait.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
    ("grpc.use_local_subchannel_pool", 1),
    # A server may come back at another address, and by default a name is believed for 30 s.
    ("grpc.dns_min_time_between_resolutions_ms", 500),
    # A name with several addresses is a set of replicas too.
    ("grpc.service_config", json.dumps({"loadBalancingConfig": [{"round_robin": {}}]})),
]


class Replica:
    """The token and the TLS files come from `PLYGROUND_*` variables."""

    def __init__(self, address: str, *, tls: bool) -> None:
        self.address = address
        self.resting_until = 0.0
        self.round_trip: float | None = None
        """The seconds that a call spends on the way, once that has been measured."""
        self.is_local = is_loopback(split_address(address)[0])
        roots = credentials.authority(credentials.variable("TLS_CA"))
        files = map(credentials.variable, ("TLS_CLIENT_CERT", "TLS_CLIENT_KEY"))
        key, chain = credentials.identity(*files) or (None, None)
        self.tls = tls or bool(roots or key)
        self._secrets = grpc.ssl_channel_credentials(roots, key, chain) if self.tls else None
        token = credentials.bearer_for(address, tls=self.tls)
        self.metadata = (("authorization", token),) if token else ()
        self._channel = self._connect()
        self._spare: grpc.Channel | None = None
        self.stub = PlayerServiceStub(self._channel)

    def rest(self) -> None:
        """Leave it out of the rotation for a while, unless nothing else answers."""
        self.resting_until = time.monotonic() + _REST_SECONDS

    def is_frozen(self, patience: float) -> bool:
        """Whether it gives no answer at all, not even a refusal, to the cheapest of calls."""
        return _probe(self._channel, patience) is grpc.StatusCode.DEADLINE_EXCEEDED

    def is_awake(self, seconds: float) -> bool:
        """Whether the server itself answers that call, given so long."""
        return _probe(self._channel, seconds) not in _SILENT

    def measure_round_trip(self) -> None:
        """Connect and time that call, unless it has been done. So no move pays for connecting."""
        if self.round_trip is not None or not self.is_awake(_LONGEST_ROUND_TRIP):
            return
        began = time.monotonic()
        if self.is_awake(_LONGEST_ROUND_TRIP):
            self.round_trip = min(time.monotonic() - began, _LONGEST_ROUND_TRIP)

    def reconnect(self, patience: float) -> bool:
        """Change to a new connection if that answers, and the old one still does not.

        A router can forget a connection and tell neither end. A server that is merely busy is as
        silent on a new connection, and so is not asked twice.
        """
        self._spare = self._spare or self._connect()
        if _probe(self._spare, patience) in _SILENT:
            return False
        spare, self._spare = self._spare, None
        if not self.is_frozen(patience):
            spare.close()
            return False
        self._channel.close()
        self._channel, self.stub = spare, PlayerServiceStub(spare)
        return True

    def close(self) -> None:
        """Drop the connections."""
        for channel in filter(None, (self._channel, self._spare)):
            channel.close()

    def _connect(self) -> grpc.Channel:
        options = [*_OPTIONS, ("grpc.enable_http_proxy", int(not self.is_local))]
        target = f"dns:///{self.address}"  # so that a host called "unix" is still a host
        if self._secrets:
            return grpc.secure_channel(target, self._secrets, options)
        return grpc.insecure_channel(target, options)


def _probe(channel: grpc.Channel, seconds: float) -> grpc.StatusCode:
    check: Any = channel.unary_unary("/grpc.health.v1.Health/Check")
    try:
        check(b"", timeout=seconds)
    except grpc.RpcError as error:
        return error.code()
    return grpc.StatusCode.OK
