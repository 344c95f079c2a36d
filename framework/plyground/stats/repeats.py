"""How much evidence there is in games that repeat each other.

Games are on one *line* if they have the same sides, opening, next `LINE_PLIES` moves and winner.
Later moves are left out, as bots that only choose at random among winning moves, or among lost
ones, play the same game again though its last moves differ.
"""

from collections import Counter
from collections.abc import Hashable, Sequence

from plyground.core.record import GameRecord

LINE_PLIES = 12
_LINES_OF_CHANCE = 5


def line_of(game: GameRecord) -> Hashable:
    """What a game has in common with those that repeat it."""
    return game.board, game.first, game.moves[: game.opening_plies + LINE_PLIES], game.winner


def start_of(game: GameRecord) -> Hashable:
    """What a game has in common with those that have the same sides and opening."""
    return game.board, game.first, game.moves[: game.opening_plies]


def effective_size(samples: int, squares: int) -> int:
    """How many independent samples these are worth, if those on one line are a single sample.

    `squares` adds up the square of each line's number of samples. This is Kish's effective sample
    size: the number of lines if all are played equally often, and less if a few prevail.
    """
    return round(samples**2 / squares) if samples else 0


def shows_chance(samples: int, squares: int, starts: int) -> bool:
    """Whether each start leads to so many lines that a repeat is a new throw of the dice."""
    return effective_size(samples, squares) >= _LINES_OF_CHANCE * starts


def independent_games(games: Sequence[GameRecord]) -> int:
    """How many games of one pair count as evidence."""
    squares = sum(size**2 for size in Counter(map(line_of, games)).values())
    starts = set(map(start_of, games))
    if shows_chance(len(games), squares, len(starts)):
        return len(games)
    return effective_size(len(games), squares)
