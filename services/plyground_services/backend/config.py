"""What an operator can set."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from plyground_services.backend import DEFAULT_PORT

MAX_MESSAGE_BYTES = 256 << 10
MAX_BOARD_OPTION = 1000
DEFAULT_SECONDS = 10.0
ANALYSE_SECONDS = 1.0
GRACE_SECONDS = 1.0
STARTUP_SECONDS = 600
BOT_STARTUP_SECONDS = 500  # within its worker's, so that it is the bot that is found too slow


@dataclass(frozen=True, kw_only=True)
class Config:
    """See `plyground serve --help` for each field."""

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
    warm: bool = True
    """Whether workers start every engine at once, or each when its game is first played."""
