"""A board's picture: which shapes make it up, and where each goes."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from plyground.core.board import Board
from plyground.core.diagram import MARKS, Cell, Diagram
from plyground.core.moves import SIDES, Move, Side, other
from plyground.drawing import ground, svg
from plyground.drawing.grid import Grid, Piece, grid_of
from plyground.drawing.html import preformatted
from plyground.drawing.layout import Box, Place
from plyground.drawing.moves import MoveCells
from plyground.drawing.palette import side_colour
from plyground.text import listing

# The layers, from the bottom up. `board.js` has the numbers of three of them.
_FRAME, _TINTS, _WINNING, _LINES, _PATHS, _LABELS, _PIECES, _MARKS, _NOTES, _NAMES = range(10)


class Shape(NamedTuple):
    """Markup to centre on (x, y). The shape in the lowest layer is the element that holds the rest.

    `board.js` puts shapes together in a page, and `Picture.html` does so here.
    """

    layer: int
    x: int
    y: int
    markup: str


class Button(NamedTuple):
    """A cell as a page needs it. Its outline is the layout's, about (x, y)."""

    id: str
    x: int
    y: int
    label: str
    """For a screen reader."""
    has_text: bool
    """Whether something is written in the middle of the empty cell, which a dot would cover."""
    cell: Cell


def cell_id(cell: Cell) -> str:
    """What a page calls a cell, whichever way up the board is."""
    if isinstance(cell, str):
        return cell
    row, column = cell
    return f"{row},{column}"


class Picture:
    """A board, upside down if `turned`. One that has no diagram is shown as its text.

    With `before` and `last_move`, it shows that move. Where the diagram does not give a legal
    move's cells, the move is played to find them, if `may_play` allows.
    """

    def __init__(
        self,
        board: Board,
        *,
        turned: bool = False,
        before: "Picture | None" = None,
        last_move: Move | None = None,
        may_play: Callable[[], bool] = lambda: True,
    ) -> None:
        self.board = board
        self.grid = grid_of(board, turned=turned)
        self.move_cells = MoveCells(board, self.grid, may_play) if self.grid else None
        self._turned = turned
        self._before = before
        self._last_move = last_move
        if before and before.move_cells and last_move is not None:
            before.move_cells.learn(last_move, self.grid)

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
        placed = [f'<g transform="translate({x} {y})">{markup}</g>' for _, x, y, markup in inside]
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
        frame = ground.frame(_bare_board(grid), (grid.diagram.caption, remark), description)
        shapes = [Shape(_FRAME, 0, 0, frame), *_figures(grid), *_position(grid)]
        before = self._before or self
        for move in better:
            shapes += _better_move(_places(grid, before.path(move)))
        if self._last_move is not None and before.grid:
            path = before.path(self._last_move)
            shapes += _last_move(before.grid, grid, before.board.to_move(), path)
        return shapes

    def buttons(self) -> list[Button]:
        """The cells that can be pointed at, in reading order."""
        grid = self.grid
        if grid is None:
            return []
        cells = set(grid.cells)
        if len(cells) < len(grid.places):
            cells.update(*self.clicks().values())  # a board may write its empty cells as spaces
        written = grid.labels.keys() - grid.pieces.keys()
        return [
            Button(cell_id(cell), x, y, grid.spoken(cell), cell in written, cell)
            for cell, (x, y) in grid.places.items()
            if cell in cells
        ]

    def path(self, move: Move) -> list[Cell]:
        """The cells that one of this board's moves starts from, passes and ends on."""
        return self.move_cells.path(move) if self.move_cells else []

    def clicks(self) -> dict[Move, list[Cell]]:
        """The cells to click for each legal move, in order. A move with none needs a button."""
        if self.move_cells is None:
            return {move: [] for move in self.board.legal_moves()}
        return self.move_cells.clicks

    def telling_pieces(self) -> dict[Move, str]:
        """For moves that differ only in the piece that they leave, the markup of that piece."""
        if self.grid is None or self.move_cells is None:
            return {}
        pieces = self.move_cells.telling_pieces()
        return {move: svg.piece(piece, self.grid.colour_names) for move, piece in pieces.items()}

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


def key_to_sides(board: Board) -> list[SideKey]:
    """The key to each side."""
    grid = grid_of(board) or Grid(Diagram(rows=["."]))
    keys = []
    for side in SIDES:
        disc = svg.piece(Piece("XO"[side], side), grid.colour_names)
        opening = '<svg viewBox="-42 -42 84 84" width="20" text-anchor="middle" aria-hidden="true">'
        keys.append(SideKey(grid.side_name(side), disc, f"{opening}{disc}</svg>"))
    return keys


def _bare_board(grid: Grid) -> ground.BareBoard:
    edges = [(edge, side_colour(grid.colour_names, side).body) for edge, side in grid.edges.items()]
    return ground.BareBoard(grid.layout, grid.shaded, grid.ground, grid.has_holes, tuple(edges))


def _figures(grid: Grid) -> Iterator[Shape]:
    """The lines, and the regions with their marks."""
    for line in grid.lines:
        yield Shape(_LINES, 0, 0, ground.line(line))
    for cells, mark in grid.regions:
        yield Shape(_LINES, 0, 0, ground.region_outline(grid.layout, cells))
        if not mark:
            continue
        colour = svg.colour_of(MARKS.get(mark), grid.colour_names)
        box = Box.around(_places(grid, cells))
        size = min(box.right - box.left, box.bottom - box.top) + 100
        yield Shape(_TINTS, 0, 0, ground.region_wash(grid.layout, cells, colour.body))
        yield Shape(_MARKS, *box.middle(), svg.large_mark(mark, size, colour))


def _position(grid: Grid) -> Iterator[Shape]:
    """The pieces, the cells' labels and the winning line."""
    places, shape = grid.places, grid.layout.shape
    for cell, piece in grid.pieces.items():
        yield Shape(_PIECES, *places[cell], svg.piece(piece, grid.colour_names))
    for cell in grid.dotted:
        yield Shape(_LABELS, *places[cell], svg.RING if cell in grid.labels else svg.DOT)
    for cell, label in grid.labels.items():
        if cell not in grid.pieces:
            is_on_lines = shape in ("points", "crossings")
            yield Shape(_LABELS, *places[cell], svg.cell_label(label, is_on_lines))
        elif shape == "squares":  # no other shape has a corner to spare
            yield Shape(_LABELS, *places[cell], svg.corner_label(label))
        elif shape == "points" or cell not in grid.layout.names:
            name = svg.piece_label(label, grid.pieces[cell], grid.colour_names)
            yield Shape(_NAMES, *places[cell], name)
    for cell in grid.winning:
        # A tint would hardly show behind a disc that fills its hole.
        if grid.has_holes:
            yield Shape(_NOTES, *places[cell], svg.IN_LINE)
        else:
            yield Shape(_WINNING, *places[cell], svg.tint(grid.layout, svg.WINNING) + svg.WON)


def _last_move(before: Grid, after: Grid, mover: Side, path: Sequence[Cell]) -> Iterator[Shape]:
    """The move's path, what it captured, and what else it changed."""
    moved, changed = (svg.tint(after.layout, each) for each in svg.move_tints(after.colour_names))
    ends = {path[0], path[-1]} if path else set()
    for place in sorted(_places(after, ends)):
        if after.has_holes:
            yield Shape(_NOTES, *place, svg.DROPPED)
        else:
            yield Shape(_TINTS, *place, moved)
    if len(route := _places(after, path)) > 1:
        yield Shape(_PATHS, 0, 0, svg.arrow(route, svg.PLAYED))

    for cell in sorted(after.differences(before)):
        place = after.places[cell]
        old = before.pieces.get(cell)
        was_rival = old is not None and old.owner == other(mover) and old.number is None
        if old and was_rival and cell not in after.pieces:
            yield Shape(_NOTES, *place, svg.faded(svg.piece(old, after.colour_names)))
            yield Shape(_NOTES, *place, svg.TAKEN)
            if cell in after.labels and after.layout.shape != "squares":
                yield Shape(_NAMES, *place, svg.tag(after.labels[cell]))
        elif was_rival and path and cell == path[-1]:
            yield Shape(_LABELS, *place, svg.TAKEN_HERE)
        elif not path:
            yield Shape(_TINTS, *place, moved)
        elif cell not in ends:
            yield Shape(_TINTS, *place, changed)


def _better_move(path: Sequence[Place]) -> Iterator[Shape]:
    """A ring where the move ends, and an arrow along its path."""
    if path:
        yield Shape(_NOTES, *path[-1], svg.SUGGESTED)
    if len(path) > 1:
        yield Shape(_NOTES, 0, 0, svg.outlined_arrow(path, svg.BETTER))


def _places(grid: Grid, cells: Collection[Cell]) -> list[Place]:
    """Where cells are drawn. A move may have taken some of them off the board."""
    return [grid.places[cell] for cell in cells if cell in grid.places]
