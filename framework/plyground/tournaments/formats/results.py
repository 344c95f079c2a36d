"""The results of a tournament's games so far, by pairing."""

from collections.abc import Container, Iterator
from typing import NamedTuple, TypeAlias

from plyground.core.record import GameRecord
from plyground.storage.rows import Fixture
from plyground.storage.store import Store

Points: TypeAlias = tuple[float, float]
"""What the two entrants of a pairing scored. A win is worth 1, and a draw a half."""


class Pairing(NamedTuple):
    """Two entrants, by their ids, and the numbers of the games that they are to play.

    `one` starts the games with even numbers. A game's seed and opening come from its number.
    """

    one: int
    two: int
    games: range


class Results:
    """The results so far. They begin as those that a store holds."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._points: dict[tuple[int, int], list[Points | None]] = {}
        """For each pair, what each game gave. A game that is still to be played has None."""
        query = "SELECT one, two, round, winner, forfeit FROM current_games"
        for one, two, number, winner, forfeit in store.rows(query):
            self.add(Fixture(one, two, number), winner, forfeit)

    def add(self, fixture: Fixture, winner: int | None, forfeit: str | None) -> None:
        """Take the result of a game that has been stored. `winner` is a side."""
        one, two, number = fixture
        games = self._points.setdefault((one, two), [])
        while len(games) <= number:
            games.append(None)
        if winner is None:
            games[number] = (0, 0) if forfeit else (0.5, 0.5)
        else:
            side_of_one = number % 2
            games[number] = (1, 0) if winner == side_of_one else (0, 1)

    def count_among(self, entrants: Container[int]) -> int:
        """How many games these entrants have played against each other."""
        played = 0
        for (one, two), games in self._points.items():
            if one in entrants and two in entrants:
                played += len(games) - games.count(None)
        return played

    def unplayed(self, pairing: Pairing) -> Iterator[int]:
        """The numbers of a pairing's games that have no result yet."""
        games = self._points.get((pairing.one, pairing.two), ())
        for number in pairing.games:
            if number >= len(games) or games[number] is None:
                yield number

    def is_finished(self, pairing: Pairing) -> bool:
        """Whether all of a pairing's games have been played."""
        return next(self.unplayed(pairing), None) is None

    def points(self, pairing: Pairing) -> Points:
        """What a pairing's two entrants have scored in its games."""
        games = self._points.get((pairing.one, pairing.two), [])
        played = [points for points in games[pairing.games.start : pairing.games.stop] if points]
        return sum(points[0] for points in played), sum(points[1] for points in played)

    def games(self, pairing: Pairing) -> list[GameRecord]:
        """The records of the games that a pairing has played, in the order of their numbers."""
        found = self._store.games(
            "current_games WHERE one = ? AND two = ? AND round >= ? AND round < ? ORDER BY round",
            pairing.one,
            pairing.two,
            pairing.games.start,
            pairing.games.stop,
        )
        return [game for _, game in found]
