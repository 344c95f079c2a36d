"""A board's bits as numbers, for learning. Reading them from its view takes five times as long."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from plyground import Encoding, Move
from plyground_plugins.games.in_a_row.board import InARow


class InARowEncoding(Encoding):
    """A plane for each side's stones, with side 0's first."""

    def __init__(self, start: InARow) -> None:
        rules = start.rules
        self.move_count = len(rules.moves)
        self.planes = (2, rules.height, rules.width)
        self._numbers = {move: number for number, move in enumerate(rules.moves)}
        self._bits_of_a_side = rules.squares.bit_length()
        self._byte_count = 2 * self._bits_of_a_side // 8 + 1
        cells = np.array([bit.bit_length() - 1 for row in rules.grid for bit in row])
        self._cells = np.concatenate([cells, cells + self._bits_of_a_side])

    def observe(self, board: InARow) -> NDArray[np.uint8]:
        first, second = (board.theirs, board.mine) if board.side else (board.mine, board.theirs)
        stones = first | second << self._bits_of_a_side
        packed = np.frombuffer(stones.to_bytes(self._byte_count, "little"), np.uint8)
        return np.unpackbits(packed, bitorder="little")[self._cells]

    def move_numbers(self, board: InARow, moves: Sequence[Move]) -> list[int]:
        return [self._numbers[move] for move in moves]
