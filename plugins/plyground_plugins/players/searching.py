"""What the players that search have in common."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

from plyground import (
    Analysis,
    Board,
    Choice,
    Limit,
    Move,
    Turn,
    has_won,
    is_safe,
    other,
    winning_moves,
)

_Bound = TypeVar("_Bound", int, float)

DEFAULT_SECONDS = 1.0
_MAX_REPORTED_MOVES = 30


def require_positive(**options: float | None) -> None:
    """Refuse an option that was given as 0 or less."""
    for name, value in options.items():
        if value is not None and value <= 0:
            raise ValueError(f"{name} must be more than 0, not {value}")


def tighter(*bounds: _Bound | None) -> _Bound | None:
    """The least of some bounds, where None is no bound."""
    return min((bound for bound in bounds if bound is not None), default=None)


def seconds_for(turn: Turn, wanted: float | None) -> float | None:
    """The time to think on a turn, for a player whose option `seconds` is `wanted`."""
    if wanted is None and not turn.limit.binding:
        wanted = DEFAULT_SECONDS
    return tighter(wanted, turn.limit.seconds)


def tree_limit(turn: Turn, simulations: int | None, seconds: float | None) -> Limit:
    """What a tree search with these options may spend on a turn."""
    if simulations is None:
        seconds = seconds_for(turn, seconds)
    return Limit(
        seconds=tighter(seconds, turn.limit.seconds),
        nodes=tighter(simulations, turn.limit.nodes),
        stop=turn.limit.stop,
    )


def hasty_choice(turn: Turn, overlook_rate: float) -> Choice:
    """A move with no search, and what `play --explain` shows of it."""
    move = _hasty_move(turn.board, overlook_rate, turn.rng)
    return Choice(move, {"depth": 0, "line": [move]})


def _hasty_move(board: Board, overlook_rate: float, rng: Random) -> Move:
    """A beginner's move: it takes a win, and otherwise plays what looks natural, with no plan.

    It stops a threat, unless it overlooks that. On a large board it stays near the action.
    """
    if wins := winning_moves(board):
        return rng.choice(wins)
    legal = board.legal_moves()
    natural = board.promising_moves() or legal
    shuffled = rng.sample(natural, len(natural))
    if rng.random() < overlook_rate:
        # A board that sees a threat offers only the block. So take a move that would be natural
        # once the block had been made.
        planned = [move for move in board.play(shuffled[0]).promising_moves() if move in legal]
        return rng.choice(planned or shuffled)
    for move in shuffled:
        if is_safe(board, move):
            return move
    return shuffled[0]


def chosen(found: Analysis, turn: Turn) -> Move:
    """One of the best moves, at random."""
    moves: Sequence[Move] = found.moves
    if found.value == "loss" and found.plies == 2:
        moves = _most_stubborn(turn.board, moves)
    return moves[0] if len(moves) == 1 else turn.rng.choice(moves)  # seeding the rng is slow


def _most_stubborn(board: Board, moves: Sequence[Move]) -> list[Move]:
    """Of some moves that all allow a win in one, those that leave the fewest ways to win.

    Their values are equal, but a move that stops no threat looks like a blunder.
    """
    opponent = other(board.to_move())
    boards_after = {move: board.play(move) for move in moves}

    # A large board has no time for every reply to every move, so three moves show the threats.
    step = max(1, len(moves) // 3)
    threats: set[Move] = set()
    for move in moves[::step]:
        after = boards_after[move]
        threats.update(r for r in after.legal_moves() if has_won(opponent, after.play(r)))

    threats_left = {}
    for move, after in boards_after.items():
        playable = threats.intersection(after.legal_moves())
        threats_left[move] = sum(has_won(opponent, after.play(reply)) for reply in playable)
    fewest = min(threats_left.values())
    return [move for move in moves if threats_left[move] == fewest]


def explanation(found: Analysis, move: Move) -> dict[str, object]:
    """What `play --explain` shows."""
    info: dict[str, object] = {
        "depth": found.depth,
        "nodes": found.nodes,
        "score": round(found.score, 3),
        "line": list(found.lines[move]),
    }
    return info | _remarks(found)


def tree_explanation(found: Analysis) -> dict[str, object]:
    """What `play --explain` shows of a tree search."""
    visits = {move: each.nodes for move, each in found.each_move.items()}
    most_visited = sorted(visits, key=lambda move: (-visits[move], move not in found.lines))
    info: dict[str, object] = {
        "simulations": found.nodes,
        "reused": max(0, sum(visits.values()) - found.nodes),
        "score": round(found.score, 3),
        "line": list(found.lines[found.moves[0]]),
        "visits": {move: visits[move] for move in most_visited[:_MAX_REPORTED_MOVES]},
    }
    return info | _remarks(found)


def _remarks(found: Analysis) -> dict[str, object]:
    """The part of those which names any model, and says whether a proof or the clock ended it."""
    info: dict[str, object] = {}
    if found.model:
        info["model"] = found.model
    if found.is_proven:
        info["value"] = found.value
        info["plies"] = found.plies
    if found.out_of_time:
        info["out_of_time"] = True
    return info
