"""Numbering a game's moves as its players do."""

from plyground.core.board import Board
from plyground.core.spec import Spec
from plyground.registry.registry import Registry


def move_number(spec: str, board: Board, ply: int, registry: Registry) -> str:
    """The number of the move that is played on `board`, after `ply` earlier moves.

    Some games count a move by each side as one, and then this is like "10." for the first side
    and "10..." for the second. The others count every move: "1.", "2.", "3."
    """
    entry = registry.boards[Spec.parse(spec).name]
    if entry.move_number:
        return entry.move_number(board, ply)
    return f"{ply + 1}."
