"""Reading archives, beside python-chess; and how soon a book of a million lines starts a game."""

import gzip
import os
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import chdir
from dataclasses import replace
from itertools import product
from pathlib import Path

import psutil

from plyground import Game, Position, Registry
from plyground.archives.reading import export
from tests.benchmarks.measure import report
from tests.support import PLYGROUND

PLIES = 80
BOOK_LINES = 1_000_000
# Like ours, it checks every move; its visitor keeps nothing but the last position.
PYTHON_CHESS = """
import sys, chess.pgn
with open(sys.argv[1]) as file:
    while chess.pgn.read_game(file, Visitor=chess.pgn.BoardBuilder) is not None:
        print()
"""
READ_GAMES = """
import sys, plyground
for game in plyground.read_games(sys.argv[1]):
    print()
"""
KNOCKING_BOT = """
def choose_move(turn):
    open({door!r}, "w").close()
    return turn.board.legal_moves()[0]
"""


def random_games(board, games, plies):
    """Random ones, which all differ, so that no cache can help."""
    rng = random.Random(1)
    for number in range(games):
        game = Game(board)
        for _ in range(plies):
            if not game.outcome():
                game.apply(rng.choice(game.position.board.legal_moves()))
        yield number, replace(game.record(), times=())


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


def scaling(board, suffix):
    small, large = Path(f"small.{suffix}"), Path(f"large.{suffix}")
    export(random_games(board, 1000, PLIES), small, Registry.load())
    large.write_bytes(small.read_bytes() * 10)
    few, little = measured([*PLYGROUND, "games", "--file", small], 1000)
    many, much = measured([*PLYGROUND, "games", "--file", large], 10_000)
    name = f"10,000 {suffix.upper()} games against 1,000"
    report(f"{name}: CPU time", many / few, "x", detail=f"{many:.1f} s against {few:.1f} s")
    report(f"{name}: memory", much / little, "x", detail=f"{much:.1f} MB against {little:.1f} MB")


def beside_python_chess(file, games):
    """Each figure is of a whole process, with its start."""
    theirs, _ = measured([sys.executable, "-c", PYTHON_CHESS, file], games)
    readers = {
        "read_games": [sys.executable, "-c", READ_GAMES],
        "games --file": [*PLYGROUND, "games", "--file"],
    }
    for name, command in readers.items():
        ours, _ = measured([*command, file], games)
        title = f"Speed of {name}, {games:,} games, against python-chess"
        report(title, theirs / ours, "x", detail=f"{ours:.1f} s against {theirs:.1f} s")


def write_books():
    """Each repeats 5,000 openings, which are too far apart to make it pack any better."""
    games = [(n, game) for n, game in random_games("chess", 5000, 16) if not game.finished]
    fens = [Position.at_end_of(game).board.view()["fen"] + "\n" for _, game in games]
    Path("one.epd").write_text(fens[0])
    export(games, Path("some.pgn"), Registry.load())
    for suffix, text in (("epd", "".join(fens)), ("pgn", Path("some.pgn").read_text())):
        content = text.encode() * (BOOK_LINES // text.count("\n") + 1)
        Path(f"book.{suffix}").write_bytes(content)
        Path(f"book.{suffix}.gz").write_bytes(gzip.compress(content, 6))
        with zipfile.ZipFile(f"book.{suffix}.zip", "w", zipfile.ZIP_DEFLATED) as packed:
            packed.writestr(f"book.{suffix}", content)


def first_move(command, book):
    """The seconds until a bot is first asked to move, and the command's peak megabytes by then."""
    door = Path("door").absolute()
    door.unlink(missing_ok=True)
    for name in ("a.py", "b.py"):
        Path(name).write_text(KNOCKING_BOT.format(door=str(door)))
    games = "--max-games" if command == "compare" else "--games"
    arguments = [command, "a.py", "b.py", "--board", "chess", "--openings", book, games, "20000"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        began = time.perf_counter()
        env = os.environ | {"PLYGROUND_HOME": home}
        with subprocess.Popen([*PLYGROUND, *arguments], env=env, **quiet) as process:
            memory_info, peak = psutil.Process(process.pid).memory_info, 0
            while not door.exists():
                assert process.poll() is None
                peak = max(peak, memory_info().rss)
                time.sleep(0.01)
            seconds = time.perf_counter() - began
            process.terminate()
    return seconds, peak / 2**20


def first_moves(command):
    """The slowest and the largest, of plain and packed books, in order and shuffled."""
    least, _ = first_move(command, "one.epd")
    for suffix in ("epd", "pgn"):
        forms = product(("", ".gz", ".zip"), ("sequential", "random"))
        books = [f"book.{suffix}{packing}:order={order}" for packing, order in forms]
        if suffix == "pgn":  # this runs out of new openings at once
            books.append("book.pgn.gz:plies=1,order=random")
        seconds, megabytes = map(max, zip(*(first_move(command, b) for b in books), strict=True))
        detail = f"{seconds / least:.1f}x a book of one line; {megabytes:.0f} MB"
        title = f"First move of {command}, with a million lines of {suffix.upper()}"
        report(title, seconds, "s", detail=detail)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        scaling("checkers", "pdn")
        scaling("chess", "pgn")
        beside_python_chess("small.pgn", 1000)
        beside_python_chess("large.pgn", 10_000)
        write_books()
        for command in ("play", "tournament", "compare"):
            first_moves(command)
