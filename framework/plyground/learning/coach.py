"""The heart of training: what the workers should play next, and learning from what they played."""

import time
from collections.abc import Sequence

from plyground.core.seeds import derive
from plyground.encoding.symmetries import Symmetry
from plyground.learning.learner import Learner
from plyground.learning.replay import ReplayBuffer
from plyground.learning.selfplay import Lot, PlayedLot
from plyground.models.model import Model

_BATCH_SIZE = 128
_USES_OF_AN_EXAMPLE = 3.5
_MOST_STEPS_AT_ONCE = 60
_MOST_LEARNING_SECONDS = 1.0  # at once, so that the workers get a fresh model often
_MOST_STEPS_OWED = 400  # on a large cluster, examples come faster than they can be used
_YOUNG_LOTS = 2
_PLAYOUT_SHARE_WHILE_YOUNG = 0.5
_LOT_SECONDS = 2.0
_MOST_LOT_SECONDS = 30.0
_FEW_GAMES, _MOST_GAMES = 8, 64
_WARM_UP_STEPS = 20
_COOLING_SHARE = 0.6  # of the run, at its end, over which the steps grow smaller
_SETTLED_SHARE = 0.2  # of the earlier positions, which a run must match before it takes full steps
_LEAST_RATE = 0.05


class Coach:
    """Trains a model that has so far learnt from this many `positions`."""

    def __init__(
        self, model: Model, symmetries: Sequence[Symmetry], seed: int, positions: int = 0
    ) -> None:
        self.model = model
        """The latest."""
        self.games = 0
        """How many of this run's games were played to their end."""
        self.positions = 0
        """How many this run has learnt from."""
        self._earlier_positions = positions
        self._seed = derive(seed, positions)  # so that a run that goes on plays new games
        self._learner = Learner(model)
        self._buffer = ReplayBuffer(model.features, symmetries, self._seed)
        self._lots = 0
        self._games_in_a_lot = _FEW_GAMES
        self._steps = 0
        self._steps_owed = 0.0

    def next_lot(self, seconds_left: float) -> Lot:
        """Some games for a worker to play. A young model knows less than a playout does."""
        self._lots += 1
        is_young = not self._earlier_positions and self._lots <= _YOUNG_LOTS
        return Lot(
            model=self.model,
            games=self._games_in_a_lot,
            seconds=min(_MOST_LOT_SECONDS, seconds_left),
            seed=derive(self._seed, self._lots),
            playout_share=_PLAYOUT_SHARE_WHILE_YOUNG if is_young else 0.0,
        )

    def take(self, played: PlayedLot) -> None:
        """Keep a lot's examples to learn from."""
        self._buffer.add(played.examples)
        self.games += played.games
        self.positions += len(played.examples.values)
        self._steps_owed += _USES_OF_AN_EXAMPLE * len(played.examples.values) / _BATCH_SIZE
        self._steps_owed = min(self._steps_owed, _MOST_STEPS_OWED)
        # A batch of only a few games is slow, but a game that is cut short teaches little.
        quick = min(_MOST_GAMES, int(_LOT_SECONDS / played.seconds_a_game))
        few = min(_FEW_GAMES, int(_MOST_LOT_SECONDS / 2 / played.seconds_a_game))
        self._games_in_a_lot = max(1, few, quick)

    @property
    def can_learn(self) -> bool:
        """Whether there are examples that have not been used enough."""
        return self._steps_owed >= 1

    def learn(self, share_left: float) -> None:
        """Take a few steps. `share_left` is how much of the run's time is still to come."""
        deadline = time.monotonic() + _MOST_LEARNING_SECONDS
        steps = min(int(self._steps_owed), _MOST_STEPS_AT_ONCE)
        for examples in self._buffer.batches(steps, _BATCH_SIZE):
            self._steps += 1
            self._learner.learn(examples, self._rate(share_left))
            self._steps_owed -= 1
            if time.monotonic() > deadline:
                break
        self.model = self._learner.model

    def _rate(self, share_left: float) -> float:
        """The share of the full learning rate. A little new play must not undo long training."""
        rate = min(1.0, share_left / _COOLING_SHARE)
        if self._earlier_positions:
            rate = min(rate, self.positions / (_SETTLED_SHARE * self._earlier_positions))
        return max(_LEAST_RATE, rate) * min(1.0, self._steps / _WARM_UP_STEPS)
