"""Whether a board's diagram agrees with its moves. One that does not can still be played on."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from plyground.core.board import Board
from plyground.core.diagram import Cell
from plyground.core.moves import Move, Side, other
from plyground.drawing.faults import diagram_faults
from plyground.drawing.grid import Grid, grid_of
from plyground.drawing.picture import Picture
from plyground.text import listing

_MOVES_TRIED = 4  # in each position
_MOST_BUTTONS = 3  # a game may well have a few moves that are words, such as `pass` or `O-O`

# The rules may undo what a move did to its own cell: Pentago turns the board, and Kalah empties a
# pit. And two positions may look alike by a rule such as ko. So a few oddities are no warning.
_LEAST_SHARE_OF_MISSES = 0.3
_LEAST_MISSES_OF_A_MOVE = 5
_LEAST_LOOKALIKES = 3

_HOPS = re.compile(r"(?P<shorter>.+([-x:>]).+)\2.+")
_WHAT_A_CELL_IS = "a cell is (row, column), from (0, 0) at the top left"


class _Miss(NamedTuple):
    """A move that did not change the cell where a field of the diagram says that it lands."""

    field: str
    move: Move
    is_plain: bool
    """Whether it changed just one other cell."""
    told: str


class DiagramWatcher:
    """Looks at the positions of some random games, and then gives its `warning`."""

    def __init__(self) -> None:
        self._first_fault: str | None = None
        self._tries: Counter[tuple[str, Move]] = Counter()
        """How often each move's cells were put to the test, by the field that gave them."""
        self._misses: list[_Miss] = []
        self._moves_by_look: dict[tuple[int, Side], set[Move]] = {}
        self._lookalikes: list[str] = []
        self._looks: set[int] = set()
        self._has_seen_a_move = False

    def visit(self, board: Board, tried: Sequence[Move], where: str) -> None:
        """Look at a sound board, and at the boards after some of its moves."""
        picture = Picture(board)
        grid = picture.grid
        if grid is None or self._first_fault:
            return
        self._note_look(board, grid, where)
        faults = chain(
            diagram_faults(grid.diagram),
            _illegal_moves(board, grid),
            _stale_winning_cells(grid),
            *(self._try(picture, grid, move, where) for move in tried[:_MOVES_TRIED]),
        )
        if fault := next(faults, None):
            self._first_fault = f"{fault} ({where})"

    def warning(self) -> str | None:
        """The plainest disagreement that was found, with what to do about it."""
        if miss := self._usual_miss():
            return miss
        if self._first_fault:
            return self._first_fault
        if self._has_seen_a_move and len(self._looks) == 1:
            return "the diagram never changes; draw the pieces of this position, not of the start"
        if len(self._lookalikes) >= _LEAST_LOOKALIKES:
            return self._lookalikes[0]
        return None

    def _try(self, picture: Picture, grid: Grid, move: Move, where: str) -> Iterator[str]:
        """Compare what the diagram says of a move with what the move does."""
        mover = picture.board.to_move()
        next_board = picture.board.play(move)
        after = grid_of(next_board)
        if after is None:
            yield f"there is no diagram after {move}; diagram() must draw every position"
            return
        self._has_seen_a_move = True
        self._note_look(next_board, after, f"{where}, and then {move}")
        changed = _changed_cells(grid, after)
        if not changed:
            return  # a pass, say
        stated = _stated_cells(grid, move)
        for field, cells in stated.items():
            self._tries[field, move] += 1
            if not _lands_right(field, cells, changed, grid, after):
                told = f"{_explain(move, field, cells[-1:], changed, grid)} ({where})"
                self._misses.append(_Miss(field, move, len(changed) == 1, told))
            if len(cells) > 1 and not _starts_right(cells[0], mover, grid, after):
                advice = _likely_slip(cells, changed, grid)
                yield (
                    f"{move} starts on {cells[0]!r} in the diagram's {field}, where the mover has "
                    "no piece; list the cells from the piece that moves to where it lands"
                    + (f"; {advice}" if advice else "")
                )
        if "labels" not in stated:
            self._try_spelling(grid, move, changed, where)
        if not stated and not picture.path(move):
            yield from _unclickable_moves(picture)
        if not stated.keys() & {"paths", "clicks"}:
            yield from _unknown_hops(picture, move)

    def _try_spelling(self, grid: Grid, move: Move, changed: set[Cell], where: str) -> None:
        """Text may hold a cell's name by chance, so this is a miss only if a slip explains it."""
        named = grid.spelt(move)
        if not named:
            return
        self._tries["labels", move] += 1
        if changed.isdisjoint(named) and _likely_slip(named, changed, grid):
            told = f"{_explain(move, 'labels', named, changed, grid)} ({where})"
            self._misses.append(_Miss("labels", move, False, told))

    def _usual_miss(self) -> str | None:
        """A miss, if many moves miss, or if one move always and plainly does."""
        tries = Counter(field for field, _ in self._tries.elements())
        misses = Counter(miss.field for miss in self._misses)
        plain = Counter((miss.field, miss.move) for miss in self._misses if miss.is_plain)
        for field, move, _, told in self._misses:
            if misses[field] >= max(2, _LEAST_SHARE_OF_MISSES * tries[field]):
                return told
            if plain[field, move] == self._tries[field, move] >= _LEAST_MISSES_OF_A_MOVE:
                return told
        return None

    def _note_look(self, board: Board, grid: Grid, where: str) -> None:
        visible = replace(grid.diagram, targets={}, paths={}, clicks={}, move_names={})
        look = hash(repr(visible))
        self._looks.add(look)
        moves = set(board.legal_moves())
        if not moves or len(self._lookalikes) >= _LEAST_LOOKALIKES:
            return
        earlier = self._moves_by_look.setdefault((look, board.to_move()), moves)
        # A right such as castling or ko adds a move or two, and takes none away.
        is_a_right = (moves <= earlier or earlier <= moves) and len(moves ^ earlier) <= 2
        if not is_a_right:
            self._lookalikes.append(
                f"two positions look the same, yet {min(moves ^ earlier)} is legal in only one; "
                f"show all that the moves depend on, as pieces, dots or a caption ({where})"
            )


def _illegal_moves(board: Board, grid: Grid) -> Iterator[str]:
    legal = set(board.legal_moves())
    for field, moves in (("targets", grid.diagram.targets), ("clicks", grid.diagram.clicks)):
        for move in moves:
            if move not in legal:
                yield (
                    f"the diagram's {field} have {move!r}, which is not a legal move; "
                    "build them from legal_moves()"
                )


def _stale_winning_cells(grid: Grid) -> Iterator[str]:
    for cell in sorted(grid.winning - grid.pieces.keys()):
        yield f"the diagram's winning_cells have {cell!r}, which is empty; list the winning pieces"


def _unclickable_moves(picture: Picture) -> Iterator[str]:
    clicks = picture.clicks()
    buttons = [move for move, cells in clicks.items() if not cells]
    names_a_place = any(character.isdigit() for character in "".join(buttons))
    if any(clicks.values()) and (names_a_place or len(buttons) > _MOST_BUTTONS):
        yield (
            f"some moves can be clicked, but not {listing(buttons, 5)}; "
            "give those their cells in the diagram's targets or paths"
        )


def _unknown_hops(picture: Picture, move: Move) -> Iterator[str]:
    """A move that goes on from another, whose end is not known to be on its way."""
    hops = _HOPS.fullmatch(move)
    if not hops or hops["shorter"] not in picture.board.legal_moves():
        return
    path, shorter = picture.path(move), picture.path(hops["shorter"])
    if len(shorter) > 1 and shorter[-1] not in path:
        yield (
            f"clicking along {move} would play {hops['shorter']}; name the cells as the moves "
            "do, or give each move's hops in the diagram's paths"
        )


def _changed_cells(before: Grid, after: Grid) -> set[Cell]:
    """Where a piece came, went or changed, or the cell itself did."""
    changed = {cell for cell, _ in before.pieces.items() ^ after.pieces.items()}
    changed |= before.shaded ^ after.shaded
    changed |= set(before.layout.used) ^ set(after.layout.used)
    return changed


def _stated_cells(grid: Grid, move: Move) -> dict[str, Sequence[Cell]]:
    """The cells that the diagram gives a move, by the field that gives them."""
    diagram = grid.diagram
    stated = {"paths": diagram.paths.get(move, ()), "clicks": diagram.clicks.get(move, ())}
    if move in diagram.targets:
        # A target at the end of the move's path is judged with that path.
        if diagram.targets[move] not in stated["paths"][-1:]:
            stated["targets"] = [diagram.targets[move]]
    elif not any(stated.values()) and (named := grid.target(move)):
        stated["labels"] = [named]
    return {field: cells for field, cells in stated.items() if cells}


def _lands_right(
    field: str, cells: Sequence[Cell], changed: set[Cell], before: Grid, after: Grid
) -> bool:
    """Whether the last of a move's cells is one that the move has to do with."""
    end = cells[-1]
    if end in changed or end in cells[:-1]:  # a king may jump round to its own square
        return True
    if field == "clicks":
        # A click may be on a sign, such as an arrow, or anywhere in a dropped disc's column.
        is_sign = end in before.pieces and before.pieces[end].owner is None
        return is_sign or (before.has_holes and any(cell[1] == end[1] for cell in changed))
    has_arrived = any(after.pieces[cell].number is None for cell in changed & after.pieces.keys())
    return cells[0] in changed and not has_arrived


def _starts_right(start: Cell, mover: Side, before: Grid, after: Grid) -> bool:
    """Whether a move may start there. One that shifts no piece of the mover's need not on one."""
    piece = before.pieces.get(start)
    if piece and piece.owner != other(mover):
        return True
    if piece and start in after.pieces and after.pieces[start].owner == piece.owner:
        return False
    left = [cell for cell, each in before.pieces.items() if each.owner == mover]
    return all(cell in after.pieces for cell in left)


def _explain(move: Move, field: str, cells: Sequence[Cell], changed: set[Cell], grid: Grid) -> str:
    really = listing([repr(each) for each in sorted(changed)], 4)
    advice = _likely_slip(cells, changed, grid) or _WHAT_A_CELL_IS
    if grid.diagram.points:
        advice = "name the point where the move lands"
    return (
        f"{move} is at {cells[-1]!r} in the diagram's {field}, but playing it changes {really}; "
        f"{advice}"
    )


def _likely_slip(cells: Sequence[Cell], changed: set[Cell], grid: Grid) -> str | None:
    """Advice, if some usual slip would put both ends of `cells` where the board changed."""
    ends = [cell for cell in (cells[0], cells[-1]) if not isinstance(cell, str)]
    rows = grid.diagram.rows
    if not (ends and rows):
        return None
    bottom, right = len(rows) - 1, max(map(len, rows)) - 1
    slips = {
        "rows and columns swapped": [(column, row) for row, column in ends],
        "rows upside down": [(bottom - row, column) for row, column in ends],
        "columns right to left": [(row, right - column) for row, column in ends],
        "cells counted from 1": [(row - 1, column - 1) for row, column in ends],
    }
    likely = [slip for slip, meant in slips.items() if changed.issuperset(meant)]
    return f"{_WHAT_A_CELL_IS}, so look for {' or '.join(likely)}" if likely else None
