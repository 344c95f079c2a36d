"""What the bot and its training share: a network with one hidden layer."""

from typing import cast

import numpy as np
from numpy.typing import NDArray

from plyground import Board, Side
from plyground_plugins.games.views import GridView

Array = NDArray[np.float64]


def encode(board: Board, side: Side) -> list[bool]:
    """The 19 inputs: the squares that a side holds, those that its opponent does, and a bias."""
    squares = "".join(cast(GridView, board.view())["rows"])
    marks = "XO" if side == 0 else "OX"
    return [square == mark for mark in marks for square in squares] + [True]


def hidden_layer(inputs: Array, weights: Array) -> Array:
    """One row for each position. A unit passes on only a sum that is above 0."""
    return np.maximum(inputs @ weights, 0)
