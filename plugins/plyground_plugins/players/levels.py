"""The levels of `minimax`: how far each one looks, and how often it has a lapse."""

from dataclasses import dataclass
from random import Random

from plyground import Board, Limit, Move, is_safe, winning_moves


@dataclass(frozen=True)
class Level:
    """One way to play. Most of its moves come from a search, and the others are lapses."""

    description: str
    limit: Limit
    """With no depth or nodes here, it searches by the clock."""
    time_share: float = 1.0
    """The share of a move's time that it uses, if it searches by the clock."""
    lapse_rate: float = 0.0
    lapse_limit: Limit | None = None
    """A lapse is a search with this limit or, if there is none, a `hasty_move`."""


_LEVEL_6 = Limit(depth=4, nodes=4000)
LEVELS = {
    1: Level("A beginner", Limit(depth=1), lapse_rate=0.74),
    2: Level("A beginner", Limit(depth=1), lapse_rate=0.46),
    3: Level("Careless at times", Limit(depth=2, nodes=1500), lapse_rate=0.3),
    4: Level("Careless at times", Limit(depth=2, nodes=1500), lapse_rate=0.11),
    5: Level("Careless at times", Limit(depth=3, nodes=2500), lapse_rate=0.045),
    6: Level("Looks a few moves ahead", _LEVEL_6),
    7: Level("Strong, with lapses", Limit(), 0.03, lapse_rate=0.55, lapse_limit=_LEVEL_6),
    8: Level("Strong, with lapses", Limit(), 0.05, lapse_rate=0.28, lapse_limit=_LEVEL_6),
    9: Level("Expert", Limit(), 0.2, lapse_rate=0.1, lapse_limit=_LEVEL_6),
    10: Level("Expert", Limit()),
}
_OVERLOOK_FACTOR = 0.25  # times the lapse rate: the chance that a hasty move ignores a threat


def hasty_move(board: Board, level: Level, rng: Random) -> Move:
    """A beginner's move: it takes a win, and otherwise plays what looks natural, with no plan.

    It nearly always sees a threat to win at once. On a large board it stays near the action.
    """
    if wins := winning_moves(board):
        return rng.choice(wins)
    legal = board.legal_moves()
    natural = board.promising_moves() or legal
    shuffled = rng.sample(natural, len(natural))
    if rng.random() < _OVERLOOK_FACTOR * level.lapse_rate:
        # A board that sees a threat offers only the block. So take a move that would be natural
        # once the block had been made.
        planned = [move for move in board.play(shuffled[0]).promising_moves() if move in legal]
        return rng.choice(planned or shuffled)
    for move in shuffled:
        if is_safe(board, move):
            return move
    return shuffled[0]
