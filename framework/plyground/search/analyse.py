"""The best moves that can be found within a depth, a node count or a time."""

import gc
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace

from plyground.checks.audit.watch import CLOCK, Watch
from plyground.core.analysis import Analysis, Solution
from plyground.core.board import Board
from plyground.core.limit import Limit
from plyground.core.moves import Move
from plyground.errors import IllegalMoveError, SpecError, blaming_board
from plyground.registry.catalog import Entry
from plyground.registry.registry import Registry, installed
from plyground.search.alphabeta import (
    CERTAIN,
    MAX_DEPTH,
    OutOfBudget,
    Search,
    verdict,
)
from plyground.search.engines import ask_engines, ready_engines
from plyground.search.scoring import MoveScorer
from plyground.search.solve import UNKNOWN, Prover
from plyground.search.threats import not_losing_at_once, won_by

_USABLE = 0.92  # of the time; the rest covers freeing the table, and answering
_ENGINE_SHARE = 0.97  # an engine keeps its table
_FORCED_SHARE = 0.1
_SOLVER_SHARE = 0.55
_FORCED_NODES = 3000  # with one move to choose from, search only to have something to report


def analyse(
    board: Board,
    *,
    depth: int | None = None,
    nodes: int | None = None,
    seconds: float | None = None,
    registry: Registry | None = None,
    each_move: bool = False,
    threads: int = 1,
) -> Analysis:
    """Search deeper and deeper until a limit is met or the result is certain.

    With no limit at all it takes one second. Given neither `depth` nor `nodes` it tries the
    registered engines and solvers first, which may use `threads`: a bot should call
    `Registry.prepare_solvers` beforehand, to keep their start-up off the clock. Whatever the
    limits, it takes a win in one and finds the only block. `each_move` scores every legal move,
    and so sees less far in the same time.
    """
    if (depth is not None and depth < 1) or (nodes is not None and nodes < 1):
        raise SpecError("depth and nodes must be at least 1")
    by_clock = depth is None and nodes is None
    if seconds is None:
        seconds = 1.0 if by_clock else math.inf
    if seconds < math.inf:
        Watch.note(CLOCK)  # even if it ends in time here, a slower machine would see less
    prover, engines = None, list[Entry]()
    if by_clock:
        registry = registry or installed()
        prover, engines = Prover(registry, Limit(threads=threads)), ready_engines(board, registry)
    began = time.perf_counter()
    deadline, max_depth = began + seconds * _USABLE, min(depth or MAX_DEPTH, MAX_DEPTH)

    with blaming_board(), _unpaused() if seconds < math.inf else nullcontext():
        side, legal = board.to_move(), board.legal_moves()
        if not legal:
            raise IllegalMoveError("the game is already over")
        if each_move:
            return MoveScorer(board, deadline).run(
                max_depth, nodes or math.inf, prover, engines, threads
            )
        if wins := [move for move in legal if won_by(side, board.play(move))]:
            found = Analysis(lines={move: (move,) for move in wins}, nodes=len(legal))
            return found._proven(Solution("win", 1))
        safe = not_losing_at_once(board, deadline)
        moves = safe or legal

        if prover:
            forced = len(moves) == 1
            until = began + seconds * (_FORCED_SHARE if forced else _ENGINE_SHARE)
            # With every move losing at once, the plain search is quick and lists all the ties.
            if safe and (answer := ask_engines(engines, board, until, threads)):
                if answer.lines.keys().isdisjoint(moves):  # the clock may have cut that list short
                    moves = not_losing_at_once(board, math.inf)
                lines = {move: answer.lines[move] for move in moves if move in answer.lines}
                return replace(answer, lines=lines or {moves[0]: (moves[0],)})
            solution = prover.ask_solvers(board, began + seconds * _SOLVER_SHARE)
            if solution and solution != UNKNOWN:
                values = prover.move_values(board, began + seconds * (_USABLE - 0.1))
                if best := [move for move in moves if values[move] == solution]:
                    unsolved = UNKNOWN in values.values()
                    found = Analysis(lines={move: (move,) for move in best}, out_of_time=unsolved)
                    return found._proven(solution)

        max_nodes = nodes or (_FORCED_NODES if by_clock and len(moves) == 1 else math.inf)
        # No name holds the search, so its table is freed before the collector can walk it.
        return _deepen(Search(deadline=deadline, max_nodes=max_nodes), board, moves, max_depth)


@contextmanager
def _unpaused() -> Iterator[None]:
    """Hold off the cycle collector, one pass of which can take longer than a quick move has."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _deepen(search: Search, board: Board, moves: Sequence[Move], max_depth: int) -> Analysis:
    hinted = [move for move in board.promising_moves() if move in moves] or list(moves)
    rest = [move for move in moves if move not in hinted]
    best, score, reached, proven = hinted[:1], 0, 0, False
    while reached < max_depth and not proven:
        hinted = [*best, *(move for move in hinted if move not in best)]
        rest = [move for move in rest if move not in best]
        try:
            score, best = search.best_moves(board, hinted + rest, len(hinted), reached + 1)
        except OutOfBudget:
            break
        reached += 1
        proven = search.proves(score, reached)
    analysis = Analysis(
        lines={m: tuple(search.line(board, m, max(reached, 1))) for m in moves if m in best},
        score=max(-1.0, min(1.0, score / CERTAIN)),
        depth=reached,
        nodes=search.nodes,
        out_of_time=time.perf_counter() > search.deadline,
    )
    return analysis._proven(verdict(score)) if proven else analysis
