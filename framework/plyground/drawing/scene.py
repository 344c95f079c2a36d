"""Which shapes make up a board's picture, and where each goes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from textwrap import wrap
from typing import TypeAlias

from plyground.core.diagram import Cell, Content, Diagram, contents
from plyground.core.moves import Side
from plyground.drawing import shapes

Shape: TypeAlias = tuple[int, Cell, str]
"""A layer, a cell, and the markup to centre on that cell. Higher layers are drawn later."""

FRAME, _TINTS, _WINNING, _LABELS, _PATHS, _PIECES, _NOTES = range(7)
ORIGIN = (0, 0)
_WIDEST, _LARGEST_CELL = 480, 64  # pixels
_NOT_BLANK = re.compile(r"[^ \n.]")


class Scene:
    """A diagram as shapes."""

    def __init__(self, diagram: Diagram) -> None:
        self.diagram = diagram
        self.contents = contents(diagram)
        self._sides = tuple(diagram.colours or diagram.sides)
        self._holed = diagram.ground == "blue"  # a tint behind a disc would hardly show there

    def frame(self, label: str, remark: str = "") -> str:
        """The `svg` element, holding the bare board and the text round it. Shapes go inside it."""
        diagram = self.diagram
        # With the pieces left out, one frame serves every position of a game.
        return _frame(
            tuple(_NOT_BLANK.sub(".", "\n".join(diagram.rows)).split("\n")),
            tuple(diagram.shaded),
            diagram.ground,
            tuple(diagram.row_labels),
            tuple(diagram.column_labels),
            (diagram.caption, remark),
            label,
        )

    def position(self) -> list[Shape]:
        """The pieces, the cells' labels and the winning line."""
        sides, held = self._sides, self.contents
        layer, winning = (_NOTES, shapes.IN_LINE) if self._holed else (_WINNING, shapes.WINNING)
        return [
            *[(_PIECES, cell, shapes.piece(content, sides)) for cell, content in held.items()],
            *[(layer, cell, winning) for cell in self.diagram.winning_cells],
            *[(_LABELS, cell, shapes.DOT) for cell in self.diagram.dotted],
            *[
                (_LABELS, cell, shapes.cell_label(label, cell in held))
                for cell, label in self.diagram.cell_labels.items()
            ],
        ]

    def last_move(self, before: "Scene", mover: Side, path: Sequence[Cell]) -> Iterator[Shape]:
        """How this position came from `before`: the path, the captures, and what else changed."""
        old, new = before.contents, self.contents
        layer, moved = (_NOTES, shapes.DROPPED) if self._holed else (_TINTS, shapes.MOVED)
        yield from ((layer, cell, moved) for cell in {*path[:1], *path[-1:]})
        yield from _arrow(_PATHS, path, shapes.PLAYED)
        for cell in {cell for cell, _ in old.items() ^ new.items()}:
            taken = _is_rival_piece(old.get(cell), mover)
            if taken and cell not in new:
                yield _PIECES, cell, shapes.ghost(shapes.piece(old[cell], self._sides))
                yield _NOTES, cell, shapes.TAKEN
            elif taken and cell in path[-1:]:
                yield _LABELS, cell, shapes.TAKEN_HERE
            elif cell not in (*path[:1], *path[-1:]):
                yield _TINTS, cell, shapes.CHANGED if path else shapes.MOVED

    def description(self) -> str:
        """The position in words, for a screen reader."""
        held: dict[str, list[str]] = {}
        for cell in sorted(self.contents):
            whose, what = self.held_in(cell)
            held.setdefault(whose or "Others", []).append(f"{what} at {self.name(cell)}".strip())
        lists = (f"{name}: {'; '.join(told)}." for name, told in held.items())
        return " ".join([self.summary(), *lists])

    def held_in(self, cell: Cell) -> tuple[str, str]:
        """Whose piece is in a cell, and what it is if it is no plain disc."""
        character, owner, glyph, number = self.contents.get(cell) or Content(".", None, "", None)
        what = glyph or ("" if character in ".XxOo " else character)
        names = self.diagram.sides or self._sides or "XO"
        return "" if owner is None else names[owner], what if number is None else str(number)

    def summary(self) -> str:
        """The start of the description, which leaves the pieces out."""
        rows = self.diagram.rows
        size = f"A board, {max(map(len, rows))} across and {len(rows)} down."
        return f"{size} {self.diagram.caption}".strip()

    def name(self, cell: Cell) -> str:
        """What a cell is called."""
        (r, c), diagram = cell, self.diagram
        if r < len(diagram.row_labels) and c < len(diagram.column_labels):
            return diagram.column_labels[c] + diagram.row_labels[r]
        return diagram.cell_labels.get(cell) or f"row {r + 1}, column {c + 1}"


def better_moves(paths: Iterable[Sequence[Cell]]) -> Iterator[Shape]:
    """A ring where each of these moves ends, and an arrow along its path."""
    for path in paths:
        yield from ((_NOTES, cell, shapes.SUGGESTED) for cell in path[-1:])
        yield from _arrow(_NOTES, path, shapes.BETTER)


def _arrow(layer: int, path: Sequence[Cell], colour: str) -> list[Shape]:
    return [(layer, ORIGIN, shapes.arrow(path, colour))] if len(path) > 1 else []


def _is_rival_piece(content: Content | None, mover: Side) -> bool:
    return content is not None and content.owner == 1 - mover and content.number is None


@lru_cache(maxsize=64)
def _frame(
    rows: tuple[str, ...],
    shaded: tuple[Cell, ...],
    ground: str,
    row_labels: tuple[str, ...],
    column_labels: tuple[str, ...],
    captions: tuple[str, ...],
    label: str,
) -> str:
    across, down = max(map(len, rows)), len(rows)
    squares = [(r, c) for r, row in enumerate(rows) for c, mark in enumerate(row) if mark != " "]
    size = max(24, min(60, 4 * across))  # a wide board is shrunk to fit, so its text starts larger
    left = -56 - (size * 7 // 4 if row_labels else 0)
    width, bottom = 100 * across - 44 - left, 100 * down - 44
    parts = [shapes.ground(across, down, squares, shaded, ground)]
    for r, name in enumerate(row_labels):
        parts.append(shapes.margin_label(name, size, (left - 56) // 2, 100 * r))
    for c, name in enumerate(column_labels):
        parts.append(shapes.margin_label(name, size, 100 * c, bottom + size * 3 // 4))
    bottom += size * 3 // 2 * bool(column_labels)
    for caption in captions:
        for line in wrap(caption, max(1, 170 * across // size)):
            middle = 50 * (across - 1)
            parts.append(
                shapes.text(line, size, "currentColor", x=middle, y=bottom + size * 3 // 4)
            )
            bottom += size * 3 // 2
    spoken = shapes.escaped(label).replace('"', "&quot;")
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{spoken}" '
        f'width="{min(_WIDEST, _LARGEST_CELL * width // 100)}" '
        f'viewBox="{left} -56 {width} {bottom + 56}" font-family="system-ui,sans-serif" '
        f'text-anchor="middle" stroke-linecap="round" stroke-linejoin="round">'
        f"{''.join(parts)}</svg>"
    )
