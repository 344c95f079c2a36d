"""The image's health check. It exits with 0 if the server in this container says SERVING."""

import os
import ssl
import sys
from http.client import HTTPConnection, HTTPSConnection


def connect(port: int) -> HTTPConnection:
    """Return a connection to the server. Unlike `urllib`, this heeds no `http_proxy`."""
    if not os.environ.get("PLYGROUND_TLS_CERT"):
        return HTTPConnection("127.0.0.1", port)
    # The certificate is for the server's public name, and no secret is sent.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return HTTPSConnection("127.0.0.1", port, context=context)


connection = connect(int(os.environ["PLYGROUND_HTTP_PORT"]))
try:
    connection.request("GET", "/healthz")
    response = connection.getresponse()
except OSError as error:
    sys.exit(f"no answer on port {connection.port}: {error}")
if response.status != 200:
    sys.exit(response.read().decode())
