"""A stranger's plugin, with boards unlike the bundled ones."""

import random
from dataclasses import dataclass, replace

from plyground import Board, Outcome, hookimpl, other


@dataclass(frozen=True)
class Bonus(Board):
    """Take one or two stones; the last wins.

    Leave a multiple of five, and you move again. At seven the mover can only pass, once.
    """

    stones: int = 11
    side: int = 0
    passed: bool = False

    def to_move(self):
        return self.side

    def legal_moves(self):
        if self.stones == 7 and not self.passed:
            return ["pass"]
        return [str(n) for n in (1, 2) if n <= self.stones]

    def play(self, move):
        if move == "pass":
            return replace(self, side=other(self.side), passed=True)
        left = self.stones - int(move)
        return replace(self, stones=left, side=other(self.side) if left % 5 else self.side)

    def outcome(self):
        return None if self.stones else Outcome(self.side, "last_stone")


@dataclass(frozen=True)
class Maze(Board):
    """A random graph of rooms, each with a fixed mover. With `loops`, play can go on for ever."""

    seed: int = 0
    rooms: int = 14
    loops: bool = False
    room: int = 0

    def _dice(self):
        return random.Random(self.seed * 1000 + self.room)

    def to_move(self):
        return self._dice().randrange(2)

    def legal_moves(self):
        if self.outcome():
            return []
        doors = range(0 if self.loops else self.room + 1, self.rooms)
        return [f"r{room}" for room in sorted(self._dice().sample(doors, 2 + self.room % 2))]

    def play(self, move):
        return replace(self, room=int(move[1:]))

    def outcome(self):
        from_end = self.rooms - 1 - self.room
        return Outcome((0, 1, None)[from_end]) if from_end < 3 else None

    def evaluate(self):
        return self._dice().uniform(-1, 1)


@dataclass(frozen=True)
class Strip(Board):
    """Three in a row on one row of squares. It has a grid's view, and no other extras."""

    row: str = "......."

    def to_move(self):
        return self.row.count("X") - self.row.count("O")

    def legal_moves(self):
        free = [f"s{n}" for n, mark in enumerate(self.row) if mark == "."]
        return [] if "XXX" in self.row or "OOO" in self.row else free

    def play(self, move):
        n = int(move[1:])
        return Strip(self.row[:n] + "XO"[self.to_move()] + self.row[n + 1 :])

    def outcome(self):
        if self.legal_moves():
            return None
        if "XXX" in self.row:
            return Outcome(0)
        if "OOO" in self.row:
            return Outcome(1)
        return Outcome(None)

    def view(self):
        return {"width": len(self.row), "height": 1, "k": 3, "rows": [self.row]}


@hookimpl
def register_boards(register):
    register("bonus", Bonus)
    register("maze", Maze)
    register("strip", lambda: Strip())
