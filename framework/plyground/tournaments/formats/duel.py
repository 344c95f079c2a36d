"""A match, and what a comparison shares with it: two entrants, who meet once."""

from plyground.tournaments.formats.schedule import Rounds, Schedule, Terms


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


class SingleMatch(Duel):
    """A match as `play` has it. The options are the fields of its `Terms`."""

    noun = "match"

    def terms(self) -> Terms:
        return Terms(**self.options)
