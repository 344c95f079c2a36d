"""Registers chess without importing python-chess, which is an optional extra."""

import re
from importlib.util import find_spec

from plyground import Board, RegisterBoard, Side, hookimpl

# What follows a FEN's six fields, unless it starts with one of EPD's operations, such as "bm".
_AFTER_SIX_FIELDS = re.compile(r"([^\s/]+/\S+ \S+ \S+ \S+ [0-9]+ [0-9]+) (?![a-z]{2,} )(.*)")


def chess(fen: str | None = None, play_on: bool = False) -> Board:
    """Checkmate the other king to win.

    White starts. A rook goes any distance in a straight line, a bishop diagonally, and a queen
    either way. A king goes one square, and a knight jumps in an L. Each takes a piece by landing on
    it. A pawn steps forwards (two squares at first, if you like), takes diagonally, and is promoted
    on the last row. Castling and en passant are allowed. You may never leave your king under
    attack. If you have no move, you lose if it is attacked, and otherwise draw. A third repetition,
    50 moves each with no capture and no pawn moved, or too little material to mate is a draw at
    once, unless play_on=true.

    Type a move as e4, Nf3, exd5, O-O or e8=Q, or by its squares, as g1f3. Where pieces are
    shown as letters, capitals are White's. The board's option `fen` sets the start.
    """
    _require_extra()
    from plyground_plugins.games.chess.board import Chess
    from plyground_plugins.games.chess.fen import read_fen

    return Chess.set_up(read_fen(fen), play_on=play_on)


def check(fen: str | None, play_on: bool) -> None:
    """Refuse a start that no new game may have."""
    if fen is None:
        return
    _require_extra()
    from plyground_plugins.games.chess.fen import check_fen

    check_fen(fen)


def can_win(board: Board, side: Side) -> bool:
    """FIDE's Article 6.9: a side with too little to mate with cannot win on time."""
    from plyground_plugins.games.chess.board import Chess

    assert isinstance(board, Chess)
    return board.has_mating_material(side)


def split_fen(text: str) -> tuple[str, str]:
    """A FEN, and the moves or the score that follow it."""
    found = _AFTER_SIX_FIELDS.fullmatch(text)
    return (found[1], found[2]) if found else (text, "")


def move_number(board: Board, ply: int) -> str:
    """`10.` before White's move and `10...` before Black's. A FEN gives the first number."""
    number = str(board.view()["fen"]).split()[-1]
    return f"{number}..." if board.to_move() else f"{number}."


def _require_extra() -> None:
    if find_spec("chess") is None:
        raise ValueError(
            'it needs the extra `chess`; in Plyground\'s folder, run: pip install ".[chess]"'
        )


@hookimpl
def register_boards(register: RegisterBoard) -> None:
    register(
        "chess",
        chess,
        title="Chess",
        order=60,
        later_options=["fen", "play_on"],
        without_draws={"play_on": "true"},
        split_fen=split_fen,
        move_number=move_number,
        parses_strictly=True,
        check=check,
        can_win=can_win,
    )
