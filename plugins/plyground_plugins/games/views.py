"""What `view()` gives for each bundled game, as types that an editor can complete and check.

A bot may be given any board, so it says which view it expects:

    view = cast(InARowView, turn.board.view())

`typing.cast` does nothing at run time, and a view is a plain dict.
"""

from typing import Any, TypedDict

__all__ = [
    "CheckersView",
    "ChessView",
    "GridView",
    "HexView",
    "InARowView",
    "OpenSpielView",
    "OthelloView",
]


class GridView(TypedDict):
    """What the views of all the bundled grids have."""

    width: int
    height: int
    rows: list[str]
    """From the top down: X for side 0, O for side 1, and a dot for an empty square."""


class InARowView(GridView):
    """Tic-tac-toe, Connect Four, gomoku and the other k-in-a-row games."""

    k: int
    """How many marks make a line."""
    gravity: bool
    """Whether a mark falls to the bottom of its column."""
    misere: bool
    """Whether making a line loses."""


class CheckersView(GridView):
    """Checkers. Its `rows` show kings as they do men."""

    black: list[int]
    """The squares of Black's pieces, numbered from 1 to 32."""
    white: list[int]
    kings: list[int]
    """The squares of both sides' kings."""
    fen: str
    quiet_plies: int
    """The plies since the last capture or move of a man."""


class ChessView(GridView):
    """Chess. Its `rows` have the pieces' letters in place of X and O, with capitals for White."""

    fen: str
    check: bool
    """Whether the side to move is in check."""


class OthelloView(GridView):
    """Othello."""

    black: int
    """How many discs Black has."""
    white: int
    fen: str


class HexView(GridView):
    """Hex. X is Red, who joins top and bottom. Each row is half a cell right of the one above."""

    size: int


class OpenSpielView(TypedDict):
    """Any of OpenSpiel's games."""

    game: str
    parameters: dict[str, Any]
    squares: int
    """The size of its grid, or 0 if that is not known."""
    text: str
    """The position, as OpenSpiel draws it."""
    actions: list[int]
    """The moves so far, by OpenSpiel's numbers."""
    legal_actions: list[int]
    """The number of each of `legal_moves()`, in the same order."""
