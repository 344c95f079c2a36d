"""Options: a factory's annotated parameters, read from text and written back to it."""

import contextlib
import inspect
import math
import sys
import types
import typing
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from plyground.text import quoted

REQUIRED = inspect.Parameter.empty
"""The default of an option that has none."""

_TRUE = ("true", "yes", "on", "1")
_FALSE = ("false", "no", "off", "0")
_TYPE_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def as_text(value: object) -> str:
    """A value as a spec writes it."""
    if value is None or isinstance(value, bool):
        return str(value).lower()
    return str(value)


@dataclass(frozen=True)
class Option:
    """One option of a board, a player or a bot file."""

    name: str
    type: type | None
    """bool, int, float or str; None if it has `choices`; or `object` if nothing says its type."""
    choices: tuple[object, ...] = ()
    optional: bool = False
    """Whether it may be None."""
    default: object = REQUIRED
    words: str = ""
    """The values that it takes, where its type does not say enough: "2 to 19"."""

    @property
    def is_required(self) -> bool:
        """Whether it has no default."""
        return self.default is REQUIRED

    @property
    def type_name(self) -> str:
        """Its type as lists give it, such as `int` or `choice`."""
        return self.type.__name__ if self.type else "choice"

    def expects(self) -> str:
        """The values that it takes, in words."""
        if self.words:
            return self.words
        if self.type:
            return _TYPE_NAMES.get(self.type, "a number")
        if len(self.choices) > 3 and self.choices == tuple(range(1, len(self.choices) + 1)):
            return f"from 1 to {len(self.choices)}"
        return " or ".join(map(as_text, self.choices))

    def __str__(self) -> str:
        default = "(required)" if self.is_required else as_text(self.default)
        return f"{self.name}={default} ({self.expects()})"

    def read(self, text: str) -> object:
        """The value that `text` stands for. A ValueError says what would do."""
        # The default counts as a choice, so that a canonical spec always reads back: even `inf`.
        for value in (*self.choices, self.default):
            if value is not REQUIRED and as_text(value) == text:
                return value
        if self.optional and text.lower() == "none":
            return None
        for kind in self._types_to_try():
            with contextlib.suppress(ValueError, OverflowError):
                return _read_as(kind, text)
        raise ValueError(f"{self.name} must be {self.expects()}, not {quoted(text)}")

    def _types_to_try(self) -> tuple[object, ...]:
        if self.type is None:
            return ()
        if self.type is not object:
            return (self.type,)
        if type(self.default) is int:  # `c=1` in a bot file may well mean any number
            return int, float
        return int, float, bool, str


def _read_as(kind: object, text: str) -> object:
    if kind is str:
        return text
    if kind is bool:
        if text.lower() not in _TRUE + _FALSE:
            raise ValueError(text)
        return text.lower() in _TRUE
    number = int(text) if kind is int else float(text)
    if not math.isfinite(number):
        raise ValueError(text)
    return number


def signature_of(function: Callable[..., object]) -> inspect.Signature:
    """A signature, even if an annotation names a type that is imported only for checking."""
    if sys.version_info >= (3, 14):  # where asking for annotations evaluates them
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.FORWARDREF)
    return inspect.signature(function)


def options_of(factory: Callable[..., object]) -> dict[str, Option]:
    """A registered factory's options, which are its annotated parameters."""
    options: dict[str, Option] = {}
    for name, parameter in signature_of(factory).parameters.items():
        is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        if name == "registry" or is_variadic:
            continue
        option = _annotated_option(parameter, factory)
        if option and parameter.kind is not parameter.POSITIONAL_ONLY:
            options[name] = option
        elif parameter.default is REQUIRED:
            advice = "give it a default, or annotate it as bool, int, float, str or a Literal"
            if name == "turn":
                advice = (
                    "register a factory that returns the player: register(name, lambda: my_player)"
                )
            raise TypeError(f"the factory's parameter '{name}' cannot be an option; {advice}")
    return options


def options_by_default(function: Callable[..., object]) -> dict[str, Option]:
    """The parameters after the first, typed by their annotations or else by their defaults."""
    options = {}
    for parameter in list(signature_of(function).parameters.values())[1:]:
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            continue
        option = _annotated_option(parameter, function)
        if option is None:
            default = parameter.default
            kind = type(default) if type(default) in (bool, str, float) else object
            option = Option(parameter.name, kind, (), default is None, default)
        options[parameter.name] = option
    return options


def _annotated_option(parameter: inspect.Parameter, owner: Callable[..., object]) -> Option | None:
    """The option that a parameter's annotation describes, or None if it describes none."""
    annotation = _evaluated(parameter.annotation, owner)
    members: tuple[object, ...] = (annotation,)
    if typing.get_origin(annotation) in (typing.Union, types.UnionType):
        members = typing.get_args(annotation)
    kinds: list[Any] = [member for member in members if member is not types.NoneType]
    if len(kinds) != 1:
        return None
    kind = kinds[0]
    default = parameter.default
    optional = types.NoneType in members or default is None

    if typing.get_origin(kind) is typing.Literal:
        return Option(parameter.name, None, typing.get_args(kind), optional, default)
    if kind not in (bool, int, float, str):
        return None
    if kind is float and isinstance(default, int):
        default = float(default)  # so that its canonical spec reads back to the same text
    return Option(parameter.name, kind, (), optional, default)


def _evaluated(annotation: object, owner: Callable[..., object]) -> object:
    """An annotation that may be written as text, as an object; or None if that is impossible.

    Each is evaluated alone, since another may name a type that is imported only for checking.
    """
    holder = types.SimpleNamespace(__annotations__={"it": annotation})
    module = inspect.getmodule(getattr(owner, "func", owner))  # a `partial` has its `func`
    try:
        return typing.get_type_hints(holder, vars(module) if module else {})["it"]
    except (NameError, AttributeError, TypeError, SyntaxError):
        return None
