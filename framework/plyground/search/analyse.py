"""The best moves that can be found within a limit, and a score for every move.

Both ask an engine first, then a solver, and then the plain search.
"""

import time
from collections.abc import Sequence
from dataclasses import replace
from threading import Event

from plyground.clocks.garbage import without_garbage_collection
from plyground.core.analysis import Analysis
from plyground.core.board import Board
from plyground.core.limit import Limit, is_on_the_clock, threads_are_on_the_clock
from plyground.core.moves import Move
from plyground.errors import IllegalMoveError, blaming_board
from plyground.registry.registry import Registry, installed, prepare
from plyground.search.alphabeta import Search
from plyground.search.engines import (
    accepting,
    ask_engines,
    bounded,
    sharing_time,
    until,
)
from plyground.search.solve import UNKNOWN, Prover, final_value
from plyground.search.tactics import moves_worth_searching, winning_moves

# The share of the time by which each step must have ended.
_FORCED_MOVE_SHARE = 0.1
_SOLVER_SHARE = 0.55
_SOLVING_MOVES_SHARE = 0.82
_PLAIN_SHARE = 0.92  # the rest is for freeing the table
_ENGINE_SHARE = 0.97  # an engine keeps its table

_FORCED_MOVE_NODES = 3000  # with one move to choose from, search only to have something to report
_FINALISTS = 4  # the moves that an engine looks at a second time, for longer


def analyse(
    board: Board,
    *,
    depth: int | None = None,
    nodes: int | None = None,
    seconds: float | None = None,
    registry: Registry | None = None,
    each_move: bool = False,
    threads: int = 1,
    stop: Event | None = None,
    limit: Limit | None = None,
) -> Analysis:
    """Search deeper and deeper until a limit is met or the result is certain.

    With no limit at all it takes one second. Whatever the limit, it takes a win in one and finds
    the only block. `each_move` scores every legal move, and so sees less far in the same time.
    Another thread can set `stop` to end it early. A whole `limit` replaces those keywords.

    With `depth` or `nodes` it uses the plain search alone, so it gives the same moves everywhere.
    Otherwise it asks the engines and solvers first, which may use `threads`. Starting one can take
    seconds, which are not counted. So during a player's move it starts none: a bot that wants them
    calls `Registry.prepare_solvers` in its own `prepare`.
    """
    if limit is None:
        if seconds is not None:
            seconds = max(0.0, seconds)  # a bot that is already late may pass the time it has left
        limit = Limit(seconds=seconds, depth=depth, nodes=nodes, threads=threads, stop=stop)
    if limit.has_fixed_effort and not limit.binding:
        registry = None
    else:
        limit = bounded(limit)
        registry = registry or installed()
        if not is_on_the_clock.get(threads_are_on_the_clock.is_set()):
            prepare(registry.solvers, board, unless_ready=True)
            prepare(registry.engines, board, unless_ready=True)
    with blaming_board(), without_garbage_collection(limit.seconds):
        analyser = Analyser(board, limit, registry)
        return analyser.each_move() if each_move else analyser.best_moves()


class Analyser:
    """One analysis of one board, whose time starts now. With no registry it asks no plugin."""

    def __init__(self, board: Board, limit: Limit, registry: Registry | None) -> None:
        self._began = time.perf_counter()
        self._board = board
        self._limit = limit
        self._engines = registry.engines if registry else ()
        self._prover = Prover(registry, limit) if registry else None
        if not board.legal_moves():
            raise IllegalMoveError("the game is already over")

    def best_moves(self) -> Analysis:
        """The moves that tie for the best, and what they are worth."""
        legal = self._board.legal_moves()
        if wins := winning_moves(self._board):
            return Analysis.proven("win", 1, lines=_lines(wins), nodes=len(legal))
        moves = moves_worth_searching(self._board, self._deadline(_PLAIN_SHARE))
        if not moves:
            # Every move loses at once. The plain search soon shows it, and lists all the ties.
            return self._plain_best_moves(legal)
        return (
            self._engines_best_moves(moves)
            or self._solvers_best_moves(moves)
            or self._plain_best_moves(moves)
        )

    def each_move(self) -> Analysis:
        """The same, with an analysis of every legal move. Each step improves on the one before."""
        scores = _MoveScores(self._board)
        if not self._score_by_engines(scores):
            self._score_by_solvers(scores)
            self._score_by_plain_search(scores)
        return scores.summary()

    def by_engines(self, *, each_move: bool) -> Analysis | None:
        """What `each_move` or `best_moves` would give from an engine, or None if all decline."""
        if not accepting(self._engines, self._board):
            return None
        if each_move:
            scores = _MoveScores(self._board)
            return scores.summary() if self._score_by_engines(scores) else None
        moves = winning_moves(self._board) or moves_worth_searching(self._board)
        return self._engines_best_moves(moves or self._board.legal_moves())

    def _deadline(self, share: float) -> float:
        """When that share of the time will have gone."""
        if self._limit.seconds is None:
            return self._limit.deadline()
        return self._began + share * self._limit.seconds

    def _engines_best_moves(self, moves: Sequence[Move]) -> Analysis | None:
        limit = until(self._deadline(_ENGINE_SHARE), self._limit)
        if len(moves) == 1:
            limit = replace(until(self._deadline(_FORCED_MOVE_SHARE), limit), spare=0.0)
        found = ask_engines(self._engines, self._board, limit)
        if found is None:
            return None
        # An engine that was short of time may have overlooked a threat.
        if not any(move in moves for move in found.lines):
            moves = moves_worth_searching(self._board)  # the clock may have cut the list short
        lines = {move: found.lines[move] for move in moves if move in found.lines}
        return replace(found, lines=lines or _lines(moves[:1]))

    def _solvers_best_moves(self, moves: Sequence[Move]) -> Analysis | None:
        if self._prover is None:
            return None
        solution = self._prover.ask_solvers(self._board, self._deadline(_SOLVER_SHARE))
        if solution is None or solution == UNKNOWN:
            return None
        values = self._prover.move_values(self._board, self._deadline(_SOLVING_MOVES_SHARE))
        best = [move for move in moves if values[move] == solution]
        if not best:
            return None
        return Analysis.proven(
            solution.value,
            solution.plies,
            lines=_lines(best),
            out_of_time=UNKNOWN in values.values(),
        )

    def _plain_best_moves(self, moves: Sequence[Move]) -> Analysis:
        board = self._board
        limit = until(self._deadline(_PLAIN_SHARE), self._limit)
        if len(moves) == 1 and not limit.has_fixed_effort:
            limit = replace(limit, nodes=_FORCED_MOVE_NODES)
        search = Search(limit)
        likely = [move for move in board.promising_moves() if move in moves] or list(moves)
        unlikely = [move for move in moves if move not in likely]
        found = Analysis(lines=_lines(likely[:1]))

        def search_to(depth: int) -> Analysis:
            return search.best_moves(board, likely, unlikely, depth)

        for found in search.deepen(search_to):
            if found.is_proven:
                break
            if limit.on_depth:
                line = search.principal_variation(board, found.moves[0], found.depth)
                limit.on_depth(replace(found, lines={line[0]: line}, nodes=search.nodes))
            # Alpha-beta is quickest when it tries the best moves first.
            likely = [*found.moves, *(move for move in likely if move not in found.lines)]
            unlikely = [move for move in unlikely if move not in found.lines]
        best = [move for move in moves if move in found.lines]
        return replace(
            found,
            lines={move: search.principal_variation(board, move, found.depth) for move in best},
            nodes=search.nodes,
            out_of_time=search.out_of_time,
        )

    def _score_by_engines(self, scores: "_MoveScores") -> bool:
        """Whether an engine took the moves. Half of the time goes to a second look at the best."""
        if len(scores.unproven()) > _FINALISTS:
            took_them = self._ask_engines_about(scores.best_unproven(), scores, _PLAIN_SHARE / 2)
            if not took_them:
                return False
        return self._ask_engines_about(scores.best_unproven()[:_FINALISTS], scores, _PLAIN_SHARE)

    def _ask_engines_about(
        self, moves: Sequence[Move], scores: "_MoveScores", share: float
    ) -> bool:
        limit = self._limit
        if limit.nodes is not None and moves:
            limit = replace(limit, nodes=max(1, limit.nodes // len(moves)))
        for move, deadline in sharing_time(moves, self._deadline(share)):
            reply = ask_engines(self._engines, scores.after[move], until(deadline, limit))
            if reply is None:
                return False
            scores.add_reply(move, reply)
            if time.perf_counter() > self._deadline(_PLAIN_SHARE):
                scores.out_of_time = True
                break
        return True

    def _score_by_solvers(self, scores: "_MoveScores") -> None:
        if self._prover is None:
            return
        for move, deadline in sharing_time(scores.unproven(), self._deadline(_SOLVER_SHARE)):
            solution = self._prover.ask_solvers(scores.after[move], deadline)
            if solution == UNKNOWN:
                scores.out_of_time = True
            elif solution:
                scores.add_reply(move, Analysis.proven(solution.value, solution.plies))

    def _score_by_plain_search(self, scores: "_MoveScores") -> None:
        search = Search(until(self._deadline(_PLAIN_SHARE), self._limit))

        def search_to(depth: int) -> dict[Move, Analysis]:
            # Guesses can be compared only at one depth, so they wait for the pass to finish.
            guesses = {}
            for move in scores.unproven():
                found = search.one_move(self._board, move, depth)
                if found.is_proven:
                    scores.by_move[move] = found
                else:
                    guesses[move] = found
            return guesses

        for guesses in search.deepen(search_to):
            scores.by_move.update(guesses)
            if not guesses:
                break
        scores.nodes += search.nodes
        scores.out_of_time |= search.out_of_time


class _MoveScores:
    """What is known so far of each legal move. At first that is what shows without a search."""

    def __init__(self, board: Board) -> None:
        self._side = board.to_move()
        self.after = {move: board.play(move) for move in board.legal_moves()}
        self.by_move: dict[Move, Analysis] = {}
        self.nodes = len(self.after)
        self.out_of_time = False
        worth_searching = set(moves_worth_searching(board))
        for move, after in self.after.items():
            if ending := final_value(after):
                reply = Analysis.proven(ending.value, ending.plies)
            elif move not in worth_searching:
                reply = Analysis.proven("win", 1)
            else:
                reply = Analysis(score=max(-1.0, min(1.0, after.evaluate())))
            self.add_reply(move, reply)

    def add_reply(self, move: Move, reply: Analysis) -> None:
        """Score a move by an analysis of the board after it."""
        self.by_move[move] = reply.of_move(move, self._side, self.after[move])
        self.nodes += reply.nodes
        self.out_of_time |= reply.out_of_time

    def unproven(self) -> list[Move]:
        """The moves whose value is not yet proven."""
        return [move for move, found in self.by_move.items() if not found.is_proven]

    def best_unproven(self) -> list[Move]:
        """The same moves, from the highest score down."""
        return sorted(self.unproven(), key=lambda move: -self.by_move[move].score)

    def summary(self) -> Analysis:
        """The analysis of the best moves, which holds those of all the moves."""
        best = max(self.by_move.values(), key=lambda found: found.rank)
        ties = [move for move, found in self.by_move.items() if found.rank == best.rank]
        if self.unproven() and best.value != "win":  # an unproven move may yet be better
            best = replace(best, value="unknown", plies=None)
        return replace(
            best,
            lines={move: self.by_move[move].lines[move] for move in ties},
            nodes=self.nodes,
            out_of_time=self.out_of_time,
            each_move=self.by_move,
        )


def _lines(moves: Sequence[Move]) -> dict[Move, tuple[Move, ...]]:
    """Lines that end at their first move."""
    return {move: (move,) for move in moves}
