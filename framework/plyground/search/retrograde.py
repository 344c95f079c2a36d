"""Solving a small game whole, backwards from its ends.

Where play can go round for ever, alpha-beta always meets its horizon, and so never proves a draw.
Scoring a repetition as a draw would put values in its table that depend on the path. Working
backwards has neither problem: what is never found to be won or lost is a draw.
"""

import math
import time
from collections import defaultdict, deque
from collections.abc import Hashable

from plyground.core.analysis import Solution
from plyground.core.board import Board
from plyground.core.moves import Side


def solve_backwards(
    root: Board, most: int, deadline: float = math.inf
) -> dict[Hashable, Solution] | None:
    """The value, by key, of every live board that `root` leads to; None if there are too many."""
    parents: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
    mover: dict[Hashable, Side] = {}
    open_moves: dict[Hashable, int] = {}
    decided: dict[Hashable, tuple[Side, int]] = {}  # the winner, and plies to the end

    unseen = [root]
    while unseen:
        if len(parents) > most or time.perf_counter() > deadline:
            return None
        board = unseen.pop()
        key = board.key()
        mover[key], open_moves[key] = board.to_move(), len(board.legal_moves())
        for move in board.legal_moves():
            child = board.play(move)
            outcome = child.outcome()
            # Finished boards need only their winner, whatever their keys are.
            child_key = outcome or child.key()
            if outcome and outcome.winner is not None:
                decided[child_key] = outcome.winner, 0
            elif not outcome and child_key not in parents and child_key not in mover:
                unseen.append(child)
            parents[child_key].append(key)

    # Nearest the end first: a win is settled by its quickest move, and a loss by its slowest.
    queue = deque(decided)
    while queue:
        key = queue.popleft()
        winner, plies = decided[key]
        for parent in parents[key]:
            open_moves[parent] -= 1
            if parent not in decided and (mover[parent] == winner or not open_moves[parent]):
                decided[parent] = winner, plies + 1
                queue.append(parent)

    values = dict.fromkeys(mover, Solution("draw"))
    for key in mover.keys() & decided.keys():
        winner, plies = decided[key]
        values[key] = Solution("win" if winner == mover[key] else "loss", plies)
    return values
