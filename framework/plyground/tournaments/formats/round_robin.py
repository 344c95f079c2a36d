"""The round robin."""

import math
from itertools import combinations

from plyground.tournaments.formats.schedule import Pair, Results, Schedule


class RoundRobin(Schedule):
    """Everyone meets everyone. No pairing waits for a result, so they are all one round."""

    can_be_updated = True

    def total(self) -> int:
        return self.games * math.comb(len(self.entrants), 2)

    def next_round(self, results: Results) -> list[Pair]:
        if results.rounds:
            return []
        return [self._pair(one, two) for one, two in combinations(self.entrants, 2)]

    def _pair(self, one: int, two: int) -> Pair:
        # This turns round every second pairing of each entrant.
        if self.shares_starts and (one + two) % 2 == 0:
            return two, one
        return one, two
