"""The encoding of a game whose author gave none: a number for each fact, which is 1 if it holds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from plyground.core.board import Board
from plyground.core.encoding import UNNUMBERED, Encoding
from plyground.core.moves import Move
from plyground.encoding.facts import bit_maker, bit_numbers, read, value_at
from plyground.encoding.names import Field, Path, Source

_Reader: TypeAlias = tuple[Path, Callable[[Any], int], int]
"""A field's path, what makes bits of its value, and where its run of bits starts."""


@dataclass(frozen=True)
class Scheme:
    """All that a derived encoding goes by."""

    size: int
    """The length of an observation."""
    planes: tuple[int, int, int]
    places: Mapping[Field, Mapping[str, int]]
    """Where each field's facts are in an observation. Any other fact is left out."""
    moves: Sequence[Move]
    """In the order of their numbers."""


class DerivedEncoding(Encoding):
    """Reads only the fields that its scheme names.

    A search observes thousands of boards a second, so the facts are first gathered as the bits of
    one integer. Each field has a run of them, and numpy then puts them all in their places.
    """

    def __init__(self, scheme: Scheme) -> None:
        self.scheme = scheme
        self.planes = scheme.planes
        self.move_count = len(scheme.moves)
        self._numbers = {move: number for number, move in enumerate(scheme.moves)}
        self._readers: dict[Source, list[_Reader]] = {}
        self._bit_at = np.zeros(scheme.size, dtype=np.intp)
        bit_count = 1  # the first is always 0, for a place that no fact has
        for field, places in scheme.places.items():
            bits = bit_numbers(field.kind, places)
            for fact, place in places.items():
                self._bit_at[place] = bit_count + bits[fact]
            reader = field.path, bit_maker(field.kind, bits), bit_count
            self._readers.setdefault(field.source, []).append(reader)
            bit_count += max(bits.values()) + 1
        self._byte_count = bit_count // 8 + 1

    def places_of(self, source: Source) -> list[int]:
        """Where the facts of one source are in an observation."""
        fields = self.scheme.places.items()
        return [
            place for field, each in fields if field.source == source for place in each.values()
        ]

    def __reduce__(self) -> tuple[object, ...]:
        return DerivedEncoding, (self.scheme,)

    def observe(self, board: Board) -> NDArray[np.uint8]:
        bits = 0
        for source, readers in self._readers.items():
            data = read(board, source)
            for path, bits_of, first_bit in readers:
                bits |= bits_of(value_at(data, path)) << first_bit
        packed = np.frombuffer(bits.to_bytes(self._byte_count, "little"), np.uint8)
        return np.unpackbits(packed, bitorder="little").take(self._bit_at)

    def move_numbers(self, board: Board, moves: Sequence[Move]) -> list[int]:
        return list(map(self._numbers.get, moves, repeat(UNNUMBERED)))
