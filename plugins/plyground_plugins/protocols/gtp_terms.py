"""What the two directions of GTP share."""

from collections.abc import Sequence

from plyground import Move

COLOURS = ("black", "white")


def vertex_of(move: Move) -> str:
    """The protocol's name for a move. OpenSpiel's moves in Go begin with their colour: `B_d4`."""
    return move.rpartition("_")[2].lower()


def move_at(vertex: str, legal: Sequence[Move]) -> Move | None:
    """The legal move that the protocol calls `vertex`, if there is one."""
    return next((move for move in legal if vertex_of(move) == vertex.lower()), None)
