"""The boards that the sample models were made for. Edit none of them: add another."""

from dataclasses import dataclass, replace

from plyground import Board, Diagram, Encoding, Outcome, hookimpl


@dataclass(frozen=True)
class Pairs(Board):
    cells: str

    def to_move(self):
        return (len(self.cells) - self.cells.count(".")) % 2

    def legal_moves(self):
        return [] if self.outcome() else [str(n) for n, c in enumerate(self.cells) if c == "."]

    def play(self, move):
        n = int(move)
        return Pairs(self.cells[:n] + "XO"[self.to_move()] + self.cells[n + 1 :])

    def outcome(self):
        for side, pair in enumerate(["XX", "OO"]):  # two in a row
            if pair in self.cells:
                return Outcome(side, "pair")
        return None if "." in self.cells else Outcome(None, "full")

    def view(self):
        return {"rows": [self.cells]}


class Own(Encoding):
    move_count = 6

    def observe(self, board):
        return [".XO".index(cell) / 2 for cell in board.cells]

    def move_numbers(self, board, moves):
        return [int(move) for move in moves]


@dataclass(frozen=True)
class Filling(Board):
    """Fill a 3 by 4 grid, or pass twice in all. The last corner wins. It has only its fields."""

    marks: tuple = (frozenset(), frozenset())
    passes: int = 2
    side: int = 0

    def to_move(self):
        return self.side

    def legal_moves(self):
        if self.outcome():
            return []
        taken = self.marks[0] | self.marks[1]
        return [f"c{n}" for n in range(12) if n not in taken] + ["pass"] * (self.passes > 0)

    def play(self, move):
        if move == "pass":
            return replace(self, passes=self.passes - 1, side=1 - self.side)
        marks = list(self.marks)
        marks[self.side] |= {int(move[1:])}
        return replace(self, marks=tuple(marks), side=1 - self.side)

    def outcome(self):
        return Outcome(1 - self.side) if {0, 3, 8, 11} <= self.marks[0] | self.marks[1] else None

    def rows(self, second="O"):
        cells = "".join(
            "X" if n in self.marks[0] else second if n in self.marks[1] else "." for n in range(12)
        )
        return [cells[:4], cells[4:8], cells[8:]]


class Bits(Filling):
    """Its key has bits, a choice and an amount, and it has an evaluation."""

    def key(self):
        first, second = (sum(1 << (n + 8) for n in marks) for marks in self.marks)
        return first, second, ["none", "one", "two"][self.passes], len(self.marks[0]) - 3

    def view(self):
        return {"rows": self.rows()}

    def evaluate(self):
        return (sum(self.marks[self.side]) - sum(self.marks[1 - self.side])) / 70


class Drawn(Filling):
    """Only its diagram shows anything."""

    def key(self):
        return hash((self.marks, self.passes, self.side))

    def diagram(self):
        return Diagram(rows=self.rows())


class Glyphs(Drawn):
    """Only a glyph tells the sides' pieces apart."""

    def diagram(self):
        return Diagram(rows=self.rows("X"), glyphs={divmod(n, 4): "K" for n in self.marks[1]})


class Rare(Filling):
    """A move's name has the whole board in it, so most are rare or never seen."""

    def legal_moves(self):
        return [f"{move}/{''.join(self.rows())}" for move in super().legal_moves()]

    def play(self, move):
        return super().play(move.partition("/")[0])

    def view(self):
        return {"rows": self.rows(), "fen": f"passes {self.passes}"}


def pairs(size: int = 6, fen: str = ""):
    return Pairs(fen or "." * size)


@hookimpl
def register_boards(register):
    register("pairs", pairs)
    register("own", lambda: Pairs("......"), encoding=lambda start: Own())
    register("sets", lambda: Filling())
    register("bits", lambda: Bits())
    register("drawn", lambda: Drawn())
    register("glyphs", lambda: Glyphs())
    register("rare", lambda: Rare())
