"""An engine: a plugin's own search, which is better than the general one for some boards."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeAlias

from plyground.core.analysis import Analysis, Solution
from plyground.core.board import Board
from plyground.core.limit import Limit

EngineFunction: TypeAlias = Callable[[Board, Limit], Analysis | None]
SolverFunction: TypeAlias = Callable[[Board, Limit], Solution | None]


class Engine(ABC):
    """A search for some boards. Its methods may be called from several threads.

    It is asked to `analyse` only a board that it `accepts` and `is_ready` for.
    """

    plays = True
    """Whether it chooses moves. One that does not is a solver, and gets only exact limits."""
    solves = False
    """Whether it takes a limit that is `exact`."""
    nodes_per_second: int | None = None
    """About how fast it searches. By this a review turns seconds into nodes, so that it repeats.

    With None, the engine is given seconds, and never a depth or nodes.
    """

    def accepts(self, board: Board) -> bool:
        """Whether this engine is for that board. The answer must be quick."""
        return True

    def prepare(self, board: Board) -> None:  # noqa: B027 - most engines have nothing to do
        """Do any slow start-up, such as compiling, for a board that it accepts. No clock runs.

        It is called before each game, so it must be quick once that has been done.
        """

    def is_ready(self, board: Board) -> bool:
        """Whether `analyse` would start on that board at once, with no slow start-up."""
        return True

    def new_table(self, megabytes: int) -> None:  # noqa: B027 - an engine need keep no table
        """Forget earlier searches, and use about this much memory for later ones. No clock runs."""

    @abstractmethod
    def analyse(self, board: Board, limit: Limit) -> Analysis | None:
        """Search a board whose game is not over, or return None to leave it to the others.

        It must name a move, however little time it has. The exception is an `exact` limit: then
        it gives the proven value with its exact plies or none, or "unknown" if the limit is met.

        Under a depth or nodes it must give the same answer every time. So it then searches on one
        thread, and from an empty table.
        """


class FunctionEngine(Engine):
    """An engine that was registered as a plain function, which may have a `prepare` of its own."""

    def __init__(self, function: Callable[[Board, Limit], object]) -> None:
        self.__doc__ = function.__doc__
        self._function = function
        self._prepared_for: set[type[Board]] = set()

    def prepare(self, board: Board) -> None:
        if hasattr(self._function, "prepare"):
            self._function.prepare(board)
            self._prepared_for.add(type(board))

    def is_ready(self, board: Board) -> bool:
        return not hasattr(self._function, "prepare") or type(board) in self._prepared_for

    def analyse(self, board: Board, limit: Limit) -> Analysis | None:
        found = self._function(board, limit)
        if found is None or isinstance(found, Analysis):
            return found
        raise TypeError(f"it must give None, or an Analysis of legal moves, not {found!r}")


class FunctionSolver(FunctionEngine):
    """A solver that was registered as a plain function, which gives a `Solution`."""

    plays = False
    solves = True

    def analyse(self, board: Board, limit: Limit) -> Analysis | None:
        found = self._function(board, limit)
        if found is None:
            return None
        if isinstance(found, Solution):
            return Analysis.proven(found.value, found.plies)
        raise TypeError(f"it must give None or a Solution, not {found!r}")
