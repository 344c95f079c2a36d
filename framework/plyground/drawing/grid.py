"""A diagram as the renderers want it: one list of cells, and what is on each."""

import logging
import re
import traceback
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from plyground.core.board import Board
from plyground.core.diagram import MARKS, Cell, Diagram
from plyground.core.moves import Move, Side
from plyground.drawing.faults import fatal_fault
from plyground.drawing.layout import EMPTY, OPPOSITE_EDGES, UNUSED, layout_of
from plyground.drawing.palette import GROUNDS
from plyground.text import count

log = logging.getLogger("plyground")

_logged_boards: set[type] = set()
"""The kinds of board whose broken diagram has been logged."""


class Piece(NamedTuple):
    """What stands on a cell."""

    character: str
    owner: Side | None
    glyph: str = ""
    number: int | None = None
    """How many things a pit holds."""


class Region(NamedTuple):
    """Cells that are outlined together."""

    cells: frozenset[Cell]
    mark: str
    """What is drawn large over them, or ""."""


class Grid:
    """A sound diagram's cells. If `turned`, they keep their names and change their places.

    What the diagram says of a cell that is off the board is not drawn: `plyground check` tells it.
    """

    def __init__(self, diagram: Diagram, *, turned: bool = False) -> None:
        self.diagram = diagram
        self.layout = layout_of(diagram, turned=turned)
        self.places = self.layout.places
        self.ground = GROUNDS.get(diagram.ground, GROUNDS["wood"])
        self.has_holes = bool(diagram.holes)
        if diagram.holes is None:
            self.has_holes = diagram.ground == "blue" and self.layout.shape == "squares"
        self.colour_names = tuple(diagram.colours or diagram.sides)
        self.shaded = frozenset(self.places.keys() & diagram.shaded)
        self.dotted = frozenset(self.places.keys() & diagram.dotted)
        self.winning = frozenset(self.places.keys() & diagram.winning_cells)
        self.lines = tuple(tuple(self.places[cell] for cell in line) for line in diagram.lines)
        self.regions = [
            Region(frozenset(cells), mark.strip(EMPTY + UNUSED)) for cells, mark in diagram.regions
        ]
        # An edge is known here by where it is drawn.
        self.edges = {
            OPPOSITE_EDGES[edge] if turned else edge: side for edge, side in diagram.edges.items()
        }

    @cached_property
    def labels(self) -> dict[Cell, str]:
        """What is written in the cells."""
        labels = self._on_board(self.diagram.cell_labels)
        # A point shows its name, unless that can be read from the margins.
        if self.diagram.points and not (self.layout.row_labels and self.layout.column_labels):
            labels = {**self.layout.names, **labels}
        return {cell: label for cell, label in labels.items() if label}

    @cached_property
    def pieces(self) -> dict[Cell, Piece]:
        """What stands on the cells."""
        diagram = self.diagram
        characters: dict[Cell, str] = {
            (row, column): character
            for row, text in enumerate(diagram.rows)
            for column, character in enumerate(text)
            if character not in _BLANK
        }
        for name, character in diagram.pieces.items():
            if character not in _BLANK:
                characters[name] = character
        pieces = {
            cell: _PLAIN_DISCS.get(character) or Piece(character, None)
            for cell, character in characters.items()
        }
        owners, glyphs, counts = map(
            self._on_board, (diagram.owners, diagram.glyphs, diagram.counts)
        )
        for cell in {*owners, *glyphs, *counts}:
            character = self.character(cell)
            owner = owners.get(cell, MARKS.get(character))
            pieces[cell] = Piece(character, owner, glyphs.get(cell) or "", counts.get(cell))
        return pieces

    @cached_property
    def cells(self) -> list[Cell]:
        """The cells in reading order, but for those that are unused or only hold a typed line."""
        real = {*self.layout.used, *self.pieces, *self.labels, *self.dotted}
        real -= {cell for cell, piece in self.pieces.items() if piece in _TYPED_LINES}
        return [cell for cell in self.places if cell in real]

    def character(self, cell: Cell) -> str:
        """What the diagram writes in a cell."""
        if isinstance(cell, str):
            return self.diagram.pieces.get(cell, "").strip() or EMPTY
        row, column = cell
        return self.diagram.rows[row][column : column + 1] or UNUSED

    def changed_since(self, before: "Grid") -> list[Cell]:
        """The cells where a move put or changed a piece."""
        return [cell for cell, piece in self.pieces.items() if piece != before.pieces.get(cell)]

    def differences(self, other: "Grid") -> set[Cell]:
        """The cells of this grid on which the other has something else, or nothing."""
        return self.places.keys() & {cell for cell, _ in self.pieces.items() ^ other.pieces.items()}

    def target(self, move: Move) -> Cell | None:
        """Where a move lands, if the diagram says so or the move is a cell's name."""
        cell = self.diagram.targets.get(move)
        if cell in self.places:
            return cell
        return self._cells_by_name.get(move)

    def spelt(self, move: Move) -> list[Cell]:
        """The cells whose names are in a move's text, in order: three for `a1xc3xe5`."""
        if not self._spellings:
            return []
        names = self._any_spelling.findall(move)
        if len(names) % 2 == 1 and set(names[1::2]) == {"x"}:
            names = names[::2]  # those are captures, though a point is called x too
        return [self._spellings[name] for name in names]

    def name(self, cell: Cell) -> str:
        """What a cell is called."""
        if isinstance(cell, str):
            return cell
        row, column = cell
        name = self.layout.names.get(cell) or self.labels.get(cell)
        return name or f"row {row + 1}, column {column + 1}"

    def side_name(self, side: Side) -> str:
        """What a side is called in a picture."""
        return (self.diagram.sides or self.colour_names or "XO")[side]

    def spoken(self, cell: Cell) -> str:
        """A cell for a screen reader: `e1 White ♚`, or `a1, on Red's top edge, in region 1`."""
        words = [self.name(cell)]
        if piece := self.pieces.get(cell):
            if piece.owner is not None:
                words.append(self.side_name(piece.owner))
            words.append(_kind_of(piece))
        phrases = [" ".join(words).strip()]
        for edge, side in self.edges.items():
            if cell in self.layout.edges[edge]:
                phrases.append(f"on {self.side_name(side)}'s {edge} edge")
        for number, region in enumerate(self.regions, 1):
            if cell in region.cells:
                phrases.append(f"in region {number}")
                if region.mark:
                    phrases.append(f"marked {self._mark_name(region.mark)}")
        return ", ".join(phrases)

    def summary(self) -> str:
        """The board's size, edges and caption, for a screen reader."""
        layout = self.layout
        if layout.shape in ("hexagons", "points"):
            size = f"A board of {count(len(layout.used), layout.shape.removesuffix('s'))}."
        else:
            across, down = layout.box.right // 100 + 1, layout.box.bottom // 100 + 1
            size = f"A board, {across} across and {down} down."
        edges = self.whose_edges((self.side_name(0), self.side_name(1)))
        return " ".join([size, *edges, self.diagram.caption]).strip()

    def description(self) -> str:
        """The summary, where each side's pieces are, and which regions are marked."""
        by_owner: dict[str, list[str]] = {}
        for cell in filter(self.pieces.__contains__, self.cells):
            piece = self.pieces[cell]
            owner = "Others" if piece.owner is None else self.side_name(piece.owner)
            where = f"{_kind_of(piece)} at {self.name(cell)}"
            by_owner.setdefault(owner, []).append(where.strip())
        sentences = [f"{owner}: {'; '.join(pieces)}." for owner, pieces in by_owner.items()]
        for mark, spans in self.marked_regions().items():
            sentences.append(f"Marked {self._mark_name(mark)}: {'; '.join(spans)}.")
        return " ".join([self.summary(), *sentences])

    def whose_edges(self, side_names: tuple[str, str]) -> list[str]:
        """A sentence for each side that has an edge."""
        sentences = []
        for side, name in enumerate(side_names):
            if edges := [edge for edge in OPPOSITE_EDGES if self.edges.get(edge) == side]:
                noun = "edges" if len(edges) > 1 else "edge"
                sentences.append(f"{name} has the {' and '.join(edges)} {noun}.")
        return sentences

    def marked_regions(self) -> dict[str, list[str]]:
        """The regions that have each mark, by their first and last cells: `a9 to c7`."""
        spans: dict[str, list[str]] = {}
        for region in self.regions:
            if region.mark:
                cells = [cell for cell in self.places if cell in region.cells]
                span = f"{self.name(cells[0])} to {self.name(cells[-1])}"
                spans.setdefault(region.mark, []).append(span)
        return spans

    @cached_property
    def _cells_by_name(self) -> dict[str, Cell]:
        return _by_name(chain(self.layout.names.items(), self.labels.items()))

    @cached_property
    def _spellings(self) -> dict[str, Cell]:
        """The cells by their names, and also by their rows' labels and then their columns'."""
        rows, columns = self.diagram.row_labels, self.diagram.column_labels
        cells = [cell for cell in self.layout.names if not isinstance(cell, str)]
        row_first = [((row, column), rows[row] + columns[column]) for row, column in cells]
        return _by_name(chain(self.layout.names.items(), self.labels.items(), row_first))

    @cached_property
    def _any_spelling(self) -> re.Pattern[str]:
        names = "|".join(map(re.escape, sorted(self._spellings, key=len, reverse=True)))
        return re.compile(f"{_NOT_INSIDE_A_NUMBER}(?:{names}){_NOT_INSIDE_A_NUMBER}")

    def _mark_name(self, mark: str) -> str:
        return self.side_name(MARKS[mark]) if mark in MARKS else mark

    def _on_board(self, by_cell: Mapping[Any, Any]) -> dict[Cell, Any]:
        return {cell: value for cell, value in by_cell.items() if cell in self.places}


def grid_of(board: Board, *, turned: bool = False) -> Grid | None:
    """A board's cells, or None if it is to be shown as text.

    A diagram that raises, or makes no sense, must not end a game. It is logged, once for each
    kind of board.
    """
    try:
        diagram = board.diagram()
        if diagram is None:
            return None
        if fault := fatal_fault(diagram):
            raise ValueError(fault)
        return Grid(diagram, turned=turned)
    except Exception:  # noqa: BLE001 - it is a plugin's code, and the traceback is logged
        if type(board) not in _logged_boards:
            _logged_boards.add(type(board))
            name, cause = type(board).__name__, traceback.format_exc().rstrip()
            log.warning("%s.diagram() failed, so the board is shown as text:\n%s", name, cause)
        return None


_BLANK: Collection[str] = {EMPTY, UNUSED, ""}
_PLAIN_DISCS = {mark: Piece(mark, side) for mark, side in MARKS.items()}
_TYPED_LINES = {Piece(character, None) for character in "-|/\\─│"}
_NOT_INSIDE_A_NUMBER = r"(?!(?<=\d)\d)"


def _by_name(names: Iterable[tuple[Cell, str]]) -> dict[str, Cell]:
    """A name that two cells have is no cell's name."""
    cells: dict[str, Cell] = {}
    shared = set()
    for cell, name in names:
        if cells.setdefault(name, cell) != cell:
            shared.add(name)
    return {name: cell for name, cell in cells.items() if name not in shared}


def _kind_of(piece: Piece) -> str:
    """Its count, glyph or character. A plain disc needs no word."""
    if piece.number is not None:
        return str(piece.number)
    if piece.glyph or piece.character in _BLANK or piece.character in MARKS:
        return piece.glyph
    return piece.character
