"""What a board says of itself, as facts that are each true or false.

A board's data is a tree of dicts and lists. A *field* is one of its leaves, and a *fact* is one
thing that can hold there. In the view `{"rows": ["X.", ".O"], "hand": 3}`, the field `rows[0]` has
the facts `0:X` and `1:.`, and the field `hand` has the fact `3`.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from plyground.core.board import Board
from plyground.drawing.grid import grid_of

Source: TypeAlias = Literal["view", "key", "diagram", "evaluation"]
Path: TypeAlias = tuple[str | int, ...]
Kind: TypeAlias = Literal["choice", "text", "set", "amount", "bits"]

_MOST_PLAIN_CHOICES = 12  # a number with more values than this is taken for an amount
_MOST_CHOICES = 400  # with more, it is another way to write the whole board, as a FEN is
_LARGEST_AMOUNT = 200  # a larger number is taken for a set of bits
_STEPS_OF_EVALUATION = 30


class Field(NamedTuple):
    """A leaf of a board's data, and how its value turns into facts."""

    source: Source
    path: Path
    kind: Kind


def read(board: Board, source: Source) -> object:
    """One source of a board's data. That of a diagram is a set of its pieces."""
    if source == "view":
        return board.view()
    if source == "key":
        return board.key()
    if source == "evaluation":
        return round(_STEPS_OF_EVALUATION * board.evaluate())
    grid = grid_of(board)
    pieces = grid.pieces.items() if grid else ()
    return {piece_fact(cell, piece.character, piece.owner) for cell, piece in pieces}


def piece_fact(cell: object, character: str, owner: int | None) -> str:
    """The fact that a piece stands on one of a diagram's cells."""
    return f"{cell}:{character}:{owner}"


def value_at(data: Any, path: Path) -> Any:
    """A field's value, or None if this board's data has no such leaf."""
    try:
        for step in path:
            if isinstance(step, str) and step in getattr(data, "__dataclass_fields__", ()):
                data = getattr(data, step)
            else:
                data = data[step]
    except (LookupError, TypeError):
        return None
    return data


def facts_of(kind: Kind, value: Any) -> Iterable[str]:
    """The facts that hold of a field with this value."""
    if kind == "set" and isinstance(value, Collection):
        return map(str, value.items() if isinstance(value, Mapping) else value)
    if kind == "text" and isinstance(value, str):
        return [f"{index}:{character}" for index, character in enumerate(value)]
    if kind == "amount" and isinstance(value, int | float):
        # So that near amounts share most of their facts.
        steps = range(1, round(min(_LARGEST_AMOUNT, abs(value))) + 1)
        return [f">={step}" if value > 0 else f"<=-{step}" for step in steps]
    if kind == "bits" and isinstance(value, int):
        return [str(bit) for bit in range(value.bit_length()) if value >> bit & 1]
    return [str(value)]


def fields_in(values: Sequence[Any], source: Source, path: Path = ()) -> Iterator[Field]:
    """The fields at or below a path, where some boards' data has these values."""
    steps = _steps_into(values[0])
    if steps and all(_steps_into(value) == steps for value in values):
        for step in steps:
            below = [value_at(value, (step,)) for value in values]
            yield from fields_in(below, source, (*path, step))
    elif kind := _kind_of([value for value in values if value is not None]):
        yield Field(source, path, kind)


def _steps_into(value: object) -> list[str | int]:
    if is_dataclass(value):
        return [field.name for field in fields(value) if field.compare]
    if isinstance(value, Mapping) and all(isinstance(key, str | int) for key in value):
        return sorted(value, key=str)
    if isinstance(value, list | tuple):
        return list(range(len(value)))
    return []


def _kind_of(values: Sequence[Any]) -> Kind | None:
    if not values:
        return None
    if all(isinstance(value, str) for value in values):
        if len(set(map(len, values))) == 1:
            return "text"
        return "choice" if len(set(values)) <= _MOST_CHOICES else None
    if all(isinstance(value, Collection) for value in values):
        return "set"
    if len(set(map(str, values))) <= _MOST_PLAIN_CHOICES:
        return "choice"
    if not all(isinstance(value, int | float) for value in values):
        return None
    return "amount" if max(map(abs, values)) <= _LARGEST_AMOUNT else "bits"
