"""Reading tokens and TLS files. An error names the file, and never shows the secret."""

import base64
import hashlib
import hmac
import os
import re
import ssl
from pathlib import Path

from plyground import SpecError
from plyground.files.inputs import read_text, read_whole
from plyground_services.backend.network import is_loopback, split_address

_YES = ("1", "true", "t", "yes", "y", "on")  # as `serve` reads PLYGROUND_INSECURE
_FIRST_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----(.*?)-----END", re.DOTALL)
# The kinds of key that gRPC's clients accept, with the identifier that a certificate has for each.
_KEY_KINDS = {
    "RSA": bytes.fromhex("06092a864886f70d010101"),
    "ECDSA on P-256": bytes.fromhex("06082a8648ce3d030107"),
    "ECDSA on P-384": bytes.fromhex("06052b81040022"),
}
# By OpenSSL's X509_V_ERR_CERT_NOT_YET_VALID and X509_V_ERR_CERT_HAS_EXPIRED.
_OUT_OF_DATE = {
    9: "is not valid yet; check this machine's clock",
    10: "has expired; renew it",
}


def is_authorized(header: str, token: str | None) -> bool:
    """Check a caller's `authorization` header. With no `token`, everybody is let in."""
    return not token or hmac.compare_digest(_digest(header), _digest(f"Bearer {token}"))


def require_not_empty(variable: str) -> None:
    """Refuse an empty variable, which is likely to be a secret that failed to arrive."""
    if variable in os.environ and not os.environ[variable].strip():
        raise SpecError(f"{variable} is set, but empty; give it a value, or unset it")


def file_named_by(variable: str) -> Path | None:
    """Return the file that an environment variable names, if it is set."""
    require_not_empty(variable)
    return Path(os.environ[variable]) if variable in os.environ else None


def server_token(token_file: Path | None) -> str | None:
    """Return the token that a server requires, from the file or else from PLYGROUND_TOKEN."""
    source, text = _read_secret(token_file)
    return None if text is None else _checked(text, source)


def client_token(address: str, *, tls: bool) -> str | None:
    """Return the token that a client sends to `address`, if it has one that may go there.

    A client's secret is lines of `HOST:PORT TOKEN`, or one token, which is for loopback alone.
    """
    source, text = _read_secret(file_named_by("PLYGROUND_TOKEN_FILE"))
    if text is None:
        return None
    host, port = split_address(address.lower())
    lines = [line.split() for line in text.splitlines() if line.strip()]
    has_addresses = lines and all(len(words) == 2 and ":" in words[0] for words in lines)
    if not has_addresses:
        return _checked(text, source) if is_loopback(host) else None
    try:
        tokens = {split_address(where.lower()): _checked(token, source) for where, token in lines}
    except SpecError:
        raise SpecError(f"each line of {source} must be HOST:PORT, a space and a token") from None
    token = tokens.get((host, port))
    may_be_insecure = os.environ.get("PLYGROUND_INSECURE", "").strip().lower() in _YES
    if token and not (tls or is_loopback(host) or may_be_insecure):
        raise SpecError(
            f"the token for {address} would cross the network unencrypted, so nothing was sent; "
            f"write the player as NAME@grpcs://{address}, or on a network that you trust give "
            "--insecure (PLYGROUND_INSECURE=1)"
        )
    return token


def trusted_certificates(file: Path | None) -> bytes | None:
    """Return the certificates in a PEM file, if one is given."""
    if not file:
        return None
    pem = read_whole(file)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(file)
    except ssl.SSLError as error:
        raise SpecError(f"{file} holds no certificate; give one in PEM format") from error
    return pem


def key_and_chain(certificate: Path | None, key: Path | None) -> tuple[bytes, bytes] | None:
    """Return a private key and its chain of certificates, if their files are given."""
    if not (certificate or key):
        return None
    if not (certificate and key):
        raise SpecError("TLS needs both a certificate and its key; give the other too")
    pair = read_whole(key), read_whole(certificate)
    server_context(certificate, key)
    return pair


def server_context(certificate: Path, key: Path | None) -> ssl.SSLContext:
    """Return a context that presents this certificate."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(certificate, key, password=b"")
    except OSError as error:
        raise SpecError(
            f"{certificate} and {key} must be a PEM certificate and its own unencrypted key"
        ) from error
    return context


def require_in_date(certificate: Path, context: ssl.SSLContext) -> None:
    """Refuse a certificate that has expired, or is not valid yet. `context` presents it.

    Python reads a certificate's dates only in a handshake, so this holds one in memory.
    """
    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusting.check_hostname = False
    trusting.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # it is trusted, whoever signed it
    trusting.load_verify_locations(certificate)
    to_client = ssl.MemoryBIO()
    to_server = ssl.MemoryBIO()
    client = trusting.wrap_bio(to_client, to_server)
    server = context.wrap_bio(to_server, to_client, server_side=True)
    for end in (client, server, client):
        try:
            end.do_handshake()
        except ssl.SSLError as error:
            if advice := _OUT_OF_DATE.get(getattr(error, "verify_code", 0)):
                raise SpecError(f"the certificate in {certificate} {advice}") from None


def require_usable_key(certificate: Path) -> None:
    """Refuse a certificate with which a server would start, and then fail every handshake."""
    first = _FIRST_CERTIFICATE.search(read_whole(certificate))
    if first and not any(kind in base64.b64decode(first[1]) for kind in _KEY_KINDS.values()):
        raise SpecError(
            f"gRPC cannot use the kind of key in {certificate}; make a certificate with one of "
            f"these: {', '.join(_KEY_KINDS)}"
        )


def _digest(authorization: str) -> bytes:
    """Digests all have one length, so the time that comparing them takes gives nothing away."""
    scheme, _, token = authorization.partition(" ")
    return hashlib.sha256(f"{scheme.lower()} {token}".encode(errors="replace")).digest()


def _read_secret(token_file: Path | None) -> tuple[str, str | None]:
    """Return where the secret comes from, for messages, and its text."""
    if token_file:
        return str(token_file), read_text(token_file)
    return "PLYGROUND_TOKEN", os.environ.get("PLYGROUND_TOKEN")


def _checked(text: str, source: str) -> str:
    token = text.strip()
    if not re.fullmatch(r"[!-~]{1,2000}", token):
        raise SpecError(
            f"the token in {source} must be 1 to 2,000 ASCII characters, with no spaces"
        )
    return token
