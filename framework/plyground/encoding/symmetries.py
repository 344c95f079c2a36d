"""The turns and reflections of a board under which its game is the same.

Each is put to the test: random games are played again, turned, by the game's own rules. A mirror
fails on a board where it would change which cells are neighbours, as some game then ends too soon.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from plyground.core.board import Board
from plyground.core.encoding import UNNUMBERED, Encoding
from plyground.core.moves import Move
from plyground.encoding.sample import SampleGame

_LEAST_PLIES = 1000
_LEAST_GAMES = 16

Order = NDArray[np.intp]


@dataclass(frozen=True)
class Symmetry:
    """One way to turn a board, and its moves with it."""

    cells: Order
    """For each cell of the turned board, the cell that it came from."""
    observation: Order
    """Likewise for a whole observation. A fact that has no mirror image stays where it is."""
    moves: Order
    """What each move's number becomes. One that never came up in the test keeps its own."""


def turns_of(height: int, width: int) -> Iterator[Order]:
    """Every way to turn or reflect a rectangle on to itself. The first leaves it as it is."""
    cells = np.arange(height * width).reshape(height, width)
    turns = [cells, cells[::-1], cells[:, ::-1], cells[::-1, ::-1]]
    if height == width:
        turns += [turn.T for turn in turns]
    for order in dict.fromkeys(tuple(turn.flat) for turn in turns):
        yield np.array(order, dtype=np.intp)


def turned_planes(encoding: Encoding, cells: Order) -> Order:
    """For each number of the turned planes, its place before the turn."""
    return (len(cells) * np.arange(encoding.planes[0])[:, None] + cells).ravel()


def symmetries_of(encoding: Encoding, games: Sequence[SampleGame]) -> list[Symmetry]:
    """Those that leave the start as it is. The first changes nothing."""
    tested: list[SampleGame] = []
    for game in games:
        if len(tested) < _LEAST_GAMES or sum(len(each.moves) for each in tested) < _LEAST_PLIES:
            tested.append(game)
    observations = np.array([encoding.observe(board) for game in tested for board in game.boards])

    identity, *turns = turns_of(*encoding.planes[1:])
    found = [Symmetry(identity, np.arange(observations.shape[1]), np.arange(encoding.move_count))]
    for cells in turns:
        if symmetry := _Trial(encoding, cells, observations).run(tested):
            found.append(symmetry)
    return found


class _Trial:
    """Plays games again, with each board turned in one way."""

    def __init__(self, encoding: Encoding, cells: Order, observations: NDArray[np.generic]) -> None:
        self._encoding = encoding
        self._cells = cells
        self._observations = observations
        self._planes = turned_planes(encoding, cells)
        self._wanted = observations[:, self._planes]
        self._seen: list[NDArray[np.generic]] = []
        """The observation of each turned board so far."""
        self._images: dict[Move, Move] = {}
        self._numbers = np.arange(encoding.move_count)

    def run(self, games: Sequence[SampleGame]) -> Symmetry | None:
        """The symmetry, if every game goes as it did."""
        if not all(map(self._goes_the_same, games)):
            return None
        return Symmetry(self._cells, self._observation_order(), self._numbers)

    def _goes_the_same(self, game: SampleGame) -> bool:
        turned = game.boards[0]
        if not self._is_next(turned):
            return False
        for board, move, legal in zip(game.boards, game.moves, game.legal_moves, strict=False):
            if (turned.to_move(), len(turned.legal_moves())) != (board.to_move(), len(legal)):
                return False
            image = self._image_of(move, turned)
            if image is None:
                return False
            (number,) = self._encoding.move_numbers(board, [move])
            if number != UNNUMBERED:
                (self._numbers[number],) = self._encoding.move_numbers(turned, [image])
            turned = turned.play(image)
        outcome = turned.outcome()
        if outcome and game.outcome:
            return outcome.winner == game.outcome.winner
        return outcome == game.outcome

    def _image_of(self, move: Move, turned: Board) -> Move | None:
        """The move of the turned board that does what this one did."""
        likeliest = self._images.get(move)
        for image in sorted(turned.legal_moves(), key=lambda each: each != likeliest):
            if self._is_next(turned.play(image)):
                self._images[move] = image
                return image
        return None

    def _is_next(self, board: Board) -> bool:
        """Whether this is the next turned board. If so, its observation is kept."""
        observation = np.asarray(self._encoding.observe(board))
        if not np.array_equal(observation[: len(self._planes)], self._wanted[len(self._seen)]):
            return False
        self._seen.append(observation)
        return True

    def _observation_order(self) -> Order:
        """A fact's mirror image is the one that held of exactly the same boards before the turn."""
        before, after = self._observations.T, np.array(self._seen).T
        others = range(len(self._planes), len(before))
        place_of = {before[place].tobytes(): place for place in others}
        images = [
            place
            if np.array_equal(before[place], after[place])
            else place_of.get(after[place].tobytes(), place)
            for place in others
        ]
        return np.array([*self._planes, *images], dtype=np.intp)
