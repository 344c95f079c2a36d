"""The boards that a rules process has made before, so that a game's next move costs one `play`."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from plyground import Board, Move, Position, Registry
from plyground.core.board import move_names
from plyground.drawing.grid import grid_of
from plyground.drawing.picture import key_to_sides
from plyground.positions.numbering import move_number
from plyground.positions.position import History, not_legal
from plyground.text import plain

_MAX_BOARDS = 10_000  # one of OpenSpiel's may take 35 KB
_MAX_STARTS = 256


@dataclass(frozen=True, eq=False)
class _Step:
    """A board, with the name and number of the move that led to it. It equals only itself."""

    board: Board
    spec: str
    ply: int = 0
    name: str = ""
    number: str = ""


class KnownHistory(History):
    """A history that takes each board from the cache if it can. Its moves are checked."""

    def __init__(self, spec: str, moves: Iterable[Move], registry: Registry) -> None:
        self._registry = registry
        self._steps = [_start(spec, registry)]
        super().__init__(self._steps[0].spec, (), registry)
        self.boards[0] = self._steps[0].board
        for move in moves:
            self.play(move)

    def play(self, move: Move) -> Board:
        step = _after(self._steps[-1], move, self._registry)
        self._steps.append(step)
        self.boards.append(step.board)
        self.moves.append(move)
        return step.board

    def rewind(self, plies: int) -> None:
        super().rewind(plies)
        del self._steps[plies + 1 :]

    def to_json(self) -> dict[str, Any]:
        """Return those fields of a page's `Game` that follow from the rules, but for its frame."""
        start = self.boards[0]
        about = self._registry.boards.describe(self.spec)
        grid = grid_of(start)
        return {
            "title": about.title,
            "help": about.rules,
            "sides": [{"name": key.name, "disc": key.disc} for key in key_to_sides(start)],
            "bottom": grid.diagram.bottom if grid else None,
            "played": self.moves,
            "moves": [step.name for step in self._steps[1:]],
            "numbers": [step.number for step in self._steps[1:]],
            "movers": [board.to_move() for board in self.boards],
        }


@lru_cache(maxsize=_MAX_STARTS)
def _start(spec: str, registry: Registry) -> _Step:
    start = Position.replay(spec, registry=registry)
    return _Step(start.board, start.spec)


@lru_cache(maxsize=_MAX_BOARDS)
def _after(step: _Step, move: Move, registry: Registry) -> _Step:
    if move not in step.board.legal_moves():
        raise not_legal(move, step.ply, step.spec)
    name = plain(next(move_names(step.board, [move])))
    number = move_number(step.spec, step.board, step.ply, registry)
    return _Step(step.board.play(move), step.spec, step.ply + 1, name, number)
