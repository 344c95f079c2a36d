"""Checking that an author's `Encoding` does what it promises."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral

import numpy as np

from plyground.core.board import Board
from plyground.core.encoding import Encoding
from plyground.encoding import limits
from plyground.errors import BoardError, PlygroundError, their_traceback
from plyground.text import quoted

_LARGEST_VALUE = 65_504  # examples are kept as 16-bit floats


def checked_encoding(make: Callable[[Board], Encoding], boards: Sequence[Board]) -> Encoding:
    """The encoding that `make` gives for the first of these boards, once it has passed on them all.

    `BoardError` says how it failed, and `SpecError` that it is too large.
    """
    with _blaming_encoding():
        encoding = make(boards[0])
        _check_attributes(encoding)
        size = np.size(encoding.observe(boards[0]))
        _check_sizes(encoding, size)
        for board in boards:
            _check_observation(encoding, board, size)
            _check_numbers(encoding, board)
        _check_steady(encoding, boards[0], boards[-1])
    return encoding


@contextmanager
def _blaming_encoding() -> Iterator[None]:
    try:
        yield
    except PlygroundError:
        raise
    except Exception as error:
        raise BoardError(f"the board's encoding failed\n{their_traceback(error)}") from error


def _fault(problem: str) -> BoardError:
    return BoardError(f"the board's encoding is wrong: {problem}")


def _check_attributes(encoding: object) -> None:
    if not isinstance(encoding, Encoding):
        raise _fault(f"`encoding(start)` must return an Encoding, not {type(encoding).__name__}")
    count = getattr(encoding, "move_count", None)
    if not _is_count(count) or not count:
        raise _fault(f"`move_count` must be a whole number above 0, not {count!r}")
    planes = encoding.planes
    is_shape = isinstance(planes, tuple) and len(planes) == 3 and all(map(_is_count, planes))
    if not is_shape or any(planes) != all(planes):
        raise _fault(f"`planes` must be a tuple such as (2, 8, 8), or left out, not {planes!r}")


def _is_count(value: object) -> bool:
    return isinstance(value, Integral) and int(value) >= 0


def _check_sizes(encoding: Encoding, size: int) -> None:
    planes, height, width = encoding.planes
    if not size:
        raise _fault("`observe` gave no numbers")
    if planes * height * width > size:
        needed = planes * height * width
        raise _fault(f"`planes` of {encoding.planes} need {needed} numbers; `observe` gave {size}")
    limits.CELLS.check(height * width)
    limits.OBSERVATION.check(size)
    limits.MOVES.check(encoding.move_count)


def _check_observation(encoding: Encoding, board: Board, size: int) -> None:
    observation = np.asarray(encoding.observe(board))
    if observation.ndim != 1 or observation.dtype.kind not in "biuf":
        raise _fault("`observe` must give one flat list of numbers, with row after row")
    if len(observation) != size:
        raise _fault(f"`observe` gave {size} numbers at the start, and later {len(observation)}")
    is_usable = np.abs(observation.astype(float)) <= _LARGEST_VALUE
    if not is_usable.all():
        place = is_usable.argmin()
        raise _fault(f"`observe` gave {observation[place]} at index {place}; keep to 0 to 1")


def _check_steady(encoding: Encoding, board: Board, another: Board) -> None:
    first = encoding.observe(board)
    kept = np.array(first)
    encoding.observe(another)
    if not np.array_equal(first, kept):
        raise _fault("`observe` changed a list that it had returned; make a new one each time")
    if not np.array_equal(encoding.observe(board), kept):
        raise _fault("`observe` gave different numbers for the same board")


def _check_numbers(encoding: Encoding, board: Board) -> None:
    moves = board.legal_moves()
    numbers = encoding.move_numbers(board, moves)
    if len(numbers) != len(moves):
        raise _fault(f"`move_numbers` gave {len(numbers)} numbers for {len(moves)} moves")
    move_of: dict[int, str] = {}
    for move, number in zip(moves, numbers, strict=True):
        if not (_is_count(number) and number < encoding.move_count):
            allowed = f"a whole number from 0 to {encoding.move_count - 1}"
            raise _fault(f"`move_numbers` gave {number!r} for {quoted(move)}; give {allowed}")
        if move_of.setdefault(number, move) != move:
            both = f"{quoted(move_of[number])} and {quoted(move)}"
            raise _fault(f"`move_numbers` gave {number} for both {both}, which are legal together")
