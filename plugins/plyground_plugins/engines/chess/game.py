"""What the shared search needs to know about chess. `CompiledGame` explains each function.

The search knows every draw: stalemate, repetition, fifty moves and too little material. It scores
a draw as 0, and never proves one. Each margin here is in hundredths of a pawn.
"""

from typing import Any

import numpy as np

from plyground_plugins.engines.alphabeta.game import (
    FINISHED,
    NO_SCORE,
    PROOF,
    CompiledGame,
    Position,
)
from plyground_plugins.engines.alphabeta.network import network_fields
from plyground_plugins.engines.alphabeta.state import is_repetition
from plyground_plugins.engines.chess.bitboards import DARK_SQUARES
from plyground_plugins.engines.chess.evaluation import WIDTH, evaluate
from plyground_plugins.engines.chess.exchange import gains_at_least
from plyground_plugins.engines.chess.moves import MAX_MOVES, list_moves
from plyground_plugins.engines.chess.position import (
    BISHOP,
    KING,
    KNIGHT,
    NULL_MOVE,
    PAWN,
    POSITION,
    QUEEN,
    end_of,
    is_quiet,
    piece_of,
    play,
    play_null,
    promotion_of,
    straight_sliders,
)
from plyground_plugins.engines.chess.quiescence import capture_rank, quiescence
from plyground_plugins.engines.jit.compiling import inlined
from plyground_plugins.engines.jit.intrinsics import Int, Word, neighbour, on_stack, popcount
from plyground_plugins.engines.jit.searcher import MAX_PLY
from plyground_plugins.engines.jit.table import WIN, State

DRAW_PLIES = 100
"""The game is drawn after this many plies with no capture and no pawn moved."""
_NEAR_DRAW_PLIES = 80  # from here on, the plies that are left matter too much for a key to omit

_QUIET_SLOTS = KING * 64
_CAPTURE_RANK = 1 << 20  # more than any history
_LOGARITHMS = np.log(np.arange(MAX_MOVES).clip(1))


@inlined
def _root_of(state: State) -> Position:
    return state.root


@inlined
def _key_of(position: Position) -> Word:
    if position.play_on:
        return ~position.key
    if position.quiet_plies >= _NEAR_DRAW_PLIES:
        return position.key ^ Word(position.quiet_plies)
    return position.key


@inlined
def _final_score(position: Position, ply: int) -> int:
    return ply - WIN if position.checkers else 0


@inlined
def is_dead(position: Position) -> Any:
    """Whether neither side could ever mate: one knight is left, or bishops of one colour."""
    if position.kinds[PAWN] | straight_sliders(position):
        return False
    knights = position.kinds[KNIGHT]
    bishops = position.kinds[BISHOP]
    if knights:
        return popcount(knights | bishops) == 1
    return not bishops & DARK_SQUARES or not bishops & ~DARK_SQUARES


@inlined
def _leaf_score(
    state: State, position: Position, depth: int, ply: int, alpha: int, beta: int
) -> Any:
    if is_repetition(state, position.key, ply, position.reversible_plies) or is_dead(position):
        return 0
    if position.quiet_plies >= DRAW_PLIES and not position.play_on:
        has_moves = list_moves(position, on_stack(np.uint64, MAX_MOVES))
        return 0 if has_moves else _final_score(position, ply)  # a mate comes before the draw
    if depth > 0:
        if not position.checkers:
            evaluate(state, position)  # for `_is_improving` to read, two plies on
        return NO_SCORE
    return quiescence(state, position, ply, alpha, beta)


@inlined
def _next_depth(position: Position, depth: int, score: int) -> int:
    """Go on past the first mate that is found, as pruning may have hidden a quicker one."""
    mate_distance = WIN - abs(score)
    if depth >= min(PROOF - 1, 2 * mate_distance + 8):
        return FINISHED
    return depth + 1


@inlined
def _history_slot(move: Word) -> Any:
    """There is a slot for each kind on each square, and another for a capture or a promotion."""
    slot = ((piece_of(move) >> 1) - PAWN) * 64 + end_of(move)
    return slot if is_quiet(move) else slot + _QUIET_SLOTS


@inlined
def _order_bonus(state: State, position: Position, move: Word, depth: int) -> Any:
    """Captures that lose nothing come first, then the quiet moves, and then the other captures."""
    if is_quiet(move):
        return 0
    if 0 < promotion_of(move) < QUEEN or not gains_at_least(position, move, Int(-50)):
        return 32 * capture_rank(move) - _CAPTURE_RANK
    return 32 * capture_rank(move) + _CAPTURE_RANK


@inlined
def _is_improving(state: State, position: Position) -> Any:
    """Whether the mover's score has risen since its last move. If so, less is pruned."""
    earlier = neighbour(position, -2)
    if position.checkers:
        return False
    return earlier.checkers != 0 or evaluate(state, position) > earlier.evaluation


@inlined
def _reduction(
    state: State, position: Position, move: Word, rank: int, depth: int, tried: int, is_pv: bool
) -> Any:
    """The later the move and the worse its history, the less deep it is searched."""
    unreduced_moves = 3 if is_pv else 2
    if depth < 3 or tried < unreduced_moves or rank > _CAPTURE_RANK // 2:
        return 0
    if not is_quiet(move):
        return 1
    plies = 0.9 + 0.45 * _LOGARITHMS[depth] * _LOGARITHMS[tried] - rank / 3000
    if is_pv:
        plies -= 1
    if neighbour(position, 1).checkers:  # the move, which has just been made, gives check
        plies -= 1
    if not _is_improving(state, position):
        plies += 0.7
    return max(0, min(Int(plies), depth - 2))


@inlined
def _static_cutoff(state: State, position: Position, depth: int, beta: int) -> Any:
    """Reverse futility pruning: the lead is more than so few plies are likely to undo."""
    if depth > 8 or position.checkers:
        return False
    margin = 50 * depth + 25
    if _is_improving(state, position):
        margin -= 50
    return evaluate(state, position) - margin >= beta


@inlined
def _null_reduction(state: State, position: Position, depth: int, beta: int) -> Any:
    """With only pawns, having to move is often a harm, so a null move would mislead."""
    pieces = position.sides[position.side] & ~(position.kinds[PAWN] | position.kinds[KING])
    if depth < 3 or position.checkers or position.last_move == NULL_MOVE or not pieces:
        return 0
    lead = evaluate(state, position) - beta
    if lead < 0:
        return 0
    return 4 + depth // 4 + min(lead // 200, 3)


@inlined
def _is_futile(
    state: State, position: Position, move: Word, depth: int, tried: int, alpha: int
) -> Any:
    """Near the leaves, skip a late quiet move, one that cannot catch up, and a loss of material."""
    if depth > 8:
        return False
    if not is_quiet(move):
        return not gains_at_least(position, move, -100 * depth)
    if not position.checkers:
        enough = 14 + 3 * depth * depth
        if tried >= (enough if _is_improving(state, position) else enough // 2):
            return True
        if evaluate(state, position) + 100 + 90 * depth <= alpha:
            return True
    return not gains_at_least(position, move, -50 * depth)


CHESS = CompiledGame(
    fields=[
        *network_fields(WIDTH),
        ("before_root", POSITION, 2),  # only for `_is_improving` to read
        ("root", POSITION),
        ("after_root", POSITION, MAX_PLY + 1),
    ],
    max_moves=MAX_MOVES,
    history_slots=2 * _QUIET_SLOTS,
    root_of=_root_of,
    list_moves=list_moves,
    play=play,
    key_of=_key_of,
    final_score=_final_score,
    evaluate=evaluate,
    leaf_score=_leaf_score,
    next_depth=_next_depth,
    aspiration_window=20,
    reduction=_reduction,
    history_slot=_history_slot,
    order_bonus=_order_bonus,
    follow_ups=2,
    static_cutoff=_static_cutoff,
    null_reduction=_null_reduction,
    play_null=play_null,
    is_futile=_is_futile,
)
