"""A single match, as `play` has it."""

from plyground.tournaments.formats.duel import Duel
from plyground.tournaments.formats.schedule import Terms


class SingleMatch(Duel):
    """Two entrants meet once. The options are the fields of its `Terms`."""

    noun = "match"

    def terms(self) -> Terms:
        return Terms(**self.options)
