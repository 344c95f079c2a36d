"""Taking the parts of a large file in a random order, without holding the file in memory."""

import random
import re
import tempfile
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise, repeat
from operator import add
from typing import BinaryIO, NamedTuple

from plyground.files.inputs import reading
from plyground.files.textfiles import TextFile, as_stream, lines_in


class _Block(NamedTuple):
    """Where a stretch of many lines starts. A part's line is counted on from there."""

    offset: int
    line: int


def shuffled_parts(
    file: TextFile, part_end: re.Pattern[str] | None, rng: random.Random
) -> Iterator[tuple[int, Iterator[str]]]:
    """Each part once: the number of its first line, and its lines.

    A part ends with each match of `part_end`, but the last runs to the end of the file.
    """
    if not file.is_packed:  # a packed one has had its check
        file.check_size()
    with reading(file.path), tempfile.TemporaryFile() as copy:
        offsets, blocks = _copy_in_parts(file, part_end, copy)
        for part in _permutation(len(offsets) - 1, rng):
            start, end = offsets[part : part + 2]
            block = blocks[bisect_right(blocks, start, key=lambda block: block.offset) - 1]
            copy.seek(block.offset)
            line = block.line + copy.read(start - block.offset).count(b"\n")
            yield line, lines_in(as_stream(copy.read(end - start)), str(file.path))


def _copy_in_parts(
    file: TextFile, part_end: re.Pattern[str] | None, copy: BinaryIO
) -> tuple["array[int]", list[_Block]]:
    """Write the text as UTF-8. Give where each part starts and the last ends, and its blocks."""
    offsets = array("I", [0])
    blocks = [_Block(0, 1)]
    for block in file.blocks():
        # There may be millions of parts, so no Python statement is run for each.
        ends = list(map(re.Match.end, part_end.finditer(block))) if part_end else []
        if not block.isascii():
            parts = (block[start:end] for start, end in pairwise([0, *ends]))
            ends = list(accumulate(len(_encoded(part)) for part in parts))
        offsets.extend(map(add, ends, repeat(copy.tell())))
        copy.write(_encoded(block))
        blocks.append(_Block(copy.tell(), blocks[-1].line + block.count("\n")))
    if len(offsets) > 1:
        offsets.pop()
    offsets.append(copy.tell())
    return offsets, blocks


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _permutation(size: int, rng: random.Random) -> Iterator[int]:
    """The numbers below `size` in a random order: Fisher and Yates's shuffle, a step at a time."""
    moved: dict[int, int] = {}
    for place in range(size):
        chosen = rng.randrange(place, size)
        yield moved.get(chosen, chosen)
        moved[chosen] = moved.pop(place, place)
