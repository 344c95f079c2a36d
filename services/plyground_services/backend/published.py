"""The help and the options of a player that is served under a name of the operator's choosing.

A bot file's are read from its text, as its code must never run in the server's own process.
"""

import ast
import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

from plyground import Entry, Registry, Spec
from plyground.bots.outline import MAX_PARSED_BYTES
from plyground.registry.loader import source_of
from plyground.registry.options import Option
from plyground.seats.botfile import BotFileSource
from plyground.seats.resolving import on_disk

_TYPES = {"bool": bool, "int": int, "float": float, "str": str}


def published_entry(name: str, spec: str, registry: Registry) -> Entry:
    """Describe the player that `spec` names. The options that it sets become the defaults."""
    if Spec.name_of(spec) in registry.players:
        entry = registry.players[Spec.name_of(spec)]
        return _with_defaults(entry, name, Spec.parse(spec).options)
    source = on_disk(spec, registry)
    if not isinstance(source, BotFileSource):
        return _bot_entry(name, spec, ast.Module([], []))
    entry = _bot_entry(name, source.path, _syntax_of(Path(source.path)))
    return _with_defaults(entry, name, source.option_values())


def _with_defaults(entry: Entry, name: str, given: Mapping[str, str]) -> Entry:
    options = dict(entry.options)
    for key in given.keys() & options.keys():
        with suppress(ValueError):  # that is reported when the player is loaded
            options[key] = replace(options[key], default=options[key].read(given[key]))
    return entry.listed_as(name, options)


def _syntax_of(file: Path) -> ast.Module:
    """A huge file gives an empty tree. So does a broken one, which is reported as it is loaded."""
    with suppress(OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        if file.stat().st_size <= MAX_PARSED_BYTES:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(source_of(file))
    return ast.Module([], [])


def _bot_entry(name: str, path: str, tree: ast.Module) -> Entry:
    text = ast.get_docstring(tree)
    options: dict[str, Option] = {}
    constants: dict[str, ast.expr] = {}
    for node in tree.body:
        match node:
            case (
                ast.Assign(targets=[ast.Name(constant)], value=value)
                | ast.AnnAssign(target=ast.Name(constant), value=ast.expr() as value)
            ):
                constants[constant] = value
            case ast.FunctionDef(name="choose_move") | ast.AsyncFunctionDef(name="choose_move"):
                text = ast.get_docstring(node) or text
                options = _options(node.args, constants)
    text = (text or "").encode(errors="replace").decode()  # protobuf refuses a lone surrogate
    return Entry(name=name, origin=path, target=SimpleNamespace(__doc__=text), options=options)


def _options(parameters: ast.arguments, constants: Mapping[str, ast.expr]) -> dict[str, Option]:
    positional = [*parameters.posonlyargs, *parameters.args]
    defaults = dict(zip(reversed(positional), reversed(parameters.defaults), strict=False))
    for parameter, default in zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True):
        if default:
            defaults[parameter] = default
    options = {}
    for parameter in [*positional[1:], *parameters.kwonlyargs]:
        default = defaults.get(parameter)
        if isinstance(default, ast.Name):
            default = constants.get(default.id)
        options[parameter.arg] = _option(parameter, _literal(default))
    return options


def _option(parameter: ast.arg, default: object) -> Option:
    """As when the file is run, the type is that of the annotation, or else of the default."""
    annotation = parameter.annotation
    optional = default is None
    match annotation:
        case ast.BinOp(left, ast.BitOr(), ast.Constant(None)):
            annotation = left
            optional = True
    match annotation:
        case ast.Name(name) if name in _TYPES:
            return Option(parameter.arg, _TYPES[name], (), optional, default)
        case ast.Subscript(ast.Name("Literal") | ast.Attribute(attr="Literal"), members):
            choices = members.elts if isinstance(members, ast.Tuple) else [members]
            return Option(parameter.arg, None, tuple(map(_literal, choices)), optional, default)
    kind = type(default) if type(default) in (bool, str, float) else object
    return Option(parameter.arg, kind, (), optional, default)


def _literal(node: ast.expr | None) -> object:
    """Return a plain value; or None for anything that would have to be computed."""
    with suppress(ValueError, TypeError):
        value = ast.literal_eval(node) if node else None
        if isinstance(value, bool | int | float | str):
            return value
    return None
