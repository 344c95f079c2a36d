"""What a Python file defines, imports and names, found without running it."""

import ast
import itertools
import re
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from plyground.registry.loader import source_of
from plyground.text import decoded

MAX_PARSED_BYTES = 512 << 10
"""A syntax tree can take 500 times its file's size, so a larger file is only skimmed."""

_MAX_SKIMMED_BYTES = 64 << 20
_MAX_SKIMMED_MATCHES = 2000
_MAX_NAME_CHARS = 255

_LIKE_CHOOSE_MOVE = re.compile(
    r"(get|pick|select|find|next|best|my|ai)_?(best|next)?_?(move|action)|agent|bot|cho+se\w*",
    re.IGNORECASE,
)
# With a second parameter, these apply a move that has been chosen already.
_ALSO_A_BOARD_METHOD = ("act", "make_move", "move", "play")


@dataclass(frozen=True, kw_only=True)
class Outline:
    """All that is asked of a file's code. JSON can carry it."""

    is_broken: bool = False
    """Whether it has a syntax error, or cannot be read."""
    defines_choose_move: bool = False
    """Whether it gives that name to anything, outside its classes and functions."""
    is_kaggle_agent: bool = False
    """Whether its last callable takes `(obs[, config])`, going by the names in it."""
    buried_agent: str = ""
    """The function that would be its Kaggle agent, if no other came after it."""
    has_functions: bool = False
    chooser: str = ""
    """The function or method that seems meant to choose the move, whatever it is called."""
    modules: list[str] = field(default_factory=list)
    """The top-level modules that it imports: `from a.b import c` gives a."""
    import_words: list[str] = field(default_factory=list)
    """Every word in its imports: `from a.b import c` gives a, b and c."""
    named: list[str] = field(default_factory=list)
    """What its strings would name in its folder: `"data/w.json"` gives data."""

    @property
    def is_bot(self) -> bool:
        return self.defines_choose_move or self.is_kaggle_agent


def outline_of(file: Path) -> Outline:
    """Outline a file in this process. A student's goes through `submissions.reader` instead."""
    try:
        if file.stat().st_size > MAX_PARSED_BYTES:
            with file.open("rb") as stream:
                return _skimmed(decoded(stream.read(_MAX_SKIMMED_BYTES)), file)
        source = source_of(file)
    except (OSError, LookupError):  # the second for an encoding that is no text's, such as hex
        return Outline(is_broken=True)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        # A bot with a syntax error must not lose its place to the opponent that came with it.
        text = source if isinstance(source, str) else decoded(source)
        return Outline(is_broken=True, defines_choose_move="def choose_move" in text)
    return _parsed(tree, file)


def _parsed(tree: ast.Module, file: Path) -> Outline:
    functions = []
    modules: set[str] = set()
    words: set[str] = set()
    strings: set[str] = set()
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef():
                functions.append((node.name, _parameters(node)))
            case ast.Import() | ast.ImportFrom(module=None):  # the second is `from . import a`
                modules.update(alias.name for alias in node.names)
            case ast.ImportFrom(module=str(module)):
                modules.add(module)
                words.update(alias.name for alias in node.names)
            case ast.Constant(value=str(text)):
                strings.add(text)
    return Outline(
        defines_choose_move=not _is_test(file) and _defines_choose_move(tree),
        is_kaggle_agent=not _is_test(file) and _ends_with_an_agent(tree),
        buried_agent=_buried_agent(tree),
        has_functions=bool(functions),
        chooser=_chooser(functions),
        modules=_top_levels(modules),
        import_words=_words_of(modules | words),
        named=_first_parts(strings),
    )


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


def _ends_with_an_agent(tree: ast.Module) -> bool:
    makers = {n.name: n for n in tree.body if isinstance(n, ast.FunctionDef | ast.ClassDef)}
    for node in reversed(tree.body):
        match node:
            case ast.FunctionDef(name=name):
                return _is_agent(name, node)
            case ast.Assign(value=ast.Lambda() as function):
                return _is_agent("", function)
            case ast.Assign(value=ast.Call(func=ast.Name(id=name))) if name in makers:
                maker = makers.pop(name)  # of an object, or a closure
                inner = (part for part in ast.walk(maker) if part is not maker)
                if any(isinstance(part, ast.FunctionDef) and _is_agent("", part) for part in inner):
                    return True
    return False


def _buried_agent(tree: ast.Module) -> str:
    if _ends_with_an_agent(tree):
        return ""
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    agents = [each.name for each in reversed(functions) if _is_agent(each.name, each)]
    likeliest = [name for name in agents if "agent" in name.lower()] or agents
    return likeliest[0] if likeliest else ""


def _is_agent(name: str, function: ast.FunctionDef | ast.Lambda) -> bool:
    parameters = _without_self(_parameters(function))
    if len(parameters) - len(function.args.defaults) > 2:
        return False
    if _has_an_agents_names(name, parameters):
        return True
    if not parameters or parameters[0] == "turn":
        return False
    # Kaggle ignores the names, but `get_move(state)` is far more often a misnamed choose_move.
    words = {getattr(node, "attr", getattr(node, "value", None)) for node in ast.walk(function)}
    return bool(words & {"mark", "columns", "inarow"})


def _parameters(function: ast.FunctionDef | ast.Lambda) -> list[str]:
    return [each.arg.lower() for each in (*function.args.posonlyargs, *function.args.args)]


# Each of these starts at a fixed word or mark and reads a bounded way, so that a search is linear.
_DEF = re.compile(r"def (\w{1,100}) ?\(([^()]{0,300})")
_LAMBDA = re.compile(r"\n(\w{1,100}) ?= ?lambda ([\w, ]{1,100})")
_DEFINES = re.compile(r"def\s{1,9}choose_move\s{0,9}\((?!\s{0,80}(self|cls)\b)")
_ASSIGNS = re.compile(r"choose_move(?<![\w.]choose_move)\s{0,9}[=:]")
_RENAMES = re.compile(r" as choose_move\b")
_IMPORT = re.compile(r"[\n;][ \t]{0,40}import ([\w., ]{1,200})")
_FROM = re.compile(
    r"[\n;][ \t]{0,40}from \.?([\w.]{0,100}) import (\([\w,\s]{1,300}|[\w, ]{1,300})"
)
_FILE_NAME = re.compile(r"""["']((?:\./)?[\w -]{1,100}+(?:/|\.[A-Za-z][\w.]{0,30}+(?=["'])))""")


def _skimmed(text: str, file: Path) -> Outline:
    """A huge file is mostly data, such as a model's weights. Its few lines of code tell enough."""
    text = "\n" + text.replace("\r", "\n")
    headers = [*_matches(_DEF, text), *_matches(_LAMBDA, text)]
    functions = [(found[1], _listed_names(found[2].lower())) for found in headers]
    modules = {name for found in _matches(_IMPORT, text) for name in _listed_names(found[1])}
    words = set()
    for found in _matches(_FROM, text):
        imported = _listed_names(found[2])
        modules.update([found[1]] if found[1] else imported)
        words.update(imported)
    is_bound = any(pattern.search(text) for pattern in (_DEFINES, _ASSIGNS, _RENAMES))
    has_choose_move = is_bound or "choose_move" in words
    has_agent = any(_has_an_agents_names(name, _without_self(given)) for name, given in functions)
    return Outline(
        defines_choose_move=not _is_test(file) and has_choose_move,
        is_kaggle_agent=not _is_test(file) and has_agent,
        has_functions=bool(functions),
        chooser=_chooser(functions),
        modules=_top_levels(modules),
        import_words=_words_of(modules | words),
        named=_first_parts({found[1] for found in _matches(_FILE_NAME, text)}),
    )


def _matches(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    return itertools.islice(pattern.finditer(text), _MAX_SKIMMED_MATCHES)


def _listed_names(text: str) -> list[str]:
    """The first name of each item: `a as b, c=1` gives a and c."""
    return re.findall(r"(?:^|,)[\s(*]*([\w.]+)", text)


def _is_test(file: Path) -> bool:
    return file.stem.startswith("test_")


def _without_self(parameters: list[str]) -> list[str]:
    return parameters[1:] if parameters[:1] == ["self"] else parameters


def _has_an_agents_names(name: str, parameters: list[str]) -> bool:
    if not parameters or parameters[0] == "turn":
        return False
    if parameters[0].lstrip("_").startswith("obs"):
        return True
    return len(parameters) == 2 and ("agent" in name.lower() or name == "act")


def _chooser(functions: list[tuple[str, list[str]]]) -> str:
    """`functions` are each a name and its parameters."""
    likely = [name for name, parameters in functions if _seems_to_choose(name, parameters)]
    if "choose_move" in likely:
        return "choose_move"
    return likely[0] if likely else ""


def _seems_to_choose(name: str, parameters: list[str]) -> bool:
    if name in _ALSO_A_BOARD_METHOD:
        return len(parameters) == 1
    return parameters == ["turn"] or bool(_LIKE_CHOOSE_MOVE.fullmatch(name))


def _top_levels(modules: Collection[str]) -> list[str]:
    return sorted({module.partition(".")[0] for module in modules})


def _words_of(dotted_names: Collection[str]) -> list[str]:
    return sorted({word for name in dotted_names for word in name.split(".")})


def _first_parts(strings: Collection[str]) -> list[str]:
    parts = {text.lstrip("/").removeprefix("./").partition("/")[0] for text in strings}
    return sorted(part for part in parts if 0 < len(part) <= _MAX_NAME_CHARS)
