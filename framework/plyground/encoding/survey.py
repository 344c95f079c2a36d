"""Which facts held of which boards in random games, and which fields are junk."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from numbers import Real
from operator import length_hint, or_, xor
from random import Random
from statistics import fmean, median
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from plyground.core.board import Board
from plyground.encoding.facts import bit_maker, bit_numbers, facts_of, name_of, read, value_at
from plyground.encoding.fields import LARGEST_AMOUNT, fields_in
from plyground.encoding.names import Field, Kind, Source
from plyground.encoding.sample import SampleGame, some_boards

_BOARDS_READ = 1500
_LAST_BOARDS_READ = 300
_STRETCHES_READ = 100
_MOST_FACTS_OF_A_FIELD = 1500
_MOST_TEXTS = 400  # with more, of different lengths, it writes the whole board as a FEN does
_ROOM_TO_GROW = 1.5  # good play piles up more than random play does
_LEAST_FACTS_A_HASH_CHANGES = 8
_AS_IF_UNRELATED = 0.85
_JUMP = 0.6

Fact: TypeAlias = tuple[Field, str]
Truths: TypeAlias = dict[Fact, int]
"""For each fact, a bit for each of the boards of which it holds."""


@dataclass
class Findings:
    """What one source says."""

    sound: Truths = field(default_factory=dict)
    bulky: Truths = field(default_factory=dict)
    """The facts of histories, FENs and the like. They are of use only if nothing else will do."""


class _Stretch(NamedTuple):
    """A field's values at one point of a game."""

    now: Any
    again: Any
    """On an equal board that has just been made, and so remembers nothing."""
    later: Any
    """Two plies on."""


class Survey:
    """Some boards from random games: first those with a move to make, and then some last ones."""

    def __init__(self, games: Sequence[SampleGame]) -> None:
        self.in_play = some_boards(games, _BOARDS_READ)
        self.boards = self.in_play + [game.boards[-1] for game in games[:_LAST_BOARDS_READ]]
        self.all_in_play = (1 << len(self.in_play)) - 1
        second = sum(board.to_move() << number for number, board in enumerate(self.in_play))
        self.by_mover = self.all_in_play ^ second, second
        plies = [(game, ply) for game in games for ply in range(1, len(game.moves) - 1)]
        self._plies = Random(0).sample(plies, min(_STRETCHES_READ, len(plies)))

    def findings(self, source: Source) -> Findings:
        """The facts of each field that changes in play, but for hashes and caches."""
        data = [read(board, source) for board in self.boards]
        stretches = [
            [read(board, source) for board in _boards_of_a_stretch(game, ply)]
            for game, ply in self._plies
        ]
        found = Findings()
        for path, kind in fields_in(data[: len(self.in_play)]):
            values = [value_at(each, path) for each in data]
            near = [_Stretch(*(value_at(each, path) for each in three)) for three in stretches]
            if all(name_of(each.now) == name_of(each.again) for each in near):
                self._add(found, Field(source, path, kind), values, near)
        return found

    def _add(self, found: Findings, field: Field, values: list[Any], near: list[_Stretch]) -> None:
        if field.kind in ("text", "set") and _is_a_history(near):
            found.bulky |= _truths(field._replace(kind="set"), values)
            if isinstance(near[0].later, Sequence):
                found.bulky |= _truths(field._replace(kind="text"), values)
        elif field.kind == "amount":
            found.sound |= self._truths_of_a_number(field, values, near)
        elif field.kind == "choice":
            found.sound |= _truths(field, values)
        elif truths := _truths(field, values):
            if len(truths) >= _MOST_FACTS_OF_A_FIELD or _is_like_a_fen(values):
                found.bulky |= truths
            elif not _is_a_hash(field.kind, [fact for _, fact in truths], near):
                found.sound |= truths

    def _truths_of_a_number(self, field: Field, values: list[Any], near: list[_Stretch]) -> Truths:
        numbers = [each for each in values[: len(self.in_play)] if isinstance(each, Real)]
        amounts = set(filter(math.isfinite, map(float, numbers)))
        if not all(amount.is_integer() for amount in amounts):
            return _truths(field, values, _facts_of_amount(_some_of(amounts)))
        least, most = int(min(amounts, default=0)), int(max(amounts, default=0))
        if max(-least, most) > LARGEST_AMOUNT:
            return _truths(field, values, _facts_of_amount(_some_of(amounts)))
        if field.source == "evaluation":
            return _truths(field, values, _facts_of_amount(range(min(least, 0), most + 1)))
        if _jumps_about(near):
            facts = ["None", *map(str, range(least, most + 1))]
            return _truths(field._replace(kind="choice"), values, facts)
        levels = range(round(_ROOM_TO_GROW * min(least, 0)), round(_ROOM_TO_GROW * most) + 1)
        return _truths(field, values, _facts_of_amount(levels))


def transposed(rows: Sequence[int], width: int) -> list[int]:
    """The columns of a table of bits, in which each row is an integer of this width."""
    size = width // 8 + 1
    packed = np.frombuffer(b"".join(row.to_bytes(size, "little") for row in rows), np.uint8)
    table = np.unpackbits(packed.reshape(len(rows), size), axis=1, count=width, bitorder="little")
    columns = np.packbits(table.T, axis=1, bitorder="little")
    return [int.from_bytes(column.tobytes(), "little") for column in columns]


def _boards_of_a_stretch(game: SampleGame, ply: int) -> Iterator[Board]:
    yield game.boards[ply]
    yield game.boards[ply - 1].play(game.moves[ply - 1])
    yield game.boards[ply + 2]


def _truths(field: Field, values: Sequence[Any], facts: Iterable[str] | None = None) -> Truths:
    """Those of these facts, or else of the commonest of those that are seen."""
    bits = bit_numbers(field.kind, sorted(_seen(field.kind, values) if facts is None else facts))
    by_board = list(map(bit_maker(field.kind, bits), values))
    by_bit = transposed(by_board, max(bits.values(), default=0) + 1)
    return {(field, fact): by_bit[bit] for fact, bit in bits.items()}


def _seen(kind: Kind, values: Sequence[Any]) -> list[str]:
    if kind == "bits":
        numbers = [int(value) for value in values if isinstance(value, int | np.integer)]
        length = max(number.bit_length() + (number < 0) for number in numbers)
        used = reduce(or_, numbers)
        return [str(bit) for bit in range(min(length, _MOST_FACTS_OF_A_FIELD)) if used >> bit & 1]
    uses = Counter(fact for value in values for fact in facts_of(kind, value))
    return sorted(uses, key=lambda fact: (-uses[fact], fact))[:_MOST_FACTS_OF_A_FIELD]


def _facts_of_amount(levels: Iterable[float]) -> list[str]:
    return [f">={level}" if level > 0 else f"<={level}" for level in levels if level]


def _some_of(amounts: Iterable[float]) -> list[float]:
    ordered = sorted(amounts)
    return ordered[:: len(ordered) // LARGEST_AMOUNT + 1]


def _is_a_history(near: Sequence[_Stretch]) -> bool:
    """Whether most moves add an item, and leave the others as they were."""
    return 2 * sum(_is_extended(each.now, each.later) for each in near) > len(near)


def _is_extended(now: Any, later: Any) -> bool:
    if not (isinstance(now, Collection) and length_hint(later) >= len(now) + 2):
        return False
    if not isinstance(later, Sequence):
        return set(facts_of("set", now)) <= set(facts_of("set", later))
    old, new = list(map(name_of, now)), list(map(name_of, later))
    return old in (new[: len(old)], new[-len(old) :])


def _is_like_a_fen(values: Sequence[Any]) -> bool:
    texts = {value for value in values if isinstance(value, str)}
    return len(texts) > _MOST_TEXTS and len(set(map(len, texts))) > 1


def _is_a_hash(kind: Kind, facts: Sequence[str], near: Sequence[_Stretch]) -> bool:
    """Whether two plies change many of its facts: as many as differ between unrelated boards."""
    if not near:
        return False
    bits_of = bit_maker(kind, bit_numbers(kind, facts))
    now = [bits_of(each.now) for each in near]
    later = [bits_of(each.later) for each in near]
    changed = fmean(map(int.bit_count, map(xor, now, later)))
    unrelated = fmean(map(int.bit_count, map(xor, now, reversed(later))))
    return changed >= max(_LEAST_FACTS_A_HASH_CHANGES, _AS_IF_UNRELATED * unrelated)


def _jumps_about(near: Sequence[_Stretch]) -> bool:
    """Whether a number names something, such as a cell, and does not count anything."""
    if not all(isinstance(value, Real) for each in near for value in each):
        return True
    changes = [abs(each.later - each.now) for each in near if each.later != each.now]
    unrelated = [abs(one.later - two.now) for one, two in zip(near, reversed(near), strict=True)]
    return bool(changes) and median(changes) > _JUMP * fmean(unrelated)
