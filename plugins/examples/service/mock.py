"""A stand-in for a paid service, on this machine alone: `python mock.py [PORT]`.

Its key is `open-sesame`, and its moves are random. It fails now and then, and limits its rate:
after every few moves, it refuses to give more for a second.
"""

import json
import random
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

KEY = "open-sesame"
MOVES_IN_A_BURST = 4


class Service(HTTPServer):
    requests = 0
    moves_left = MOVES_IN_A_BURST
    closed_until = 0.0


class Handler(BaseHTTPRequestHandler):
    server: Service

    def do_POST(self) -> None:
        question = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        service = self.server
        service.requests += 1
        now = time.monotonic()
        if service.moves_left == 0:
            service.moves_left = MOVES_IN_A_BURST
            service.closed_until = now + 1

        if self.headers["Authorization"] != f"Bearer {KEY}":
            self.answer(401, {"error": "wrong key"})
        elif now < service.closed_until:
            self.answer(429, {"error": "too many requests"})
        elif service.requests % 10 == 2:
            self.answer(503, {"error": "try again"})
        elif service.requests % 10 == 9:
            self.log_message("hanging up")
        else:
            service.moves_left -= 1
            move = random.Random(question["seed"]).choice(question["legal"])
            self.answer(200, {"move": move, "tokens": 10 + len(question["legal"])})

    def answer(self, status: int, body: dict[str, object]) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        if status == 429:
            self.send_header("Retry-After", "1")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


if __name__ == "__main__":
    port = int(sys.argv[1]) if len(sys.argv) > 1 else 8765
    with Service(("127.0.0.1", port), Handler) as service:
        print(f"Serving on http://127.0.0.1:{service.server_port}/move", flush=True)
        service.serve_forever()
