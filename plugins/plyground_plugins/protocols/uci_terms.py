"""What the two directions of UCI share."""

import re

from plyground import Board, SpecError

USUAL_START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
DEFAULT_SECONDS = 1.0
MOVE = re.compile(r"[a-h][1-8][a-h][1-8][qrbn]?")


def fen_of(board: Board) -> str:
    """The FEN of a board, which must be chess."""
    fen = board.view().get("fen")
    if not (isinstance(fen, str) and fen.count("/") == 7):
        raise SpecError("a UCI engine plays chess; choose the board chess")
    return fen
