"""What the two directions of the Gomocup protocol share."""

from string import ascii_lowercase
from typing import NamedTuple, Self

from plyground import Board, Move, SpecError

USUAL_BOARD = "gomoku"
OWN_STONE = 1
OPPONENTS_STONE = 2


class Grid(NamedTuple):
    """A board's size. Moves count from a1 at the bottom left, and squares from 0,0 at the top."""

    width: int
    height: int

    @classmethod
    def of(cls, board: Board) -> Self:
        """Accept any board whose view has `width`, `height` and a `k` of 5, with moves like h8."""
        match board.view():
            case {"width": int(width), "height": int(height), "k": 5}:
                grid = cls(width, height)
                moves = {grid.move(x, y) for x in range(width) for y in range(height)}
                if moves.issuperset(board.legal_moves()):
                    return grid
        raise SpecError("a Gomocup engine plays five in a row; choose gomoku, or mnk with k=5")

    def square(self, move: Move) -> str:
        """The protocol's `x,y` for a move."""
        return f"{ascii_lowercase.index(move[0])},{self.height - int(move[1:])}"

    def move(self, x: int, y: int) -> Move | None:
        """The move for a square, or None if that is off the board."""
        if 0 <= x < min(self.width, len(ascii_lowercase)) and 0 <= y < self.height:
            return f"{ascii_lowercase[x]}{self.height - y}"
        return None
