"""Registers the gomoku engine."""

from typing import TYPE_CHECKING, Any

from plyground import Board, RegisterEngine, hookimpl
from plyground_plugins.engines.lazy import LazyEngine
from plyground_plugins.games.in_a_row.board import InARow

if TYPE_CHECKING:
    from plyground_plugins.engines.gomoku.searcher import GomokuSearcher

_PLAIN_EMPTIES = 12  # with so few left the plain search sees to the end, and can prove a draw


class GomokuEngine(LazyEngine["GomokuSearcher"]):
    """A compiled search for five or more in a row, on a board of any size."""

    benefit = "Five in a row is played far better"
    nodes_per_second = 1_000_000

    def accepts(self, board: Board) -> bool:
        if type(board) is not InARow:  # a subclass may have other rules
            return False
        rules = board.rules
        is_gomoku = rules.k == 5 and not rules.gravity and not rules.misere
        return is_gomoku and board.free.bit_count() > _PLAIN_EMPTIES

    def load_searcher(self) -> "GomokuSearcher":
        from plyground_plugins.engines.gomoku.searcher import GomokuSearcher

        return GomokuSearcher()

    def prepare(self, board: Any) -> None:
        super().prepare(board)
        if self.searcher is not None:
            self.searcher.grid_for((board.rules.width, board.rules.height))

    def is_ready(self, board: Any) -> bool:
        if self.searcher is None:
            return super().is_ready(board)
        return (board.rules.width, board.rules.height) in self.searcher.grids


_ENGINE = GomokuEngine()  # one table for the process, however many registries it builds


@hookimpl
def register_engines(register: RegisterEngine) -> None:
    register("gomoku", _ENGINE)
