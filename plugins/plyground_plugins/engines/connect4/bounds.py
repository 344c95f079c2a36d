"""What is known of a board's score. This is plain Python, so it needs no Numba.

A score is for the side to move, and 0 is a draw. A win by a move that is made with n cells empty
scores (n + 1) // 2, so that a shorter mate distance scores more. A loss is the negative of the
opponent's win. On 7x6 that is the scale of Pascal Pons' test sets.
"""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Event
from typing import NamedTuple, Self

from plyground import Analysis, Move, Solution
from plyground_plugins.games.in_a_row.board import InARow

UNLIMITED_NODES = 2**62
UNBOUNDED = 64
"""More than any score."""
_QUICK_WIN = 9  # a score above this is a win in the next few plies


class Bounds(NamedTuple):
    """The score is at least `lower` and at most `upper`."""

    lower: int
    upper: int
    move: Move | None = None
    """A move that scores `lower` or more, if one is known."""

    @classmethod
    def widest(cls, board: InARow) -> Self:
        """From a loss to the opponent's next move, to a win with this one."""
        empties = empties_of(board)
        return cls(-(empties // 2), (empties + 1) // 2)

    @property
    def is_exact(self) -> bool:
        """Whether the score is known, and so the length of the game."""
        return self.lower == self.upper

    @property
    def is_decided(self) -> bool:
        """Whether it is known who wins."""
        return self.lower > 0 or self.upper < 0 or self.is_exact


@dataclass
class Budget:
    """What a series of searches may use, and how many nodes they have used."""

    deadline: float = math.inf
    """On `time.perf_counter`."""
    nodes: int = UNLIMITED_NODES
    threads: int = 1
    stop: Event | None = None
    spent: int = 0

    def is_used_up(self) -> bool:
        """Whether the searches must end."""
        if self.stop is not None and self.stop.is_set():
            return True
        return self.spent >= self.nodes or time.perf_counter() > self.deadline


def next_target(lower: int, upper: int) -> int:
    """The score to ask about next, which is above `lower` and no more than `upper`.

    An extreme score is a question about the next few plies, and cheap. Ruling those out first finds
    a quick win quickly. After that it is cheapest to ask who wins, and walk outwards from there.
    """
    if upper > _QUICK_WIN and upper >= -lower:
        return max(lower + 1, upper - upper // 4)
    if lower < -_QUICK_WIN and -lower > upper:
        return min(upper, lower + 1 + -lower // 4)
    return lower + 1 if lower >= 0 else min(upper, 1)


def empties_of(board: InARow) -> int:
    """The number of empty cells."""
    return board.rules.width * board.rules.height - (board.mine | board.theirs).bit_count()


def centre_first(board: InARow) -> list[Move]:
    """The legal moves, from the middle column outwards."""
    middle = (board.rules.width + 1) / 2
    return sorted(board.legal_moves(), key=lambda move: abs(int(move) - middle))


def solution_of(score: int, empties: int) -> Solution:
    """A score as a value and plies. The mover plays the odd plies, and the opponent the even."""
    if score > 0:
        return Solution("win", 2 * ((empties + 1) // 2 - score) + 1)
    if score < 0:
        return Solution("loss", 2 * (empties // 2 + score) + 2)
    return Solution("draw")


def analysis_of(
    board: InARow, bounds: Bounds, moves: Sequence[Move], nodes: int = 0, out_of_time: bool = False
) -> Analysis:
    """What the bounds prove, with these as the best moves; or a guess that is within them."""
    lines: dict[Move, tuple[Move, ...]] = {move: (move,) for move in sorted(moves)}
    if not bounds.is_decided:
        guess = max(min(board.evaluate(), bounds.upper), bounds.lower)
        return Analysis(lines=lines, score=float(guess), nodes=nodes, out_of_time=out_of_time)
    # The bound that is nearer to a draw is the longest that the game can last.
    empties = empties_of(board)
    slowest = solution_of(bounds.lower if bounds.lower > 0 else bounds.upper, empties)
    return Analysis.proven(
        slowest.value,
        slowest.plies,
        lines=lines,
        depth=slowest.plies or empties,
        nodes=nodes,
        out_of_time=out_of_time,
    )
