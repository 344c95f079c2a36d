"""Kaggle's ConnectX agents, unchanged: functions of `(obs, config)` that return a column from 0."""

import operator
import reprlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ClassVar

from plyground import (
    Board,
    Forfeit,
    Limit,
    Move,
    RegisterAdapter,
    Script,
    SpecError,
    Turn,
    hookimpl,
)
from plyground.text import one_line
from plyground_plugins.protocols import kaggle_files

OVERAGE_SECONDS = 60.0
"""Kaggle's bank of time for a game. What a move takes beyond its own time comes out of it."""

_MOVE_SECONDS = 2  # Kaggle's, for a turn that has no limit
_MARKS = {".": 0, "X": 1, "O": 2}


class KaggleAgent:
    """ConnectX agents. As on Kaggle, the file is run for each game, and its last callable plays."""

    recognises = staticmethod(kaggle_files.recognises)
    advice = staticmethod(kaggle_files.advice)
    hosted_folder = "/kaggle_simulations/agent"
    pip_names: ClassVar[dict[str, str]] = {"kaggle_environments": "kaggle-environments"}

    def __init__(self, script: Script) -> None:
        self._script = script
        self._has_played = False
        self._name, self._agent = _last_callable(script)

    @staticmethod
    def overage(board: Board) -> float:
        """The seconds in an agent's bank at the start of a game."""
        return OVERAGE_SECONDS if _is_connectx(board) else 0.0

    def prepare(self, board: Board) -> None:
        """Make the agent forget the last game."""
        if not _is_connectx(board):
            raise SpecError(
                f"{self._script.path} has no choose_move, so it plays as a Kaggle ConnectX agent; "
                "those play only boards whose pieces drop into columns"
            )
        if self._has_played:
            self._script.run()
            self._name, self._agent = _last_callable(self._script)
        self._has_played = False

    def __call__(self, turn: Turn) -> Move:
        self._has_played = True
        arguments = _observation(turn), _configuration(turn, self._script.path)
        try:
            column = self._agent(*arguments[: _parameter_count(self._agent)])
        except Exception as error:
            if "agent" not in self._name.lower():
                error.add_note(f"As on Kaggle, the file's last callable was called: {self._name}")
            raise
        return _move(column, turn.board, self._name)


def _last_callable(script: Script) -> tuple[str, Callable[..., object]]:
    """Kaggle looks once, so a model that the agent loads later does not take its place."""
    for name, value in reversed(vars(script.module).items()):
        if callable(value):
            return name, value
    raise SpecError(f"{script.path} has no choose_move, and nothing else that can be called")


class _Struct(dict[str, Any]):
    """Agents read fields both as `obs.board` and as `obs["board"]`, and copy or pickle them."""

    def __init__(self, **fields: object) -> None:
        super().__init__(fields)
        vars(self).update(fields)

    def __setattr__(self, name: str, value: object) -> None:
        self[name] = value
        super().__setattr__(name, value)


def _is_connectx(board: Board) -> bool:
    view = board.view()
    return bool(view.get("gravity")) and view.keys() >= {"width", "height", "k", "rows"}


def _observation(turn: Turn) -> _Struct:
    view: Any = turn.board.view()
    return _Struct(
        remainingOverageTime=_overage_left(turn.limit),
        step=len(turn.history),
        board=[_MARKS[mark] for row in view["rows"] for mark in row],
        mark=turn.side + 1,
    )


def _configuration(turn: Turn, path: str) -> _Struct:
    view = turn.board.view()
    return _Struct(
        episodeSteps=1000,
        actTimeout=_move_seconds(turn.limit),
        runTimeout=1200,
        columns=view["width"],
        rows=view["height"],
        inarow=view["k"],
        agentTimeout=60,
        timeout=_move_seconds(turn.limit),
        __raw_path__=path,
    )


def _move_seconds(limit: Limit) -> float:
    """Whole seconds are an `int`, as on Kaggle."""
    if limit.seconds is None:
        return _MOVE_SECONDS
    return int(limit.seconds) if float(limit.seconds).is_integer() else limit.seconds


def _overage_left(limit: Limit) -> float:
    if limit.clock is not None:
        return max(0.0, limit.clock - _move_seconds(limit))
    if limit.overage is None:  # nobody is keeping its time
        return OVERAGE_SECONDS
    return limit.overage


def _parameter_count(agent: Callable[..., object]) -> int:
    """As on Kaggle, a function may leave out `config`, and an object is given both."""
    code = getattr(agent, "__code__", None)
    return code.co_argcount if code else 2


def _move(column: Any, board: Board, name: str) -> Move:
    """Kaggle counts columns from 0, and our moves count them from 1."""
    legal = board.legal_moves()
    returned = one_line(reprlib.repr(column))
    if column is None:
        column = 0
        returned = "None, which Kaggle takes as 0,"
    with suppress(TypeError):
        move = str(operator.index(column) + 1)
        if move in legal:
            return move
    free = ", ".join(str(int(move) - 1) for move in legal)
    raise Forfeit(
        "illegal_move",
        f"returned {returned} from {one_line(name, 60)}; "
        f"as a ConnectX agent counts, in whole numbers, the free columns are {free}",
    )


@hookimpl
def register_adapters(register: RegisterAdapter) -> None:
    register("kaggle", KaggleAgent)
