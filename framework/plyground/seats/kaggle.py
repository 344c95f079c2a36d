"""Kaggle ConnectX agents, unchanged: functions of `(obs, config)` that return a column from 0."""

import operator
import reprlib
import time
from collections.abc import Callable
from typing import Any

from plyground.core.board import Board
from plyground.core.moves import Move
from plyground.core.turn import Forfeit, Turn
from plyground.errors import SpecError
from plyground.text import one_line

_MARKS = {".": 0, "X": 1, "O": 2}
_KAGGLES_SECONDS = 2
OVERAGE_SECONDS = 60.0
"""Kaggle's bank of time for a game. What a move takes beyond its own time comes out of it."""


class _Struct(dict[str, Any]):
    """Agents read fields both as `obs.board` and as `obs["board"]`."""

    def __init__(self, **fields: object) -> None:
        super().__init__(fields)
        self.__dict__ = self


class Episode:
    """One game of an agent's, and what is left of its bank of time."""

    def __init__(self) -> None:
        self._overage = OVERAGE_SECONDS

    def ask(self, agent: Callable[..., object], turn: Turn, path: str) -> Move:
        """The agent's move."""
        limit = turn.limit
        seconds = _KAGGLES_SECONDS if limit.seconds is None else limit.seconds
        overage = self._overage if limit.clock is None else limit.clock - seconds
        began = time.monotonic()
        move = _ask(agent, turn, path, seconds, max(0.0, overage))
        self._overage -= max(0.0, time.monotonic() - began - seconds)
        return move


def can_play(board: Board) -> bool:
    """Whether the game is about dropping pieces into columns."""
    view = board.view()
    return bool(view.get("gravity")) and view.keys() >= {"width", "height", "k", "rows"}


def check_board(board: Board, path: str) -> None:
    """Refuse any other game."""
    if not can_play(board):
        raise SpecError(
            f"{path} has no choose_move, and looks like a Kaggle ConnectX agent; those play only "
            "boards whose pieces drop into columns"
        )


def _ask(
    agent: Callable[..., object], turn: Turn, path: str, seconds: float, overage: float
) -> Move:
    view: Any = turn.board.view()
    observation = _Struct(
        remainingOverageTime=overage,
        step=len(turn.history),
        board=[_MARKS[mark] for row in view["rows"] for mark in row],
        mark=turn.side + 1,
    )
    configuration = _Struct(
        episodeSteps=1000,
        actTimeout=seconds,
        runTimeout=1200,
        columns=view["width"],
        rows=view["height"],
        inarow=view["k"],
        agentTimeout=60,
        timeout=seconds,
        __raw_path__=path,
    )
    code = getattr(agent, "__code__", None)
    column: Any = agent(*(observation, configuration)[: code.co_argcount if code else 2])
    legal = turn.board.legal_moves()
    if hasattr(column, "__index__") and (move := str(operator.index(column) + 1)) in legal:
        return move
    free = ", ".join(str(int(move) - 1) for move in legal)
    raise Forfeit(
        "illegal_move",
        f"returned {one_line(reprlib.repr(column))}; "
        f"as a ConnectX agent counts, the free columns are {free}",
    )
