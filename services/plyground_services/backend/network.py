"""Addresses, and what both ends of a connection agree on."""

import ipaddress
import os
import re
import socket
from contextlib import suppress

from plyground import PlygroundError, SpecError
from plyground_services.backend import DEFAULT_PORT

FORFEIT_KEY = "plyground-forfeit"
"""Trailing metadata: the forfeit code of a ChooseMove that failed by the player's own fault."""


def quieten_grpc() -> None:
    """gRPC's core prints failures that we explain better. It reads this once, when first used."""
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")


def split_address(address: str) -> tuple[str, int]:
    """The host and the port of `HOST:PORT`, an IPv6 host being in brackets."""
    found = re.fullmatch(r"(?:\[([0-9A-Fa-f:.]+)\]|([\w.-]+)):([0-9]{1,5})", address, re.ASCII)
    if not found or not 0 < int(found[3]) < 65536:
        raise SpecError(
            f"{address[:80]!r} is not HOST:PORT; write it like 127.0.0.1:{DEFAULT_PORT} or "
            f"[::1]:{DEFAULT_PORT}"
        )
    return found[1] or found[2], int(found[3])


def join_address(host: str, port: int) -> str:
    """The reverse of `split_address`."""
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def is_loopback(host: str) -> bool:
    """Whether traffic to this host surely stays on this machine.

    Of names, only `localhost` does. Any other is up to a name server, even `localhost.`.
    """
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.lower() == "localhost"
    if isinstance(address, ipaddress.IPv6Address) and address.ipv4_mapped:
        return address.ipv4_mapped.is_loopback
    return address.is_loopback


def host_of(header: str) -> str:
    """The name or the address in a `Host` header, in lower case."""
    found = re.fullmatch(
        r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::[0-9]{1,5})?", header.lower(), re.ASCII
    )
    return (found[1] or found[2]).rstrip(".") if found else ""


def listener(host: str, port: int, flag: str) -> socket.socket:
    """A socket that listens. `flag` is how the operator chose the port."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, proto=socket.IPPROTO_TCP)
        family, kind, protocol, _, address = min(found, key=lambda each: each[0])
        bound = socket.socket(family, kind, protocol)
        try:
            if os.name == "posix":  # so that a restart need not wait for old connections to fade
                bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            bound.bind(address)
            bound.listen()  # only this finds out whether another server has the port
        except OSError:
            bound.close()
            raise
    except (OSError, UnicodeError) as error:
        raise cannot_listen(host, port, flag, getattr(error, "strerror", str(error))) from error
    return bound


def cannot_listen(host: str, port: int, flag: str, cause: str) -> PlygroundError:
    """The error for a port that cannot be had."""
    return PlygroundError(
        f"cannot listen on {join_address(host, port)}: {cause.lower()}; "
        f"choose another --host or {flag} (0 picks a free one)"
    )


def allow_many_connections() -> None:
    """Each connection is an open file, and a shell usually allows only 1,024 of those."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = 1 << 16 if hard == resource.RLIM_INFINITY else min(hard, 1 << 16)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))
