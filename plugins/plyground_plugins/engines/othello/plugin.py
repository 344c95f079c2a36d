"""Registers the Othello engine."""

from plyground import Board, RegisterEngine, hookimpl
from plyground_plugins.engines.lazy import GameSearcher, LazyEngine
from plyground_plugins.games.othello import Othello


class OthelloEngine(LazyEngine[GameSearcher]):
    """A compiled search for Othello. It can prove who wins, but not how soon."""

    benefit = "Othello is played far better"
    solves = True
    nodes_per_second = 5_000_000

    def accepts(self, board: Board) -> bool:
        return type(board) is Othello  # a subclass may have other rules

    def load_searcher(self) -> GameSearcher:
        from plyground_plugins.engines.othello.searcher import OthelloSearcher

        return OthelloSearcher()


_ENGINE = OthelloEngine()  # one table for the process, however many registries it builds


@hookimpl
def register_engines(register: RegisterEngine) -> None:
    register("othello", _ENGINE)
