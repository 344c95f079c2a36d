"""A board whose `play` keeps a processor busy for a second."""

import time
from dataclasses import dataclass

from plyground import Board, hookimpl


@dataclass(frozen=True)
class Slow(Board):
    plies: int = 0

    def to_move(self):
        return self.plies % 2

    def legal_moves(self):
        return ["a", "b"]

    def play(self, move):
        until = time.monotonic() + 1
        while time.monotonic() < until:
            pass
        return Slow(self.plies + 1)

    def outcome(self):
        return None

    def view(self):
        return {"plies": self.plies}


@hookimpl
def register_boards(register):
    register("slow", lambda: Slow())
