"""Registers chess without importing python-chess, which is an optional extra."""

from importlib.util import find_spec

from plyground import Board, RegisterBoard, Side, hookimpl


def chess(fen: str | None = None, play_on: bool = False) -> Board:
    """Chess. Checkmate the other king.

    Type a move as e4, Nf3, exd5, O-O or e8=Q, or by its squares, as g1f3. Capitals are White's
    pieces. A third repetition, 50 moves each with no capture and no pawn moved, or too little
    material to mate is a draw at once, unless play_on=true. `fen` sets the start.
    """
    _require_extra()
    from plyground_plugins.games.chess.board import Chess
    from plyground_plugins.games.chess.fen import read_fen

    return Chess(read_fen(fen), play_on=play_on)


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
        fallback=True,
        later_options=("fen", "play_on"),
        check=check,
        can_win=can_win,
    )
