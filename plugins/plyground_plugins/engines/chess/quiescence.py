"""The quiescence search: once the depth has run out, captures go on until the position is quiet.

Otherwise a queen that had just taken a guarded pawn would seem to have won it.
"""

from typing import Any

import numpy as np

from plyground_plugins.engines.alphabeta.game import Position
from plyground_plugins.engines.alphabeta.ordering import TRIED
from plyground_plugins.engines.alphabeta.search import count_node_and_must_stop
from plyground_plugins.engines.chess.evaluation import evaluate
from plyground_plugins.engines.chess.exchange import VALUES, gains_at_least
from plyground_plugins.engines.chess.moves import MAX_MOVES, list_captures, list_moves
from plyground_plugins.engines.chess.position import (
    QUEEN,
    is_quiet,
    piece_of,
    play,
    promotion_of,
    victim_of,
)
from plyground_plugins.engines.jit.compiling import compiled, inlined
from plyground_plugins.engines.jit.intrinsics import Int, Word, on_stack
from plyground_plugins.engines.jit.searcher import MAX_PLY, index_of_highest
from plyground_plugins.engines.jit.table import DECISIVE, WIN, State


@compiled
def quiescence(state: State, position: Position, ply: int, alpha: int, beta: int) -> Any:
    """The mover's score: exact between alpha and beta, and a bound outside them."""
    if ply >= MAX_PLY:
        return evaluate(state, position)
    moves = on_stack(np.uint64, MAX_MOVES)
    if position.checkers:
        best_score = ply - WIN
        count = list_moves(position, moves)
    else:
        best_score = evaluate(state, position)  # standing pat: the mover need not capture
        if best_score >= beta:
            return best_score
        count = list_captures(position, moves)

    ranks = on_stack(np.int32, MAX_MOVES)
    for index in range(count):
        ranks[index] = capture_rank(moves[index])
    for _ in range(count):
        index = index_of_highest(ranks, count)
        ranks[index] = TRIED
        move = moves[index]
        if best_score > -DECISIVE and not _is_promising(position, move):
            continue
        if count_node_and_must_stop(state):
            break
        score = -quiescence(state, play(position, move), ply + 1, -beta, -max(alpha, best_score))
        best_score = max(best_score, score)
        if best_score >= beta:
            break
    return best_score


@inlined
def capture_rank(move: Word) -> Any:
    """The most valuable victim comes first, and for each victim the least valuable attacker."""
    return VALUES[victim_of(move)] + VALUES[promotion_of(move)] - piece_of(move)


@inlined
def _is_promising(position: Position, move: Word) -> Any:
    if is_quiet(move) or 0 < promotion_of(move) < QUEEN:
        return False
    return gains_at_least(position, move, Int(0))
