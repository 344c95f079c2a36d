"""Reading the token and the TLS files, with errors that name the file and never the secret."""

import base64
import hashlib
import hmac
import os
import re
import ssl
from pathlib import Path

from plyground import SpecError
from plyground_services.backend.network import is_loopback, split_address

# In a certificate, the identifiers of the kinds of key that gRPC's clients accept.
_KEY_KINDS = {
    "RSA": bytes.fromhex("06092a864886f70d010101"),
    "ECDSA on P-256": bytes.fromhex("06082a8648ce3d030107"),
    "ECDSA on P-384": bytes.fromhex("06052b81040022"),
}


def variable(name: str) -> Path | None:
    """The file that `PLYGROUND_<name>` names.

    An empty variable is more likely a secret that failed to arrive than a wish to do without.
    """
    value = os.environ.get(f"PLYGROUND_{name}")
    if value is not None and not value.strip():
        raise SpecError(f"PLYGROUND_{name} is set, but empty; give it a value, or unset it")
    return Path(value) if value else None


def bearer(token_file: Path | None) -> str | None:
    """The `authorization` value for a server's token, from a file or else PLYGROUND_TOKEN."""
    source, text = _secret(token_file)
    return None if text is None else _checked(source, text)


def bearer_for(address: str, *, tls: bool) -> str | None:
    """The same for a client of `address`; None if it has no token that may go there.

    The client's secret is lines of `HOST:PORT TOKEN`, or one token, which is for loopback alone.
    """
    source, text = _secret(variable("TOKEN_FILE"))
    if text is None:
        return None
    host, port = split_address(address.lower())
    lines = [line.split() for line in text.splitlines() if line.strip()]
    has_addresses = lines and all(len(words) == 2 and ":" in words[0] for words in lines)
    if not has_addresses:
        return _checked(source, text) if is_loopback(host) else None
    try:
        tied = {split_address(where.lower()): _checked(source, token) for where, token in lines}
    except SpecError:
        raise SpecError(f"each line of {source} must be HOST:PORT, a space and a token") from None
    token = tied.get((host, port))
    if token and not (tls or is_loopback(host) or _may_be_insecure()):
        raise SpecError(
            f"the token for {address} would cross the network unencrypted, so nothing was sent; "
            f"write the player as NAME@grpcs://{address}, or on a network that you trust give "
            "--insecure (PLYGROUND_INSECURE=1)"
        )
    return token


class Token:
    """A server's token. With none, everybody is let in."""

    def __init__(self, bearer: str | None) -> None:
        self._digest = _digest(bearer) if bearer else None

    def admits(self, authorization: str) -> bool:
        """Whether a caller who sent this header may come in."""
        return not self._digest or hmac.compare_digest(_digest(authorization), self._digest)


def require_usable_key(certificate: Path) -> None:
    """Refuse a certificate with which a server would start, and then fail every handshake."""
    first = re.search(rb"-----BEGIN CERTIFICATE-----(.*?)-----END", _read(certificate), re.DOTALL)
    if first and not any(kind in base64.b64decode(first[1]) for kind in _KEY_KINDS.values()):
        raise SpecError(
            f"gRPC cannot use the kind of key in {certificate}; make a certificate with one of "
            f"these: {', '.join(_KEY_KINDS)}"
        )


def authority(file: Path | None) -> bytes | None:
    """The certificates to trust."""
    if not file:
        return None
    pem = _read(file)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(file)
    except ssl.SSLError as error:
        raise SpecError(f"{file} holds no certificate; give one in PEM format") from error
    return pem


def identity(certificate: Path | None, key: Path | None) -> tuple[bytes, bytes] | None:
    """A private key and its certificate chain."""
    if not (certificate or key):
        return None
    if not (certificate and key):
        raise SpecError("TLS needs both a certificate and its key; give the other too")
    pair = _read(key), _read(certificate)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password=b"")
    except OSError as error:
        raise SpecError(
            f"{certificate} and {key} must be a PEM certificate and its own unencrypted key"
        ) from error
    return pair


def _may_be_insecure() -> bool:
    """The words are those that `serve` takes for yes in the same variable."""
    said = os.environ.get("PLYGROUND_INSECURE", "").strip().lower()
    return said in ("1", "true", "t", "yes", "y", "on")


def _digest(authorization: str) -> bytes:
    """Of one length, so that comparing takes a time that shows nothing."""
    scheme, _, token = authorization.partition(" ")
    return hashlib.sha256(f"{scheme.lower()} {token}".encode(errors="replace")).digest()


def _secret(token_file: Path | None) -> tuple[str, str | None]:
    if token_file:
        return str(token_file), _read(token_file).decode("utf-8-sig", "replace")
    return "PLYGROUND_TOKEN", os.environ.get("PLYGROUND_TOKEN")


def _checked(source: str, token: str) -> str:
    if not re.fullmatch(r"[!-~]{1,2000}", token.strip()):
        raise SpecError(
            f"the token in {source} must be 1 to 2,000 ASCII characters, with no spaces"
        )
    return f"Bearer {token.strip()}"


def _read(file: Path) -> bytes:
    try:
        with file.open("rb") as opened:
            return opened.read(1 << 22)
    except OSError as error:
        raise SpecError(f"cannot read {file}: {error.strerror}") from error
