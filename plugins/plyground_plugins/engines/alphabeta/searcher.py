"""How Python runs a game's compiled search. A game's subclass translates to and from its board."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from plyground import Analysis, Limit, Move, Side
from plyground_plugins.engines.alphabeta.deepening import make_think
from plyground_plugins.engines.alphabeta.game import CompiledGame
from plyground_plugins.engines.alphabeta.state import layout_of
from plyground_plugins.engines.jit.compiling import load
from plyground_plugins.engines.jit.intrinsics import Int
from plyground_plugins.engines.jit.searcher import Searcher, SearchResult
from plyground_plugins.engines.jit.table import DECISIVE, State, Table

TABLE_BITS = 20  # 32 MB


class Root(NamedTuple):
    """Where a search starts."""

    position: Any
    """What goes in the state's field `root`."""
    side: Side
    keys: Sequence[int] = (0,)
    """Those by which the game sees a repetition. The last is the position's own."""
    salt: int = 0
    """A position that has come twice is now a draw, which changes what others are worth.

    So the table's entries are shared only by searches with the same salt, which stands for those.
    """


def named_line(
    board: Any, moves: Sequence[int], name_of: Callable[[Any, int], Move]
) -> tuple[Move, ...]:
    """Compiled moves by name, up to the game's end. The table's moves may go on past a draw."""
    names = []
    for move in moves:
        names.append(name_of(board, move))
        board = board.play(names[-1])
        if board.outcome():
            break
    return tuple(names)


def salt_for(positions: Sequence[Hashable]) -> int:
    """A `Root.salt`, given the positions of a game that could still be repeated."""
    twice = frozenset(each for each, count in Counter(positions).items() if count > 1)
    return hash(twice) % 2**64 if twice else 0


def with_proof(result: SearchResult, plies_to_draw: int | None) -> SearchResult:
    """Mark a win or a loss as proven, if it comes before any draw for lack of progress.

    The table may have seen these positions when there were more plies to spare.
    """
    if abs(result.score) <= DECISIVE:
        return result
    if plies_to_draw is not None and result.mate_distance > plies_to_draw:
        return result
    return result._replace(proven=True)


class AlphaBetaSearcher(Searcher, ABC):
    """A game's compiled search. `fields` are what its own fields of a state start as, if not 0."""

    def __init__(self, game: CompiledGame, title: str, **fields: object) -> None:
        think = load(make_think(game), Int, title=title)
        super().__init__(think, layout_of(game), TABLE_BITS, **fields)

    @abstractmethod
    def _root_of(self, board: Any) -> Root:
        """The plain board in the compiled search's terms."""

    @abstractmethod
    def _analysis_of(self, board: Any, result: SearchResult) -> Analysis:
        """A result in the plain board's terms."""

    def analyse(self, board: Any, limit: Limit) -> Analysis | None:
        """The best move on a board whose game is not over."""
        root = self._root_of(board)

        def report(result: SearchResult) -> None:
            assert limit.on_depth
            limit.on_depth(self._analysis_of(board, result))

        result = self.search(root, limit, on_depth=report if limit.on_depth else None)
        return self._analysis_of(board, result)

    def search(
        self,
        root: Root,
        limit: Limit,
        table: Table | None = None,
        on_depth: Callable[[SearchResult], None] | None = None,
    ) -> SearchResult:
        """Search a position that has a move. The other arguments are as for `run`."""
        usual_seconds = 0.0
        if limit.clock is not None and limit.seconds is not None:
            usual_seconds = limit.seconds
            limit = replace(limit, seconds=limit.seconds + limit.spare)

        def set_root(state: State) -> None:
            state["usual_seconds"] = usual_seconds
            state["salt"] = root.salt
            state["root"] = root.position
            state["root_side"] = root.side
            state["keys"][: len(root.keys)] = root.keys
            state["past"] = len(root.keys) - 1

        return self.run(set_root, limit, table, on_depth)
