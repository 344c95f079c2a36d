"""What the engines' tests share."""

import functools
import os
import random
import subprocess
import sys

import numpy as np

from plyground import Solution, load_board
from plyground_plugins.engines.jit.compiling import load
from plyground_plugins.engines.jit.intrinsics import Int, Word, on_stack
from tests.support import public_data

# Problem 1 of the French Othello Federation's (FFO) endgame suite.
FFO_1 = "--XXXXX--OOOXX-O-OOOXXOX-OXOXOXXOXXXOXXX--XOXOXX-XXXOOO--OOOOO-- X"


def after(board, moves):
    """The board, or the board of that spec, after some moves."""
    if isinstance(board, str):
        board = load_board(board)
    for move in moves:
        board = board.play(move)
    return board


def prepared(engine, spec):
    engine.prepare(load_board(spec))
    return engine


def random_game(board, seed):
    """Every board of a game, the last included."""
    rng = random.Random(seed)
    boards = [board]
    while not boards[-1].outcome():
        boards.append(boards[-1].play(rng.choice(boards[-1].legal_moves())))
    return boards


def successors_in(game):
    """A function from a compiled position to its moves, each with the position that it makes."""
    list_moves = game.list_moves
    play = game.play
    max_moves = game.max_moves

    def nth_move(mine, theirs, rest, index):
        moves = on_stack(np.uint64, max_moves)
        moves[0] = 0
        count = list_moves((mine, theirs, rest), moves)
        return count, moves[index], play((mine, theirs, rest), moves[index])

    compiled_nth_move = load(nth_move, Word, Word, Word, Int)

    def successors(position):
        count, _, _ = compiled_nth_move(*position, 0)
        found = [compiled_nth_move(*position, index) for index in range(count)]
        return {move: child for _, move, child in found}

    return successors


def python(code, folder, **variables):
    """What a new interpreter prints, when it imports from `folder` first."""
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    done = subprocess.run(
        [sys.executable, "-B", "-c", code],
        cwd=folder,
        env=environment | variables,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.stderr == ""
    assert done.returncode == 0
    return done.stdout.strip()


def pons(name, count):
    """Connect Four boards of Pascal Pons', and their values.

    His score is 22 minus the winner's stones at the end.
    """
    for line in (public_data("connect4") / name).read_text().splitlines()[:count]:
        moves, score = line.split()
        board = after("connect4", moves)
        winners_stones = 22 - abs(int(score))
        if int(score) > 0:
            yield board, Solution("win", 2 * (winners_stones - len(moves) // 2) - 1)
        elif int(score) < 0:
            yield board, Solution("loss", 2 * (winners_stones - (len(moves) + 1) // 2))
        else:
            yield board, Solution("draw")


def plain_solution(board):
    """By every move of every Connect Four board, with no pruning but a win in one."""

    @functools.cache
    def score(board):  # 100 less the plies to a win, or the negative of the opponent's
        children = [board.play(move) for move in board.legal_moves()]
        if any(child.outcome() and child.outcome().winner is not None for child in children):
            return 99
        best = max((-score(child) for child in children), default=0)
        return best - int(np.sign(best))

    found = score(board)
    if found == 0:
        return Solution("draw")
    return Solution("win" if found > 0 else "loss", 100 - abs(found))


def late_board(width, height, empties, rng):
    """A random Connect Four board, on the way to which no win was ever on offer."""
    line = [load_board(f"connect4:width={width},height={height}")]
    while len(line) <= width * height - empties:
        moves = list(line[-1].legal_moves())
        rng.shuffle(moves)
        for move in moves:
            child = line[-1].play(move)
            if not any(child.play(reply).outcome() for reply in child.legal_moves()):
                line.append(child)
                break
        else:
            del line[rng.randint(1, len(line) - 1) :]  # a dead end may have begun long ago
    return line[-1]
