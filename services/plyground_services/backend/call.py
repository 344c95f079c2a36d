"""The methods of the protos, and what is known of one call of them."""

import itertools
import re
import secrets
import time
from collections.abc import Mapping
from math import inf
from typing import Any, NamedTuple

from plyground import Forfeit
from plyground.isolation import ChildError
from plyground_api.v1 import plyground_pb2 as wire

REQUEST_ID_KEY = "x-request-id"
"""The header that names a call, in its request and in its answer."""

_SANE_ID = re.compile(r"[\w.:/+=-]{1,128}", re.ASCII)
_ID_PREFIX = secrets.token_hex(5)  # so that no two replicas give the same id
_ID_NUMBERS = itertools.count(1)
_MAX_NOTED_CHARS = 200
_MAX_ERROR_CHARS = 4000
_SECRET_OPTION = re.compile(r"((?:key|token|secret|password) *=)[^,]*")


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

    code = "OK"
    seconds = 0.0
    """How long it took in all."""
    waited = 0.0
    """The seconds that it has waited for a worker, or for something to load."""
    thought = 0.0
    """The seconds that workers have spent on it."""
    board = ""
    plies = 0
    player = ""
    game_id = ""
    seed: int | None = None
    """The seed that a player was given."""
    failure: dict[str, str] | None = None
    """What the log says of a failure."""

    def __init__(
        self, method: str, peer: str, headers: Mapping[str, str], timeout: float | None
    ) -> None:
        self.method = method
        self.peer = peer
        self.authorization = headers.get("authorization", "")
        self.forwarded_for = headers.get("x-forwarded-for", "")[:_MAX_NOTED_CHARS]
        self.id = headers.get(REQUEST_ID_KEY, "")
        if not (self.id and _SANE_ID.fullmatch(self.id)):
            self.id = f"{_ID_PREFIX}-{next(_ID_NUMBERS)}"
        self.began = time.monotonic()
        self.deadline = inf if timeout is None else self.began + timeout
        """When the caller stops waiting, on `time.monotonic`."""

    def note_request(self, request: Any) -> None:
        """Note what was asked. The request is not kept, as the log may hold many calls."""
        if self.method == "ListPlayers":
            return
        position = request.position
        self.board = position.board[:_MAX_NOTED_CHARS]
        self.plies = len(position.moves)
        if self.method in ("ChooseMove", "EndGame"):
            self.player = request.player[:_MAX_NOTED_CHARS]
            self.game_id = request.game_id[:_MAX_NOTED_CHARS]

    def note_failure(self, error: Exception, fallback: str = "") -> None:
        """Note what went wrong. `fallback` is for an error that has no text."""
        self.failure = {"error": str(error)[:_MAX_ERROR_CHARS] or fallback}
        if isinstance(error, Forfeit | ChildError):
            self.failure.update(traceback=error.traceback, output=error.output)

    def to_json(self) -> dict[str, object]:
        """Return its line of the log."""
        line: dict[str, object] = {
            "method": self.method,
            "code": self.code,
            "request_id": self.id,
            "peer": self.peer,
        }
        if self.forwarded_for:
            line["forwarded_for"] = self.forwarded_for
        if self.player:
            line["player"] = _SECRET_OPTION.sub(r"\1...", self.player)
        if self.board:
            line["board"] = self.board
            line["plies"] = self.plies
        if self.game_id:
            line["game_id"] = self.game_id
        if self.seed is not None:
            line["seed"] = self.seed
        line["ms"] = round(self.seconds * 1000, 2)
        line["wait_ms"] = round(self.waited * 1000, 2)
        line["think_ms"] = round(self.thought * 1000, 2)
        if self.failure:
            line.update(self.failure)
        return line
