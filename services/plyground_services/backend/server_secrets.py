"""A server's token and TLS files, which are read again when they change."""

import asyncio
import os
import signal
import ssl
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from plyground import SpecError
from plyground.text import without_secrets
from plyground_services.backend import credentials
from plyground_services.backend.config import Config

_CHECK_SECONDS = 0.5
_STANDARD_INPUT = 0
_SHORTEST_HIDDEN_TOKEN = 6  # a shorter one would be found in ordinary words


class Tls(NamedTuple):
    """One good set of TLS files: in PEM for gRPC, and as a context for HTTP."""

    key_and_chain: tuple[bytes, bytes]
    client_ca: bytes | None
    context: ssl.SSLContext


class ServerSecrets:
    """The `token` and the `tls` in use. Either is None if the server has none."""

    def __init__(self, config: Config) -> None:
        if config.tls_client_ca and not (config.tls_cert or config.tls_key):
            raise SpecError("--tls-client-ca needs TLS; give --tls-cert and --tls-key too")
        self.token: str | None = None
        self.tls: Tls | None = None
        self._config = config
        self._watched: list[_Watched] = []
        self._had_terminal = os.isatty(_STANDARD_INPUT)

    def read(self) -> None:
        """Read them for the first time. From now on, SIGHUP has them read again."""
        config = self._config
        if hasattr(signal, "SIGHUP"):
            signal.signal(signal.SIGHUP, self._on_hang_up)
        tls_files = [config.tls_cert, config.tls_key, config.tls_client_ca]
        self._watched = [
            _Watched("the token", [config.token_file], self._read_token),
            _Watched("the certificate", tls_files, self._read_tls),
        ]

    def http_context(self) -> ssl.SSLContext | None:
        """Return a context for a listener, which gives each handshake the newest files."""
        return self.tls.context if self.tls else None

    def hidden_in(self, text: str) -> str:
        """Return the text without the token, or any secret of the environment."""
        if self.token and len(self.token) >= _SHORTEST_HIDDEN_TOKEN:
            text = text.replace(self.token, "$TOKEN")
        return without_secrets(text)

    def renew(self, log: Callable[[str], None]) -> None:
        """Check the files once, and take good new ones into use."""
        for watched in self._watched:
            watched.renew(log)

    async def keep_renewing(self, log: Callable[[str], None]) -> None:
        """Watch the files, until cancelled."""
        while True:
            await asyncio.sleep(_CHECK_SECONDS)
            self.renew(log)

    def _on_hang_up(self, *_: object) -> None:
        if self._had_terminal and not os.isatty(_STANDARD_INPUT):
            signal.raise_signal(signal.SIGTERM)  # its window was closed, so nobody could stop it
        for watched in self._watched:
            watched.forget()

    def _read_token(self) -> None:
        self.token = credentials.server_token(self._config.token_file)

    def _read_tls(self) -> None:
        config = self._config
        pair = credentials.key_and_chain(config.tls_cert, config.tls_key)
        if not (pair and config.tls_cert):
            return
        client_ca = credentials.trusted_certificates(config.tls_client_ca)
        credentials.require_usable_key(config.tls_cert)
        context = credentials.server_context(config.tls_cert, config.tls_key)
        credentials.require_in_date(config.tls_cert, context)
        if config.tls_client_ca:
            context.load_verify_locations(config.tls_client_ca)
            context.verify_mode = ssl.CERT_REQUIRED
        context.sni_callback = self._use_newest
        # Python checked the files, and gRPC is given the bytes, so those must be the same.
        if pair != credentials.key_and_chain(config.tls_cert, config.tls_key):
            raise SpecError(f"{config.tls_cert} is still being written")
        self.tls = Tls(pair, client_ca, context)

    def _use_newest(self, connection: ssl.SSLSocket | ssl.SSLObject, *_: object) -> None:
        """OpenSSL calls this in every handshake, even one that names no host."""
        assert self.tls
        connection.context = self.tls.context


class _Watched:
    """Files that belong together. `read` takes them into use, or raises and changes nothing."""

    def __init__(self, name: str, files: list[Path | None], read: Callable[[], None]) -> None:
        self._name = name
        self._files = [file for file in files if file]
        if not all(file.is_file() for file in self._files):
            self._files = []  # a pipe can be read only once
        self._read = read
        self._seen = self._versions()
        self._in_use = self._seen
        self._complaint = ""
        read()

    def forget(self) -> None:
        """Have them read at the next check, even if they look the same."""
        self._in_use = []
        self._complaint = ""

    def renew(self, log: Callable[[str], None]) -> None:
        """Read them if they have changed, and have then stayed the same since the last check."""
        seen_before = self._seen
        self._seen = self._versions()
        if self._seen == self._in_use or self._seen != seen_before:
            return
        try:
            self._read()
        except (SpecError, OSError) as error:
            # They are tried at each check, as a certificate may only be a little early.
            if str(error) != self._complaint:
                log(f"kept {self._name} as it was: {error}")
            self._complaint = str(error)
            return
        self._in_use = self._seen
        self._complaint = ""
        log(f"read {self._name} again")

    def _versions(self) -> list[object]:
        return [_version(file) for file in self._files]


def _version(file: Path) -> object:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
