"""The colours of sides and boards, in a picture and in a terminal.

A terminal's colours are from the 256 that nearly all terminals have, and that no theme changes.
"""

from collections.abc import Sequence
from typing import NamedTuple


class SideColour(NamedTuple):
    """The colour of a side's pieces."""

    body: str
    ink: str
    """For text on the body."""
    terminal: int
    terminal_wash: int
    """A paler one, for the ground of a region that has the side's mark."""


class Ground(NamedTuple):
    """The colours of a board. In a terminal they are middle tones, on which any piece shows."""

    plain: str
    shaded: str
    lines: str
    terminal_plain: int
    terminal_shaded: int


WHITE_INK, BLACK_INK = "#fff", "#24211f"

SIDE_COLOURS = {
    "red": SideColour("#cf3b2a", WHITE_INK, 160, 217),
    "blue": SideColour("#1f6fc0", WHITE_INK, 20, 111),
    "black": SideColour("#24211f", WHITE_INK, 16, 244),
    "white": SideColour("#fdfcf8", BLACK_INK, 231, 250),
    "yellow": SideColour("#f5c518", BLACK_INK, 226, 185),
    "green": SideColour("#27803f", WHITE_INK, 22, 114),
}
GROUNDS = {
    "wood": Ground("#eee0c4", "#bb9269", "#c9b28a", 180, 137),
    "green": Ground("#4fa372", "#3f8f61", "#2b6b46", 71, 35),
    "blue": Ground("#2463c4", "#1c52a6", "#1c52a6", 110, 68),
}


def are_colours(names: Sequence[str]) -> bool:
    """Whether the two sides are named after different colours."""
    known = {name.lower() for name in names if name.lower() in SIDE_COLOURS}
    return len(known) == 2


def side_colour(names: Sequence[str], side: int) -> SideColour:
    """The colour that a side is named after, if both sides are. Otherwise red or blue."""
    if not are_colours(names):
        names = ("red", "blue")
    return SIDE_COLOURS[names[side].lower()]
