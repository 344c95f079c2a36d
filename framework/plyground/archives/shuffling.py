"""Taking the parts of a large file in a random order, without holding the file in memory."""

import random
import re
import tempfile
from array import array
from collections.abc import Iterator
from itertools import accumulate, islice, pairwise, repeat
from operator import add
from typing import BinaryIO

from plyground.files.inputs import reading
from plyground.files.textfiles import TextFile, as_stream, lines_in


def shuffled_parts(
    file: TextFile, part_end: re.Pattern[str] | None, rng: random.Random
) -> Iterator[tuple[int, Iterator[str]]]:
    """Each part once: the number of its first line, and its lines.

    A part ends with each match of `part_end`, but the last runs to the end of the file.
    """
    if not file.is_packed:  # a packed one has had its check
        file.check_size()
    with reading(file.path), tempfile.TemporaryFile() as copy:
        offsets, line_numbers = _copy_in_parts(file, part_end, copy)
        for part in _permutation(len(offsets) - 1, rng):
            copy.seek(offsets[part])
            content = copy.read(offsets[part + 1] - offsets[part])
            yield line_numbers[part], lines_in(as_stream(content), str(file.path))


def _copy_in_parts(
    file: TextFile, part_end: re.Pattern[str] | None, copy: BinaryIO
) -> tuple["array[int]", "array[int]"]:
    """Write the text as UTF-8. Give where each part starts and the last ends, and their lines."""
    offsets = array("I", [0])
    line_numbers = array("I", [1])
    line_number = 1
    for block in file.blocks():
        # There may be millions of parts, so no Python statement is run for each.
        ends = list(map(re.Match.end, part_end.finditer(block))) if part_end else []
        starts = [0, *ends]
        lines_in_parts = map(block.count, repeat("\n"), starts, ends)
        line_numbers.extend(islice(accumulate(lines_in_parts, initial=line_number), 1, None))
        if not block.isascii():
            parts = (block[start:end] for start, end in pairwise(starts))
            ends = list(accumulate(len(_encoded(part)) for part in parts))
        offsets.extend(map(add, ends, repeat(copy.tell())))
        line_number += block.count("\n")
        copy.write(_encoded(block))
    if len(offsets) > 1:
        offsets.pop()
    offsets.append(copy.tell())
    return offsets, line_numbers


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _permutation(size: int, rng: random.Random) -> Iterator[int]:
    """The numbers below `size` in a random order: Fisher and Yates's shuffle, a step at a time."""
    moved: dict[int, int] = {}
    for place in range(size):
        chosen = rng.randrange(place, size)
        yield moved.get(chosen, chosen)
        moved[chosen] = moved.pop(place, place)
