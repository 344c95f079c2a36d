"""Whether a board is so slow that a search will see little of its game."""

import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from random import Random
from typing import NamedTuple, TypeVar

from plyground.clocks.garbage import paused_collector
from plyground.core.board import Board

_Result = TypeVar("_Result")

_POSITIONS = 200
_MOST_SECONDS = 1.0  # but a very slow board is still timed in a few positions
_LEAST_POSITIONS = 5
_YARDSTICK = "yardstick"
# What a position may cost, in yardsticks. A longer list of moves must take longer to make.
_ALLOWED = 12
_ALLOWED_FOR_EACH_MOVE = 0.1

_ADVICE = {
    "to_move": "Keep the side to move in a field.",
    "outcome": (
        "Let play() look for a win, only along the lines through the move, and keep it in a field."
    ),
    "legal_moves": (
        "Work out neighbours, lines and the moves' names once, when the file loads, and do not "
        "play each move to see whether it is legal."
    ),
    "key": "Keep the position in integers, strings or flat tuples, and leave its history out.",
    "promising_moves": "Rank the moves without playing them, or leave the method out.",
    "is_quiet": "Make it one quick test, or leave the method out.",
    "evaluate": "Count a few simple things, and do not look ahead: the search does that.",
    "play": (
        "Build the new board from the old one's tuples or integers, with no deepcopy, and without "
        "listing the legal moves again."
    ),
}
"""What usually mends each method that a search calls."""


class Slowness(NamedTuple):
    """What makes a board too slow."""

    cause: str
    """The slowest method, and its time."""
    advice: str
    factor: float
    """How many times over a position costs what it may."""


class _Stopwatch:
    """Times calls by name, in a way that other programs on the machine hardly affect."""

    def __init__(self) -> None:
        self._processor: dict[str, list[float]] = defaultdict(list)
        self._elapsed: dict[str, list[float]] = defaultdict(list)

    def call(self, name: str, function: Callable[[], _Result]) -> _Result:
        processor = time.thread_time()
        began = time.perf_counter()
        result = function()
        self._elapsed[name].append(time.perf_counter() - began)
        self._processor[name].append(time.thread_time() - processor)
        return result

    def seconds(self, name: str) -> float:
        """The mean processor time of a call.

        A call that waits, as for another program, uses none. So if three calls in four took longer
        than that by the clock, it is the time of the quickest of those.
        """
        processor = self._processor[name]
        elapsed = sorted(self._elapsed[name])
        return max(sum(processor) / len(processor), elapsed[len(elapsed) // 4])


def slowness(start: Board, rng: Random) -> Slowness | None:
    """Name the method that makes a board too slow, if it is, and say what to do."""
    # The first calls may build tables or compile, so a board that seems slow is timed again.
    if start.outcome() or not _timed(start, rng):
        return None
    return _timed(start, rng)


def _timed(start: Board, rng: Random) -> Slowness | None:
    watch = _Stopwatch()
    with paused_collector():  # or a collection of the whole process's garbage counts for one call
        mean_moves = _time_random_games(start, rng, watch)
    seconds = {name: watch.seconds(name) for name in _ADVICE}
    total = sum(seconds.values())
    allowed = (_ALLOWED + _ALLOWED_FOR_EACH_MOVE * mean_moves) * watch.seconds(_YARDSTICK)
    if total <= allowed:
        return None
    slowest = max(seconds, key=seconds.__getitem__)
    cause = (
        f"{slowest}() takes {1000 * seconds[slowest]:,.2f} ms, of {1000 * total:,.2f} ms for each "
        "position."
    )
    advice = (
        f"So a search sees only about {1 / total:,.0f} positions a second, where a quick "
        "board gives it tens of thousands. The computer will be weak under a clock, and slow at a "
        f"fixed effort. {_ADVICE[slowest]}"
    )
    return Slowness(cause, advice, total / allowed)


def _time_random_games(start: Board, rng: Random, watch: _Stopwatch) -> float:
    """Call each method as a search would, and give the mean number of legal moves."""
    deadline = time.perf_counter() + _MOST_SECONDS
    counts: list[int] = []
    board = start
    while len(counts) < _POSITIONS:
        if len(counts) >= _LEAST_POSITIONS and time.perf_counter() > deadline:
            break
        if watch.call("outcome", board.outcome):
            board = start
        moves = watch.call("legal_moves", board.legal_moves)
        counts.append(len(moves))
        watch.call("key", partial(_hash_of_key, board))
        for name in ("to_move", "promising_moves", "is_quiet", "evaluate"):
            watch.call(name, getattr(board, name))
        board = watch.call("play", partial(board.play, rng.choice(moves)))
        _yardstick()  # to warm the processor's caches, in case the board has slept
        watch.call(_YARDSTICK, _yardstick)
    return sum(counts) / len(counts)


def _hash_of_key(board: Board) -> int:
    return hash(board.key())


def _yardstick() -> object:
    """Ordinary work for Python, which is slower wherever a board is: on an old machine, say."""
    return sorted((f"{number % 7}{number}", number) for number in range(100))
