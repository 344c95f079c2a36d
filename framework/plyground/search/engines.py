"""Asking plugins' engines and solvers about a board, and checking what they answer."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from plyground.core.analysis import Analysis
from plyground.core.board import Board
from plyground.core.engine import Engine
from plyground.core.limit import Limit
from plyground.core.moves import Move
from plyground.errors import PlygroundError, SpecError, their_traceback
from plyground.registry.catalog import Entry

PLAIN_NODES_PER_SECOND = 25_000
"""What the plain search is taken to do, where seconds must become a count that repeats."""
_USUAL_SECONDS = 1.0


def ask_engines(engines: Iterable[Entry], board: Board, limit: Limit) -> Analysis | None:
    """The answer of the first engine that takes this live board, or None if none does.

    An engine that is not ready is passed over, since its start could take longer than the limit.
    """
    for entry in engines:
        try:
            engine: Engine = entry.target
        except SpecError:  # its plugin has turned out to be broken, and is listed as such
            continue
        try:
            if not (engine.accepts(board) and engine.is_ready(board)):
                continue
            found = engine.analyse(board, _same_effort(limit, engine))
        except Exception as error:
            raise _fault(entry, f"failed\n{their_traceback(error)}") from error
        if found is None:
            continue
        if not isinstance(found, Analysis):
            raise _fault(entry, "must give None, or an Analysis of legal moves")
        if not limit.exact:
            if not found.lines:
                raise _fault(entry, "must name a move, however little time it has")
            if not set(found.lines) <= set(board.legal_moves()):
                raise _fault(entry, "must give None, or an Analysis of legal moves")
        return found
    return None


def accepting(engines: Iterable[Entry], board: Board) -> list[Engine]:
    """Those of the engines that are for that board. They may still decline when they are asked."""
    found = []
    for entry in engines:
        try:
            if entry.target.accepts(board):
                found.append(entry.target)
        except SpecError:  # as in `ask_engines`
            continue
        except Exception as error:
            raise _fault(entry, f"failed\n{their_traceback(error)}") from error
    return found


def is_claimed(engines: Iterable[Entry], board: Board) -> bool:
    """Whether an engine says that it is for that board.

    One with no `accepts` of its own, such as a function, says nothing: it may be for another game.
    """
    return any(type(engine).accepts is not Engine.accepts for engine in accepting(engines, board))


def bounded(limit: Limit) -> Limit:
    """The limit, with one second if it has neither a time nor a count of nodes."""
    if limit.seconds is None and limit.nodes is None and not limit.binding:
        return replace(limit, seconds=_USUAL_SECONDS)
    return limit


def until(deadline: float, limit: Limit) -> Limit:
    """The same limit, but with the time that is left before the deadline."""
    if deadline == math.inf and limit.seconds is None:
        return limit  # making a copy can take longer than solving an endgame
    return replace(limit, seconds=max(0.0, deadline - time.perf_counter()))


def sharing_time(moves: Sequence[Move], deadline: float) -> Iterator[tuple[Move, float]]:
    """Each move with a deadline of its own. What one leaves of its share passes to the rest."""
    for done, move in enumerate(moves):
        now = time.perf_counter()
        yield move, now + (deadline - now) / (len(moves) - done)


def _same_effort(limit: Limit, engine: Engine) -> Limit:
    """Turn a count of the plain search's nodes into what takes this engine about as long."""
    if not limit.has_fixed_effort:
        return limit
    seconds = _USUAL_SECONDS if limit.nodes is None else limit.nodes / PLAIN_NODES_PER_SECOND
    if engine.nodes_per_second is None:
        if limit.seconds is not None:
            seconds = min(seconds, limit.seconds)
        return replace(limit, depth=None, nodes=None, seconds=seconds)
    if limit.nodes is None or limit.binding:
        return limit
    return replace(limit, nodes=math.ceil(seconds * engine.nodes_per_second))


def _fault(entry: Entry, problem: str) -> PlygroundError:
    kind = "engine" if entry.target.plays else "solver"
    return PlygroundError(f"the {kind} {entry.name}, from {entry.origin}, {problem}")
