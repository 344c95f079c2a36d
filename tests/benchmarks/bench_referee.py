"""Whole commands beside fastchess, with Stockfish at 1,000 nodes on both sides of every game.

At a fixed number of nodes Stockfish repeats itself. So from one book, with no adjudication, every
command must play the same games, and that is checked. For a shorter run, give this module the games
for each worker and the rounds.
"""

import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import chess.pgn

from plyground.storage.queries import all_games
from plyground.storage.store import Store
from tests.benchmarks.bench_chess import installed
from tests.benchmarks.measure import report
from tests.support import PLYGROUND

GAMES_FOR_EACH_WORKER = 200  # about a minute
ROUNDS = 3
NODES = 1000
COMMANDS = "play", "tournament", "compare"
OPENING_PLIES = 4
BOOK = Path(os.environ["PLYGROUND_HOME"]) / "book.pgn"
FASTCHESS = shutil.which(os.environ.get("FASTCHESS", "fastchess"))
STOCKFISH = installed("stockfish")


class Run(NamedTuple):
    seconds: float
    processor_seconds: float
    """Those of the command and all that it started, the engines included."""
    games: list[tuple[str, ...]]
    """The moves of the games that it saved."""


def write_book(games):
    rng = random.Random(1)
    with BOOK.open("w") as book:
        for _ in range(games // 2):
            board = chess.Board()
            for _ in range(OPENING_PLIES):
                board.push(rng.choice(sorted(board.legal_moves, key=str)))
            print(chess.pgn.Game.from_board(board), end="\n\n", file=book)


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command, saved_games):
    """Run a command in a new folder, which is also Plyground's home."""
    with tempfile.TemporaryDirectory() as folder:
        began, used = time.perf_counter(), processor_seconds()
        done = subprocess.run(
            list(map(str, command)),
            cwd=folder,
            env=os.environ | {"PLYGROUND_HOME": folder},
            capture_output=True,
            text=True,
        )
        seconds, used = time.perf_counter() - began, processor_seconds() - used
        assert done.returncode in (0, 1), done.stderr  # `compare` gives 1 for "not stronger"
        return Run(seconds, used, sorted(saved_games(Path(folder))))


def games_in_pgn(folder):
    with (folder / "games.pgn").open() as file:
        while game := chess.pgn.read_game(file):
            yield tuple(move.uci() for move in game.mainline_moves())


def games_in_store(folder):
    [path] = folder.rglob("*.db")
    with Store(path) as store:
        return [game.moves for _, game in all_games(store, None)]


def fastchess(games, workers, *flags):
    command = [
        *(Path(FASTCHESS).absolute(), "-engine", "name=a", "-engine", "name=b"),
        *("-each", f"cmd={STOCKFISH}", f"nodes={NODES}"),
        *("-openings", f"file={BOOK}", "format=pgn", "-pgnout", "file=games.pgn", "notation=uci"),
        *("-rounds", games // 2, "-concurrency", workers),
        *("-ratinginterval", 0, "-autosaveinterval", 0, *flags),
    ]
    return timed(command, games_in_pgn)


def plyground(name, games, workers):
    engine = f"uci:nodes={NODES},run={STOCKFISH}"
    command = [
        *(*PLYGROUND, name, f"a={engine}", f"b={engine}", "--board", "chess", "--openings", BOOK),
        *("--max-games" if name == "compare" else "--games", games, "--workers", workers),
    ]
    if name == "compare":
        # It saves games only if asked. To tell so small a lead from none, it must play them all.
        command += ["--out", "games.db", "--elo1", 0.1]
    return timed(command, games_in_store)


def median_of(runs):
    seconds = statistics.median(run.seconds for run in runs)
    return Run(seconds, statistics.median(run.processor_seconds for run in runs), runs[0].games)


def contest(games, workers, rounds):
    """The commands take turns. fastchess counts with or without affinity, whichever is quicker."""
    write_book(games)
    jobs = {
        "free": partial(fastchess, games, workers),
        "pinned": partial(fastchess, games, workers, "-use-affinity"),
        **{name: partial(plyground, name, games, workers) for name in COMMANDS},
    }
    runs = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            runs[name].append(job())
    theirs = min(median_of(runs["free"]), median_of(runs["pinned"]))
    assert len(theirs.games) == games
    moves = sum(len(game) - OPENING_PLIES for game in theirs.games)
    for name in COMMANDS:
        assert all(run.games == theirs.games for run in runs[name]), f"{name} played other games"
        ours = median_of(runs[name])
        detail = (
            f"{60 * games / ours.seconds:.0f} against {60 * games / theirs.seconds:.0f}; "
            f"{moves / ours.seconds:.0f} moves a second against {moves / theirs.seconds:.0f}; "
            f"{1000 * ours.processor_seconds / moves:.2f} ms of processor time a move, engines "
            f"included, against {1000 * theirs.processor_seconds / moves:.2f}"
        )
        label = f"{name}, {workers} at once: games a minute, of fastchess's"
        report(label, 100 * theirs.seconds / ours.seconds, "%", detail=detail)


def main(games_each=GAMES_FOR_EACH_WORKER, rounds=ROUNDS):
    if not STOCKFISH:
        print("fastchess was left out; install stockfish")
    elif not FASTCHESS:
        print("fastchess was left out; put it on the PATH, or give its file in FASTCHESS")
    else:
        for workers in (1, 2):
            contest(games_each * workers, workers, rounds)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
