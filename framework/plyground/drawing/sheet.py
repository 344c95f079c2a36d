"""A sheet of characters to write on anywhere, and where on it a board's places fall."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import TypeAlias

from plyground.drawing.layout import Box, Place, Segment

Span: TypeAlias = tuple[str, str]
"""A piece of text, and its style in rich's notation."""
Line: TypeAlias = list[Span]

# By the ways that lines leave a joint: 1 for up, 2 for right, 4 for down and 8 for left, added up.
_JOINTS = "·╵╶└╷│┌├╴┘─┴┐┤┬┼"
_BOX_DRAWING = str.maketrans("-|/\\+", "─│╱╲┼")  # noqa: RUF001 - these are meant


@dataclass(frozen=True, kw_only=True)
class Spacing:
    """Turns a place into the line and the column at which its cell starts."""

    box: Box
    first_line: int
    first_column: int
    size: int
    """The characters that a cell takes, without its brackets."""
    pitch: int
    """The characters from one cell to the next."""
    line_height: float
    """How much of the board's height one line takes."""
    cuts_x: Sequence[int] = ()
    cuts_y: Sequence[int] = ()
    """Where room is left for rules between the cells, in order."""

    def column(self, x: int) -> int:
        """Where the text of a cell at `x` starts."""
        room_for_rules = (self.size + 3 - self.pitch) * bisect_left(self.cuts_x, x)
        return self.first_column + ((x - self.box.left) * self.pitch + 50) // 100 + room_for_rules

    def line(self, y: int) -> int:
        """The line of a cell at `y`."""
        lines = round((y - self.box.top) / self.line_height)
        return self.first_line + lines + bisect_left(self.cuts_y, y)

    def middle(self, place: Place) -> tuple[int, int]:
        """The line and the column of the middle of a cell."""
        x, y = place
        return self.line(y), self.column(x) + self.size // 2


class Sheet:
    """Lines of characters, each with a style. It grows as it is written on."""

    def __init__(self, background: str, *, box_drawing: bool) -> None:
        self._background = background
        self._box_drawing = box_drawing
        self._characters: list[list[str]] = []
        self._styles: list[list[str]] = []

    def copy(self) -> "Sheet":
        """A sheet that can be written on without changing this one."""
        sheet = Sheet(self._background, box_drawing=self._box_drawing)
        sheet._characters = [line.copy() for line in self._characters]
        sheet._styles = [line.copy() for line in self._styles]
        return sheet

    def write(self, line: int, column: int, text: str, style: str = "") -> None:
        """Write over whatever is there. With no style, the text is as faint as the background."""
        while len(self._characters) <= line:
            self._characters.append([])
            self._styles.append([])
        characters, styles = self._characters[line], self._styles[line]
        if (gap := column - len(characters)) > 0:
            characters += " " * gap
            styles += [self._background] * gap
        end = column + len(text)
        characters[column:end] = text
        styles[column:end] = [style or self._background] * len(text)

    def stroke(self, line: int, column: int, text: str, style: str = "") -> None:
        """Write ASCII lines, in box drawing if the terminal has it."""
        self.write(line, column, text.translate(_BOX_DRAWING) if self._box_drawing else text, style)

    def restyle(self, line: int, start: int, end: int, style: str) -> None:
        """Add to the style of characters that have been written."""
        styles = self._styles[line]
        styles[start:end] = [f"{style} {old}" for old in styles[start:end]]

    def draw_lines(self, lines: Iterable[Sequence[Place]], spacing: Spacing) -> None:
        """Join the middles of cells. Where two lines cross there is a `+`."""
        strokes: dict[tuple[int, int], str] = {}
        for places in lines:
            for start, end in pairwise(map(spacing.middle, places)):
                stroke, spots = _between(start, end)
                for spot in spots:
                    strokes[spot] = stroke if strokes.get(spot, stroke) == stroke else "+"
        for (line, column), stroke in strokes.items():
            self.stroke(line, column, stroke)

    def draw_rules(self, rules: Collection[Segment], spacing: Spacing) -> None:
        """Draw sides of square cells, in the room that `spacing` has left for them."""
        for (x, y), (_, end_y) in map(sorted, rules):
            line, column = spacing.line(y + 50), spacing.column(x + 50)
            if y == end_y:
                self.stroke(line - 1, column - 1, "-" * (spacing.size + 2))
            else:
                self.stroke(line, column - 2, "|")
        for (x, y), joint in joints(rules).items():
            if x in spacing.cuts_x and y in spacing.cuts_y:
                line, column = spacing.line(y + 50), spacing.column(x + 50)
                self.write(line - 1, column - 2, joint if self._box_drawing else "+")

    def text(self) -> str:
        """What has been written, with no styles."""
        return "\n".join("".join(line).rstrip() for line in self._characters)

    def lines(self) -> list[Line]:
        """What has been written, with each run of one style as a span."""
        lines = []
        for characters, styles in zip(self._characters, self._styles, strict=True):
            runs = groupby(zip(characters, styles, strict=True), key=lambda span: span[1])
            lines.append([("".join(text for text, _ in run), style) for style, run in runs])
        return lines


def joints(segments: Iterable[Segment]) -> dict[Place, str]:
    """The box-drawing character for each end of some level and upright segments."""
    ways: dict[Place, int] = {}
    for start, end in map(sorted, segments):
        is_level = start[1] == end[1]
        ways[start] = ways.get(start, 0) | (2 if is_level else 4)
        ways[end] = ways.get(end, 0) | (8 if is_level else 1)
    return {place: _JOINTS[way] for place, way in ways.items()}


def _between(start: tuple[int, int], end: tuple[int, int]) -> tuple[str, list[tuple[int, int]]]:
    """The character for a straight line, and each (line, column) that it passes."""
    (line, column), (end_line, end_column) = sorted((start, end))
    down, across = end_line - line, end_column - column
    if abs(across) > 5 * down:
        stroke, steps = "-", abs(across)
    elif 2 * abs(across) <= down:
        stroke, steps = "|", down
    else:
        stroke, steps = "\\" if across > 0 else "/", down
    return stroke, [
        (round(line + down * step / steps), round(column + across * step / steps))
        for step in range(1, steps)
    ]
