"""From a plain board of five in a row to the compiled search, and back."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from plyground import Analysis, Limit
from plyground_plugins.engines.gomoku.deepening import think
from plyground_plugins.engines.gomoku.grid import WORDS, make_grid
from plyground_plugins.engines.gomoku.network import WEIGHTS, make_network
from plyground_plugins.engines.gomoku.state import SETTINGS, STATE
from plyground_plugins.engines.jit.compiling import address_of, load
from plyground_plugins.engines.jit.intrinsics import Int
from plyground_plugins.engines.jit.searcher import Searcher, SearchResult, Weights, read_weights
from plyground_plugins.engines.jit.table import State, Table
from plyground_plugins.games.in_a_row.board import InARow

TABLE_BITS = 19  # 16 MB
_SCORE_SCALE = 931  # as measured by training/calibrate_scores.py


@cache  # training makes many searchers
def _compiled_think() -> Callable[[int], int]:
    return load(think, Int, title="the gomoku engine")


class GomokuSearcher(Searcher):
    """The compiled search, with these weights for its network or else the bundled ones."""

    def __init__(self, weights: Weights | None = None) -> None:
        self._network = make_network(weights or read_weights(WEIGHTS))
        self.settings = dict(SETTINGS)
        self.grids: dict[tuple[int, int], Any] = {}
        super().__init__(_compiled_think(), STATE, TABLE_BITS, network=address_of(self._network))

    def grid_for(self, size: tuple[int, int]) -> Any:
        """The tables for a width and a height. They take a few hundredths of a second to make."""
        if size not in self.grids:
            self.grids.setdefault(size, make_grid(*size))  # never replace one that is in use
        return self.grids[size]

    def analyse(self, board: InARow, limit: Limit, table: Table | None = None) -> Analysis:
        """The best move on a board whose game is not over."""
        rules = board.rules
        stones = (board.mine, board.theirs) if board.side == 0 else (board.theirs, board.mine)
        result = self.search((rules.width, rules.height), stones, limit, table)
        line = tuple(rules.names[1 << square] for square in result.pv)
        return result.to_analysis(line, _SCORE_SCALE, result.mate_distance)

    def search(
        self, size: tuple[int, int], stones: tuple[int, int], limit: Limit, table: Table | None
    ) -> SearchResult:
        """As `analyse`, given the width and the height, and each side's stones as a bitboard."""
        grid = self.grid_for(size)
        both_sides = b"".join(side.to_bytes(8 * WORDS, "little") for side in stones)
        words = np.frombuffer(both_sides, "<u8").reshape(2, WORDS)

        def set_root(state: State) -> None:
            state["grid"] = address_of(grid)
            state["stones"] = words
            state["settings"] = tuple(self.settings.values())

        return self.run(set_root, limit, table)
