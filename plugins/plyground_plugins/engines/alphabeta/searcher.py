"""How Python runs a game's compiled search. A game's subclass translates to and from its board."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from plyground import Analysis, Limit, Move, Side
from plyground_plugins.engines.alphabeta.deepening import make_think
from plyground_plugins.engines.alphabeta.game import CompiledGame
from plyground_plugins.engines.alphabeta.state import layout_of
from plyground_plugins.engines.jit.compiling import load
from plyground_plugins.engines.jit.intrinsics import Int
from plyground_plugins.engines.jit.searcher import Searcher, SearchResult
from plyground_plugins.engines.jit.table import DECISIVE, WIN, State, Table

TABLE_BITS = 20  # 32 MB

Weights: TypeAlias = Mapping[str, Any]
"""The arrays of an evaluation, by name. Any that is left out is all zeros."""


class Root(NamedTuple):
    """Where a search starts."""

    position: Any
    """What goes in the state's field `root`."""
    side: Side
    keys: Sequence[int] = (0,)
    """Those by which the game sees a repetition. The last is the position's own."""


def read_weights(path: Path) -> Weights:
    """What training saved."""
    with np.load(path) as saved:
        return dict(saved)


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


def with_proof(result: SearchResult, root: Root, plies_to_draw: int | None) -> SearchResult:
    """Mark a win or a loss as proven, unless a draw may come first. None means play goes on.

    The table may have seen these positions with another past. So the win must be quick enough,
    and no position on the way can have come twice already.
    """
    if abs(result.score) <= DECISIVE:
        return result
    plies = mate_distance(result)
    if plies_to_draw is not None and plies > 2:
        distinct_positions = {(key, ply % 2) for ply, key in enumerate(root.keys)}
        if plies > plies_to_draw or len(distinct_positions) < len(root.keys):
            return result
    return result._replace(proven=True)


def mate_distance(result: SearchResult) -> int:
    """The plies to the end, if the score is a win or a loss."""
    return WIN - abs(result.score)


class AlphaBetaSearcher(Searcher, ABC):
    """A game's compiled search. `fields` are what its own fields of a state start as."""

    def __init__(self, game: CompiledGame, title: str, **fields: object) -> None:
        think = load(make_think(game), Int, title=title)
        super().__init__(think, layout_of(game), TABLE_BITS, **fields)

    @abstractmethod
    def _root_of(self, board: Any) -> Root:
        """The plain board in the compiled search's terms."""

    @abstractmethod
    def _analysis_of(self, board: Any, root: Root, result: SearchResult) -> Analysis:
        """A result in the plain board's terms."""

    def analyse(self, board: Any, limit: Limit) -> Analysis | None:
        """The best move on a board whose game is not over."""
        root = self._root_of(board)

        def report(result: SearchResult) -> None:
            assert limit.on_depth
            limit.on_depth(self._analysis_of(board, root, result))

        result = self.search(root, limit, on_depth=report if limit.on_depth else None)
        return self._analysis_of(board, root, result)

    def search(
        self,
        root: Root,
        limit: Limit,
        table: Table | None = None,
        on_depth: Callable[[SearchResult], None] | None = None,
    ) -> SearchResult:
        """Search a position that has a move. The other arguments are as for `run`."""

        def set_root(state: State) -> None:
            state["root"] = root.position
            state["root_side"] = root.side
            state["keys"][: len(root.keys)] = root.keys
            state["past"] = len(root.keys) - 1

        return self.run(set_root, limit, table, on_depth)
