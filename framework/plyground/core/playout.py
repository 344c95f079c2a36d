"""A board's own fast way to play random games, which it may give when it is registered."""

from collections.abc import Hashable, Sequence
from random import Random
from typing import Any, Protocol, TypeAlias

Played: TypeAlias = tuple[list[Hashable], list[Hashable]]
"""The keys of the moves that side 0 played, and of those that side 1 played."""


class Playout(Protocol):
    """Monte Carlo tree search judges a position by random games, which are called playouts."""

    def move_keys(self, board: Any, moves: Sequence[str]) -> Sequence[Hashable]:
        """What stands for each of these legal moves in `Played`. It may be the move itself."""

    def run(self, board: Any, rng: Random, played: Played) -> float:
        """Play one random game, and add its moves to `played`, which may hold the one before.

        The result is side 0's points: 1 for a win, a half for a draw and 0 for a loss.
        """
