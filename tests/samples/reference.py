"""Plain searches with no pruning, to hold the real ones against."""

from functools import cache


def reachable(board):
    """Every position, with one list of moves that leads to it."""
    paths = {board: ()}
    frontier = [board]
    for position in frontier:
        for move in position.legal_moves():
            if (after := position.play(move)) not in paths:
                paths[after] = (*paths[position], move)
                frontier.append(after)
    return paths


def perft(board, depth):
    moves = board.legal_moves()
    return len(moves) if depth == 1 else sum(perft(board.play(m), depth - 1) for m in moves)


@cache
def score(board):
    """For side 0: 1000 less the plies to a win, the negative of that for a loss, or 0."""
    if outcome := board.outcome():
        return {0: 1000, 1: -1000, None: 0}[outcome.winner]
    return _a_ply_later(_best(board, [score(board.play(move)) for move in board.legal_moves()]))


def _best(board, scores):
    return max(scores) if board.to_move() == 0 else min(scores)


def _a_ply_later(value):
    if value > 0:
        return value - 1
    if value < 0:
        return value + 1
    return 0


def best_moves(board):
    scores = {move: score(board.play(move)) for move in board.legal_moves()}
    best = _best(board, scores.values())
    return {move for move in scores if scores[move] == best}


def solution(board, for_side_0=None):
    """The value for the side to move, and the plies to it."""
    if for_side_0 is None:
        for_side_0 = score(board)
    own = for_side_0 if board.to_move() == 0 else -for_side_0
    if own == 0:
        return "draw", None
    return "win" if own > 0 else "loss", 1000 - abs(own)


def solution_with_loops(root):
    """By repeating the minimax step until nothing changes. Endless play is a draw."""
    scores = {board: score(board) if board.outcome() else 0 for board in reachable(root)}
    for _ in range(2 * len(scores)):
        before = dict(scores)
        for board in scores:
            if moves := board.legal_moves():
                best = _best(board, [before[board.play(move)] for move in moves])
                scores[board] = _a_ply_later(best)
    return solution(root, scores[root])
