"""A board's picture: which shapes make it up, and where each goes."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from plyground.core.board import Board
from plyground.core.diagram import Cell, Diagram
from plyground.core.moves import Move, Side, other
from plyground.drawing import svg
from plyground.drawing.grid import UNUSED, Grid, Piece, move_cells
from plyground.drawing.html import preformatted
from plyground.text import listing

# The layers, from the bottom up.
_FRAME, _TINTS, _WINNING, _LABELS, _PATHS, _PIECES, _NOTES = range(7)


class Shape(NamedTuple):
    """Markup to centre on a cell. The shape in the lowest layer is the element that holds the rest.

    `board.js` puts shapes together in a page, and `Picture.html` does so here.
    """

    layer: int
    row: int
    column: int
    markup: str


class Picture:
    """A board, upside down if `turned`. One that has no diagram is shown as its text."""

    def __init__(
        self,
        board: Board,
        *,
        turned: bool = False,
        before: "Picture | None" = None,
        last_move: Move | None = None,
    ) -> None:
        self.board = board
        diagram = board.diagram()
        self.grid = Grid(diagram, turned=turned) if diagram else None
        self._turned = turned
        self._before = before
        self._last_move = last_move

    def after(self, move: Move) -> "Picture":
        """The picture of the next board, which shows the move's path and what it captured."""
        return Picture(self.board.play(move), turned=self._turned, before=self, last_move=move)

    def html(self, better: Collection[Move] = ()) -> str:
        """The whole picture. It marks the moves that were `better` than the last, and names them.

        If no move is shown, `better` are moves of this board.
        """
        before = self._before or self
        names = [before.move_name(move) for move in better]
        remark = f"Better: {listing(names, 8)}" if better else ""
        frame, *inside = sorted(set(self.shapes(better, remark=remark)))
        if self.grid is None:
            return frame.markup
        opening = frame.markup.removesuffix("</svg>")
        opening = opening.replace("<svg ", '<svg style="max-width:100%;height:auto" ', 1)
        placed = [
            f'<g transform="translate({100 * shape.column} {100 * shape.row})">{shape.markup}</g>'
            for shape in inside
        ]
        return f"{opening}{''.join(placed)}</svg>"

    def shapes(
        self, better: Collection[Move] = (), *, remark: str = "", brief: bool = False
    ) -> list[Shape]:
        """The picture in pieces.

        If `brief`, a screen reader is not told where the pieces are. The pictures of a game then
        share their first shape, which is the largest.
        """
        grid = self.grid
        if grid is None:
            return [Shape(_FRAME, 0, 0, preformatted(f"{self.board}\n{remark}".rstrip()))]
        description = grid.summary() if brief else self._description(grid, remark)
        frame = svg.frame(_bare_board(grid), (grid.diagram.caption, remark), description)
        shapes = [Shape(_FRAME, 0, 0, frame), *_position(grid)]
        before = self._before or self
        for move in better:
            shapes += _better_move(before.path(move))
        if self._last_move is not None and before.grid:
            path = before.path(self._last_move)
            shapes += _last_move(before.grid, grid, before.board.to_move(), path)
        return shapes

    def path(self, move: Move) -> list[Cell]:
        """Where the cells of one of this board's moves are drawn."""
        if self.grid is None:
            return []
        cells = move_cells(self.board, self.grid.diagram, move)
        return [self.grid.drawn_at(cell) for cell in cells]

    def move_name(self, move: Move) -> str:
        """What people call one of this board's moves."""
        if self.grid is None:
            return move
        return self.grid.diagram.move_names.get(move, move)

    def _description(self, grid: Grid, remark: str) -> str:
        sentences = [grid.description()]
        if self._before and self._last_move is not None:
            sentences.append(f"The last move was {self._before.move_name(self._last_move)}.")
        if remark:
            sentences.append(remark)
        return " ".join(sentences)


class SideKey(NamedTuple):
    """How a page tells which side is which."""

    name: str
    disc: str
    """The markup of its plain piece, to go inside a picture."""
    icon: str
    """The same as a small picture of its own."""


def key_to_sides(diagram: Diagram | None) -> list[SideKey]:
    """The key to each side."""
    diagram = diagram or Diagram(rows=["."])
    grid = Grid(diagram)
    keys = []
    sides: tuple[Side, Side] = (0, 1)
    for side in sides:
        disc = svg.piece(Piece("XO"[side], side), grid.colour_names)
        opening = '<svg viewBox="-42 -42 84 84" width="20" text-anchor="middle" aria-hidden="true">'
        keys.append(SideKey(grid.side_name(side), disc, f"{opening}{disc}</svg>"))
    return keys


def _bare_board(grid: Grid) -> svg.BareBoard:
    squares = grid.squares.items()
    return svg.BareBoard(
        width=grid.width,
        height=grid.height,
        cells=tuple(cell for cell, square in squares if square.character != UNUSED),
        shaded=tuple(cell for cell, square in squares if square.is_shaded),
        ground=grid.ground,
        has_holes=grid.has_holes,
        row_labels=grid.row_labels,
        column_labels=grid.column_labels,
    )


def _position(grid: Grid) -> Iterator[Shape]:
    """The pieces, the cells' labels and the winning line."""
    for (row, column), square in grid.squares.items():
        if square.piece:
            yield Shape(_PIECES, row, column, svg.piece(square.piece, grid.colour_names))
        if square.is_dotted:
            yield Shape(_LABELS, row, column, svg.DOT)
        if square.label:
            label = svg.cell_label(square.label, is_occupied=square.piece is not None)
            yield Shape(_LABELS, row, column, label)
        # A tint would hardly show behind a disc that fills its hole.
        if square.is_winning and grid.has_holes:
            yield Shape(_NOTES, row, column, svg.IN_LINE)
        elif square.is_winning:
            yield Shape(_WINNING, row, column, svg.WINNING)


def _last_move(before: Grid, after: Grid, mover: Side, path: Sequence[Cell]) -> Iterator[Shape]:
    """The move's path, what it captured, and what else it changed."""
    ends = {path[0], path[-1]} if path else set()
    for cell in sorted(ends):
        if after.has_holes:
            yield Shape(_NOTES, *cell, svg.DROPPED)
        else:
            yield Shape(_TINTS, *cell, svg.MOVED)
    if len(path) > 1:
        yield Shape(_PATHS, 0, 0, svg.arrow(path, svg.PLAYED))

    differences = before.pieces.items() ^ after.pieces.items()
    for cell in sorted({cell for cell, _ in differences}):
        old = before.pieces.get(cell)
        was_rival = old is not None and old.owner == other(mover) and old.number is None
        if old and was_rival and cell not in after.pieces:
            yield Shape(_PIECES, *cell, svg.faded(svg.piece(old, after.colour_names)))
            yield Shape(_NOTES, *cell, svg.TAKEN)
        elif was_rival and path and cell == path[-1]:
            yield Shape(_LABELS, *cell, svg.TAKEN_HERE)
        elif not path:
            yield Shape(_TINTS, *cell, svg.MOVED)
        elif cell not in ends:
            yield Shape(_TINTS, *cell, svg.CHANGED)


def _better_move(path: Sequence[Cell]) -> Iterator[Shape]:
    """A ring where the move ends, and an arrow along its path."""
    if path:
        yield Shape(_NOTES, *path[-1], svg.SUGGESTED)
    if len(path) > 1:
        yield Shape(_NOTES, 0, 0, svg.arrow(path, svg.BETTER))
