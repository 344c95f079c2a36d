"""What a player is given, and the ways in which it can answer."""

import random
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, get_args

from plyground.core.board import Board
from plyground.core.limit import NO_LIMIT, Limit
from plyground.core.moves import Move, Side
from plyground.errors import ChildError, Overdue, headline, their_traceback

ForfeitCode: TypeAlias = Literal["illegal_move", "crash", "timeout", "disconnect"]
FORFEIT_CODES = get_args(ForfeitCode)

_FROM_INPUT = ("EOF when reading a line",)
_ADVICE: dict[type[BaseException], str] = {
    EOFError: " (a bot cannot call input(); all that it may know is in the turn)",
    MemoryError: " (it ran out of memory)",
    SystemExit: " (it called exit())",
}


@dataclass(frozen=True, kw_only=True, eq=False, init=False)
class Turn:
    """All that a player may know."""

    board: Board
    side: Side
    seed: int
    limit: Limit
    board_spec: str
    history: tuple[Move, ...]
    game_id: str

    def __init__(
        self,
        *,
        board: Board,
        side: Side,
        rng: random.Random | None = None,
        seed: int = 0,
        limit: Limit = NO_LIMIT,
        board_spec: str = "",
        history: tuple[Move, ...] = (),
        game_id: str = "",
    ) -> None:
        # A turn is made for every move, and a frozen dataclass's own __init__ is slower than this.
        attributes = self.__dict__  # this gets round the freezing
        attributes["board"] = board
        attributes["side"] = side
        attributes["seed"] = seed
        attributes["limit"] = limit
        attributes["board_spec"] = board_spec
        attributes["history"] = history
        attributes["game_id"] = game_id
        attributes["_rng"] = rng

    @property
    def rng(self) -> random.Random:
        """`random.Random(seed)`. It is made on first use, as seeding costs more than a move."""
        rng: random.Random = self.__dict__["_rng"] or random.Random(self.seed)
        self.__dict__["_rng"] = rng
        return rng


@dataclass(frozen=True, slots=True)
class Choice:
    """A move, with JSON-ready remarks that `play --explain` shows. `Choice(None)` resigns."""

    move: Move | None
    info: Mapping[str, object] = field(default_factory=dict)


Player: TypeAlias = Callable[[Turn], Move | Choice | Awaitable[Move | Choice]]
"""A function from a turn to a move. It may have `prepare(board)`, which is called before each
game, and `on_game_end(record, side)` and `close()`, which are called after it.

Any of these may be async.
"""


class Forfeit(Exception):
    """A player failed to give a legal move in time, and loses the game.

    `message` completes the sentence "It ...", and `output` is the end of what the player printed.
    A transport raises one with the code `disconnect`, which `seats.blame` seldom makes a loss.
    """

    def __init__(
        self, code: ForfeitCode, message: str, traceback: str = "", output: str = ""
    ) -> None:
        super().__init__(code, message)
        self.code: ForfeitCode = code
        self.message = message
        self.traceback = traceback
        self.output = output
        self.info: Mapping[str, object] = {}
        """What the player said of a move that came too late, or was illegal."""

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class TakeBack(Exception):
    """Raised by an interactive player: go back to before the last move that a person made."""


class Quit(Exception):
    """Raised by an interactive player: abandon the game, with no result."""


def as_forfeit(error: BaseException) -> Forfeit:
    """Turn a failure into a forfeit, once it is known to be the player's own fault."""
    if isinstance(error, Overdue):
        return Forfeit("timeout", error.message, error.traceback, error.output)
    if isinstance(error, ChildError):
        return Forfeit("crash", error.message, error.traceback, error.output)
    if isinstance(error, Forfeit) and error.code in FORFEIT_CODES:
        return error
    advice = _ADVICE.get(type(error), "")
    if type(error) is EOFError and error.args != _FROM_INPUT:  # as from a pickle that is cut short
        advice = ""
    return Forfeit("crash", f"raised {headline(error)}{advice}", their_traceback(error))
