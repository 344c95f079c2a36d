"""The base of the compiled engines. Nothing here imports Numba until an engine is prepared."""

import logging
import threading
from abc import abstractmethod
from importlib import import_module
from typing import Any, Generic, Protocol, TypeVar

from plyground import Analysis, Board, Engine, Limit

log = logging.getLogger("plyground")


class GameSearcher(Protocol):
    """One game's compiled search, ready for use."""

    def analyse(self, board: Any, limit: Limit) -> Analysis | None:
        """As `Engine.analyse`."""


_Searcher = TypeVar("_Searcher", bound=GameSearcher)


class LazyEngine(Engine, Generic[_Searcher]):
    """An engine that loads its compiled search when it is first prepared.

    That takes 10 to 20 seconds the first time on a machine, and about one after that. Where Numba
    is missing, the engine says so once and then declines every board.
    """

    benefit: str
    """What Numba would bring, as the start of a sentence: "Chess is played far better"."""

    def __init__(self) -> None:
        self.searcher: _Searcher | None = None
        self._is_prepared = False
        self._preparing = threading.Lock()

    @abstractmethod
    def load_searcher(self) -> _Searcher:
        """Import the modules that use Numba, and make the searcher. It is called at most once."""

    def prepare(self, board: Board) -> None:
        if self._is_prepared:
            return
        with self._preparing:
            if not self._is_prepared and self._can_compile():
                self.searcher = self.load_searcher()
            self._is_prepared = True

    def is_ready(self, board: Board) -> bool:
        return self._is_prepared

    def analyse(self, board: Board, limit: Limit) -> Analysis | None:
        if self.searcher is None:
            return None
        return self.searcher.analyse(board, limit)

    def _can_compile(self) -> bool:
        try:
            numba = import_module("numba")
        except Exception as error:  # noqa: BLE001 - a mismatched NumPy or LLVM fails in many ways
            log.warning(
                '%s with the `fast` extra: run pip install ".[fast]" in a checkout (%s)',
                self.benefit,
                str(error).partition("\n")[0],
            )
            return False
        if numba.config.DISABLE_JIT:
            log.warning("%s without NUMBA_DISABLE_JIT set", self.benefit)
            return False
        return True
