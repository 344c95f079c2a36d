"""What a failed call means: the player's own loss, a failure that may pass, or one that will not.

gRPC gives one status to many causes, so some are told apart by the words of its details.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

from grpc import StatusCode

from plyground import Forfeit, ForfeitCode, PlygroundError, SpecError, Unavailable
from plyground_services.backend.call import REQUEST_ID_KEY
from plyground_services.backend.status import FORFEIT_KEY, INFO_KEY, UNAVAILABLE_KEY
from plyground_services.rpc.replica import Replica

_BAD_REQUEST = (StatusCode.INVALID_ARGUMENT, StatusCode.NOT_FOUND, StatusCode.FAILED_PRECONDITION)
# gRPC reports these as UNKNOWN or INTERNAL, like an exception in the server's handler.
_BROKEN_ON_THE_WAY = re.compile(r"stream removed|rst_stream|header with status: 5", re.IGNORECASE)
_TOO_LARGE = re.compile(r"larger than max|too large|exceeds", re.IGNORECASE)
_NOBODY_THERE = re.compile(r"refused|resolv|deadline|unreachable", re.IGNORECASE)
_HTTP_PORT_ADVICE = "if a server has that as its HTTP port, give the one that it is 'Serving on'"
_PLAIN_CAUSES = {
    "connection refused": "nothing listens there",
    "resolv": "its name was not found",
    "unreachable": "the network has no way there",
    "timed out|timeout": "connecting timed out",
    "socket closed|connection reset|broken pipe|end of tcp|stream removed|rst_stream|goaway"
    "|cancelling all calls": "the connection was lost",
    "ring hash|failed to connect": "no connection could be made",
}
"""What to say for the words in gRPC's own details."""
_CERTIFICATE_PROBLEMS = {
    "certificate has expired": "has expired; its owner must renew it",
    "certificate is not yet valid": "is not valid yet; check the clocks of both machines",
    "hostname verification": "is for another host; use a name that it was made for",
    "certificate_verify": "is not trusted; set PLYGROUND_TLS_CA to the certificate that signed it",
}


class FailedCall:
    """A call to a replica that ended with any status but OK."""

    def __init__(self, call: Any, replica: Replica) -> None:
        self.code: StatusCode = call.code()
        self._trailers = dict(call.trailing_metadata() or ())
        request_id = self._trailers.get(REQUEST_ID_KEY)
        self._id = f" (request {request_id[:128]})" if request_id else ""
        self.details = str(call.details() or self.code.name)[:500] + self._id
        self._replica = replica

    @property
    def is_busy(self) -> bool:
        """Whether the server had no room for it. A message that is too large has the same code."""
        return self.code is StatusCode.RESOURCE_EXHAUSTED and not _TOO_LARGE.search(self.details)

    @property
    def was_cut_off(self) -> bool:
        """Whether the server was not there, or went away."""
        if self.code in (StatusCode.UNKNOWN, StatusCode.INTERNAL):
            return bool(_BROKEN_ON_THE_WAY.search(self.details))
        return self.code in (StatusCode.UNAVAILABLE, StatusCode.CANCELLED)

    def raise_if_declared(self) -> None:
        """Raise the forfeit, or the `Unavailable`, that the server itself declared, if it did."""
        messages: dict[ForfeitCode, str] = {
            "crash": f"failed on its server, whose log has the cause{self._id}",
            "timeout": f"ran over its time on its server{self._id}",
            "illegal_move": self.details.removeprefix("the player "),
        }
        code: Any = self._trailers.get(FORFEIT_KEY)
        if code in messages:
            forfeit = Forfeit(code, messages[code])
            forfeit.info = json_object(self._trailers.get(INFO_KEY, "")) or {}
            raise forfeit
        if UNAVAILABLE_KEY in self._trailers:
            message = f"{self._replica.address} says: {self.details}"
            raise Unavailable(message, _seconds_in(self._trailers[UNAVAILABLE_KEY]))

    def raise_if_player_failed(self) -> None:
        """Raise a `Forfeit` if the player's own code failed, whether or not its server says so."""
        if FORFEIT_KEY in self._trailers:
            self.raise_if_declared()
        if self.code in (StatusCode.UNKNOWN, StatusCode.INTERNAL) and not self.was_cut_off:
            raise Forfeit("crash", f"failed at {self._replica.address}: {self.details}")

    def raise_if_denied(self) -> None:
        """Raise an error if we were not let in, by the server or by a proxy before it."""
        replica = self._replica
        if "header with status: 40" in self.details and self.code is not StatusCode.UNIMPLEMENTED:
            raise _blocked_by_proxy(replica, self.details)
        if self.code not in (StatusCode.UNAUTHENTICATED, StatusCode.PERMISSION_DENIED):
            return
        problem = "refused the token" if replica.metadata else "wants a token"
        advice = (
            f"put the line '{replica.address} TOKEN' in PLYGROUND_TOKEN, "
            "or in the file that PLYGROUND_TOKEN_FILE names"
        )
        if not (replica.metadata or replica.is_local):
            advice += " (a token with no address goes to loopback alone)"
        raise PlygroundError(f"{replica.address} {problem}{self._id}; {advice}")

    def permanent_error(self, request_bytes: int, *, referees: bool) -> Exception:
        """Return what to raise for a failure that asking again would not mend."""
        address, details = self._replica.address, self.details
        # Either message may have been too large. The details give the size of the one that was.
        was_too_large = self.code is StatusCode.RESOURCE_EXHAUSTED and str(request_bytes) in details
        if self.code in _BAD_REQUEST or was_too_large:
            return SpecError(f"{address} refused the request: {details}")
        if self.code is StatusCode.UNIMPLEMENTED:
            return PlygroundError(f"{address} is not a Plyground service; check the address")
        if referees:  # such a server would have said so, had the fault been the player's
            return PlygroundError(f"{address} could not answer: {details}")
        return Forfeit("crash", f"failed at {address} with {self.code.name}: {details}")


def json_object(text: str) -> dict[str, object] | None:
    """Return the object in a server's JSON, which may be empty; or None if it is anything else."""
    try:
        found = json.loads(text or "{}")
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def _seconds_in(text: str) -> float:
    """A bot need not say how long to wait, so any other text is 0."""
    try:
        seconds = float(text)
    except ValueError:
        return 0.0
    return seconds if seconds > 0 else 0.0


def unreachable(replica: Replica, details: str) -> Exception:
    """Return what to raise on giving a server up in a game. It is `disconnect` if it may pass."""
    details = _most_telling(replica, details)
    if error := _proxy_or_certificate_error(replica, details):
        return error
    return Forfeit(
        "disconnect", f"could not be reached at {replica.address} ({plain_cause(details)})"
    )


def plain_cause(details: str) -> str:
    """Return why a call was cut off, without gRPC's jargon. A server's own words are kept."""
    for signs, cause in _PLAIN_CAUSES.items():
        if re.search(signs, details, re.IGNORECASE):
            return cause
    return details


def cannot_connect(failures: Mapping[Replica, str]) -> PlygroundError:
    """Return the error for replicas that have never answered, given the details of each failure."""
    for replica, given in failures.items():
        details = _most_telling(replica, given)
        if error := _proxy_or_certificate_error(replica, details):
            return error
        if replica.tls and "handshake" in details.lower():
            return PlygroundError(
                f"the TLS handshake with {replica.address} failed; check that it serves TLS, and "
                "set PLYGROUND_TLS_CLIENT_CERT and PLYGROUND_TLS_CLIENT_KEY if it wants them"
            )
        if not _NOBODY_THERE.search(details):
            return PlygroundError(
                f"{replica.address} dropped the connection ({plain_cause(details)}); "
                f"{_HTTP_PORT_ADVICE}; if it wants TLS, write "
                f"NAME@grpcs://{replica.address}, with PLYGROUND_TLS_CA for an authority of your "
                "own, and PLYGROUND_TLS_CLIENT_CERT and _KEY if it checks clients"
            )
    command = f"plyground serve --port {replica.port}"
    if not replica.is_local:
        command += " --host 0.0.0.0 --tls-cert FILE --tls-key FILE --token-file FILE"
    addresses = " or ".join(sorted(each.address for each in failures))
    advice = f"start one there with: {command}"
    if any("deadline" in details.lower() for details in failures.values()):
        advice = f"{_HTTP_PORT_ADVICE}; or else {advice}"
    return PlygroundError(f"no service answers at {addresses}; {advice}")


def _most_telling(replica: Replica, details: str) -> str:
    """gRPC gives the failure of any one of a name's addresses, such as an unused IPv6 one."""
    if "Failed to connect to remote host" in details:
        for each in replica.failures_by_address():
            if not _NOBODY_THERE.search(each):
                return each
    return details


def _proxy_or_certificate_error(replica: Replica, details: str) -> PlygroundError | None:
    """These failures to connect last until somebody acts."""
    words = details.lower()
    if "proxy" in words or "header with status: 4" in words:
        return _blocked_by_proxy(replica, details)
    for sign, problem in _CERTIFICATE_PROBLEMS.items():
        if sign in words:
            return PlygroundError(f"the certificate of {replica.address} {problem}")
    return None


def _blocked_by_proxy(replica: Replica, details: str) -> PlygroundError:
    return PlygroundError(
        f"a proxy did not let the call through to {replica.address} ({details}); ask its owner, "
        f"or if grpc_proxy, https_proxy or http_proxy names it, add {replica.host} to no_proxy"
    )
