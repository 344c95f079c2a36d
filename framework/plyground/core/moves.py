"""Sides and moves."""

from typing import Literal, TypeAlias

Side: TypeAlias = Literal[0, 1]
Move: TypeAlias = str

SIDES: tuple[Side, Side] = (0, 1)


def other(side: Side) -> Side:
    """The opponent of `side`."""
    return 0 if side else 1
