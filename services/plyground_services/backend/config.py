"""What an operator can set, and the limits that are fixed."""

# ruff: noqa: RUF009 - `_flag` makes a `field`, and no value that instances would share

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

DEFAULT_PORT = 50051
MAX_MESSAGE_BYTES = 256 * 1024
GRACE_SECONDS = 1.0
"""How long a worker or a published bot may run over its time."""
STARTUP_SECONDS = 600
BOT_STARTUP_SECONDS = 500  # less than its worker's, so that it is the bot that is found too slow


def _flag(default: object, metavar: str, text: str, **more: object) -> Any:
    """A setting that is a flag of `serve`. `more` has any bounds, or another `name` for it."""
    return field(default=default, metadata={"metavar": metavar, "help": text, **more})


@dataclass(frozen=True, kw_only=True)
class Config:
    """A server's settings."""

    host: str = _flag("127.0.0.1", "HOST", "The address to listen on.")
    port: int = _flag(DEFAULT_PORT, "PORT", "For gRPC. 0 picks a free one.")
    workers: int | None = _flag(
        None, "N", "Thinking processes; by default, one a core.", min=1, max=256
    )
    queue: int = _flag(32, "N", "Calls that may wait for a worker.", min=0, max=1000)
    players: Sequence[str] = _flag(
        (), "NAME[=SPEC]", "Serve only these: a player, or NAME=BOT. Repeatable.", name="player"
    )
    allow_option: Sequence[str] = _flag(
        (), "NAME.OPTION", "Let requests set this option, such as checkers.fen or a bot's ada.c."
    )
    max_seconds: float = _flag(
        60.0, "SECONDS", "The most thinking a call may ask for.", min=0.001, max=86400
    )
    max_squares: int = _flag(26 * 26, "N", "The largest board.", min=1)
    max_moves: int = _flag(2000, "N", "The longest history.", min=0)
    max_games: int = _flag(100, "N", "Games whose players each worker keeps.", min=1, max=10_000)
    game_idle_seconds: float = _flag(
        1800.0, "SECONDS", "How long a game's player is kept after a move.", min=0, max=7 * 86400
    )
    memory: int | None = _flag(None, "MB", "Cap each worker and bot (Linux).", min=512, max=1 << 24)
    sandbox: bool = _flag(False, "", "Keep published bots from your files and the network.")
    drain_seconds: float = _flag(
        20.0, "SECONDS", "How long SIGTERM waits for calls.", min=0, max=86400
    )
    token_file: Path | None = _flag(
        None, "FILE", "Require the token in it; or set PLYGROUND_TOKEN."
    )
    tls_cert: Path | None = _flag(None, "FILE", "Serve TLS with this PEM chain.")
    tls_key: Path | None = _flag(None, "FILE", "Its private key.")
    tls_client_ca: Path | None = _flag(None, "FILE", "Require client certificates that it signed.")
    insecure: bool = _flag(False, "", "Listen beyond loopback without TLS or a token.")
    metrics_port: int | None = _flag(None, "PORT", "Serve Prometheus metrics here.")
    http_port: int | None = _flag(None, "PORT", "Also answer JSON over HTTP here.")
    allow_origin: Sequence[str] = _flag(
        (), "URL", "Let this site's pages call over HTTP. Repeatable."
    )
    allow_host: Sequence[str] = _flag(
        (), "NAME", "On loopback, answer HTTP under this name too. Repeatable."
    )
    boards: Sequence[str] = _flag(
        (), "NAME", "Serve only these boards. Repeatable.", name="serve-board"
    )
    rules_workers: int = 1
    """The processes that answer Describe, and never think."""
    loads_all: bool = True
    """Whether workers load every player and its engines at once, or only the named players."""
