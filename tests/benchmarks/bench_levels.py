"""The ladder: each level of `computer` against the one below it."""

import sys

from plyground import Registry
from tests.benchmarks.matches import STRANGERS, strength

SECONDS = 0.1
# For each board: the plies of an opening, and the games up to level 6 and above it.
BOARDS = {
    "connect4": (3, 200, 200),
    "checkers": (3, 100, 40),
    "othello": (4, 100, 40),
    "gomoku": (2, 100, 40),
    "hex": (2, 200, 100),
    "ultimate": (2, 200, 100),
    "openspiel:game=breakthrough,rows=6,columns=6": (2, 200, 100),
}


def step(board, level, registry):
    upper, lower = (f"computer:level={each},seconds={SECONDS}" for each in (level, level - 1))
    plies, lower_games, upper_games = BOARDS[board]
    strength(
        board,
        upper,
        lower,
        games=lower_games if level <= 6 else upper_games,
        seconds=10,
        opening_plies=plies,
        name=f"level {level} against {level - 1}",
        registry=registry,
    )


if __name__ == "__main__":
    registry = Registry.load(STRANGERS)
    for board in sys.argv[1:] or BOARDS:
        for level in range(2, 11):
            step(board, level, registry)
