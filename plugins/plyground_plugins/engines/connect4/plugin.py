"""Registers the Connect Four engine."""

from pathlib import Path
from typing import Any

from plyground import Analysis, Board, Limit, RegisterEngine, hookimpl
from plyground_plugins.engines.connect4.book import BOOK_FILE, Book, has_book_size
from plyground_plugins.engines.connect4.bounds import analysis_of
from plyground_plugins.engines.lazy import GameSearcher, LazyEngine
from plyground_plugins.games.in_a_row.board import InARow

_SIDES = range(4, 17)
SIZES = {(width, height) for width in _SIDES for height in _SIDES if width * (height + 1) <= 64}


class Connect4Engine(LazyEngine[GameSearcher]):
    """Solves Connect Four if width * (height + 1) <= 64, and plays the 7x6 board from a book."""

    benefit = "Connect Four is solved far faster"
    solves = True
    nodes_per_second = 5_000_000

    def __init__(self, book_file: Path | None = BOOK_FILE) -> None:
        super().__init__()
        self._book = Book(book_file)

    def accepts(self, board: Board) -> bool:
        if type(board) is not InARow:  # a subclass may have other rules
            return False
        rules = board.rules
        is_connect4 = rules.gravity and rules.k == 4 and not rules.misere
        return is_connect4 and (rules.width, rules.height) in SIZES

    def load_searcher(self) -> GameSearcher:
        from plyground_plugins.engines.connect4.searcher import Connect4Searcher

        return Connect4Searcher(sorted(SIZES), self._book)

    def prepare(self, board: Any) -> None:
        super().prepare(board)
        if has_book_size(board):
            self._book.load()

    def is_ready(self, board: Any) -> bool:
        return super().is_ready(board) and (self._book.is_loaded or not has_book_size(board))

    def analyse(self, board: Any, limit: Limit) -> Analysis | None:
        if limit.depth is not None:  # the solver always looks to the end of the game
            return None
        if not limit.exact and not has_book_size(board):  # the openings need a search that guesses
            return None
        if self.searcher is not None:
            return self.searcher.analyse(board, limit)
        # Without Numba there is still the book.
        bounds = self._book.bounds(board)
        if bounds.move is None or (limit.exact and not bounds.is_exact):
            return None
        return analysis_of(board, bounds, [bounds.move])


_ENGINE = Connect4Engine()  # one table for the process, however many registries it builds


@hookimpl
def register_engines(register: RegisterEngine) -> None:
    register("connect4", _ENGINE)
