"""Addresses, and listening on them."""

import ipaddress
import os
import re
import socket

from plyground import PlygroundError, SpecError
from plyground_services.backend.config import DEFAULT_PORT

_HOST_AND_PORT = re.compile(
    r"(?:\[(?P<ipv6>[0-9A-Fa-f:.]+)\]|(?P<name>[\w.-]+))(?::(?P<port>[0-9]{1,5}))?", re.ASCII
)


def split_address(address: str) -> tuple[str, int]:
    """Return the host and the port of `HOST:PORT`, in which an IPv6 host has brackets."""
    found = _HOST_AND_PORT.fullmatch(address)
    if not (found and found["port"] and 0 < int(found["port"]) < 65536):
        raise SpecError(
            f"{address[:80]!r} is not HOST:PORT; write it like 127.0.0.1:{DEFAULT_PORT} or "
            f"[::1]:{DEFAULT_PORT}"
        )
    return found["ipv6"] or found["name"], int(found["port"])


def join_address(host: str, port: int) -> str:
    """Do the reverse of `split_address`."""
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def host_to_listen_on(text: str) -> str:
    """Read the value of `--host`, in which an IPv6 address may have brackets."""
    if not text.strip("[] "):
        raise SpecError("--host is empty; give an address, such as 127.0.0.1")
    return text.strip("[]")


def host_of(header: str) -> str:
    """Return the name or the address in a `Host` header, in lower case; or "" if it has none."""
    found = _HOST_AND_PORT.fullmatch(header.lower())
    if not found:
        return ""
    return (found["ipv6"] or found["name"]).rstrip(".")


def is_loopback(host: str) -> bool:
    """Say whether traffic to this host surely stays on this machine.

    The only such name is `localhost`. Any other is up to a name server, even `localhost.`.
    """
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.lower() == "localhost"
    if isinstance(address, ipaddress.IPv6Address) and address.ipv4_mapped:
        return address.ipv4_mapped.is_loopback
    return address.is_loopback


def listen(host: str, port: int, flag: str) -> socket.socket:
    """Return a socket that listens. `flag` is the one with which the operator chose the port."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, proto=socket.IPPROTO_TCP)
        # The lowest family is IPv4, which is preferred if a name has both kinds of address.
        family, kind, protocol, _, address = min(found, key=lambda each: each[0])
        # `socket.create_server` names no protocol, and asyncio then leaves Nagle's delay on.
        listener = socket.socket(family, kind, protocol)
        try:
            if os.name == "posix":  # so that a restart need not wait for old connections to fade
                listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind(address)
            listener.listen()  # only this finds out whether another server has the port
        except OSError:
            listener.close()
            raise
    except (OSError, UnicodeError) as error:
        raise cannot_listen(host, port, flag, getattr(error, "strerror", str(error))) from error
    return listener


def cannot_listen(host: str, port: int, flag: str, cause: str) -> PlygroundError:
    """Return the error for a port that cannot be had."""
    return PlygroundError(
        f"cannot listen on {join_address(host, port)}: {cause.lower()}; "
        f"choose another --host or {flag} (0 picks a free one)"
    )
