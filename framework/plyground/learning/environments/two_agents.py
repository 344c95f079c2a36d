"""PettingZoo's environment, in which the caller plays both sides."""

from typing import Any, SupportsIndex

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete
from numpy.typing import NDArray
from pettingzoo import AECEnv  # type: ignore[import-untyped]
from pettingzoo.utils.env_logger import EnvLogger  # type: ignore[import-untyped]

from plyground.core.settings import MatchSettings
from plyground.core.spec import Spec
from plyground.errors import IllegalMoveError
from plyground.learning.environments.episode import (
    RENDER_MODES,
    Episode,
    checked_render_mode,
    observation_box,
)
from plyground.learning.translator import Translator
from plyground.registry.registry import Registry

_AGENTS = ("player_0", "player_1")  # by side


def pettingzoo_env(
    board: str,
    registry: Registry | None = None,
    *,
    max_plies: int = MatchSettings.max_plies,
    render_mode: str | None = None,
) -> "TwoAgentEnv":
    """A board as an AEC environment, which works as PettingZoo's classic games do.

    An agent may move twice running. After `max_plies` moves, the game is truncated.
    """
    settings = MatchSettings(max_plies=max_plies)
    return TwoAgentEnv(Translator(board, registry), settings, checked_render_mode(render_mode))


class TwoAgentEnv(AECEnv):  # type: ignore[misc]  # PettingZoo has no types
    """It does the work of the classic games' wrappers itself, as they take longer than a move."""

    def __init__(
        self, translator: Translator, settings: MatchSettings, render_mode: str | None
    ) -> None:
        self.translator = translator
        self.render_mode = render_mode
        self.metadata = {
            "name": f"{Spec.name_of(translator.start.spec)}_v0",
            "render_modes": RENDER_MODES,
            "is_parallelizable": False,
        }
        self.possible_agents = list(_AGENTS)
        self.action_spaces = {agent: Discrete(translator.action_count) for agent in _AGENTS}
        self.observation_spaces = {
            agent: Dict(
                observation=observation_box(translator),
                action_mask=Box(0, 1, (translator.action_count,), np.int8),
            )
            for agent in _AGENTS
        }
        self._settings = settings
        self.reset()

    def observation_space(self, agent: str) -> Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "Discrete[np.int64]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Begin a game. Nothing in it is left to chance, so the seed has no use."""
        self._episode = Episode(self.translator, self._settings)
        self.agents = list(_AGENTS)
        self.agent_selection = _AGENTS[self._episode.game.side]
        self.rewards = dict.fromkeys(_AGENTS, 0.0)
        self._cumulative_rewards = dict.fromkeys(_AGENTS, 0.0)
        self.terminations = dict.fromkeys(_AGENTS, False)
        self.truncations = dict.fromkeys(_AGENTS, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in _AGENTS}

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        """Both agents see the same board, and only the one to move has any legal action."""
        mask = self._episode.mask()
        if agent != self.agent_selection:
            mask[:] = 0
        return {"observation": self._episode.observation(), "action_mask": mask}

    def step(self, action: SupportsIndex | None) -> None:
        episode = self._episode
        if not self.agents:
            EnvLogger.warn_step_after_terminated_truncated()
            return
        if not episode.actions:
            self._was_dead_step(action)
            return
        if action is None:
            raise IllegalMoveError(f"{self.agent_selection} is to move, so it needs an action")
        episode.act(action)
        if episode.actions:
            self.agent_selection = _AGENTS[episode.game.side]
        else:
            self._end_game()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        return self._episode.render(self.render_mode)

    def close(self) -> None:
        """It holds nothing that needs closing."""

    def _end_game(self) -> None:
        episode = self._episode
        if episode.ended_illegally:
            EnvLogger.warn_on_illegal_move()
        self.rewards = {_AGENTS[0]: episode.reward(0), _AGENTS[1]: episode.reward(1)}
        self._accumulate_rewards()
        self.truncations = dict.fromkeys(_AGENTS, episode.is_truncated())
        self.terminations = dict.fromkeys(_AGENTS, not episode.is_truncated())
        self.agent_selection = _AGENTS[1 - _AGENTS.index(self.agent_selection)]
