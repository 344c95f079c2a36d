"""Tournament formats. Each is a `Schedule`, and a new one needs only a line in `FORMATS`."""

from collections.abc import Iterable

from plyground.errors import StoreError
from plyground.storage.roster import StoredEntrant, StoredTournament
from plyground.tournaments.formats.gauntlet import Gauntlet
from plyground.tournaments.formats.round_robin import RoundRobin
from plyground.tournaments.formats.schedule import Schedule
from plyground.tournaments.formats.sequential import SequentialTest
from plyground.tournaments.formats.single_match import SingleMatch

DEFAULT_FORMAT = "round-robin"
FORMATS: dict[str, type[Schedule]] = {
    "round-robin": RoundRobin,
    "gauntlet": Gauntlet,
    "sequential": SequentialTest,
    "match": SingleMatch,
}
"""The formats, by the names that stores know them by."""


def format_names() -> list[str]:
    """The formats that a user may choose for a tournament."""
    return [name for name, schedule in FORMATS.items() if schedule.is_for_tournaments]


def schedule_of(tournament: StoredTournament, entrants: Iterable[StoredEntrant]) -> Schedule:
    """A stored tournament's schedule, for those of these entrants who have not withdrawn."""
    if tournament.format not in FORMATS:
        raise StoreError(
            f"this tournament's format, {tournament.format}, is not known here; upgrade Plyground"
        )
    present = [entrant for entrant in entrants if not entrant.withdrawn]
    return FORMATS[tournament.format](
        entrants=[entrant.id for entrant in present],
        challengers=[entrant.id for entrant in present if entrant.challenger],
        games=tournament.flags["games"],
        shares_starts=tournament.shares_starts,
        options=tournament.format_options,
    )
