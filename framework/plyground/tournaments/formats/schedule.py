"""What a tournament format decides: who meets whom next, and how the entrants are ranked."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, TypeAlias

from plyground.core.moves import Move
from plyground.core.record import GameRecord
from plyground.storage.rows import Fixture
from plyground.storage.store import Store

Pair: TypeAlias = tuple[int, int]
"""Two entrants who are to meet, by their ids. The first has side 0 in their first game."""
Points: TypeAlias = tuple[float, float]
"""What the two entrants of a pairing scored. A win is worth 1, and a draw a half."""


class Pairing(NamedTuple):
    """Two entrants, by their ids, and the numbers of the games that they are to play.

    `one` starts the games with even numbers. A game's seed and opening come from its number.
    """

    one: int
    two: int
    games: range


@dataclass(frozen=True, kw_only=True)
class Terms:
    """Where a pairing's games start, and who starts them. Only a single match changes these."""

    opening: Sequence[Move] = ()
    """The moves that come before any others."""
    first: int = 0
    """Which of the two has side 0 in their first game."""
    no_swap: bool = False


class Results:
    """The results so far. They begin as those that a store holds."""

    def __init__(self, store: Store) -> None:
        self.rounds: list[list[Pairing]] = []
        """The pairings of each round that is over."""
        self._store = store
        self._points: dict[Pair, list[Points | None]] = {}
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


@dataclass(kw_only=True)
class Schedule(ABC):
    """A tournament format. Its answers must depend only on these fields and on the results.

    A tournament that is resumed then asks the same questions again, and gets the same rounds.
    """

    entrants: Sequence[int]
    """Everyone's id, in the order in which they were entered."""
    challengers: Sequence[int] = ()
    """Those of them who came from the first argument, if the format `has_challengers`."""
    games: int
    """How many games a pairing plays."""
    shares_starts: bool = False
    """Whether that number is odd, so that it matters who is a pairing's `one`."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """The format's own settings. They are stored as JSON."""

    noun: ClassVar[str] = "tournament"
    """What messages call a run in this format."""
    has_challengers: ClassVar[bool] = False
    is_for_tournaments: ClassVar[bool] = True
    """Whether users may choose it by name."""
    can_be_updated: ClassVar[bool] = False
    """Whether the stored games are still wanted after entrants have come, gone or changed."""
    is_duel: ClassVar[bool] = False
    """Whether it is one pairing, whose games count in order, and may go on to other `games`."""
    games_per_batch: ClassVar[int] = 400
    """The most that a worker is given at once. It hands back those that it has no time for."""

    @abstractmethod
    def total(self) -> int:
        """The most games that the whole tournament can have."""

    @abstractmethod
    def next_round(self, results: Results) -> list[Pair]:
        """Who meets whom in the round after `results.rounds`. Nobody does once it is all over.

        Each pair plays `games` new games, even if it has met before. Anyone left out has a bye.
        """

    def terms(self) -> Terms:
        """The terms of every pairing."""
        return Terms()

    def is_decided(self, results: Results) -> bool:
        """Whether the tournament can stop now, even in the middle of a round."""
        return False

    def rank(self, results: Results, ratings: Mapping[int, float]) -> dict[int, tuple[float, ...]]:
        """What each entrant is ranked by, the greatest first. Equal ones share a rank."""
        return {entrant: (rating,) for entrant, rating in ratings.items()}


def current_round(schedule: Schedule, results: Results) -> list[Pairing]:
    """The first round that has games to play. Those before it are added to `results.rounds`."""
    meetings = Counter((one, two) for earlier in results.rounds for one, two, _ in earlier)
    while not schedule.is_decided(results):
        pairings = []
        for one, two in schedule.next_round(results):
            start = schedule.games * meetings[one, two]
            pairings.append(Pairing(one, two, range(start, start + schedule.games)))
            meetings[one, two] += 1
        if not pairings or not all(map(results.is_finished, pairings)):
            return pairings
        results.rounds.append(pairings)
    return []
