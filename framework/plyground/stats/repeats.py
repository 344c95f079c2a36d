"""How much evidence there is in games that repeat each other.

Games are on one *line* if they have the same sides, opening, next `LINE_PLIES` moves and winner.
Later moves are left out, as bots that only choose at random among winning moves, or among lost
ones, play the same game again though its last moves differ.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from functools import partial

from plyground.core.record import GameRecord

LINE_PLIES = 12
_LINES_OF_CHANCE = 5
_BUCKETS = 64  # only one at a time is spread out into a `Counter`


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


class HashCounts:
    """How often each value has come, at 8 bytes a time: a `Counter` would take over 100."""

    def __init__(self) -> None:
        self._buckets: defaultdict[int, array[int]] = defaultdict(partial(array, "q"))

    def add(self, value: Hashable) -> None:
        """Count a value, by its hash."""
        hashed = hash(value)
        self._buckets[hashed % _BUCKETS].append(hashed)

    def counts(self) -> Iterator[int]:
        """Yield the count of each different value."""
        for bucket in self._buckets.values():
            yield from Counter(bucket).values()


class Repeats:
    """How far the games of one pair repeat each other."""

    def __init__(self) -> None:
        self._games = HashCounts()
        self._lines = HashCounts()
        self._starts = HashCounts()

    def add(self, game: GameRecord) -> None:
        """Count one more game."""
        self._games.add((game.board, game.first, game.moves, game.winner, game.forfeit))
        self._lines.add(line_of(game))
        self._starts.add(start_of(game))

    def distinct(self) -> int:
        """How many of the games differ from each other."""
        return sum(1 for _ in self._games.counts())

    def independent(self) -> int:
        """How many of the games count as evidence."""
        games = sum(self._lines.counts())
        squares = sum(size**2 for size in self._lines.counts())
        starts = sum(1 for _ in self._starts.counts())
        if shows_chance(games, squares, starts):
            return games
        return effective_size(games, squares)
