"""The games that are played on `InARow`."""

from plyground import Board, Encoding, RegisterBoard, hookimpl
from plyground_plugins.games.in_a_row.board import InARow
from plyground_plugins.games.in_a_row.rules import rules


def tictactoe(misere: bool = False) -> Board:
    """Get three in a row on a 3x3 grid.

    Take turns to mark an empty square. The first to have three in a row, across, down or
    diagonally, wins. A full grid with no such row is a draw. With misere=true, such a row loses.

    Squares are 1 to 9, by rows from the top left. You can also type a row and a column (1 1 is
    the top left), or a letter and a number (a1 is the bottom left, b2 the centre).
    """
    return InARow.empty(rules(3, 3, 3, "squares", misere))


def mnk(width: int = 4, height: int = 4, k: int = 3) -> Board:
    """Get k in a row, on a grid of the size that you choose.

    Take turns to put a stone on any empty square. The first to have `k` or more in a row, across,
    down or diagonally, wins. A full grid with no such row is a draw. `width` and `height` are from
    1 to 26.

    A move is a column letter and a row number: a1 is the bottom left.
    """
    _require(1, 26, width=width, height=height)
    _require(1, max(width, height), k=k)
    return InARow.empty(rules(width, height, k, "coordinates", False))


def gomoku() -> Board:
    """Get five in a row on a 15x15 grid.

    Take turns to put a stone on any empty square. The first to have five or more in a row, across,
    down or diagonally, wins. A full grid with no such row is a draw.

    A move is a column letter and a row number: a1 is the bottom left, h8 the centre.
    """
    return mnk(15, 15, 5)


def connect4(width: int = 7, height: int = 6) -> Board:
    """Drop pieces into columns to make four in a row.

    Take turns to drop a piece into a column, where it falls to the lowest empty place. The first to
    have four in a row, across, down or diagonally, wins. A full board with no such row is a draw.
    `width` and `height` are from 4 to 16.

    A move is a column's number, from 1 at the left.
    """
    _require(4, 16, width=width, height=height)
    return InARow.empty(rules(width, height, 4, "columns", False))


def _encoding(start: InARow) -> Encoding:
    # It needs numpy, which would slow the start of every game.
    from plyground_plugins.games.in_a_row.learning.encoding import InARowEncoding

    return InARowEncoding(start)


def _require(least: int, most: int, **options: int) -> None:
    for name, value in options.items():
        if not least <= value <= most:
            raise ValueError(f"{name} must be from {least} to {most}, not {value}")


@hookimpl
def register_boards(register: RegisterBoard) -> None:
    register("tictactoe", tictactoe, title="Tic-tac-toe", order=10)
    register("connect4", connect4, title="Connect Four", order=20, encoding=_encoding)
    register("gomoku", gomoku, title="Gomoku", order=30)
    register("mnk", mnk, title="k in a row", order=80)
