"""Boards that are hard to show: moves of three clicks, a diagram that fails, and no diagram."""

from dataclasses import dataclass, replace

from plyground import Board, Diagram, Outcome, hookimpl

POINTS = {"a": (0, 0), "b": (2, 0), "c": (4, 0), "d": (1, 1), "e": (3, 1), "f": (2, 2)}


@dataclass(frozen=True)
class Archers(Board):
    archers: tuple[str, str] = ("a", "f")
    blocked: frozenset[str] = frozenset()
    ply: int = 0

    def to_move(self):
        return self.ply % 2

    def legal_moves(self):
        if self.outcome():
            return []
        start = self.archers[self.to_move()]
        free = [name for name in POINTS if name not in {*self.archers, *self.blocked}]
        steps = [f"{start}-{end}" for end in free]
        return steps + [
            f"{step}/{aim}" for step in steps for aim in [start, *free] if aim != step[2]
        ]

    def play(self, move):
        archers = list(self.archers)
        archers[self.to_move()] = move[2]
        return Archers(tuple(archers), self.blocked | set(move[4:]), self.ply + 1)

    def outcome(self):
        if len(self.blocked) == 4:
            return Outcome(1 - self.to_move(), "blocked")
        return Outcome(None, "too_long") if self.ply == 20 else None

    def view(self):
        return {"archers": list(self.archers), "blocked": sorted(self.blocked)}

    def diagram(self):
        pieces = dict(zip(self.archers, "XO", strict=True)) | dict.fromkeys(self.blocked, "#")
        return Diagram(points=POINTS, pieces=pieces, lines=[[*"abc"], [*"adf"], [*"cef"]])


@dataclass(frozen=True)
class Flaky(Board):
    row: str = "...."

    def to_move(self):
        return self.row.count(".") % 2

    def legal_moves(self):
        return [name for name, cell in zip("abcd", self.row, strict=True) if cell == "."]

    def play(self, move):
        at = "abcd".index(move)
        return Flaky(self.row[:at] + "XO"[self.to_move()] + self.row[at + 1 :])

    def outcome(self):
        return None if "." in self.row else Outcome(None, "full")

    def view(self):
        return {"row": self.row}

    def diagram(self):
        if self.row.count(".") == 3:
            raise KeyError("one cell")
        return Diagram(rows=[self.row], cell_labels={(0, at): "abcd"[at] for at in range(4)})


@dataclass(frozen=True)
class Numbers(Board):
    called: tuple[str, ...] = ()

    def to_move(self):
        return len(self.called) % 2

    def legal_moves(self):
        return [] if self.outcome() else [f"n{number}" for number in range(362)]

    def play(self, move):
        return replace(self, called=(*self.called, move))

    def outcome(self):
        return Outcome(None, "called") if len(self.called) == 4 else None

    def view(self):
        return {"called": list(self.called)}

    def __str__(self):
        return f"{'=' * 44}\nCalled so far: {' '.join(self.called)}\n{'=' * 44}"


def archers():
    """Go to any free point. Then you may block another with an arrow, as in `a-b/c`."""
    return Archers()


def flaky():
    """Fill a row of four. The diagram fails when just one cell is filled."""
    return Flaky()


def numbers():
    """Call four numbers under 362.

    Nobody wins.
    """
    return Numbers()


@hookimpl
def register_boards(register):
    register("archers", archers)
    register("flaky", flaky)
    register("numbers", numbers, title="Calling Numbers")
