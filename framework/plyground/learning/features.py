"""Choosing a new model's features, from what happened in random games."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations, repeat
from random import Random
from typing import NamedTuple, TypeAlias

import numpy as np

from plyground.core.encoding import Encoding
from plyground.encoding.sample import SampleGame, some_boards
from plyground.encoding.symmetries import turns_of
from plyground.models.features import (
    FIRST_CELL_OUTPUT,
    NO_OUTPUT,
    UNKNOWN,
    Features,
    Floats,
    Indices,
    cell_changes,
    cell_outputs,
)

_LEAST_TRIALS, _MOST_TRIALS = 4, 24  # of each move
_TRIALS_OF_A_SIDE = 8_000  # shared among its moves
_MOST_TRIALS_IN_ALL = 40_000
_MOST_CELLS_OF_A_MOVE = 3
_GAMES_COMPARED = 40
_CLEAR_GAIN = 0.7
_DIRECTIONS = (0, 0), (0, 1), (0, 2), (1, 0)  # four neighbours of the cell (1, 1)
_LEAST_VARIANCE = 1e-7

_Key: TypeAlias = tuple[int, int]
"""A side, and a move's number."""


class _Trials(NamedTuple):
    """What came of trying a move."""

    times: int
    outputs: list[int]
    """Those of the first few cells that it changed every time."""


def choose_features(encoding: Encoding, games: Sequence[SampleGame]) -> Features:
    """The same games always give the same features."""
    planes, height, width = encoding.planes
    boards = some_boards(games, 200)
    observations = np.array([encoding.observe(board) for board in boards], dtype=np.float32)
    blank = np.zeros(planes, dtype=np.float32)
    if planes:
        on_cells = observations[:, : planes * height * width].reshape(len(boards), planes, -1)
        blank = _blank(on_cells.transpose(0, 2, 1).reshape(-1, planes))
    return Features(
        encoding,
        size=observations.shape[1],
        blank=blank,
        move_outputs=_move_outputs(encoding, games, _trials(encoding, games, blank)),
        turn=_turn(encoding, games),
        swap=_swap(encoding, games),
    )


def _blank(cells: Floats) -> Floats:
    """What an empty cell has: nothing at all, or else what most cells have."""
    contents, counts = np.unique(cells, axis=0, return_counts=True)
    blank: Floats = contents[counts.argmax()] if contents[0].any() else contents[0]
    return blank


def _trials(encoding: Encoding, games: Sequence[SampleGame], blank: Floats) -> dict[_Key, _Trials]:
    """Try each move a few times, on boards that have nothing else in common."""
    cell_count = encoding.planes[1] * encoding.planes[2]
    enough = np.clip(_TRIALS_OF_A_SIDE // encoding.move_count, _LEAST_TRIALS, _MOST_TRIALS)
    times = np.zeros((2, encoding.move_count), dtype=np.intp)
    always = np.ones((2, encoding.move_count, 2 * cell_count), dtype=bool)
    choices = [each for game in games for each in zip(game.boards, game.legal_moves, strict=False)]
    Random(0).shuffle(choices)
    trials_left = _MOST_TRIALS_IN_ALL
    for board, legal in choices:
        side = board.to_move()
        numbers = np.array(encoding.move_numbers(board, legal), dtype=np.intp)
        (tried,) = np.nonzero(times[side, numbers] < enough)
        times[side, numbers[tried]] += 1
        if cell_count and len(tried):
            boards = [board, *(board.play(legal[index]) for index in tried.tolist())]
            seen = np.array([encoding.observe(each) for each in boards], dtype=np.float32)
            always[side, numbers[tried]] &= cell_changes(seen[:1], seen[1:], blank, cell_count)
            trials_left -= len(tried)
            if trials_left < 0:
                break
    return {
        (side, number): _Trials(
            times[side, number], cell_outputs(always[side, number])[:_MOST_CELLS_OF_A_MOVE]
        )
        for side, number in np.argwhere(times).tolist()
    }


def _alike(
    encoding: Encoding, games: Sequence[SampleGame], trials: Mapping[_Key, _Trials]
) -> set[_Key]:
    """The moves that have been legal together with another that changes the same cells."""
    cells = {key: (key[0], *tried.outputs) for key, tried in trials.items()}
    uses = Counter(cells.values())
    suspects = {key: each for key, each in cells.items() if uses[each] > 1}
    alike = set()
    for game in games if suspects else ():
        for board, legal in zip(game.boards, game.legal_moves, strict=False):
            numbers = encoding.move_numbers(board, legal)
            keys = suspects.keys() & zip(repeat(board.to_move()), numbers)
            uses = Counter(suspects[key] for key in keys)
            alike |= {key for key in keys if uses[suspects[key]] > 1}
    return alike


def _move_outputs(
    encoding: Encoding, games: Sequence[SampleGame], trials: Mapping[_Key, _Trials]
) -> Indices:
    """The cells that each move always changes, and its own output if they are not enough.

    A rare move's few trials prove little, so its cells are found each time that it is legal.
    """
    first_own = FIRST_CELL_OUTPUT + 2 * encoding.planes[1] * encoding.planes[2]
    alike = _alike(encoding, games, trials)
    own_outputs: dict[int, int] = {}
    usual = {}
    for (side, number), (times, outputs) in trials.items():
        if not outputs or (side, number) in alike:
            own = own_outputs.setdefault(number, first_own + len(own_outputs))
            usual[side, number] = [own, *outputs]
        elif times >= _LEAST_TRIALS:
            usual[side, number] = outputs

    width = max(map(len, usual.values()), default=0)
    if len(usual) < len(trials):
        width = _MOST_CELLS_OF_A_MOVE + 1
    table = np.full((2, encoding.move_count + 1, max(1, width)), NO_OUTPUT, dtype=np.intp)
    table[:, :, 0] = UNKNOWN
    for (side, number), outputs in usual.items():
        table[side, number, : len(outputs)] = outputs
    return table


def _swap(encoding: Encoding, games: Sequence[SampleGame]) -> Indices:
    """Pair each plane with the one to which side 1's moves do what side 0's do to it.

    Say that plane 0 has side 0's men, plane 1 has side 1's, and plane 2 has walls. Side 0's moves
    add to plane 0 and take from plane 1, and side 1's do the reverse. Both build walls alike. So
    the order is 1, 0, 2.
    """
    planes, height, width = encoding.planes
    effects = np.zeros((2, planes, 2))
    """By side and plane, how much its moves have added and taken away."""
    for game in games[:_GAMES_COMPARED]:
        seen = np.array([encoding.observe(board) for board in game.boards], dtype=np.float32)
        changes = np.diff(seen[:, : planes * height * width], axis=0)
        for board, change in zip(game.boards, changes, strict=False):
            change = change.reshape(planes, height * width)
            effects[board.to_move(), :, 0] += change.clip(min=0).sum(axis=1)
            effects[board.to_move(), :, 1] -= change.clip(max=0).sum(axis=1)

    by_first, by_second = np.sqrt(effects)
    as_it_is = np.hstack([by_first, by_second])
    with_sides_traded = np.hstack([by_second, by_first])
    distances = np.linalg.norm(as_it_is[:, None] - with_sides_traded, axis=2)
    swap = np.arange(planes)
    for one, two in sorted(combinations(range(planes), 2), key=lambda pair: distances[pair]):
        are_free = swap[one] == one and swap[two] == two
        if are_free and distances[one, two] < _CLEAR_GAIN * distances[one, one]:
            swap[one], swap[two] = two, one
    return swap


def _turn(encoding: Encoding, games: Sequence[SampleGame]) -> Indices:
    """The turn after which side 1's wins look most like side 0's, whichever planes they are on.

    Say that side 0 wins by a chain from top to bottom, and side 1 by one from left to right. Side
    1's wins then look like side 0's once they are reflected in a diagonal, so that is the turn.

    It need be no symmetry: the network is told whose turn it is, so at worst it learns more slowly.
    """
    planes, height, width = encoding.planes
    # Trading sides twice changes nothing, so a quarter turn could win only by chance.
    turns = [turn for turn in turns_of(height, width) if np.array_equal(turn, turn.argsort())]
    wins: tuple[list[Floats], list[Floats]] = [], []
    for game in games:
        if game.outcome and game.outcome.winner is not None:
            last = np.asarray(encoding.observe(game.boards[-1]), dtype=np.float32)
            wins[game.outcome.winner].append(last[: planes * height * width])
    if not (planes and all(wins)):
        return turns[0]
    first, second = (np.reshape(each, (len(each), planes, -1)) for each in wins)

    means, variances = _mean_shares(first, height, width)
    distances = []
    for turn in turns:
        turned_means, turned_variances = _mean_shares(second[:, :, turn], height, width)
        gaps = np.square(means[:, None] - turned_means) / (variances[:, None] + turned_variances)
        distances.append(gaps.sum(axis=2).min(axis=1).sum())
    best = int(np.argmin(distances))
    return turns[best] if distances[best] < _CLEAR_GAIN * distances[0] else turns[0]


def _mean_shares(boards: Floats, height: int, width: int) -> tuple[Floats, Floats]:
    """For each plane, some means over these boards, and the variance of each mean.

    They are the share of its pieces in each row and column, and of its neighbours in each
    direction. Shares do not depend on how long a game was, which would drown the rest.

    A line down the left of a 3 by 3 board has its pieces evenly in the rows, all in the first
    column, and with neighbours only above and below. A line along the top has the reverse.
    """
    filled = np.abs(boards).reshape(*boards.shape[:2], height, width)
    padded = np.pad(filled, ((0, 0), (0, 0), (1, 1), (1, 1)))
    neighbours = [padded[:, :, y : y + height, x : x + width] for y, x in _DIRECTIONS]
    pairs = np.stack([(filled * each).sum(axis=(2, 3)) for each in neighbours], axis=2)
    counts = pairs, filled.sum(axis=2), filled.sum(axis=3)
    shares = np.dstack([each / (each.sum(axis=2, keepdims=True) + 1) for each in counts])
    return shares.mean(axis=0), shares.var(axis=0) / len(shares) + _LEAST_VARIANCE
