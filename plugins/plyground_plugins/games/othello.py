"""Othello. Side 0, drawn as X, is Black.

A set of squares is an integer with a bit for each:

        a  b  c  d  e  f  g  h
    1   0  1  2  3  4  5  6  7
    2   8  9 10 11 12 13 14 15
              ...
    8  56 57 58 59 60 61 62 63

So shifting a set left by 1, 7, 8 or 9 moves every square in it one step along a line.
"""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from plyground import (
    Board,
    Diagram,
    IllegalMoveError,
    Move,
    Outcome,
    RegisterBoard,
    Side,
    hookimpl,
    other,
)
from plyground_plugins.games.views import OthelloView

PASS = "pass"
NAMES = [column + row for row in "12345678" for column in "abcdefgh"]
_BITS = {name: 1 << square for square, name in enumerate(NAMES)}
_OTHER_MARKS = str.maketrans("*BW.", "XXO-")  # as other programs write a position
_ALL = 2**64 - 1
_INNER_COLUMNS = 0x7E7E7E7E7E7E7E7E  # a run of discs within these cannot wrap round an edge
# For each of the four lines through a square: its shift, and the squares that a run may cover.
_LINES = ((1, _INNER_COLUMNS), (7, _INNER_COLUMNS), (8, _ALL), (9, _INNER_COLUMNS))


def _named(names: str) -> int:
    """The set of the squares with these names."""
    return sum(_BITS[name] for name in names.split())


# Each corner, the square diagonally next to it, and the two beside it.
_CORNERS = [
    (_named("a1"), _named("b2"), _named("b1 a2")),
    (_named("h1"), _named("g2"), _named("g1 h2")),
    (_named("a8"), _named("b7"), _named("b8 a7")),
    (_named("h8"), _named("g7"), _named("g8 h7")),
]


def _squares(discs: int) -> Iterator[int]:
    """The number of each square in a set, lowest first."""
    while discs:
        lowest = discs & -discs
        yield lowest.bit_length() - 1
        discs ^= lowest


def _legal_squares(mine: int, theirs: int) -> int:
    """The empty squares at the far end of a run of `theirs` that starts next to one of `mine`."""
    found = 0
    for step, allowed in _LINES:
        run = theirs & allowed
        up = (mine << step) & run
        down = (mine >> step) & run
        while up or down:
            up <<= step
            down >>= step
            found |= up | down
            up &= run
            down &= run
    return found & ~(mine | theirs) & _ALL


def _flips(disc: int, mine: int, theirs: int) -> int:
    """The discs of `theirs` that a new `disc` traps against one of `mine`."""
    flipped = 0
    for step, allowed in _LINES:
        run = theirs & allowed

        passed = 0
        square = disc << step
        while square & run:
            passed |= square
            square <<= step
        if square & mine:
            flipped |= passed

        passed = 0
        square = disc >> step
        while square & run:
            passed |= square
            square >>= step
        if square & mine:
            flipped |= passed
    return flipped


@dataclass(frozen=True, repr=False)
class Othello(Board):
    """A position. `mine` are the discs of the side to move."""

    mine: int
    theirs: int
    side: Side

    def __repr__(self) -> str:
        return f"<othello {self.view()['fen']}>"

    def to_move(self) -> Side:
        return self.side

    def legal_moves(self) -> Sequence[Move]:
        if self._legal:
            return [NAMES[square] for square in _squares(self._legal)]
        return [] if self.outcome() else [PASS]

    def play(self, move: Move) -> Self:
        disc = _BITS.get(move, 0) & self._legal
        if not disc:  # it is a pass, or is spelt in another way, or is illegal
            disc = _BITS.get(self.parse_move(str(move)), 0)
        flipped = _flips(disc, self.mine, self.theirs)
        return type(self)(self.theirs ^ flipped, self.mine | flipped | disc, other(self.side))

    def outcome(self) -> Outcome | None:
        if self._legal or _legal_squares(self.theirs, self.mine):
            return None
        black, white = self._counts()
        if black == white:
            return Outcome(None, "equal_discs")
        return Outcome(0 if black > white else 1, "more_discs")

    def key(self) -> Hashable:
        return self.mine, self.theirs, self.side

    def parse_move(self, text: str) -> Move:
        """A square in either case, as `f5` or `5f`. Records write a pass as `pa`, `ps` or `--`."""
        legal = self.legal_moves()
        typed = re.sub(r"[\s,]", "", text).lower()
        if not legal:
            raise IllegalMoveError("the game is already over")
        move = typed
        if typed in ("pa", "ps", "--"):
            move = PASS
        elif typed[::-1] in _BITS:
            move = typed[::-1]
        if move in legal:
            return move
        if move == PASS:
            problem = "you may pass only when you have no move"
        elif move not in _BITS:
            problem = f"{text[:20]!r} is not a square, from a1 at the top left to h8"
        elif _BITS[move] & (self.mine | self.theirs):
            problem = f"{move} is taken"
        else:
            problem = f"{move} would flip no disc"
        raise IllegalMoveError(f"{problem}; choose from {', '.join(legal)}")

    def evaluate(self) -> float:
        """Corners, keeping clear of empty corners, and having more moves. Discs count late."""
        mine, theirs = self.mine, self.theirs

        def lead(squares: int) -> int:
            return (mine & squares).bit_count() - (theirs & squares).bit_count()

        score = 8 * (self._legal.bit_count() - _legal_squares(theirs, mine).bit_count())
        for corner, diagonal, beside in _CORNERS:
            if corner & (mine | theirs):
                score += 90 * lead(corner) + 10 * lead(beside)
            else:
                score -= 40 * lead(diagonal) + 12 * lead(beside)
        score += max(0, (mine | theirs).bit_count() - 50) * lead(_ALL)
        return score / (abs(score) + 200)

    def view(self) -> OthelloView:
        rows = self._rows()
        black, white = self._counts()
        fen = f"{''.join(rows).replace('.', '-')} {'XO'[self.side]}"
        return {"width": 8, "height": 8, "rows": rows, "black": black, "white": white, "fen": fen}

    def diagram(self) -> Diagram:
        targets = {NAMES[square]: divmod(square, 8) for square in _squares(self._legal)}
        black, white = self._counts()
        caption = f"Black {black}, White {white}"
        if not targets and not self.outcome():
            caption += ". The only move is pass."
        return Diagram(
            rows=self._rows(),
            column_labels="abcdefgh",
            row_labels="12345678",
            targets=targets,
            dotted=tuple(targets.values()),
            sides=("Black", "White"),
            ground="green",
            caption=caption,
        )

    @cached_property
    def _legal(self) -> int:
        """The squares on which the side to move can put a disc."""
        return _legal_squares(self.mine, self.theirs)

    def _discs(self) -> tuple[int, int]:
        """Black's, and White's."""
        return (self.theirs, self.mine) if self.side else (self.mine, self.theirs)

    def _counts(self) -> tuple[int, int]:
        black, white = self._discs()
        return black.bit_count(), white.bit_count()

    def _rows(self) -> list[str]:
        black, white = self._discs()
        marks = ""
        for bit in _BITS.values():
            if bit & black:
                marks += "X"
            elif bit & white:
                marks += "O"
            else:
                marks += "."
        return [marks[start : start + 8] for start in range(0, 64, 8)]


def othello(fen: str | None = None) -> Board:
    """Trap lines of discs to flip them, and end with the most.

    This is also called Reversi. Black (X) starts. Put a disc so that a straight line of your
    opponent's discs lies between it and another of yours. Every such line, across, down or
    diagonal, flips to your colour. A side that can flip nothing must play `pass`. When neither side
    can, the one with more discs wins.

    A move is a square, such as f5, and a1 is the top left. `fen` sets the start: 64 squares by rows
    as X, O or -, and then X or O for the side to move.
    """
    if fen is None:
        return Othello(_named("e4 d5"), _named("d4 e5"), 0)
    marks = re.sub(r"[\s/]", "", fen.partition(";")[0]).upper().translate(_OTHER_MARKS)
    if not re.fullmatch("[XO-]{64}[XO]", marks):
        raise ValueError("fen must be 64 squares as X, O or -, and then X or O for who moves")
    black = sum(1 << square for square in range(64) if marks[square] == "X")
    white = sum(1 << square for square in range(64) if marks[square] == "O")
    return Othello(black, white, 0) if marks[64] == "X" else Othello(white, black, 1)


@hookimpl
def register_boards(register: RegisterBoard) -> None:
    register("othello", othello, title="Othello", order=50, later_options=["fen"])
