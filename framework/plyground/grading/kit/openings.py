"""Choosing a kit's openings.

An opening is played from both sides. If it has already decided the game, any bot takes one game of
the two, and so gets half of the points without earning them.
"""

import time
from collections.abc import Collection, Hashable, Iterator

from plyground.core.analysis import Analysis
from plyground.core.book import Opening
from plyground.core.limit import Limit
from plyground.errors import SpecError, blaming_board
from plyground.matches.openings import Openings
from plyground.positions.file import PositionReader
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.search.adviser import Adviser

_NODES = 5000
_TRIES_FOR_EACH_LENGTH = 60
_FORESEEABLE_PLIES = 20  # a win that takes longer must still be found over the board

# How far an opening favours one side, on the scale of a search's score.
_FAIR = 0.25
_DOUBTFUL = 0.3
_DECIDED = 1.0


def fair_openings(
    start: Position,
    wanted: int,
    seed: int,
    registry: Registry,
    seconds: float,
    avoid: Collection[Hashable] = (),
) -> tuple[Opening, ...]:
    """Return the fairest random openings that a search finds in `seconds`.

    Decided ones are returned only if there is no other kind, as in Nim. There are none at all if
    the game is too short for an opening. None leads to a board whose key is in `avoid`.
    """
    deadline = time.monotonic() + seconds
    adviser = Adviser(start.spec, registry=registry, use_model=False)
    biases: dict[Opening, float] = {}
    for position in _candidates(start, seed, registry, avoid):
        opening = Opening(position.spec, position.moves)
        time_left = deadline - time.monotonic()
        if time_left > 0:
            limit = Limit(nodes=_NODES, seconds=time_left)
            biases[opening] = _bias(adviser.analyse(position.board, limit))
        else:
            biases[opening] = _DOUBTFUL
        good_enough = _FAIR if time_left > 0 else _DOUBTFUL
        if sum(bias <= good_enough for bias in biases.values()) >= wanted:
            break
    fairest = sorted(biases, key=biases.__getitem__)[:wanted]
    undecided = [opening for opening in fairest if biases[opening] < _DECIDED]
    return tuple(undecided or fairest)


def _bias(found: Analysis) -> float:
    if found.value not in ("win", "loss"):
        return max(abs(found.score), _DOUBTFUL if found.out_of_time else 0)
    if found.plies is not None and found.plies > _FORESEEABLE_PLIES:
        return _DOUBTFUL
    return _DECIDED


def _candidates(
    start: Position, seed: int, registry: Registry, avoid: Collection[Hashable]
) -> Iterator[Position]:
    """Yield different openings: those of the length that suits the board, and then shorter ones."""
    reader = PositionReader(start.spec, registry, other_fields=False)
    seen = set(avoid)
    for plies in range(Openings.given(start, None, None, registry).plies, 0, -1):
        for pair in range(_TRIES_FOR_EACH_LENGTH):
            position = Openings(plies).of_game(2 * pair, start, seed, registry)
            with blaming_board():
                key = position.board.key()
            if key not in seen and _can_be_written(position, reader):
                seen.add(key)
                yield position


def _can_be_written(position: Position, reader: PositionReader) -> bool:
    """Whether a line of a file gives these moves back, whatever signs the game writes them with."""
    line = " ".join(position.moves)
    try:
        return not line.startswith("#") and reader.read(line).position.moves == position.moves
    except SpecError:
        return False
