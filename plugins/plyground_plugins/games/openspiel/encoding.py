"""OpenSpiel's own tensors and action numbers, for learning."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from open_spiel.python.observation import make_observation

from plyground import Encoding, Move
from plyground_plugins.games.openspiel.board import OpenSpiel


class OpenSpielEncoding(Encoding):
    """Every board is seen as the first player sees it, so that a move changes few numbers."""

    def __init__(self, start: OpenSpiel) -> None:
        game = start.state().get_game()
        self._start = start
        self.move_count = game.num_distinct_actions()
        self._observation = make_observation(game)
        shape = game.observation_tensor_shape()
        if len(shape) == 3:
            self.planes = (shape[0], shape[1], shape[2])

    def __reduce__(self) -> tuple[object, ...]:
        return OpenSpielEncoding, (self._start,)

    def observe(self, board: OpenSpiel) -> NDArray[np.float32]:
        self._observation.set_from(board._state, board.first_player)
        return np.array(self._observation.tensor)

    def move_numbers(self, board: OpenSpiel, moves: Sequence[Move]) -> list[int]:
        return list(map(board.action_for, moves))
