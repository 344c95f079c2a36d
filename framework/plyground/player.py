"""What a player is given, and the ways in which it can answer."""

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from plyground.board import Board, Move, Side
from plyground.errors import SpecError

ForfeitCode: TypeAlias = Literal["illegal_move", "crash", "timeout", "disconnect"]


@dataclass(frozen=True, kw_only=True, slots=True)
class Limit:
    """What one move or one solve may spend. `seconds=None` is no clock."""

    seconds: float | None = None
    threads: int = 1

    def __post_init__(self) -> None:
        if not (self.seconds is None or self.seconds >= 0) or self.threads < 1:
            raise SpecError(f"{self} is impossible: seconds start at 0, and threads at 1")


class _SeededOnFirstUse:
    """The `rng` field. Seeding costs more than a move does, and many turns never need it."""

    def __get__(self, turn: "Turn | None", owner: type) -> random.Random:
        if turn is None:
            return self  # type: ignore[return-value]  # dataclasses asks the class for the default
        if "rng" not in turn.__dict__:
            turn.__dict__["rng"] = random.Random(turn.seed)
        rng: random.Random = turn.__dict__["rng"]
        return rng

    def __set__(self, turn: "Turn", rng: random.Random) -> None:
        if rng is not self:  # type: ignore[comparison-overlap]
            turn.__dict__["rng"] = rng


@dataclass(frozen=True, kw_only=True, eq=False)
class Turn:
    """All that a player may know. `rng` is `random.Random(seed)`, so a seed replays the game."""

    board: Board
    side: Side
    rng: _SeededOnFirstUse = _SeededOnFirstUse()
    seed: int = 0
    limit: Limit = Limit()
    board_spec: str = ""
    history: tuple[Move, ...] = ()


@dataclass(frozen=True, slots=True)
class Choice:
    """A move with JSON-ready remarks on it, which `play --explain` shows. None resigns."""

    move: Move | None
    info: Mapping[str, object] = field(default_factory=dict)


Player: TypeAlias = Callable[[Turn], Move | Choice]
"""If it has `prepare(board)` or `close()`, they are called before and after each game."""


class Forfeit(Exception):
    """A player failed to give a legal move in time, and loses the game."""

    def __init__(
        self, code: ForfeitCode, message: str, traceback: str = "", output: str = ""
    ) -> None:
        super().__init__(code, message)
        self.code: ForfeitCode = code
        self.message = message
        self.traceback = traceback
        self.output = output

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class TakeBack(Exception):
    """Raised by an interactive player: go back to before the last move that a person made."""


class Quit(Exception):
    """Raised by an interactive player: abandon the game, with no result."""
