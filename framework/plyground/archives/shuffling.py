"""Taking the parts of a large file in a random order, without holding the file in memory."""

import random
import re
import tempfile
from array import array
from collections.abc import Iterator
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
        offset = copy.tell()
        start = 0
        for found in part_end.finditer(block) if part_end else ():
            end = found.end()
            part = block[start:end].encode(errors="surrogateescape")
            offset += len(part)
            line_number += part.count(b"\n")
            offsets.append(offset)
            line_numbers.append(line_number)
            start = end
        line_number += block.count("\n", start)
        copy.write(block.encode(errors="surrogateescape"))
    if len(offsets) > 1:
        offsets.pop()
    offsets.append(copy.tell())
    return offsets, line_numbers


def _permutation(size: int, rng: random.Random) -> Iterator[int]:
    """The numbers below `size` in a random order: Fisher and Yates's shuffle, a step at a time."""
    moved: dict[int, int] = {}
    for place in range(size):
        chosen = rng.randrange(place, size)
        yield moved.get(chosen, chosen)
        moved[chosen] = moved.pop(place, place)
