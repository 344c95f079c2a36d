"""A game's boards and moves as numbers, which is how a neural network takes them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from plyground.core.moves import Move

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

UNNUMBERED = -1
"""What `move_numbers` gives for a move that has no number of its own."""


class Encoding(ABC):
    """One is worked out for any game. A board may be registered with a better one.

    It need not say whose turn it is, since that is always added. Its symmetries are found by trial.
    Threads share one, and each process makes its own, so it must keep nothing between calls.
    """

    move_count: int
    """How many numbers the moves have."""
    planes: tuple[int, int, int] = (0, 0, 0)
    """How many planes an observation starts with, and their height and width.

    A plane has a number for each cell, row by row, such as 1 where there is a white king.
    Show the board the same way up, and in the same colours, whoever is to move.
    """

    @abstractmethod
    def observe(self, board: Any) -> "ArrayLike":
        """The board as a flat list of numbers, best from 0 to 1. Every board has as many."""

    @abstractmethod
    def move_numbers(self, board: Any, moves: Sequence[Move]) -> Sequence[int]:
        """A different number for each of these legal moves, from 0 to below `move_count`."""
