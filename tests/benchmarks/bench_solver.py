"""The compiled Connect Four solver beside BitBully, a C++ solver. Neither has its opening book.

For each set of positions, each side gets a new process and so an empty table, which it keeps
through the set. The sides take turns, a tenth of the set at a time, so that a noisy moment slows
them all. Only solving is timed: start-up and building the boards are not. BitBully uses `mtdf`:
of its three exact methods, none is faster by more than noise. Ours goes through `plyground.solve`.
Times are processor times, as the endgames are over sooner than another process gives way; but the
set on which we also use two threads is timed by the wall clock.
"""

import functools
import random
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context

from plyground import Limit, Registry, load_board, solve
from plyground.registry.catalog import Entry
from plyground_plugins.engines.connect4.plugin import Connect4Engine
from tests.benchmarks.measure import report
from tests.support import DATA

BITBULLY = 0  # in place of a number of our threads
TURNS = 10
RANDOM_POSITIONS = 50


def main() -> None:
    peaks = []
    if DATA.is_dir():
        for name in "Test_L3_R1", "Test_L2_R1", "Test_L2_R2", "Test_L1_R1", "Test_L1_R2":
            peaks.append(race(name, *pons(name)))
        peaks.append(race("Test_L1_R3", *pons("Test_L1_R3", 50), ours=(1, 2)))
    else:
        print("No public test data in ../shared/data: only the random positions are solved.")
    peaks.append(race("random 8-12 plies", random_positions(), None))
    report("solver: peak memory of the whole process", max(peaks), "MB")


def race(name, positions, published, *, ours=(1,)):
    """Report on one set, and return our peak megabytes.

    `ours` are numbers of threads. With no `published` scores, BitBully's are taken to be right.
    """
    sides = [BITBULLY, *ours]
    clock = time.process_time if ours == (1,) else time.perf_counter
    scores, seconds = {side: [] for side in sides}, dict.fromkeys(sides, 0.0)
    with ExitStack() as stack:
        spawn = functools.partial(ProcessPoolExecutor, 1, get_context("spawn"))
        processes = {side: stack.enter_context(spawn()) for side in sides}
        step = len(positions) // TURNS
        for start in range(0, len(positions), step):
            for side, process in processes.items():
                job = run_bitbully if side == BITBULLY else functools.partial(run_ours, side)
                found, taken = process.submit(job, positions[start : start + step], clock).result()
                scores[side] += found
                seconds[side] += taken
        peak = max(processes[side].submit(peak_megabytes).result() for side in ours)

    right = published or scores[BITBULLY]
    wrong = sum(a != b for side in ours for a, b in zip(scores[side], right, strict=True))
    detail = f"{len(positions)} positions in {seconds[1]:.2f} s"
    report(f"solver: {name}, wrong scores", wrong, "", detail=detail)
    for threads in ours:
        report(
            f"solver: {name}, {threads} thread{'s' * (threads > 1)} vs BitBully",
            seconds[BITBULLY] / seconds[threads],
            "x",
            detail=f"{seconds[threads]:.3g} s against {seconds[BITBULLY]:.3g} s",
        )
    return peak


def pons(name, count=None):
    rows = [line.split() for line in (DATA / "connect4" / name).read_text().splitlines()[:count]]
    return [moves for moves, _ in rows], [int(score) for _, score in rows]


def random_positions():
    """Equally many of 8 to 12 plies. As in Pons' sets, none offers a win in one."""
    rng, positions = random.Random(0), []
    while len(positions) < RANDOM_POSITIONS:
        board, moves = load_board("connect4"), ""
        while len(moves) < 8 + len(positions) % 5 and not board.outcome():
            moves += rng.choice(board.legal_moves())
            board = board.play(moves[-1])
        if not board.outcome() and not any(board.play(m).outcome() for m in board.legal_moves()):
            positions.append(moves)
    return positions


@functools.cache
def prepared_registry():
    registry = Registry()
    solver = Connect4Engine(book_file=None)
    registry.solvers.fill([Entry(name="connect4", origin=__name__, target=solver)])
    registry.prepare_solvers(load_board("connect4"))
    return registry


def run_ours(threads, positions, clock):
    registry, limit, empty = prepared_registry(), Limit(threads=threads), load_board("connect4")
    boards = [functools.reduce(type(empty).play, moves, empty) for moves in positions]
    began = clock()
    solutions = [solve(board, limit=limit, registry=registry) for board in boards]
    taken = clock() - began
    return list(map(pons_score, positions, solutions)), taken


def pons_score(moves, solution):
    """22 minus the winner's stones at the end, negative for a loss."""
    if solution.value == "draw":
        return 0
    score = 22 - (len(moves) + solution.plies + 1) // 2
    return score if solution.value == "win" else -score


@functools.cache
def prepared_bitbully():
    import bitbully  # here, so that it is no part of our processes' memory

    return bitbully.BitBully(opening_book=None), bitbully.Board


def run_bitbully(positions, clock):
    agent, make_board = prepared_bitbully()
    boards = [make_board([int(move) - 1 for move in moves]) for moves in positions]
    began = clock()
    scores = [agent.mtdf(board) for board in boards]
    return scores, clock() - began


def peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


if __name__ == "__main__":
    main()
