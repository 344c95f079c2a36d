"""When to check a model's progress against a fixed opponent, so that it costs little."""

from plyground.core.limit import Limit
from plyground.learning.deadline import Deadline
from plyground.learning.matches import PairedGames
from plyground.matches.openings import Openings

_SIMULATIONS = 8
_NODES = 500
OPPONENT = f"untrained computer at {_NODES} nodes"

_MOMENTS = (0.0, 0.05, 0.12, 0.25, 0.4, 0.6, 0.8, 1.0)
"""As shares of the time for self-play. A model changes most at first."""
_SHARE_OF_WORK = 0.03
_LEAST_SECONDS = 2.0  # for all the checks, so that even a short run has a few
_MOST_PAIRS = 50
_SEED = 0  # the same in every run, so that a curve can go on


class Checkpoints:
    """The checks of a run that is so long. Where one pair of games is slow, some are left out."""

    def __init__(self, seconds: float, workers: int, openings: Openings, end: Deadline) -> None:
        self._allowed = max(_LEAST_SECONDS, _SHARE_OF_WORK * seconds * workers)
        self._games = PairedGames(
            numbers=range(_MOST_PAIRS),
            openings=openings,
            seed=_SEED,
            model_limit=Limit(nodes=_SIMULATIONS),
            opponent_limit=Limit(nodes=_NODES),
            deadline=end,
            seconds=min(self._allowed / len(_MOMENTS), _SHARE_OF_WORK * seconds),
            most_seconds=self._allowed,
        )
        self._moments = list(_MOMENTS)
        self._is_waiting = False
        self._costs: list[float] = []

    def due(self, share_done: float) -> PairedGames | None:
        """The games of a check, if one should begin now. Tell `finished` when it has ended."""
        if self._is_waiting or not self._moments or share_done < self._moments[0]:
            return None
        self._moments = [moment for moment in self._moments if moment > share_done]
        if self._costs and not self._can_afford():
            return None
        self._is_waiting = True
        return self._games

    def finished(self, seconds: float) -> None:
        """Note how long a check took."""
        self._is_waiting = False
        self._costs.append(seconds)

    def _can_afford(self) -> bool:
        """The last check matters most, so enough is kept back for it."""
        cost = self._costs[-1]
        if not self._moments:
            return 2 * cost < self._allowed
        kept_back = max(cost, (len(self._moments) - 1) * self._games.seconds)
        return sum(self._costs) + cost + kept_back <= self._allowed
