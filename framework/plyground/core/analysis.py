"""What a search found: a proven `Solution`, or an `Analysis`, which may be a guess."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self, TypeAlias

from plyground.core.board import Board
from plyground.core.moves import Move, Side

Value: TypeAlias = Literal["win", "draw", "loss", "unknown"]

_OPPOSITE: dict[Value, Value] = {"win": "loss", "draw": "draw", "loss": "win", "unknown": "unknown"}
_SCORES: dict[Value, float] = {"win": 1.0, "draw": 0.0, "loss": -1.0, "unknown": 0.0}
_LETTERS: dict[Value, str] = {"win": "W", "draw": "D", "loss": "L", "unknown": "?"}


@dataclass(frozen=True)
class Solution:
    """A position's exact value for the side to move."""

    value: Value
    plies: int | None = None
    """How long a won or lost game lasts, when the winner hurries and the loser delays."""
    moves: Mapping[Move, "Solution"] = field(default_factory=dict, kw_only=True, hash=False)
    """If asked for, each move's value for the same side. Its plies count the move itself."""

    @property
    def worth(self) -> str:
        """The value in brief: `W3` wins in 3 plies, `L` loses, `D` draws and `?` is unknown."""
        return f"{_LETTERS[self.value]}{self.plies or ''}"

    def for_side(self, side: Side, board: Board) -> "Solution":
        """This solution of `board` as `side` sees it, whoever is to move there."""
        if board.to_move() == side:
            return self
        return Solution(_OPPOSITE[self.value], self.plies)

    def to_json(self) -> dict[str, object]:
        """The value as `solve --json` gives it."""
        fields: dict[str, object] = {"value": self.value, "plies": self.plies}
        if self.moves:
            fields["moves"] = {move: each.to_json() for move, each in self.moves.items()}
        return fields


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """What a search found, for the side to move."""

    lines: dict[Move, tuple[Move, ...]] = field(default_factory=dict)
    """The best moves, in the board's order, each with the play expected to follow from it."""
    score: float = 0.0
    """From -1 for a loss to 1 for a win. It is a guess, unless `value` is known."""
    margin: float = 0.0
    """How far off the score may well be by chance, if it comes from random games."""
    value: Value = "unknown"
    plies: int | None = None
    """A won or lost game ends within this many. It is None if only the result is proven."""
    depth: int = 0
    nodes: int = 0
    out_of_time: bool = False
    """The clock ended the search, so another run may choose otherwise."""
    each_move: Mapping[Move, "Analysis"] = field(default_factory=dict, repr=False)
    """If asked for, every legal move with its own analysis, for the same side."""
    model: str = ""
    """The name of the file of the model that guided the search, if one did."""

    @classmethod
    def proven(
        cls,
        value: Value,
        plies: int | None = None,
        *,
        lines: dict[Move, tuple[Move, ...]] | None = None,
        depth: int = 0,
        nodes: int = 0,
        out_of_time: bool = False,
    ) -> Self:
        """The analysis of a proven result. Its score follows from the value."""
        return cls(
            lines=lines or {},
            score=_SCORES[value],
            value=value,
            plies=plies,
            depth=depth or plies or 0,
            nodes=nodes,
            out_of_time=out_of_time,
        )

    @classmethod
    def from_info(cls, info: Mapping[str, object] | None) -> Self | None:
        """What a move's info says of the mover's chances, in the keys that `minimax` uses.

        It has no `lines`. Without a proven `value` or an exact `score` from -1 to 1, this is None.
        """
        if not info or info.get("bound") in ("lower", "upper"):
            return None
        depth = _count_or_none(info.get("depth")) or 0
        match info:
            case {"value": "win" | "draw" | "loss" as value, "plies": plies}:
                plies = _count_or_none(plies)
                return cls(score=_SCORES[value], value=value, plies=plies, depth=depth)
            case {"score": float(score) | int(score)} if not isinstance(score, bool):
                if -1 <= score <= 1:  # NaN fails this too
                    return cls(score=float(score), depth=depth)
        return None

    @property
    def moves(self) -> tuple[Move, ...]:
        """The best moves: all are equally good, as far as the search saw."""
        return tuple(self.lines)

    @property
    def is_proven(self) -> bool:
        """Whether the result is known for certain."""
        return self.value != "unknown"

    @cached_property
    def solution(self) -> Solution:
        """Only the part that is proven."""
        return Solution(self.value, self.plies)

    @property
    def worth(self) -> str:
        """A proof in brief, as a `Solution` gives it; or else the guess, from -99 to +99."""
        if self.is_proven:
            return self.solution.worth
        return f"{round(99 * self.score):+}"

    @property
    def rank(self) -> tuple[float, int, float]:
        """A key to sort by, from worst to best.

        At equal scores a proven win comes after a guess, and a proven loss before one. The winner
        prefers a quick end, and the loser a slow one.
        """
        plies = math.inf if self.plies is None else self.plies
        if self.value == "win":
            return self.score, 1, -plies
        if self.value == "loss":
            return self.score, -1, plies
        return self.score, 0, 0

    def for_side(self, side: Side, board: Board) -> Self:
        """This analysis of `board` as `side` sees it, whoever is to move there."""
        if board.to_move() == side:
            return self
        return replace(self, score=0.0 - self.score, value=_OPPOSITE[self.value])  # never -0.0

    def of_move(self, move: Move, side: Side, after: Board) -> Self:
        """This analysis of the board `after` a move by `side`, as an analysis of that move."""
        reply = next(iter(self.lines.values()), ())
        return replace(
            self.for_side(side, after),
            lines={move: (move, *reply)},
            plies=None if self.plies is None else self.plies + 1,
            depth=self.depth + 1,
        )


def _count_or_none(value: object) -> int | None:
    return value if type(value) is int and value >= 0 else None
