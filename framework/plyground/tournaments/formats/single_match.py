"""A single match, as `play` has it."""

from plyground.tournaments.formats.schedule import Pair, Results, Schedule, Terms


class SingleMatch(Schedule):
    """Two entrants meet once. The options are the fields of its `Terms`."""

    noun = "match"
    has_challengers = True
    is_for_tournaments = False
    is_duel = True

    def terms(self) -> Terms:
        return Terms(**self.options)

    def total(self) -> int:
        return self.games

    def next_round(self, results: Results) -> list[Pair]:
        if results.rounds:
            return []
        one, two = self.entrants
        return [(one, two)]
