"""The cells of a board's moves. What the diagram does not say is found by playing the move."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TypeAlias

from plyground.core.board import Board
from plyground.core.diagram import Cell
from plyground.core.moves import Move
from plyground.drawing.grid import Grid, Piece, grid_of

_Changes: TypeAlias = dict[Cell, Piece | None]
"""What is on each cell that a move changed."""


class MoveCells:
    """Where the legal moves of one board go, and how each is clicked.

    `may_play` is asked before a move is played. One that may not be is taken to change nothing.
    """

    def __init__(self, board: Board, grid: Grid, may_play: Callable[[], bool]) -> None:
        self._board = board
        self._grid = grid
        self._may_play = may_play
        self._known_paths: dict[Move, list[Cell]] = {}
        self._known_changes: dict[Move, _Changes] = {}

    def learn(self, move: Move, after: Grid | None) -> None:
        """Take note of the grid that a move leads to, so that the move need not be played."""
        after = after or self._grid
        cells = self._grid.differences(after)
        self._known_changes[move] = {cell: after.pieces.get(cell) for cell in cells}

    def path(self, move: Move) -> list[Cell]:
        """The cells that a move starts from, passes and ends on. Empty if that cannot be told."""
        if move not in self._known_paths:
            self._known_paths[move] = self._path(move)
        return self._known_paths[move]

    @cached_property
    def clicks(self) -> dict[Move, list[Cell]]:
        """The cells to click for each legal move, in order. A move with none needs a button."""
        stated = self._grid.diagram.clicks
        clicks = {}
        for move in self._board.legal_moves():
            if move in stated:
                clicks[move] = self._on_board(stated[move])
            elif self._is_command(move):
                clicks[move] = []
            else:
                clicks[move] = self._clicked_path(move)
        worked_out = {move: cells for move, cells in clicks.items() if move not in stated}
        for path, moves in _sharing_cells(worked_out).items():
            clicks |= self._told_apart(path, moves)
        return clicks

    def telling_pieces(self) -> dict[Move, Piece]:
        """What each move leaves where it ends, if only that tells it from others: a promotion."""
        telling: dict[Move, Piece] = {}
        for cells, moves in _sharing_cells(self.clicks).items():
            left = {move: piece for move in moves if (piece := self._changes(move).get(cells[-1]))}
            if len(set(left.values())) == len(moves):
                telling |= left
        return telling

    def _path(self, move: Move) -> list[Cell]:
        grid = self._grid
        path = self._on_board(grid.diagram.paths[move]) if move in grid.diagram.paths else []
        if path:
            return path
        target = grid.target(move)
        if target is None:
            return self._route(move)
        if move in grid.diagram.targets:
            may_shift = self._targets_need_routes
        else:
            may_shift = target in grid.pieces  # the move may be named after the piece that moves
        if may_shift:
            path = self._route(move)
        return path if target in path else [target]

    @cached_property
    def _targets_need_routes(self) -> bool:
        """Whether there are no paths, though moves land on one cell or may take several hops."""
        diagram = self._grid.diagram
        if diagram.paths:
            return False
        if len(set(diagram.targets.values())) < len(diagram.targets):
            return True
        return any(len(self._grid.spelt(move)) > 2 for move in diagram.targets)

    def _is_command(self, move: Move) -> bool:
        """Whether it is a word such as `swap`, among moves that are known by their cells."""
        grid = self._grid
        if not move.replace("_", "").isalpha() or move in grid.diagram.paths:
            return False
        if any(grid.target(move[: length + 1]) for length in range(len(move))):
            return False
        return any(map(grid.target, self._board.legal_moves()))

    def _clicked_path(self, move: Move) -> list[Cell]:
        """A pit that is sown from is clicked alone, unless it can be sown in several ways."""
        path = self.path(move)
        if path and path[0] in self._grid.diagram.counts and self._starts[path[0]] == 1:
            return path[:1]
        return path

    @cached_property
    def _starts(self) -> Counter[Cell]:
        """How many moves start from each cell."""
        paths = map(self.path, self._board.legal_moves())
        return Counter(path[0] for path in paths if path)

    def _told_apart(self, path: Sequence[Cell], moves: list[Move]) -> dict[Move, list[Cell]]:
        """Moves with one path go on to the cells where they differ, such as the man to take."""
        changes = {move: set(self._changes(move).items()) for move in moves}
        shared = set.intersection(*changes.values()) | {(path[0], None)}
        extras = {
            move: sorted({cell for cell, _ in changed - shared} - {path[-1]})
            for move, changed in changes.items()
        }
        # If no cell belongs to two moves, one click is enough to choose.
        cells = [cell for extra in extras.values() for cell in extra]
        most = 1 if len(set(cells)) == len(cells) else None
        return {move: [*path, *extra[:most]] for move, extra in extras.items()}

    def _route(self, move: Move) -> list[Cell]:
        """The compared path, by way of the cells that the move's text names between its ends.

        A name after the end is no part of it, such as that of the man taken in `d2-d3xa1`.
        """
        path = self._compared_path(move)
        named = self._grid.spelt(move)
        if len(named) < 3 or named[0] not in self._grid.pieces:
            return path
        # A piece that was not seen to shift may have come round to its own cell.
        start, end = path if len(path) == 2 else (named[0], named[0])
        while named and named[-1] != end:
            named.pop()
        return named if len(named) > 2 and named[0] == start else path

    def _compared_path(self, move: Move) -> list[Cell]:
        """The path of a move that places, shifts or removes one piece, whatever else it does."""
        before, changes = self._grid.pieces, self._changes(move)
        mover = self._board.to_move()
        arrivals = {cell: piece for cell, piece in changes.items() if piece}
        departures = {cell: before[cell] for cell in changes if cell in before}
        if not arrivals:
            return list(departures) if len(departures) == 1 else []

        # The piece that moved is likeliest the mover's, on a free cell, and one that left another.
        ends = [cell for cell in arrivals if _is_own(arrivals[cell], mover)] or list(arrivals)
        ends = [cell for cell in ends if cell not in before] or ends
        ends = [cell for cell in ends if arrivals[cell] in departures.values()] or ends
        if len(ends) != 1:
            return []
        moved = arrivals[ends[0]]
        starts = [
            cell
            for cell, piece in departures.items()
            if (piece.owner == mover or piece == moved) and not _is_own(changes[cell], mover)
            if cell not in ends
        ]
        return starts + ends if len(starts) <= 1 else []

    def _changes(self, move: Move) -> _Changes:
        if move not in self._known_changes:
            self.learn(move, grid_of(self._board.play(move)) if self._may_play() else None)
        return self._known_changes[move]

    def _on_board(self, cells: Iterable[Cell]) -> list[Cell]:
        """The cells, or none if one of them is off the board."""
        listed = list(cells)
        return listed if self._grid.places.keys() >= set(listed) else []


def _sharing_cells(clicks: dict[Move, list[Cell]]) -> dict[tuple[Cell, ...], list[Move]]:
    """The moves that have the same cells as another, by those cells."""
    by_cells: dict[tuple[Cell, ...], list[Move]] = {}
    for move, cells in clicks.items():
        by_cells.setdefault(tuple(cells), []).append(move)
    return {cells: moves for cells, moves in by_cells.items() if cells and len(moves) > 1}


def _is_own(piece: Piece | None, mover: int) -> bool:
    return piece is not None and piece.owner == mover
