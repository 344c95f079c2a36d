"""From a plain Othello board to the compiled search, and back."""

from pathlib import Path

from plyground import Analysis, Limit
from plyground_plugins.engines.alphabeta.game import PROOF, Position
from plyground_plugins.engines.alphabeta.searcher import AlphaBetaSearcher, Root
from plyground_plugins.engines.jit.searcher import SearchResult, Weights, read_weights
from plyground_plugins.engines.othello.evaluation import PATTERNS, PHASES
from plyground_plugins.engines.othello.game import OTHELLO
from plyground_plugins.engines.othello.patterns import PatternWeights
from plyground_plugins.games.othello import NAMES, PASS, Othello

WEIGHTS = Path(__file__).with_name("weights.npz")
MOVE_NAMES = [*NAMES, PASS]
"""The plain board's name for each compiled move."""

_PLAIN_EMPTIES = 6  # the plain search solves so few at once, and also counts the plies to the end


class OthelloSearcher(AlphaBetaSearcher):
    """The compiled search, with these weights for its patterns or else the bundled ones."""

    def __init__(self, weights: Weights | None = None) -> None:
        if weights is None:
            weights = read_weights(WEIGHTS)
        self._weights = PatternWeights(PATTERNS, PHASES, weights)
        super().__init__(OTHELLO, "the Othello engine", **self._weights.addresses)

    def analyse(self, board: Othello, limit: Limit) -> Analysis | None:
        """The best move. Once the winner is proven, it plays for the most discs."""
        if limit.exact and empties_of(board) <= _PLAIN_EMPTIES:
            return None
        return super().analyse(board, limit)

    def _root_of(self, board: Othello) -> Root:
        return Root(position_of(board), board.to_move())

    def _analysis_of(self, board: Othello, result: SearchResult) -> Analysis:
        empties = empties_of(board)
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
