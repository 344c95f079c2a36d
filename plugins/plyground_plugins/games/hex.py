"""Hex. Side 0, drawn as X, is Red.

A set of cells is an integer with a bit for each. These are the bits on a board of size 3:

       0   1   2   3           Red's border, and at its end Blue's
         4   5   6   7         a1 b1 c1, and Blue's border
           8   9  10  11       a2 b2 c2, and Blue's border
            12  13  14  15     a3 b3 c3, and Blue's border
              16  17  18       Red's border

So a shift by 1, by the size or by one more moves every cell of a set to a neighbour, and the border
keeps it from wrapping round an edge.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress, product
from pathlib import Path
from random import Random
from string import ascii_lowercase
from typing import Self, TypeVar

from plyground import (
    Board,
    Diagram,
    IllegalMoveError,
    Move,
    Outcome,
    Played,
    RegisterBoard,
    Side,
    hookimpl,
    other,
)
from plyground_plugins.games.views import HexView

SWAP = "swap"
_WINS = (Outcome(0, "joined_the_edges"), Outcome(1, "joined_the_edges"))  # by side
_DIGITS_AS_FLAGS = bytes.maketrans(b"01", b"\0\1")
_Item = TypeVar("_Item")


def _select(by_bit: Sequence[_Item], cells: int) -> list[_Item]:
    """The item for each cell of a set. This is twice as quick as a loop over the bits."""
    flags = bin(cells)[:1:-1].encode().translate(_DIGITS_AS_FLAGS)
    return list(compress(by_bit, flags))


class Rhombus:
    """The cells of a board of one size, and how they touch."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.stride = size + 1
        self.places = {
            f"{ascii_lowercase[column]}{row + 1}": (row, column)
            for row in range(size)
            for column in range(size)
        }
        self.bits = {move: self.bit(*place) for move, place in self.places.items()}
        self.cells = sum(self.bits.values())
        by_bit = {bit: move for move, bit in self.bits.items()}
        self.names = [by_bit.get(1 << number, "") for number in range(self.cells.bit_length())]
        top = sum(self.bit(0, column) for column in range(size))
        left = sum(self.bit(row, 0) for row in range(size))
        bottom = top << (size - 1) * self.stride
        right = left << size - 1
        self.edges = ((top, bottom), (left, right))
        """For each side, the cells along its two edges."""
        self.borders = (top >> self.stride | bottom << self.stride, left >> 1 | right << 1)
        """For each side, the bits just beyond its edges."""

    def bit(self, row: int, column: int) -> int:
        """The set of just this cell."""
        return 1 << (row + 1) * self.stride + column

    def group(self, start: int, stones: int) -> int:
        """The `stones` that are joined to any of `start`, which must be among them."""
        size, stride = self.size, self.stride
        while True:
            ahead = start << 1 | start << size | start << stride
            behind = start >> 1 | start >> size | start >> stride
            grown = (start | ahead | behind) & stones
            if grown == start:
                return start
            start = grown


rhombus = cache(Rhombus)


@dataclass(frozen=True, init=False, repr=False)
class Hex(Board):
    """A position."""

    size: int
    has_swap_rule: bool
    red: int
    blue: int
    side: Side
    chain: int
    """The stones that join the winner's edges, or 0 while the game goes on."""

    def __init__(
        self, size: int, has_swap_rule: bool, red: int, blue: int, side: Side, chain: int
    ) -> None:
        # The __init__ that a frozen dataclass would write takes longer than all the rest of `play`.
        fields = self.__dict__
        fields["size"] = size
        fields["has_swap_rule"] = has_swap_rule
        fields["red"] = red
        fields["blue"] = blue
        fields["side"] = side
        fields["chain"] = chain

    def __repr__(self) -> str:
        mover = "over" if self.chain else f"{'XO'[self.side]} to move"
        return f"<hex, {mover}: {'/'.join(self._rows())}>"

    def to_move(self) -> Side:
        return self.side

    def legal_moves(self) -> Sequence[Move]:
        if self.chain:
            return []
        board = rhombus(self.size)
        moves = _select(board.names, board.cells ^ self.red ^ self.blue)
        if self.has_swap_rule and self.side == 1 and not self.blue:
            moves.append(SWAP)
        return moves

    def play(self, move: Move) -> Self:
        board = rhombus(self.size)
        red, blue, side = self.red, self.blue, self.side
        stone = board.bits.get(move, 0)
        if not stone or stone & (red | blue) or self.chain:
            move = self.parse_move(str(move))  # another spelling, or else this says what is wrong
            return self._swapped() if move == SWAP else self.play(move)
        if side == 0:
            red = own = red | stone
        else:
            blue = own = blue | stone
        chain = 0
        near, far = board.edges[side]
        if own & near and own & far:
            group = board.group(stone, own)
            if group & near and group & far:
                chain = group
        return type(self)(self.size, self.has_swap_rule, red, blue, other(side), chain)

    def outcome(self) -> Outcome | None:
        return _WINS[other(self.side)] if self.chain else None

    def key(self) -> Hashable:
        return self.size, self.has_swap_rule, self.red, self.blue, self.side

    def parse_move(self, text: str) -> Move:
        legal = self.legal_moves()
        move = "".join(text.split()).lower()
        if move in legal:
            return move
        if not legal:
            raise IllegalMoveError("the game is already over")
        places = rhombus(self.size).places
        if move in places:
            raise IllegalMoveError(f"{move} is taken; choose another cell")
        problem = f"{text[:20]!r} is not on the board"
        if move == SWAP and self.has_swap_rule:
            problem = "only the game's second move may be swap"
        elif move == SWAP:
            problem = "this game has no swap rule, as hex:swap=true has"
        raise IllegalMoveError(
            f"{problem}; type a cell, from a1 at the top left to {[*places][-1]}"
        )

    def view(self) -> HexView:
        return {"size": self.size, "width": self.size, "height": self.size, "rows": self._rows()}

    def diagram(self) -> Diagram:
        board = rhombus(self.size)
        legal = self.legal_moves()
        return Diagram(
            rows=self._rows(),
            shape="hexagons",
            column_labels=ascii_lowercase[: self.size],
            row_labels=[str(row + 1) for row in range(self.size)],
            sides=("Red", "Blue"),
            edges={"top": 0, "bottom": 0, "left": 1, "right": 1},
            targets={move: board.places[move] for move in legal if move != SWAP},
            winning_cells=[board.places[move] for move in _select(board.names, self.chain)],
            caption="Blue may swap." if SWAP in legal else "",
        )

    def _swapped(self) -> Self:
        """Red's stone becomes Blue's, mirrored so that it serves Blue's edges as it did Red's."""
        board = rhombus(self.size)
        (move,) = _select(board.names, self.red)
        row, column = board.places[move]
        return type(self)(self.size, self.has_swap_rule, 0, board.bit(column, row), 0, 0)

    def _rows(self) -> list[str]:
        marks = ""
        for bit in rhombus(self.size).bits.values():
            if bit & self.red:
                marks += "X"
            elif bit & self.blue:
                marks += "O"
            else:
                marks += "."
        return [marks[start : start + self.size] for start in range(0, len(marks), self.size)]


@cache
def _bridge_steps(size: int) -> tuple[int, dict[int, list[int]]]:
    """The six neighbours of a1, and where each set of them has a gap between two stones.

    A gap is given as the step to it from a1, so that the table serves for every cell.
    """
    stride = size + 1
    steps = [-stride, -size, 1, stride, size, -1]  # clockwise
    bits = [1 << stride + step for step in steps]
    gaps = {}
    for has_stone in product((False, True), repeat=6):
        gaps[sum(compress(bits, has_stone))] = [
            steps[n - 1]
            for n in range(6)
            if has_stone[n - 2] and not has_stone[n - 1] and has_stone[n]
        ]
    return sum(bits), gaps


class HexPlayout:
    """Fills the board, and only then looks for the winner, since a full board has exactly one.

    A *bridge* is two stones, or a stone and its edge, with two empty cells that touch both. When
    the opponent takes one of those cells, the reply is the other. All other moves are random.
    """

    def move_keys(self, board: Hex, moves: Sequence[Move]) -> Sequence[Hashable]:
        """A cell's key is the number of its bit."""
        bits = rhombus(board.size).bits
        return [bits.get(move, 0).bit_length() - 1 for move in moves]

    def run(self, board: Hex, rng: Random, played: Played) -> float:
        """Red's points in one random game."""
        shape = rhombus(board.size)
        stride = shape.stride
        ring, gaps = _bridge_steps(board.size)
        random = rng.random
        cells = _select(range(len(shape.names)), shape.cells ^ board.red ^ board.blue)
        cells.sort(key=lambda _: random())  # quicker than `rng.shuffle`
        empty = set(cells)
        stones = [board.red | shape.borders[0], board.blue | shape.borders[1]]
        side: int = board.side
        for cell in cells:
            while cell in empty:
                empty.remove(cell)
                played[side].append(cell)
                stones[side] |= 1 << cell
                side = 1 - side
                for step in gaps[stones[side] >> cell - stride & ring]:
                    if cell + step in empty:
                        cell += step
                        break
        red = stones[0] & shape.cells
        top, bottom = shape.edges[0]
        return 1.0 if shape.group(red & top, red) & bottom else 0.0


def hex_game(size: int = 7, swap: bool = False) -> Board:
    """Join your two edges of the board with a chain of stones.

    Take turns to put a stone on any empty cell. Red (X) starts and must join the top to the
    bottom, while Blue (O) must join left to right. A cell touches six others, and there are no
    draws. Starting is a big advantage, so with swap=true Blue's first move may be `swap`: Red's
    stone turns blue, and trades its row for its column, so that b1 becomes a2.

    A move is a cell, from a1 at the top left. `size` is from 2 to 19.
    """
    if not 2 <= size <= 19:
        raise ValueError(f"size must be from 2 to 19, not {size}")
    return Hex(size, swap, 0, 0, 0, 0)


@hookimpl
def register_boards(register: RegisterBoard) -> None:
    models = sorted(Path(__file__).parent.glob("models/hex*.npz"))
    register("hex", hex_game, title="Hex", order=35, playout=HexPlayout(), models=models)
