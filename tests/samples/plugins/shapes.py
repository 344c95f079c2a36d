"""A board of each shape, drawn with as few of a diagram's fields as will do."""

import math
from dataclasses import dataclass, replace

from plyground import Board, Diagram, Outcome, hookimpl, other

EDGES = {"top": 0, "bottom": 0, "left": 1, "right": 1}


def _grid(mask, **fields):
    letters, numbers = "abcdefghijklmnopqrs"[: len(mask[0])], range(1, len(mask) + 1)
    return Diagram(rows=mask, column_labels=letters, row_labels=list(map(str, numbers)), **fields)


def _ring(count, radius, prefix, turn=0):
    angles = [2 * math.pi * (at + turn) / count for at in range(count)]
    return {
        f"{prefix}{at + 1}": (radius * math.sin(angle), -radius * math.cos(angle))
        for at, angle in enumerate(angles)
    }


def _small_board(at):
    return [(at // 3 * 3 + row, at % 3 * 3 + column) for row in range(3) for column in range(3)]


_ALQUERQUE = "a1 a5,b1 b5,c1 c5,d1 d5,e1 e5,a1 e1,a2 e2,a3 e3,a4 e4,a5 e5,a1 e5,a5 e1"
EMPTY_BOARDS = {
    "rhombus": _grid(["....."] * 5, shape="hexagons", edges=EDGES, sides=("Red", "Blue"), bottom=0),
    "hexagon": _grid(["  ...", " ....", ".....", ".... ", "...  "], shape="hexagons"),
    "triangle": _grid(
        ["    .", "   ..", "  ...", " ....", "....."], shape="hexagons", sides=("Black", "White")
    ),
    "go": _grid(["......."] * 7, shape="crossings", sides=("Black", "White")),
    "bridges": _grid(["......"] * 6, edges=EDGES, sides=("Black", "White")),
    "nine": _grid(
        ["........."] * 9, regions=[(_small_board(at), "X O#     "[at]) for at in range(9)]
    ),
    "alquerque": Diagram(
        points={f"{'abcde'[x]}{5 - y}": (x, y) for x in range(5) for y in range(5)},
        lines=[line.split() for line in (_ALQUERQUE + ",a3 c5 e3 c1 a3").split(",")],
        sides=("White", "Black"),
    ),
    "star": Diagram(
        points=_ring(5, 0.001, "t") | _ring(5, 0.000382, "i", turn=0.5),
        lines=[["t1", "t3", "t5", "t2", "t4", "t1"]],
        regions=[(["t1", "i1", "i5"], "")],
    ),
    "ring": Diagram(
        points=_ring(8, 5000, "p") | {"hub": (0, 0)},
        lines=[[*_ring(8, 1, "p"), "p1"], *(["hub", name] for name in _ring(8, 1, "p"))],
        sides=("Red", "Yellow"),
    ),
}


@dataclass(frozen=True)
class Placing(Board):
    """The sides take turns to name an empty cell. Whoever places the ninth stone wins."""

    kind: str
    stones: tuple[str, ...] = ()

    def to_move(self):
        return len(self.stones) % 2

    def legal_moves(self):
        return [] if self.outcome() else [name for name in self._cells() if name not in self.stones]

    def play(self, move):
        return replace(self, stones=(*self.stones, move))

    def outcome(self):
        return Outcome(other(self.to_move()), "last_stone") if len(self.stones) == 9 else None

    def diagram(self):
        empty, cells = EMPTY_BOARDS[self.kind], self._cells()
        pieces = {cells[name]: "XO"[at % 2] for at, name in enumerate(self.stones)}
        won = [cells[name] for name in self.stones[:5:2]] if self.outcome() else []
        if empty.points:
            return replace(empty, pieces=pieces, winning_cells=won)
        rows = [
            "".join(pieces.get((row, column), blank) for column, blank in enumerate(text))
            for row, text in enumerate(empty.rows)
        ]
        return replace(empty, rows=rows, winning_cells=won)

    def _cells(self):
        empty = EMPTY_BOARDS[self.kind]
        return {name: name for name in empty.points} or {
            letter + number: (row, column)
            for row, number in enumerate(empty.row_labels)
            for column, letter in enumerate(empty.column_labels)
            if empty.rows[row][column] != " "
        }


def placing(kind: str = "rhombus"):
    """Place stones on a board of any shape."""
    return Placing(kind)


@hookimpl
def register_boards(register):
    register("placing", placing)
