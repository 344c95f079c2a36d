"""Gymnasium's environment, in which the caller plays one side against a player."""

from typing import Any, SupportsIndex, TypeAlias, Unpack

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from plyground.core.moves import Side, other
from plyground.core.seeds import SEED_LIMIT
from plyground.core.settings import Limits, MatchSettings
from plyground.errors import SpecError
from plyground.learning.environments.episode import (
    RENDER_MODES,
    Episode,
    checked_render_mode,
    observation_box,
)
from plyground.learning.environments.opponent import Opponent
from plyground.learning.translator import Translator
from plyground.registry.registry import Registry
from plyground.seats.resolving import PlayerLike

_Observation: TypeAlias = NDArray[np.float32]


def gymnasium_env(
    board: str,
    opponent: PlayerLike = "sensible",
    registry: Registry | None = None,
    *,
    side: Side | None = None,
    render_mode: str | None = None,
    **limits: Unpack[Limits],
) -> "OneLearnerEnv":
    """A board as an environment in which one learner plays any player, under a match's `limits`.

    Unless it is given a `side`, the learner draws one for each game.
    """
    if side not in (0, 1, None):
        raise SpecError(f"`side` must be 0, 1 or None, not {side!r}")
    settings = MatchSettings.from_keywords(**limits)
    if settings.clock:
        raise SpecError("an environment has no `clock`; give the opponent a `move_time`")
    translator = Translator(board, registry)
    seated = Opponent(opponent, translator.start.spec, translator.registry, settings)
    env = OneLearnerEnv(translator, seated, side, checked_render_mode(render_mode))
    # By this, Gymnasium's tools make another like it.
    arguments = {"board": board, "opponent": opponent, "registry": registry, "side": side}
    env.spec = EnvSpec(
        "plyground/Board-v0",
        entry_point="plyground.learning:gymnasium_env",
        kwargs={**arguments, "render_mode": render_mode, **limits},
    )
    return env


class OneLearnerEnv(gymnasium.Env[_Observation, SupportsIndex]):
    """A step is the learner's move, and then any moves of the opponent's."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 2}  # noqa: RUF012 - as in its base

    def __init__(
        self, translator: Translator, opponent: Opponent, side: Side | None, render_mode: str | None
    ) -> None:
        self.translator = translator
        self.render_mode = render_mode
        self.observation_space = observation_box(translator)
        self.action_space = gymnasium.spaces.Discrete(translator.action_count)
        self._opponent = opponent
        self._sides: tuple[Side, ...] = (0, 1) if side is None else (side,)
        self._side = self._sides[0]
        self._episode = Episode(translator, opponent.settings)
        self._needs_reset = True

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[_Observation, dict[str, Any]]:
        """Begin a game. The seed decides the learner's side and the opponent's random choices."""
        super().reset(seed=seed)
        self._opponent.leave_game()
        self._side = self._sides[self.np_random.integers(len(self._sides))]
        game_seed = int(self.np_random.integers(SEED_LIMIT))
        self._episode = Episode(self.translator, self._opponent.settings, game_seed)
        self._let_opponent_play()
        return self._episode.observation(), self._info()

    def step(self, action: SupportsIndex) -> tuple[_Observation, float, bool, bool, dict[str, Any]]:
        """Play an action. An illegal one loses the game."""
        if self._needs_reset:
            raise gymnasium.error.ResetNeeded("no game is in play; call reset()")
        episode = self._episode
        if episode.actions:
            episode.act(action)
            self._let_opponent_play()
        self._needs_reset = is_over = not episode.actions
        truncated = episode.is_truncated()
        terminated = is_over and not truncated
        reward = episode.reward(self._side)
        return episode.observation(), reward, terminated, truncated, self._info()

    def action_masks(self) -> NDArray[np.bool_]:
        """For each action, whether it is legal. sb3-contrib's MaskablePPO calls this."""
        return self._mask().astype(np.bool_)

    def render(self) -> Any:
        return self._episode.render(self.render_mode)

    def close(self) -> None:
        """End the opponent's game, and its process if it has one."""
        self._needs_reset = True
        self._opponent.close()

    def _let_opponent_play(self) -> None:
        self._needs_reset = True  # which stands if the opponent fails
        self._opponent.play(self._episode.game, other(self._side))
        self._needs_reset = False
        self._episode.update()
        if self.render_mode == "human":
            self.render()

    def _mask(self) -> NDArray[np.int8]:
        mask = self._episode.mask()
        # A game can end before the learner has moved, but only a step can give it the result.
        if not (self._episode.actions or self._needs_reset):
            mask[0] = 1
        return mask

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self._mask(), "side": self._side}
