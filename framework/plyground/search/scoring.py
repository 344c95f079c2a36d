"""A score for every legal move of a board."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from plyground.core.analysis import Analysis, Solution
from plyground.core.board import Board
from plyground.core.moves import Move
from plyground.registry.catalog import Entry
from plyground.search.alphabeta import CERTAIN, OutOfBudget, Search, verdict
from plyground.search.engines import ask_engines
from plyground.search.solve import UNKNOWN, Prover, final_value, for_side

_FINALISTS = 4  # the moves that an engine looks at a second time, for longer


class MoveScorer:
    """Each move starts with the board's own guess, and each search improves on that."""

    def __init__(self, board: Board, deadline: float) -> None:
        self._board, self._side, self._deadline = board, board.to_move(), deadline
        self._after = {move: board.play(move) for move in board.legal_moves()}
        self._found: dict[Move, Analysis] = {}
        self._nodes, self._out_of_time = len(self._after), False
        for move, after in self._after.items():
            if ending := final_value(after):
                self._prove(move, ending)
            else:
                self._note(move, Analysis(lines={}, score=max(-1.0, min(1.0, after.evaluate()))))

    def run(
        self,
        max_depth: int,
        max_nodes: float,
        prover: Prover | None,
        engines: Sequence[Entry],
        threads: int,
    ) -> Analysis:
        """The best moves' analysis, which holds that of every move."""
        if not self._ask_engines(engines, threads):
            if prover:
                self._ask_solvers(prover)
            self._deepen(Search(deadline=self._deadline, max_nodes=max_nodes), max_depth)
        found = self._found
        best = max(found.values(), key=Analysis._rank)
        if self._open() and best.value != "win":  # an unproven move may yet be better
            best = replace(best, value="unknown", plies=None)
        top = max(map(Analysis._rank, found.values()))
        return replace(
            best,
            lines={move: each.lines[move] for move, each in found.items() if each._rank() == top},
            nodes=self._nodes,
            out_of_time=self._out_of_time,
            each_move=found,
        )

    def _ask_engines(self, engines: Sequence[Entry], threads: int) -> bool:
        """Whether an engine took the moves. Half of the time goes to a second look at the best."""
        for share in (0.5, 1.0):
            waiting = sorted(self._open(), key=lambda move: -self._found[move].score)
            if share == 1:
                del waiting[_FINALISTS:]
            elif len(waiting) <= _FINALISTS:
                continue
            for move, until in self._sharing(waiting, share):
                answer = ask_engines(engines, self._after[move], until, threads)
                if answer is None:
                    return False
                self._note(move, answer)
                self._nodes += answer.nodes
                self._out_of_time |= answer.out_of_time
        return True

    def _ask_solvers(self, prover: Prover) -> None:
        for move, until in self._sharing(self._open(), 0.6):
            solution = prover.ask_solvers(self._after[move], until)
            if solution == UNKNOWN:
                self._out_of_time = True
            elif solution:
                self._prove(move, solution)

    def _deepen(self, search: Search, max_depth: int) -> None:
        """Guesses are comparable only at one depth, so an unfinished pass adds just its proofs."""
        for depth in range(1, max_depth + 1):
            guesses = {}
            try:
                for move in self._open():
                    score = search.move_score(self._board, move, depth)
                    guess = Analysis(
                        lines={move: tuple(search.line(self._board, move, depth))},
                        score=max(-1.0, min(1.0, score / CERTAIN)),
                        depth=depth,
                    )
                    if search.proves(score, depth):
                        self._found[move] = guess._proven(verdict(score))
                    else:
                        guesses[move] = guess
            except OutOfBudget:
                self._out_of_time |= time.perf_counter() > self._deadline
                break
            self._found |= guesses
            if not guesses:
                break
        self._nodes += search.nodes

    def _sharing(self, moves: Sequence[Move], share: float) -> Iterator[tuple[Move, float]]:
        """Each move with its deadline. What one leaves of its time passes to the rest."""
        now = time.perf_counter()
        end = now + share * (self._deadline - now)
        for done, move in enumerate(moves):
            now = time.perf_counter()
            if done and now > self._deadline:
                self._out_of_time = True
                return
            yield move, now + (end - now) / (len(moves) - done)

    def _open(self) -> list[Move]:
        return [move for move, each in self._found.items() if each.value == "unknown"]

    def _prove(self, move: Move, solution: Solution) -> None:
        self._note(move, Analysis(lines={})._proven(solution))

    def _note(self, move: Move, reply: Analysis) -> None:
        """Take the analysis of the board after `move` as that of the move."""
        after = self._after[move]
        self._found[move] = Analysis(
            lines={move: (move, *next(iter(reply.lines.values()), ()))},
            score=reply.score if after.to_move() == self._side else 0.0 - reply.score,
            value=for_side(self._side, after, Solution(reply.value)),
            plies=None if reply.plies is None else reply.plies + 1,
            depth=reply.depth + 1,
            nodes=reply.nodes,
            out_of_time=reply.out_of_time,
        )
