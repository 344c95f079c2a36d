"""The opening book of the 7x6 board. `training/connect4_book.py` makes it.

It has the exact score of every board of up to 4 plies, and the winner of every board of up to 10.
It also has the winners of about 130,000 deeper boards that are slow to solve. To prove who wins is
much cheaper than to prove how soon.

The file is a compressed NumPy archive of three arrays. The boards are in order of key.

    steps     8 x boards   each key less the key before it, as bytes from the lowest to the highest
    choices   boards       each board's row of `answers`
    answers   rows x 3     a lower bound on the score, an upper bound, and a move

Scores are on the scale of `bounds`, and -64 and 64 stand for no bound. The move is a column from 1
to 7 that scores the lower bound or more, or else 0.

A board's number holds the heights of its columns from left to right, three bits each, and then 42
bits that end with one bit for each stone, set for the mover's: from left to right, and from the top
of each column down. Its key is the smaller of that number and its mirror image's, and its move is
for the board whose number is the key.
"""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from plyground_plugins.engines.connect4.bounds import UNBOUNDED, Bounds
from plyground_plugins.games.in_a_row.board import InARow

log = logging.getLogger("plyground")

BOOK_FILE = Path(__file__).with_name("book.npz")
WIDTH, HEIGHT = 7, 6

_COLUMN = 2**HEIGHT - 1


class Book:
    """Bounds on the scores of boards. With no file it knows nothing. It is thread-safe."""

    def __init__(self, file: Path | None) -> None:
        self._file = file
        self._arrays: tuple[Any, Any, Any] | None = None
        self.is_loaded = False

    def load(self) -> None:
        """Read the file, the first time. That takes about a twentieth of a second, and 15 MB."""
        if self._file is not None and not self.is_loaded:
            try:
                self._arrays = _read_arrays(self._file)
            except Exception as error:  # noqa: BLE001 - a damaged archive fails in many ways
                log.warning("Connect Four has no opening book; install Plyground again (%s)", error)
        self.is_loaded = True

    def bounds(self, board: InARow) -> Bounds:
        """What is known of an unfinished board: the widest bounds, if it is not in the book."""
        widest = Bounds.widest(board)
        if not has_book_size(board):
            return widest
        self.load()
        if self._arrays is None:
            return widest
        keys, choices, answers = self._arrays
        key, is_mirrored = key_of(board)
        index = keys.searchsorted(key)
        if index == len(keys) or keys[index] != key:
            return widest
        lower, upper, column = answers[choices[index]]
        move = str(column) if column else None
        found = Bounds(max(widest.lower, lower), min(widest.upper, upper), move)
        return mirror_move(found) if is_mirrored else found


def _read_arrays(file: Path) -> tuple[Any, Any, Any]:
    """The keys, the choices and the answers."""
    import numpy as np  # here, since every command imports this module

    with np.load(file) as saved:
        keys = saved["steps"].T.ravel().view("<i8")
        np.cumsum(keys, out=keys)
        return keys, saved["choices"], saved["answers"].tolist()


def write_book(file: Path, entries: Mapping[int, Bounds]) -> None:
    """Make a book from decided bounds, by key. Unless a score is exact, only who wins is kept."""
    import numpy as np

    keys = sorted(entries)
    steps = np.diff([0, *keys]).astype("<i8")
    rows = np.array([_answer_row(entries[key]) for key in keys], np.int8)
    answers, choices = np.unique(rows, axis=0, return_inverse=True)
    np.savez_compressed(
        file,
        steps=steps.view(np.uint8).reshape(-1, 8).T.copy(),
        choices=choices.ravel().astype(np.min_scalar_type(len(answers))),
        answers=answers,
    )


def _answer_row(bounds: Bounds) -> tuple[int, int, int]:
    column = int(bounds.move) if bounds.move else 0
    if bounds.is_exact:
        return bounds.lower, bounds.upper, column
    if bounds.lower > 0:
        return 1, UNBOUNDED, column
    return -UNBOUNDED, -1, 0


def has_book_size(board: InARow) -> bool:
    """Whether a Connect Four board is 7x6."""
    return board.rules.width == WIDTH and board.rules.height == HEIGHT


def key_of(board: InARow) -> tuple[int, bool]:
    """The board's key, and whether that is the number of its mirror image."""
    stones = board.mine | board.theirs
    heights = owners = mirror_heights = mirror_owners = stones_passed = 0
    for column in range(WIDTH):
        shift = column * (HEIGHT + 1)
        height = (stones >> shift & _COLUMN).bit_length()
        mine = board.mine >> shift & _COLUMN
        heights = heights << 3 | height
        owners = owners << height | mine
        mirror_heights |= height << 3 * column
        mirror_owners |= mine << stones_passed
        stones_passed += height
    number = heights << WIDTH * HEIGHT | owners
    mirror_number = mirror_heights << WIDTH * HEIGHT | mirror_owners
    return min(number, mirror_number), mirror_number < number


def mirror_move(bounds: Bounds) -> Bounds:
    """The same bounds, for the mirror image of their board."""
    if bounds.move is None:
        return bounds
    return bounds._replace(move=str(WIDTH + 1 - int(bounds.move)))
