"""The player that picks the best way to play a board, and its levels."""

import math
import time
from typing import TYPE_CHECKING, Literal, NamedTuple

import plyground
from plyground import (
    Analysis,
    Board,
    Choice,
    Engine,
    Limit,
    RegisterPlayer,
    Registry,
    Turn,
    analyse,
    hookimpl,
)
from plyground_plugins.players.minimax import LEVELS, Minimax
from plyground_plugins.players.searching import (
    DEFAULT_SECONDS,
    chosen,
    explanation,
    hasty_move,
    require_positive,
)

if TYPE_CHECKING:
    from plyground import Adviser

_LAST_FIXED_LEVEL = 6
_BEST_LEVEL = 10
# What a second is taken to hold, where it must become a count that is the same on every machine.
_NODES_PER_SECOND = 25_000
_SIMULATIONS_PER_SECOND = 5_000


class Step(NamedTuple):
    """A level of fixed effort."""

    power: float
    """Where the best level would look at N positions, this one looks at N to this power."""
    lapse_rate: float = 0.0
    """The share of its moves that are made in haste, with no search."""


_ALPHA_BETA_STEPS = {
    1: Step(0.0, 0.75),
    2: Step(0.0, 0.45),
    3: Step(0.0, 0.2),
    4: Step(0.5, 0.15),
    5: Step(0.55, 0.05),
    6: Step(0.62),
}
_MONTE_CARLO_STEPS = {
    1: Step(0.2, 0.7),
    2: Step(0.27, 0.4),
    3: Step(0.35, 0.2),
    4: Step(0.43, 0.08),
    5: Step(0.52),
    6: Step(0.62),
}


class Computer:
    """Plays any board as well as it can.

    It uses the board's engine, or else minimax or Monte Carlo tree search, whichever suits. Choose
    a level, from 1 for a beginner to 10 for its best. It has one second a move, or `seconds`.
    """

    def __init__(
        self,
        level: Literal[1, 2, 3, 4, 5, 6, 7, 8, 9, 10] | None = None,
        seconds: float | None = None,
        *,
        registry: Registry,
    ) -> None:
        require_positive(seconds=seconds)
        self._level = level or _BEST_LEVEL
        self._seconds = seconds or DEFAULT_SECONDS
        self._registry = registry
        self._minimax = Minimax(level=level, seconds=seconds, registry=registry)
        # Every process loads this module, and most never search. So the search is imported here.
        self._adviser_class = plyground.Adviser
        self._adviser: Adviser | None = None

    def prepare(self, board: Board) -> None:
        """Let an engine or a solver compile before the clock starts."""
        self._minimax.prepare(board)

    def __call__(self, turn: Turn) -> Choice:
        if self._adviser is None:
            self._adviser = self._adviser_class(turn.board_spec, registry=self._registry)
        can_evaluate = self._adviser.can_evaluate(turn.board)
        if can_evaluate and (self._level == _BEST_LEVEL or self._has_engine(turn.board)):
            return self._minimax(turn)  # whose levels are made for the bundled engines

        steps = _ALPHA_BETA_STEPS if can_evaluate else _MONTE_CARLO_STEPS
        step = steps[min(self._level, _LAST_FIXED_LEVEL)]
        if step.lapse_rate and turn.rng.random() < step.lapse_rate:
            move = hasty_move(turn.board, step.lapse_rate, turn.rng)
            return Choice(move, {"depth": 0, "line": [move]})
        found = self._search(self._adviser, turn, step, can_evaluate)
        move = chosen(found, turn)
        return Choice(move, explanation(found, move))

    def _has_engine(self, board: Board) -> bool:
        """Only an engine that says which boards it is for counts, since others accept them all."""
        engines: list[Engine] = [entry.target for entry in self._registry.engines]
        return any(type(e).accepts is not Engine.accepts and e.accepts(board) for e in engines)

    def _search(self, adviser: "Adviser", turn: Turn, step: Step, can_evaluate: bool) -> Analysis:
        """From level 6 to the best, each level multiplies the time by the same factor.

        So the levels are evenly spaced, however fast the board and the machine are.
        """
        seconds = min(self._seconds, turn.limit.seconds or math.inf)
        cutoff = turn.limit.seconds if self._level <= _LAST_FIXED_LEVEL else seconds
        if self._level < _BEST_LEVEL:
            began = time.perf_counter()
            if can_evaluate:
                nodes = round((seconds * _NODES_PER_SECOND) ** step.power)
                nodes = max(nodes, len(turn.board.legal_moves()))
                found = analyse(turn.board, nodes=nodes, seconds=cutoff, stop=turn.limit.stop)
            else:
                nodes = math.ceil((seconds * _SIMULATIONS_PER_SECOND) ** step.power)
                limit = Limit(nodes=nodes, seconds=cutoff, stop=turn.limit.stop)
                found = adviser.monte_carlo.analyse(turn.board, limit, rng=turn.rng)
            taken = time.perf_counter() - began
            if self._level <= _LAST_FIXED_LEVEL or found.is_proven or 2 * taken > seconds:
                return found
            progress = (self._level - _LAST_FIXED_LEVEL) / (_BEST_LEVEL - _LAST_FIXED_LEVEL)
            seconds = min(taken * (seconds / taken) ** progress, seconds - taken)
        limit = Limit(seconds=seconds, nodes=turn.limit.nodes, stop=turn.limit.stop)
        return adviser.analyse(turn.board, limit, rng=turn.rng)


def _why_effort_varies(level: int | None, seconds: float | None) -> str:
    if level is None or level > _LAST_FIXED_LEVEL:
        return (
            f"it plays by the clock; give it a level up to {_LAST_FIXED_LEVEL}, "
            "as in computer:level=4"
        )
    return ""


@hookimpl
def register_players(register: RegisterPlayer) -> None:
    register(
        "computer",
        Computer,
        title="Computer",
        order=5,
        levels={number: level.description for number, level in LEVELS.items()},
        fixed_effort=_why_effort_varies,
    )
