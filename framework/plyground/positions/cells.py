"""Noticing a picture of a board where its moves should be."""

import re

from plyground.core.board import Board
from plyground.errors import IllegalMoveError

_MOST_KINDS = 3  # an empty cell, and a mark for each side
_MARKS = {*"0._-*xob", "none", "null"}


def refuse_cells(text: str, board: Board) -> None:
    """Raise if `text`, which could not be read as moves, has a symbol for each cell of the grid."""
    view = board.view()
    width, height = view.get("width"), view.get("height")
    if not (isinstance(width, int) and isinstance(height, int)):
        return
    words = re.findall(r"""[^\s,;/|\[\](){}"']+""", text.lower())
    # A data set may end each row with a label, such as "win".
    for cells in (words, words[:-1] if words and words[-1].isalpha() else words):
        for symbols in (cells, "".join(cells)):
            kinds = set(symbols)
            if len(symbols) == width * height and len(kinds) <= _MOST_KINDS and kinds & _MARKS:
                like = "".join(f", each written like {move}" for move in board.legal_moves()[:1])
                raise IllegalMoveError(
                    f"that looks like the board's {len(symbols)} cells, but a position is given by "
                    f"its moves; list them in the order that they were played{like}"
                ) from None
