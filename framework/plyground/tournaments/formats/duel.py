"""What a match and a comparison share: two entrants, who meet once."""

from plyground.tournaments.formats.schedule import Rounds, Schedule


class Duel(Schedule):
    """One round with one pairing, in the order in which the two were named."""

    has_challengers = True
    plays_in_rounds = False
    is_duel = True

    def total(self) -> int:
        return self.games

    def next_round(self, played: Rounds) -> list[tuple[int, int]]:
        one, two = self.entrants
        return [(one, two)]
