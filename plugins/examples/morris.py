"""Nine Men's Morris, as a plugin in one file: plyground --plugin morris.py play --board morris

It shows a board of points and lines, and moves that take several clicks.

    7  .--------.--------.
    6  |  .-----.-----.  |
    5  |  |  .--.--.  |  |
    4  .--.--.     .--.--.
    3  |  |  .--.--.  |  |
    2  |  .-----.-----.  |
    1  .--------.--------.
       a  b  c  d  e  f  g
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from plyground import Board, Diagram, Outcome, hookimpl, other

ACROSS = "a7 d7 g7, b6 d6 f6, c5 d5 e5, a4 b4 c4, e4 f4 g4, c3 d3 e3, b2 d2 f2, a1 d1 g1"
DOWN = "a7 a4 a1, b6 b4 b2, c5 c4 c3, d7 d6 d5, d3 d2 d1, e5 e4 e3, f6 f4 f2, g7 g4 g1"
LINES = [line.split() for line in f"{ACROSS}, {DOWN}".split(",")]
POINTS = ACROSS.replace(",", "").split()
QUIET_PLIES = 50  # so many with no placing and no capture are a draw

# Search asks for the legal moves very often, so what never changes is worked out once.
LINKS = [set(pair) for line in LINES for pair in pairwise(line)]
NEIGHBOURS = {point: [near for near in POINTS if {point, near} in LINKS] for point in POINTS}
PARTNERS = {point: [set(line) - {point} for line in LINES if point in line] for point in POINTS}
"""For each of a point's two lines, the other two points on it."""


def makes_mill(men, point):
    """Whether a man on the point is in a line with two of these men."""
    across, down = PARTNERS[point]
    return across <= men or down <= men


def in_order(men):
    """A set has no fixed order, and legal moves must have one."""
    return [point for point in POINTS if point in men]


@dataclass(frozen=True)
class Morris(Board):
    men: tuple[frozenset[str], frozenset[str]]
    """The points of White's men, and of Black's."""
    hand: tuple[int, int]
    """How many men each side has still to place."""
    flying: bool
    quiet_plies: int = 0
    side: int = 0

    def to_move(self):
        return self.side

    def legal_moves(self):
        if self.outcome():
            return []
        mine = self.men[self.side]
        captures = []
        others = []
        for start, end in self._steps:
            step = f"{start}-{end}" if start else end
            # The first test is quick. The second leaves out the man that is moving.
            if makes_mill(mine, end) and makes_mill(mine - {start}, end) and self._prey:
                captures += [f"{step}x{point}" for point in self._prey]
            else:
                others.append(step)
        return captures + others  # a search is quicker if it tries the captures first

    def play(self, move):
        step, _, taken = move.partition("x")
        start, _, end = step.rpartition("-")
        rival = other(self.side)
        men = list(self.men)
        men[self.side] = men[self.side] - {start} | {end}
        men[rival] = men[rival] - {taken}
        hand = list(self.hand)
        if not start:
            hand[self.side] -= 1
        quiet_plies = self.quiet_plies + 1 if start and not taken else 0
        return Morris(tuple(men), tuple(hand), self.flying, quiet_plies, rival)

    def outcome(self):
        if self._men_left(self.side) < 3:
            return Outcome(other(self.side), "two_men_left")
        if not self._steps:
            return Outcome(other(self.side), "blocked")
        if self.quiet_plies >= QUIET_PLIES:
            return Outcome(None, "no_progress")
        return None

    def evaluate(self):
        lead = self._strength(self.side) - self._strength(other(self.side))
        return lead / (abs(lead) + 30)

    def view(self):
        return {
            "white": in_order(self.men[0]),
            "black": in_order(self.men[1]),
            "hand": list(self.hand),
            "quiet_plies": self.quiet_plies,
        }

    def diagram(self):
        # What to click for each move, and which man it takes, are worked out from the pieces.
        white, black = self.men
        return Diagram(
            points={point: ("abcdefg".index(point[0]), 7 - int(point[1])) for point in POINTS},
            pieces=dict.fromkeys(white, "X") | dict.fromkeys(black, "O"),
            lines=LINES,
            sides=("White", "Black"),
            caption=f"In hand: White {self.hand[0]}, Black {self.hand[1]}.",
        )

    @cached_property
    def _steps(self):
        """Each (start, end) that a man can go. The start is "" for a man that is placed."""
        mine = self.men[self.side]
        taken = self.men[0] | self.men[1]
        if self.hand[self.side]:
            return [("", end) for end in POINTS if end not in taken]
        flies = self.flying and len(mine) == 3
        return [
            (start, end)
            for start in in_order(mine)
            for end in (POINTS if flies else NEIGHBOURS[start])
            if end not in taken
        ]

    @cached_property
    def _prey(self):
        """The men that a mill may take: those in no mill, unless all of them are in one."""
        theirs = self.men[other(self.side)]
        loose = {point for point in theirs if not makes_mill(theirs, point)}
        return in_order(loose or theirs)

    def _men_left(self, side):
        return len(self.men[side]) + self.hand[side]

    def _strength(self, side):
        """Men count for most, and then room to move."""
        taken = self.men[0] | self.men[1]
        room = sum(near not in taken for point in self.men[side] for near in NEIGHBOURS[point])
        return 10 * self._men_left(side) + room


def morris(men: int = 9, flying: bool = True):
    """Make lines of three to take your opponent's men.

    Take turns to place your men on empty points, White first. After that, slide one along a line
    to the next point. Three in a line are a mill: whenever you make one, take an opposing man, from
    outside a mill if you can. With three men left you may fly to any empty point, unless
    flying=false. You lose with two men, or with no move. 25 moves each with no placing and no
    capture are a draw.

    Type d2 to place a man and d2-d3 to move one. To take the man on a1 too, add xa1.
    """
    if not 3 <= men <= 11:
        raise ValueError("men must be from 3 to 11")
    return Morris((frozenset(), frozenset()), (men, men), flying)


@hookimpl
def register_boards(register):
    register("morris", morris, title="Nine Men's Morris")
