"""What a search found."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self, TypeAlias

from plyground.core.moves import Move

Value: TypeAlias = Literal["win", "draw", "loss", "unknown"]


@dataclass(frozen=True)
class Solution:
    """A position's exact value for the side to move.

    `plies` counts to the end when the winner hurries and the loser delays, and is None unless the
    position is won or lost. `moves`, when asked for, gives each move's value for the same side,
    the move itself counted.
    """

    value: Value
    plies: int | None = None
    moves: Mapping[Move, "Solution"] = field(default_factory=dict, kw_only=True, hash=False)

    def to_json(self) -> dict[str, object]:
        """The value as `solve --json` gives it."""
        moves = {move: each.to_json() for move, each in self.moves.items()}
        return {"value": self.value, "plies": self.plies, **({"moves": moves} if moves else {})}


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """What a search found, for the side to move."""

    lines: dict[Move, tuple[Move, ...]]
    """The best moves, in the board's order, each with the play expected to follow from it."""
    score: float = 0.0
    """In [-1, 1]: a guess, unless `value` is known."""
    value: Value = "unknown"
    plies: int | None = None
    """A won or lost game ends within this many. It is None if only the result is proven."""
    depth: int = 0
    nodes: int = 0
    out_of_time: bool = False
    """The clock ended the search, so another run may choose otherwise."""
    each_move: Mapping[Move, "Analysis"] = field(default_factory=dict, repr=False)
    """If asked for, every legal move with its own analysis, for the same side."""

    @property
    def moves(self) -> tuple[Move, ...]:
        """The best moves: all are equally good, as far as the search saw."""
        return tuple(self.lines)

    def _proven(self, solution: Solution) -> Self:
        return replace(
            self,
            score={"win": 1.0, "loss": -1.0}.get(solution.value, 0.0),
            value=solution.value,
            plies=solution.plies,
            depth=self.depth or solution.plies or 0,
        )

    def _rank(self) -> tuple[float, int, float]:
        """Higher is better. A proof beats a guess, the winner hurries and the loser delays."""
        sign = {"win": 1, "loss": -1}.get(self.value, 0)
        return self.score, sign, -sign * (10**6 if self.plies is None else self.plies)
