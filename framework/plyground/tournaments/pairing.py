"""Pairers: which games to play next, given the results so far."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations, islice, product
from typing import TypeAlias

from plyground.core.record import GameRecord
from plyground.storage.roster import StoredEntrant
from plyground.storage.rows import Fixture

Pair: TypeAlias = tuple[int, int]

SEATS = 32
"""How many entrants a worker keeps running. Starting one costs as much as a hundred quick games."""
_FIRST_HOSTS, _VISITORS = 4, 4
_MOST_KEPT_TOGETHER = 50


class Pairer(ABC):
    """Entrants are known by their ids. A game's seed and opening depend on its fixture alone."""

    @abstractmethod
    def next(self, most: int) -> list[Fixture]:
        """About that many games that have not been handed out; none, if there are none for now."""

    @abstractmethod
    def remaining(self) -> int:
        """At most how many are still to be handed out."""

    def heard(self, fixture: Fixture, game: GameRecord) -> None:  # noqa: B027
        """Take a result. They can come in any order."""

    def regulars(self, fixture: Fixture) -> Collection[int]:
        """The entrants that are worth keeping seated, at about the time of this game."""
        return ()

    def is_decided(self) -> bool:
        """Whether the games that are under way no longer matter."""
        return False


def pairs_of(roster: Iterable[StoredEntrant], *, gauntlet: bool, shares_starts: bool) -> list[Pair]:
    """Who meets whom: everyone; or in a gauntlet, each challenger each of the others.

    The first of a pair starts its first game, and so one more of an odd number. With
    `shares_starts`, everyone is the first in about half of their pairs.
    """
    present = [entrant for entrant in roster if not entrant.withdrawn]
    challengers = [entrant.id for entrant in present if entrant.challenger]
    others = [entrant.id for entrant in present if not entrant.challenger]
    pairs = []
    for one, two in product(challengers, others) if gauntlet else combinations(others, 2):
        # All of a gauntlet's challengers meet an opponent on the same terms.
        is_turned = (two if gauntlet else one + two) % 2 == 0
        pairs.append((two, one) if shares_starts and is_turned else (one, two))
    return pairs


class FixedPairer(Pairer):
    """`games` for each pair, less those `played`. With `whole_pairs`, a pair's come all at once."""

    def __init__(
        self, pairs: Iterable[Pair], games: int, played: Iterable[Fixture], *, whole_pairs: bool
    ) -> None:
        done = {pair: bytearray(games) for pair in pairs}
        for one, two, index in played:
            if (one, two) in done:
                done[one, two][index] = 1
        self.scheduled = games * len(done)
        self._remaining = sum(rounds.count(0) for rounds in done.values())
        self._done = {pair: rounds for pair, rounds in done.items() if 0 in rounds}
        self._whole_pairs = whole_pairs
        opponents = Counter(entrant for pair in self._done for entrant in pair)
        self._place = {entrant: index for index, (entrant, _) in enumerate(opponents.most_common())}
        self._fixtures = self._in_order(games)
        self._held: Fixture | None = None

    def entrants(self) -> set[int]:
        """Those that had games to play."""
        return set(self._place)

    def regulars(self, fixture: Fixture) -> Collection[int]:
        block = self._visit(fixture[:2])[0]
        return [entrant for entrant, place in self._place.items() if _block_of(place) == block]

    def remaining(self) -> int:
        return self._remaining

    def next(self, most: int) -> list[Fixture]:
        batch = [self._held] if self._held else []
        batch += islice(self._fixtures, (1 if self._whole_pairs else most) - len(batch))
        self._held, limit = None, len(batch) + _MOST_KEPT_TOGETHER
        # A pair that is split between two workers has to be started on both.
        for fixture in self._fixtures:
            keep_together = self._whole_pairs or (len(self._done) > 2 and len(batch) < limit)
            if not (keep_together and fixture[:2] == batch[-1][:2]):
                self._held = fixture
                break
            batch.append(fixture)
        self._remaining -= len(batch)
        return batch

    def _in_order(self, games: int) -> Iterator[Fixture]:
        """An order in which a half-finished table means something, and few bots are restarted."""
        entrants = sorted(self.entrants())
        # Where each has only an opponent or two, it is better for one worker to start it once.
        many_opponents = len(self._done) >= 2 * len(entrants) or len(entrants) <= 6
        if len(entrants) <= SEATS and many_opponents and not self._whole_pairs:
            pairs, passes = _in_circles(entrants, self._done), _doubling(games)
        else:
            pairs, passes = sorted(self._done, key=self._visit), [range(games)]
        for rounds, pair in product(passes, pairs):
            done = self._done[pair]
            yield from (Fixture(*pair, index) for index in rounds if not done[index])

    def _visit(self, pair: Pair) -> tuple[int, int, int]:
        """Some hosts stay seated while each other entrant visits, and then the next hosts do."""
        host, visitor = sorted(self._place[entrant] for entrant in pair)
        return _block_of(host), visitor, host


def _block_of(host: int) -> int:
    """The first hosts are few, so that everyone has soon met the same opponents."""
    return (host - _FIRST_HOSTS) // (SEATS - _VISITORS)


def _doubling(games: int) -> list[range]:
    """Every pair plays 2 games, then 2 more, then 4, 8 and so on: a change of pair has a cost."""
    passes = [range(min(2, games))]
    while (start := passes[-1].stop) < games:
        passes.append(range(start, min(2 * start, games)))
    return passes


def _in_circles(entrants: Sequence[int], pairs: Iterable[Pair]) -> list[Pair]:
    """With the entrants in a ring, neighbours first: so everyone has played before long."""
    place = {entrant: index for index, entrant in enumerate(entrants)}

    def distance(pair: Pair) -> int:
        apart = abs(place[pair[0]] - place[pair[1]])
        return min(apart, len(entrants) - apart)

    return sorted(pairs, key=distance)
