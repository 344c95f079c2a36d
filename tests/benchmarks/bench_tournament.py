"""Whole `plyground tournament` commands, start-up included."""

import contextlib
import itertools
import os
import random
import subprocess
import time
from pathlib import Path

import psutil

from tests.benchmarks.measure import report, side_by_side
from tests.support import run, start, write

HOME = Path(os.environ["PLYGROUND_HOME"])
RANDOM = "import random\ndef choose_move(turn): return random.choice(turn.board.legal_moves())"
SEARCHING = """
    from plyground import analyse
    def choose_move(turn): return turn.rng.choice(analyse(turn.board, depth=3).moves)
"""
RUNS = itertools.count()


def command(entrants, games, workers, board="connect4", source=RANDOM):
    for number in range(entrants):
        write(HOME / f"class{entrants}" / f"bot{number}.py", source)
    options = ("--board", board, "--games", games, "--workers", workers, "--seed", 1)
    return "tournament", HOME / f"class{entrants}", *options, "--out", HOME / f"{next(RUNS)}.db"


def timed(*arguments):
    [seconds] = side_by_side(lambda: run(*arguments), rounds=1)
    return seconds


def watched(arguments):
    """Seconds, the most memory in MB, and the most processes, of a command and all below it."""
    began, memory, processes = time.perf_counter(), 0, 0
    process = start(*arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            top = psutil.Process(process.pid)
            family = [top, *top.children(recursive=True)]
            processes = max(processes, len(family))
            memory = max(memory, sum(each.memory_info().rss for each in family))
        time.sleep(0.1)
    assert process.returncode == 0
    return time.perf_counter() - began, memory / 2**20, processes


def against_kaggle():
    with contextlib.redirect_stdout(None):
        import kaggle_environments
    connectx = kaggle_environments.make("connectx")

    def agent(observation, configuration):
        return random.choice([c for c in range(configuration.columns) if not observation.board[c]])

    one, two, kaggle = side_by_side(
        lambda: run(*command(2, 3000, 1)),
        lambda: run(*command(2, 3000, 2)),
        lambda: [connectx.run([agent, agent]) for _ in range(50)],
        rounds=3,
    )
    ours, theirs = 3000 / one, 50 / kaggle
    detail = f"{ours:,.0f} games a second on one worker, against {theirs:.0f} unisolated"
    report(
        "isolated random bots, against kaggle's ConnectX",
        ours / theirs,
        "x",
        detail=detail,
    )
    report(
        "two workers against one, random bots",
        one / two,
        "x",
        detail=f"{two:.1f} s against {one:.1f} s",
    )


def scaling_with_thought():
    def thinkers(workers):
        players = ("minimax:depth=4", "minimax:depth=3", "--opening-plies", 4)
        run("tournament", *players, *command(0, 200, workers)[2:])

    one, two = side_by_side(lambda: thinkers(1), lambda: thinkers(2), rounds=3)
    report(
        "two workers against one, searching bots",
        one / two,
        "x",
        detail=f"{two:.1f} s against {one:.1f} s",
    )


def a_class():
    """Bots that do not think, so that all the time is overhead: starting, pausing and storing."""
    bare, sandboxed = side_by_side(
        lambda: run(*command(30, 20, 2), "--no-sandbox"),
        lambda: run(*command(30, 20, 2)),
        rounds=3,
    )
    report("30 random bots, 20 games a pair, with no sandbox", bare, "s")
    report(
        "30 random bots in sandboxes, of the rate of the same with no sandbox",
        100 * bare / sandboxed,
        "%",
        detail=f"{sandboxed:.1f} s against {bare:.1f} s",
    )


def updating():
    for kind, source, games in (("random", RANDOM, 20), ("searching", SEARCHING, 10)):
        arguments = command(30, games, 2, source=source)
        first = timed(*arguments)
        write(HOME / "class30/bot7.py", f"{source}\n# again".replace("\n    ", "\n"))
        update = timed(*arguments, "--update")
        detail = f"{update:.1f} s against {first:.1f} s"
        report(
            f"updating one of 30 {kind} bots, of the first run",
            100 * update / first,
            "%",
            detail=detail,
        )
        if games == 20:
            page = HOME / "page.html"
            seconds = timed("report", arguments[-1], "--html", page)
            size = page.stat().st_size / 1e6
            report(
                "the page for 30 entrants, 20 games a pair", size, "MB", detail=f"{seconds:.1f} s"
            )


def regrading():
    rubric = 'board = "connect4"\n[[level]]\nopponent = "sensible"\nscore = 0.5\npoints = 1'
    folder, rubric = command(30, 2, 2)[1], write(HOME / "rubric.toml", rubric)
    arguments = "grade", folder, "--rubric", rubric, "--out", HOME / "grades"
    first = timed(*arguments)
    [again] = side_by_side(lambda: run(*arguments), rounds=5)
    report("regrading an unchanged class of 30", again, "s", detail=f"{first:.1f} s at first")


def growth():
    (short, small, _), (long, large, _) = (watched(command(2, n, 2)) for n in (10_000, 100_000))
    report(
        "time for 100,000 games, over that for 10,000",
        long / short,
        "x",
        detail=f"{long:.1f} s against {short:.1f} s",
    )
    report(
        "memory for 100,000 games, over that for 10,000",
        large / small,
        "x",
        detail=f"{large:.0f} MB against {small:.0f} MB, all processes",
    )


def a_crowd():
    """A gauntlet of 14 against 286, which takes a tenth of a round robin's time."""
    challengers = command(14, 2, 2)[1]
    _, others, *options = command(286, 2, 2, "tictactoe")
    seconds, _, processes = watched(["tournament", challengers, others, "--gauntlet", *options])
    report(
        "most live processes, 300 entrants on two workers",
        processes,
        "",
        detail=f"8,008 games in {seconds:.0f} s",
    )


if __name__ == "__main__":
    against_kaggle()
    scaling_with_thought()
    a_class()
    updating()
    regrading()
    growth()
    a_crowd()
