"""The geometry of a k-in-a-row game: its squares, and every line of k that could win."""

from collections.abc import Iterator
from functools import lru_cache
from string import ascii_lowercase
from typing import Any, Literal, TypeAlias

from plyground import Move

Notation: TypeAlias = Literal["squares", "columns", "coordinates"]


class Rules:
    """One shape of game, with the tables that all its boards share. Get one from `rules`.

    Stones are bits, column by column from the bottom. A spare bit tops each column, so that a
    shifted stone never wraps into the next:

        3  7 11   <- spare
        2  6 10
        1  5  9
        0  4  8

    Each side also has a *tally*: one integer with a lane of a few bits for every line, holding
    how many of its stones are on that line. A move adds to all its lines in one addition. Adding
    `reach[n]` carries into a lane's top bit exactly when the lane holds n or more, so one more
    addition and a mask put a question to every line at once. With k = 3 and n = 2:

        tally        001 010 000 011
        reach[2]     010 010 010 010
        sum & tops   000 100 000 100
    """

    def __init__(self, width: int, height: int, k: int, notation: Notation, misere: bool) -> None:
        self.width = width
        self.height = height
        self.k = k
        self.notation = notation
        self.misere = misere
        self.gravity = notation == "columns"
        self.id = f"{width}x{height} k={k} {notation}"
        if misere:
            self.id += " misere"

        self.grid = [
            [self.bit(column, row) for column in range(width)] for row in reversed(range(height))
        ]
        """Each square's bit, by rows from the top left."""
        self.names: dict[int, Move] = {}
        """The move that takes each square."""
        self.moves: dict[Move, int] = {}
        """The squares that each move can take: one, or under gravity a whole column."""
        for row, squares in enumerate(self.grid):
            for column, bit in enumerate(squares):
                move = self._name(row, column)
                self.names[bit] = move
                self.moves[move] = self.moves.get(move, 0) | bit
        self.squares = sum(self.names)
        self.bottom = sum(self.grid[-1])
        self.centre = self.names[self.bit(width // 2, height // 2)]
        self.moves_onto = lru_cache(maxsize=512)(self._moves_onto)

        lines = list(self._lines())
        self.lines = [sum(line) for line in lines]
        self.lane = (k - 1).bit_length() + 1
        """How many bits wide a lane is."""
        self.steps = dict.fromkeys(self.names, 0)
        """What a stone on each square adds to its side's tally."""
        ones = 0  # a tally with 1 in every lane
        for index, line in enumerate(lines):
            one = 1 << (index * self.lane)
            ones += one
            for bit in line:
                self.steps[bit] += one
        top = 1 << (self.lane - 1)
        self.tops = ones * top
        self.reach = [ones * (top - n) for n in range(k + 1)]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rules) and self.id == other.id

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"Rules({self.id})"

    def __reduce__(self) -> tuple[Any, ...]:
        # Bots often deep-copy a board. They should not pay for copying the tables.
        return rules, (self.width, self.height, self.k, self.notation, self.misere)

    def bit(self, column: int, row: int) -> int:
        """The bit of a square. Row 0 is the bottom."""
        return 1 << (column * (self.height + 1) + row)

    def cell(self, bit: int) -> tuple[int, int]:
        """A square's (row, column), counted from the top left."""
        column, row = divmod(bit.bit_length() - 1, self.height + 1)
        return self.height - 1 - row, column

    def squares_on(self, lanes: int) -> int:
        """Every square of the lines whose top bits are set in `lanes`."""
        squares = 0
        while lanes:
            highest = lanes.bit_length() - 1
            squares |= self.lines[highest // self.lane]
            lanes ^= 1 << highest
        return squares

    def around(self, stones: int) -> int:
        """The stones, and the squares that touch them."""
        tall = (stones | stones << 1 | stones >> 1) & self.squares
        column = self.height + 1
        return (tall | tall << column | tall >> column) & self.squares

    def _moves_onto(self, free: int) -> tuple[Move, ...]:
        return tuple([move for move, squares in self.moves.items() if squares & free])

    def _name(self, row: int, column: int) -> Move:
        if self.notation == "coordinates":
            return f"{ascii_lowercase[column]}{self.height - row}"
        return str(column + 1 if self.gravity else row * self.width + column + 1)

    def _lines(self) -> Iterator[list[int]]:
        span = self.k - 1
        for across, up in ((1, 0), (0, 1), (1, 1), (1, -1)):
            for column in range(self.width - span * across):
                for row in range(self.height):
                    if 0 <= row + span * up < self.height:
                        yield [self.bit(column + i * across, row + i * up) for i in range(self.k)]


@lru_cache(maxsize=16)
def rules(width: int, height: int, k: int, notation: Notation, misere: bool) -> Rules:
    """The one `Rules` of this shape."""
    return Rules(width, height, k, notation, misere)


def bits(squares: int) -> Iterator[int]:
    """Each set bit, lowest first."""
    while squares:
        lowest = squares & -squares
        yield lowest
        squares ^= lowest
