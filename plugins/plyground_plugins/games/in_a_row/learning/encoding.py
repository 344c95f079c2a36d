"""A board's bits as numbers, for learning. Reading them from its view takes ten times as long."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from plyground import Encoding, Move
from plyground_plugins.games.in_a_row.board import InARow

_VALUES = bytes.maketrans(b"01", b"\x00\x01")


class InARowEncoding(Encoding):
    """A plane for each side's stones, with side 0's first."""

    def __init__(self, start: InARow) -> None:
        rules = start.rules
        self.move_count = len(rules.moves)
        self.planes = (2, rules.height, rules.width)
        self._numbers = {move: number for number, move in enumerate(rules.moves)}
        self._shift = rules.squares.bit_length()
        self._leading_one = 1 << 2 * self._shift  # so that no leading zero is dropped
        from_the_end = np.array([-bit.bit_length() for row in rules.grid for bit in row])
        self._places = np.concatenate([from_the_end, from_the_end - self._shift])
        """Where each number of the planes is among the binary digits of both sides' stones."""

    def observe(self, board: InARow) -> NDArray[np.uint8]:
        first, second = (board.theirs, board.mine) if board.side else (board.mine, board.theirs)
        digits = bin(self._leading_one | second << self._shift | first).encode()
        # This takes half the time of numpy's `unpackbits`.
        planes: NDArray[np.uint8] = np.frombuffer(digits.translate(_VALUES), np.uint8)[self._places]
        return planes

    def move_numbers(self, board: InARow, moves: Sequence[Move]) -> list[int]:
        return [self._numbers[move] for move in moves]
