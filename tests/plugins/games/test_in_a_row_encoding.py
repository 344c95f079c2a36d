import random

import pytest

from plyground import load_board
from plyground_plugins.games.in_a_row.learning.encoding import InARowEncoding


@pytest.mark.parametrize("spec", ["connect4", "connect4:width=16,height=4", "connect4:width=4"])
def test_the_planes_are_the_rows_of_the_view(spec):
    board, rng = load_board(spec), random.Random(1)
    encoding = InARowEncoding(board)
    while legal := board.legal_moves():
        assert encoding.move_numbers(board, legal) == [int(column) - 1 for column in legal]
        board = board.play(rng.choice(legal))
        rows = board.view()["rows"]
        planes = [[[mark == stone for mark in row] for row in rows] for stone in "XO"]
        assert encoding.observe(board).reshape(encoding.planes).tolist() == planes
