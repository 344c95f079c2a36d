"""What an operator can set, and the limits that are fixed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

DEFAULT_PORT = 50051
MAX_MESSAGE_BYTES = 256 * 1024
GRACE_SECONDS = 1.0
"""How long a worker or a published bot may run over its time."""
STARTUP_SECONDS = 600
BOT_STARTUP_SECONDS = 500  # less than its worker's, so that it is the bot that is found too slow


@dataclass(frozen=True, kw_only=True)
class Config:
    """A server's settings. `plyground serve --help` explains them."""

    host: str = "127.0.0.1"
    port: int = DEFAULT_PORT
    workers: int = 1
    queue: int = 32
    players: Sequence[str] = ()
    boards: Sequence[str] = ()
    allowed_options: Sequence[str] = ()
    max_seconds: float = 60.0
    max_squares: int = 26 * 26
    max_moves: int = 2000
    memory: int | None = None
    sandbox: bool = False
    insecure: bool = False
    drain_seconds: float = 20.0
    token_file: Path | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    tls_client_ca: Path | None = None
    metrics_port: int | None = None
    http_port: int | None = None
    allowed_origins: Sequence[str] = ()
    allowed_hosts: Sequence[str] = ()
    preload_engines: bool = True
    """Whether workers start every engine at once, or each when its game is first played."""
