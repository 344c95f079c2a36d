"""From a plain Othello board to the compiled search, and back."""

from pathlib import Path

from plyground import Analysis, Limit
from plyground_plugins.engines.alphabeta.deepening import PatternSearcher
from plyground_plugins.engines.alphabeta.patterns import read_weights
from plyground_plugins.engines.alphabeta.state import PROOF, Position
from plyground_plugins.engines.othello.evaluation import PATTERNS
from plyground_plugins.engines.othello.game import OTHELLO
from plyground_plugins.games.othello import NAMES, PASS, Othello

WEIGHTS = Path(__file__).with_name("weights.npz")
MOVE_NAMES = [*NAMES, PASS]
"""The plain board's name for each compiled move."""

_PLAIN_EMPTIES = 6  # the plain search solves so few at once, and also counts the plies to the end


class OthelloSearcher(PatternSearcher):
    """The compiled search, ready for use."""

    def __init__(self) -> None:
        super().__init__(OTHELLO, PATTERNS, read_weights(WEIGHTS), "the Othello engine")

    def analyse(self, board: Othello, limit: Limit) -> Analysis | None:
        """The best move. Once the winner is proven, it plays for the most discs."""
        empties = empties_of(board)
        if limit.exact and empties <= _PLAIN_EMPTIES:
            return None
        result = self.search(position_of(board), limit)
        if result.depth > PROOF:
            result = result._replace(depth=empties)
        line = tuple(MOVE_NAMES[move] for move in result.pv)
        return result.to_analysis(line, _score_scale(empties), plies=None)


def position_of(board: Othello) -> Position:
    """The board in the layout of `bitboards`."""
    return board.mine, board.theirs, 0


def empties_of(board: Othello) -> int:
    """The number of empty squares."""
    return 64 - (board.mine | board.theirs).bit_count()


def _score_scale(empties: int) -> float:
    """As measured by training/calibrate_scores.py. Early in a game, a small score says more."""
    return max(32, min(56, 1.6 * (68 - empties)))
