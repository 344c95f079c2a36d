"""Checking the fields of a table that a user wrote, such as a TOML file or a JSON request.

A field is described by its type, which `msgspec` checks. `Annotated` adds the words that a
message uses for it, with or without bounds:

    Command = Annotated[str | list[str], "a command"]
    Share = Annotated[float, msgspec.Meta(ge=0, le=1, description="a share from 0 to 1")]
"""

import dataclasses
import types
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints

from plyground.errors import SpecError
from plyground.text import one_line, quoted, suggestion

_Record = TypeVar("_Record")

# These are TOML's own bounds. Python's reader accepts numbers that are too long to print.
_INTEGERS = range(-(2**63), 2**63)
_DESCRIPTIONS = {
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "a table",
}


def as_dataclass(table: object, kind: type[_Record]) -> _Record:
    """Make a dataclass from a table of its fields. Those with no default must be in the table."""
    assert dataclasses.is_dataclass(kind)
    values = checked_fields(table, get_type_hints(kind, include_extras=True))
    for field in dataclasses.fields(kind):
        is_required = field.default is field.default_factory is dataclasses.MISSING
        if is_required and field.name not in values:
            raise SpecError(f"it has no {key_of(field.name)}")
    return kind(**values)


def checked_fields(table: object, field_types: Mapping[str, Any]) -> dict[str, Any]:
    """Return a table's values by their fields' names, or raise a `SpecError` that names the key.

    Letter case does not matter in a key, and `move-time` is the field `move_time`.
    """
    if not isinstance(table, dict):
        raise SpecError("it must be a table of keys and values")
    values = {}
    for key, value in table.items():
        name = field_of(key)
        if name not in field_types:
            known = [key_of(each) for each in field_types]
            raise SpecError(f"there is no key {quoted(key)}; {suggestion(key, known)}")
        if name in values:
            raise SpecError(f"{key_of(name)} is there twice; keep one of them")
        values[name] = _checked(key_of(name), value, field_types[name])
    return values


def field_of(key: str) -> str:
    """Return the name of the field that a key stands for."""
    return key.lower().replace("-", "_")


def key_of(field: str) -> str:
    """Return a field's name as a user writes it."""
    return field.replace("_", "-")


def check_not_too_large(key: str, value: object) -> None:
    """Refuse a whole number that is too long for a message to quote, or for a store to keep."""
    if isinstance(value, int) and value not in _INTEGERS:
        raise SpecError(f"{one_line(key)} is far too large; write a number of at most 18 digits")


def _checked(key: str, value: object, field_type: Any) -> Any:
    import msgspec  # slow to import, and most tournaments and their workers read no such table

    check_not_too_large(key, value)
    try:
        return msgspec.convert(value, field_type)
    except (msgspec.ValidationError, UnicodeError):
        message = f"{key} must be {_description(field_type)}"
        if isinstance(value, str):
            message += f", not {quoted(value)}"
        elif not isinstance(value, list | dict):
            message += f", not {value}"
        raise SpecError(message) from None


def _description(field_type: Any) -> str:
    origin = get_origin(field_type) or field_type
    if origin is Annotated:
        plain_type, meta = get_args(field_type)
        if isinstance(meta, str):
            return meta
        return meta.description or _description(plain_type)
    if origin in (Union, types.UnionType):
        choices = [each for each in get_args(field_type) if each is not types.NoneType]
        return " or ".join(dict.fromkeys(map(_description, choices)))
    return _DESCRIPTIONS[origin]
