"""A tally of results, and how many of them are evidence."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class Score:
    """One player's results against another. `distinct` of the games differed from each other.

    As evidence of strength they are worth `counted` games.
    """

    wins: int = 0
    draws: int = 0
    losses: int = 0
    distinct: int = 0
    counted: int = field(default=0, kw_only=True)

    @property
    def games(self) -> int:
        """How many were played."""
        return self.wins + self.draws + self.losses

    @property
    def share(self) -> float:
        """The fraction of the points won, a draw being half a point."""
        return (self.wins + self.draws / 2) / self.games
