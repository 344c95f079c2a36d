"""The formats whose pairings are all known at the start."""

import math
from itertools import combinations, product

from plyground import Rounds, Schedule


class RoundRobin(Schedule):
    """Everyone meets everyone."""

    plays_in_rounds = False

    def total(self) -> int:
        return self.games * math.comb(len(self.entrants), 2)

    def next_round(self, played: Rounds) -> list[tuple[int, int]]:
        return [self._pair(one, two) for one, two in combinations(self.entrants, 2)]

    def _pair(self, one: int, two: int) -> tuple[int, int]:
        # This turns round every second pairing of each entrant.
        if self.shares_starts and (one + two) % 2 == 0:
            return two, one
        return one, two


class Gauntlet(Schedule):
    """Each of the first argument's entrants meets each of the others."""

    plays_in_rounds = False
    has_challengers = True

    def total(self) -> int:
        return self.games * len(self.challengers) * len(self._opponents())

    def next_round(self, played: Rounds) -> list[tuple[int, int]]:
        return [self._pair(*pair) for pair in product(self.challengers, self._opponents())]

    def _opponents(self) -> list[int]:
        return [entrant for entrant in self.entrants if entrant not in self.challengers]

    def _pair(self, challenger: int, opponent: int) -> tuple[int, int]:
        # Only the opponent decides who starts, so all the challengers meet it on the same terms.
        if self.shares_starts and opponent % 2 == 0:
            return opponent, challenger
        return challenger, opponent
