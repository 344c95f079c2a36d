"""What the two environments share: a game that is played by actions, its spaces and its picture."""

import operator
from typing import Any, SupportsIndex

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from plyground.core.moves import Move, Side
from plyground.core.settings import MatchSettings
from plyground.errors import IllegalMoveError, SpecError
from plyground.learning.translator import Translator
from plyground.matches.game import Game

RENDER_MODES = ["ansi", "human"]


class Episode:
    """One game. Call `update` after changing its `game` directly."""

    def __init__(self, translator: Translator, settings: MatchSettings, seed: int = 0) -> None:
        self._translator = translator
        self.game = Game(translator.start, (), seed, translator.registry, settings=settings)
        self.actions: dict[int, Move] = {}
        """The legal ones, with their moves."""
        self.ended_illegally = False
        self.update()

    def __getstate__(self) -> dict[str, Any]:
        # Another process may not be able to import a plugin's board, so only a record travels.
        game = self.game
        return vars(self) | {"game": (game.record(), game.registry, game.settings)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, game=Game.from_record(*state["game"]))

    def update(self) -> None:
        """Find the legal actions."""
        game = self.game
        if game.outcome():
            self.actions = {}
        else:
            self.actions = self._translator.actions(game.boards[-1], game.legal_moves)

    def act(self, action: SupportsIndex) -> None:
        """Play an action for the side to move, who loses if it is not legal."""
        number = operator.index(action)
        if number in self.actions:
            self.game.play(self.actions[number], {}, None)
        elif 0 <= number < self._translator.action_count:
            self.game.resign(self.game.side)
            self.ended_illegally = True
        else:
            last = self._translator.action_count - 1
            raise IllegalMoveError(f"an action is a number from 0 to {last}, not {number}")
        self.update()

    def observation(self) -> NDArray[np.float32]:
        """The board as it stands."""
        return self._translator.observation(self.game.boards[-1])

    def mask(self) -> NDArray[np.int8]:
        """A 1 for each legal action. This is the type that a space's `sample` takes."""
        mask = bytearray(self._translator.action_count)  # numpy is slower at so small a job
        for action in self.actions:
            mask[action] = 1
        return np.frombuffer(mask, np.int8)

    def reward(self, side: Side) -> float:
        """1 for a win, -1 for a loss, and else 0. The other side's illegal action earns nothing."""
        outcome = self.game.outcome()
        if not outcome or outcome.winner is None:
            return 0.0
        if outcome.winner != side:
            return -1.0
        return 0.0 if self.ended_illegally else 1.0

    def is_truncated(self) -> bool:
        """Whether the limit on its moves has ended the game, where its rules have not."""
        game = self.game
        return len(game.moves) >= game.max_plies and not game.boards[-1].outcome()

    def render(self, mode: str | None) -> str | None:
        """Give the board's text under `ansi`, and print it under `human`."""
        if mode == "human":
            print(self.game.boards[-1], end="\n\n")
        return str(self.game.boards[-1]) if mode == "ansi" else None


def observation_box(translator: Translator) -> "Box[np.float32]":
    """The space of a game's observations."""
    most = float(np.finfo(np.float32).max)
    low, high = (0.0, 1.0) if translator.is_binary else (-most, most)
    return Box(low, high, (translator.observation_size,), np.float32)


def checked_render_mode(mode: str | None) -> str | None:
    """Return a caller's mode, or raise `SpecError`."""
    if mode is not None and mode not in RENDER_MODES:
        raise SpecError(f"`render_mode` must be 'ansi', 'human' or None, not {mode!r}")
    return mode
