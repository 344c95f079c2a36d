"""What the chess, checkers, Othello and gomoku benchmarks share."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from plyground import Limit, load_board
from tests.benchmarks.matches import strength
from tests.benchmarks.measure import report

SECONDS = 0.1

_PLAY_AND_MEASURE = """
import resource, sys, time
from plyground import Registry, analyse, load_board
registry = Registry.load()
board = load_board(sys.argv[1])
registry.prepare_solvers(board)
analyse(board, seconds=0.01, registry=registry)
started = time.process_time()
analyse(board, seconds=1, threads=2, registry=registry)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
if sys.platform == "linux":  # where the figure above includes the parent's peak
    peak = 1024 * int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
print(peak / 1e6, started)
"""


def openings(game, start, plies, count):
    """Lines that add `plies` moves to `start`, drawn evenly from all the positions they reach."""
    board = load_board(game)
    for move in start:
        board = board.play(move)
    lines = {board: start}
    for _ in range(plies):
        longer = {}
        for board, line in lines.items():
            for move in board.legal_moves():
                longer[board.play(move)] = [*line, move]
        lines = longer
    return random.Random(1).sample(list(lines.values()), count)


def match(game, opponent, name, lines, threads=1, **flags):
    """Play each opening from both sides."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "openings.txt")
        path.write_text("".join(" ".join(line) + "\n" for line in lines))
        return strength(
            game,
            f"minimax:seconds={SECONDS},threads={threads}",
            opponent,
            games=2 * len(lines),
            seconds=SECONDS,
            name=f"minimax against {name}",
            openings=path,
            **flags,
        )


def second_thread(game, lines):
    """Each side has a process of its own, or they would share a table."""
    match(game, "minimax", "itself, with a second thread", lines, threads=2, isolate=True)


def middlegames(game):
    """Thirty boards after 14 random plies, on which there is a choice of moves."""
    rng = random.Random(1)
    boards = []
    while len(boards) < 30:
        board = load_board(game)
        for _ in range(14):
            if not board.outcome():
                board = board.play(rng.choice(board.legal_moves()))
        if len(board.legal_moves()) > 1:
            boards.append(board)
    return boards


def speed(game, engine_class, boards):
    """Nodes a second and the depth that they reach, on one thread and on two."""
    for threads in (1, 2):
        engine = engine_class()  # with an empty table
        engine.prepare(boards[0])
        limit = Limit(seconds=SECONDS, threads=threads)
        began = time.perf_counter()
        found = [engine.analyse(board, limit) for board in boards]
        rate = sum(each.nodes for each in found) / (time.perf_counter() - began)
        depth = statistics.mean(each.depth for each in found if not each.is_proven)
        detail = f"mean depth {depth:.1f} in {SECONDS} s"
        report(f"{game}: nodes a second, threads={threads}", rate / 1e6, "M", detail=detail)


def memory(game):
    """The peak of a process that compiles the engine, and of one that finds it compiled."""
    with tempfile.TemporaryDirectory() as cache:
        for run in ("first", "later"):
            told = subprocess.run(
                [sys.executable, "-c", _PLAY_AND_MEASURE, game],
                env=os.environ | {"NUMBA_CACHE_DIR": cache},
                capture_output=True,
                check=True,
            )
            peak, start = map(float, told.stdout.split())
            detail = f"{start:.1f} s of processor time to start"
            report(f"{game}: peak memory of a {run} run", peak, "MB", detail=detail)
