"""`games --file` on 1,000 games and on 10,000, and python-chess reading the same PGN."""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

from plyground import Game, Registry
from plyground.archives.reading import export
from tests.benchmarks.measure import report
from tests.support import PLYGROUND

PLIES = 80
# Like `games`, it checks every move; its visitor keeps nothing but the last position.
PYTHON_CHESS = """
import sys, chess.pgn
with open(sys.argv[1]) as file:
    while chess.pgn.read_game(file, Visitor=chess.pgn.BoardBuilder) is not None:
        print()
"""


def thousand_games(board):
    """Random ones, which all differ, so that no cache can help."""
    rng = random.Random(1)
    for number in range(1000):
        game = Game(board)
        for _ in range(PLIES):
            if not game.outcome():
                game.apply(rng.choice(game.position.board.legal_moves()))
        yield number, game.record()


def measured(command, games):
    """The CPU seconds and the peak megabytes of a process that prints a line for each game."""
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        # It is sampled, since the system's own peak for a child includes its parent's memory.
        memory_info, peak, lines = psutil.Process(process.pid).memory_info, 0, 0
        for _ in process.stdout:
            peak, lines = max(peak, memory_info().rss), lines + 1
        usage = os.wait4(process.pid, 0)[2]
    assert lines == games
    return usage.ru_utime + usage.ru_stime, peak / 2**20


def scaling(board, suffix, folder):
    small, large = folder / f"small.{suffix}", folder / f"large.{suffix}"
    export(thousand_games(board), small, Registry.load())
    with large.open("wb") as out:
        out.writelines([small.read_bytes()] * 10)
    few, little = measured([*PLYGROUND, "games", "--file", small], 1000)
    many, much = measured([*PLYGROUND, "games", "--file", large], 10_000)
    name = f"10,000 {suffix.upper()} games against 1,000"
    report(f"{name}: CPU time", many / few, "x", detail=f"{many:.1f} s against {few:.1f} s")
    report(f"{name}: memory", much / little, "x", detail=f"{much:.1f} MB against {little:.1f} MB")
    return small, few


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        scaling("checkers", "pdn", Path(folder))
        file, ours = scaling("chess", "pgn", Path(folder))
        theirs, _ = measured([sys.executable, "-c", PYTHON_CHESS, file], 1000)
    detail = f"{ours:.1f} s against {theirs:.1f} s"
    report("Speed on 1,000 PGN games, against python-chess", theirs / ours, "x", detail=detail)
