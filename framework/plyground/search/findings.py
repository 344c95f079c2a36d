"""What a search by simulations found, as an `Analysis`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from plyground.core.analysis import Analysis, Value
from plyground.core.moves import Move

_MAX_GUESS = 0.99  # only a proof scores 1
_VALUES: dict[float, Value] = {1.0: "win", 0.0: "draw", -1.0: "loss"}


def proven_move(line: Sequence[Move], score: float, plies: int, visits: int) -> Analysis:
    """The first move of a line, after which the game ends in so many plies, for the mover."""
    length = None if score == 0 else plies + 1
    return Analysis.proven(_VALUES[score], length, lines={line[0]: tuple(line)}, nodes=visits)


def guessed_move(line: Sequence[Move], score: float, margin: float, visits: int) -> Analysis:
    """The first move of a line whose result is not known."""
    return Analysis(
        lines={line[0]: tuple(line)},
        score=max(-_MAX_GUESS, min(_MAX_GUESS, score)),
        margin=margin,
        depth=len(line),
        nodes=visits,
    )


def findings(moves: Mapping[Move, Analysis], best_move: Move, *, is_proven: bool) -> Analysis:
    """The best move's analysis, which holds those of all the moves."""
    each_move = dict(moves)
    best = each_move[best_move]
    # The moves that were searched least have met the weakest replies, so they may look the best.
    guesses = {m: each for m, each in each_move.items() if not each.is_proven and m != best_move}
    highest = max((each.score for each in guesses.values()), default=-1.0)
    excess = max(0.0, highest - best.score + 0.01)
    for move, each in guesses.items():
        each_move[move] = replace(each, score=max(-1.0, each.score - excess))
    if not is_proven:  # an unproven move may yet be better than a sure draw
        best = replace(best, value="unknown")
    return replace(best, each_move=each_move)
