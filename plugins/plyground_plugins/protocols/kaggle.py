"""Kaggle's ConnectX agents, unchanged: functions of `(obs, config)` that return a column from 0."""

import ast
import operator
import reprlib
from collections.abc import Callable
from typing import Any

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

OVERAGE_SECONDS = 60.0
"""Kaggle's bank of time for a game. What a move takes beyond its own time comes out of it."""

_MOVE_SECONDS = 2  # Kaggle's, for a turn that has no limit
_MARKS = {".": 0, "X": 1, "O": 2}
_CONNECTX_WORDS = {"mark", "columns", "inarow"}


class KaggleAgent:
    """ConnectX agents. As on Kaggle, the file is run for each game, and its last callable plays."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._has_played = False

    @staticmethod
    def recognises(tree: ast.Module) -> bool:
        """Whether a file's last callable seems to be an agent, going by the names in it."""
        definitions = {
            node.name: node
            for node in tree.body
            if isinstance(node, ast.FunctionDef | ast.ClassDef)
        }
        for node in reversed(tree.body):
            match node:
                case ast.FunctionDef(name=name):
                    return _is_agent(node, name)
                case ast.Assign(value=ast.Lambda() as function):
                    return _is_agent(function)
                case ast.Assign(value=ast.Call(func=ast.Name(id=name))) if name in definitions:
                    # Each is looked into only once, however often the file calls it.
                    if _makes_an_agent(definitions.pop(name)):
                        return True
        return False

    @staticmethod
    def advice(tree: ast.Module) -> str:
        """Advise the author of a file whose agent has another function after it."""
        functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
        agents = [node.name for node in reversed(functions) if _is_agent(node, node.name)]
        if not agents or KaggleAgent.recognises(tree):
            return ""
        likeliest = next((name for name in agents if "agent" in name.lower()), agents[0])
        return (
            "its last function is not its agent, and Kaggle runs the last; "
            f"move {one_line(likeliest, 60)} to the end of the file"
        )

    @staticmethod
    def overage(board: Board) -> float:
        """The seconds in an agent's bank at the start of a game."""
        return OVERAGE_SECONDS if _is_connectx(board) else 0.0

    def prepare(self, board: Board) -> None:
        """Make the agent forget the last game."""
        if not _is_connectx(board):
            raise SpecError(
                f"{self._script.path} has no choose_move, and looks like a Kaggle ConnectX agent; "
                "those play only boards whose pieces drop into columns"
            )
        if self._has_played:
            self._script.run()
        self._has_played = False

    def __call__(self, turn: Turn) -> Move:
        self._has_played = True
        callables = [value for value in vars(self._script.module).values() if callable(value)]
        arguments = _observation(turn), _configuration(turn, self._script.path)
        agent = callables[-1]
        column = agent(*arguments[: _parameter_count(agent)])
        return _move(column, turn.board)


class _Struct(dict[str, Any]):
    """Agents read fields both as `obs.board` and as `obs["board"]`."""

    def __init__(self, **fields: object) -> None:
        super().__init__(fields)
        self.__dict__ = self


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
    return _MOVE_SECONDS if limit.seconds is None else limit.seconds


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


def _move(column: Any, board: Board) -> Move:
    """Kaggle counts columns from 0, and our moves count them from 1."""
    legal = board.legal_moves()
    if hasattr(column, "__index__"):
        move = str(operator.index(column) + 1)
        if move in legal:
            return move
    free = ", ".join(str(int(move) - 1) for move in legal)
    raise Forfeit(
        "illegal_move",
        f"returned {one_line(reprlib.repr(column))}; "
        f"as a ConnectX agent counts, the free columns are {free}",
    )


def _makes_an_agent(definition: ast.FunctionDef | ast.ClassDef) -> bool:
    """Whether a class has a method, or a function has a closure, that seems to be an agent."""
    inner = (node for node in ast.walk(definition) if node is not definition)
    return any(isinstance(node, ast.FunctionDef) and _is_agent(node) for node in inner)


def _is_agent(function: ast.FunctionDef | ast.Lambda, name: str = "") -> bool:
    """Kaggle ignores names, but `get_move(state)` is far more often a misnamed `choose_move`."""
    parameters = [each.arg.lower() for each in (*function.args.posonlyargs, *function.args.args)]
    if parameters[:1] == ["self"]:
        parameters = parameters[1:]
    required = len(parameters) - len(function.args.defaults)
    if not parameters or parameters[0] == "turn" or required > 2:
        return False
    if parameters[0].lstrip("_").startswith("obs"):
        return True
    if len(parameters) == 2 and ("agent" in name.lower() or name == "act"):
        return True
    return any(map(_reads_a_connectx_field, ast.walk(function)))


def _reads_a_connectx_field(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(attr=word) | ast.Constant(value=str(word)):
            return word in _CONNECTX_WORDS
    return False


@hookimpl
def register_adapters(register: RegisterAdapter) -> None:
    register("kaggle", KaggleAgent)
