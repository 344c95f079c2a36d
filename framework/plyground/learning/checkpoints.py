"""When to check a model's progress against a fixed opponent, so that it costs little."""

from plyground.core.limit import Limit
from plyground.learning.deadline import Deadline
from plyground.learning.matches import PairedGames
from plyground.matches.openings import Openings

_SIMULATIONS = 16
_NODES = 250
OPPONENT = f"untrained computer at {_NODES} nodes"

_MOMENTS = (0.0, 0.05, 0.12, 0.25, 0.4, 0.6, 0.8, 0.97)
"""As shares of the time for self-play. A model changes most at first."""
_SHARE_OF_WORK = 0.03
_LEAST_SECONDS = 0.5  # of one check; a short run has fewer, and not worse ones
_LEAST_CHECKS = 3
_SLOW_SECONDS = 4.0  # no check is cut short before this
_MOST_PAIRS = 50


class Checkpoints:
    """The checks of a run that is so long. If they cannot all be afforded, some are left out."""

    def __init__(self, seconds: float, workers: int, openings: Openings, end: Deadline) -> None:
        self._openings = openings
        self._end = end
        self._allowed = max(_LEAST_CHECKS * _LEAST_SECONDS, _SHARE_OF_WORK * seconds * workers)
        # One worker plays a whole check, so many workers do not make it any longer.
        each = min(self._allowed / len(_MOMENTS), _SHARE_OF_WORK * seconds)
        self._seconds_each = max(_LEAST_SECONDS, each)
        self._most_seconds = max(_SLOW_SECONDS, self._allowed / 2)
        self._moments = list(_MOMENTS)
        self._costs: list[float] = []
        self._is_waiting = False

    def due(self, share_done: float) -> PairedGames | None:
        """The games of a check, if one should begin now. Tell `finished` when it has ended."""
        if self._is_waiting or not self._moments or share_done < self._moments[0]:
            return None
        self._moments = [moment for moment in self._moments if moment > share_done]
        if self._costs and not self._can_afford():
            return None
        self._is_waiting = True
        return PairedGames(
            numbers=range(_MOST_PAIRS),
            openings=self._openings,
            seed=len(self._costs),
            model_limit=Limit(nodes=_SIMULATIONS),
            opponent_limit=Limit(nodes=_NODES),
            deadline=self._end,
            seconds=self._seconds_each,
            most_seconds=self._most_seconds,
        )

    def finished(self, seconds: float) -> None:
        """Note how long a check took."""
        self._is_waiting = False
        self._costs.append(seconds)

    def _can_afford(self) -> bool:
        """The time is spread over the moments. The last matters most, so some is kept for it."""
        spent, cost = sum(self._costs), self._costs[-1]
        if not self._moments:
            return cost < self._most_seconds
        share_so_far = 1 - len(self._moments) / len(_MOMENTS)
        is_early = spent + cost / 2 > share_so_far * self._allowed
        return not is_early and spent + 2 * cost <= self._allowed
