"""Telling from a file's syntax whether its last callable, which Kaggle calls, is an agent.

Kaggle ignores names. Here they matter, since an agent must be told from the helpers around it.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from plyground.text import one_line

_Function = ast.FunctionDef | ast.Lambda
_CONNECTX_WORDS = {"mark", "columns", "inarow"}
_AN_AGENTS_NAME = re.compile(r"(\w*_)?agent(_?v?\d+)?|act")


class _Callable(NamedTuple):
    name: str
    is_agent: bool


def recognises(tree: ast.Module) -> bool:
    """Whether a file's last callable seems to be an agent."""
    last = next(_Globals(tree).callables(), None)
    return last is not None and last.is_agent


def advice(tree: ast.Module) -> str:
    """Advise the author of a file whose agent has another callable after it."""
    found = list(_Globals(tree).callables())
    agents = [each.name for each in found if each.is_agent]
    if not agents or found[0].is_agent:
        return ""
    likeliest = next((name for name in agents if "agent" in name.lower()), agents[0])
    agent = one_line(likeliest, 60)
    way_out = f"move {agent} to the end of the file"
    if [getattr(statement, "name", "") for statement in tree.body].count(likeliest) > 1:
        way_out = f"{agent} keeps the place where it is first defined, so define it once, and last"
    last = one_line(found[0].name, 60)
    return f"the last callable is {last}, which Kaggle would call as the agent; {way_out}"


class _Globals:
    """The names that a file would define."""

    def __init__(self, tree: ast.Module) -> None:
        self._values: dict[str, ast.AST] = {}
        """As in Python, a name that is defined again keeps its first place."""
        self._used: set[str] = set()
        """The names that the file goes on to use, as a script for training or testing would."""
        self._makers: dict[ast.AST, bool] = {}
        self._read(tree.body)

    def callables(self) -> Iterator[_Callable]:
        """Those that are seen to be callable, from the last to the first."""
        for name, value in reversed(self._values.items()):
            is_agent = self._is_agent(name, value)
            if is_agent is not None:
                yield _Callable(name, is_agent)

    def _read(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            match statement:
                case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                    self._values[name] = statement
                case (
                    ast.Assign(targets=[*_, ast.Name(name)], value=value)
                    | ast.AnnAssign(target=ast.Name(name), value=ast.expr() as value)
                ):
                    self._note_uses(value)
                    self._used.discard(name)
                    self._values[name] = value
                case ast.ImportFrom(names=aliases, level=0):
                    self._values |= {each.asname or each.name: each for each in aliases}
                case ast.Delete(targets=[ast.Name(name)]):
                    self._values.pop(name, None)
                case ast.If(test=ast.Compare(ast.Name("__name__"), [ast.Eq()])):
                    self._note_uses(statement)
                    self._read(statement.orelse)
                case ast.If():
                    self._read([*statement.body, *statement.orelse])
                case ast.Try(handlers=handlers):
                    fallbacks = [each for handler in handlers for each in handler.body]
                    self._read([*fallbacks, *statement.body, *statement.orelse])
                case ast.With():
                    self._read(statement.body)
                case ast.Expr(ast.Call(ast.Attribute(attr=method))) if "load" in method:
                    pass  # as in `agent.load_weights(...)`
                case _:
                    self._note_uses(statement)

    def _note_uses(self, node: ast.AST) -> None:
        self._used.update(each.id for each in ast.walk(node) if isinstance(each, ast.Name))

    def _is_agent(self, name: str, value: ast.AST) -> bool | None:
        """None means that it may be no callable at all."""
        value = self._defined(value)
        match value:
            case ast.FunctionDef() | ast.Lambda():
                return _takes_an_observation(value, name)
            case ast.ClassDef():
                return False
            case ast.Call(ast.Name("partial") | ast.Attribute(attr="partial"), [first, *given]):
                if isinstance(function := self._defined(first), _Function):
                    by_name = [each.arg for each in value.keywords]
                    return _takes_an_observation(function, name, len(given), by_name)
            case ast.Call(func=maker) | ast.Attribute(value=ast.Call(func=maker)):
                if self._makes_an_agent(self._defined(maker)):
                    return True
        is_from_elsewhere = isinstance(value, ast.Call | ast.Attribute | ast.Name | ast.alias)
        if is_from_elsewhere and _AN_AGENTS_NAME.fullmatch(name) and name not in self._used:
            return True
        return None

    def _defined(self, node: ast.AST) -> ast.AST:
        """What a name stands for, or else the node itself."""
        return self._values.get(node.id, node) if isinstance(node, ast.Name) else node

    def _makes_an_agent(self, maker: ast.AST) -> bool:
        """Whether a class has a method, or a function has a closure, that seems to be an agent."""
        if maker not in self._makers:  # each is looked into once, however often the file calls it
            inner = (node for node in ast.walk(maker) if node is not maker)
            self._makers[maker] = any(
                isinstance(node, _Function) and _takes_an_observation(node) for node in inner
            )
        return self._makers[maker]


def _takes_an_observation(
    function: _Function, name: str = "", given: int = 0, by_name: Sequence[str | None] = ()
) -> bool:
    """`given` and `by_name` are the arguments that a `partial` has filled in."""
    every = [each.arg for each in (*function.args.posonlyargs, *function.args.args)]
    if every[:1] == ["self"]:
        given += 1
    parameters = [each.lower() for each in every[given:] if each not in by_name]
    required = set(every[given : len(every) - len(function.args.defaults)]) - set(by_name)
    if parameters[:1] == ["turn"] or len(required) > 2:
        return False
    if not parameters:
        return name in ("agent", "my_agent")
    # With one parameter, `agent(state)` is far more often a misnamed `choose_move`.
    if len(parameters) == 2 and ("agent" in name.lower() or name == "act"):
        return True
    if parameters[0].lstrip("_").startswith("obs"):
        return True
    return any(map(_reads_a_connectx_field, ast.walk(function)))


def _reads_a_connectx_field(node: ast.AST) -> bool:
    match node:
        case ast.Subscript(ast.Attribute(ast.Name(owner), "board")):
            return owner != "self"  # a `turn.board` cannot be indexed
        case ast.Attribute(attr=word) | ast.Constant(value=str(word)):
            return word in _CONNECTX_WORDS
    return False
