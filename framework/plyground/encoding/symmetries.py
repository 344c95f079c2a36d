"""The turns and reflections of a board under which its game is the same.

Each is put to the test: random games are played again, turned, by the game's own rules. At every
ply the legal moves must be the turned ones, and at the end the winner must be the same. A mirror
fails on a board where it would change which cells are neighbours, as some game then ends too soon.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from plyground.core.board import Board
from plyground.core.encoding import UNNUMBERED, Encoding
from plyground.core.moves import Move
from plyground.encoding.derived import DerivedEncoding
from plyground.encoding.sample import SampleGame
from plyground.errors import blaming_board

_BOARDS_COMPARED = 2500
_MOST_MOVES_TRIED = 15_000

Order: TypeAlias = NDArray[np.intp]
_Observation: TypeAlias = NDArray[np.float32]
_Id: TypeAlias = int | Move
"""A move's number, or its name if it has none."""


@dataclass(frozen=True)
class Symmetry:
    """One way to turn a board, and its moves with it."""

    cells: Order
    """For each cell of the turned board, the cell that it came from."""
    observation: Order
    """Likewise for a whole observation."""
    moves: Order
    """What each move's number becomes, or `UNNUMBERED` if that is not known."""

    def then(self, second: "Symmetry") -> "Symmetry":
        """This turn followed by another."""
        moves = np.where(self.moves == UNNUMBERED, UNNUMBERED, second.moves[self.moves])
        return Symmetry(self.cells[second.cells], self.observation[second.observation], moves)


def turns_of(height: int, width: int) -> Iterator[Order]:
    """Every way to turn or reflect a rectangle on to itself. The first leaves it as it is."""
    cells = np.arange(height * width).reshape(height, width)
    turns = [cells, cells[::-1], cells[:, ::-1], cells[::-1, ::-1]]
    if height == width:
        turns += [turn.T for turn in turns]
    for order in dict.fromkeys(tuple(turn.flat) for turn in turns):
        yield np.array(order, dtype=np.intp)


def symmetries_of(encoding: Encoding, games: Sequence[SampleGame]) -> list[Symmetry]:
    """Those that leave the start as it is. The first changes nothing.

    A turn is left out if some fact or move has no mirror image, since it would then mislead.
    """
    turns = list(turns_of(*encoding.planes[1:]))
    with blaming_board():
        size = np.size(encoding.observe(games[0].boards[0]))
        identity = Symmetry(turns[0], np.arange(size), np.arange(encoding.move_count))
        found = {turns[0].tobytes(): identity}
        # Two symmetries make a third, which needs no test. On a square, the reflection in the
        # diagonal and any one mirror make all eight, so that reflection is tried first.
        transposed = turns[0].reshape(encoding.planes[1:]).T.ravel()
        for cells in sorted(turns, key=lambda turn: not np.array_equal(turn, transposed)):
            if cells.tobytes() not in found and (symmetry := _Trial(encoding, cells).run(games)):
                _add_with_products(found, symmetry)
    return [found[cells.tobytes()] for cells in turns if cells.tobytes() in found]


def _add_with_products(found: dict[bytes, Symmetry], symmetry: Symmetry) -> None:
    if found.setdefault(symmetry.cells.tobytes(), symmetry) is symmetry:
        for other in list(found.values()):
            _add_with_products(found, other.then(symmetry))
            _add_with_products(found, symmetry.then(other))


class _Trial:
    """Plays games again, with each board turned in one way."""

    def __init__(self, encoding: Encoding, cells: Order) -> None:
        self._encoding = encoding
        self._cells = cells
        self._planes = (len(cells) * np.arange(encoding.planes[0])[:, None] + cells).ravel()
        """For each number of the turned planes, its place before the turn."""
        self._images: dict[_Id, _Id] = {}
        self._guesses: dict[_Id, _Id] = {}
        """Those of moves which have so far always done just what some other move did."""
        self._moves_tried = 0
        self._before: list[_Observation] = []
        self._after: list[_Observation] = []

    def run(self, games: Sequence[SampleGame]) -> Symmetry | None:
        """The symmetry, if every game goes as it did."""
        stride = sum(len(game.moves) for game in games) // _BOARDS_COMPARED + 1
        for number, game in enumerate(games):
            if not self._goes_the_same(game, range(number % stride, len(game.moves), stride)):
                return None
            if self._moves_tried > _MOST_MOVES_TRIED:
                break
        others = self._order_of_other_facts()
        if others is None:
            return None
        moves = np.full(self._encoding.move_count, UNNUMBERED, dtype=np.intp)
        for move, image in (self._guesses | self._images).items():
            if not (isinstance(move, str) or isinstance(image, str)):
                moves[move] = image
        return Symmetry(self._cells, np.array([*self._planes, *others], dtype=np.intp), moves)

    def _goes_the_same(self, game: SampleGame, plies_compared: range) -> bool:
        turned = game.boards[0]
        for ply, (move, legal) in enumerate(zip(game.moves, game.legal_moves, strict=True)):
            board = game.boards[ply]
            if turned.to_move() != board.to_move():
                return False
            if ply in plies_compared and not self._looks_turned(board, turned):
                return False
            moves = self._by_id(board, legal)
            turned_moves = self._by_id(turned, turned.legal_moves())
            if not self._pair_moves(board, moves, turned, turned_moves):
                return False
            played = list(moves)[legal.index(move)]
            image = self._images[played] if played in self._images else self._guesses[played]
            turned = turned.play(turned_moves[image])
        last = game.boards[-1]
        return _result(turned) == _result(last) and self._looks_turned(last, turned)

    def _by_id(self, board: Board, moves: Sequence[Move]) -> dict[_Id, Move]:
        numbers = self._encoding.move_numbers(board, moves)
        if UNNUMBERED not in numbers:
            return dict(zip(numbers, moves, strict=True))
        pairs = zip(numbers, moves, strict=True)
        return {move if number == UNNUMBERED else number: move for number, move in pairs}

    def _observe(self, board: Board) -> _Observation:
        return np.array(self._encoding.observe(board), dtype=np.float32)

    def _looks_turned(self, board: Board, turned: Board) -> bool:
        """Whether its planes are turned. The other facts are kept, to be compared at the end."""
        before, after = self._observe(board), self._observe(turned)
        count = len(self._planes)
        self._before.append(before[count:].copy())
        self._after.append(after[count:].copy())
        return np.array_equal(before[self._planes], after[:count])

    def _pair_moves(
        self, board: Board, moves: dict[_Id, Move], turned: Board, turned_moves: dict[_Id, Move]
    ) -> bool:
        """Whether the turned board has just the images of these moves. New ones are tried out."""
        if len(moves) != len(turned_moves):
            return False
        taken = set(map(self._images.get, moves))
        if taken == turned_moves.keys():
            return True
        new = {each: move for each, move in moves.items() if each not in self._images}
        free = {each: move for each, move in turned_moves.items() if each not in taken}
        return len(new) == len(free) and self._try_out(board, new, turned, free)

    def _try_out(
        self, board: Board, moves: dict[_Id, Move], turned: Board, free: dict[_Id, Move]
    ) -> bool:
        """Find each move's image among the free ones, by what they do."""
        self._moves_tried += len(moves)
        count = len(self._planes)
        by_effect: defaultdict[object, dict[_Id, _Observation]] = defaultdict(dict)
        for image in free:
            after = turned.play(free[image])
            seen = self._observe(after)
            by_effect[seen[:count].tobytes(), _result(after)][image] = seen[count:]
        for move in moves:
            after = board.play(moves[move])
            seen = self._observe(after)
            images = by_effect[seen[self._planes].tobytes(), _result(after)]
            nearest = _nearest(seen[count:], images)
            unclaimed = [image for image in nearest if image in free]
            if not unclaimed:
                return False
            del free[unclaimed[0]]
            pairs = self._images if len(nearest) == 1 else self._guesses
            pairs[move] = unclaimed[0]
        return True

    def _order_of_other_facts(self) -> list[int] | None:
        """A fact's mirror image is the one that held of exactly the same boards before the turn."""
        before, after = np.array(self._before).T, np.array(self._after).T
        first = len(self._planes)
        place_of = {values.tobytes(): place for place, values in enumerate(before, first)}
        # An evaluation may lean to one side, and is still as good a guess for the turned board.
        fixed = set()
        if isinstance(self._encoding, DerivedEncoding):
            fixed = set(self._encoding.places_of("evaluation"))
        order = []
        for place, (old, new) in enumerate(zip(before, after, strict=True), first):
            if place in fixed or np.array_equal(old, new):
                order.append(place)
            elif new.tobytes() in place_of:
                order.append(place_of[new.tobytes()])
            else:
                return None
        return order


def _result(board: Board) -> tuple[str, int | None]:
    outcome = board.outcome()
    return ("winner", outcome.winner) if outcome else ("to move", board.to_move())


def _nearest(facts: _Observation, images: dict[_Id, _Observation]) -> list[_Id]:
    """Of the moves that change the cells alike, those after which the other facts differ least."""
    if len(images) <= 1:
        return list(images)
    distances = {image: np.abs(facts - others).sum() for image, others in images.items()}
    least = min(distances.values())
    return [image for image in images if distances[image] == least]
