"""The solver's transposition table: proven bounds, shared by all threads and sizes of board.

The other engines' table could mistake one board for another, which a proof cannot allow. Here an
entry is one word, read and written whole, so racing threads can lose one but never garble one:

    63               16 15    10 9    7    6    5         0
    | low bits of key  |  tag   | cost | lower? | score + 32 |

A key is a one-to-one scramble of the board. At least its top 16 bits choose the bucket and the
other 48 are stored, with the tag of the board's size, so a match is certain and not just likely.

A bucket has two entries, and a newcomer evicts the one that was cheaper to prove. Boards near the
end of the game, which are many and cheap, have a small region to themselves that stays in the
processor's cache: to wait for main memory would take longer than to search them again.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyground_plugins.engines.connect4.bitboards import Shape, mirrored
from plyground_plugins.engines.connect4.bounds import UNBOUNDED
from plyground_plugins.engines.jit.compiling import inlined, table_memory
from plyground_plugins.engines.jit.intrinsics import (
    ZERO,
    Int,
    Word,
    atomic_load,
    atomic_store,
    bit_length,
)

# The bits of a key that choose a place in each region. The large region needs `SMALL_BITS` or more.
LARGE_BITS, SMALL_BITS, _CLAIM_BITS = 21, 16, 12
_WORD, _BUCKET = 8, 16  # bytes
_CLAIMS_START = _BUCKET << SMALL_BITS
_LARGE_START = _CLAIMS_START + (_WORD << _CLAIM_BITS)

_SMALL_EMPTIES = 18  # boards with fewer empty cells than this go in the small region
_MIRROR_STONES = 14  # with more stones than this, one search seldom meets a board and its image
_SCRAMBLE = Word(0x9E3779B97F4A7C15)  # odd, so no two words have the same product

_TAG_SHIFT, _COST_SHIFT = 10, 7
_COST_MASK = 7 << _COST_SHIFT
_IS_LOWER = 1 << 6
_SCORE_MASK, _SCORE_BIAS = 63, 32


def allocate_table(large_bits: int) -> NDArray[np.uint8]:
    """An empty table. It takes 33 MB at `LARGE_BITS`."""
    return table_memory(_LARGE_START + (_BUCKET << large_bits))


@inlined
def key_of(shape: Shape, mine: Word, stones: Word, empties: int) -> Word:
    """A word that no other board of this size has, unless it is the mirror image."""
    # A column of n stones adds up to between 2**n - 1 and 2**(n + 1) - 2, so the sum gives n.
    word = mine + stones
    if shape.area - empties <= _MIRROR_STONES:
        word = min(word, mirrored(shape, word))
    return word * _SCRAMBLE


@inlined
def bucket_of(shape: Shape, table: int, key: Word, empties: int) -> Any:
    """The address at which a board's entry would be."""
    if empties < _SMALL_EMPTIES:
        return table + Int(key >> (64 - SMALL_BITS)) * _BUCKET
    return table + _LARGE_START + Int(key >> (64 - shape.table_bits)) * _BUCKET


@inlined
def claim_of(table: int, key: Word) -> Any:
    """The address at which a thread writes a key while it searches that board, as a hint."""
    return table + _CLAIMS_START + Int(key >> (64 - _CLAIM_BITS)) * _WORD


@inlined
def _label(shape: Shape, key: Word) -> Word:
    """The part of an entry that says whose it is. Tags start at 1, so an empty one is nobody's."""
    return (key << SMALL_BITS >> _TAG_SHIFT) | shape.tag


@inlined
def probe(shape: Shape, table: int, key: Word, empties: int) -> tuple[Any, Any]:
    """A lower and an upper bound on the board's score, as far as the table knows."""
    bucket = bucket_of(shape, table, key, empties)
    label = _label(shape, key)
    first = atomic_load(bucket)
    second = atomic_load(bucket + _WORD)
    # Each step chooses between two values, and so needs no jump, which would be hard to predict.
    found = first if first >> _TAG_SHIFT == label else ZERO
    found = second if second >> _TAG_SHIFT == label else found
    entry = Int(found)
    score = (entry & _SCORE_MASK) - _SCORE_BIAS
    is_upper = (entry != 0) & (entry & _IS_LOWER == 0)
    lower = score if entry & _IS_LOWER else -UNBOUNDED
    upper = score if is_upper else UNBOUNDED
    return lower, upper


@inlined
def store(
    shape: Shape, table: int, key: Word, empties: int, score: int, is_lower: bool, nodes: int
) -> None:
    """Keep a lower or an upper bound that took `nodes` to prove."""
    address = bucket_of(shape, table, key, empties)
    label = _label(shape, key)
    first = atomic_load(address)
    second = atomic_load(address + _WORD)
    first_cost = Int(first) & _COST_MASK
    second_cost = Int(second) & _COST_MASK
    cost = min((bit_length(nodes) + 1) // 3 << _COST_SHIFT, _COST_MASK)
    if first >> _TAG_SHIFT == label:
        cost = max(cost, first_cost)
    elif second >> _TAG_SHIFT == label:
        cost = max(cost, second_cost)
        address += _WORD
    elif second_cost < first_cost:
        address += _WORD
    fields = cost | (score + _SCORE_BIAS)
    if is_lower:
        fields |= _IS_LOWER
    atomic_store(address, label << _TAG_SHIFT | Word(fields))
