"""Plain HTTP, with nothing between a test and the socket."""

import http.client
import json
import os
from contextlib import ExitStack
from urllib.parse import urlsplit

from tests.support import library, start


def request(url, path, body=None, *, headers=(), method=None, context=None, wait=True):
    """The response, with its `data`, and its `json` if it is that. A dict is sent as JSON."""
    parts = urlsplit(url)
    if context:
        connection = http.client.HTTPSConnection(parts.netloc, timeout=120, context=context)
    else:
        connection = http.client.HTTPConnection(parts.netloc, timeout=120)
    sent = {"content-type": "application/json"} if body is not None else {}
    data = json.dumps(body) if isinstance(body, dict) else body
    connection.request(method or ("POST" if sent else "GET"), path, data, sent | dict(headers))
    if not wait:
        return connection
    response = connection.getresponse()
    response.data = response.read()
    connection.close()
    if response.getheader("content-type") == "application/json":
        response.json = json.loads(response.data)
    return response


class App(ExitStack):
    """`plyground web` on a free port. It ends by SIGKILL. Calling it calls its API as the owner."""

    def __init__(self, *arguments, plugins=(), home=None, port=0, browser=None):
        super().__init__()
        library("uvicorn")
        env = os.environ | ({"PLYGROUND_HOME": str(home)} if home else {})
        loading = [word for plugin in plugins for word in ("--plugin", plugin)]
        command = [*loading, "web", "--port", port, *arguments]
        if browser:
            env["BROWSER"] = browser
        else:
            command.append("--no-open")
        self.process = self.enter_context(start(*command, env=env))
        self.callback(self.process.kill)
        self.printed = self.process.stdout.readline().strip()
        self.url, _, self.key = self.printed.partition("/#key=")
        assert self.url.startswith("http://127.0.0.1:"), self.process.stderr.read()

    def __call__(self, path, body=None):
        return request(
            self.url, f"/api{path}", body, headers={"authorization": f"Bearer {self.key}"}
        )
