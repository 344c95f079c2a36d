"""Registers the checkers engine."""

from plyground import Board, RegisterEngine, hookimpl
from plyground_plugins.engines.lazy import GameSearcher, LazyEngine
from plyground_plugins.games.checkers import Checkers


class CheckersEngine(LazyEngine[GameSearcher]):
    """A compiled search for English checkers."""

    benefit = "Checkers is played far better"
    nodes_per_second = 5_000_000

    def accepts(self, board: Board) -> bool:
        return type(board) is Checkers  # a subclass may have other rules

    def load_searcher(self) -> GameSearcher:
        from plyground_plugins.engines.checkers.searcher import CheckersSearcher

        return CheckersSearcher()


_ENGINE = CheckersEngine()  # one table for the process, however many registries it builds


@hookimpl
def register_engines(register: RegisterEngine) -> None:
    register("checkers", _ENGINE)
