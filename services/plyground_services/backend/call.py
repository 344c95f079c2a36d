"""The methods of the protos, and what is known of one call of them."""

import os
import re
import time
from collections.abc import Mapping
from math import inf
from typing import Any, NamedTuple

from plyground_api.v1 import plyground_pb2 as wire

REQUEST_ID_KEY = "x-request-id"
"""The header that names a call, in its request and in its answer."""

_SANE_ID = re.compile(r"[\w.:/+=-]{1,128}", re.ASCII)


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


class Call:
    """One call, however it came. What is noted here reaches the log and the metrics."""

    def __init__(
        self, method: str, peer: str, headers: Mapping[str, str], timeout: float | None
    ) -> None:
        self.method = method
        self.peer = peer
        self.headers = headers
        self.id = request_id(headers)
        self.began = time.monotonic()
        self.deadline = inf if timeout is None else self.began + timeout
        """When the caller stops waiting, on `time.monotonic`."""
        self.seed: int | None = None
        """The seed that a player was given."""
        self.waited = 0.0
        """The seconds that it has waited for a worker, or for something to load."""
        self.thought = 0.0
        """The seconds that workers have spent on it."""


def request_id(headers: Mapping[str, str]) -> str:
    """Return the caller's own id if it is fit to be repeated, and else a new one."""
    given = headers.get(REQUEST_ID_KEY)
    if given and _SANE_ID.fullmatch(given):
        return given
    return os.urandom(8).hex()
