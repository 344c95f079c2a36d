"""What a game gives the search: its rules, its evaluation, and what may be pruned."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from plyground_plugins.engines.jit.compiling import inlined
from plyground_plugins.engines.jit.intrinsics import Int, Word
from plyground_plugins.engines.jit.table import State

Position: TypeAlias = Any
"""The search only passes it back to its game. It may be a tuple of words, or a record."""

INFINITE = 32_000
NO_SCORE = INFINITE + 1
PROOF = 64
"""The depth `PROOF + n` asks for n plies that reach the end of the game, with nothing pruned."""
FINISHED = 127
"""The depth that follows the last one worth searching."""


@inlined
def _one_ply(move: Word, count: int) -> int:
    return 1


@inlined
def _no_bonus(state: State, position: Position, move: Word, depth: int) -> int:
    return 0


@inlined
def _no_static_cutoff(state: State, position: Position, depth: int, beta: int) -> bool:
    return False


@inlined
def _no_null_move(state: State, position: Position, depth: int, beta: int) -> int:
    return 0


@inlined
def _unchanged(position: Position) -> Position:
    return position


@inlined
def _no_probcut(position: Position, depth: int) -> tuple[int, int]:
    return Int(0), Int(0)  # for a plain 0, Numba would compile a second copy of the search


@inlined
def _never_futile(
    state: State, position: Position, move: Word, depth: int, tried: int, alpha: int
) -> bool:
    return False


@dataclass(frozen=True, kw_only=True)
class CompiledGame:
    """The compiled functions that make the search a game's own. Every move changes the mover."""

    # Sizes.
    fields: list[Any]
    """What the game keeps in a thread's state, as NumPy writes a record. One field is `root`."""
    max_moves: int
    """The length of a list of moves. The game must never write more."""
    history_slots: int

    # The rules.
    root_of: Callable[[State], Position]
    list_moves: Callable[[Position, Any], int]
    """Write the moves, a word each, through a pointer, and count them. With none, it is over."""
    play: Callable[[Position, Word], Position]
    """The result need last only until another move is played from the same position."""
    key_of: Callable[[Position], Word]
    """The position's key in the transposition table."""
    final_score: Callable[[Position, int], int]
    """The score of a position with no moves, at a ply."""

    # Scores.
    evaluate: Callable[[State, Position], int]
    leaf_score: Callable[[State, Position, int, int, int, int], int]
    """Given depth, ply, alpha and beta: the score if the search ends here, or else `NO_SCORE`.

    This is the place for draw rules, a quiescence search or an endgame solver.
    """

    # How deep to search.
    next_depth: Callable[[Position, int, int], int]
    """Given a depth and its score: the depth to search next, or `FINISHED`."""
    aspiration_window: int
    """How far the score usually moves from one depth to the next."""
    depth_cost: Callable[[Word, int], int] = _one_ply
    """The depth that a move uses up, given how many moves there were. An extension costs 0."""
    reduction: Callable[[State, Position, Word, int, int, int, bool], int]
    """A late move's reduction, given its rank, the depth, the moves tried and if this is the PV."""

    # The order of moves.
    history_slot: Callable[[Word], int]
    """A move's index in the history tables."""
    order_bonus: Callable[[State, Position, Word, int], int] = _no_bonus
    """What to add to a move's history at a depth. The sum is its rank, and the highest is first."""
    follow_ups: int = 0
    """For how many of the moves before it a move has a history of its own: 0, 1 or 2."""

    # Pruning. Each kind is off unless a game gives it.
    static_cutoff: Callable[[State, Position, int, int], bool] = _no_static_cutoff
    """Given depth and beta: whether the position looks too good to need a search."""
    null_reduction: Callable[[State, Position, int, int], int] = _no_null_move
    """Given depth and beta: how much less deep to search after a null move, or 0 to try none."""
    play_null: Callable[[Position], Position] = _unchanged
    """The position after a null move, which gives the opponent two moves in a row."""
    probcut: Callable[[Position, int], tuple[int, int]] = _no_probcut
    """A lesser depth, and a margin by which its score seldom misses. No margin means no test."""
    is_futile: Callable[[State, Position, Word, int, int, int], bool] = _never_futile
    """Given the depth, the moves tried and alpha: whether a move looks too bad to search."""
