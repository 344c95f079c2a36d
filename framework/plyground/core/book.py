"""An opening book, as a match sees it: a start for each pair of games."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from plyground.core.moves import Move


class Opening(NamedTuple):
    """Where a pair of games starts. `board` is the match's, unless the book sets up a position."""

    board: str
    moves: tuple[Move, ...]


class Book(Protocol):
    """`archives.books` has the kind that is read from a file."""

    def opening(self, pair: int, seed: int) -> Opening:
        """The opening of the pair of games with that number. A book that is used up starts over."""

    def summary(self) -> object:
        """What tells it from nearly any other book, ready for JSON."""


class ListedBook(NamedTuple):
    """Openings that are taken in turn."""

    openings: Sequence[Opening]

    def opening(self, pair: int, seed: int) -> Opening:
        return self.openings[pair % len(self.openings)]

    def summary(self) -> object:
        return self.openings


class Excerpt(NamedTuple):
    """Another book's openings for just some pairs, by their numbers."""

    openings: Mapping[int, Opening]

    def opening(self, pair: int, seed: int) -> Opening:
        return self.openings[pair]

    def summary(self) -> object:
        return self.openings
