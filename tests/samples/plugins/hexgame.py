"""Hex, as a Plyground plugin.

    plyground --plugin hexgame.py play human mcts --board hex:size=7

Red joins the top and bottom edges, and Blue the left and right. There is no swap rule, and no
`evaluate`. A move is a cell, from a1 at the top left.
"""

from dataclasses import dataclass
from functools import cache
from string import ascii_lowercase

from plyground import Board, Diagram, Outcome, hookimpl, other


@cache
def _bit_of(size):
    """Each cell's bit. A spare bit after every row stops shifts from wrapping round."""
    return {
        f"{ascii_lowercase[c]}{r + 1}": 1 << r * (size + 1) + c
        for r in range(size)
        for c in range(size)
    }


@cache
def _edges(size):
    top, left = (1 << size) - 1, sum(1 << r * (size + 1) for r in range(size))
    return (top, top << (size - 1) * (size + 1)), (left, left << size - 1)


def _group(seed, stones, size):
    """The stones that are joined to the seed."""
    while True:
        near = seed
        for step in (1, size, size + 1):
            near |= seed << step | seed >> step
        if near & stones == seed:
            return seed
        seed = near & stones


@dataclass(frozen=True)
class Hex(Board):
    size: int
    stones: tuple[int, int] = (0, 0)
    chain: int = 0  # the winning stones, once there are any
    side: int = 0

    def to_move(self):
        return self.side

    def legal_moves(self):
        taken = self.stones[0] | self.stones[1]
        return [] if self.chain else [m for m, bit in _bit_of(self.size).items() if not taken & bit]

    def play(self, move):
        bit, stones = _bit_of(self.size)[move], list(self.stones)
        stones[self.side] |= bit
        group = _group(bit, stones[self.side], self.size)
        near, far = _edges(self.size)[self.side]
        chain = group if group & near and group & far else 0
        return Hex(self.size, tuple(stones), chain, other(self.side))

    def outcome(self):
        return Outcome(other(self.side), "joined_the_edges") if self.chain else None

    def view(self):
        red, blue = self.stones
        cells = "".join(
            "X" if red & b else "O" if blue & b else "." for b in _bit_of(self.size).values()
        )
        return {
            "size": self.size,
            "rows": [cells[i : i + self.size] for i in range(0, len(cells), self.size)],
        }

    def diagram(self):
        # A Diagram has square cells only, so each hexagon takes every other column.
        n, bits = self.size, _bit_of(self.size)
        cells = {move: (i // n, i // n + 2 * (i % n)) for i, move in enumerate(bits)}
        return Diagram(
            rows=[
                " " * r + " ".join(row) + " " * (n - 1 - r)
                for r, row in enumerate(self.view()["rows"])
            ],
            cell_labels={cell: move for move, cell in cells.items()},
            sides=("Red", "Blue"),
            targets={move: cells[move] for move in self.legal_moves()},
            winning_cells=[cells[move] for move, bit in bits.items() if self.chain & bit],
            caption="Red joins top and bottom. Blue joins left and right.",
        )


def hex_game(size: int = 7):
    """Hex: join your two edges of the rhombus."""
    if not 2 <= size <= 19:
        raise ValueError("size must be from 2 to 19")
    return Hex(size)


@hookimpl
def register_boards(register):
    register("hex", hex_game)
