"""OpenSpiel's own tensors and action numbers, for learning."""

import threading
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from open_spiel.python.observation import make_observation  # type: ignore[import-untyped]

from plyground import Encoding, Move
from plyground_plugins.games.openspiel import games
from plyground_plugins.games.openspiel.board import OpenSpiel

_WALLS = 2  # the plane of Quoridor's tensor that is meant for them


class OpenSpielEncoding(Encoding):
    """Every board is seen as the first player sees it, so that a move changes few numbers."""

    def __init__(self, start: OpenSpiel) -> None:
        self._start = start
        self._observer = _Observer(start)
        self.move_count = games.load(start.game, start.parameters).num_distinct_actions()
        places = _places(start)
        self._order = places.ravel()
        if places.ndim == 3:
            planes, height, width = places.shape
            self.planes = planes, height, width

    def __reduce__(self) -> tuple[object, ...]:
        return OpenSpielEncoding, (self._start,)

    def observe(self, board: OpenSpiel) -> NDArray[np.float32]:
        observation = self._observer.observation
        observation.set_from(board._state, board.first_player)  # noqa: SLF001 - a copy is slow
        numbers: NDArray[np.float32] = observation.tensor.take(self._order)
        if board.game == "quoridor":
            _add_walls(numbers.reshape(self.planes)[_WALLS], board.actions)
        return numbers

    def move_numbers(self, board: OpenSpiel, moves: Sequence[Move]) -> list[int]:
        return list(map(board.action_for, moves))


class _Observer(threading.local):
    """OpenSpiel writes each tensor over the last, so every thread has its own."""

    def __init__(self, start: OpenSpiel) -> None:
        self.observation = make_observation(games.load(start.game, start.parameters))


def _add_walls(plane: NDArray[np.float32], actions: Sequence[int]) -> None:
    """OpenSpiel leaves them out. A wall's action is the first of the three cells that it fills."""
    for action in actions:
        row, column = divmod(action, len(plane))
        if column % 2:
            plane[row : row + 3, column] = 1
        elif row % 2:
            plane[row, column : column + 3] = 1


def _places(start: OpenSpiel) -> NDArray[np.intp]:
    """The indices of a game's tensor, by plane, row and column if its board is a flat grid."""
    shape = games.load(start.game, start.parameters).observation_tensor_shape()
    places = np.arange(np.prod(shape)).reshape(shape)
    settings = games.settings(start.game, start.parameters)
    if start.game == "gomoku" and settings["dims"] == 2:
        return places.reshape(-1, settings["size"], settings["size"])
    if start.game == "dots_and_boxes":  # by owner, dot, and which of its two lines or its box
        height, width = settings["num_rows"] + 1, settings["num_cols"] + 1
        return places.transpose(0, 2, 1).reshape(-1, height, width)
    return places
