"""The entry point. Every command loads it, so gRPC and typer are imported only where needed."""

from plyground import Player, RegisterCommand, RegisterTransport, hookimpl


def connect(player: str, address: str, grace: float, *, tls: bool = False) -> Player:
    """A player on a gRPC service, or on its replicas: NAME@HOST:PORT,HOST:PORT."""
    from plyground_services.rpc.client import RemotePlayer

    return RemotePlayer(player, address, grace, tls=tls)


def connect_securely(player: str, address: str, grace: float) -> Player:
    """The same over TLS: NAME@grpcs://HOST:PORT."""
    return connect(player, address, grace, tls=True)


@hookimpl
def register_transports(register: RegisterTransport) -> None:
    register("grpc", connect)
    register("grpcs", connect_securely)


@hookimpl
def register_commands(register: RegisterCommand) -> None:
    from plyground_services.commands.serve import serve
    from plyground_services.commands.web import web

    register("serve", serve)
    register("web", web, menu="Play in a browser", fallback=True)
