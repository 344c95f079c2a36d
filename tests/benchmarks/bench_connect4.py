"""Is `minimax` perfect at Connect Four? The judge is BitBully, with its own book of 12 plies."""

import heapq
import random
import time

import bitbully
import numpy as np

from plyground import Position, load_board, play_match
from plyground_plugins.engines.connect4.book import BOOK_FILE, Book, key_of
from plyground_plugins.engines.connect4.bounds import Bounds, Budget, empties_of
from plyground_plugins.engines.connect4.null_window import NullWindowSolver
from tests.benchmarks.measure import report

GAMES = 200
DEEP_SAMPLE = 100  # past its book, BitBully needs a second or so for one of our hard boards
HUNTED = 1500
BOOK = Book(BOOK_FILE)
JUDGE = bitbully.BitBully(opening_book="12-ply-dist")


def main():
    check_book()
    first_against_perfect_play()
    for seconds in 1.0, 0.1:
        from_random_openings(seconds)
    solver = NullWindowSolver([(7, 6)])
    hunt_for_slow_boards(solver)
    rng = random.Random(0)
    openings = ["".join(rng.choices("1234567", k=5)) for _ in range(100)]
    time_exact_values(solver, "5 plies, where the book has only the winner", openings)


def check_book():
    """Every board that the judge can look up, and a sample of the rest, read by the format."""
    with np.load(BOOK_FILE) as saved:
        keys = np.cumsum(256 ** np.arange(8) @ saved["steps"])
        rows = np.column_stack([keys, saved["answers"][saved["choices"]]]).tolist()
    deep = [row for row in rows if sum(heights_of(row[0])) > 11]
    checked = [row for row in rows if sum(heights_of(row[0])) <= 11]
    checked += random.Random(0).sample(deep, min(DEEP_SAMPLE, len(deep)))
    wrong = 0
    for key, lower, upper, column in checked:
        board = bitbully.Board(grid_of(key))
        if not lower <= score_of(board) <= upper:
            wrong += 1
        if column > 0 and move_score(board, column) < lower:
            wrong += 1
    detail = f"{len(checked):,} of {len(rows):,} boards checked"
    report("book: wrong values and moves", wrong, "", detail=detail)
    report("book: size", BOOK_FILE.stat().st_size / 1e6, "MB")


def heights_of(key):
    return [key >> 42 + 3 * (6 - column) & 7 for column in range(7)]


def grid_of(key):
    """Columns from the bottom up, with 1 for the first player's stones and 2 for the second's."""
    heights = heights_of(key)
    grid = [[0] * 6 for _ in range(7)]
    mover = 1 + sum(heights) % 2
    for column in reversed(range(7)):
        for row in range(heights[column]):
            grid[column][row] = mover if key & 1 else 3 - mover
            key >>= 1
    return grid


def score_of(board):
    return (board.moves_left() + 1) // 2 if board.can_win_next() else JUDGE.mtdf(board)


def move_score(board, column):
    after = board.play_on_copy(column - 1)
    if after.is_game_over():
        return (board.moves_left() + 1) // 2 if after.has_win() else 0
    return -score_of(after)


def judges_board(moves):
    return bitbully.Board([int(move) - 1 for move in moves])


def perfect(turn):
    board = judges_board(turn.history)
    scores = {move: move_score(board, int(move)) for move in turn.board.legal_moves()}
    return turn.rng.choice([move for move in scores if scores[move] == max(scores.values())])


def first_against_perfect_play():
    games = [
        play_match("minimax", perfect, board="connect4", games=1, seed=seed).games[0]
        for seed in range(GAMES)
    ]
    assert all(game.first == 0 and not game.forfeit for game in games)
    wins = sum(game.winner == 0 for game in games)
    detail = f"of {GAMES}, in {len({tuple(game.moves) for game in games})} different games"
    report("minimax moving first against perfect play: wins", wins, "", detail=detail)


def from_random_openings(seconds):
    """Either side, after 1 to 12 random plies, against perfect play."""
    player = f"minimax:seconds={seconds}"
    moves = mistakes = 0
    for plies in range(1, 13):
        match = play_match(
            player, perfect, board="connect4", games=GAMES // 10, seed=plies, opening_plies=plies
        )
        for game in match.games:
            side = game.first  # ours, as minimax is player 0
            for ply in range(plies + (plies + side) % 2, len(game.moves), 2):
                board = judges_board(game.moves[:ply])
                kept = move_score(board, int(game.moves[ply]))
                moves += 1
                if np.sign(kept) != np.sign(score_of(board)):
                    mistakes += 1
    name = f"minimax at {seconds} s from random openings: results given up"
    report(name, mistakes, "", detail=f"in {moves:,} moves")


def hunt_for_slow_boards(solver):
    """Climb from random boards to their slowest neighbours. Each is solved with an empty table."""
    rng = random.Random(0)
    costs = {}  # by key: the nodes, the seconds and the moves
    waiting = []

    def try_board(moves):
        board = load_board("connect4")
        for move in moves:
            if move not in board.legal_moves():
                return
            board = board.play(move)
        key, _ = key_of(board)
        if board.outcome() or key in costs or BOOK.bounds(board).is_decided:
            return
        solver.table.fill(0)
        budget = Budget()
        began = time.process_time()
        solver.decide(board, Bounds.widest(board), budget)
        costs[key] = budget.spent, time.process_time() - began, moves
        heapq.heappush(waiting, (-budget.spent, moves))

    while len(costs) < HUNTED:
        try_board("".join(rng.choices("1234567", k=rng.randint(11, 13))))
    median, usual = np.percentile([nodes for nodes, *_ in costs.values()], [50, 99])
    while len(costs) < 3 * HUNTED:
        _, moves = heapq.heappop(waiting)
        for _ in range(12):  # change a move, and perhaps drop or add the last
            at = rng.randrange(len(moves))
            column, extra = rng.choices("1234567", k=2)
            changed = moves[:at] + column + moves[at + 1 :]
            try_board(rng.choice([changed, changed, changed[:-1], moves + extra]))

    slowest = heapq.nlargest(20, costs.values())
    nodes, seconds, moves = slowest[0]
    detail = f"{moves}, {nodes:,} nodes; at random, median {median:,.0f} and 99% under {usual:,.0f}"
    report("outside the book: slowest search for who wins", seconds, "s", detail=detail)
    time_exact_values(solver, "those boards", [cost[2] for cost in slowest])


def time_exact_values(solver, title, openings):
    times = {}
    for moves in openings:
        board = Position.load("connect4", list(moves)).board
        solver.table.fill(0)
        began = time.process_time()
        if solver.quick_score(board, empties_of(board)) is None:
            solver.narrow(board, BOOK.bounds(board), Budget())
        times[moves] = time.process_time() - began
    slowest = max(times, key=times.get)
    detail = f"{slowest}, of {len(times)}"
    report(f"slowest exact value of {title}", times[slowest], "s", detail=detail)


if __name__ == "__main__":
    main()
