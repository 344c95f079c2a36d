"""The encoding of a game whose author gave none: a number for each fact, which is 1 if it holds."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground.core.board import Board
from plyground.core.encoding import UNNUMBERED, Encoding
from plyground.core.moves import Move
from plyground.encoding.facts import Field, Kind, Path, Source, facts_of, read, value_at

_REMEMBERED_VALUES = 4096  # for each field
_PLAIN = (str, int, type(None))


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
            bits = _bit_numbers(field.kind, places)
            for fact, place in places.items():
                self._bit_at[place] = bit_count + bits[fact]
            reader = _Reader(field.path, _bit_maker(field.kind, bits), bit_count)
            self._readers.setdefault(field.source, []).append(reader)
            bit_count += max(bits.values()) + 1
        self._byte_count = bit_count // 8 + 1

    def __reduce__(self) -> tuple[object, ...]:
        return DerivedEncoding, (self.scheme,)

    def observe(self, board: Board) -> NDArray[np.uint8]:
        bits = 0
        for source, readers in self._readers.items():
            data = read(board, source)
            for path, bits_of, first_bit in readers:
                bits |= bits_of(value_at(data, path)) << first_bit
        packed = np.frombuffer(bits.to_bytes(self._byte_count, "little"), np.uint8)
        return np.unpackbits(packed, bitorder="little")[self._bit_at]

    def move_numbers(self, board: Board, moves: Sequence[Move]) -> list[int]:
        return list(map(self._numbers.get, moves, repeat(UNNUMBERED)))


class _Reader(NamedTuple):
    path: Path
    bits_of: Callable[[Any], int]
    first_bit: int


def _bit_numbers(kind: Kind, facts: Iterable[str]) -> dict[str, int]:
    """Each fact's bit in its field's run. A field that is bits already keeps them as they are."""
    if kind == "bits":
        return {fact: int(fact) for fact in facts}
    return {fact: number for number, fact in enumerate(facts)}


def _bit_maker(kind: Kind, bits: Mapping[str, int]) -> Callable[[Any], int]:
    """A function of a field's value. Its result has the bit of each fact that holds."""
    if kind == "bits":
        known = sum(1 << bit for bit in bits.values())
        return lambda value: value & known if isinstance(value, int) else 0

    def bits_of(value: object) -> int:
        return sum({1 << bits[fact] for fact in facts_of(kind, value) if fact in bits})

    # The same rows and counts come up again and again.
    remembered = lru_cache(_REMEMBERED_VALUES)(bits_of)
    return lambda value: remembered(value) if isinstance(value, _PLAIN) else bits_of(value)
