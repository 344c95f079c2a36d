"""The order in which a round's games are played.

It changes no result, unless a bot remembers earlier games. Each worker runs its own copy of such a
bot, which knows only the games that this worker was given. Grades escape that by `whole_pairings`.

The order has two aims: a half-finished table should mean something, and few bots should have to
be started again, since a start costs as much as a hundred quick games.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from plyground.storage.rows import Fixture
from plyground.tournaments.formats.results import Pairing, Results
from plyground.tournaments.workers.pool import MOST_RUNNING

_FIRST_GROUP_SIZE = 4  # small, so that everyone has soon met the same opponents
_ROOM_FOR_OPPONENTS = 4  # how many of a worker's running bots are outside the group
_LATER_GROUP_SIZE = MOST_RUNNING - _ROOM_FOR_OPPONENTS
_MOST_KEPT_TOGETHER = 50


class GameQueue:
    """A round's unplayed games. With `whole_pairings`, each batch is all of one pairing's."""

    def __init__(
        self, pairings: Sequence[Pairing], results: Results, *, whole_pairings: bool = False
    ) -> None:
        self._results = results
        self._whole_pairings = whole_pairings
        self._pairings = [pairing for pairing in pairings if not results.is_finished(pairing)]
        self.remaining = sum(1 for pairing in self._pairings for _ in results.unplayed(pairing))
        """How many games have never been taken."""

        pairings_of = Counter(entrant for one, two, _ in self._pairings for entrant in (one, two))
        self.entrants = sorted(pairings_of)
        """The ids of those that have games to play."""
        self._place = {entrant: n for n, (entrant, _) in enumerate(pairings_of.most_common())}
        """Each entrant's place in a list that starts with those who have the most opponents."""

        # When most pairings are over, as in an update, the table means something already.
        is_mostly_over = 2 * len(self._pairings) < len(pairings)
        if len(self.entrants) > MOST_RUNNING or is_mostly_over or whole_pairings:
            self._fixtures = self._group_by_group()
        else:
            self._fixtures = self._taking_turns()
        self._next = next(self._fixtures, None)
        self._handed_back: list[list[Fixture]] = []

    def take(self, wanted: int) -> list[Fixture]:
        """The next `wanted` games, and perhaps the rest of the last one's pairing; or none."""
        if self._handed_back:
            batch = self._handed_back.pop()
            if self.remaining or self._whole_pairings or len(batch) == 1:
                return batch
            half = len(batch) // 2  # so that the workers share the last games
            self.hand_back(batch[half:])
            return batch[:half]
        if self._next is None:
            return []
        batch = [self._next]
        if not self._whole_pairings:
            batch += islice(self._fixtures, wanted - 1)
        self._next = next(self._fixtures, None)
        # A pair that is split between two workers has to be started on both.
        while self._next and self._may_join(batch, self._next, wanted):
            batch.append(self._next)
            self._next = next(self._fixtures, None)
        self.remaining -= len(batch)
        return batch

    def hand_back(self, unplayed: list[Fixture]) -> None:
        """Have these games, which a worker did not get to, taken again before any others."""
        self._handed_back.append(unplayed)

    def worth_keeping(self, fixture: Fixture) -> list[int]:
        """The entrants that a worker should keep running at about the time of this game."""
        group = _group_of(min(self._place[fixture.one], self._place[fixture.two]))
        return [entrant for entrant, place in self._place.items() if _group_of(place) == group]

    def _may_join(self, batch: list[Fixture], fixture: Fixture, wanted: int) -> bool:
        if (fixture.one, fixture.two) != (batch[-1].one, batch[-1].two):
            return False
        if self._whole_pairings:
            return True
        # With only a pairing or two, the workers have to share them.
        return len(self._pairings) > 2 and len(batch) < wanted + _MOST_KEPT_TOGETHER

    def _taking_turns(self) -> Iterator[Fixture]:
        """Every pairing plays 2 games, then 2 more, then 4, 8 and so on."""
        ring = {entrant: index for index, entrant in enumerate(self.entrants)}

        def distance_in_ring(pairing: Pairing) -> int:
            apart = abs(ring[pairing.one] - ring[pairing.two])
            return min(apart, len(ring) - apart)

        # Neighbours in a ring meet first, so everyone has played before long.
        pairings = sorted(self._pairings, key=distance_in_ring)
        longest = max((len(pairing.games) for pairing in pairings), default=0)
        start = 0
        while start < longest:
            stop = max(2, 2 * start)
            for one, two, games in pairings:
                yield from self._unplayed(Pairing(one, two, games[start:stop]))
            start = stop

    def _group_by_group(self) -> Iterator[Fixture]:
        """A group of entrants stays running while the others meet it in turn, and then the next."""

        def sort_key(pairing: Pairing) -> tuple[int, int, int]:
            member, opponent = sorted([self._place[pairing.one], self._place[pairing.two]])
            return _group_of(member), opponent, member

        for pairing in sorted(self._pairings, key=sort_key):
            yield from self._unplayed(pairing)

    def _unplayed(self, pairing: Pairing) -> Iterator[Fixture]:
        for number in self._results.unplayed(pairing):
            yield Fixture(pairing.one, pairing.two, number)


def _group_of(place: int) -> int:
    if place < _FIRST_GROUP_SIZE:
        return 0
    return 1 + (place - _FIRST_GROUP_SIZE) // _LATER_GROUP_SIZE
