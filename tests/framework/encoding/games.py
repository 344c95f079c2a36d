"""Small games, written in the many ways that authors write them."""

import itertools
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cache, cached_property
from random import Random
from typing import NamedTuple

import numpy as np

from plyground import Board, Diagram, Outcome, other
from plyground.encoding.derived import DerivedEncoding
from plyground.encoding.deriving import derive_scheme
from plyground.encoding.sample import random_game

ROWS = [(0, 1, 2), (3, 4, 5), (6, 7, 8)]
COLUMNS = [(0, 3, 6), (1, 4, 7), (2, 5, 8)]
LINES = (*ROWS, *COLUMNS, (0, 4, 8), (2, 4, 6))
NAMES = [column + row for row in "123" for column in "abc"]


@cache
def games_of(start, plies=700):
    """A smaller sample than training takes."""
    rng, games = Random(0), []
    while len(games) < 150 and sum(len(game.moves) for game in games) < plies:
        games.append(random_game(start, rng))
    return games


@cache
def derived(start, only_what_it_shows=False, plies=700):
    games = games_of(start, plies)
    return DerivedEncoding(derive_scheme(games, only_what_it_shows=only_what_it_shows))


def unseen_boards(start, games=40):
    """Boards with a move to make, from other games than the sample's."""
    rng = Random(1)
    for _ in range(games):
        board = start
        for _ in range(60):
            if board.outcome():
                break
            yield board
            board = board.play(rng.choice(board.legal_moves()))


@dataclass(frozen=True)
class Noughts(Board):
    """Tic-tac-toe, with no view. Its subclasses show it in other ways."""

    cells: str = "." * 9
    lines = LINES

    def to_move(self):
        return (9 - self.cells.count(".")) % 2

    def legal_moves(self):
        return [] if self.outcome() else [NAMES[cell] for cell in self.cells_of(".")]

    def play(self, move):
        cell = NAMES.index(move)
        cells = self.cells[:cell] + "XO"[self.to_move()] + self.cells[cell + 1 :]
        return replace(self, cells=cells)

    def outcome(self):
        for a, b, c in self.lines:
            if self.cells[a] == self.cells[b] == self.cells[c] != ".":
                return Outcome("XO".index(self.cells[a]))
        return None if "." in self.cells else Outcome(None)

    def cells_of(self, mark):
        return [cell for cell in range(9) if self.cells[cell] == mark]

    def rows(self):
        return [self.cells[:3], self.cells[3:6], self.cells[6:]]


class WithRows(Noughts):
    def view(self):
        return {"rows": self.rows()}


class OnlyDiagram(Noughts):
    def key(self):
        return int(self.cells.translate(str.maketrans(".XO", "012")), 3)

    def diagram(self):
        return Diagram(rows=self.rows())


class Points(Noughts):
    def view(self):
        return {mark: list({NAMES[cell] for cell in self.cells_of(mark)}) for mark in "XO"}

    def diagram(self):
        points = {name: (cell % 3 * 0.5, cell // 3 * 0.5) for cell, name in enumerate(NAMES)}
        return Diagram(points=points, pieces=dict(zip(NAMES, self.cells, strict=True)))


class Mark(Enum):
    CROSS = "X"
    NOUGHT = "O"


class NestedEnums(Noughts):
    def view(self):
        grid = [[None if each == "." else Mark(each) for each in row] for row in self.rows()]
        return {"state": {"grid": grid}, **({"over": True} if self.outcome() else {})}


class NestedWords(Noughts):
    def view(self):
        words = {".": "empty", "X": "black", "O": "white"}
        return {"grid": [[words[each] for each in row] for row in self.rows()]}


class NestedPairs(Noughts):
    def view(self):
        pairs = {".": None, "X": ("man", 0), "O": ("man", 1)}
        return {"grid": [[pairs[each] for each in row] for row in self.rows()]}


class Array(Noughts):
    def view(self):
        return {"grid": np.array(["O.X".index(each) - 1 for each in self.cells]).reshape(3, 3)}


class Occupied(Noughts):
    def view(self):
        return {"on": {NAMES[cell]: mark for mark in "XO" for cell in self.cells_of(mark)}}


class Fen(Noughts):
    def view(self):
        text = "/".join(self.rows()).replace("...", "3").replace("..", "2").replace(".", "1")
        return {"fen": f"{text} {'xo'[self.to_move()]}"}


class OneString(Noughts):
    def view(self):
        return {"board": "\n".join(self.rows())}


@dataclass(frozen=True)
class Variant(Board):
    """It leaves all to another board."""

    inner: Board = field(default_factory=Noughts)

    @property
    def cells(self):
        return self.inner.cells

    def to_move(self):
        return self.inner.to_move()

    def legal_moves(self):
        return self.inner.legal_moves()

    def play(self, move):
        return Variant(self.inner.play(move))

    def outcome(self):
        return self.inner.outcome()


class MineAndTheirs(WithRows):
    def key(self):
        marks = "OX" if self.to_move() else "XO"
        return tuple(sum(1 << cell for cell in self.cells_of(mark)) for mark in marks)


class Frozensets(Noughts):
    def key(self):
        return frozenset(frozenset({NAMES[n], mark}) for n, mark in enumerate(self.cells))


class OnlyHash(Noughts):
    def key(self):
        return hash(self.cells)


@dataclass(frozen=True)
class WithJunk(Noughts):
    history: tuple = ()

    def play(self, move):
        return replace(super().play(move), history=(*self.history, move))

    def key(self):
        return self.cells, self.history, hash(self.cells)

    def view(self):
        return {
            "rows": self.rows(),
            "moves": list(self.history),
            "zobrist": Random(self.cells).getrandbits(64),
            "digest": f"{Random(self.cells).getrandbits(128):032x}",
            "serial": next(_serial_numbers),
            "neighbours": _NEIGHBOURS,
        }


_serial_numbers = itertools.count()
_NEIGHBOURS = [[1, 3]] * 3000


class ByHand(Board):
    """Tic-tac-toe as a class with slots, which keeps its parent and its legal moves."""

    __slots__ = ("__marks", "_moves", "parent")

    def __init__(self, cells="." * 9, parent=None):
        self.__marks = list(cells)
        self._moves = None
        self.parent = parent

    @property
    def cells(self):
        return "".join(self.__marks)

    def __eq__(self, board):
        return isinstance(board, ByHand) and self.cells == board.cells

    def __hash__(self):
        return hash(self.cells)

    def to_move(self):
        return Noughts(self.cells).to_move()

    def legal_moves(self):
        if self._moves is None:
            self._moves = Noughts(self.cells).legal_moves()
        return self._moves

    def play(self, move):
        return ByHand(Noughts(self.cells).play(move).cells, self)

    def outcome(self):
        return Noughts(self.cells).outcome()


@dataclass(frozen=True)
class OnlyMoves(Board):
    """Tic-tac-toe that keeps nothing but the moves so far."""

    moves: tuple = ()

    @cached_property
    def board(self):
        board = Noughts()
        for move in self.moves:
            board = board.play(move)
        return board

    @property
    def cells(self):
        return self.board.cells

    def to_move(self):
        return len(self.moves) % 2

    def legal_moves(self):
        return self.board.legal_moves()

    def play(self, move):
        return OnlyMoves((*self.moves, move))

    def outcome(self):
        return self.board.outcome()


class Crowned(Noughts):
    """Only its diagram shows that a mark opposite another of its kind is a king."""

    def view(self):
        return {"rows": self.rows()}

    def diagram(self):
        kings = [n for n in range(9) if self.cells[n] == self.cells[8 - n] != "."]
        return Diagram(rows=self.rows(), glyphs={divmod(n, 3): "K" for n in kings})


class NumberedMoves(WithRows):
    """A move is its place in the list of empty cells."""

    def legal_moves(self):
        return [str(number) for number, _ in enumerate(super().legal_moves())]

    def play(self, move):
        return super().play(NAMES[self.cells_of(".")[int(move)]])


class LongNames(WithRows):
    """A move's name has the whole board in it, so most are rare or never seen."""

    def legal_moves(self):
        return [f"{move}/{self.cells}" for move in super().legal_moves()]

    def play(self, move):
        return super().play(move[:2])


@dataclass(frozen=True)
class Towers(Board):
    """Raise a cell and own it, or pass once. A third storey wins. A second earns another move."""

    owners: str = "." * 9
    heights: tuple = (0,) * 9
    passes: tuple = (1, 1)
    side: int = 0

    def to_move(self):
        return self.side

    def legal_moves(self):
        return [] if self.outcome() else NAMES + ["pass"] * self.passes[self.side]

    def play(self, move):
        if move == "pass":
            passes = (0, self.passes[1]) if self.side == 0 else (self.passes[0], 0)
            return replace(self, passes=passes, side=other(self.side))
        cell = NAMES.index(move)
        owners = self.owners[:cell] + "XO"[self.side] + self.owners[cell + 1 :]
        heights = tuple(height + (n == cell) for n, height in enumerate(self.heights))
        side = self.side if heights[cell] >= 2 else other(self.side)
        return Towers(owners, heights, self.passes, side)

    def outcome(self):
        return Outcome(self.side) if 3 in self.heights else None

    def view(self):
        return {
            "rows": [self.owners[n : n + 3] for n in (0, 3, 6)],
            "heights": [list(self.heights[n : n + 3]) for n in (0, 3, 6)],
            "passes": list(self.passes),
        }


@dataclass(frozen=True)
class Stacks(Board):
    """Drop discs into four columns until one has four."""

    columns: tuple = ((),) * 4

    def to_move(self):
        return sum(map(len, self.columns)) % 2

    def legal_moves(self):
        return [] if self.outcome() else list("0123")

    def play(self, move):
        columns = list(self.columns)
        columns[int(move)] += (self.to_move(),)
        return Stacks(tuple(columns))

    def outcome(self):
        return Outcome(other(self.to_move())) if 4 in map(len, self.columns) else None


class Purse(NamedTuple):
    hand: tuple
    money: float


EMPTY_PURSE = Purse((), 0.0)


@dataclass(frozen=True)
class Market(Board):
    """Piles with large counts, pieces in hand and fractions. It never ends."""

    pile: int = 5000
    debt: int = 0
    purse: Purse = EMPTY_PURSE
    side: int = 0

    def to_move(self):
        return self.side

    def legal_moves(self):
        return ["take1", "take7", "borrow", "buyP", "buyN", "earn"]

    def play(self, move):
        pile, debt, (hand, money) = self.pile, self.debt, self.purse
        if move.startswith("take"):
            pile -= int(move[-1])
        elif move.startswith("buy"):
            hand = tuple(sorted((*hand, move[-1]))) if len(hand) < 4 else ()
        elif move == "borrow":
            debt -= 1
        else:
            money = (money + 0.125) % 3
        return Market(pile, debt, Purse(hand, money), other(self.side))

    def outcome(self):
        return None


@dataclass(frozen=True)
class OneMove(Board):
    """Choose one of `count` moves. The first wins."""

    count: int = 3
    chosen: str = ""

    def to_move(self):
        return 0

    def legal_moves(self):
        return [] if self.chosen else [str(number) for number in range(self.count)]

    def play(self, move):
        return replace(self, chosen=move)

    def outcome(self):
        return Outcome(int(self.chosen != "0")) if self.chosen else None


@dataclass(frozen=True)
class Honeycomb(Board):
    """Fill a hexagon of 61 hexagons, which is drawn on every other column."""

    marks: tuple = (frozenset(), frozenset())
    cells = tuple((y, x) for y in range(9) for x in range(abs(y - 4), 17 - abs(y - 4), 2))

    def to_move(self):
        return len(self.marks[0]) - len(self.marks[1])

    def legal_moves(self):
        taken = self.marks[0] | self.marks[1]
        return [f"{y}_{x}" for y, x in self.cells if (y, x) not in taken]

    def play(self, move):
        marks = list(self.marks)
        marks[self.to_move()] |= {tuple(map(int, move.split("_")))}
        return Honeycomb(tuple(marks))

    def outcome(self):
        return None if self.legal_moves() else Outcome(int((4, 8) in self.marks[1]))

    def diagram(self):
        marks = dict.fromkeys(self.cells, ".")
        marks |= dict.fromkeys(self.marks[0], "X") | dict.fromkeys(self.marks[1], "O")
        return Diagram(rows=["".join(marks.get((y, x), " ") for x in range(17)) for y in range(9)])
