"""Tournament formats. Each is a `Schedule`, which a store knows by its name."""

from collections.abc import Iterable
from typing import NamedTuple

from plyground.errors import SpecError, StoreError
from plyground.frontend import setting
from plyground.positions.origin import how_to_give
from plyground.registry.registry import Registry
from plyground.storage.roster import StoredEntrant, StoredTournament
from plyground.text import listing, quoted
from plyground.tournaments.formats.duel import SingleMatch
from plyground.tournaments.formats.schedule import Schedule
from plyground.tournaments.formats.sequential import SequentialTest

DEFAULT_FORMAT = "round-robin"
_DUELS: dict[str, type[Schedule]] = {"sequential": SequentialTest, "match": SingleMatch}
"""The formats of `compare` and `play`, which no tournament may choose."""


class Format(NamedTuple):
    """A kind of schedule, and its name."""

    name: str
    schedule: type[Schedule]

    def schedule_of(
        self, tournament: StoredTournament, entrants: Iterable[StoredEntrant]
    ) -> Schedule:
        """A stored tournament's schedule, for those of these entrants who have not withdrawn."""
        present = [entrant for entrant in entrants if not entrant.withdrawn]
        return self.schedule(
            entrants=[entrant.id for entrant in present],
            challengers=[entrant.id for entrant in present if entrant.challenger],
            games=tournament.flags["games"],
            seed=tournament.flags["seed"],
            shares_starts=tournament.shares_starts,
            options=tournament.format_options,
        )


def format_named(name: str, registry: Registry) -> Format:
    """The format of a duel, or one that a plugin offers."""
    if name in _DUELS:
        return Format(name, _DUELS[name])
    schedule = registry.schedules[name].target
    if not (isinstance(schedule, type) and issubclass(schedule, Schedule)):
        raise SpecError(f"the format {name} must be a subclass of plyground.Schedule")
    return Format(name, schedule)


def chosen_format(name: str, registry: Registry) -> Format:
    """The format that a user has asked for."""
    if name in _DUELS and name in registry.schedules:
        raise SpecError(f"`play` and `compare` need the name {name}; give that format another")
    names = [entry.name for entry in registry.schedules if entry.name not in _DUELS]
    if name not in names:
        raise SpecError(f"{setting('format')} must be one of {listing(names)}, not {name!r}")
    return format_named(name, registry)


def stored_format(tournament: StoredTournament, registry: Registry) -> Format:
    """The format that a stored tournament was played in."""
    name = tournament.format
    if name not in _DUELS and name not in registry.schedules:
        raise StoreError(
            f"this tournament's format, {quoted(name)}, is not known here; "
            f"if it is a plugin's, {how_to_give(name)}"
        )
    return format_named(name, registry)
