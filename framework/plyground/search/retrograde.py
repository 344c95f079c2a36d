"""Retrograde analysis: solving a small game whole, backwards from its ends.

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
    root: Board, max_positions: int, deadline: float = math.inf
) -> dict[Hashable, Solution] | None:
    """The value of every live board that `root` leads to, by the board's key.

    It gives None if there are too many boards, or if the deadline comes first.
    """
    parents: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
    mover: dict[Hashable, Side] = {}
    undecided_moves: dict[Hashable, int] = {}
    decided: dict[Hashable, tuple[Side, int]] = {}  # the winner, and the plies to the end

    # Go forwards, to find every board and the boards that lead to it.
    unvisited = [root]
    while unvisited:
        if len(parents) > max_positions or time.perf_counter() > deadline:
            return None
        board = unvisited.pop()
        key = board.key()
        legal = board.legal_moves()
        mover[key] = board.to_move()
        undecided_moves[key] = len(legal)
        for move in legal:
            child = board.play(move)
            outcome = child.outcome()
            if outcome:
                child_key: Hashable = outcome  # all games that end alike can share one entry
                if outcome.winner is not None:
                    decided[child_key] = outcome.winner, 0
            else:
                child_key = child.key()
                if child_key not in parents and child_key not in mover:
                    unvisited.append(child)
            parents[child_key].append(key)

    # Go backwards, nearest the end first. A board is won by its first move to be decided for the
    # mover, which is the quickest. It is lost by its last move to be decided, the slowest.
    queue = deque(decided)
    while queue:
        key = queue.popleft()
        winner, plies = decided[key]
        for parent in parents[key]:
            undecided_moves[parent] -= 1
            if parent in decided:
                continue
            if mover[parent] == winner or undecided_moves[parent] == 0:
                decided[parent] = winner, plies + 1
                queue.append(parent)

    values = dict.fromkeys(mover, Solution("draw"))
    for key, (winner, plies) in decided.items():
        if key in mover:
            values[key] = Solution("win" if winner == mover[key] else "loss", plies)
    return values
