"""The gauntlet."""

from itertools import product

from plyground.tournaments.formats.schedule import Pair, Results, Schedule


class Gauntlet(Schedule):
    """Each challenger meets each of the other entrants, all in one round."""

    has_challengers = True
    can_be_updated = True

    def total(self) -> int:
        return self.games * len(self.challengers) * len(self._opponents())

    def next_round(self, results: Results) -> list[Pair]:
        if results.rounds:
            return []
        return [self._pair(*pair) for pair in product(self.challengers, self._opponents())]

    def _opponents(self) -> list[int]:
        return [entrant for entrant in self.entrants if entrant not in self.challengers]

    def _pair(self, challenger: int, opponent: int) -> Pair:
        # Only the opponent decides who starts, so all the challengers meet it on the same terms.
        if self.shares_starts and opponent % 2 == 0:
            return opponent, challenger
        return challenger, opponent
