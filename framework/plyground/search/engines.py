"""Asking plugins' engines about a board."""

import time
from collections.abc import Sequence

from plyground.core.analysis import Analysis
from plyground.core.board import Board
from plyground.core.limit import PLAYING, Limit
from plyground.errors import PlygroundError, their_traceback
from plyground.registry.catalog import Entry
from plyground.registry.registry import Registry, is_prepared, prepare


def ready_engines(board: Board, registry: Registry) -> list[Entry]:
    """The engines to ask. Outside a game, they are started first if need be.

    A start can take longer than a move may, so a bot that has not asked for one gets none.
    """
    if not PLAYING:
        prepare(registry.engines, board)
    return [engine for engine in registry.engines if is_prepared(engine, board)]


def ask_engines(
    engines: Sequence[Entry], board: Board, deadline: float, threads: int
) -> Analysis | None:
    """The answer of the first engine that takes this live board."""
    for engine in engines:
        blame = f"the engine {engine.name}, from {engine.origin},"
        limit = Limit(seconds=max(0.0, deadline - time.perf_counter()), threads=threads)
        try:
            found = engine.target(board, limit)
        except Exception as error:
            raise PlygroundError(f"{blame} failed\n{their_traceback(error)}") from error
        if found is None:
            continue
        if not (isinstance(found, Analysis) and {*found.lines} <= {*board.legal_moves()}):
            raise PlygroundError(f"{blame} must give None, or an Analysis of legal moves")
        if not found.lines:
            raise PlygroundError(f"{blame} must name a move, however little time it has")
        return found
    return None
