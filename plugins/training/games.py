"""What training needs to know about the games on the shared search. Functions are compiled ones."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, cast

from plyground import load_board
from plyground_plugins.engines.alphabeta.game import CompiledGame, Position
from plyground_plugins.engines.alphabeta.searcher import AlphaBetaSearcher
from plyground_plugins.engines.checkers import evaluation as checkers_evaluation
from plyground_plugins.engines.checkers import game as checkers_game
from plyground_plugins.engines.checkers import searcher as checkers_searcher
from plyground_plugins.engines.checkers.bitboards import QUIET_SHIFT
from plyground_plugins.engines.chess import evaluation as chess_evaluation
from plyground_plugins.engines.chess import game as chess_game
from plyground_plugins.engines.chess import searcher as chess_searcher
from plyground_plugins.engines.chess.position import is_quiet
from plyground_plugins.engines.jit.compiling import inlined
from plyground_plugins.engines.jit.intrinsics import ZERO, Int, Word, copy_record
from plyground_plugins.engines.jit.table import State
from plyground_plugins.engines.othello import game as othello_game
from plyground_plugins.engines.othello import searcher as othello_searcher


class NetworkInputs(NamedTuple):
    """How a game's evaluation uses `alphabeta.network`."""

    width: int
    weight_decay: float
    """It is shared among all the steps, and keeps the network from learning games by heart."""
    cells_of: Callable[[Position], Any]
    views_of: Callable[[Position], tuple[int, int]]
    phase_of: Callable[[Position], int]
    fixed_score: Callable[[Position], int]
    """The part of the evaluation that is not fitted."""
    is_calm: Callable[[Position, Word], bool]
    """Given its best move: whether a position is one that the network should learn to score."""


@dataclass(frozen=True, kw_only=True)
class TrainedGame:
    """One game, and how its training games are played."""

    name: str
    rules: CompiledGame
    start: Any
    make_searcher: Callable[[Any], AlphaBetaSearcher]
    """From weights."""
    weights_file: Path
    network: NetworkInputs | None
    """Othello has patterns instead."""
    set_root: Callable[[State, Position], None]
    draw_facts: Callable[[Position], tuple[Word, int, bool]]
    """The repetition key, the plies without progress, and whether nobody can win any more."""

    random_plies: tuple[int, int]
    """The fewest and the most with which a game starts."""
    exploration: float
    """The share of moves that are made at random, since a search meets many bad positions too."""
    idle_plies: int
    """A training game is given up after this many without progress."""
    standing_score: float = math.inf
    """It is then a draw, unless the score is this high: a quick search fails to win won endings."""
    decided_score: int
    """A training game is also given up at this score."""
    td_lambda: float
    idle_lambda: float
    """The same after a move with no progress. If it is high, a lead that goes nowhere is a draw."""
    tanh_scale: float = 0.0
    """Targets are the tanh of a score divided by this. If it is 0, they are plain scores."""


@inlined
def _set_words(state: State, position: Position) -> None:
    state.root[0], state.root[1], state.root[2] = position


@inlined
def _set_record(state: State, position: Position) -> None:
    copy_record(state.root, position)


@inlined
def _chess_draw_facts(position: Position) -> Any:
    return position.key, Int(position.quiet_plies), chess_game.is_dead(position)


@inlined
def _checkers_draw_facts(position: Position) -> Any:
    return checkers_game.repetition_key(position), Int(position[2] >> QUIET_SHIFT), False


@inlined
def _no_draws(position: Position) -> Any:
    return ZERO, 0, False


@inlined
def _is_calm_chess(position: Position, best_move: Word) -> Any:
    return is_quiet(best_move) and not position.checkers and not chess_evaluation.is_hunt(position)


@inlined
def _is_calm_checkers(position: Position, best_move: Word) -> Any:
    return not checkers_game.must_capture(position)


_CHESS = TrainedGame(
    name="chess",
    rules=chess_game.CHESS,
    start=chess_searcher.position_of(cast(Any, load_board("chess"))),
    make_searcher=chess_searcher.ChessSearcher,
    weights_file=chess_searcher.WEIGHTS,
    network=NetworkInputs(
        width=chess_evaluation.WIDTH,
        weight_decay=1500,
        cells_of=chess_evaluation.cells_of,
        views_of=chess_evaluation.views_of,
        phase_of=chess_evaluation.phase_of,
        fixed_score=chess_evaluation.material_lead,
        is_calm=_is_calm_chess,
    ),
    set_root=_set_record,
    draw_facts=_chess_draw_facts,
    random_plies=(4, 9),
    exploration=0.01,
    idle_plies=40,
    decided_score=1200,
    td_lambda=0.6,
    idle_lambda=0.6,
    tanh_scale=400.0,
)
_CHECKERS = TrainedGame(
    name="checkers",
    rules=checkers_game.CHECKERS,
    start=checkers_searcher.position_of(cast(Any, load_board("checkers"))),
    make_searcher=checkers_searcher.CheckersSearcher,
    weights_file=checkers_searcher.WEIGHTS,
    network=NetworkInputs(
        width=checkers_evaluation.WIDTH,
        weight_decay=300,
        cells_of=checkers_evaluation.cells_of,
        views_of=checkers_evaluation.views_of,
        phase_of=checkers_evaluation.phase_of,
        fixed_score=checkers_evaluation.material_score,
        is_calm=_is_calm_checkers,
    ),
    set_root=_set_words,
    draw_facts=_checkers_draw_facts,
    random_plies=(3, 10),
    exploration=0.03,
    idle_plies=24,
    standing_score=250,
    decided_score=1000,
    td_lambda=0.6,
    idle_lambda=0.95,
    tanh_scale=320.0,
)
_OTHELLO = TrainedGame(
    name="othello",
    rules=othello_game.OTHELLO,
    start=othello_searcher.position_of(cast(Any, load_board("othello"))),
    make_searcher=othello_searcher.OthelloSearcher,
    weights_file=othello_searcher.WEIGHTS,
    network=None,
    set_root=_set_words,
    draw_facts=_no_draws,
    random_plies=(6, 20),
    exploration=0.02,
    idle_plies=1,
    decided_score=1000,
    td_lambda=0.95,  # with no fixed score, only the end of the game can teach its beginning
    idle_lambda=0.95,
)
GAMES = {game.name: game for game in (_CHESS, _CHECKERS, _OTHELLO)}
