"""The entry point. Every command loads it, so gRPC and typer are imported only where needed."""

from plyground import Player, RegisterCommand, RegisterTransport, hookimpl


def connect(player: str, address: str, grace: float) -> Player:
    """A player on a gRPC service, or on its replicas: NAME@HOST:PORT,HOST:PORT.

    It uses TLS if PLYGROUND_TLS_CA or PLYGROUND_TLS_CLIENT_CERT is set.
    """
    return _remote_player(player, address, grace, tls=None)


def connect_plainly(player: str, address: str, grace: float) -> Player:
    """The same, never over TLS: NAME@grpc://HOST:PORT."""
    return _remote_player(player, address, grace, tls=False)


def connect_securely(player: str, address: str, grace: float) -> Player:
    """The same, always over TLS: NAME@grpcs://HOST:PORT."""
    return _remote_player(player, address, grace, tls=True)


def _remote_player(player: str, address: str, grace: float, *, tls: bool | None) -> Player:
    from plyground_services.rpc.client import RemotePlayer

    return RemotePlayer(player, address, grace, tls=tls)


@hookimpl
def register_transports(register: RegisterTransport) -> None:
    register("auto", connect)
    register("grpc", connect_plainly)
    register("grpcs", connect_securely)


@hookimpl
def register_commands(register: RegisterCommand) -> None:
    from plyground_services.commands.serve import serve
    from plyground_services.commands.web import web

    register("serve", serve)
    register("web", web, menu="Play in a browser", fallback=True)
