"""What a match and a comparison share: two entrants, who meet once."""

from plyground.tournaments.formats.schedule import Pair, Results, Schedule


class Duel(Schedule):
    """One round with one pairing, in the order in which the two were named."""

    has_challengers = True
    is_for_tournaments = False
    is_duel = True

    def total(self) -> int:
        return self.games

    def next_round(self, results: Results) -> list[Pair]:
        if results.rounds:
            return []
        one, two = self.entrants
        return [(one, two)]
