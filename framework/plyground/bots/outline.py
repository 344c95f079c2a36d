"""What a Python file defines, imports and names, found without running it."""

import ast
import itertools
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from plyground.bots.rules_only import keep_the_rules
from plyground.registry.hooks import BotAdapter
from plyground.registry.loader import source_of

Adapters: TypeAlias = Callable[[], Mapping[str, BotAdapter]]
"""Gives the adapters by name. It may import plugins, so it is called only if they are needed."""

MAX_PARSED_BYTES = 512 << 10
"""A syntax tree can take 500 times its file's size, so a larger file is only skimmed."""

_MAX_SKIMMED_MATCHES = 2000
_MAX_NAME_CHARS = 255
_LIKE_CHOOSE_MOVE = re.compile(
    r"(get|pick|select|find|next|best|my|ai)_?(best|next)?_?(move|action)|(my_?)?agent|bot|cho+se\w*",
    re.IGNORECASE,
)
# With a second parameter, these apply a move that has been chosen already.
_ALSO_A_BOARD_METHOD = ("act", "make_move", "move", "play")


@dataclass(frozen=True, kw_only=True)
class Outline:
    """All that Plyground wants to know about a file's code. JSON can carry it."""

    is_broken: bool = False
    """Whether it has a syntax error, or cannot be read."""
    defines_choose_move: bool = False
    """Whether it gives that name to anything, outside its classes and functions."""
    adapter: str = ""
    """The name of an adapter that can play it without a `choose_move`."""
    advice: str = ""
    """What to change, if an adapter could nearly play it."""
    registers_boards: bool = False
    """Whether it is a game's plugin, or a copy of one."""
    has_functions: bool = False
    move_function: str = ""
    """The function or method that seems meant to choose the move, whatever it is called."""
    modules: list[str] = field(default_factory=list)
    """The top-level modules that it imports: `from a.b import c` gives a."""
    modules_at_the_top: list[str] = field(default_factory=list)
    """Those of them that it imports outside any function or block."""
    import_words: list[str] = field(default_factory=list)
    """Every word in its imports: `from a.b import c` gives a, b and c."""
    named: list[str] = field(default_factory=list)
    """What its strings would name in its folder: `"data/w.json"` gives data."""

    @property
    def is_bot(self) -> bool:
        return self.defines_choose_move or bool(self.adapter)


def outline_of(file: Path, adapters: Adapters = dict, *, rules_only: bool = False) -> Outline:
    """Outline a file in this process. A student's goes through `submissions.reader` instead.

    `rules_only` is for a plugin, and leaves out the code that its game has no use for.
    """
    try:
        source = source_of(file)
    except OSError:
        return Outline(is_broken=True)
    if len(source) > MAX_PARSED_BYTES:
        tree = _skimmed(source)
        # The order and the nesting of its functions are lost, so any of them may be the bot.
        parts = [ast.Module([statement], []) for statement in tree.body]
        return _outline(tree, parts, adapters)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        # A bot with a syntax error must not lose its place to the opponent that came with it.
        return Outline(
            is_broken=True,
            defines_choose_move="def choose_move" in source,
            registers_boards="def register_boards" in source,
        )
    if rules_only:
        keep_the_rules(tree)
    return _outline(tree, [tree], adapters)


def _outline(tree: ast.Module, parts: list[ast.Module], adapters: Adapters) -> Outline:
    """`parts` are what the adapters are asked about."""
    functions = []
    modules: set[str] = set()
    imported_names: set[str] = set()
    strings: set[str] = set()
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef():
                functions.append(node)
            case ast.Import() | ast.ImportFrom(module=None):  # the second is `from . import a`
                modules.update(alias.name for alias in node.names)
            case ast.ImportFrom(module=str(module)):
                modules.add(module)
                imported_names.update(alias.name for alias in node.names)
            case ast.Constant(value=str(text)):
                strings.add(text)
    defines_choose_move = _defines_choose_move(tree)
    registers_boards = any(function.name == "register_boards" for function in functions)
    is_ours = defines_choose_move and not any(map(_is_a_helper_called_choose_move, tree.body))
    asked = {} if is_ours or registers_boards else adapters()
    able = [name for name, each in asked.items() if any(map(each.recognises, parts))]
    advice = [each.advice(tree) for each in asked.values()]
    return Outline(
        defines_choose_move=defines_choose_move and not able,
        adapter=able[0] if able else "",
        advice=next(filter(None, advice), ""),
        registers_boards=registers_boards,
        has_functions=bool(functions),
        move_function=_move_function(functions),
        modules=sorted({module.partition(".")[0] for module in modules}),
        modules_at_the_top=list(_modules_in(tree.body)),
        import_words=sorted(
            {word for name in modules | imported_names for word in name.split(".")}
        ),
        named=_first_parts(strings),
    )


def _modules_in(statements: list[ast.stmt]) -> Iterator[str]:
    for statement in statements:
        match statement:
            case ast.Import(names=aliases):
                yield from (alias.name.partition(".")[0] for alias in aliases)
            case ast.ImportFrom(module=str(module)):
                yield module.partition(".")[0]


def _defines_choose_move(tree: ast.Module) -> bool:
    waiting: list[ast.AST] = [tree]
    while waiting:
        node = waiting.pop()
        match node:
            case (
                ast.FunctionDef(name="choose_move")
                | ast.AsyncFunctionDef(name="choose_move")
                | ast.Name(id="choose_move", ctx=ast.Store())
                | ast.alias(name="choose_move", asname=None)
                | ast.alias(asname="choose_move")
            ):
                return True
        if not isinstance(node, ast.ClassDef | ast.FunctionDef):
            waiting += ast.iter_child_nodes(node)
    return False


def _is_a_helper_called_choose_move(statement: ast.stmt) -> bool:
    """Another framework's bot may have its own `choose_move(board, mark)`."""
    match statement:
        case ast.FunctionDef("choose_move", ast.arguments(args=[first, *others]) as parameters):
            return first.arg != "turn" and len(others) > len(parameters.defaults)
    return False


def _move_function(functions: list[ast.FunctionDef]) -> str:
    likely = [function.name for function in functions if _seems_to_choose(function)]
    if "choose_move" in likely:
        return "choose_move"
    return likely[0] if likely else ""


def _seems_to_choose(function: ast.FunctionDef) -> bool:
    parameters = [each.arg.lower() for each in (*function.args.posonlyargs, *function.args.args)]
    if function.name in _ALSO_A_BOARD_METHOD:
        return len(parameters) == 1
    return parameters == ["turn"] or bool(_LIKE_CHOOSE_MOVE.fullmatch(function.name))


def _first_parts(paths: Iterable[str]) -> list[str]:
    parts = {path.lstrip("/").removeprefix("./").partition("/")[0] for path in paths}
    return sorted(part for part in parts if 0 < len(part) <= _MAX_NAME_CHARS)


# Each pattern starts at a fixed word or mark and reads a bounded way, so that a search is linear.
_DEF = re.compile(r"def (\w{1,100}) ?\(([^()]{0,300})")
_PARAMETER = re.compile(r"(?:^|,)[\s*]*(\w+)")
# What to look for, and the short statement that stands for it.
_SKIMMED_STATEMENTS = {
    re.compile(r"\n(\w{1,100} ?= ?lambda [\w, ]{1,100})"): r"\1: ...",
    re.compile(r"\n(\w{1,100} ?= ?[\w.]{1,100})\("): r"\1()",
    re.compile(r"choose_move(?<![\w.]choose_move)\s{0,9}[=:]"): "choose_move = ...",
    re.compile(r"[\n;][ \t]{0,40}(import [\w., ]{1,200})"): r"\1",
    re.compile(r"[\n;][ \t]{0,40}(from [\w.]{1,100} import [\w, ]{1,300})"): r"\1",
    re.compile(r"[\n;][ \t]{0,40}(from [\w.]{1,100} import \([\w,\s]{1,300})"): r"\1)",
    re.compile(r"""["']((?:\./)?[\w -]{1,100}+(?:/|\.[A-Za-z][\w.]{0,30}+(?=["'])))"""): r"'\1'",
}


def _skimmed(source: str) -> ast.Module:
    """Return a tree of only a file's `def` lines, imports and file names.

    A huge file is mostly data, such as a model's weights, and these few lines tell enough.
    """
    source = "\n" + source.replace("\r", "\n")
    statements = []
    for found in _matches(_DEF, source):
        parameters = _PARAMETER.findall(found[2])
        header = f"def {found[1]}({', '.join(parameters)}): ..."
        if found[1] == "choose_move" and parameters[:1] in (["self"], ["cls"]):
            header = f"class Bot:\n {header}"
        statements.append(header)
    for pattern, statement in _SKIMMED_STATEMENTS.items():
        statements += [found.expand(statement) for found in _matches(pattern, source)]
    body = []
    for statement in statements:
        with suppress(SyntaxError):  # it was a piece of a comment, or of the data
            body += ast.parse(statement).body
    return ast.Module(body, [])


def _matches(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    return itertools.islice(pattern.finditer(text), _MAX_SKIMMED_MATCHES)
