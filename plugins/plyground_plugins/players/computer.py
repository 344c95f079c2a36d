"""The player that picks the best way to play a board, and its levels."""

import math
import time
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import plyground
from plyground import (
    Analysis,
    Board,
    Choice,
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
    hasty_choice,
    require_positive,
    seconds_for,
)

if TYPE_CHECKING:
    from plyground import Adviser

_LAST_FIXED_LEVEL = 6
_BEST_LEVEL = 10
_OVERLOOK_RATE = 0.6  # the chance that a move made in haste ignores a threat


class Ladder(NamedTuple):
    """The levels of one kind of search that have a fixed effort, in nodes or in simulations."""

    is_monte_carlo: bool
    least_effort: int
    effort_per_second: int
    """About what the best level does. This is a constant, so that every machine plays alike."""
    heights: tuple[float, ...]
    """For each level, how far its effort is from the least to the best level's, on a log scale."""
    lapse_rates: tuple[float, ...]
    """For each level, the share of its moves that are made in haste, with no search."""

    def effort(self, level: int, seconds: float) -> int:
        """What a level spends on a move, if the best level would have this long."""
        most = max(self.least_effort, seconds * self.effort_per_second)
        return round(_between(self.least_effort, most, self.heights[level - 1]))


_ALPHA_BETA = Ladder(
    is_monte_carlo=False,
    least_effort=1,
    effort_per_second=25_000,
    heights=(0, 0, 0, 0.52, 0.57, 0.62),
    lapse_rates=(0.9, 0.62, 0.33, 0.16, 0.06, 0),
)
_MONTE_CARLO = Ladder(
    is_monte_carlo=True,
    least_effort=7,
    effort_per_second=5_000,
    heights=(0, 0, 0.11, 0.23, 0.37, 0.52),
    lapse_rates=(0.8, 0.27, 0.13, 0.05, 0.01, 0),
)


class Computer:
    """Plays any board as well as it can.

    It uses the board's engine; or else a model that was trained for the board; or else minimax or
    Monte Carlo tree search, whichever suits. Choose a level, from 1 for a beginner to 10 for its
    best. Only levels from 7 use a model. It has one second a move, or `seconds`.
    """

    def __init__(
        self,
        level: Literal[1, 2, 3, 4, 5, 6, 7, 8, 9, 10] | None = None,
        seconds: float | None = None,
        use_model: bool = True,
        *,
        registry: Registry,
    ) -> None:
        require_positive(seconds=seconds)
        self._level = level or _BEST_LEVEL
        self._fixed_level = min(self._level, _LAST_FIXED_LEVEL)
        self._seconds = seconds
        self._use_model = _may_use_model(level, use_model)
        self._registry = registry
        self._minimax = Minimax(level=level, seconds=seconds, registry=registry)
        # Every process loads this module, and most never search. So the search is imported here.
        _ = plyground.Adviser
        self._adviser: Adviser | None = None

    def prepare(self, board: Board) -> None:
        """Let an engine or a solver compile before the clock starts."""
        self._minimax.prepare(board)

    def __call__(self, turn: Turn) -> Choice:
        if self._adviser is None:
            self._adviser = plyground.Adviser(
                turn.board_spec, registry=self._registry, use_model=self._use_model
            )
        adviser = self._adviser
        can_evaluate = adviser.can_evaluate(turn.board)
        is_plain_best = self._level == _BEST_LEVEL and not adviser.trained
        if can_evaluate and (is_plain_best or self._has_bundled_engine(turn.board)):
            return self._minimax(turn)  # whose levels are made for those engines

        ladder = _ALPHA_BETA if can_evaluate else _MONTE_CARLO
        lapse_rate = ladder.lapse_rates[self._fixed_level - 1]
        if lapse_rate and turn.rng.random() < lapse_rate:
            return hasty_choice(turn, _OVERLOOK_RATE)
        found = self._search(adviser, turn, ladder)
        move = chosen(found, turn)
        return Choice(move, explanation(found, move))

    def _has_bundled_engine(self, board: Board) -> bool:
        """No other engine counts, or a rubric's baseline would depend on what else is installed."""
        bundled = [entry.target for entry in self._registry.engines if entry.is_bundled]
        return any(engine.accepts(board) for engine in bundled)

    def _search(self, adviser: "Adviser", turn: Turn, ladder: Ladder) -> Analysis:
        """Levels 7 to 9 time level 6, and then take evenly longer, up to the best level's time.

        So they rise however fast the board and the machine are.
        """
        seconds = seconds_for(turn, self._seconds)
        if seconds is None:
            seconds = DEFAULT_SECONDS
        # A share of a game's clock differs from run to run, and so must not decide the effort.
        steady_seconds = seconds if turn.limit.clock is None else self._seconds or DEFAULT_SECONDS
        effort = ladder.effort(self._fixed_level, steady_seconds)
        if self._level <= _LAST_FIXED_LEVEL:
            return _with_fixed_effort(adviser, turn, ladder, effort, turn.limit.seconds)

        if self._level < _BEST_LEVEL:
            began = time.perf_counter()
            found = _with_fixed_effort(adviser, turn, ladder, effort, seconds)
            taken = time.perf_counter() - began
            if found.is_proven or 2 * taken > seconds:
                return found
            height = (self._level - _LAST_FIXED_LEVEL) / (_BEST_LEVEL - _LAST_FIXED_LEVEL)
            wanted = _between(taken, seconds, height)
            if ladder.is_monte_carlo and not adviser.trained:  # it goes on with the same tree
                wanted -= taken
            seconds = min(wanted, seconds - taken)
        limit = Limit(seconds=seconds, nodes=turn.limit.nodes, stop=turn.limit.stop)
        return adviser.analyse(turn.board, limit, rng=turn.rng)


def _with_fixed_effort(
    adviser: "Adviser", turn: Turn, ladder: Ladder, effort: int, seconds: float | None
) -> Analysis:
    if ladder.is_monte_carlo:
        limit = Limit(nodes=effort, seconds=seconds, stop=turn.limit.stop)
        return adviser.monte_carlo.analyse(turn.board, limit, rng=turn.rng)
    nodes = max(effort, len(turn.board.legal_moves()))  # a look at each move is the least
    return analyse(turn.board, nodes=nodes, seconds=seconds, stop=turn.limit.stop)


def _between(low: float, high: float, height: float) -> float:
    """The number that is `height` of the way from `low` to `high`, on a log scale."""
    return low * math.pow(high / low, height)


def _may_use_model(level: int | None, use_model: bool) -> bool:
    """A level with a fixed effort has to play alike on every machine."""
    return use_model and (level or _BEST_LEVEL) > _LAST_FIXED_LEVEL


def _files(
    board: str, registry: Registry, level: int | None, seconds: float | None, use_model: bool
) -> list[Path]:
    if not _may_use_model(level, use_model):
        return []
    trained = plyground.Adviser(board, registry=registry).trained
    return [trained.file] if trained else []


def _why_effort_varies(level: int | None, seconds: float | None, use_model: bool) -> str:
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
        files=_files,
    )
