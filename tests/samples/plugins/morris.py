"""Nine Men's Morris, as a Plyground plugin.

    plyground --plugin morris.py play human minimax --board morris

Place nine men (`d2`), then slide them along the lines (`d2-d3`); with three left they may fly.
Three in a line is a mill, which takes a man (`d2xa1`, `d2-d3xa1`), one outside a mill if possible.
A side loses with two men or no move. Fifty plies with no placing or capture are a draw.
"""

from dataclasses import dataclass

from plyground import Board, Diagram, Outcome, hookimpl, other

POINTS = [
    "a7",
    "d7",
    "g7",
    "b6",
    "d6",
    "f6",
    "c5",
    "d5",
    "e5",
    "a4",
    "b4",
    "c4",
    "e4",
    "f4",
    "g4",
    "c3",
    "d3",
    "e3",
    "b2",
    "d2",
    "f2",
    "a1",
    "d1",
    "g1",
]
INDEX = {name: i for i, name in enumerate(POINTS)}
CELLS = [(7 - int(name[1]), "abcdefg".index(name[0])) for name in POINTS]
LINES = [
    [INDEX[line[i : i + 2]] for i in (0, 2, 4)]
    for line in [
        "a7d7g7",
        "b6d6f6",
        "c5d5e5",
        "a4b4c4",
        "e4f4g4",
        "c3d3e3",
        "b2d2f2",
        "a1d1g1",
        "a7a4a1",
        "b6b4b2",
        "c5c4c3",
        "d7d6d5",
        "d3d2d1",
        "e5e4e3",
        "f6f4f2",
        "g7g4g1",
    ]
]
MILLS = [sum(1 << i for i in line) for line in LINES]
MILLS_AT = [[mill for mill in MILLS if mill >> i & 1] for i in range(24)]
EDGES = [edge for a, b, c in LINES for edge in ((a, b), (b, c))]
NEIGHBOURS = [sum(1 << a + b - i for a, b in EDGES if i in (a, b)) for i in range(24)]
ALL = (1 << 24) - 1
DRAW_PLIES = 50


def _bits(mask):
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


def _in_mill(men, point):
    across, down = MILLS_AT[point]
    return men & across == across or men & down == down


def _parts(move):
    """The points that a move leaves, reaches and takes. The first and last may be None."""
    step, _, taken = move.partition("x")
    start, _, end = step.rpartition("-")
    return INDEX.get(start), INDEX[end], INDEX.get(taken)


@dataclass(frozen=True)
class Morris(Board):
    men: tuple[int, int] = (0, 0)  # for each side, a bit for each point
    hand: tuple[int, int] = (9, 9)
    flying: bool = True
    quiet: int = 0  # plies since the last placing or capture
    side: int = 0

    def _count(self, side):
        return self.men[side].bit_count() + self.hand[side]

    def _steps(self):
        mine, empty = self.men[self.side], ALL & ~(self.men[0] | self.men[1])
        if self.hand[self.side]:
            return ((None, end) for end in _bits(empty))
        flies = self.flying and mine.bit_count() == 3
        return (
            (start, end)
            for start in _bits(mine)
            for end in _bits(empty if flies else empty & NEIGHBOURS[start])
        )

    def to_move(self):
        return self.side

    def legal_moves(self):
        if self.outcome():
            return []
        mine, theirs = self.men[self.side], self.men[other(self.side)]
        captures, others = [], []
        for start, end in self._steps():
            name = POINTS[end] if start is None else f"{POINTS[start]}-{POINTS[end]}"
            after = (mine if start is None else mine ^ 1 << start) | 1 << end
            if theirs and _in_mill(after, end):
                loose = [i for i in _bits(theirs) if not _in_mill(theirs, i)]
                captures += [f"{name}x{POINTS[i]}" for i in loose or _bits(theirs)]
            else:
                others.append(name)
        return captures + others

    def play(self, move):
        start, end, taken = _parts(move)
        men, hand = list(self.men), list(self.hand)
        men[self.side] |= 1 << end
        if start is None:
            hand[self.side] -= 1
        else:
            men[self.side] ^= 1 << start
        if taken is not None:
            men[other(self.side)] ^= 1 << taken
        quiet = self.quiet + 1 if start is not None and taken is None else 0
        return Morris(tuple(men), tuple(hand), self.flying, quiet, other(self.side))

    def outcome(self):
        if self._count(self.side) < 3:
            return Outcome(other(self.side), "two_men_left")
        if next(self._steps(), None) is None:
            return Outcome(other(self.side), "blocked")
        return Outcome(None, "no_progress") if self.quiet >= DRAW_PLIES else None

    def evaluate(self):
        """Men, and then room to move."""
        empty = ALL & ~(self.men[0] | self.men[1])
        points = [
            10 * self._count(side)
            + sum((NEIGHBOURS[i] & empty).bit_count() for i in _bits(self.men[side]))
            for side in (self.side, other(self.side))
        ]
        lead = points[0] - points[1]
        return lead / (abs(lead) + 30)

    def view(self):
        white, black = ([POINTS[i] for i in _bits(men)] for men in self.men)
        return {"white": white, "black": black, "hand": list(self.hand), "quiet_plies": self.quiet}

    def diagram(self):
        # A Diagram has no lines, so the cells between points hold the characters - and |.
        grid = [[" "] * 7 for _ in range(7)]
        for a, b in EDGES:
            (top, left), (bottom, right) = CELLS[a], CELLS[b]
            for row in range(top, bottom + 1):
                for column in range(left, right + 1):
                    grid[row][column] = "-" if top == bottom else "|"
        for i, (row, column) in enumerate(CELLS):
            grid[row][column] = (
                "X" if self.men[0] >> i & 1 else "O" if self.men[1] >> i & 1 else "."
            )
        parts = {move: _parts(move) for move in self.legal_moves()}
        return Diagram(
            rows=["".join(row) for row in grid],
            column_labels="abcdefg",
            row_labels="7654321",
            sides=("White", "Black"),
            targets={move: CELLS[end] for move, (_, end, _) in parts.items()},
            paths={
                move: [CELLS[start], CELLS[end]]
                for move, (start, end, _) in parts.items()
                if start is not None
            },
            caption=f"In hand: White {self.hand[0]}, Black {self.hand[1]}.",
        )


def morris(men: int = 9, flying: bool = True):
    """Nine Men's Morris: three in a line takes one of your opponent's men."""
    if not 3 <= men <= 11:
        raise ValueError("men must be from 3 to 11")
    return Morris(hand=(men, men), flying=flying)


@hookimpl
def register_boards(register):
    register("morris", morris)
