"""How a stored model names the fields that it reads. `facts.py` says what the names mean."""

from typing import Literal, NamedTuple, TypeAlias

Source: TypeAlias = Literal["view", "diagram", "key", "board", "evaluation"]
Path: TypeAlias = tuple[str | int, ...]
Kind: TypeAlias = Literal["choice", "text", "set", "amount", "bits"]


class Field(NamedTuple):
    """A leaf of a board's data, and how its value turns into facts."""

    source: Source
    path: Path
    kind: Kind
