"""When to evaluate a model against a fixed opponent during training, so that it costs little."""

from plyground.core.limit import Limit

MODEL_LIMIT = Limit(nodes=16)
OPPONENT_LIMIT = Limit(nodes=250)
OPPONENT = f"untrained computer at {OPPONENT_LIMIT.nodes} nodes"

_MOMENTS = (0.0, 0.05, 0.12, 0.25, 0.4, 0.6, 0.8, 0.97)
"""As shares of the time for self-play. A model changes most at first."""
_SHARE_OF_A_WORKER = 0.06
_LEAST_SECONDS = 0.5  # a short run has fewer evaluations, and not worse ones


class EvaluationSchedule:
    """Each moment adds to a budget. While that is overspent, all but the last are left out."""

    def __init__(self, run_seconds: float) -> None:
        self._allowance = _SHARE_OF_A_WORKER * run_seconds / len(_MOMENTS)
        self.seconds_each = max(_LEAST_SECONDS, self._allowance)
        self._spent = 0.0
        self._moments_passed = 0
        self._is_running = False

    def begin(self, share_done: float) -> bool:
        """Whether one begins now. If so, call `finish` when it has ended."""
        passed = sum(moment <= share_done for moment in _MOMENTS)
        if self._is_running or passed == self._moments_passed:
            return False
        self._moments_passed = passed
        self._is_running = self._spent < passed * self._allowance or passed == len(_MOMENTS)
        return self._is_running

    def finish(self, seconds: float) -> None:
        """Note how long it took."""
        self._is_running = False
        self._spent += seconds
