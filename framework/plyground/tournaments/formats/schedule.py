"""What a tournament format decides: who meets whom next, and how the entrants are ranked."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeAlias

from plyground.core.moves import Move

if TYPE_CHECKING:  # which a bot would have to import, if its game's plugin also had a format
    from plyground.tournaments.formats.results import Results


MAX_ROUNDS = 1000


class PairingResult(NamedTuple):
    """How a pairing went. A win is worth 1, a draw a half, and a bye as much as winning all."""

    players: tuple[int, ...]
    """Two entrants, of whom the first started the first game; or the one who had a bye."""
    points: tuple[float, ...]


Rounds: TypeAlias = Sequence[Sequence[PairingResult]]
"""The rounds that are over."""


@dataclass(frozen=True, kw_only=True)
class Terms:
    """Where a pairing's games start, and who starts them. Only a single match changes these."""

    opening: Sequence[Move] = ()
    """The moves that come before any others."""
    first: int = 0
    """Which of the two has side 0 in their first game."""
    no_swap: bool = False


@dataclass(kw_only=True)
class Schedule(ABC):
    """A tournament format. Its answers must depend only on these fields and on the results.

    A tournament then goes the same way on any number of workers, and however often it is stopped.
    """

    entrants: Sequence[int]
    """A number for each entrant, in the order in which they were entered."""
    challengers: Sequence[int] = ()
    """Those of them who came from the first argument, if the format `has_challengers`."""
    games: int
    """How many games a pairing plays."""
    seed: int = 0
    """The tournament's seed, for drawing lots."""
    shares_starts: bool = False
    """Whether `games` is odd, so that it matters who comes first in a pair."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """The format's own settings, such as `rounds`. They are stored as JSON."""

    plays_in_rounds: ClassVar[bool] = True
    """If not, no pairing waits for a result: they are all one round, which no table shows."""
    has_challengers: ClassVar[bool] = False

    noun: ClassVar[str] = "tournament"
    """What messages call a run in this format."""
    is_duel: ClassVar[bool] = False
    """Whether it is one pairing, whose games count in order, and may go on to other `games`."""
    games_per_batch: ClassVar[int] = 400
    """The most that a worker is given at once. It hands back those that it has no time for."""

    def __post_init__(self) -> None:  # noqa: B027
        """A format may refuse its fields here, by raising `SpecError`."""

    @property
    def rounds(self) -> int:
        """The most rounds that there may be."""
        return int(self.options.get("rounds", MAX_ROUNDS if self.plays_in_rounds else 1))

    @classmethod
    def usual_rounds(cls, count: int) -> int | None:
        """The default `rounds` for so many entrants. None leaves it to `next_round` to end."""
        return None

    @abstractmethod
    def total(self) -> int:
        """The most games that the whole tournament can have."""

    @abstractmethod
    def next_round(self, played: Rounds) -> Sequence[Sequence[int]]:
        """Who meets whom next: pairs of entrants, and alone any who has a bye. With none, it ends.

        Each pair plays `games` new games, and its first entrant starts the first of them.
        """

    def rank(self, played: Rounds, ratings: Mapping[int, float]) -> dict[int, tuple[float, ...]]:
        """What each entrant is ranked by, the greatest first. Equal ones share a rank."""
        return {entrant: (rating,) for entrant, rating in ratings.items()}

    def tie_breaks(self, played: Rounds) -> dict[str, dict[int, float]]:
        """More columns for the table: under each heading, a number for each entrant."""
        return {}

    def note(self, played: Rounds) -> str:
        """Words to go under the table, such as how it is ranked."""
        return ""

    def terms(self) -> Terms:
        """The terms of every pairing."""
        return Terms()

    def is_decided(self, results: "Results") -> bool:
        """Whether the tournament can stop now, even in the middle of a round."""
        return False
