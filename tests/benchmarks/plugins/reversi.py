"""Othello as a newcomer would write it, with no engine and no evaluation. A move is a square."""

from dataclasses import dataclass

from plyground import Board, Outcome, hookimpl, other

NAMES = [column + row for row in "12345678" for column in "abcdefgh"]
SQUARES = {name: square for square, name in enumerate(NAMES)}
ALL = 2**64 - 1
NOT_A, NOT_H = 0xFEFEFEFEFEFEFEFE, 0x7F7F7F7F7F7F7F7F
# Each direction's step, and the squares that a step can reach without wrapping round an edge.
DIRECTIONS = [(1, NOT_A), (9, NOT_A), (-7, NOT_A), (8, ALL)]
DIRECTIONS += [(-1, NOT_H), (-9, NOT_H), (7, NOT_H), (-8, ALL)]


def _shifted(squares, step, reachable):
    return (squares << step if step > 0 else squares >> -step) & reachable


def _playable(mine, theirs):
    found = 0
    for step, reachable in DIRECTIONS:
        run = _shifted(mine, step, reachable) & theirs
        while run:
            run = _shifted(run, step, reachable)
            found |= run
            run &= theirs
    return found & ~(mine | theirs)


@dataclass(frozen=True)
class Reversi(Board):
    discs: tuple[int, int] = (1 << 28 | 1 << 35, 1 << 27 | 1 << 36)
    side: int = 0

    def to_move(self):
        return self.side

    def legal_moves(self):
        playable = _playable(self.discs[self.side], self.discs[other(self.side)])
        if playable:
            return [name for name, square in SQUARES.items() if playable >> square & 1]
        return [] if self.outcome() else ["pass"]

    def play(self, move):
        if move == "pass":
            return Reversi(self.discs, other(self.side))
        mine, theirs = self.discs[self.side], self.discs[other(self.side)]
        disc = gained = 1 << SQUARES[move]
        for step, reachable in DIRECTIONS:
            run, square = 0, _shifted(disc, step, reachable)
            while square & theirs:
                run, square = run | square, _shifted(square, step, reachable)
            if square & mine:
                gained |= run
        discs = mine | gained, theirs & ~gained
        return Reversi(discs[::-1] if self.side else discs, other(self.side))

    def outcome(self):
        black, white = self.discs
        if _playable(black, white) or _playable(white, black):
            return None
        lead = black.bit_count() - white.bit_count()
        return Outcome(None if lead == 0 else int(lead < 0), "no_moves")

    def view(self):
        black, white = self.discs
        cells = "".join(
            "X" if black >> i & 1 else "O" if white >> i & 1 else "." for i in range(64)
        )
        return {"rows": [cells[i : i + 8] for i in range(0, 64, 8)]}


def reversi():
    """Trap your opponent's discs to turn them over. Whoever has more at the end wins."""
    return Reversi()


@hookimpl
def register_boards(register):
    register("reversi", reversi)
