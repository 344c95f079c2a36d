"""What a failed call means: the player's own loss, something that may pass, or what will not."""

import re
from typing import Any

from grpc import StatusCode

from plyground import Forfeit, PlygroundError, SpecError
from plyground_services.backend.network import FORFEIT_KEY, split_address
from plyground_services.rpc.replica import Replica

_NO_ENTRY = (StatusCode.UNAUTHENTICATED, StatusCode.PERMISSION_DENIED)
_BAD_REQUEST = (StatusCode.INVALID_ARGUMENT, StatusCode.NOT_FOUND, StatusCode.FAILED_PRECONDITION)
# gRPC reports these as UNKNOWN or INTERNAL, like an exception in the server's handler.
_BROKEN_ON_THE_WAY = re.compile(r"stream removed|rst_stream|header with status: 5", re.IGNORECASE)
_TOO_LARGE = re.compile(r"larger than max|too large|exceeds", re.IGNORECASE)


def details_of(call: Any) -> str:
    """What the server, or gRPC itself, said."""
    return str(call.details() or call.code().name)[:500]


def own_fault(call: Any) -> Forfeit | None:
    """The forfeit that the server itself declared, if it did."""
    trailers = dict(map(tuple, call.trailing_metadata() or ()))
    match trailers.get(FORFEIT_KEY):
        case "crash":
            return Forfeit("crash", "failed on its server, whose log has the cause")
        case "timeout":
            return Forfeit("timeout", "ran over its time on its server")
        case "illegal_move":
            return Forfeit("illegal_move", details_of(call).removeprefix("the player "))
    return None


def is_busy(call: Any) -> bool:
    """Whether the server had no room for the call. The same status is given for a large message."""
    return call.code() is StatusCode.RESOURCE_EXHAUSTED and not _TOO_LARGE.search(details_of(call))


def was_cut_off(call: Any) -> bool:
    """Whether the server was not there, or went away."""
    if call.code() in (StatusCode.UNAVAILABLE, StatusCode.CANCELLED):
        return True
    is_vague = call.code() in (StatusCode.UNKNOWN, StatusCode.INTERNAL)
    return is_vague and bool(_BROKEN_ON_THE_WAY.search(details_of(call)))


def no_entry(call: Any, replica: Replica) -> PlygroundError | None:
    """The error for a caller who was not let in, by the server or by a proxy before it."""
    details = details_of(call)
    if "header with status: 40" in details and call.code() is not StatusCode.UNIMPLEMENTED:
        return PlygroundError(_through_a_proxy(replica, details))
    if call.code() not in _NO_ENTRY:
        return None
    problem = "refused the token" if replica.metadata else "wants a token"
    advice = (
        f"put the line '{replica.address} TOKEN' in PLYGROUND_TOKEN, "
        "or in the file that PLYGROUND_TOKEN_FILE names"
    )
    if not (replica.metadata or replica.is_local):
        advice += " (a token with no address goes to loopback alone)"
    return PlygroundError(f"{replica.address} {problem}; {advice}")


def lasting(call: Any, replica: Replica, request_bytes: int, *, referees: bool) -> Exception:
    """What to raise for a failure that asking again would not mend."""
    code, details = call.code(), details_of(call)
    if error := no_entry(call, replica):
        return error
    # A message that is too large is named by its size, and may instead be the answer.
    was_too_large = code is StatusCode.RESOURCE_EXHAUSTED and str(request_bytes) in details
    if code in _BAD_REQUEST or was_too_large:
        return SpecError(f"{replica.address} refused the request: {details}")
    if code is StatusCode.UNIMPLEMENTED:
        return PlygroundError(f"{replica.address} is not a Plyground service; check the address")
    if referees:  # it would have said so, had the fault been the player's
        return PlygroundError(f"{replica.address} could not answer: {details}")
    return Forfeit("crash", f"failed at {replica.address} with {code.name}: {details}")


def unreachable(details: str, replica: Replica) -> Exception:
    """What to raise on giving a server up in a game: `disconnect`, unless the cause will last."""
    if cause := _barrier(details, replica):
        return PlygroundError(cause)
    return Forfeit("disconnect", f"could not be reached at {replica.address} ({details})")


def cannot_connect(details: str, replica: Replica) -> PlygroundError:
    """The error for a server that has never answered, with the likeliest way out."""
    if cause := _barrier(details, replica):
        return PlygroundError(cause)
    address, words = replica.address, details.lower()
    if "handshake" in words and replica.tls:
        return PlygroundError(
            f"the TLS handshake with {address} failed; check that it serves TLS, and "
            "set PLYGROUND_TLS_CLIENT_CERT and PLYGROUND_TLS_CLIENT_KEY if it wants them"
        )
    if not any(word in words for word in ("refused", "resolv", "deadline", "unreachable")):
        return PlygroundError(
            f"{address} dropped the connection ({details}); if it wants TLS, set "
            "PLYGROUND_TLS_CA, and PLYGROUND_TLS_CLIENT_CERT and _KEY if it checks clients"
        )
    command = f"plyground serve --port {split_address(address)[1]}"
    if not replica.is_local:
        command += " --host 0.0.0.0 --tls-cert FILE --tls-key FILE --token-file FILE"
    return PlygroundError(f"no service answers at {address}; start one there with: {command}")


def _barrier(details: str, replica: Replica) -> str:
    """Why no connection can be made until somebody acts; empty if that is not known."""
    address, words = replica.address, details.lower()
    if "proxy" in words or "header with status: 4" in words:
        return _through_a_proxy(replica, details)
    if "certificate has expired" in words:
        return f"the certificate of {address} has expired; its owner must renew it"
    if "certificate_verify" in words or "hostname verification" in words:
        return (
            f"the certificate of {address} is not trusted, or is not for "
            f"{split_address(address)[0]}; set PLYGROUND_TLS_CA to the certificate that signed it"
        )
    return ""


def _through_a_proxy(replica: Replica, details: str) -> str:
    return (
        f"a proxy did not let the call through to {replica.address} ({details}); ask its owner, "
        f"or if grpc_proxy, https_proxy or http_proxy names it, add "
        f"{split_address(replica.address)[0]} to no_proxy"
    )
