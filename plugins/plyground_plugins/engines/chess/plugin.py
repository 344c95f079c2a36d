"""Registers the chess engine, without importing python-chess."""

from typing import TYPE_CHECKING, Any

from plyground import RegisterEngine, hookimpl
from plyground_plugins.engines.chess import MAX_PIECES
from plyground_plugins.engines.lazy import LazyEngine

if TYPE_CHECKING:
    from plyground_plugins.engines.chess.searcher import ChessSearcher

_CHESS = "plyground_plugins.games.chess.board", "Chess"


class ChessEngine(LazyEngine["ChessSearcher"]):
    """A compiled search for chess, with a small neural network."""

    benefit = "Chess is played far better"
    nodes_per_second = 3_000_000

    def accepts(self, board: Any) -> bool:
        kind = type(board)
        if (kind.__module__, kind.__name__) != _CHESS:  # a subclass may have other rules
            return False
        return all(side.bit_count() <= MAX_PIECES for side in board.position.occupied_co)

    def load_searcher(self) -> "ChessSearcher":
        from plyground_plugins.engines.chess.searcher import ChessSearcher

        return ChessSearcher()

    def new_table(self, megabytes: int) -> None:
        if self.searcher is not None:
            self.searcher.new_table(megabytes)


_ENGINE = ChessEngine()  # one table for the process, however many registries it builds


@hookimpl
def register_engines(register: RegisterEngine) -> None:
    register("chess", _ENGINE)
