"""Going through a schedule's rounds, as far as the results reach."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from plyground.errors import PlygroundError, their_traceback
from plyground.storage.rows import numbers_a_round
from plyground.tournaments.formats.results import Pairing, Results
from plyground.tournaments.formats.schedule import PairingResult, Schedule


class RoundKeeper:
    """A schedule is asked for each round once. Those that are `paired` already stay as they are."""

    def __init__(
        self, schedule: Schedule, results: Results, paired: Sequence[Sequence[Sequence[int]]]
    ) -> None:
        self._schedule = schedule
        self._results = results
        self.paired = list(paired)
        """Who meets whom in each round that has begun."""
        self.played: list[list[PairingResult]] = []
        """The rounds that are over."""

    def current(self) -> list[Pairing]:
        """The pairings of the first round that has games to play, or none if all is over."""
        schedule = self._schedule
        while len(self.played) < schedule.rounds and not schedule.is_decided(self._results):
            if len(self.paired) == len(self.played):
                with blaming_format():
                    groups = _checked(schedule.next_round(self.played), schedule)
                if not groups:
                    break
                self.paired.append(groups)
            groups = self.paired[len(self.played)]
            pairings = [self._pairing(group) for group in groups if len(group) == 2]
            if not all(map(self._results.is_finished, pairings)):
                return pairings
            self.played.append([self._result(group) for group in groups])
        return []

    def _pairing(self, pair: Sequence[int]) -> Pairing:
        one, two = pair
        start = first_number(len(self.played), self._schedule.games)
        return Pairing(one, two, range(start, start + self._schedule.games))

    def _result(self, group: Sequence[int]) -> PairingResult:
        if len(group) == 1:
            return PairingResult(tuple(group), (float(self._schedule.games),))
        points = self._results.points(self._pairing(group))
        return PairingResult(tuple(group), tuple(map(float, points)))


def first_number(earlier_rounds: int, games: int) -> int:
    """The number of a round's first game. It is new, so the round has its own openings."""
    return earlier_rounds * numbers_a_round(games)


@contextmanager
def blaming_format() -> Iterator[None]:
    """Put this around calls of a schedule, whose code may be a plugin's."""
    try:
        yield
    except PlygroundError:
        raise
    except Exception as error:
        raise PlygroundError(f"the tournament's format failed\n{their_traceback(error)}") from error


def _checked(given: Sequence[Sequence[int]], schedule: Schedule) -> Sequence[Sequence[int]]:
    entrants = set(schedule.entrants)
    groups: dict[tuple[int, ...], None] = {}
    for group in given:
        is_valid = isinstance(group, tuple | list) and len(group) in (1, 2)
        if not is_valid or len(entrants.intersection(group)) < len(group):
            raise PlygroundError(
                f"the format's next_round gave {group!r}; each item must be two of its `entrants`, "
                "or one who has a bye, as in (1, 2) or (3,)"
            )
        if tuple(group) in groups:
            raise PlygroundError(f"the format's next_round gave {group!r} twice in one round")
        groups[tuple(map(int, group))] = None
    return list(groups)
